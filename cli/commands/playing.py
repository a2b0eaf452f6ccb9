"""Starting a book, and recording play in it."""

import os
import sys
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rollbook.cli import options, terminal
from rollbook.domain.errors import Refused
from rollbook.domain.text import tidy
from rollbook.infrastructure.files.drafts import written_whole
from rollbook.infrastructure.files.reading import decoded, read_limited, read_text

if TYPE_CHECKING:
    from rollbook.infrastructure.application.recording import Recorded


def show_recorded(recorded: "Recorded", *, as_json: bool, odds: bool) -> None:
    from rollbook.cli.story import Narrator

    if as_json:
        fields = ("events", "story", "rolls", "hints", "receipt")
        terminal.emit_json({field: getattr(recorded, field) for field in fields})
    else:
        Narrator(odds=odds).tell_recorded(recorded)


@click.command()
def demo() -> None:
    """Record, replay and audit a short campaign.

    Writes demo.rollbook and demo.html in this folder, or the book named with --book and a
    page beside it. Nothing is overwritten: a second demo gets a number.

    \b
      rollbook demo
    """
    from rollbook.cli.reports.audit import show_audit
    from rollbook.cli.reports.stats import show_summary
    from rollbook.cli.story import Narrator
    from rollbook.domain.story.beats import Extent
    from rollbook.infrastructure.application import exporting
    from rollbook.infrastructure.application.book import Book
    from rollbook.infrastructure.application.demo import play_demo
    from rollbook.infrastructure.application.telling import story
    from rollbook.infrastructure.files.location import is_url

    place = options.given("book") or str(_unused(Path("demo.rollbook")))
    page = _unused(
        Path("demo.html") if is_url(place) else Path(f"{place.removesuffix('.rollbook')}.html")
    )
    with options.the_store(place) as store:
        play_demo(store)
        book, narrator = Book(store), Narrator()
        with written_whole(page) as file:
            file.writelines(exporting.transcript(store, "html", Extent()))
        with store.reading() as reading:
            for beat in story(reading, reading.read, Extent()):
                narrator.tell(beat)
        terminal.say()
        show_summary(book.stats())
        terminal.say()
        show_audit(book.verify([book.receipt()]))
        terminal.say()
        terminal.note(f"The book is {store.name}. Open {page} in a browser to watch the replay.")
        terminal.note("To record a game of your own: rollbook play")


def _unused(path: Path) -> Path:
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(one for one in chain([path], numbered) if not os.path.lexists(one))


@click.command()
@click.argument("title", nargs=-1, required=True)
def init(title: tuple[str, ...]) -> None:
    """Start a campaign. One that exists is never overwritten.

    \b
      rollbook init The Night Ferry
    """
    from rollbook.infrastructure.application.recording import start

    with options.the_store() as store:
        start(store, tidy(" ".join(title)))
        options.say_created(store)


@click.command()
@click.argument("file", required=False, type=options.PATH)
@click.option("--odds/--no-odds", default=True, help="Show the chances of pushing or buying.")
@options.as_json
def play(file: Path | None, odds: bool, as_json: bool) -> None:
    """Play at the prompt, or record a script whole or not at all.

    The script is FILE, or standard input if that is a pipe or FILE is '-'.

    \b
      rollbook play
      rollbook play evening.play
    """
    from rollbook.infrastructure.application.book import Book
    from rollbook.infrastructure.application.recording import UNTITLED

    if file and file.suffix.lower() in (".csv", ".tsv", ".xlsx", ".jsonl"):
        raise Refused(f"{file} is not a script of play lines. Bring it in with 'rollbook import'.")
    at_table = file is None and sys.stdin.isatty()
    if at_table and as_json:
        raise click.UsageError("--json reports on a script. Give a FILE.")
    with options.the_store() as store:
        if at_table:
            from rollbook.cli.prompt import sit_down

            sit_down(store, odds=odds)
            return
        if file is None or str(file) == "-":
            script, folder = (
                decoded(read_limited(sys.stdin.buffer, "The script"), "The script"),
                Path(),
            )
        else:
            script, folder = read_text(file), file.parent
        recorded = Book(store, UNTITLED).play(script, folder=folder)
        if recorded._created:
            options.say_created(store)
    show_recorded(recorded, as_json=as_json, odds=odds)


@click.command()
@options.as_json
def status(as_json: bool) -> None:
    """Show the session, the scene, open rolls and tasks.

    \b
      rollbook status
    """
    from rollbook.cli.reports.status import read_status, show_status

    with options.the_store() as store:
        (terminal.emit_json if as_json else show_status)(read_status(store))


@click.command()
@options.as_json
def campaigns(as_json: bool) -> None:
    """List the campaigns in a PostgreSQL database.

    \b
      rollbook --book postgresql://localhost/lab campaigns
    """
    from contextlib import closing

    from rollbook.domain.record.commitments import shown
    from rollbook.domain.text import counted
    from rollbook.infrastructure.storage.engines import campaigns_at
    from rollbook.infrastructure.storage.store import Store

    found = []
    for name in campaigns_at(options.location()):
        with closing(Store(options.location(), name)) as store, store.reading() as book:
            title, size = shown(book.read, book.campaign().title), book.tree.size
        found.append({"name": name, "title": title, "events": size})
        if not as_json:
            terminal.say(f"{name}: {title} ({counted(size, 'event')})")
    if as_json:
        terminal.emit_json_list(found)
    elif not found:
        terminal.note("There is no campaign yet. Start one with 'rollbook init TITLE'.")


COMMANDS = [demo, init, play, status, campaigns]

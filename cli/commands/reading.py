"""Reading the record: its events, its rolls, and its story."""

import sys
from typing import TYPE_CHECKING

import click

from rollbook.cli import options, terminal

if TYPE_CHECKING:
    from rollbook.domain.story.beats import Beat


@click.command()
@options.until
@options.as_json
def log(until: int | None, as_json: bool) -> None:
    """List the events.

    \b
      rollbook log --json
    """
    from rollbook.cli.reports.listings import log_item, show_log_item

    with options.the_store() as store, store.reading() as book:
        items = (log_item(position, entry, book.read) for position, entry in book.entries(until))
        if as_json:
            terminal.emit_json_list(items)
        else:
            for item in items:
                show_log_item(item)


@click.command()
@options.until
@click.option("--detail", is_flag=True, help="Add pools, tasks, contests and more to the JSON.")
@options.as_json
def rolls(until: int | None, detail: bool, as_json: bool) -> None:
    """List the rolls and their outcomes.

    \b
      rollbook rolls --until 40
    """
    from rollbook.cli.reports.listings import roll_item, show_rolls

    with options.the_book() as book:
        found = book._rolls(until)
        try:
            if as_json:
                terminal.emit_json_list(found if detail else map(roll_item, found))
            else:
                show_rolls(found)
        finally:
            found.close()


@click.command()
@options.session
@options.scenes
@options.until
@click.option("--step", is_flag=True, help="Wait for Enter before each step. q stops.")
@options.as_json
def replay(
    session: int | None, scenes: range | None, until: int | None, step: bool, as_json: bool
) -> None:
    """Tell the record again, event by event.

    \b
      rollbook replay --scene 2 --step
    """
    from rollbook.cli.reports.listings import beat_item
    from rollbook.cli.story import Narrator
    from rollbook.domain.story.beats import Extent
    from rollbook.infrastructure.application.telling import story

    narrator = Narrator()
    with options.the_store() as store, store.reading() as book:
        beats = story(book, book.read, Extent(session, scenes), until)
        if as_json:
            terminal.emit_json_list(map(beat_item, beats))
            return
        # A reader who lingers must not hold the book open, so a stepped story is read first.
        waiting = list(beats) if step else []
        for beat in beats:
            narrator.tell(beat)
    _step_through([beat for beat in waiting if beat.kind != "ledger"])


def _step_through(beats: list["Beat"]) -> None:
    from rollbook.cli.story import Narrator

    narrator, pausing = Narrator(), True
    if beats:
        terminal.note("Enter goes on; q stops.", dim=True)
    for number, beat in enumerate(beats):
        if number and pausing:
            sys.stdout.flush()
            key = click.getchar() if sys.stdin.isatty() else sys.stdin.readline()
            if key.strip().lower() == "q":
                return
            pausing = bool(key)
        narrator.tell(beat)


COMMANDS = [log, rolls, replay]

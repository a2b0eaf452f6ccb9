"""What to do about a damaged book."""

from contextlib import closing
from typing import TYPE_CHECKING

import click

from rollbook.cli import options, terminal, windows
from rollbook.domain.text import counted, excerpt

if TYPE_CHECKING:
    from rollbook.infrastructure.application.mending import Rescued


@click.command()
@options.as_json
def rebuild(as_json: bool) -> None:
    """Derive projections, indexes and hashes again from the log.

    \b
      rollbook rebuild
    """
    from rollbook.infrastructure.application import mending

    with options.the_store() as store:
        events = mending.rebuild(store)
    if as_json:
        terminal.emit_json({"events": events})
    else:
        terminal.say(f"Rebuilt all that is derived from the log, up to position {events:,}.")


@click.command()
@click.argument("new_book")
@click.option("--new-campaign", metavar="NAME", help="Its name, if NEW_BOOK is a PostgreSQL URL.")
@options.receipts
@options.as_json
def rescue(new_book: str, new_campaign: str | None, receipts: list[str], as_json: bool) -> None:
    """Copy the longest sound beginning of a damaged book.

    It says what is lost and which receipts still hold, and leaves the original as it is.

    \b
      rollbook rescue saved.rollbook --receipt chat.txt
    """
    from rollbook.infrastructure.application.mending import rescue as rescue_into
    from rollbook.infrastructure.storage.store import Store

    with options.the_store() as store, closing(Store(windows.path(new_book), new_campaign)) as new:
        rescued = rescue_into(store, new, receipts)
        store.commits += 1
    if as_json:
        terminal.emit_json(rescued)
    else:
        _show(rescued, new.name)
        terminal.note(f"{store.name} is as it was. To play on, name the new book with --book.")


def _show(rescued: "Rescued", name: str) -> None:
    kept = rescued.events
    up_to = f", up to scene {rescued.scenes}" if rescued.scenes else ""
    terminal.say(f"Saved {counted(kept, 'event')} to {name}{up_to}.", bold=True)
    if rescued.lost is None:
        terminal.say(f"Anything after position {kept:,} is lost. The book no longer says how much.")
    elif rescued.lost:
        terminal.say(f"Lost: {counted(rescued.lost, 'event')}, from position {kept + 1:,} on.")
    else:
        terminal.say("No event is lost.")
    if rescued.texts_lost:
        positions = excerpt(", ".join(map(str, rescued.texts_lost)), 200)
        terminal.say(
            f"The words at these positions are damaged or erased, and now count as redacted: "
            f"{positions}."
        )
    if rescued.needs_new_seal:
        terminal.say("Make a new /seal: sealed throws that were lost would come again.")
    for check in rescued.receipts:
        verdict = "holds" if check.holds else "does not hold"
        terminal.say(f"Your receipt for {counted(check.size, 'event')} {verdict}.")
    if not rescued.receipts:
        beyond = "" if rescued.lost == 0 else ", and none for more can"
        terminal.say(
            f"Receipts for up to {counted(kept, 'event')} should still hold{beyond}. "
            "Check yours with 'rollbook verify --receipt'."
        )
    terminal.say("Receipt of the new book, for the group chat:", bold=True)
    terminal.say(rescued.receipt)


COMMANDS = [rebuild, rescue]

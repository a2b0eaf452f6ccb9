"""Receipts, the audit, and erasing words."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rollbook.cli import options, terminal
from rollbook.domain.errors import Refused
from rollbook.domain.text import counted, excerpt, tidy
from rollbook.infrastructure.files.drafts import sweep
from rollbook.infrastructure.files.location import is_url
from rollbook.infrastructure.files.reading import opened

if TYPE_CHECKING:
    from rollbook.infrastructure.application.erasing import Plan
    from rollbook.infrastructure.storage.store import Store

_MOST_SHOWN = 20
_yes = click.option("--yes", is_flag=True, help="Do not ask first.")


@click.command()
@options.as_json
def receipt(as_json: bool) -> None:
    """Print a receipt for the record as it stands.

    \b
      rollbook receipt
    """
    with options.the_book() as book:
        token = book.receipt()
    if as_json:
        terminal.emit_json({"receipt": token})
    else:
        terminal.say(token)


@click.command()
@click.argument("archive", required=False, type=options.PATH)
@options.receipts
@options.as_json
def verify(archive: Path | None, receipts: list[str], as_json: bool) -> int:
    """Audit the book, or an archive with no book at hand.

    The status is 0 if the audit finds nothing, 1 if it does, and 2 for a mistyped receipt.

    \b
      rollbook verify
      rollbook verify ferry.jsonl --receipt chat.txt
    """
    from rollbook.cli.reports.audit import show_audit

    if archive:
        from rollbook.infrastructure.audit.auditor import Auditor
        from rollbook.infrastructure.formats.archive import Archive

        piped = nullcontext(sys.stdin.buffer) if str(archive) == "-" else None
        with piped or opened(archive) as file, terminal.progress_bar() as progress:
            audit = Archive(file, str(archive)).audit(Auditor(receipts), progress)
    else:
        with options.the_book() as book:
            audit = book.verify(receipts)
    (terminal.emit_json if as_json else show_audit)(audit)
    return 0 if audit.ok else 1


@click.command()
@click.argument("position", required=False, type=options.NUMBER)
@click.option("--matching", metavar="TEXT", help="Every line or name that holds this text.")
@_yes
def redact(position: int | None, matching: str | None, yes: bool) -> None:
    """Erase words for good. The dice stay, and receipts still hold.

    \b
      rollbook redact 42
      rollbook redact --matching "home address" --yes
    """
    from rollbook.infrastructure.application import erasing

    if (position is None) == (matching is None):
        raise click.UsageError("Give a POSITION or --matching TEXT, and not both.")
    with options.the_store() as store:
        with store.reading() as book:
            plan = (
                erasing.at_position(book, position)
                if position
                else erasing.matching(book, matching or "")
            )
        _erase(store, plan, yes)


@click.command()
@click.argument("player")
@_yes
def forget(player: str, yes: bool) -> None:
    """Erase a player who withdraws: their names and their words.

    That is every name they went by, their characters, traits and speech, all words on their
    rolls, and any other line that names them. Their dice stay, and datasets leave them out.

    \b
      rollbook forget Bo
    """
    from rollbook.infrastructure.application import erasing

    with options.the_store() as store:
        with store.reading() as book:
            plan = erasing.forgetting(book, tidy(player))
        _erase(store, plan, yes)


def _erase(store: "Store", plan: "Plan", yes: bool) -> None:
    from rollbook.infrastructure.application import erasing

    texts = counted(len(plan.doomed), "text")
    if not yes:
        for doomed in plan.doomed[:_MOST_SHOWN]:
            terminal.say(excerpt(doomed.text, 200), f"{doomed.position:>7}  ", err=True)
        if len(plan.doomed) > _MOST_SHOWN:
            terminal.note(f"... and {len(plan.doomed) - _MOST_SHOWN:,} more.")
        click.echo(f"Erase {texts} for good? [y/N] ", nl=False, err=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise Refused("Nothing was erased. Answer y, or pass --yes.")
    texts = counted(erasing.erase(store, plan), "text")
    terminal.say(f"Erased {texts}. The dice stay, and every receipt still holds.")
    server = ", or the server's write-ahead log and replicas" * is_url(options.location())
    terminal.note(f"This cannot reach earlier exports, datasets, backups or copies{server}.")
    if plan.name_was_erased:
        terminal.note(
            "A name of theirs was already erased, so other lines could not be searched for it. "
            "Use 'rollbook redact --matching NAME' for those."
        )
    _purge(store)


def _purge(store: "Store") -> None:
    sweep(Path())
    store.purge()


@click.command()
def purge() -> None:
    """Finish a redaction that could not clear its words from storage.

    \b
      rollbook purge
    """
    with options.the_store() as store:
        _purge(store)
    terminal.say("No redacted words are left in the book's storage.")


COMMANDS = [receipt, verify, redact, forget, purge]

"""Receipts, the audit, and erasing words."""

import sys
from pathlib import Path

import click

import rollbook
from rollbook.cli import options, reports, terminal
from rollbook.domain.errors import Refused
from rollbook.domain.text import counted, excerpt
from rollbook.infrastructure import application
from rollbook.infrastructure.files.location import is_url

_MOST_SHOWN = 20
_yes = click.option("--yes", is_flag=True, help="Do not ask first.")


@click.command()
@options.as_json
def receipt(as_json: bool) -> None:
    """Print a receipt for the record as it stands.

    Whoever keeps it can later check, with 'rollbook verify', that nothing up to here has changed.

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
    if archive:
        with terminal.progress_bar() as progress:
            source = sys.stdin.buffer if str(archive) == "-" else archive
            audit = rollbook.verify_archive(source, receipts, progress=progress)
    else:
        with options.the_book() as book:
            audit = book.verify(receipts)
    (terminal.emit_json if as_json else reports.audit.show_audit)(audit)
    return 0 if audit.ok else 1


@click.command()
@options.output
def checker(output: Path | None) -> None:
    """Write a page that checks an archive in any browser.

    It is one HTML file, and makes no request. It checks hashes, words, receipts, and sealed and
    shared faces. Only 'rollbook verify' checks the rules of play.

    \b
      rollbook checker -o checker.html
    """
    application.checking.write_checker(output or sys.stdout.buffer)
    if output:
        terminal.note(f"Wrote {output}.")


@click.command()
@click.argument("position", required=False, type=options.NUMBER)
@click.option("--matching", metavar="TEXT", help="Erase every line or name that holds this text.")
@_yes
def redact(position: int | None, matching: str | None, yes: bool) -> None:
    """Erase words for good. The dice stay, and receipts still hold.

    Give the POSITION of a line, as 'rollbook find' or 'rollbook log' shows it, or --matching.

    \b
      rollbook redact 42
      rollbook redact --matching "home address" --yes
    """
    with options.the_book() as book:
        confirm = None if yes else _ask
        _finish(
            book, book.redact(position=position, matching=matching, confirm=confirm, purge=False)
        )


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
    with options.the_book() as book:
        _finish(book, book.forget(player, confirm=None if yes else _ask, purge=False))


def _ask(erasure: "rollbook.Erasure") -> bool:
    for doomed in erasure.texts[:_MOST_SHOWN]:
        terminal.say(excerpt(doomed.text, 200), f"{doomed.position:>7}  ", err=True)
    if len(erasure.texts) > _MOST_SHOWN:
        terminal.note(f"... and {len(erasure.texts) - _MOST_SHOWN:,} more.")
    click.echo(f"Erase {counted(len(erasure.texts), 'text')} for good? [y/N] ", nl=False, err=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise Refused("Nothing was erased. Answer y, or pass --yes.")
    return True


def _finish(book: "rollbook.Book", erasure: "rollbook.Erasure") -> None:
    """The erasure is reported before the purge, which can fail."""
    texts = counted(len(erasure.texts), "text")
    terminal.say(f"Erased {texts}. The dice stay, and every receipt still holds.")
    server = ", or the server's write-ahead log and replicas" if is_url(options.location()) else ""
    terminal.note(f"This cannot reach earlier exports, datasets, backups or copies{server}.")
    if erasure.name_was_erased:
        terminal.note(
            "A name of theirs was already erased, so other lines could not be searched for it. "
            "Use 'rollbook redact --matching NAME' for those."
        )
    book.purge()


@click.command()
def purge() -> None:
    """Finish a redaction that could not clear its words from storage.

    \b
      rollbook purge
    """
    with options.the_book() as book:
        book.purge()
    terminal.say("No redacted words are left in the book's storage.")


COMMANDS = [receipt, verify, checker, redact, forget, purge]

"""Transcripts and archives out; archives and spreadsheets in."""

import sys
from contextlib import closing, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rollbook.cli import options, terminal
from rollbook.domain.errors import Refused
from rollbook.domain.text import counted
from rollbook.infrastructure.files.drafts import written_whole
from rollbook.infrastructure.files.reading import is_database

if TYPE_CHECKING:
    from rollbook.domain.story.beats import Depth
    from rollbook.infrastructure.application.exporting import Format

_BY_SUFFIX: dict[str, "Format"] = {".md": "markdown", ".html": "html", ".jsonl": "archive"}


@click.command()
@click.option(
    "--format",
    "kind",
    type=click.Choice(["text", "markdown", "html", "partylog", "archive"], case_sensitive=False),
    help="Default: by the file's ending (.md, .html, .jsonl), else text.",
)
@click.option("-o", "--output", type=options.PATH, metavar="FILE", help="Default: stdout.")
@click.option(
    "--depth",
    type=click.Choice(["story", "play", "audit"], case_sensitive=False),
    help="story: no dice. play (default): each die and choice. audit: also positions and times.",
)
@options.session
@options.scenes
@click.option("--pseudonyms", is_flag=True, help="Call the players Player 1, Player 2 and so on.")
def export(
    kind: "Format | None",
    output: Path | None,
    depth: "Depth | None",
    session: int | None,
    scenes: range | None,
    pseudonyms: bool,
) -> None:
    """Write a transcript, or the archive that others can audit.

    \b
      rollbook export --format html --session 1 -o evening.html
      rollbook export --format archive -o ferry.jsonl
    """
    from rollbook.domain.story.beats import Extent
    from rollbook.infrastructure.application.exporting import (
        archive,
        require_safe_target,
        transcript,
    )

    output = None if str(output) == "-" else output
    kind = kind or _BY_SUFFIX.get(output.suffix.lower() if output else "", "text")
    if kind == "archive" and (depth or session or scenes or pseudonyms):
        raise click.UsageError(
            "An archive is the whole record. It has no depth, part or pseudonyms."
        )
    if kind == "archive" and not output and sys.stdout.isatty():
        raise click.UsageError("An archive is not for the screen. Name a file with -o.")
    if output:
        require_safe_target(output, kind)
    with options.the_store() as store:
        if kind == "archive":
            parts = archive(store)
        else:
            extent = Extent(session, scenes)
            parts = transcript(store, kind, extent, depth or "play", pseudonyms=pseudonyms)
        with (
            closing(parts),
            written_whole(output) if output else nullcontext(sys.stdout.buffer) as file,
        ):
            file.writelines(parts)
    if output:
        terminal.note(f"Wrote {output}.")


@click.command("import")
@click.argument("file", type=options.PATH)
@click.option("--dry-run", is_flag=True, help="Check everything, and change nothing.")
@click.option("--source", metavar="NAME", help="What to know a sheet by. Default: its file's name.")
@options.receipts
@options.as_json
def import_(
    file: Path, dry_run: bool, source: str | None, receipts: list[str], as_json: bool
) -> None:
    """Bring in an archive, or a spreadsheet of rolls (CSV, TSV or xlsx).

    Importing a file again adds only what is new in it.

    \b
      rollbook import rolls.csv --dry-run
      rollbook --book copy.rollbook import ferry.jsonl
    """
    from rollbook.infrastructure.formats.archive import looks_like_archive

    if is_database(file):
        raise Refused(f"{file} is a book. Export it with --format archive, and import that.")
    is_archive = looks_like_archive(file)
    if source if is_archive else receipts:
        raise click.UsageError("--source is for a spreadsheet, and --receipt for an archive.")
    with options.the_store() as store:
        if is_archive:
            from rollbook.infrastructure.application.restoring import restore
            from rollbook.infrastructure.audit.auditor import Auditor

            restored = restore(store, file, Auditor(receipts), dry_run=dry_run)
            unit, found, added = "event", restored.audit.events, restored.added
            created, known_as = not (restored.had or dry_run), ""
        else:
            from rollbook.infrastructure.application.transcribing import import_spreadsheet

            sheet = import_spreadsheet(store, file, source, dry_run=dry_run)
            unit, found, added, created = "roll", sheet.rows, sheet.added, sheet.created
            known_as = f", from the sheet '{sheet.source}' (--source names a different sheet)"
            if sheet.ignored_columns:
                terminal.note(f"Ignored these columns: {', '.join(sheet.ignored_columns)}.")
        if created:
            options.say_created(store)
        if as_json:
            terminal.emit_json({"unit": unit, "found": found, "added": added, "dry_run": dry_run})
        else:
            held = f" The book already holds {found - added:,}{known_as}." * (found > added)
            terminal.say(f"{'Would add' if dry_run else 'Added'} {counted(added, unit)}.{held}")
        if is_archive and restored.erased:
            store.purge()


COMMANDS = [export, import_]

"""A book as a transcript or an archive."""

import os
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Literal

from rollbook.domain.errors import Refused
from rollbook.domain.record.batch import Batch
from rollbook.domain.record.commitments import opens
from rollbook.domain.record.merkle import leaf_hashes
from rollbook.domain.story.beats import Depth, Extent
from rollbook.infrastructure.application.telling import reader_for, transcript_of
from rollbook.infrastructure.files.open_books import COMPANIONS
from rollbook.infrastructure.files.reading import is_database
from rollbook.infrastructure.formats.archive import archive_lines, looks_like_archive
from rollbook.infrastructure.formats.transcripts import markdown, partylog, text
from rollbook.infrastructure.storage.reading import Reading
from rollbook.infrastructure.storage.store import Store

Format = Literal["text", "markdown", "html", "partylog", "archive"]
_RENDERERS = {"text": text.render, "markdown": markdown.render, "partylog": partylog.render}


def archive(store: Store) -> Generator[bytes, None, None]:
    def batches(reading: Reading) -> Iterator[Batch]:
        for batch in reading.batches():
            stored = (opening for of_entry in batch.openings.values() for opening in of_entry)
            if leaf_hashes(batch.entries) != list(batch.leaves) or not all(map(opens, stored)):
                # An archive that fails its audit must not take the place of a good backup.
                raise store.database.damaged("entries or words do not match their hashes")
            store.progress("Exporting", max(batch.positions, default=0), reading.tree.size)
            yield batch

    with store.reading() as reading:
        yield from archive_lines(reading.receipt(), batches(reading))


def transcript(
    store: Store, kind: Format, extent: Extent, depth: Depth = "play", *, pseudonyms: bool = False
) -> Generator[bytes, None, None]:
    with store.projected() if kind == "html" else store.reading() as reading:
        read = reader_for(reading, pseudonyms=pseudonyms)
        told = transcript_of(reading, read, extent, depth)
        if kind == "html":
            from rollbook.domain.statistics.tally import Scope, stats
            from rollbook.infrastructure.formats.transcripts import html

            scope = Scope(session=extent.session, scenes=extent.scenes)
            parts = html.render(told, stats(reading.rows(), reading.campaign(), read, scope))
        else:
            parts = _RENDERERS[kind](told)
    yield "".join(parts).encode()


def require_safe_target(path: Path, kind: Format) -> None:
    real = os.path.realpath(path)
    books = {real.removesuffix(suffix) for suffix in COMPANIONS} | {real}
    if any(is_database(Path(book)) for book in books):
        raise Refused(f"{path} is a book, or part of one, and is never written over.")
    if kind != "archive" and path.is_file() and looks_like_archive(path):
        raise Refused(f"{path} looks like an archive. A transcript is never written over one.")

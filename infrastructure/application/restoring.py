"""Importing an archive: into a new book, or onto an older copy of the same campaign."""

from pathlib import Path
from typing import NamedTuple

from sqlalchemy import select

from rollbook.domain.errors import Refused
from rollbook.domain.record.batch import Page
from rollbook.infrastructure.audit.auditor import Auditor
from rollbook.infrastructure.audit.report import Audit
from rollbook.infrastructure.files.reading import opened
from rollbook.infrastructure.formats.archive import Archive
from rollbook.infrastructure.storage.database import fetch_rows
from rollbook.infrastructure.storage.reading import Snapshot
from rollbook.infrastructure.storage.recorder import ENTRY
from rollbook.infrastructure.storage.schema import events
from rollbook.infrastructure.storage.store import Store
from rollbook.infrastructure.storage.writing import Writer


class Restored(NamedTuple):
    audit: Audit
    had: int
    erased: bool = False
    """Whether the archive's redactions took words out of this book."""

    @property
    def added(self) -> int:
        return max(self.audit.events - self.had, 0)


def require_passed(audit: Audit, name: str) -> None:
    if not audit.ok:
        first = audit.findings[0]
        where = f"position {first.position}: " if first.position else ""
        raise Refused(
            f"{name} fails its audit, so nothing was taken from it ({where}{first.message}) "
            "'rollbook verify' lists every finding."
        )


def restore(store: Store, path: Path, auditor: Auditor, *, dry_run: bool = False) -> Restored:
    with opened(path) as file:
        audited = Archive(file, str(path))
        audit = audited.audit(auditor, store.progress)
    require_passed(audit, str(path))
    if store.exists():
        with store.reading() as book:
            book.require_sound_storage()
    elif dry_run:
        return Restored(audit, 0)
    with store.reading() if dry_run else store.writing(create=True) as book, opened(path) as file:
        had = book.tree.size
        unpurged = book.unpurged()
        if had and book.receipt().campaign != audit.campaign:
            raise Refused(
                f"{store.name} holds another campaign, so the two part at position 1. "
                "Import into a new book with --book."
            )
        archive = Archive(file, str(path))
        for page in archive.pages():
            shared = sum(position <= had for position in page.positions)
            _require_same(book, page, shared)
            if isinstance(book, Writer):
                words = [page.openings.get(position, []) for position in page.positions[shared:]]
                book.append(page.entries[shared:], words)
            store.progress("Importing", max(page.positions, default=audit.events), audit.events)
        if archive.fingerprint.digest() != audited.fingerprint.digest():
            raise Refused(f"{path} changed while it was being read. Nothing was imported.")
        if isinstance(book, Writer) and audit.events > had:
            if book.tree != auditor.tree:
                raise store.database.damaged("its Merkle tree does not match its entries")
            book.set_head(auditor.state)
        return Restored(audit, had, erased=book.unpurged() != unpurged)


def _require_same(book: Snapshot, page: Page, shared: int) -> None:
    if not shared:
        return
    here = events.c.position.between(page.positions[0], page.positions[shared - 1])
    ours = dict(fetch_rows(book.connection, select(events.c.position, ENTRY).where(here)))
    for position, theirs in zip(page.positions[:shared], page.entries, strict=False):
        if ours.get(position) != theirs:
            raise Refused(
                f"The archive and {book.database.name} part at position {position}: they share a "
                "start and then differ, which is a fork. Nothing was imported. Check each against "
                "the group's receipts, and import the right one into a new book."
            )

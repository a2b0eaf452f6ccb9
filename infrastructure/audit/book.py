"""Auditing a book: its log, and whether all that it has derived agrees with the log."""

from rollbook.domain.errors import Damaged
from rollbook.domain.projections.rows import scene_rows
from rollbook.infrastructure.audit.auditor import Auditor
from rollbook.infrastructure.audit.report import Audit
from rollbook.infrastructure.progress import Progress
from rollbook.infrastructure.storage.snapshot import Snapshot
from rollbook.infrastructure.storage.tables import player_rows

_REMEDY = "'rollbook rebuild' derives it again."


def audit_book(snapshot: Snapshot, auditor: Auditor, progress: Progress) -> Audit:
    def feed(after: int | None, until: int | None) -> None:
        for page in snapshot.pages(after, until):
            auditor.feed(page)
            progress("Auditing", auditor.tree.size, snapshot.tree.size)

    tracked = snapshot.tables.position()
    if tracked:
        feed(None, tracked)
        try:
            with snapshot.database.attempt():
                _check_tables(snapshot, auditor, tracked)
        except (Damaged, LookupError):
            message = f"The projection tables cannot be read. {_REMEDY}"
            auditor.findings.add(None, None, "projection_differs", message)
    elif "rolls" in snapshot.database.table_names(snapshot.connection):
        auditor.caveats.append(
            "That the projection tables agree with the log: they are out of use, and the next "
            "report will replace them."
        )
    feed(tracked or None, None)
    if auditor.lawful and snapshot.head() != auditor.state.head:
        message = f"The head state disagrees with the log. {_REMEDY}"
        auditor.findings.add(None, None, "projection_differs", message)
    if snapshot.unpurged():
        auditor.caveats.append(
            "That redacted words are gone from the book's free space: run 'rollbook purge'."
        )
    return auditor.finish(snapshot.tree.size, snapshot.tree.root())


def _check_tables(snapshot: Snapshot, auditor: Auditor, tracked: int) -> None:
    """Compare the tables with the state at the position that they say they have reached."""

    def differs(scene: int | None, what: str) -> None:
        message = f"The projection of {what} disagrees with the log. {_REMEDY}"
        auditor.findings.add(None, scene, "projection_differs", message)

    state, tables = auditor.state, snapshot.tables
    if not auditor.lawful:
        return
    if tracked != auditor.tree.size:
        differs(None, f"{tracked} events")
        return
    rows_seen = 0
    stored_scenes = tables.scenes(range(1, state.head.scenes + 1))
    for scene, stored in zip(state.all_scenes(), stored_scenes, strict=True):
        rows_seen += len(stored.rolls) + len(stored.dice) + len(stored.decisions)
        for name, found, derived in zip(stored._fields, stored, scene_rows(scene), strict=True):
            if found != derived:
                differs(scene.number, f"this scene's {name}")
    if rows_seen != tables.row_count():
        differs(None, "scenes that were never played")
    if tables.players() != player_rows(state.campaign):
        differs(None, "the players")

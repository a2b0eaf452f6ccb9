"""eventsourcing's recorder, on SQLAlchemy Core: a gapless log whose entries are Merkle leaves."""

from collections.abc import Sequence
from typing import Any, NoReturn
from uuid import UUID

from eventsourcing.persistence import ApplicationRecorder, IntegrityError, Notification, StoredEvent
from sqlalchemy import Connection, LargeBinary, cast, exc, func, select

from rollbook.domain.merkle import Tree, leaf_hashes
from rollbook.domain.words import Opening
from rollbook.infrastructure.storage.database import Database, insert_rows
from rollbook.infrastructure.storage.schema import book, events, words

# SQLite turns a blob that was edited by hand into text. It must still be read, to be reported.
ENTRY = cast(events.c.entry, LargeBinary)
_STORED = (events.c.stream, events.c.version, events.c.type, ENTRY)
_HASH_BYTES = 32


def stored_tree(connection: Connection) -> Tree:
    size, peaks = connection.execute(select(book.c.size, cast(book.c.peaks, LargeBinary))).one()
    return Tree(size, [peaks[at : at + _HASH_BYTES] for at in range(0, len(peaks), _HASH_BYTES)])


class Recorder(ApplicationRecorder):
    def __init__(self, database: Database) -> None:
        self._database = database

    def insert_events(self, stored_events: Sequence[StoredEvent], **kwargs: Any) -> Sequence[int]:
        """`openings`, if given, holds the words of each event."""
        openings: Sequence[Sequence[Opening]] = kwargs.get("openings", ())
        with self._database.transaction(write=True) as connection:
            tree = stored_tree(connection)
            if tree.size != (self.max_notification_id() or 0) or (
                tree.size.bit_count() != len(tree.peaks)
            ):
                raise self._database.damaged("its log and its Merkle tree differ in size")
            positions = range(tree.size + 1, tree.size + 1 + len(stored_events))
            leaves = leaf_hashes(event.state for event in stored_events)
            rows = [
                (position, str(e.originator_id), e.originator_version, e.topic, e.state, leaf)
                for position, e, leaf in zip(positions, stored_events, leaves, strict=True)
            ]
            try:
                insert_rows(connection, events, rows)
            except exc.IntegrityError as error:
                raise IntegrityError("That version of the stream is already recorded.") from error
            insert_rows(
                connection,
                words,
                [
                    (position, slot, opening.commitment, opening.salt, opening.text)
                    for position, of_event in zip(positions, openings, strict=False)
                    for slot, opening in enumerate(of_event)
                ],
            )
            tree.extend(leaves)
            connection.execute(book.update().values(size=tree.size, peaks=b"".join(tree.peaks)))
            return list(positions)

    def select_events(
        self,
        originator_id: UUID | str,
        *,
        gt: int | None = None,
        lte: int | None = None,
        desc: bool = False,
        limit: int | None = None,
    ) -> Sequence[StoredEvent]:
        version = events.c.version
        query = select(*_STORED).where(events.c.stream == str(originator_id))
        if gt is not None:
            query = query.where(version > gt)
        if lte is not None:
            query = query.where(version <= lte)
        query = query.order_by(version.desc() if desc else version).limit(limit)
        with self._database.transaction() as connection:
            return [StoredEvent(*row) for row in connection.execute(query).all()]

    def select_notifications(
        self,
        start: int | None,
        limit: int,
        stop: int | None = None,
        topics: Sequence[str] = (),
        *,
        inclusive_of_start: bool = True,
    ) -> Sequence[Notification]:
        position = events.c.position
        query = select(*_STORED, position).order_by(position).limit(limit)
        if start is not None:
            query = query.where(position >= start if inclusive_of_start else position > start)
        if stop is not None:
            query = query.where(position <= stop)
        if topics:
            query = query.where(events.c.type.in_(topics))
        with self._database.transaction() as connection:
            return [Notification(*row) for row in connection.execute(query).all()]

    def max_notification_id(self) -> int | None:
        with self._database.transaction() as connection:
            last: int | None = connection.scalar(select(func.max(events.c.position)))
            return last

    def subscribe(self, gt: int | None = None, topics: Sequence[str] = ()) -> NoReturn:
        raise NotImplementedError("Projections catch up when they are read; nothing subscribes.")

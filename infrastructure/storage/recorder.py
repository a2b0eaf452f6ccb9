"""eventsourcing's recorder, on SQLAlchemy Core: a gapless log whose entries are Merkle leaves."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cache, partial
from typing import Any, NoReturn
from uuid import UUID

from eventsourcing.persistence import ApplicationRecorder, IntegrityError, Notification, StoredEvent
from sqlalchemy import (
    Connection,
    Executable,
    LargeBinary,
    Select,
    Table,
    bindparam,
    cast,
    exc,
    func,
    select,
)

from rollbook.domain.errors import Malformed
from rollbook.domain.record.commitments import Opening
from rollbook.domain.record.merkle import Tree, leaf_hashes
from rollbook.infrastructure.storage.database import Columns, fetch_rows, insert_columns
from rollbook.infrastructure.storage.schema import events, summary, words

# SQLite turns a blob that was edited by hand into text. It must still be read, to be reported.
ENTRY = cast(events.c.entry, LargeBinary)
LEAF = cast(events.c.leaf, LargeBinary)
_STORED = (events.c.stream, events.c.version, events.c.type, ENTRY)
_HASH_BYTES = 32
_TREE = select(summary.c.size, cast(summary.c.peaks, LargeBinary))
_SET_TREE = summary.update()


def stored_tree(connection: Connection) -> Tree:
    size, peaks = connection.execute(_TREE).one()
    if not (isinstance(size, int) and isinstance(peaks, bytes)):
        raise Malformed("Its Merkle tree cannot be read.")
    return Tree(size, [peaks[at : at + _HASH_BYTES] for at in range(0, len(peaks), _HASH_BYTES)])


def store_tree(connection: Connection, tree: Tree) -> None:
    connection.execute(_SET_TREE, {"size": tree.size, "peaks": b"".join(tree.peaks)})


def unaltered(
    connection: Connection, query: Executable, values: Mapping[str, object] | None = None
) -> list[Any]:
    """The rows of a query that ends with the entry and its hash, less that, once they match."""
    rows = fetch_rows(connection, query, values)
    if leaf_hashes(row[-2] for row in rows) != [row[-1] for row in rows]:
        raise Malformed("An entry does not match its hash.")
    return [row[:-1] for row in rows]


@cache
def _of_stream(*, gt: bool, lte: bool, desc: bool, limit: bool) -> "Select[*tuple[Any, ...]]":
    version = events.c.version
    query = select(*_STORED, LEAF).where(events.c.stream == bindparam("stream"))
    if gt:
        query = query.where(version > bindparam("gt"))
    if lte:
        query = query.where(version <= bindparam("lte"))
    if limit:
        query = query.limit(bindparam("limit"))
    return query.order_by(version.desc() if desc else version)


def extend_log(
    insert: Callable[[Table, Columns], None],
    tree: Tree,
    labels: Columns,
    raws: Sequence[bytes],
    openings: Sequence[Sequence[Opening]],
) -> range:
    """Add entries under their streams, versions and types. The tree is grown in place."""
    positions = range(tree.size + 1, tree.size + 1 + len(raws))
    leaves = leaf_hashes(raws)
    insert(events, [positions, *labels, raws, leaves])
    rows = [
        (position, slot, opening.commitment, opening.salt, opening.text)
        for position, of_event in zip(positions, openings, strict=False)
        for slot, opening in enumerate(of_event)
    ]
    insert(words, list(zip(*rows, strict=True)))
    tree.extend(leaves)
    return positions


class Recorder(ApplicationRecorder):
    def __init__(self, transaction: Callable[..., AbstractContextManager[Connection]]) -> None:
        self._transaction = transaction

    def insert_events(self, stored_events: Sequence[StoredEvent], **kwargs: Any) -> Sequence[int]:
        """`openings`, if given, holds the words of each event.

        `tree`, if given, is the stored one, and is grown in place.
        """
        labels: Columns = [
            [str(event.originator_id) for event in stored_events],
            [event.originator_version for event in stored_events],
            [event.topic for event in stored_events],
        ]
        raws, openings = [event.state for event in stored_events], kwargs.get("openings", ())
        with self._transaction(write=True) as connection:
            tree: Tree = kwargs.get("tree") or stored_tree(connection)
            insert = partial(insert_columns, connection)
            try:
                positions = extend_log(insert, tree, labels, raws, openings)
            except exc.IntegrityError as error:
                raise IntegrityError("That version of the stream is already recorded.") from error
            store_tree(connection, tree)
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
        query = _of_stream(
            gt=gt is not None, lte=lte is not None, desc=desc, limit=limit is not None
        )
        values = {"stream": str(originator_id), "gt": gt, "lte": lte, "limit": limit}
        with self._transaction() as connection:
            return [StoredEvent(*row) for row in unaltered(connection, query, values)]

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
        query = select(position, *_STORED, LEAF).order_by(position).limit(limit)
        if start is not None:
            query = query.where(position >= start if inclusive_of_start else position > start)
        if stop is not None:
            query = query.where(position <= stop)
        if topics:
            query = query.where(events.c.type.in_(topics))
        with self._transaction() as connection:
            return [Notification(*(*row[1:], row[0])) for row in unaltered(connection, query)]

    def max_notification_id(self) -> int | None:
        with self._transaction() as connection:
            last: int | None = connection.scalar(select(func.max(events.c.position)))
            return last

    def subscribe(self, gt: int | None = None, topics: Sequence[str] = ()) -> NoReturn:
        raise NotImplementedError("Projections catch up when they are read; nothing subscribes.")

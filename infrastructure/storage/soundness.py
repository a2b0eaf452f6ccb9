"""Checks of what a command is about to rely on. They catch accidents; receipts catch keepers."""

from collections.abc import Iterator
from hashlib import sha256
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection, bindparam, select

from rollbook.domain.errors import Malformed
from rollbook.domain.record.batch import BATCH
from rollbook.domain.record.commitments import opens
from rollbook.domain.record.entry import Entry, decode_all, labels_of
from rollbook.domain.record.merkle import Tree, leaf_hashes
from rollbook.domain.state.play import State
from rollbook.infrastructure.storage import batches
from rollbook.infrastructure.storage.database import fetch_rows
from rollbook.infrastructure.storage.recorder import ENTRY, LEAF
from rollbook.infrastructure.storage.schema import events

_IN_ORDER = events.c.position
_LAST = select(events.c.position, ENTRY, LEAF).order_by(_IN_ORDER.desc()).limit(1)
_LEAVES = (
    select(LEAF).where(_IN_ORDER.between(bindparam("first"), bindparam("last"))).order_by(_IN_ORDER)
)


class Checksums(NamedTuple):
    """Left by each write, so that the next can trust the tree and the head without a replay."""

    size: int
    tree: str
    state: str


def of_tree(tree: Tree, last_leaf: bytes) -> str:
    return sha256(b"".join((*tree.peaks, last_leaf))).hexdigest()


def of_state(state: State) -> str:
    versions = (state.campaign.version, state.latest.version)
    return sha256(msgspec.json.encode((state.head, versions))).hexdigest()


def last_leaf(connection: Connection) -> tuple[int, bytes | None]:
    """The last position, and the hash of its entry unless the stored one differs."""
    for position, entry, leaf in fetch_rows(connection, _LAST):
        return position, leaf if leaf_hashes([entry]) == [leaf] else None
    return 0, None


def grows_from(connection: Connection, tree: Tree, earlier: Tree) -> bool:
    if not 0 < earlier.size < tree.size:
        return earlier.size == 0 or earlier == tree
    return _grown(connection, earlier.copy(), earlier.size, tree.size) == tree


def _grown(connection: Connection, tree: Tree, after: int, until: int) -> Tree:
    for start in range(after, until, BATCH):
        span = {"first": start + 1, "last": min(start + BATCH, until)}
        tree.extend([leaf or b"" for (leaf,) in fetch_rows(connection, _LEAVES, span)])
    return tree


def root_between(connection: Connection, after: int, until: int) -> bytes:
    return _grown(connection, Tree(), after, until).root()


def ends_in(connection: Connection, tree: Tree, checksums: Checksums | None) -> bool:
    """Whether the tree is the log's. Without a checksum that says so, all of the log is read."""
    position, leaf = last_leaf(connection)
    if position != tree.size or leaf is None:
        return position == 0 and tree == Tree()
    if checksums and checksums.tree == of_tree(tree, leaf):
        return True
    derived = Tree()
    for _ in checked_entries(connection, derived):
        pass
    return derived == tree


def words_are_unaltered(connection: Connection, size: int) -> bool:
    return all(opens(opening) for _, opening in batches.all_openings(connection, size))


def checked_entries(connection: Connection, tree: Tree) -> Iterator[list[Entry]]:
    """Every entry, checked against how it is hashed and filed, and added to a blank tree."""
    unsound = Malformed("An entry is missing, or does not match how it is hashed or filed.")
    while (batch := batches.wordless(connection, tree.size, None, BATCH)).entries:
        leaves = leaf_hashes(batch.entries)
        expected = range(tree.size + 1, tree.size + 1 + len(leaves))
        if leaves != list(batch.leaves) or list(batch.positions) != list(expected):
            raise unsound
        entries = decode_all(batch.entries)
        if batch.labels != labels_of(entries):
            raise unsound
        tree.extend(leaves)
        yield entries

"""A connection that stays open between transactions, whatever is done to its file meanwhile."""

import math
import os
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

from sqlalchemy import Connection

from rollbook.infrastructure.storage import sqlite_files
from rollbook.infrastructure.storage.sqlite_files import (
    A_MOMENT,
    Driver,
    code_of,
    empty_wal,
    is_intact,
    stamp_of,
    wal_of,
)


class Lingering:
    """A connection between transactions, with commits in the -wal that the file itself lacks."""

    def __init__(self, connection: Connection, driver: Driver, given: Path, path: Path) -> None:
        self.connection, self.driver, self._given, self.path = connection, driver, given, path
        self.wal = wal_of(path)
        # In this order, a checkpoint that comes between them cannot pass for an overwrite.
        self.wal_header = sqlite_files.wal_header(path)
        self.stamp, self.wal_identity = stamp_of(given), stamp_of(self.wal).identity
        self._size_in_file = 0
        with (
            suppress(sqlite3.Error, UnicodeDecodeError),
            sqlite_files.without_its_wal(path) as file,
        ):
            self._size_in_file, _ = _last_entry(file)

    def is_in_place(self) -> bool:
        return stamp_of(self._given) == self.stamp and self._has_its_wal()

    def _has_its_wal(self) -> bool:
        return stamp_of(self.wal).identity == self.wal_identity

    def let_go(self) -> bool:
        """End its transaction, and say whether it can serve another."""
        with suppress(sqlite3.Error):
            self.driver.let_go()
            return not self.connection.invalidated
        return False

    def close(self) -> None:
        """The commits stand in the -wal, whatever becomes of this."""
        with closing(self.connection), suppress(sqlite3.Error, OSError, UnicodeDecodeError):
            now = stamp_of(self.path)
            if now.identity != self.stamp.identity or not self._has_its_wal():
                # SQLite would leave the commits under the old name, for whatever takes that next.
                empty_wal(self.driver, A_MOMENT)
            elif now.content != self.stamp.content and self._was_overwritten():
                # Closing would write the old book's pages into the new one.
                os.truncate(self.wal, 0)

    def _was_overwritten(self) -> bool:
        """A `touch` or another's checkpoint looks the same to stat, and must lose nothing."""
        if sqlite_files.wal_header(self.path) != self.wal_header:
            return False
        stamp = _once_settled(self.path)
        return not self._wal_may_belong() and (
            (sqlite_files.wal_header(self.path), stamp_of(self.path)) == (self.wal_header, stamp)
        )

    def _wal_may_belong(self) -> bool:
        try:
            with sqlite_files.without_its_wal(self.path) as file:
                if not is_intact(file):
                    return True  # So it is after a checkpoint that a reader cut short.
                size, leaf = _last_entry(file)
        except sqlite3.Error as error:
            return code_of(error) != sqlite3.SQLITE_NOTADB
        if size < self._size_in_file:
            return False
        try:
            # Our own connection would answer from the pages that it has cached.
            with closing(sqlite_files.connect(self.path, "ro", A_MOMENT, "")) as both:
                return is_intact(both) and _last_entry(both, size) == (size, leaf)
        except sqlite3.Error as error:
            return code_of(error) != sqlite3.SQLITE_CORRUPT


def _last_entry(driver: sqlite3.Connection, until: float = math.inf) -> tuple[int, object]:
    """Its position and its hash."""
    if not driver.execute("PRAGMA table_info(events)").fetchall():
        return 0, None
    last = "SELECT position, leaf FROM events WHERE position <= ? ORDER BY position DESC LIMIT 1"
    return next(iter(driver.execute(last, (until,)).fetchall()), (0, None))


def _once_settled(path: Path) -> sqlite_files.Stamp:
    """A copy may still be on its way into the file."""
    deadline, stamp = time.monotonic() + A_MOMENT, sqlite_files.Stamp()
    while stamp != (stamp := stamp_of(path)) and time.monotonic() < deadline:
        time.sleep(0.05)
    return stamp

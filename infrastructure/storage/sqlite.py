"""A book as one SQLite file."""

import os
import sqlite3
import time
from pathlib import Path

from sqlalchemy import Connection, Engine, NullPool, StaticPool, create_engine
from sqlalchemy.exc import DBAPIError

from rollbook.domain.errors import BookError
from rollbook.infrastructure.storage import schema
from rollbook.infrastructure.storage.database import (
    APPEND_ONLY,
    NOTHING_CHANGED,
    Database,
    lock_patience,
)

_PURGE_PATIENCE = 3.0
_PRAGMAS = ("synchronous=FULL", "secure_delete=FAST", "cache_size=-32768")

# These change no value. Without them the driver searches for an adapter for each None and each
# boolean that it binds, which triples the time to write a row of the projections.
sqlite3.adapters.setdefault((bool, sqlite3.PrepareProtocol), int)
sqlite3.adapters.setdefault((type(None), sqlite3.PrepareProtocol), lambda none: none)


class SQLite(Database):
    def __init__(self, location: str) -> None:
        super().__init__()
        self.name = location
        self.path = Path(os.path.realpath(os.path.expanduser(location)))  # noqa: PTH111
        self._engine: Engine | None = None

    def _engine_for(self, *, write: bool, create: bool) -> Engine:
        try:
            exists = self.path.exists()
            if exists and not self.path.is_file():
                raise self.foreign()
            if not exists and not create:
                raise self.missing()
            if not self.path.parent.is_dir():
                raise BookError(f"The folder for {self.name} does not exist. Create it first.")
            frozen = not _writable(self.path.parent) or (exists and not _writable(self.path))
        except OSError as error:
            raise BookError(f"{self.name} cannot be opened: {error.strerror}.") from None
        if frozen and write:
            raise self._read_only()
        if frozen:
            # Not kept: a connection that is told nothing changes would never see it if it did.
            return self._new_engine("ro" if self._has_wal() else "ro&immutable=1")
        self._engine = self._engine or self._new_engine("rwc" if create else "rw")
        return self._engine

    def _has_wal(self) -> bool:
        return Path(f"{self.path}-wal").exists()

    def _new_engine(self, mode: str) -> Engine:
        def connect() -> sqlite3.Connection:
            connection = sqlite3.connect(
                f"{self.path.as_uri()}?mode={mode}",
                uri=True,
                timeout=lock_patience(),
                check_same_thread=False,
            )
            try:
                for pragma in _PRAGMAS:
                    connection.execute(f"PRAGMA {pragma}")
            except sqlite3.Error:
                connection.close()
                raise
            return connection

        pool = NullPool if mode.startswith("ro") else StaticPool
        return create_engine(
            "sqlite://", creator=connect, poolclass=pool, isolation_level="AUTOCOMMIT"
        )

    def _begin(self, connection: Connection, *, write: bool, patience: float) -> None:
        _wait_up_to(connection, patience)
        if write and connection.exec_driver_sql("PRAGMA journal_mode").scalar() != "wal":
            tables = self.table_names(connection)
            if not tables or schema.book.name in tables:
                _switch_to_wal(connection, patience)
        connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")

    def table_names(self, connection: Connection) -> set[str]:
        names = connection.exec_driver_sql("SELECT name FROM sqlite_master WHERE type = 'table'")
        return set(names.scalars())

    def _create(self, connection: Connection) -> None:
        schema.RECORD.create_all(connection, checkfirst=False)
        for change in ("UPDATE", "DELETE"):
            connection.exec_driver_sql(
                f"CREATE TRIGGER events_no_{change.lower()} BEFORE {change} ON events "
                f"BEGIN SELECT RAISE(ABORT, '{APPEND_ONLY}'); END"
            )

    def _explain(self, error: DBAPIError, *, committing: bool) -> BookError:
        match _primary_code(error):
            case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
                return self.busy()
            case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
                return self.full()
            case sqlite3.SQLITE_NOTADB:
                return self.foreign()
            case sqlite3.SQLITE_READONLY:
                return self._read_only()
            case sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
                return BookError(f"{self.name} cannot be opened. Check its permissions.")
        return self.damaged(str(error.orig)[:200])

    def _read_only(self) -> BookError:
        return BookError(
            f"{self.name} is read-only, or its folder is. {NOTHING_CHANGED} "
            "Make it writable, or work on a copy."
        )

    def purge(self) -> bool:
        """Moving rows between pages can leave copies of them, so the whole file is rewritten."""
        engine = self._engine_for(write=True, create=False)
        with self.turnstile, self._explained(), engine.connect() as connection:
            _wait_up_to(connection, lock_patience())
            connection.exec_driver_sql("VACUUM")
            _wait_up_to(connection, min(_PURGE_PATIENCE, lock_patience()))
            return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]

    def close(self) -> None:
        if self._engine:
            self._engine.dispose()
            self._engine = None


def _writable(path: Path) -> bool:
    """The mode is asked too, because the system lets root write to anything."""
    return os.access(path, os.W_OK) and bool(path.stat().st_mode & 0o222)


def _primary_code(error: DBAPIError) -> int:
    return int(getattr(error.orig, "sqlite_errorcode", 0)) & 0xFF


def _wait_up_to(connection: Connection, seconds: float) -> None:
    connection.exec_driver_sql(f"PRAGMA busy_timeout={round(seconds * 1000)}")


def _switch_to_wal(connection: Connection, patience: float) -> None:
    """SQLite does not wait for this lock, and processes that create one book race for it."""
    deadline = time.monotonic() + patience
    while True:
        try:
            connection.exec_driver_sql("PRAGMA journal_mode=WAL").all()
            return
        except DBAPIError as error:
            if _primary_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() >= deadline:
                raise
            time.sleep(0.02)

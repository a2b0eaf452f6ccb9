"""Transactions, and what must differ between database engines."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from threading import RLock
from typing import Any

from sqlalchemy import Connection, Engine, Executable, Table, select
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from rollbook.domain.errors import BookError, Damaged
from rollbook.infrastructure.location import is_url
from rollbook.infrastructure.storage import schema

APPEND_ONLY = "Rollbook events are never changed or deleted"
NOTHING_CHANGED = "Nothing was changed."


class NoBook(BookError):
    """There is no book there yet."""


def lock_patience() -> float:
    """How many seconds to wait for another writer."""
    given = os.environ.get("ROLLBOOK_LOCK_TIMEOUT") or "30"
    with suppress(ValueError):
        if 0 <= float(given) <= 86_400:
            return float(given)
    raise BookError("ROLLBOOK_LOCK_TIMEOUT must be a number of seconds, such as 30.")


class Database(ABC):
    """One campaign's tables. The engine autocommits, so that each BEGIN is ours to word."""

    name: str
    """The place, safe to show."""

    def __init__(self) -> None:
        self.turnstile = RLock()
        """Held by the one thread that is using the book."""
        self._connection: Connection | None = None

    @abstractmethod
    def _engine_for(self, *, write: bool, create: bool) -> Engine: ...

    @abstractmethod
    def _begin(self, connection: Connection, *, write: bool, patience: float) -> None:
        """Start a transaction. A writer holds the campaign's lock before it reads anything."""

    @abstractmethod
    def table_names(self, connection: Connection) -> set[str]: ...

    @abstractmethod
    def _create(self, connection: Connection) -> None:
        """Create the record's tables, with triggers that refuse to change an event."""

    @abstractmethod
    def _explain(self, error: DBAPIError, *, committing: bool) -> BookError: ...

    @abstractmethod
    def purge(self) -> bool:
        """Rewrite storage so that deleted words are in none of it. False if readers prevent it."""

    @abstractmethod
    def close(self) -> None: ...

    @contextmanager
    def _explained(self, *, committing: bool = False) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            raise self._explain(error, committing=committing) from None

    @contextmanager
    def transaction(
        self, *, write: bool = False, create: bool = False, wait: bool = True
    ) -> Iterator[Connection]:
        """One consistent view of the book. Inside another transaction, it joins that one."""
        with self.turnstile:
            if self._connection:
                yield self._connection
                return
            with self._explained(), self._engine_for(write=write, create=create).connect() as link:
                self._connection = link
                try:
                    self._begin(link, write=write, patience=lock_patience() * wait)
                    self._require_book(link, create=create)
                    yield link
                    with self._explained(committing=write):
                        link.exec_driver_sql("COMMIT")
                except BaseException:
                    with suppress(SQLAlchemyError):
                        link.exec_driver_sql("ROLLBACK")
                    raise
                finally:
                    self._connection = None

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Queries that may fail without ending the transaction that they are in."""
        with self.transaction() as connection:
            connection.exec_driver_sql("SAVEPOINT attempt")
            try:
                with self._explained():
                    yield
            except Damaged:
                connection.exec_driver_sql("ROLLBACK TO attempt")
                raise

    def _require_book(self, connection: Connection, *, create: bool) -> None:
        tables = self.table_names(connection)
        if not tables and create:
            self._create(connection)
            connection.execute(
                schema.book.insert().values(schema_version=schema.VERSION, size=0, peaks=b"")
            )
            return
        if not tables:
            raise self.missing()
        if schema.book.name not in tables:
            raise self.foreign()
        versions = connection.scalars(select(schema.book.c.schema_version)).all()
        if len(versions) == 1 and isinstance(versions[0], int) and versions[0] > schema.VERSION:
            raise BookError(
                f"{self.name} was written by a newer Rollbook (schema {versions[0]}; this release "
                f"reads {schema.VERSION}). Upgrade Rollbook. {NOTHING_CHANGED}"
            )
        if versions != [schema.VERSION]:
            raise self.damaged("its schema version is unreadable")

    def missing(self) -> NoBook:
        return NoBook(
            f"There is no book at {self.name}. Start one with 'rollbook init TITLE', "
            "or point to yours with --book."
        )

    def foreign(self) -> BookError:
        return BookError(
            f"{self.name} is not a Rollbook book. If it is an archive, 'rollbook import' "
            f"restores it. {NOTHING_CHANGED}"
        )

    def damaged(self, how: str) -> Damaged:
        return Damaged(
            f"{self.name} is damaged: {how}. {NOTHING_CHANGED} If 'rollbook rebuild' does not mend "
            "it, restore a backup or import an archive into a new book."
        )

    def busy(self) -> BookError:
        return BookError(
            f"{self.name} is locked: another program has held it for over {lock_patience():g} "
            f"seconds. {NOTHING_CHANGED} Try again, or wait longer with ROLLBOOK_LOCK_TIMEOUT."
        )

    def full(self) -> BookError:
        return BookError(
            f"{self.name} could not be written: the disk is full or failing. {NOTHING_CHANGED} "
            "Free some space and try again."
        )


def insert_rows(connection: Connection, table: Table, rows: Sequence[tuple[object, ...]]) -> None:
    """Insert tuples in column order. Core's dict for each row costs more than the insert."""
    if rows:
        statement = table.insert().compile(dialect=connection.dialect)
        connection.exec_driver_sql(str(statement), rows)


def fetch_rows(connection: Connection, query: Executable) -> list[Any]:
    """The driver's own tuples, for bulk reads. On SQLite a boolean comes back as 0 or 1."""
    with connection.execute(query) as result:
        try:
            return list(result.cursor.fetchall())
        except connection.dialect.loaded_dbapi.Error as error:
            raise DBAPIError(None, None, error) from None


def open_database(location: str, campaign: str | None = None) -> Database:
    """Nothing is touched until the first transaction."""
    if is_url(location):
        from rollbook.infrastructure.storage.postgres import Postgres

        return Postgres(location, campaign)
    from rollbook.infrastructure.storage.sqlite import SQLite

    if campaign:
        raise BookError("--campaign picks one of a PostgreSQL database's. A file holds just one.")
    return SQLite(location)


def campaigns_at(location: str) -> list[str]:
    if not is_url(location):
        raise BookError("A file holds one campaign. Only a PostgreSQL database has a list of them.")
    from rollbook.infrastructure.storage.postgres import Postgres

    with closing(Postgres(location, None)) as database:
        return database.campaigns()

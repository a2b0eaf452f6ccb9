"""A book's storage: snapshots to read, and transactions to write."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Lock
from typing import TypeVar

from eventsourcing.persistence import IntegrityError
from sqlalchemy import Connection, select

from rollbook.domain.errors import BookError, Damaged, InDoubt, Malformed
from rollbook.domain.record.merkle import Tree
from rollbook.infrastructure.files.open_books import at_work
from rollbook.infrastructure.progress import Progress, silent
from rollbook.infrastructure.storage import schema, soundness
from rollbook.infrastructure.storage.aggregates import Rollbook
from rollbook.infrastructure.storage.database import (
    NOTHING_CHANGED,
    Database,
    NoBook,
    lock_patience,
)
from rollbook.infrastructure.storage.engines import open_database
from rollbook.infrastructure.storage.projector import catch_up, project_all
from rollbook.infrastructure.storage.reading import Snapshot
from rollbook.infrastructure.storage.recorder import LEAF, stored_tree
from rollbook.infrastructure.storage.writing import Writer

# What folding events or rows raises when they are not what Rollbook wrote.
NONSENSE = (ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError)
_FIRST_LEAF = select(LEAF).where(schema.events.c.position == 1)
View = TypeVar("View", bound=Snapshot)


class Store:
    """Threads may share one. Writers take turns, and readers wait for nobody."""

    def __init__(
        self, location: str | Database, campaign: str | None = None, progress: Progress = silent
    ) -> None:
        self.database = open_database(location, campaign) if isinstance(location, str) else location
        self.progress = progress
        self.commits = 0
        """How many of this store's transactions added to the log, or may have."""
        self._turnstile = Lock()
        self._idle: list[Rollbook] = []
        self._first_leaf: bytes | None = None
        self._seen = Tree()
        self.was_restored = False
        """Set when the log no longer starts with what was seen in it, until that has been said."""

    @property
    def name(self) -> str:
        return self.database.name

    def close(self) -> None:
        self.database.close()

    def exists(self) -> bool:
        try:
            with self.reading():
                return True
        except NoBook:
            return False

    @contextmanager
    def _cache(self) -> Iterator[Rollbook]:
        """One that met an error is not put back, since a failed turn has changed its aggregates."""
        try:
            application = self._idle.pop()
        except IndexError:
            application = Rollbook()
        yield application
        self._idle.append(application)

    @contextmanager
    def _view(
        self, kind: type[View], connection: Connection, cache: Rollbook, seen: Tree
    ) -> Iterator[View]:
        try:
            view = kind(self.database, connection, cache)
            if view.tree != seen or self._first_leaf is None:
                self._require_same_campaign(connection)
                self.was_restored |= not soundness.grows_from(connection, view.tree, seen)
                self._seen = view.tree
            yield view
            cache.cached_from = view.tree
        except Malformed as error:
            raise self.database.damaged(str(error).rstrip(".").lower()) from None
        except UnicodeDecodeError:
            raise
        except (*NONSENSE, IntegrityError) as error:
            raise Damaged(
                f"Rollbook cannot make sense of {self.name} ({type(error).__name__}). "
                "'rollbook verify' shows whether it is damaged. If it is sound, please report this."
            ) from error

    def _require_same_campaign(self, connection: Connection) -> None:
        with suppress(Damaged), self.database.attempt(connection):
            first = connection.scalar(_FIRST_LEAF)
            self._first_leaf = self._first_leaf or first
            if first and first != self._first_leaf:
                raise BookError(
                    f"{self.name} now holds another campaign than when it was opened. "
                    f"{NOTHING_CHANGED} Open it again."
                )

    @contextmanager
    def reading(self) -> Iterator[Snapshot]:
        seen = self._seen
        with (
            self._cache() as cache,
            self.database.transaction() as connection,
            self._view(Snapshot, connection, cache, seen) as snapshot,
        ):
            yield snapshot

    @contextmanager
    def _turn_to_write(self, patience: float) -> Iterator[float]:
        """Gives the patience that is left for waiting on other processes."""
        deadline = time.monotonic() + patience
        with at_work():
            if not self._turnstile.acquire(timeout=patience):
                raise self.database.busy()
            try:
                yield max(deadline - time.monotonic(), 0)
            finally:
                self._turnstile.release()

    @contextmanager
    def writing(self, *, create: bool = False, wait: bool = True) -> Iterator[Writer]:
        with self._turn_to_write(lock_patience() if wait else 0) as patience:
            before = self.commits
            try:
                with (
                    self._cache() as cache,
                    self.database.transaction(write=True, create=create, patience=patience) as link,
                    self._view(Writer, link, cache, self._seen) as writer,
                ):
                    writer.require_sound_end()
                    size = writer.tree.size
                    yield writer
                    self.commits += writer.tree.size > size
            except InDoubt as doubt:
                if self.commits == before or not self._went_through(writer, size, doubt):
                    self.commits = before
                    raise BookError(f"{doubt} {NOTHING_CHANGED} Try again.") from None
            except BookError:
                self.commits = before
                raise
            self._seen = writer.tree

    def _went_through(self, writer: Writer, size_before: int, doubt: InDoubt) -> bool:
        """Asked under the lock, which a commit that is still on its way would hold."""
        try:
            with self.database.transaction(write=True) as connection:
                return soundness.grows_from(connection, stored_tree(connection), writer.tree)
        except BookError as error:
            if isinstance(error, NoBook) and not size_before:
                return False
            raise InDoubt(
                f"{doubt} All of it was recorded or none: look at 'rollbook log' before trying "
                "again."
            ) from None

    @contextmanager
    def projected(self) -> Iterator[Snapshot]:
        """A snapshot for reading rows, after bringing the projection tables up to date."""
        with self.reading() as snapshot:
            if snapshot.tables.position() == snapshot.tree.size:
                yield snapshot
                return
        # Rows are right without this, so a busy, full or read-only book goes without.
        with suppress(BookError), self.writing(wait=False) as writer:
            catch_up(writer, self.progress)
        with self.reading() as snapshot:
            yield snapshot

    def derive_again(self) -> int:
        """Drop the projections and the head, and derive them. Gives the number of events."""
        with self.writing() as writer:
            writer.require_sound_storage()
            writer.set_head(writer.state_under(project_all(writer, self.progress)))
            return writer.tree.size

    def purge(self) -> None:
        """Clear redacted words out of freed space, or say why they may still be there."""
        with self.reading() as snapshot:
            unpurged = snapshot.unpurged()
        if not unpurged:
            return
        try:
            self.database.purge()
            with self.writing() as writer:
                this_one = schema.book.c.unpurged == unpurged
                writer.connection.execute(
                    schema.book.update().where(this_one).values(unpurged=None)
                )
        except BookError as error:
            raise BookError(
                "The words are out of the record, but are not purged from its storage yet. "
                f"{str(error).replace(f' {NOTHING_CHANGED}', '')} Finish with 'rollbook purge'."
            ) from None

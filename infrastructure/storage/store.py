"""A book's storage: snapshots to read, and transactions to write."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import msgspec
from eventsourcing.persistence import IntegrityError

from rollbook.domain import events as ev
from rollbook.domain.entry import decode_all
from rollbook.domain.errors import BookError, Damaged, Malformed
from rollbook.domain.moves.turn import Turn
from rollbook.domain.state import Head
from rollbook.domain.words import Opening
from rollbook.infrastructure.progress import Progress, silent
from rollbook.infrastructure.storage import schema
from rollbook.infrastructure.storage.application import Rollbook, stored_event
from rollbook.infrastructure.storage.database import NoBook, open_database
from rollbook.infrastructure.storage.projector import catch_up, project_all
from rollbook.infrastructure.storage.recorder import stored_tree
from rollbook.infrastructure.storage.snapshot import Snapshot

# What folding events or rows raises when they are not what Rollbook wrote.
_NONSENSE = (ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError)


class Writer(Snapshot):
    """A snapshot taken under the campaign's lock. All that it writes is committed together."""

    def save(self, turn: Turn) -> None:
        if turn.entries:
            openings = [
                [turn.openings[words] for words in entry.data.commitments()]
                for entry in turn.entries
            ]
            self.application.save(*turn.entries, openings=openings)
            self._appended([entry.data for entry in turn.entries])
            self.set_head(turn.state.head)

    def append(self, raws: Sequence[bytes], openings: Sequence[Sequence[Opening]]) -> None:
        """Add audited entries byte for byte. The caller sets the head."""
        entries = decode_all(raws)
        stored = list(map(stored_event, entries, raws))
        self.application.recorder.insert_events(stored, openings=openings)
        self._appended([entry.data for entry in entries])

    def _appended(self, new: Sequence[ev.Event]) -> None:
        self.tree = stored_tree(self.connection)
        words = schema.words
        for event in new:
            if isinstance(event, ev.WordsRedacted):
                erased = (words.c.position == event.position) & words.c.commitment.in_(event.erased)
                if self.connection.execute(words.delete().where(erased)).rowcount:
                    self.connection.execute(schema.book.update().values(unpurged=self.tree.size))

    def set_head(self, head: Head) -> None:
        self.connection.execute(schema.head.delete())
        state = msgspec.json.encode(head).decode()
        self.connection.execute(schema.head.insert().values(state=state))


class Store:
    def __init__(
        self, location: str, campaign: str | None = None, progress: Progress = silent
    ) -> None:
        self.database = open_database(location, campaign)
        self.progress = progress
        self.commits = 0
        """How many of this store's transactions added to the log, or may have."""
        self._application = Rollbook(self.database)

    @property
    def name(self) -> str:
        return self.database.name

    def close(self) -> None:
        with self.database.turnstile:
            self._application.forget_cached()
            self.database.close()

    def exists(self) -> bool:
        try:
            with self.reading():
                return True
        except NoBook:
            return False

    @contextmanager
    def reading(self) -> Iterator[Snapshot]:
        with self.database.transaction() as connection, self._guarded():
            yield Snapshot(self.database, connection, self._application)

    @contextmanager
    def writing(self, *, create: bool = False, wait: bool = True) -> Iterator[Writer]:
        # No other thread may meet the aggregates of a failed turn before they are forgotten.
        with self.database.turnstile:
            before = self.commits
            try:
                with (
                    self.database.transaction(write=True, create=create, wait=wait) as connection,
                    self._guarded(),
                ):
                    writer = Writer(self.database, connection, self._application)
                    size = writer.tree.size
                    yield writer
                    self.commits += writer.tree.size > size
            except BaseException as error:
                if isinstance(error, BookError):
                    self.commits = before
                self._application.forget_cached()
                raise

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except (*_NONSENSE, IntegrityError, Malformed) as error:
            self._application.forget_cached()
            raise Damaged(
                f"Rollbook cannot make sense of {self.name} ({type(error).__name__}). "
                "'rollbook verify' shows whether it is damaged. If it is sound, please report this."
            ) from error

    @contextmanager
    def projected(self) -> Iterator[Snapshot]:
        """A snapshot for reading rows, after bringing the projection tables up to date."""
        with self.reading() as snapshot:
            behind = snapshot.tables.position() != snapshot.tree.size
        if behind:
            # Rows are right without this, so a busy, full or read-only book goes without.
            with suppress(BookError), self.writing(wait=False) as writer:
                catch_up(writer, self.progress)
        with self.reading() as snapshot:
            yield snapshot

    def rebuild(self) -> int:
        """Drop all that is derived and derive it again. Gives the number of events."""
        with self.writing() as writer:
            head = project_all(writer, self.progress)
            schema.head.create(writer.connection, checkfirst=True)
            writer.set_head(head)
            return writer.tree.size

    def purge(self) -> bool:
        """Clear redacted words out of freed space. False if they may still be there."""
        with self.reading() as snapshot:
            unpurged = snapshot.unpurged()
        if not unpurged:
            return True
        try:
            if not self.database.purge():
                return False
            with self.writing() as writer:
                this_one = schema.book.c.unpurged == unpurged
                writer.connection.execute(
                    schema.book.update().where(this_one).values(unpurged=None)
                )
        except BookError:
            return False
        return True

"""The Python API. What is public here keeps working in every later release.

Statistics and the audit are imported when they are asked for, so that a roll starts quickly.
"""

from __future__ import annotations

import os
from collections.abc import Generator, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Self

from rollbook.domain.errors import Damaged
from rollbook.domain.moves.finding import player_in
from rollbook.domain.moves.turn import Move
from rollbook.domain.projections.results import Decision, Die, Player, Results, Roll
from rollbook.domain.text import tidy
from rollbook.infrastructure.application.recording import UNTITLED, Recorded, record
from rollbook.infrastructure.files.location import default_location
from rollbook.infrastructure.files.reading import opened
from rollbook.infrastructure.formats.lines.script import Step, read_line, read_script
from rollbook.infrastructure.storage.database import VERIFY_SHOWS_WHERE
from rollbook.infrastructure.storage.store import Store

if TYPE_CHECKING:
    from rollbook.domain.statistics.fairness import FairnessTest
    from rollbook.domain.statistics.figures import Stats
    from rollbook.infrastructure.audit.report import Audit

Location = str | os.PathLike[str]


def open_book(
    location: Location | None = None,
    *,
    campaign: str | None = None,
    create: bool = False,
    title: str = UNTITLED,
) -> Book:
    """Open a file or a postgresql:// URL: by default ROLLBOOK_BOOK, else campaign.rollbook.

    With `create`, a missing book is started under `title`. One that exists is never replaced.
    """
    store = Store(os.fspath(location) if location else default_location(), campaign)
    try:
        if not store.exists():
            if not create:
                raise store.database.missing()
            record(store, [], title=tidy(title) or UNTITLED)
    except BaseException:
        store.close()
        raise
    return Book(store)


def verify_archive(path: Location, receipts: Iterable[str] = ()) -> Audit:
    """Audit an archive, with no book at hand."""
    from rollbook.infrastructure.audit.auditor import Auditor
    from rollbook.infrastructure.formats.archive import Archive

    auditor = Auditor(receipts)
    with opened(Path(path)) as file:
        return Archive(file, os.fspath(path)).audit(auditor)


class Book:
    """One campaign's record. Get one from `open_book`. Threads and processes may share it."""

    def __init__(self, store: Store, title_if_missing: str | None = None) -> None:
        self._store = store
        self._title_if_missing = title_if_missing

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Book {self._store.name}>"

    def close(self) -> None:
        self._store.close()

    def play(self, script: str, *, folder: Location | None = None) -> Recorded:
        """Record a script of play lines, all or none.

        `/game FILE` reads files only if given a `folder`, in which relative paths start.
        """
        steps = read_script(script, None if folder is None else Path(folder))
        return record(self._store, steps, title=self._title_if_missing)

    def enter(self, line: str, *, folder: Location | None = None) -> Recorded:
        """Record one line as it happens: decisions are timed, and called dice can be thrown."""
        return self._make(read_line(line, None if folder is None else Path(folder)))

    def _make(self, move: Move | None) -> Recorded:
        return record(self._store, [Step("", move)] if move else [], live=True)

    def rolls(self, *, until: int | None = None) -> list[Roll]:
        """Every roll in the order begun, as the table believed it at position `until`."""
        return list(self._rolls(until))

    def _rolls(self, until: int | None) -> Generator[Roll, None, None]:
        with self._store.projected() as book:
            yield from Results(book.campaign(until), book.read).rolls(book.rows(until, text=True))

    def decisions(self, *, until: int | None = None) -> list[Decision]:
        with self._store.projected() as book:
            return list(Results(book.campaign(until), book.read).decisions(book.rows(until)))

    def dice(self, *, until: int | None = None) -> list[Die]:
        with self._store.projected() as book:
            return list(Results(book.campaign(until), book.read).dice(book.rows(until, dice=True)))

    def players(self, *, until: int | None = None) -> list[Player]:
        from rollbook.domain.statistics.figures import summary

        return [summary(player) for player in self.stats(until=until).players]

    def stats(
        self,
        *,
        player: str | None = None,
        session: int | None = None,
        scene: int | None = None,
        until: int | None = None,
        implied: bool = True,
    ) -> Stats:
        """Risk statistics. With `implied` false, acceptances made by moving on are left out."""
        from rollbook.domain.statistics.tally import Scope, stats

        with self._store.projected() as book:
            campaign = book.campaign(until)
            scenes = None if scene is None else range(scene, scene + 1)
            book.require_played(session, scenes, until)
            whose = None if player is None else player_in(campaign, book.read, tidy(player))
            scope = Scope(whose, session, scenes, implied)
            return stats(book.rows(until), campaign, book.read, scope)

    def fairness(self, *, until: int | None = None) -> list[FairnessTest]:
        from rollbook.domain.statistics.fairness import fairness

        with self._store.projected() as book:
            campaign = book.campaign(until)
            rows = book.rows(until, dice=True)
            return fairness(rows, lambda player: campaign.name_of(player, book.read))

    def receipt(self) -> str:
        with self._store.reading() as book:
            return str(book.receipt())

    def verify(self, receipts: Iterable[str] = ()) -> Audit:
        """Audit the book. A failure is a result; a mistyped receipt raises `Refused`."""
        from rollbook.infrastructure.application.verifying import audit_book
        from rollbook.infrastructure.audit.auditor import Auditor

        auditor = Auditor(receipts)
        try:
            with self._store.reading() as book:
                return audit_book(book, auditor, self._store.progress)
        except Damaged as damage:
            raise Damaged(str(damage).replace(VERIFY_SHOWS_WHERE, "")) from None

"""The end of the story, kept in step with the log for screens that follow play."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, groupby
from typing import NamedTuple

from msgspec.structs import replace

from rollbook.domain.moves.turn import Turn
from rollbook.domain.projections.moment import Moment, moment_of
from rollbook.domain.record import events as ev
from rollbook.domain.record.batch import BATCH
from rollbook.domain.record.entry import Entry
from rollbook.domain.record.merkle import Tree
from rollbook.domain.story.beats import Beat, Extent
from rollbook.domain.story.hindsight import as_they_stand
from rollbook.infrastructure.application import telling
from rollbook.infrastructure.application.catching_up import projected
from rollbook.infrastructure.application.recording import Listener
from rollbook.infrastructure.storage import seats
from rollbook.infrastructure.storage.reading import Reading
from rollbook.infrastructure.storage.soundness import grows_from
from rollbook.infrastructure.storage.store import Store
from rollbook.infrastructure.storage.writing import Writing

REACH = 200
"""How many of the latest entries are kept told."""
_REACHING_BACK = (
    *(ev.Correction, ev.ThrowAbandoned, ev.Reworded, ev.EntryStruck, ev.SessionDated),
    *(ev.CampaignRetitled, ev.WordsRedacted, ev.PlayerForgotten),
)

Parts = dict[int, list[Beat]]
"""Each roll's card, and each other step of the story, by the position at which it began."""


class News(NamedTuple):
    position: int
    whole: bool
    """Whether the parts take the place of all earlier ones. If not, they are added or replaced."""
    parts: Parts
    moment: Moment


def _reaches_back(entries: Iterable[Entry]) -> bool:
    """Whether they may change how the story before them reads."""
    return any(isinstance(entry.data, _REACHING_BACK) for entry in entries)


def parts_of(beats: list[Beat]) -> Parts:
    together = groupby(as_they_stand(beats), lambda part: part[0].position)
    return {position: list(chain(*parts)) for position, parts in together}


def _signed(beats: Iterable[Beat], authors: Mapping[int, int | None]) -> list[Beat]:
    """The record does not say who narrated, but the table knows."""
    return [
        replace(beat, author=authors.get(beat.position)) if beat.kind == "narration" else beat
        for beat in beats
    ]


def _copy_of(tree: Tree) -> Tree:
    return Tree(tree.size, list(tree.peaks))


class Feed:
    def __init__(self, listener: Callable[[News], object]) -> None:
        self.tree = Tree()
        """The log as far as the listener has heard it."""
        self._beats: list[Beat] = []
        self._listener = listener

    @contextmanager
    def writing(
        self, store: Store, author: int | None = None
    ) -> Iterator[tuple[Writing, Listener]]:
        """One turn's transaction. Once it commits its own beats are told, with no replay."""
        told: list[tuple[list[Beat], Moment]] = []

        def hear(turn: Turn, beats: list[Beat]) -> None:
            if follows_on and turn.entries and not _reaches_back(turn.entries):
                authors = {writing.tree.size: author}
                told.append((_signed(beats, authors), moment_of(turn.state, turn.read)))

        with store.writing() as writing:
            follows_on = writing.tree == self.tree
            yield writing, hear
        if told:
            self._extend(_copy_of(writing.tree), *told[0])
        elif writing.tree != self.tree:
            self.catch_up(store)

    def _extend(self, tree: Tree, beats: list[Beat], moment: Moment) -> None:
        """Tell of entries that follow on, and reach back to nothing but their own rolls."""
        rolls = {beat.roll for beat in beats if beat.roll}
        parts = parts_of([beat for beat in self._beats if beat.roll in rolls] + beats)
        kept = [beat for beat in self._beats if beat.position > tree.size - REACH]
        self.tree, self._beats = tree, kept + beats
        self._listener(News(tree.size, False, parts, moment))

    def catch_up(self, store: Store) -> None:
        """Learn from the log what others have written, erased or restored."""
        with projected(store, BATCH) as reading:
            tree, follows = _copy_of(reading.tree), self._is_followed_by(reading)
            if tree == self.tree:
                return
            after = self.tree.size if follows else max(tree.size - REACH, 0)
            told = telling.story(reading, reading.read, Extent(), after)
            beats = _signed(told, seats.authors(reading, after))
            state = reading.state()
            moment = moment_of(state, state.campaign.standing(reading.read))
        if follows:
            self._extend(tree, beats, moment)
        else:
            self.tree, self._beats = tree, beats
            self._listener(News(tree.size, True, parts_of(beats), moment))

    def _is_followed_by(self, reading: Reading) -> bool:
        size = self.tree.size
        if not (size and 0 < reading.tree.size - size <= REACH):
            return False
        new = (entry for _, entry in reading.entries(after=size, words=False))
        return grows_from(reading.connection, reading.tree, self.tree) and not _reaches_back(new)

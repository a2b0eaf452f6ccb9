"""Brings the projection tables up to the end of the log."""

from typing import NamedTuple

from rollbook.domain.projections.rows import SceneRows, scene_rows
from rollbook.domain.record.batch import BATCH
from rollbook.domain.record.merkle import Tree
from rollbook.domain.state.campaign import Campaign
from rollbook.domain.state.head import Head
from rollbook.domain.state.play import State
from rollbook.domain.state.scene import Scene
from rollbook.domain.state.shelf import Shelf
from rollbook.infrastructure.progress import Progress
from rollbook.infrastructure.storage.past import state_at
from rollbook.infrastructure.storage.projections import CheckpointRow, checkpoint_row
from rollbook.infrastructure.storage.reading import Reading
from rollbook.infrastructure.storage.soundness import grows_from

_BATCHES_AT_ONCE = 5


class _Outbox:
    """Holds scenes only until their rows are written.

    One that is corrected after that is read again, once, and then waits for the end of the log.
    """

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._written_at = 0
        self._waiting: dict[int, Scene] = {}
        self._corrected: set[int] = set()
        self._shelf = Shelf()

    def get(self, number: int) -> Scene:
        if number in self._waiting:
            return self._waiting[number]
        if number not in self._corrected:
            self._corrected.add(number)
            self._shelf.put(self._reading.scene_at(number, self._written_at))
        return self._shelf.get(number)

    def put(self, scene: Scene) -> None:
        self._waiting[scene.number] = scene

    def write(self, position: int) -> None:
        self._reading.projections.add(map(scene_rows, self._waiting.values()))
        self._waiting, self._written_at = {}, position

    def write_corrected(self) -> None:
        numbers = sorted(self._corrected)
        self._reading.projections.remove(numbers)
        self._reading.projections.add(scene_rows(self._shelf.peek(number)) for number in numbers)


def project_all(reading: Reading, progress: Progress) -> Head:
    """Drop the tables and derive them from the whole log, which also gives the head."""
    reading.projections.start_again()
    outbox, checkpoints = _Outbox(reading), []
    state, done, size = State(Campaign(), Head(), outbox), 0, reading.tree.size
    for entries in reading.checked_entries():
        for entry in entries:
            state.evolve(entry)
        done += len(entries)
        if done == size and state.latest.number:
            outbox.put(state.latest)
        outbox.write(done)
        checkpoints.append(checkpoint_row(done, state.head))
        progress("Projecting", done, size)
    if not done:
        raise reading.database.damaged("its log is empty")
    outbox.write_corrected()
    reading.projections.reached(checkpoints, state.campaign)
    return state.head


class Stretch(NamedTuple):
    """What the next few batches of the log change in the projections."""

    of: Tree
    tracked: int
    stop: int
    afresh: bool
    scenes: dict[int, SceneRows]
    checkpoints: list[CheckpointRow]
    campaign: Campaign


def next_stretch(reading: Reading) -> Stretch:
    tracked, size = reading.projections.position(), reading.tree.size
    start = tracked if tracked <= size else 0
    stop = min(start - start % BATCH + _BATCHES_AT_ONCE * BATCH, size)
    state, checkpoints = state_at(reading, start), []
    for position, entry in reading.entries(after=start, until=stop, words=False):
        state.evolve(entry)
        if position == stop or position % BATCH == 0:
            checkpoints.append(checkpoint_row(position, state.head))
    scenes = {scene.number: scene_rows(scene) for scene in state.scenes_met()}
    return Stretch(reading.tree, tracked, stop, start == 0, scenes, checkpoints, state.campaign)


def write(writing: Reading, stretch: Stretch) -> bool:
    """False if another has moved the projections, or replaced the log, since it was worked out."""
    projections = writing.projections
    if not stretch.checkpoints or projections.position() != stretch.tracked:
        return False
    if not grows_from(writing.connection, writing.tree, stretch.of):
        return False
    if stretch.afresh:
        projections.start_again()
    projections.remove(stretch.scenes)
    projections.add(stretch.scenes.values())
    projections.reached(stretch.checkpoints, stretch.campaign)
    return True

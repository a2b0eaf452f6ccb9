"""Brings the projection tables up to the end of the log."""

from rollbook.domain.projections.rows import scene_rows
from rollbook.domain.record.entry import decode_all
from rollbook.domain.state.campaign import Campaign
from rollbook.domain.state.head import Head
from rollbook.domain.state.play import State
from rollbook.domain.state.scene import Scene
from rollbook.domain.state.shelf import Shelf
from rollbook.infrastructure.progress import Progress
from rollbook.infrastructure.storage.reading import Reading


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
    outbox = _Outbox(reading)
    state, done, size = State(Campaign(), Head(), outbox), 0, reading.tree.size
    for raws in reading.raw_entries():
        for entry in decode_all(raws):
            state.evolve(entry)
        done += len(raws)
        if done == size and state.latest.number:
            outbox.put(state.latest)
        outbox.write(done)
        progress("Projecting", done, size)
    outbox.write_corrected()
    reading.projections.reached(size, state.campaign)
    return state.head


def catch_up(reading: Reading, progress: Progress) -> None:
    tracked, size = reading.projections.position(), reading.tree.size
    if not 0 < tracked <= size:
        project_all(reading, progress)
        return
    changed = sorted(reading.scenes_changed(tracked, size))
    reading.projections.remove(changed)
    reading.projections.add(scene_rows(reading.scene_at(number, size)) for number in changed)
    reading.projections.reached(size, reading.campaign())

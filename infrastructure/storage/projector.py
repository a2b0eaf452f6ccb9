"""Brings the projection tables up to the end of the log."""

from rollbook.domain.projections.rows import scene_rows
from rollbook.domain.record.entry import decode_all
from rollbook.domain.state.campaign import Campaign
from rollbook.domain.state.head import Head
from rollbook.domain.state.play import State
from rollbook.domain.state.scene import Scene
from rollbook.domain.state.shelf import Shelf
from rollbook.infrastructure.progress import Progress
from rollbook.infrastructure.storage.reading import Snapshot


class _Outbox:
    """Holds scenes only until their rows are written.

    One that is corrected after that is read again, once, and then waits for the end of the log.
    """

    def __init__(self, book: Snapshot) -> None:
        self._book = book
        self._written_at = 0
        self._waiting: dict[int, Scene] = {}
        self._corrected: set[int] = set()
        self._shelf = Shelf()

    def get(self, number: int) -> Scene:
        if number in self._waiting:
            return self._waiting[number]
        if number not in self._corrected:
            self._corrected.add(number)
            self._shelf.put(self._book.scene_at(number, self._written_at))
        return self._shelf.get(number)

    def put(self, scene: Scene) -> None:
        self._waiting[scene.number] = scene

    def write(self, position: int) -> None:
        self._book.tables.add(map(scene_rows, self._waiting.values()))
        self._waiting, self._written_at = {}, position

    def write_corrected(self) -> None:
        numbers = sorted(self._corrected)
        self._book.tables.remove(numbers)
        self._book.tables.add(scene_rows(self._shelf.peek(number)) for number in numbers)


def project_all(book: Snapshot, progress: Progress) -> Head:
    """Drop the tables and derive them from the whole log, which also gives the head."""
    book.tables.start_again()
    outbox = _Outbox(book)
    state, done, size = State(Campaign(), Head(), outbox), 0, book.tree.size
    for raws in book.raw_entries():
        for entry in decode_all(raws):
            state.evolve(entry)
        done += len(raws)
        if done == size and state.latest.number:
            outbox.put(state.latest)
        outbox.write(done)
        progress("Projecting", done, size)
    outbox.write_corrected()
    book.tables.reached(size, state.campaign)
    return state.head


def catch_up(book: Snapshot, progress: Progress) -> None:
    tracked, size = book.tables.position(), book.tree.size
    if not 0 < tracked <= size:
        project_all(book, progress)
        return
    changed = sorted(book.scenes_changed(tracked, size))
    book.tables.remove(changed)
    book.tables.add(scene_rows(book.scene_at(number, size)) for number in changed)
    book.tables.reached(size, book.campaign())

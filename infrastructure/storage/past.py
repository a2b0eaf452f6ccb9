"""The state of play at an earlier position, from the nearest checkpoint before it."""

from collections.abc import Iterator

from rollbook.domain.record.entry import Entry
from rollbook.domain.state.campaign import Campaign
from rollbook.domain.state.head import Head
from rollbook.domain.state.play import State
from rollbook.domain.state.scene import Scene
from rollbook.domain.state.shelf import Shelf
from rollbook.infrastructure.storage.reading import Reading


class _ScenesSince:
    """Loads a scene as it was at the checkpoint when it is first needed."""

    def __init__(self, reading: Reading, position: int, latest: int) -> None:
        self._reading, self._position, self._latest = reading, position, latest
        self._shelf = Shelf()
        self._shelved: set[int] = set()

    def get(self, number: int) -> Scene:
        if number not in self._shelved:
            scene = self._reading.scene_at(number, self._position)
            if number == self._latest:
                return scene
            self.put(scene)
        return self._shelf.get(number)

    def put(self, scene: Scene) -> None:
        self._shelved.add(scene.number)
        self._shelf.put(scene)

    def met(self) -> Iterator[Scene]:
        return map(self._shelf.peek, sorted(self._shelved))


class Past(State):
    def __init__(self, reading: Reading, at_most: int) -> None:
        self.checkpoint, head = reading.projections.checkpoint(at_most) if at_most else (0, Head())
        campaign = reading.campaign(self.checkpoint) if self.checkpoint else Campaign()
        self._since = _ScenesSince(reading, self.checkpoint, head.scenes)
        super().__init__(campaign, head, self._since)

    def scenes_met(self) -> Iterator[Scene]:
        """All that can have changed since the checkpoint."""
        yield from self._since.met()
        if self.latest.number:
            yield self.latest


def state_at(reading: Reading, position: int) -> Past:
    state = Past(reading, position)
    if state.checkpoint < position:
        for _, entry in reading.entries(after=state.checkpoint, until=position, words=False):
            state.evolve(entry)
    return state


class StoredLog:
    def __init__(self, reading: Reading) -> None:
        self._reading, self._size = reading, reading.tree.size

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, index: int) -> Entry:
        [(_, entry)] = self._reading.entries(after=index, until=index + 1, words=False)
        return entry

"""The state of play: the campaign, its scenes, and the little that spans scenes."""

from collections.abc import Callable, Iterator
from typing import Any, Protocol

from msgspec import Struct

from rollbook.domain import events as ev
from rollbook.domain.campaign import Campaign
from rollbook.domain.entry import CAMPAIGN, Entry, scene_number
from rollbook.domain.scene import Scene
from rollbook.domain.shelf import Shelf

Place = tuple[int, int]
"""A scene, and a version in its stream."""


class Head(Struct, forbid_unknown_fields=True):
    """What a move needs from earlier scenes, so that none has to load them."""

    scenes: int = 0
    link: str = ""
    throws: int = 0
    progress: dict[int, int] = {}
    crossed_out: dict[int, Place] = {}
    achieved: dict[int, Place] = {}
    sheet_rows: dict[int, int] = {}
    beyond_undo: Place = (0, 0)
    """Where play stood after the last line that /undo cannot take back."""


class Scenes(Protocol):
    """Where the scenes before the latest one are kept."""

    def get(self, number: int) -> Scene: ...

    def put(self, scene: Scene) -> None: ...


class State:
    def __init__(self, campaign: Campaign, head: Head, earlier: Scenes) -> None:
        self.campaign = campaign
        self.head = head
        self.earlier = earlier
        self.latest = earlier.get(head.scenes) if head.scenes else Scene(0, "", ended=True)

    def scene(self, number: int) -> Scene:
        return self.latest if number == self.latest.number else self.earlier.get(number)

    def scene_of(self, stream: str) -> Scene | None:
        """The scene with that stream. The next one to start counts, and is blank."""
        if stream == self.latest.id and self.latest.number:
            return self.latest
        number = scene_number(stream)
        if number is None or number > self.head.scenes + 1:
            return None
        return Scene.blank(number) if number > self.head.scenes else self.earlier.get(number)

    def evolve(self, entry: Entry) -> None:
        """Apply an entry that is already known to be lawful."""
        event, scene = entry.data, self.latest
        if entry.stream != scene.id:
            if entry.stream == CAMPAIGN:
                self._evolve_campaign(entry)
                return
            scene = self._turn_to(entry.stream)
        kind = type(event)
        if kind in _SPANS_SCENES:
            _SPANS_SCENES[kind](self.head, scene, entry)
            if kind in _LASTING or (type(event) is ev.RollVoided and event.reason):
                self._note_beyond_undo()
        elif scene.throw and scene.throw.line:
            _line_die(self.head, scene, entry)
        else:
            scene.evolve(entry)

    def _note_beyond_undo(self) -> None:
        self.head.beyond_undo = (self.latest.number, self.latest.version)

    def _turn_to(self, stream: str) -> Scene:
        scene = self.scene_of(stream)
        assert scene
        if scene.number > self.head.scenes:
            if self.latest.number:
                self.earlier.put(self.latest)
            self.latest, self.head.scenes = scene, scene.number
        return scene

    def _evolve_campaign(self, entry: Entry) -> None:
        self.campaign.evolve(entry)
        if not isinstance(entry.data, ev.SessionEnded):
            self._note_beyond_undo()
        match entry.data:
            case ev.SealCommitted(tip=tip):
                self.head.link, self.head.throws = tip, 0
            case ev.GameLoaded(revision=False):
                self.head.crossed_out, self.head.achieved = {}, {}


class Replay(State):
    """A state that starts from nothing and holds all its scenes in memory."""

    def __init__(self) -> None:
        self._shelf = Shelf()
        super().__init__(Campaign(), Head(), self._shelf)

    def all_scenes(self) -> Iterator[Scene]:
        yield from map(self._shelf.peek, range(1, self.head.scenes))
        if self.head.scenes:
            yield self.latest


def _link_revealed(head: Head, scene: Scene, entry: Any) -> None:
    scene.evolve(entry)
    head.link, head.throws = entry.data.link, entry.data.throw


def _roll_begun(head: Head, scene: Scene, entry: Any) -> None:
    scene.evolve(entry)
    if row := entry.data.row:
        head.sheet_rows[row.sheet] = row.ordinal


def _may_move_task(head: Head, scene: Scene, entry: Any, number: int | None = None) -> None:
    roll = scene.rolls[(number or entry.data.roll) - 1]
    if roll.task:
        head.progress[roll.task] = head.progress.get(roll.task, 0) - roll.progress
    scene.evolve(entry)
    if roll.task:
        head.progress[roll.task] = head.progress.get(roll.task, 0) + roll.progress


def _line_die(head: Head, scene: Scene, entry: Entry) -> None:
    assert scene.throw and scene.throw.line
    line = scene.lines[scene.throw.line]
    scene.evolve(entry)
    if line.kind == "matrix" and line.number:
        head.crossed_out.setdefault(line.number, (scene.number, line.version))


def _picked(head: Head, scene: Scene, entry: Any) -> None:
    scene.evolve(entry)
    head.crossed_out[entry.data.prompt] = (scene.number, entry.version)


def _achieved(head: Head, scene: Scene, entry: Any) -> None:
    scene.evolve(entry)
    head.achieved[entry.data.goal] = (scene.number, entry.version)


def _struck(head: Head, scene: Scene, entry: Any) -> None:
    if roll := scene.lines[entry.data.line].roll:
        _may_move_task(head, scene, entry, roll)
    else:
        scene.evolve(entry)
    place = (scene.number, entry.data.line)
    head.crossed_out = {key: at for key, at in head.crossed_out.items() if at != place}
    head.achieved = {key: at for key, at in head.achieved.items() if at != place}


_LASTING = (ev.RollAmended, ev.RollReassigned)
_SPANS_SCENES: dict[type[ev.Event], Callable[[Head, Scene, Entry], None]] = {
    ev.LinkRevealed: _link_revealed,
    ev.ActionAttempted: _roll_begun,
    ev.OracleAsked: _roll_begun,
    ev.TestDeclared: _roll_begun,
    ev.ResultAccepted: _may_move_task,
    ev.MosPutTowardTask: _may_move_task,
    ev.RollVoided: _may_move_task,
    ev.RollReassigned: _may_move_task,
    ev.RollAmended: _may_move_task,
    ev.PromptPicked: _picked,
    ev.GoalAchieved: _achieved,
    ev.LineStruck: _struck,
}

"""The head: the little that spans scenes, and the events that change it."""

from bisect import bisect_left
from collections.abc import Callable
from operator import itemgetter
from typing import Any, ClassVar

from msgspec import Struct

from rollbook.domain.record import events as ev
from rollbook.domain.record.entry import Entry
from rollbook.domain.record.formats import Format
from rollbook.domain.state.people import Who
from rollbook.domain.state.roll import RollState
from rollbook.domain.state.scene import Scene
from rollbook.domain.state.setbacks import Standing, standing

Place = tuple[int, int]
"""A scene, and a version in its stream."""


class Head(Struct, forbid_unknown_fields=True):
    """What a move needs from earlier scenes, so that none has to load them."""

    SHAPE: ClassVar[int] = 3
    """Raise this when the fields or their meaning change, and stored heads are derived again."""

    format: Format = 1
    """The latest that any entry is in."""
    scenes: int = 0
    link: str = ""
    throws: int = 0
    progress: dict[int, int] = {}
    crossed_out: dict[int, Place] = {}
    achieved: dict[int, Place] = {}
    sheet_rows: dict[int, int] = {}
    beyond_undo: Place = (0, 0)
    """Where play stood after the last line that /undo cannot take back."""
    cast: dict[int, list[tuple[Place, int | None]]] = {}
    """For each player, where play stood when their name came to stand for each character."""
    sessions_ended: int = 0
    setbacks: dict[str, Standing] = {}
    """By the id of their roll."""
    rounds: int = 0

    def character_at(self, player: Who, place: Place) -> int | None:
        changes = self.cast.get(player, ())
        before = bisect_left(changes, place, key=itemgetter(0))
        return changes[before - 1][1] if before else None

    def character_of(self, roll: RollState) -> int | None:
        return roll.character or self.character_at(roll.player, (roll.scene, roll.version))

    def lapse_setbacks(self, *, with_session: bool) -> None:
        kept = self.setbacks.items()
        self.setbacks = {
            roll: one for roll, one in kept if not one.lapses(with_session=with_session)
        }


def _link_revealed(head: Head, scene: Scene, entry: Any) -> None:
    scene.evolve(entry)
    head.link, head.throws = entry.data.link, entry.data.throw


def _round_opened(head: Head, scene: Scene, entry: Any) -> None:
    scene.evolve(entry)
    head.rounds = entry.data.round


def _roll_begun(head: Head, scene: Scene, entry: Any) -> None:
    scene.evolve(entry)
    if row := entry.data.row:
        head.sheet_rows[row.sheet] = row.ordinal


def _about_a_roll(head: Head, scene: Scene, entry: Any, number: int | None = None) -> None:
    roll = scene.rolls[(number or entry.data.roll) - 1]
    if roll.task:
        head.progress[roll.task] = head.progress.get(roll.task, 0) - roll.progress
    scene.evolve(entry)
    if roll.task:
        head.progress[roll.task] = head.progress.get(roll.task, 0) + roll.progress
    if roll.rules:
        _restate_setback(head, scene, roll)


def _restate_setback(head: Head, scene: Scene, roll: RollState) -> None:
    if roll.decisions and roll.decisions[0].choice == "buy":
        if found := standing(scene, roll, head.character_of(roll), head.sessions_ended):
            head.setbacks[roll.id] = found
        else:
            head.setbacks.pop(roll.id, None)


def _abandoned(head: Head, scene: Scene, entry: Entry) -> None:
    if scene.throw and scene.throw.roll:
        _about_a_roll(head, scene, entry, scene.throw.roll)
    else:
        scene.evolve(entry)


def _ended(head: Head, scene: Scene, entry: Entry) -> None:
    scene.evolve(entry)
    head.lapse_setbacks(with_session=False)


def line_die(head: Head, scene: Scene, entry: Entry) -> None:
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
        _about_a_roll(head, scene, entry, roll)
    else:
        scene.evolve(entry)
    place = (scene.number, entry.data.line)
    head.crossed_out = {key: at for key, at in head.crossed_out.items() if at != place}
    head.achieved = {key: at for key, at in head.achieved.items() if at != place}


SPANS_SCENES: dict[type[ev.Event], Callable[[Head, Scene, Entry], None]] = {
    ev.LinkRevealed: _link_revealed,
    ev.RoundOpened: _round_opened,
    ev.ActionAttempted: _roll_begun,
    ev.OracleAsked: _roll_begun,
    ev.TestDeclared: _roll_begun,
    ev.ResultAccepted: _about_a_roll,
    ev.MosPutTowardTask: _about_a_roll,
    ev.RollVoided: _about_a_roll,
    ev.RollReassigned: _about_a_roll,
    ev.RollAmended: _about_a_roll,
    ev.RollReopened: _about_a_roll,
    ev.DieBought: _about_a_roll,
    ev.SetbackRecorded: _about_a_roll,
    ev.SetbackCleared: _about_a_roll,
    ev.SetbackRestated: _about_a_roll,
    ev.ThrowAbandoned: _abandoned,
    ev.SceneEnded: _ended,
    ev.PromptPicked: _picked,
    ev.GoalAchieved: _achieved,
    ev.LineStruck: _struck,
}

"""The head: the little that spans scenes, and the events that change it."""

from collections.abc import Callable
from typing import Any, ClassVar

from msgspec import Struct

from rollbook.domain.record import events as ev
from rollbook.domain.record.entry import Entry
from rollbook.domain.record.formats import Format
from rollbook.domain.state.scene import Scene

Place = tuple[int, int]
"""A scene, and a version in its stream."""


class Head(Struct, forbid_unknown_fields=True):
    """What a move needs from earlier scenes, so that none has to load them."""

    SHAPE: ClassVar[int] = 2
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
        _may_move_task(head, scene, entry, roll)
    else:
        scene.evolve(entry)
    place = (scene.number, entry.data.line)
    head.crossed_out = {key: at for key, at in head.crossed_out.items() if at != place}
    head.achieved = {key: at for key, at in head.achieved.items() if at != place}


SPANS_SCENES: dict[type[ev.Event], Callable[[Head, Scene, Entry], None]] = {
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

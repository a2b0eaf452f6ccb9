"""A correction never reopens a roll, invents a decision or drops a die."""

from msgspec.structs import replace

from rollbook.domain.errors import Refused
from rollbook.domain.laws.common import (
    SceneLaws,
    closed_roll,
    require_faces,
    require_figure,
    standing_roll,
)
from rollbook.domain.record import events as ev
from rollbook.domain.rules import push
from rollbook.domain.state.people import who
from rollbook.domain.state.play import State
from rollbook.domain.state.roll import BY_HAND, PUSHABLE, RollState
from rollbook.domain.state.scene import Scene


def _require_spend_covered(roll: RollState, mos: int | None) -> None:
    if roll.spent > (mos or 0):
        raise Refused(
            f"That would leave the {roll.spent} MoS spent from roll {roll.id} uncovered. "
            f"Undo the spend first: /undo --roll {roll.id}"
        )


def _voided(state: State, scene: Scene, event: ev.RollVoided) -> None:
    _require_spend_covered(standing_roll(scene, event.roll), None)


def _amended(state: State, scene: Scene, event: ev.RollAmended) -> None:
    roll = closed_roll(scene, event.roll)
    require_faces(event.faces, roll.all_sides)
    dice = zip(roll.faces, event.faces, roll.sources, strict=True)
    changed = [source for old, new, source in dice if old != new]
    if not changed:
        raise Refused(f"Roll {roll.id} already shows those faces.")
    if any(source not in BY_HAND for source in changed):
        raise Refused("Only physical dice can be amended. A roll by the program can be voided.")
    if roll.kind in PUSHABLE and not all(map(push.may_push, push.totals_pushed(event.faces))):
        raise Refused(
            f"With those faces roll {roll.id} would have been pushed at 5 or more. "
            "Void it and enter it again."
        )
    _require_spend_covered(roll, replace(roll, faces=list(event.faces)).mos)


def _reassigned(state: State, scene: Scene, event: ev.RollReassigned) -> None:
    roll = closed_roll(scene, event.roll)
    require_figure(state, event.player, event.character)
    same_character = event.character in (None, state.head.character_of(roll))
    if who(event.player, event.character) == roll.player and same_character:
        raise Refused(f"Roll {roll.id} is already that player's.")


def _struck(state: State, scene: Scene, event: ev.LineStruck) -> None:
    line = scene.lines.get(event.line)
    if line is None or line.struck:
        raise Refused(f"Entry {event.line} of scene {scene.number} is not a line that stands.")


LAWS: SceneLaws = {
    ev.RollVoided: _voided,
    ev.RollAmended: _amended,
    ev.RollReassigned: _reassigned,
    ev.LineStruck: _struck,
}

"""Push actions, questions to the Oracle, Aurora tests, and the decisions that follow."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from rollbook.domain import limits
from rollbook.domain.errors import Refused
from rollbook.domain.moves import finding
from rollbook.domain.moves.finding import RollId, Target, acting_on
from rollbook.domain.moves.structure import move_on, scene_in_play
from rollbook.domain.moves.turn import Faces, Turn
from rollbook.domain.record import events as ev
from rollbook.domain.record.commitments import shown
from rollbook.domain.rules import aurora, oracle
from rollbook.domain.state.roll import PUSHABLE, RollState
from rollbook.domain.text import excerpt

Parts = Sequence[tuple[str, int]]
"""Terms of a pool as they were typed: a name, which may be empty, and half dice."""


class Hand(NamedTuple):
    """A pool as it was typed, before its names are committed."""

    base: Parts
    difficulty: aurora.Difficulty | None = None
    modifiers: Parts = ()
    actions: int = 1
    fuel: int = 0

    def pool(self, turn: Turn | None = None) -> ev.Pool:
        """Without a turn to commit them in, the names are dropped."""

        def terms(parts: Parts) -> tuple[ev.Term, ...]:
            return tuple(
                ev.Term(half_dice, turn.write_any(name, limits.NAME) if turn else None)
                for name, half_dice in parts
            )

        return ev.Pool(
            terms(self.base), self.difficulty, terms(self.modifiers), self.actions - 1, self.fuel
        )


def _step_up(turn: Turn, name: str) -> tuple[int, int]:
    """Close the player's open roll, and give the number of their next one and their own."""
    player = finding.player(turn, name)
    scene = scene_in_play(turn)
    if player in scene.open_rolls:
        move_on(turn, scene.roll(scene.open_rolls[player]))
    return len(scene.rolls) + 1, player


def attempt(
    turn: Turn, name: str, text: str, faces: Faces, row: ev.SpreadsheetRow | None = None
) -> None:
    turn.emit(ev.ActionAttempted(*_step_up(turn, name), turn.write_any(text), row))
    turn.throw(faces, excerpt(text) or "action")


def ask(
    turn: Turn,
    name: str,
    likely: oracle.Answer | None,
    text: str,
    faces: Faces,
    row: ev.SpreadsheetRow | None = None,
    *,
    follows: bool = False,
    is_it_done: bool = False,
) -> None:
    number, player = _step_up(turn, name)
    earlier = _last_question(turn).number if follows else None
    turn.emit(
        ev.OracleAsked(number, player, turn.write_any(text), row, likely, earlier, is_it_done)
    )
    if turn.state.latest.roll(number).place_in_chain > oracle.LONGEST_ADVISED_CHAIN:
        turn.hints.append(
            "That makes more than three questions in a chain. To keep the game moving, agree "
            "now what a no would mean."
        )
    turn.throw(faces, oracle.IS_IT_DONE if is_it_done else excerpt(text) or "question")
    _offer_to_end_scene(turn, turn.state.latest.roll(number))


def _last_question(turn: Turn) -> RollState:
    for roll in reversed(turn.state.latest.rolls):
        if roll.kind in ("oracle", "quick") and not roll.void:
            return roll
    raise Refused("This scene has no earlier question to follow. Leave out --follows.")


def _offer_to_end_scene(turn: Turn, roll: RollState) -> None:
    if roll.is_it_done and roll.answer == "yes":
        turn.hints.append("It is done. If that ends the scene, start the next with /scene TITLE.")


def test(
    turn: Turn,
    name: str,
    hand: Hand,
    text: str,
    faces: Faces,
    row: ev.SpreadsheetRow | None = None,
    *,
    task: str = "",
    against: RollId | None = None,
) -> None:
    number, player = _step_up(turn, name)
    if against and against.scene != turn.state.latest.number:
        raise Refused(f"Roll {against} is not in this scene, and opposed tests share one.")
    declared = ev.TestDeclared(
        number,
        player,
        turn.write_any(text),
        row,
        pool=hand.pool(turn),
        rules=turn.campaign.rules,
        task=finding.task(turn, task) if task else None,
        against=finding.by_id(turn, against)[1].number if against else None,
    )
    turn.emit(declared)
    turn.throw(faces, f"{excerpt(text) or 'test'} ({aurora.pool_label(declared.pool.half_dice)})")


def rely_on_total(turn: Turn, roll: RollState) -> None:
    """A Push roll's total says whether it is open. A test is open whatever it shows."""
    if roll.kind in PUSHABLE:
        turn.rely_on(roll)


def _about(turn: Turn, verb: str, roll: RollState) -> str:
    return f"{verb} roll {roll.id} {excerpt(shown(turn.read, roll.text))}".rstrip()


def push(turn: Turn, target: Target, faces: Faces) -> None:
    with acting_on(turn, target) as roll:
        rely_on_total(turn, roll)
        turn.emit(ev.PushChosen(roll.number, turn.live))
    turn.throw(faces, _about(turn, "pushing", roll))
    _offer_to_end_scene(turn, roll)


def buy(turn: Turn, target: Target, faces: Faces) -> None:
    with acting_on(turn, target) as roll:
        turn.emit(ev.DieBought(roll.number, turn.live))
    turn.throw(faces, _about(turn, "buying for", roll))


def accept(turn: Turn, target: Target) -> None:
    with acting_on(turn, target) as roll:
        rely_on_total(turn, roll)
        turn.emit(ev.ResultAccepted(roll.number, live=turn.live))


def agree_stakes(turn: Turn, target: Target, text: str) -> None:
    with acting_on(turn, target) as roll:
        rely_on_total(turn, roll)
        turn.emit(ev.StakesAgreed(roll.number, turn.write(text)))


def complicate(turn: Turn, target: Target, text: str, faces: Faces) -> None:
    from_table = faces is not None or not text
    with acting_on(turn, target) as roll:
        rely_on_total(turn, roll)
        move_on(turn, roll)
        turn.emit(ev.ComplicationRecorded(roll.number, turn.write_any(text), from_table))
    if from_table:
        turn.throw(faces, _about(turn, "the complication of", roll))


def pay_setback(turn: Turn, target: Target, text: str) -> None:
    with acting_on(turn, target) as roll:
        move_on(turn, roll)
        turn.emit(ev.SetbackRecorded(roll.number, turn.write(text)))


def spend(turn: Turn, target: Target, points: int, text: str) -> None:
    with acting_on(turn, target, test=True) as roll:
        turn.rely_on(roll)
        move_on(turn, roll)
        turn.emit(ev.MosSpent(roll.number, points, turn.write(text)))


def put_toward_task(turn: Turn, target: Target, name: str) -> None:
    task = finding.task(turn, name)
    with acting_on(turn, target) as roll:
        rely_on_total(turn, roll)
        move_on(turn, roll)
        turn.emit(ev.MosPutTowardTask(roll.number, task))


def declare_task(turn: Turn, name: str, goal: int) -> None:
    """Declaring a task again changes its goal."""
    task, tasks = finding.known_task(turn, name), turn.campaign.tasks
    if task is None:
        turn.emit(ev.TaskDeclared(len(tasks) + 1, turn.write(name, limits.NAME), goal))
    elif tasks[task - 1].goal != goal:
        turn.emit(ev.TaskGoalChanged(task, goal))
    else:
        raise Refused(f"There is already a task called '{excerpt(name)}'. Choose another name.")


def set_house_rules(turn: Turn, changes: Mapping[str, object]) -> None:
    turn.emit(ev.HouseRulesSet(replace(turn.campaign.rules, **changes)))

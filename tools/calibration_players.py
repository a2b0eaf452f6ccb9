"""Lone simulated players whose truth is known, and what `stats` makes of their actions."""

from collections.abc import Iterator
from functools import cache
from itertools import accumulate, count, pairwise
from random import Random
from typing import NamedTuple

from rollbook.domain import commands as cmd
from rollbook.domain.moves import make
from rollbook.domain.moves.actors import KEEPER
from rollbook.domain.moves.turn import Turn
from rollbook.domain.projections.rows import DecisionRow, RollRow, SceneRows, scene_rows
from rollbook.domain.rules import push
from rollbook.domain.state.play import Replay
from rollbook.domain.statistics.figures import PlayerStats
from rollbook.domain.statistics.policy import Policy, Situation
from rollbook.domain.statistics.tally import Scope, stats
from rollbook.infrastructure.world import SeededWorld


class Scene(NamedTuple):
    session: int
    actions: list[list[int]]
    """The faces of each."""


def play(policy: Policy, decisions: int, chance: Random) -> Iterator[Scene]:
    """Sessions of 5 to 9 scenes, each of 1 to 6 actions, half of them with stakes."""
    made, missed = 0, False
    for session in count(1):
        mood = chance.gauss(0, policy.mood)
        for _ in range(chance.randint(5, 9)):
            temper, actions = mood + chance.choice((-policy.swing, policy.swing)), []
            for _ in range(chance.randint(1, 6)):
                now = Situation(chance.random() < 0.5, missed, False, made / decisions, temper)
                totals = [total for total, _ in policy.action(now, chance.random)]
                actions.append([total - before for before, total in pairwise([0, *totals])])
                made += sum(map(push.may_push, totals))
                missed = push.outcome(totals[-1]) == "miss"
                if made >= decisions:
                    yield Scene(session, actions)
                    return
            yield Scene(session, actions)


def _seated() -> Turn:
    turn = Turn(Replay(), SeededWorld(Random(0)), lambda words: None)
    make(turn, KEEPER, cmd.StartCampaign("Calibration"))
    make(turn, KEEPER, cmd.Join("P"))
    return turn


_no_play = cache(_seated)


def _rows(number: int, scene: Scene) -> SceneRows:
    rows = SceneRows([], [], [])
    for roll, faces in enumerate(scene.actions, 1):
        dice, total = " ".join(map(str, faces)), sum(faces)
        result = (dice, total, push.outcome(total), False, False, False, 0, None)
        rows.rolls.append(RollRow(number, roll, scene.session, 1, "action", None, 0, *result))
        for step, seen in enumerate(filter(push.may_push, accumulate(faces)), 1):
            choice = "push" if step < len(faces) else "accept"
            rows.decisions.append(DecisionRow(number, roll, step, choice, seen, 0, False, None))
    return rows


def measured(scenes: Iterator[Scene]) -> PlayerStats:
    """By the real statistics, from rows that are made without the rules, for speed."""
    rows, turn = map(_rows, count(1), scenes), _no_play()
    return stats(rows, turn.campaign, turn.read, Scope()).players[0]


def measured_by_the_rules(scenes: Iterator[Scene]) -> PlayerStats:
    turn, session = _seated(), 0
    for scene in scenes:
        commands: list[cmd.Command] = [cmd.StartSession()] * (scene.session - session)
        commands.append(cmd.StartScene("Scene"))
        for first, *more in scene.actions:
            commands.append(cmd.Attempt(name="P", faces=(first,)))
            commands += (cmd.Push(faces=(face,)) for face in more)
            commands += [cmd.Accept()] * push.may_push(first + sum(more))
        for command in commands:
            make(turn, KEEPER, command)
        session = scene.session
    assert isinstance(turn.state, Replay)
    rows = map(scene_rows, turn.state.all_scenes())
    return stats(rows, turn.campaign, turn.read, Scope()).players[0]

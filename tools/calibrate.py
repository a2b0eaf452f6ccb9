"""Measures the statistics on simulated players whose truth is known: `make calibrate`."""

from collections.abc import Callable, Iterator
from random import Random
from statistics import correlation, fmean

from rollbook.domain import commands as cmd
from rollbook.domain.moves import make
from rollbook.domain.moves.actors import KEEPER
from rollbook.domain.moves.turn import Turn
from rollbook.domain.projections.rows import scene_rows
from rollbook.domain.state.play import Replay
from rollbook.domain.statistics import fairness, inference, weak_hit
from rollbook.domain.statistics.figures import PlayerStats, WeakHitValue
from rollbook.domain.statistics.policy import Policy
from rollbook.domain.statistics.tally import Scope, stats
from rollbook.infrastructure.world import SeededWorld

Habit = Callable[[int, str | None], float]
"""The chance of pushing, given the total and the outcome of the previous action."""


def play(habit: Habit, decisions: int, chance: Random) -> PlayerStats:
    """One player's actions, through the real rules and the real statistics."""
    state = Replay()
    turn = Turn(state, SeededWorld(chance), lambda words: None)
    make(turn, KEEPER, cmd.StartCampaign("Calibration"))
    make(turn, KEEPER, cmd.Join("P"))
    made, previous = 0, None
    while made < decisions:
        make(turn, KEEPER, cmd.Attempt(name="P"))
        roll = state.latest.rolls[-1]
        while roll.open:
            if chance.random() < habit(roll.total, previous):
                make(turn, KEEPER, cmd.Push())
            else:
                make(turn, KEEPER, cmd.Accept())
        made, previous = made + len(roll.decisions), roll.outcome
    return stats(map(scene_rows, state.all_scenes()), state.campaign, turn.read, Scope()).players[0]


def _memoryless(policy: Policy) -> Habit:
    return lambda total, previous: policy.chance_of_pushing(total)


def _logistic_players(count: int, chance: Random) -> Iterator[Policy]:
    """Drawn from the model's own prior."""
    low, high = weak_hit.SHARPNESS
    for _ in range(count):
        yield Policy("P", w=chance.random(), beta=low * (high / low) ** chance.random())


def _value(habit: Habit, decisions: int, chance: Random) -> WeakHitValue:
    value = play(habit, decisions, chance).weak_hit_value
    assert value
    return value


def recovery(players: int, decisions: int, seed: int) -> tuple[float, float, float]:
    """The correlation of estimate with truth, the coverage, and the share flagged as misfits."""
    chance = Random(seed)
    truth = list(_logistic_players(players, chance))
    fitted = [_value(_memoryless(policy), decisions, chance) for policy in truth]
    return (
        correlation([policy.w for policy in truth], [value.estimate for value in fitted]),
        fmean(v.low <= policy.w <= v.high for policy, v in zip(truth, fitted, strict=True)),
        fmean(not value.fits for value in fitted),
    )


def brackets_holding(players: int, decisions: int, seed: int) -> float:
    """The share of threshold players whose interval holds every w that explains their threshold."""
    chance, held = Random(seed), []
    for number in range(players):
        threshold = number % 5
        value = _value(_memoryless(Policy("P", threshold)), decisions, chance)
        low = 0 if threshold == 4 else 2 / (threshold + 3)
        held.append(value.low <= low and 2 / (threshold + 2) <= value.high)
    return fmean(held)


def backwards_flagged(players: int, decisions: int, seed: int) -> float:
    """The share flagged as misfits, of players who push more the higher their total."""
    chance = Random(seed)
    values = (
        _value(lambda total, _: 0.25 * total - 0.15, decisions, chance) for _ in range(players)
    )
    return fmean(not value.fits for value in values)


def after_miss(players: int, decisions: int, seed: int, effect: float = 0) -> tuple[float, float]:
    """The mean estimate, and the share of players whose interval leaves out zero."""
    chance, found = Random(seed), []
    for policy in _logistic_players(players, chance):

        def habit(total: int, previous: str | None, policy: Policy = policy) -> float:
            return policy.chance_of_pushing(total) + effect * (previous == "miss")

        if result := play(habit, decisions, chance).after_miss:
            found.append(result)
    return fmean(one.difference for one in found), fmean(not o.low <= 0 <= o.high for o in found)


def false_flags(campaigns: int, dice: int, seed: int) -> tuple[float, float]:
    """The share of fair dice ever flagged, looked at after every roll: by e-value, and by χ²."""
    chance, by_e_value, by_chi2 = Random(seed), 0, 0
    for _ in range(campaigns):
        counts, flagged, significant = [0] * 6, False, False
        for thrown in range(1, dice + 1):
            counts[int(6 * chance.random())] += 1
            flagged = flagged or fairness.is_flagged(fairness.e_value(counts), tests=1)
            if thrown >= 30 and not significant:
                significant = inference.chi2_tail(fairness.chi2(counts), 5) < 0.05
        by_e_value, by_chi2 = by_e_value + flagged, by_chi2 + significant
    return by_e_value / campaigns, by_chi2 / campaigns


def main() -> None:
    for decisions in (30, 100, 500):
        r, coverage, misfits = recovery(1000, decisions, seed=decisions)
        print(f"w, {decisions} decisions: r {r:.2f}, coverage {coverage:.1%}, misfit {misfits:.1%}")
    print(f"threshold brackets holding, 100 decisions: {brackets_holding(1000, 100, 1):.1%}")
    print(f"backwards players flagged, 100 decisions: {backwards_flagged(1000, 100, 2):.1%}")
    for decisions, effect in ((100, 0), (500, 0), (500, -0.2)):
        mean, beyond = after_miss(1000, decisions, 3, effect)
        print(
            f"after a Miss, {decisions} decisions, true {effect}: {mean:+.3f}, shown {beyond:.1%}"
        )
    e_value, chi2 = false_flags(2000, 1000, 4)
    print(f"fair dice ever flagged in 1,000 looks: e-value {e_value:.1%}, chi-squared {chi2:.1%}")


if __name__ == "__main__":
    main()

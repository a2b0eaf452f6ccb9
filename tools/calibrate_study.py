"""Measures `study` and `power` on simulated studies whose truth is known."""

from collections.abc import Iterator
from dataclasses import replace
from math import sqrt
from pathlib import Path
from random import Random
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import get_args

import rollbook
from rollbook.domain.statistics.study import contrasts, hierarchy
from rollbook.domain.statistics.study.analysis import analyse
from rollbook.domain.statistics.study.observations import Observations, counted
from rollbook.domain.statistics.study.plan import Design, Effect, Plan
from rollbook.domain.statistics.study.power import KEY, Sitter, played, table_of, tested

PLAN = Plan(tables=8, effect=0, table_sd=0.08)
"""No effect, at eight tables that differ from each other."""
KINDS: dict[str, dict[str, float]] = {
    "constant": {},
    "drifting by -.4": {"drift": -0.4},
    "moody by session, SD .15": {"mood": 0.15},
    "moody by scene, ±.2": {"swing": 0.2},
    "stake-driven, by -.2": {"stakes": -0.2},
    "lapsing, 10%": {"lapse": 0.1},
}
DESIGNS: tuple[Design, ...] = get_args(Design)


def _of_kind(sitter: Sitter, habits: dict[str, float]) -> Sitter:
    first, then = (policy._replace(**habits) for policy in sitter.policies)  # type: ignore[arg-type]
    return sitter._replace(policies=(first, then))


def observed(plan: Plan, habits: dict[str, float], chance: Random) -> Observations:
    observations = Observations()
    for table in range(plan.tables):
        sitters = [_of_kind(one, habits) for one in table_of(plan, table, chance)]
        observations.add(str(table), played(sitters, plan.rolls, chance))
    return observations


def false_alarms(kind: str, runs: int) -> list[float | None]:
    """For a condition under each design, and then each effect. None where the effect is real."""
    chance, habits = Random(kind), KINDS[kind]
    alarms: dict[Design | Effect, list[bool]] = {one: [] for one in (*DESIGNS, *contrasts.EFFECTS)}
    for _ in range(runs):
        for design in DESIGNS:
            observations = observed(replace(PLAN, design=design), habits, chance)
            alarms[design].append(tested(PLAN, observations).is_evidence)
            for effect in contrasts.EFFECTS:
                alarms[effect].append(contrasts.within_players(observations, effect).is_evidence)
    return [None if test in habits else fmean(found) for test, found in alarms.items()]


def recovery(runs: int, decisions: int = 30) -> tuple[float, float, float]:
    """Of players' w in a population with SD .10: RMSE, coverage, and the intervals' mean width."""
    chance, found = Random(decisions), []
    plan = replace(PLAN, table_sd=0)
    for _ in range(runs):
        observations, truths = Observations(), []
        for place, sitter in enumerate(one for n in range(8) for one in table_of(plan, n, chance)):
            made = played([sitter], 10 * decisions, chance)
            observations.add(str(place), (next(made) for _ in range(decisions)))
            truths.append(sitter.policies[0].w)
        group = hierarchy.fit(*counted([one.choices for one in observations.records.values()]))
        for place, truth in enumerate(truths):
            value = group.value_of(place)
            assert value.estimate and value.low is not None and value.high
            error, width = value.estimate - truth, value.high - value.low
            found.append((error**2, value.low <= truth <= value.high, width))
    squared, coverage, width = map(fmean, zip(*found, strict=True))
    return sqrt(squared), coverage, width


SHIFTS: dict[str, Plan] = {
    "0.1, between tables": replace(PLAN, effect=0.1),
    "0.1, players alike (SD .05)": replace(PLAN, effect=0.1, w=0.4, sd=0.05),
    "0.1, noisy players (β 5)": replace(PLAN, effect=0.1, beta=5, design="players"),
    "0.1, cautious players (w .6)": replace(PLAN, effect=0.1, w=0.6),
    "0.3, players alike": replace(PLAN, effect=0.3, w=0.3, sd=0.05),
}


def shift_recovered(plan: Plan, runs: int) -> tuple[float, float]:
    """A difference between conditions: its mean estimate, and its interval's coverage."""
    chance = Random(2)
    found = [tested(plan, observed(plan, {}, chance)) for _ in range(runs)]
    covers = ((one.low or 0) <= plan.effect <= (one.high or 0) for one in found)
    return fmean(one.estimate or 0 for one in found), fmean(covers)


def whole_studies(runs: int) -> tuple[float, float, float]:
    """With a shift of .1 in w: its mean estimate, its coverage, and the population's."""
    chance, found, plan = Random(1), [], replace(PLAN, effect=0.1, design="within")
    for _ in range(runs):
        study = analyse(observed(plan, {}, chance), [KEY])
        [shift], mean = study.contrasts, study.population
        assert shift.estimate is not None and shift.low is not None and shift.high is not None
        covers = (mean.low or 0) <= plan.w + 0.05 <= (mean.high or 0)
        found.append((shift.estimate, shift.low <= 0.1 <= shift.high, covers))
    estimate, coverage, of_mean = map(fmean, zip(*found, strict=True))
    return estimate, coverage, of_mean


def _simulated_table(path: Path, condition: str, centre: float, chance: Random) -> int:
    """Gives the number of Push actions in it."""
    values = (min(max(chance.gauss(centre, 0.1), 0), 1) for _ in range(4))
    players = [f"P{seat}:w={w}" for seat, w in enumerate(values)]
    with rollbook.open_book(path, lazy=True) as book:
        book.simulate(700, seed=chance.randrange(10**9), players=players, tags={KEY: condition})
        return sum(roll.kind == "action" for roll in book.rolls())


def power_against_books(effect: float, runs: int) -> tuple[float, float]:
    """What `power` says of six tables, and how often `study` succeeds on such books."""
    chance, actions, shown = Random(str(effect)), 0, 0
    for _ in range(runs):
        with TemporaryDirectory() as folder:
            books = [Path(folder, f"{table}.rollbook") for table in range(6)]
            for table, path in enumerate(books):
                centre = chance.gauss(0.4, 0.05) + effect * (table % 2)
                actions += _simulated_table(path, "AB"[table % 2], centre, chance)
            [found] = rollbook.write_study(Path(folder, "study"), books, by=[KEY]).contrasts
            shown += found.is_evidence and (found.estimate or 0) > 0
    rolls = round(actions / (runs * 6 * 4))
    [size] = rollbook.power(effect, tables=6, rolls=rolls, w=0.4, runs=5 * runs)
    return size.power, shown / runs


def report() -> Iterator[str]:
    yield f"| players | {' | '.join((*DESIGNS, *contrasts.EFFECTS))} |"
    yield "| --- " * 7 + "|"
    for kind in KINDS:
        shares = ("real" if one is None else f"{one:.1%}" for one in false_alarms(kind, 600))
        yield f"| {kind} | {' | '.join(shares)} |"
    yield "\n| decisions each | RMSE of w | coverage | interval's width |\n" + "| --- " * 4 + "|"
    for decisions in (15, 30):
        yield "| {} | {:.3f} | {:.1%} | {:.2f} |".format(decisions, *recovery(100, decisions))
    yield "\n| a true shift of | mean estimate | coverage |\n" + "| --- " * 3 + "|"
    for name, plan in SHIFTS.items():
        yield "| {} | {:.3f} | {:.1%} |".format(name, *shift_recovered(plan, 400))
    yield "\nA shift of .1: estimated {:.3f}, covered {:.1%}; the mean, {:.1%}".format(
        *whole_studies(300)
    )
    for effect in (0.15, 0.3):
        said, found = power_against_books(effect, 400)
        yield f"A shift of {effect}: power {said:.0%}, and shown in {found:.0%} of studies of books"


if __name__ == "__main__":
    for line in report():
        print(line, flush=True)

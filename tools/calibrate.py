"""Measures the statistics on simulated players whose truth is known: `make calibrate`."""

from collections.abc import Callable, Iterable
from random import Random
from statistics import correlation, fmean
from typing import NamedTuple

from rollbook.domain.statistics import fairness, inference, weak_hit
from rollbook.domain.statistics.policy import Policy, Situation
from tools import calibrate_study
from tools.calibration_players import measured, measured_by_the_rules, play

Kind = Callable[[Random], Policy]
FALSE_ALARMS = 0.07
"""No test may report an effect that is not there more often than this."""


class Backwards(Policy):
    """Pushes more the higher the total."""

    def chance_of_pushing(self, total: int, situation: Situation | None = None) -> float:
        return 0.25 * total - 0.15


def _from_the_prior(chance: Random) -> Policy:
    low, high = weak_hit.SHARPNESS
    return Policy("P", w=chance.random(), beta=low * (high / low) ** chance.random())


def narrow(**habits: float) -> Kind:
    """Players whose w, averaged over their play, is normal around 0.45 with an SD of 0.10."""
    mean = 0.45 - habits.get("stakes", 0) / 2
    return lambda chance: Policy("P", None, chance.gauss(mean, 0.1))._replace(**habits)  # type: ignore[arg-type]


KINDS: dict[str, Kind] = {
    "prior": _from_the_prior,
    "narrow": narrow(),
    "drifting": narrow(drift=-0.4),
    "moody": narrow(mood=0.15),
    "swinging": narrow(swing=0.2),
    "stake-driven": narrow(stakes=0.2),
    "lapsing": narrow(lapse=0.1, beta=40),
}
NULLS = {
    "after_miss": set(KINDS),
    "luck": set(KINDS),
    "varies": {"prior", "narrow", "stake-driven", "lapsing"},
    "misfit": {"prior", "narrow"},
}
"""For each test, the kinds of player in whom it has nothing to find."""


class Cell(NamedTuple):
    """What `stats` said of many players of one kind. A test's share is of those who got it."""

    r: float
    coverage: float
    width: float
    coverage_if_varies: float | None
    varies: float
    misfit: float
    strict: float
    luck: float | None
    """Of Strong Hits and Misses, the count more often called unusual."""
    after_miss: float | None
    compared: float
    """The share with enough decisions for the after-Miss comparison."""
    difference: float | None
    detectable: float | None

    def __str__(self) -> str:
        return " ".join(
            f"{'-' if x is None else f'{x:.3f}':>{_width(name)}}"
            for name, x in self._asdict().items()
        )


def _width(column: str) -> int:
    return max(len(column), 6)


def _mean(values: Iterable[float], fewest: int) -> float | None:
    listed = list(values)
    return fmean(listed) if len(listed) >= max(fewest, 1) else None


def cell(kind: Kind, players: int, decisions: int, seed: int) -> Cell:
    """A figure that under a fifth of the players got is left out."""
    chance, fewest = Random(seed), players // 5
    policies = [kind(chance) for _ in range(players)]
    truth = [policy.w + policy.stakes / 2 for policy in policies]
    found = [measured(play(policy, decisions, chance)) for policy in policies]
    values = [one.weak_hit_value for one in found if one.weak_hit_value]
    held = [value.low <= w <= value.high for w, value in zip(truth, values, strict=True)]
    effects = [one.after_miss for one in found if one.after_miss]
    unusual = [
        _mean((not k.low <= k.observed <= k.high for k in luck if k.low and k.high), fewest)
        for luck in zip(*(one.luck for one in found), strict=True)
    ]
    return Cell(
        r=correlation(truth, [value.estimate for value in values]) if len(set(truth)) > 1 else 0,
        coverage=fmean(held),
        width=fmean(value.high - value.low for value in values),
        coverage_if_varies=_mean(
            (h for h, v in zip(held, values, strict=True) if v.varies), fewest
        ),
        varies=fmean(value.varies for value in values),
        misfit=fmean(not value.fits for value in values),
        strict=fmean(value.strict for value in values),
        luck=max((share for share in unusual if share is not None), default=None),
        after_miss=_mean((not one.low <= 0 <= one.high for one in effects), fewest),
        compared=len(effects) / players,
        difference=_mean((one.difference for one in effects), fewest),
        detectable=_mean((one.detectable for one in effects), fewest),
    )


def false_alarms(name: str, found: Cell) -> dict[str, float]:
    return {test: getattr(found, test) or 0 for test, kinds in NULLS.items() if name in kinds}


def shortcut_agrees(decisions: int) -> bool:
    """Whether the same dice give the very same figures with the rules and without them."""
    return all(
        measured(play(policy, decisions, Random(1)))
        == measured_by_the_rules(play(policy, decisions, Random(1)))
        for policy in (kind(Random(1)) for kind in KINDS.values())
    )


def brackets_holding(players: int, decisions: int, seed: int) -> float:
    """The share of threshold players whose interval holds every w that explains their threshold."""
    chance, held = Random(seed), []
    for number in range(players):
        threshold = number % 5
        value = measured(play(Policy("P", threshold), decisions, chance)).weak_hit_value
        assert value
        low = 0 if threshold == 4 else 2 / (threshold + 3)
        held.append(value.low <= low and 2 / (threshold + 2) <= value.high)
    return fmean(held)


def loaded_dice_caught(campaigns: int, dice: int, seed: int) -> tuple[float, float]:
    """The share of sixes that `fairness` says it could see, and how often it then does."""
    chance, share = Random(seed), fairness.detectable(dice, 6, tests=1)
    assert share
    throws = (
        chance.choices(range(6), [1 - share] * 5 + [5 * share], k=dice) for _ in range(campaigns)
    )
    evidence = (fairness.e_value([faces.count(face) for face in range(6)]) for faces in throws)
    return share, fmean(fairness.is_flagged(one, tests=1) for one in evidence)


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
    print(f"the same figures with and without the rules: {shortcut_agrees(500)}")
    rows = [(name, kind, size) for name, kind in KINDS.items() for size in (30, 100, 500)]
    rows += [("narrow", narrow(), size) for size in (10, 15)]
    rows += [("shaken", narrow(miss=shift), 500) for shift in (0.15, 0.22)]
    rows += [("threshold 2", lambda _: Policy("P", 2), size) for size in (10, 30)]
    rows += [("backwards", lambda _: Backwards("P"), 100)]
    print(f"{'players, decisions':18}", *(f"{name:>{_width(name)}}" for name in Cell._fields))
    for seed, (name, kind, decisions) in enumerate(rows, 100):
        found = cell(kind, 1000, decisions, seed)
        missed = [test for test, share in false_alarms(name, found).items() if share > FALSE_ALARMS]
        print(
            f"{name:13} {decisions:4}", found, *(f"MISSED: {test}" for test in missed), flush=True
        )
    print(f"threshold brackets holding, 100 decisions: {brackets_holding(1000, 100, 1):.1%}")
    for dice in (30, 100, 300, 1000):
        share, caught = loaded_dice_caught(1000, dice, seed=dice)
        print(f"{dice} dice could see a face at {share:.1%}, and flag it in {caught:.1%}")
    e_value, chi2 = false_flags(2000, 1000, 4)
    print(f"fair dice ever flagged in 1,000 looks: e-value {e_value:.1%}, chi-squared {chi2:.1%}")
    for line in calibrate_study.report():
        print(line, flush=True)


if __name__ == "__main__":
    main()

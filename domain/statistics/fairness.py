"""A test of dice that stays honest however often it is looked at."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import exp, lgamma, log

from rollbook.domain.projections.rows import SceneRows
from rollbook.domain.statistics.inference import Z_POWER, chi2_tail, wilson

_CONCENTRATIONS = (1, 10, 100, 1_000, 10_000)
EVIDENCE_NEEDED = 20
"""By Ville's inequality, fair dice ever reach this e-value at most once in 20 campaigns."""
_LARGEST_LOG = 690.0


@dataclass(frozen=True, slots=True)
class FairnessTest:
    """One player's dice of one size and source. Those of tables and NPCs have no player."""

    player: str | None
    sides: int
    source: str
    counts: tuple[int, ...]
    chi2: float
    p_value: float
    """The χ² tail. It holds for one look, decided on beforehand, and never raises a flag."""
    e_value: float
    flagged: bool
    detectable: float | None
    """A face that came up this often would be flagged 4 times in 5 or more. None if none would."""


def chi2(counts: Sequence[int]) -> float:
    expected = sum(counts) / len(counts)
    return sum((count - expected) ** 2 for count in counts) / expected


def e_value(counts: Sequence[float]) -> float:
    """How much better a mixture of biased dice explains the counts than a fair die does."""
    sides, dice = len(counts), sum(counts)
    logs = [
        lgamma(sides * a)
        - lgamma(sides * a + dice)
        + sum(lgamma(a + count) - lgamma(a) for count in counts)
        + dice * log(sides)
        for a in _CONCENTRATIONS
    ]
    return sum(exp(min(value, _LARGEST_LOG)) for value in logs) / len(logs)


def is_flagged(evidence: float, tests: int) -> bool:
    return evidence >= EVIDENCE_NEEDED * tests


def detectable(dice: int, sides: int, tests: int) -> float | None:
    """Takes the other faces to come up evenly, which is when one face's excess shows least."""

    def flags(count: int) -> bool:
        others = [(dice - count) / (sides - 1)] * (sides - 1)
        return is_flagged(e_value([count, *others]), tests)

    needed = bisect_left(range(dice + 1), True, lo=dice // sides + 1, key=flags)
    return wilson(needed, dice, Z_POWER)[1] if needed <= dice else None


def fairness(scenes: Iterable[SceneRows], name_of: Callable[[int], str]) -> list[FairnessTest]:
    """Every die counts: pushed, bought and voided ones, and an amended one at its new face."""
    groups: dict[tuple[int, int, str], dict[int, int]] = defaultdict(lambda: defaultdict(int))
    for scene in scenes:
        for die in scene.dice:
            groups[max(die.player or 0, 0), die.sides, die.source][die.face] += 1
    tests = []
    for player, sides, source in sorted(groups, key=lambda key: (not key[0], key[0], -key[1], key)):
        counts = tuple(groups[player, sides, source][face + 1] for face in range(sides))
        statistic, evidence = chi2(counts), e_value(counts)
        verdict = (chi2_tail(statistic, sides - 1), evidence, is_flagged(evidence, len(groups)))
        name = name_of(player) if player else None
        seen_from = detectable(sum(counts), sides, len(groups))
        tests.append(FairnessTest(name, sides, source, counts, statistic, *verdict, seen_from))
    return tests

"""A test of dice that stays honest however often it is looked at."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import exp, lgamma, log

from rollbook.domain.projections.rows import SceneRows
from rollbook.domain.statistics.inference import chi2_tail

CONCENTRATIONS = (1, 10, 100, 1_000, 10_000)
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


def chi2(counts: Sequence[int]) -> float:
    expected = sum(counts) / len(counts)
    return sum((count - expected) ** 2 for count in counts) / expected


def e_value(counts: Sequence[int]) -> float:
    """How much better a mixture of biased dice explains the counts than a fair die does."""
    sides, dice = len(counts), sum(counts)
    logs = [
        lgamma(sides * a)
        - lgamma(sides * a + dice)
        + sum(lgamma(a + count) - lgamma(a) for count in counts)
        + dice * log(sides)
        for a in CONCENTRATIONS
    ]
    return sum(exp(min(value, _LARGEST_LOG)) for value in logs) / len(logs)


def is_flagged(evidence: float, tests: int) -> bool:
    return evidence >= EVIDENCE_NEEDED * tests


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
        tests.append(FairnessTest(name, sides, source, counts, statistic, *verdict))
    return tests

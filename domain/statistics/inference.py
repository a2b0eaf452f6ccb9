"""Intervals and tail chances."""

from collections.abc import Iterable, Sequence
from math import erfc, exp, lgamma, log, prod, sqrt

Z_95 = 1.959963984540054
Z_POWER = 0.8416212335729143
"""An effect this many standard errors beyond a test's bar clears it 4 times in 5."""


def wilson(hits: float, trials: float, z: float = Z_95) -> tuple[float, float]:
    """The Wilson interval of a rate."""
    rate, spread = hits / trials, z**2 / trials
    centre = (rate + spread / 2) / (1 + spread)
    half = z * sqrt(rate * (1 - rate) / trials + spread / (4 * trials)) / (1 + spread)
    return 0.0 if hits == 0 else centre - half, 1.0 if hits == trials else centre + half


def chi2_tail(statistic: float, degrees: int) -> float:
    """The chance of a χ² this large or larger, in closed form for whole degrees of freedom."""
    if statistic <= 0:
        return 1.0
    half = statistic / 2
    powers = [step + degrees % 2 / 2 for step in range(degrees // 2)]
    series = sum(exp(power * log(half) - half - lgamma(power + 1)) for power in powers)
    return min(series + (erfc(sqrt(half)) if degrees % 2 else 0), 1.0)


Stratum = tuple[int, int, int, int]
"""Hits and trials in one group, then hits and trials in the other."""


def stratified_difference(strata: Iterable[Stratum]) -> tuple[float, float]:
    """The Mantel-Haenszel difference of two rates, with its standard error.

    The variance adds one hit and one miss to each cell, as Agresti and Caffo do, so that a
    small cell that is all one way does not pass for certainty.
    """

    def variance(hits: int, trials: int) -> float:
        rate = (hits + 1) / (trials + 2)
        return rate * (1 - rate) / trials

    weights = estimate = spread = 0.0
    for hits, trials, other_hits, other_trials in strata:
        weight = trials * other_trials / (trials + other_trials)
        weights += weight
        estimate += weight * (hits / trials - other_hits / other_trials)
        spread += weight**2 * (variance(hits, trials) + variance(other_hits, other_trials))
    return estimate / weights, sqrt(spread) / weights


def chance_of_run(chances: Sequence[float], length: int) -> float:
    """The chance that independent trials hold `length` hits in a row somewhere."""
    no_run_yet = [1.0] * length
    for end in range(length, len(chances) + 1):
        start = end - length
        clear_before = (1 - chances[start - 1]) * no_run_yet[start - 1] if start else 1.0
        no_run_yet.append(no_run_yet[-1] - clear_before * prod(chances[start:end]))
    return 1 - no_run_yet[-1]

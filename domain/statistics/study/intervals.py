"""Intervals from a few independent units."""

from functools import lru_cache
from math import sqrt

import numpy as np

from rollbook.domain.statistics.study.findings import Estimate
from rollbook.domain.statistics.study.observations import Array


@lru_cache(maxsize=1_000)
def t_95(degrees: float) -> float:
    """Student's two-sided 5% point. With t = √n tan θ, its density goes as cos θ to the n − 1."""
    edges = np.linspace(0, np.pi / 2, 4_001)
    density = np.cos((edges[:-1] + edges[1:]) / 2) ** (degrees - 1)
    shares = np.concatenate(([0], np.cumsum(density) / density.sum()))
    return sqrt(degrees) * float(np.tan(np.interp(0.95, shares, edges)))


def around(estimate: float, error: float, degrees: float, within: float = 1) -> Estimate:
    half = t_95(round(degrees, 2)) * float(error)
    return Estimate(estimate, max(estimate - half, -within), min(estimate + half, within))


def variance_of_mean(values: Array) -> float:
    return float(values.var(ddof=1)) / len(values)


def jackknifed(sums: Array, weights: Array) -> float:
    """The standard error of a weighted mean of units, from leaving out each in turn."""
    without = (sums.sum() - sums) / (weights.sum() - weights)
    return sqrt((len(sums) - 1) * float(without.var()))

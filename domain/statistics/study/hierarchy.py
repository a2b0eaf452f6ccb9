"""The group's fit: w and log β each have a truncated normal population, integrated on a grid."""

from typing import NamedTuple

import numpy as np

from rollbook.domain.statistics.study.findings import Estimate
from rollbook.domain.statistics.study.grid import (
    BETAS,
    VALUES,
    bell,
    likelihood,
    normalised,
    summarised,
)
from rollbook.domain.statistics.study.observations import Array

SPREADS: Array = np.linspace(0.02, 0.4, 20, dtype=np.float64)
BETA_SPREADS: Array = np.array([0.15, 0.3, 0.6, 1.2])
BETA_CENTRES: Array = np.log(BETAS[::2])
_OF_VALUE = bell(VALUES, VALUES, SPREADS)
_OF_BETA = bell(np.log(BETAS), BETA_CENTRES, BETA_SPREADS)
_HALF_A_CELL = 0.5 / len(VALUES)
_AT_ONCE = 32


class GroupFit(NamedTuple):
    mean: Estimate
    spread: Estimate
    beta: float
    posteriors: Array
    """By player, w and β."""

    def value_of(self, player: int) -> Estimate:
        weights = self.posteriors[player].sum(axis=1)
        edges = np.linspace(0, 1, len(VALUES) + 1)
        low, high = np.interp((0.025, 0.975), np.cumsum([0, *weights]), edges)
        return Estimate(float(weights @ VALUES), float(low), float(high))


def _of_whole_cells(found: Estimate) -> Estimate:
    """With much data the mean's posterior is narrower than the grid can show."""
    assert found.low is not None and found.high is not None
    return Estimate(found.estimate, found.low - _HALF_A_CELL, found.high + _HALF_A_CELL)


def fit(pushes: Array, stops: Array) -> GroupFit:
    """Every point of the populations' grid is as likely as another beforehand."""
    own = likelihood(pushes, stops)
    batches = [own[start : start + _AT_ONCE] for start in range(0, len(own), _AT_ONCE)]

    def evidence(batch: Array) -> Array:
        """By player, population of w, and population of β."""
        under: Array = _OF_VALUE @ (batch @ _OF_BETA.T)
        return under

    logs = sum(np.log(evidence(batch)).sum(axis=0) for batch in batches)
    populations = normalised(np.exp(logs - np.max(logs)), (0, 1))
    # A player's prior is what all the others say of the population.
    priors = [_OF_VALUE.T @ (populations / evidence(batch)) @ _OF_BETA for batch in batches]
    of_value, means = populations.sum(axis=1), _OF_VALUE @ VALUES
    spreads = np.sqrt(_OF_VALUE @ VALUES**2 - means**2)
    return GroupFit(
        mean=_of_whole_cells(summarised(means, of_value)),
        spread=summarised(spreads, of_value),
        beta=float(np.exp(populations.sum(axis=0) @ _OF_BETA @ np.log(BETAS))),
        posteriors=normalised(own * np.concatenate(priors), (1, 2)),
    )


LOOSE = 0.25


def scores(pushes: Array, stops: Array) -> Array:
    """Each row's w, hardly drawn toward the others', so that a difference keeps its size.

    They share only a prior for β, fitted to them all, and the centre of a wide one for w.
    """
    own = likelihood(pushes, stops)
    by_beta, prior = own.sum(axis=1), np.ones(len(BETAS))
    for _ in range(10):
        prior = normalised(by_beta * prior).mean(axis=0) + 1e-4
    by_value = own @ prior
    centre = (normalised(by_value) @ VALUES).mean()
    found: Array = normalised(by_value * bell(VALUES, centre[None], np.array([LOOSE]))) @ VALUES
    return found

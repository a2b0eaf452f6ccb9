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


NARROWEST = 0.1
"""Of the prior behind `scores`, so that there is little shrinkage to undo."""
LEAST_RELIABILITY = 0.2


def scores(pushes: Array, stops: Array) -> Array:
    """Each row's w, for averaging: drawn toward the rest, then stretched back by the mean pull.

    The priors for w and β are fitted to all the rows by EM. A fixed wide one overstates
    differences by a fifth where players are alike.
    """
    own = likelihood(pushes, stops)
    of_beta, centre, spread = np.ones(len(BETAS)), 0.5, 0.25
    for _ in range(12):
        [of_value] = bell(VALUES, np.array([centre]), np.array([spread]))
        of_beta = normalised(of_value @ own * of_beta).mean(axis=0) + 1e-4
        posteriors = normalised(own @ of_beta * of_value)
        means: Array = posteriors @ VALUES
        doubt = (posteriors @ VALUES**2 - means**2).mean()
        centre, spread = float(means.mean()), max(np.sqrt(means.var() + doubt), NARROWEST)
    reliability = 1 - doubt / (of_value @ VALUES**2 - (of_value @ VALUES) ** 2)
    return centre + (means - centre) / float(max(reliability, LEAST_RELIABILITY))

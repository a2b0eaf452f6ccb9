"""The model on a grid of w and β."""

import numpy as np

from rollbook.domain.rules.push import PUSH_TOTALS
from rollbook.domain.statistics.study.findings import Estimate
from rollbook.domain.statistics.study.observations import Array
from rollbook.domain.statistics.weak_hit import SHARPNESS, log_odds_of_pushing

VALUES: Array = (np.arange(100, dtype=np.float64) + 0.5) / 100
BETAS: Array = np.geomspace(*SHARPNESS, 20, dtype=np.float64)
_ODDS = np.stack([log_odds_of_pushing(t, VALUES[:, None], BETAS[None, :]) for t in PUSH_TOTALS])
PUSHING: Array = 1 / (1 + np.exp(-_ODDS))
"""The chance of a push, by total, w and β."""
_LOG_PUSH, _LOG_STOP = -np.logaddexp(0, -_ODDS), -np.logaddexp(0, _ODDS)


def likelihood(pushes: Array, stops: Array) -> Array:
    """By player, w and β, scaled so that each player's greatest is 1."""
    logs = np.tensordot(pushes, _LOG_PUSH, 1) + np.tensordot(stops, _LOG_STOP, 1)
    scaled: Array = np.exp(logs - logs.max(axis=(1, 2), keepdims=True))
    return scaled


def normalised(weights: Array, axis: int | tuple[int, ...] = -1) -> Array:
    shares: Array = weights / weights.sum(axis=axis, keepdims=True)
    return shares


def bell(points: Array, centres: Array, widths: Array) -> Array:
    """Normal densities, cut to the points, with a row for each centre and width."""
    distances = (points - centres[:, None, None]) / widths[None, :, None]
    # The floor keeps a player who is far from a population possible under it.
    return normalised(np.exp(-0.5 * distances**2) + 1e-100).reshape(-1, len(points))


def summarised(points: Array, weights: Array) -> Estimate:
    """The mean and the central interval."""
    order = np.argsort(points)
    points, weights = points[order], normalised(weights[order])
    low, high = points[np.searchsorted(np.cumsum(weights), (0.025, 0.975))]
    return Estimate(float(points @ weights), float(low), float(high))

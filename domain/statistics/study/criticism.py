"""How well the model does: against its rivals, against the data, and from one half to the other."""

from collections.abc import Iterator
from dataclasses import asdict
from math import atanh, sqrt, tanh

import numpy as np

from rollbook.domain.rules.push import PUSH_TOTALS
from rollbook.domain.statistics.inference import Z_95
from rollbook.domain.statistics.study.contrasts import FEWEST_DECISIONS
from rollbook.domain.statistics.study.findings import Estimate, Predicted, Reliability, Rival
from rollbook.domain.statistics.study.grid import PUSHING, normalised
from rollbook.domain.statistics.study.hierarchy import scores
from rollbook.domain.statistics.study.intervals import around
from rollbook.domain.statistics.study.observations import Array, Record, counted

SLIP = 0.01
"""How often a threshold's player may slip, since one slip would otherwise rule it out."""
LAPSES = (0.05, 0.1, 0.2, 0.4)
REPLICAS = 1_000
_FEWEST_FOR_RELIABILITY = 8
_TOTALS = np.array(PUSH_TOTALS)
_VALUE = PUSHING[:, ::2, :].reshape(len(_TOTALS), -1)
_MODELS: dict[str, Array] = {
    "the worth of a Weak Hit": _VALUE,
    "the worth of a Weak Hit, with lapses": np.hstack(
        [lapse / 2 + (1 - lapse) * _VALUE for lapse in LAPSES]
    ),
    "a fixed threshold": np.where(_TOTALS[:, None] <= np.arange(5), 1 - SLIP, SLIP),
    "a constant rate": np.tile((np.arange(100) + 0.5) / 100, (len(_TOTALS), 1)),
}
"""For each, the chance of a push by total, at every point of its grid."""


def _left_out(chances: Array, pushes: Array, stops: Array) -> Array:
    """Each player's exact leave-one-out score. Choices at one total are interchangeable."""
    chances = np.clip(chances, 1e-12, 1 - 1e-12)
    logs = pushes @ np.log(chances) + stops @ np.log1p(-chances)
    posterior = normalised(np.exp(logs - logs.max(axis=1, keepdims=True)))
    surprise = pushes * np.log(posterior @ (1 / chances).T)
    surprise += stops * np.log(posterior @ (1 / (1 - chances)).T)
    score: Array = -surprise.sum(axis=1)
    return score


def rivals(pushes: Array, stops: Array) -> list[Rival]:
    """The best first."""
    each = np.array([_left_out(chances, pushes, stops) for chances in _MODELS.values()])
    best, players = each[each.sum(axis=1).argmax()], len(pushes)
    found = []
    for place, (model, own) in enumerate(zip(_MODELS, each, strict=True)):
        behind, gaps = Estimate(), best - own
        if players > 1:
            error = sqrt(players * float(gaps.var(ddof=1)))
            behind = around(float(gaps.sum()), error, players - 1, within=np.inf)
        found.append(
            Rival(model, float(own.sum()), behind, int((each.argmax(axis=0) == place).sum()))
        )
    return sorted(found, key=lambda rival: -rival.elpd)


def keeps_to_a_threshold(pushes: Array, stops: Array) -> Array:
    highest = np.where(pushes > 0, _TOTALS, 0).max(axis=-1)
    keeps: Array = highest < np.where(stops > 0, _TOTALS, 9).min(axis=-1)
    return keeps


def predictive_check(posteriors: Array, pushes: Array, stops: Array) -> Iterator[Predicted]:
    """The same players meet the same totals again, as the fit says that they would."""
    chance, offered = np.random.default_rng(0), pushes + stops
    points = [chance.choice(one.size, REPLICAS, p=one.ravel()) for one in posteriors]
    pushing = PUSHING.reshape(len(_TOTALS), -1).T[np.array(points).T]
    again = chance.binomial(offered.astype(np.int64), pushing).astype(np.float64)

    def predicted(what: str, observed: float, replicas: Array, count: float) -> Predicted:
        low, high = np.quantile(replicas, (0.025, 0.975)) / count
        return Predicted(what, float(observed / count), float(low), float(high), int(count))

    for at, total in enumerate(PUSH_TOTALS):
        if count := offered[:, at].sum():
            replicas = again[:, :, at].sum(axis=1)
            yield predicted(f"pushed at {total}", pushes[:, at].sum(), replicas, count)
    strict, replicas = (keeps_to_a_threshold(one, offered - one) for one in (pushes, again))
    yield predicted("kept to a threshold", strict.sum(), replicas.sum(axis=1), len(pushes))


def split_half(records: list[Record]) -> Reliability:
    """The correlation of w between alternate actions, stepped up to the whole length."""
    whole = [one for one in records if min(half.total() for half in one.halves) >= FEWEST_DECISIONS]
    found = Estimate()
    if len(whole) >= _FEWEST_FOR_RELIABILITY:
        halves = [scores(*counted([one.halves[side] for one in whole])) for side in (0, 1)]
        if min(half.std() for half in halves) > 1e-9:
            z = atanh(float(np.clip(np.corrcoef(halves[0], halves[1])[0, 1], -0.999, 0.999)))
            reach = Z_95 / sqrt(len(whole) - 3)
            ends = (tanh(z), tanh(z - reach), tanh(z + reach))
            found = Estimate(*(max(2 * r / (1 + r), -1.0) for r in ends))
    return Reliability(**asdict(found), players=len(whole))

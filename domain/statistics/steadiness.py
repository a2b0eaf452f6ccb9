"""Whether a player's boldness varies over time, and how much less their decisions then tell."""

from array import array

import numpy as np
from numpy.typing import NDArray

_BATCHES, _SHUFFLES = 13, 23
"""299 shuffles in all, made a few at a time so that a steady player is soon cleared."""
_RARE = 5
"""A pattern that fewer shuffles match has p ≤ 1/60. Three are looked for, which makes 5%."""


class Timeline:
    """One player's decisions in actions, in order."""

    def __init__(self) -> None:
        self._cells = array("i")

    def add(self, session: int, scene: int, roll: int, total: int, *, pushed: bool) -> None:
        self._cells.extend((session, scene, roll, total, pushed))

    def design_effect(self) -> float | None:
        """How many decisions count as one, or None if there is no evidence that boldness varies."""
        session, scene, roll, total, pushed = np.array(self._cells).reshape(-1, 5).T
        at_totals = [np.flatnonzero(total == one) for one in set(total.tolist())]
        # Each choice's pull on w, away from the player's own rate at that total.
        pulls = np.zeros(len(total))
        for at in at_totals:
            pulls[at] = (2 + total[at]) * (pushed[at] - pushed[at].mean())
        if not pulls.any():
            return None
        sessions, scenes = _starts(session), _starts(scene)
        if not _varies(pulls, at_totals, sessions, scenes, np.union1d(scenes, _starts(roll))):
            return None
        return max(_inflation(pulls, sessions), _inflation(pulls, scenes))


def _starts(labels: NDArray[np.integer]) -> NDArray[np.intp]:
    return np.flatnonzero(np.diff(labels, prepend=-1))


def _spread(pulls: NDArray[np.float64], starts: NDArray[np.intp]) -> NDArray[np.float64]:
    return np.asarray(np.square(np.add.reduceat(pulls, starts, axis=-1)).sum(axis=-1))


def _varies(
    pulls: NDArray[np.float64],
    at_totals: list[NDArray[np.intp]],
    sessions: NDArray[np.intp],
    scenes: NDArray[np.intp],
    actions: NDArray[np.intp],
) -> bool:
    """A permutation test: a steady player's choices at one total could have come in any order."""

    def patterns(rows: NDArray[np.float64]) -> NDArray[np.float64]:
        # Choices in one action share its stakes, so their likeness says nothing about time.
        within = _spread(rows, actions)
        trend = np.abs(rows @ np.linspace(-1, 1, len(pulls)))
        return np.array([trend, _spread(rows, sessions) - within, _spread(rows, scenes) - within])

    seen, matched = patterns(pulls[None]), np.zeros(3)
    chance, shuffled = np.random.default_rng(0), np.tile(pulls, (_SHUFFLES, 1))
    for _ in range(_BATCHES):
        for at in at_totals:
            shuffled[:, at] = chance.permuted(shuffled[:, at], axis=1)
        matched += (patterns(shuffled) >= seen - 1e-6).sum(axis=1)
        if matched.min() >= _RARE:
            return False
    return True


def _inflation(pulls: NDArray[np.float64], starts: NDArray[np.intp]) -> float:
    """The variance between stretches over that between decisions, with more for few stretches."""
    degrees = len(starts) - 1
    if not degrees:
        return 1.0
    few = (1 + 1 / degrees) * (1 + 2.5 / degrees)  # Bessel's correction, and roughly (t / z)².
    return max(few * float(_spread(pulls, starts) / (pulls @ pulls)), 1.0)

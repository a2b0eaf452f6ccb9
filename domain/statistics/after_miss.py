"""Whether a Miss changes how a player pushes in their next action.

A bold spell brings both Misses and pushes. But once a player has pushed at some total, only the
die decides between a Miss and a Strong Hit, so comparing those two is a true experiment. A Weak
Hit is no control: it stands only if the player then chose to stop.
"""

from collections import defaultdict

from rollbook.domain.projections.rows import RollRow
from rollbook.domain.statistics.figures import AfterMiss
from rollbook.domain.statistics.inference import Z_95, Z_POWER, stratified_difference

_FEWEST_EACH_SIDE = 10


class Aftermath:
    """One player's decisions, by how their previous action ended."""

    def __init__(self) -> None:
        self._strata: dict[tuple[int, int], list[int]] = defaultdict(lambda: [0, 0, 0, 0])
        self._pushed_at = 0
        self._missed = False

    def follow(self, action: RollRow) -> None:
        """An amended action is passed over, since its player may have seen another outcome."""
        by_the_die = action.outcome != "weak_hit" and not action.amended
        self._pushed_at = sum(action.faces[:-1]) if by_the_die else 0
        self._missed = action.outcome == "miss"

    def add(self, total: int, *, pushed: bool) -> None:
        if self._pushed_at:
            stratum, side = self._strata[self._pushed_at, total], 0 if self._missed else 2
            stratum[side] += pushed
            stratum[side + 1] += 1

    def compared(self) -> AfterMiss | None:
        strata = [(a, of_a, b, of_b) for a, of_a, b, of_b in self._strata.values() if of_a and of_b]
        after, otherwise = sum(s[1] for s in strata), sum(s[3] for s in strata)
        if min(after, otherwise) < _FEWEST_EACH_SIDE:
            return None
        difference, error = stratified_difference(strata)
        low, high = max(difference - Z_95 * error, -1.0), min(difference + Z_95 * error, 1.0)
        return AfterMiss(difference, low, high, after, otherwise, (Z_95 + Z_POWER) * error)

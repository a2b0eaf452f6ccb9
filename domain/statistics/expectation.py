"""The MoS that an Aurora test could expect, given the choices that its player made."""

from functools import lru_cache

import msgspec

from rollbook.domain.projections.rows import RollRow
from rollbook.domain.rules import aurora, odds
from rollbook.domain.rules.aurora import HouseRules


@lru_cache(maxsize=1024)
def _rules(target: int | None, spare_half_die: str | None, bought_dice: str | None) -> HouseRules:
    given = {"target": target, "spare_half_die": spare_half_die, "bought_dice": bought_dice}
    return msgspec.convert(given, HouseRules)


@lru_cache(maxsize=1024)
def _from_pool(half_dice: int, rules: HouseRules) -> float:
    return float(odds.mean_mos(odds.pool(half_dice, rules)))


@lru_cache(maxsize=1 << 14)
def _from_next_die(faces: tuple[int, ...], half_dice: int, rules: HouseRules) -> float:
    after = odds.mean_mos(odds.buying(faces, half_dice, 1, rules))
    return float(after) - (aurora.margin(faces, half_dice, rules) or 0)


def expected_mos(test: RollRow) -> float:
    """The pool's mean, plus what each bought die was worth when it was bought.

    Each term is a mean taken before its dice fell, so earned less expected is luck alone.
    """
    half_dice, faces = test.half_dice or 0, tuple(test.faces)
    rules = _rules(test.target, test.spare_half_die, test.bought_dice)
    bought_at = range(len(faces) - test.bought, len(faces))
    return _from_pool(half_dice, rules) + sum(
        _from_next_die(faces[:count], half_dice, rules) for count in bought_at
    )

"""Exact chances in both games, as fractions."""

from collections import Counter
from collections.abc import Collection, Sequence
from fractions import Fraction
from functools import lru_cache
from math import comb

from rollbook.domain.rules import aurora, push
from rollbook.domain.rules.aurora import HouseRules

FACES = range(1, 7)
PushChances = dict[push.Outcome, Fraction]
Margins = dict[int, Fraction]
"""The chance of each Margin of Success. What is missing from 1 is the chance of failure."""


def push_policy(pushes_on: Collection[int], total: int = 0) -> PushChances:
    """How a roll ends if a die is thrown at `total`, and again at each total in `pushes_on`."""
    chances: PushChances = dict.fromkeys(("strong_hit", "weak_hit", "miss"), Fraction(0))
    for face in FACES:
        reached = total + face
        if push.may_push(reached) and reached in pushes_on:
            for result, chance in push_policy(pushes_on, reached).items():
                chances[result] += chance / 6
        else:
            chances[push.outcome(reached)] += Fraction(1, 6)
    return chances


@lru_cache
def one_push(total: int) -> PushChances:
    """What one more die does. A total of 0 gives the chances of a roll's first die."""
    return push_policy((), total)


def pool(half_dice: int, rules: HouseRules) -> Margins:
    sides = aurora.dice_for(half_dice)
    if 3 not in sides:
        return _recounted([], len(sides), rules.target)
    margins: Margins = {}
    for half_die in (1, 2, 3):
        for mos, chance in _with_pool([half_die], 0, len(sides) - 1, rules).items():
            margins[mos] = margins.get(mos, Fraction(0)) + chance / 3
    return dict(sorted(margins.items()))


def buying(faces: Sequence[int], half_dice: int, count: int, rules: HouseRules) -> Margins:
    """What buying `count` more dice does to a throw that shows `faces`."""
    if rules.bought_dice == "append":
        mos = aurora.margin(faces, half_dice, rules)
        if mos is not None:
            return {mos + count: Fraction(1)}
        return _appended(count, rules.target - sum(faces))
    sides = aurora.dice_for(half_dice)
    return _with_pool(faces, sides.index(3) if 3 in sides else None, count, rules)


def success(margins: Margins) -> Fraction:
    return sum(margins.values(), Fraction(0))


def mean_mos(margins: Margins) -> Fraction:
    """The MoS to expect, with a failure counted as 0."""
    return sum((mos * chance for mos, chance in margins.items()), Fraction(0))


def _with_pool(
    faces: Sequence[int], half_die_at: int | None, unknown: int, rules: HouseRules
) -> Margins:
    known, target = list(faces), rules.target
    if half_die_at is not None and rules.spare_half_die == "ignored":
        target -= known.pop(half_die_at)
    return _recounted(known, unknown, target)


def _recounted(known: Sequence[int], unknown: int, target: int) -> Margins:
    """Count from the sixes down, choosing at each face how many unknown d6 show it.

    A branch ends as soon as it reaches the target, so no throw is ever listed.
    """
    if target <= 0:
        return {len(known) + unknown: Fraction(1)}
    ways_to: Counter[int] = Counter()
    branches = {(unknown, target): 1}
    for face in reversed(FACES):
        showing, lower = known.count(face), [die for die in known if die < face]
        lower_sum = sum(lower)
        deeper: Counter[tuple[int, int]] = Counter()
        for (left, short), ways in branches.items():
            needed = -(-short // face)
            for count in range(left + 1):
                rest, still_short = left - count, short - (showing + count) * face
                if still_short <= 0:
                    mos = len(lower) + showing + left - needed
                    ways_to[mos] += ways * comb(left, count) * (face - 1) ** rest
                elif still_short <= lower_sum + rest * (face - 1):
                    deeper[rest, still_short] += ways * comb(left, count)
        branches = deeper
    return {mos: Fraction(ways, 6**unknown) for mos, ways in sorted(ways_to.items()) if ways}


def _appended(count: int, short: int) -> Margins:
    margins: Margins = {}
    branches = {short: 1}
    for used in range(1, count + 1):
        deeper: Counter[int] = Counter()
        for still_short, ways in branches.items():
            for face in FACES:
                deeper[max(still_short - face, 0)] += ways
        if reached := deeper.pop(0, 0):
            margins[count - used] = Fraction(reached, 6**used)
        branches = deeper
    return dict(sorted(margins.items()))

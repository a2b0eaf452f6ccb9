"""Exact chances in both games, as fractions."""

from collections import Counter
from collections.abc import Collection, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from itertools import accumulate
from math import comb

from rollbook.domain.rules import aurora, push
from rollbook.domain.rules.aurora import HouseRules

_FACES = range(1, 7)
PushChances = dict[push.Outcome, Fraction]
Margins = dict[int, Fraction]
"""The chance of each Margin of Success. What is missing from 1 is the chance of failure."""


def push_policy(pushes_on: Collection[int], total: int = 0) -> PushChances:
    """How a roll ends if a die is thrown at `total`, and again at each total in `pushes_on`."""
    chances: PushChances = dict.fromkeys(("strong_hit", "weak_hit", "miss"), Fraction(0))
    for face in _FACES:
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
    """Count throws by the face that reaches the target, and by how many unknown d6 are above it.

    No throw is ever listed, and the counts that this rests on serve every pool and target.
    """
    if target <= 0:
        return {len(known) + unknown: Fraction(1)}
    ways_to: Counter[int] = Counter()
    for face in _FACES:
        showing, higher = known.count(face), [die for die in known if die > face]
        for above in range(unknown + 1):
            rest, places = unknown - above, comb(unknown, above)
            by_excess, at_least = _totals(above, 6 - face), _showing_at_least(rest, face)
            # What is lacking if the dice above show the least that they can.
            short = target - sum(higher) - above * (face + 1)
            for needed, gap in enumerate(range(short, 0, -face)[: showing + rest], 1):
                # With these excesses, one die fewer of this face would not reach the target.
                if ways := sum(by_excess[max(gap - face, 0) : gap]):
                    mos = len(known) - len(higher) + rest - needed
                    ways_to[mos] += places * ways * at_least[max(needed - showing, 0)]
    return {mos: Fraction(ways, 6**unknown) for mos, ways in sorted(ways_to.items())}


@cache
def _totals(dice: int, sides: int) -> Sequence[int]:
    """The ways to throw each total, from the lowest up."""
    if not dice:
        return [1]
    fewer = _totals(dice - 1, sides)
    excesses = range(dice * (sides - 1) + 1)
    return [sum(fewer[max(excess - sides + 1, 0) : excess + 1]) for excess in excesses]


@cache
def _showing_at_least(dice: int, sides: int) -> Sequence[int]:
    """For each count, the ways for that many of the dice, or more, to show their top face."""
    exactly = (comb(dice, lower) * (sides - 1) ** lower for lower in range(dice + 1))
    return list(accumulate(exactly))[::-1]


def _appended(count: int, short: int) -> Margins:
    margins: Margins = {}
    branches = {short: 1}
    for used in range(1, count + 1):
        deeper: Counter[int] = Counter()
        for still_short, ways in branches.items():
            for face in _FACES:
                deeper[max(still_short - face, 0)] += ways
        if reached := deeper.pop(0, 0):
            margins[count - used] = Fraction(reached, 6**used)
        branches = deeper
    return dict(sorted(margins.items()))


@lru_cache(maxsize=1024)
def one_die_covers(short: int) -> Fraction:
    return Fraction(sum(face >= short for face in _FACES), len(_FACES))

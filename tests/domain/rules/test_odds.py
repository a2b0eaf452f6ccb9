"""The rules and the odds, against icepool, brute force and published figures."""

import json
from collections import Counter
from fractions import Fraction
from itertools import combinations, product

import icepool
import pytest

from rollbook.domain.rules import aurora, odds
from rollbook.domain.rules.aurora import HouseRules
from tests.support import Table, rollbook, shared

POLICIES = [policy for size in range(5) for policy in combinations((1, 2, 3, 4), size)]
HOUSE_RULES = [
    HouseRules(target, half, bought)
    for target, half, bought in product((2, 15, 19), ("counts", "ignored"), ("recount", "append"))
]


def through_the_table(policy, faces=()):
    """Every sequence that the policy allows, played as lines."""
    chances = Counter()
    for face in range(1, 7):
        so_far = (*faces, face)
        roll = Table("/roll Ana = " + " ; /push = ".join(map(str, so_far))).roll()
        if roll.open and roll.total in policy:
            chances.update(through_the_table(policy, so_far))
        else:
            chances[roll.outcome] += Fraction(1, 6 ** len(so_far))
    return chances


def enumerated(half_dice, rules, faces=(), bought=0):
    sides = (6,) * bought if faces or bought else aurora.dice_for(half_dice)
    throws = list(product(*(range(1, size + 1) for size in sides)))
    margins = Counter(aurora.margin([*faces, *throw], half_dice, rules) for throw in throws)
    return {mos: Fraction(ways, len(throws)) for mos, ways in margins.items() if mos is not None}


def best_margin(d6, half_die, bought, rules):
    """The rulebook read afresh: the most dice that can be set aside. -1 is a failure."""
    if rules.bought_dice == "append":
        thrown = best_margin(d6, half_die, (), HouseRules(rules.target, rules.spare_half_die))
        if thrown >= 0:
            return thrown + len(bought)
        short = rules.target - sum(d6) - half_die
        needed = [n for n in range(len(bought) + 1) if sum(bought[:n]) >= short]
        return len(bought) - needed[0] if needed else -1
    may_leave = sorted(
        [*d6, *bought] + [half_die] * (half_die and rules.spare_half_die == "counts")
    )
    slack = sum(d6) + sum(bought) + half_die - rules.target
    return max((n for n in range(len(may_leave) + 1) if sum(may_leave[:n]) <= slack), default=-1)


def chances_of(die):
    return {mos: die.probability(mos) for mos in die.outcomes() if mos >= 0}


def by_icepool(half_dice, rules):
    whole, half = divmod(half_dice, 2)
    d6 = icepool.d6.pool(whole).expand() if whole else icepool.Die([()])
    half_die = icepool.d(3) if half else icepool.Die([0])
    return chances_of(
        icepool.map(lambda a, b: best_margin(a, b, (), rules), d6, half_die, star=False)
    )


@pytest.mark.parametrize("policy", POLICIES)
def test_every_push_sequence_agrees_with_icepool(policy):
    total = icepool.d6.map(lambda t: t + icepool.d6 if t in policy else t, repeat=4)
    expected = {
        "weak_hit": total.probability("<=", 4),
        "strong_hit": total.probability(5) + total.probability(6),
        "miss": total.probability(">=", 7),
    }
    assert odds.push_policy(policy) == expected
    assert through_the_table(policy) == +Counter(expected)


@pytest.mark.parametrize("half_dice", range(13))
def test_every_pool_to_6d_enumerated_through_the_rules_agrees_with_icepool(half_dice):
    assert enumerated(half_dice, HouseRules()) == by_icepool(half_dice, HouseRules())


@pytest.mark.parametrize("rules", HOUSE_RULES, ids=str)
def test_the_odds_of_a_pool_agree_with_icepool_under_each_house_rule(rules):
    for half_dice in range(16):
        assert odds.pool(half_dice, rules) == by_icepool(half_dice, rules)
    assert odds.pool(9, rules) == enumerated(9, rules)


@pytest.mark.parametrize("rules", HOUSE_RULES, ids=str)
@pytest.mark.parametrize(("d6", "half_die"), [((), 0), ((4, 3, 2), 0), ((6, 6, 1), 3), ((1,), 1)])
def test_the_odds_of_buying_agree_with_icepool_under_each_house_rule(rules, d6, half_die):
    faces, half_dice = [*d6, *[half_die] * bool(half_die)], 2 * len(d6) + bool(half_die)
    for count in (1, 2, 3):
        die = icepool.map(lambda *new: best_margin(d6, half_die, new, rules), *[icepool.d6] * count)
        assert odds.buying(faces, half_dice, count, rules) == chances_of(die)
        assert enumerated(half_dice, rules, faces, count) == chances_of(die)


def test_a_pool_of_100_dice_is_worked_out_without_listing_its_throws():
    margins = odds.pool(200, HouseRules(target=350))
    assert odds.success(margins) == (100 @ icepool.d6).probability(">=", 350)
    assert odds.pool(200, HouseRules())[85] == Fraction(1, 6**100)


def test_the_rules_and_the_command_agree_with_the_published_odds():
    published = json.loads(shared("data/odds.json").read_text())
    for policy, chances in published["push"].items():
        played = through_the_table(json.loads(policy))
        got = {"strong": played["strong_hit"], "weak": played["weak_hit"], "miss": played["miss"]}
        assert {name: str(chance) for name, chance in got.items()} == chances
    for pool, chances in published["aurora"].items():
        assert rollbook("odds", "test", pool, "--json").json == chances
        if (half_dice := round(2 * float(pool[:-1]))) <= 12:
            margins = enumerated(half_dice, HouseRules())
            assert {str(mos): str(chance) for mos, chance in margins.items()} == chances["mos"]

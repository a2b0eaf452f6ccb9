"""Shared faces favour nobody, and consistency proofs are RFC 6962's."""

from collections import Counter

import pytest
from scipy.stats import chisquare

from rollbook.domain.record import rounds
from rollbook.domain.record.merkle import consistency_spans


@pytest.mark.parametrize("honest", range(4))
@pytest.mark.parametrize("sides", [3, 6])
def test_one_honest_contributor_among_constant_ones_makes_two_dice_fair(honest, sides):
    def two_dice(number):
        values = ["0" * 64] * 4
        values[honest] = rounds.value_for(b"seed", number)
        key = rounds.key_of(1, values)
        return rounds.derive_face(key, 1, sides), rounds.derive_face(key, 2, sides)

    pairs = Counter(map(two_dice, range(7_200)))
    assert len(pairs) == sides**2
    assert chisquare(list(pairs.values())).pvalue > 0.001


def test_a_pledge_serves_for_one_round_and_one_contributor():
    pledges = {
        rounds.pledge_of(n, player, "0" * 64) for n in (1, 11, 12) for player in (0, 1, 11, 21)
    }
    assert len(pledges) == 12


def subproof(m, start, stop, whole):
    """RFC 6962, 2.1.2, as it is written there."""
    n = stop - start
    if m == n:
        return [] if whole else [(start, stop)]
    k = max(2**power for power in range(n.bit_length()) if 2**power < n)
    if m <= k:
        return [*subproof(m, start, start + k, whole), (start + k, stop)]
    return [*subproof(m - k, start + k, stop, False), (start, start + k)]


def test_a_proof_has_the_nodes_that_the_rfc_defines():
    for later in range(1, 70):
        for earlier in range(1, later + 1):
            assert consistency_spans(earlier, later) == subproof(earlier, 0, later, True)

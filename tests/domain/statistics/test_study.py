"""The group's fit and its tests, against independent workings and simulated truth."""

from dataclasses import asdict, replace
from random import Random

import msgspec
import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, logsumexp

from rollbook.domain.statistics.study import contrasts, criticism, hierarchy, power
from rollbook.domain.statistics.study.analysis import analyse
from rollbook.domain.statistics.study.intervals import t_95
from rollbook.domain.statistics.study.observations import Observations, counted
from tools import calibrate_study
from tools.calibrate_study import PLAN, observed

PUSHES = np.array([[6, 4, 1, 0], [5, 5, 4, 2], [3, 1, 0, 0]], dtype=float)
STOPS = np.array([[0, 2, 4, 6], [0, 0, 2, 3], [2, 4, 6, 5]], dtype=float)


def test_the_fit_agrees_with_importance_sampling_of_the_continuous_model():
    """It shares no code and no grid: populations and players are drawn from the stated priors."""
    chance, draws = np.random.default_rng(1), 300_000

    def truncated(centre, scale, low, high):
        ends = stats.norm.cdf((np.array([[low], [high]]) - centre) / scale)
        return centre + scale * stats.norm.ppf(chance.uniform(*ends, (3, draws)))

    centre, scale = chance.uniform(0, 1, draws), chance.uniform(0.01, 0.41, draws)
    w = truncated(centre, scale, 0, 1)
    of_beta = chance.uniform(*np.log([2, 60]), draws), chance.choice([0.15, 0.3, 0.6, 1.2], draws)
    beta, totals = np.exp(truncated(*of_beta, *np.log([2, 60]))), np.arange(1, 5)
    pushing = expit(beta[..., None] * (2 - (2 + totals) * w[..., None]) / 6)
    logs = stats.binom.logpmf(PUSHES[:, None], (PUSHES + STOPS)[:, None], pushing).sum(axis=(0, 2))
    weights = np.exp(logs - logsumexp(logs))
    means = stats.norm.pdf(centre / scale) - stats.norm.pdf((1 - centre) / scale)
    means = centre + scale * means / (
        stats.norm.cdf((1 - centre) / scale) - stats.norm.cdf(-centre / scale)
    )
    fit = hierarchy.fit(PUSHES, STOPS)
    for found, sampled in zip([*map(fit.value_of, range(3)), fit.mean], [*w, means], strict=True):
        order = np.argsort(sampled)
        ends = sampled[order][np.searchsorted(np.cumsum(weights[order]), [0.025, 0.975])]
        assert found.estimate == pytest.approx(weights @ sampled, abs=0.01)
        assert [found.low, found.high] == pytest.approx(ends, abs=0.025)


@pytest.mark.parametrize("degrees", [1, 1.37, 2, 7, 30.5, 2_000])
def test_students_t_is_scipys(degrees):
    assert t_95(degrees) == pytest.approx(stats.t.ppf(0.975, degrees), rel=1e-3)


def test_a_contrast_between_tables_is_welchs_interval_on_their_means():
    observations = observed(replace(PLAN, effect=0.2), {}, Random(1))
    records = list(observations.records.values())
    by_table = (
        hierarchy.scores(*counted([one.choices for one in records])).reshape(8, 4).mean(axis=1)
    )
    expected = stats.ttest_ind(by_table[1::2], by_table[::2], equal_var=False).confidence_interval()
    _, [found] = contrasts.by_tag(observations, "condition")
    assert (found.name, found.unit, found.units) == ("condition: B - A", "table", 8)
    assert found.method == "welch_t"
    assert [found.low, found.high] == pytest.approx(list(expected), abs=1e-3)


def test_a_leave_one_out_score_is_what_refitting_without_each_choice_gives():
    """For a constant rate under a flat prior that is Laplace's rule of succession."""
    pushes, stops = PUSHES.sum(axis=1), STOPS.sum(axis=1)
    each = pushes * np.log(pushes / (pushes + stops + 1)) + stops * np.log(
        stops / (pushes + stops + 1)
    )
    scores = {one.model: one.elpd for one in criticism.rivals(PUSHES, STOPS)}
    assert scores["a constant rate"] == pytest.approx(each.sum(), abs=0.01)


@pytest.mark.parametrize(
    ("habits", "best"),
    [
        ({}, "the worth of a Weak Hit"),
        ({"threshold": 2}, "a fixed threshold"),
        ({"lapse": 1}, "a constant rate"),
        ({"beta": 50, "lapse": 0.3}, "the worth of a Weak Hit, with lapses"),
    ],
)
def test_the_comparison_finds_the_model_that_made_the_data(habits, best):
    study = analyse(observed(replace(PLAN, rolls=100), habits, Random(2)), [])
    assert study.models[0].model == best
    if habits in ({}, {"lapse": 1}):
        assert all(one.low <= one.observed <= one.high for one in study.check) == (not habits)


@pytest.mark.parametrize("kind", calibrate_study.KINDS)
def test_no_test_finds_much_where_there_is_nothing(kind):
    shares = [one for one in calibrate_study.false_alarms(kind, 50) if one is not None]
    assert max(shares) <= 0.14 and np.mean(shares) <= 0.07


@pytest.mark.parametrize("cause", contrasts.EFFECTS)
def test_each_effect_is_found_and_is_not_taken_for_another(cause):
    plan = replace(PLAN, effect=0.3, of=cause, tables=16, rolls=120)
    found = {one.name: one for one in analyse(observed(plan, {}, Random(3)), []).effects}
    real = found.pop(contrasts.EFFECTS[cause])
    assert real.high < -0.1
    assert all(abs(one.estimate) < -real.estimate / 3 for one in found.values())


def test_the_group_recovers_each_player_of_a_narrow_population():
    error, coverage, _ = calibrate_study.recovery(12)
    assert error <= 0.06 and 0.9 <= coverage <= 0.98


def test_reliability_is_high_only_where_players_differ():
    alike, varied = (
        analyse(observed(replace(PLAN, sd=sd, table_sd=0, rolls=80), {}, Random(4)), []).reliability
        for sd in (0, 0.2)
    )
    assert alike.low < 0.2 and varied.low > 0.8


def test_campaigns_that_share_a_participant_are_one_table():
    observations, chance = Observations(), Random(5)
    for campaign, condition in enumerate("ABAB"):
        for sitter in power.table_of(PLAN, 0, chance):
            tags = {"condition": condition, "participant": f"{campaign // 2}-{sitter.name}"}
            observations.add(
                str(campaign), power.played([sitter._replace(tags=(tags, tags))], 30, chance)
            )
    study = analyse(observations, ["condition"])
    assert (study.population.players, study.population.tables) == (8, 2)
    assert (study.contrasts[0].units, study.contrasts[0].method) == (2, "paired_t")


def test_small_and_extreme_studies_give_only_plain_finite_numbers():
    chance = Random(1)
    ranges = {"tables": [1, 2, 4], "players": [1, 2, 4], "rolls": [1, 5, 60], "w": [-1, 0.4, 2]}
    ranges |= {"beta": [0, 12, 200], "design": calibrate_study.DESIGNS}
    for _ in range(60):
        plan = replace(PLAN, **{name: chance.choice(values) for name, values in ranges.items()})
        found = asdict(analyse(observed(plan, {}, chance), [power.KEY]))
        assert msgspec.json.decode(msgspec.json.encode(found)) == found


def test_a_shift_keeps_its_size_where_players_are_alike():
    plan = replace(PLAN, effect=0.1, w=0.4, sd=0.05, table_sd=0)
    estimate, _ = calibrate_study.shift_recovered(plan, 60)
    assert estimate == pytest.approx(0.1, abs=0.01)


def test_a_mixed_design_says_which_tables_it_left_out():
    observations, chance = observed(replace(PLAN, tables=6), {}, Random(1)), Random(2)
    sitters = power.table_of(replace(PLAN, design="within"), 0, chance)
    observations.add("mixed", power.played(sitters, 60, chance))
    _, [found] = contrasts.by_tag(observations, power.KEY)
    assert found.note == "between tables, leaving out 1 table with both of the two conditions"

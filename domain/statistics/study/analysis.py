"""A whole study, from the observations."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from math import sqrt
from statistics import fmean

import numpy as np

from rollbook.domain.statistics import weak_hit
from rollbook.domain.statistics.inference import Z_95, wilson
from rollbook.domain.statistics.study import contrasts, criticism, hierarchy
from rollbook.domain.statistics.study.contrasts import FEWEST_DECISIONS
from rollbook.domain.statistics.study.findings import (
    TOO_LITTLE,
    Buying,
    Estimate,
    PlayerFit,
    Population,
    Study,
)
from rollbook.domain.statistics.study.intervals import around, jackknifed, t_95, variance_of_mean
from rollbook.domain.statistics.study.notices import notices
from rollbook.domain.statistics.study.observations import Array, Observations, Record, counted
from rollbook.domain.statistics.tally import BEYOND_ONE_DIE

FEWEST_TABLES = 4
"""To tell how much tables differ."""


def analyse(observations: Observations, by: Sequence[str]) -> Study:
    everyone = list(observations.records.values())
    fitted = [record for record in everyone if record.choices.total() >= FEWEST_DECISIONS]
    if sum(record.choices.total() for record in fitted) < weak_hit.FEWEST_DECISIONS:
        fitted = []
    counts = counted([record.choices for record in fitted])
    group = hierarchy.fit(*counts) if fitted else None
    values = {one: group.value_of(place) for place, one in enumerate(fitted)} if group else {}
    compared = [contrasts.by_tag(observations, key) for key in by]
    return Study(
        population=_population(group, counts, list(map(observations.table_of, fitted))),
        players=[
            PlayerFit(
                **asdict(values.get(one, Estimate())),
                player=one.name,
                campaign=one.campaign,
                decisions=one.choices.total(),
            )
            for one in everyone
        ],
        conditions=[one for means, _ in compared for one in means],
        contrasts=[one for _, differences in compared for one in differences],
        effects=[contrasts.within_players(observations, effect) for effect in contrasts.EFFECTS],
        models=criticism.rivals(*counts) if group else [],
        check=list(criticism.predictive_check(group.posteriors, *counts)) if group else [],
        reliability=criticism.split_half(fitted),
        buying=list(_buying(everyone)),
        tags=observations.keys,
        seeded=observations.seeded,
        excluded=observations.excluded,
        notices=list(notices(observations, by, counts)),
    )


def _population(
    group: hierarchy.GroupFit | None, counts: tuple[Array, Array], tables: list[str]
) -> Population:
    mean, spread, beta, note = Estimate(), Estimate(), None, f"{TOO_LITTLE}: it takes two players"
    if group and len(tables) > 1:
        mean, spread, beta = group.mean, group.spread, group.beta
        note = "too few tables to tell how they differ, so this describes only these"
        if len(set(tables)) >= FEWEST_TABLES:
            mean, note = _allowing_for_tables(mean, hierarchy.scores(*counts), tables), ""
    return Population(
        **asdict(mean),
        spread=spread,
        beta=beta,
        players=len(tables),
        tables=len(set(tables)),
        decisions=int(np.sum(counts)),
        note=note,
    )


def _allowing_for_tables(mean: Estimate, scores: Array, tables: list[str]) -> Estimate:
    """The fit takes players to be independent. Its interval is widened if their tables say not."""
    by_table = defaultdict(list)
    for table, score in zip(tables, scores, strict=True):
        by_table[table].append(score)
    means = np.array(list(map(fmean, by_table.values())))
    assert mean.estimate is not None and mean.low is not None and mean.high is not None
    wide = around(mean.estimate, sqrt(variance_of_mean(means)), len(means) - 1)
    return Estimate(
        mean.estimate, max(min(mean.low, wide.low or 0), 0), max(mean.high, wide.high or 0)
    )


def _buying(records: list[Record]) -> Iterator[Buying]:
    """A Wilson interval, on as many independent decisions as the players' agreement leaves."""
    for short in range(1, BEYOND_ONE_DIE + 1):
        pairs = [(one.buys[short, True], one.buys[short, False]) for one in records]
        bought, stopped = (
            np.array([pair for pair in pairs if any(pair)], np.float64).reshape(-1, 2).T
        )
        taken, offered, players = int(bought.sum()), int((bought + stopped).sum()), len(bought)
        found = Estimate()
        if players > 1 and offered >= FEWEST_DECISIONS:
            rate, error = taken / offered, jackknifed(bought, bought + stopped)
            worth = min(rate * (1 - rate) / error**2, offered) if error > 1e-9 else players
            worth *= (Z_95 / t_95(players - 1)) ** 2
            found = Estimate(rate, *wilson(rate * worth, worth))
        if offered:
            yield Buying(
                **asdict(found), short=short, offered=offered, taken=taken, players=players
            )

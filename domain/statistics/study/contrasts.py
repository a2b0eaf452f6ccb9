"""Differences between conditions, with the table as the unit, and effects within players."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import asdict, astuple
from itertools import combinations
from math import sqrt
from statistics import fmean

import numpy as np

from rollbook.domain import text
from rollbook.domain.statistics.study.findings import TOO_LITTLE, Contrast, Estimate, Method
from rollbook.domain.statistics.study.hierarchy import scores
from rollbook.domain.statistics.study.intervals import around, jackknifed, variance_of_mean
from rollbook.domain.statistics.study.levels import choices_under, spellings
from rollbook.domain.statistics.study.observations import Observations, Record, counted
from rollbook.domain.statistics.study.plan import Effect

FEWEST_DECISIONS = 5
"""Of one player, or of one player under one condition."""
_FEWEST_COMPARISONS = 5
"""In Mantel-Haenszel weight, which is about a quarter of the decisions that can be compared."""
_MOST_LEVELS = 8
_EACH = f", where a player made {FEWEST_DECISIONS} decisions or more under a condition"
_FINEST = 0.005
"""No standard error is taken to be under half a cell of the grid."""
EFFECTS: dict[Effect, str] = {
    "stakes": "stakes agreed",
    "own-miss": "after one's own Miss",
    "others-miss": "after another's Miss",
}

_Scores = dict[str, dict[Record, float]]
"""Under one condition: by table, each player's w."""


def _contrast(
    name: str, found: Estimate, method: Method | None, unit: str, units: int, note: str
) -> Contrast:
    return Contrast(**asdict(found), name=name, method=method, unit=unit, units=units, note=note)


def _lacking(name: str, unit: str, units: int, why: str) -> Contrast:
    return _contrast(name, Estimate(), None, unit, units, f"{TOO_LITTLE}: {why}")


def _scored(observations: Observations, key: str) -> dict[str, _Scores]:
    records = observations.records.values()
    levels = spellings(records, key)
    cells = [
        (record, values[0], choices)
        for record in records
        for values in levels[: _MOST_LEVELS + 1]
        if (choices := choices_under(record, key, values)).total() >= FEWEST_DECISIONS
    ]
    under: dict[str, _Scores] = {values[0]: defaultdict(dict) for values in levels}
    found = scores(*counted([choices for _, _, choices in cells])) if cells else ()
    for (record, value, _), score in zip(cells, found, strict=True):
        under[value][observations.table_of(record)][record] = score
    return under


def by_tag(observations: Observations, key: str) -> tuple[list[Contrast], list[Contrast]]:
    """The mean w under each of a tag's values, and the differences between them."""
    under = _scored(observations, key)
    if not 1 < len(under) <= _MOST_LEVELS:
        others = f", only {', '.join(observations.keys)}" if observations.keys else ""
        why = f"{len(under)} values, and at most {_MOST_LEVELS} are compared"
        absent = f"no decision has this tag{others}"
        why = {0: absent, 1: "it has only one value"}.get(len(under), why)
        return [], [_lacking(key, "table", 0, why)]
    return list(_means(key, under)), list(_differences(key, under))


def _differences(key: str, under: dict[str, _Scores]) -> Iterator[Contrast]:
    """Of each pair of values. One that few tables had is named, and spoils no other."""
    usable = [level for level, tables in under.items() if len(tables) > 1]
    usable = usable if len(usable) > 1 else list(under)[:2]
    for first, then in combinations(usable, 2):
        yield _difference(f"{key}: {then} - {first}", under[then], under[first])
    for level, tables in under.items():
        if level not in usable:
            yield _lacking(f"{key}: {level}", "table", len(tables), f"it takes two tables{_EACH}")


def _means(key: str, under: dict[str, _Scores]) -> Iterator[Contrast]:
    for level, tables in under.items():
        means = np.array([fmean(table.values()) for table in tables.values()])
        if len(means) > 1:
            error = max(sqrt(variance_of_mean(means)), _FINEST)
            wide = astuple(around(float(means.mean()), error, len(means) - 1))
            found = Estimate(*(min(max(end, 0.0), 1.0) for end in wide))
            players = text.counted(sum(map(len, tables.values())), "player")
            yield _contrast(f"{key}: {level}", found, "t", "table", len(means), players)


def _within(these: dict[Record, float], those: dict[Record, float]) -> float:
    """At one table. Players who had both conditions are compared with themselves."""
    if both := [record for record in these if record in those]:
        return fmean(these[record] - those[record] for record in both)
    return fmean(these.values()) - fmean(those.values())


def _without(tables: int, had: str) -> str:
    """The two kinds of table estimate different things, so the commoner kind is used."""
    left = f", leaving out {text.counted(tables, 'table')} with {had} of the two conditions"
    return left if tables else ""


def _difference(name: str, these: _Scores, those: _Scores) -> Contrast:
    paired = np.array([_within(these[table], those[table]) for table in these if table in those])
    sides = [
        np.array([fmean(one[table].values()) for table in one if table not in other])
        for one, other in ((these, those), (those, these))
    ]
    if len(paired) >= max(2, min(map(len, sides))):
        error = max(sqrt(variance_of_mean(paired)), _FINEST)
        found = around(float(paired.mean()), error, len(paired) - 1)
        note = "paired within tables" + _without(sum(map(len, sides)), "one")
        return _contrast(name, found, "paired_t", "table", len(paired), note)
    if min(map(len, sides)) < 2:
        why = "it takes two tables with both conditions, or two with each" + _EACH
        return _lacking(name, "table", len(these.keys() | those.keys()), why)
    variances = [max(variance_of_mean(side), _FINEST**2) for side in sides]
    parts = (variance**2 / (len(side) - 1) for variance, side in zip(variances, sides, strict=True))
    difference = float(sides[0].mean() - sides[1].mean())
    found = around(difference, sqrt(sum(variances)), sum(variances) ** 2 / sum(parts))
    note = "between tables" + _without(len(paired), "both")
    return _contrast(name, found, "welch_t", "table", sum(map(len, sides)), note)


def _compared(cells: Counter[tuple[object, bool, bool]]) -> tuple[float, float]:
    """One player's Mantel-Haenszel sum of weighted differences, and of weights."""
    total = weights = 0.0
    for equal in dict.fromkeys(equal for equal, _, _ in cells):
        exposed, other = (
            cells[equal, how, True] + cells[equal, how, False] for how in (True, False)
        )
        if exposed and other:
            weights += (weight := exposed * other / (exposed + other))
            total += weight * (
                cells[equal, True, True] / exposed - cells[equal, False, True] / other
            )
    return total, weights


def within_players(observations: Observations, effect: Effect) -> Contrast:
    """A die decides a Miss, so players are independent units. A table decides the stakes."""
    name, unit = EFFECTS[effect], "table" if effect == "stakes" else "player"
    by_unit: dict[Hashable, list[tuple[float, float]]] = defaultdict(list)
    for record in observations.records.values():
        if (compared := _compared(record.exposed[effect]))[1]:
            by_unit[observations.table_of(record) if unit == "table" else record].append(compared)
    sums, weights = np.array([np.sum(one, axis=0) for one in by_unit.values()]).reshape(-1, 2).T
    if len(sums) < 2 or weights.sum() < _FEWEST_COMPARISONS:
        why = f"it takes two {unit}s, and about 20 decisions to compare"
        return _lacking(name, unit, len(sums), why)
    # Players who never waver give no variance, which is not the same as certainty.
    error = max(jackknifed(sums, weights), 1 / (2 * weights.sum()))
    found = around(float(sums.sum() / weights.sum()), error, len(sums) - 1)
    against = "none agreed" if effect == "stakes" else "a Strong Hit pushed from the same total"
    return _contrast(name, found, "mantel_haenszel", unit, len(sums), f"against {against}")

"""Decisions, counted as each analysis needs them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol, get_args

import numpy as np
from numpy.typing import NDArray

from rollbook.domain.projections.subjects import as_compared
from rollbook.domain.rules.push import PUSH_TOTALS
from rollbook.domain.state.campaign import PARTICIPANT
from rollbook.domain.statistics.study.plan import Effect
from rollbook.domain.statistics.tally import BEYOND_ONE_DIE

Array = NDArray[np.float64]
_Person = tuple[str, str]
"""A campaign and a player or, with no campaign, a participant."""
Choices = Counter[tuple[int, bool]]
"""How often each total was met, and whether it was pushed."""


class Observed(Protocol):
    """The fields of a `Decision` that a study reads."""

    @property
    def player(self) -> str: ...
    @property
    def roll(self) -> str: ...
    @property
    def kind(self) -> str: ...
    @property
    def total(self) -> int: ...
    @property
    def short(self) -> int | None: ...
    @property
    def took_risk(self) -> bool: ...
    @property
    def stakes_agreed(self) -> bool: ...
    @property
    def previous_outcome(self) -> str | None: ...
    @property
    def previous_pushed_at(self) -> int | None: ...
    @property
    def table_previous_outcome(self) -> str | None: ...
    @property
    def table_previous_pushed_at(self) -> int | None: ...
    @property
    def odds_shown(self) -> bool | None: ...
    @property
    def tags(self) -> Mapping[str, str]: ...


class Record:
    """One person's decisions."""

    def __init__(self, campaign: str, name: str) -> None:
        self.campaign, self.name = campaign, name
        self.halves: tuple[Choices, Choices] = (Counter(), Counter())
        """Of alternate actions."""
        self.under: dict[tuple[str, str], Choices] = defaultdict(Counter)
        """By each tag's key and value."""
        self.exposed: dict[Effect, Counter[tuple[object, bool, bool]]] = {
            effect: Counter() for effect in get_args(Effect)
        }
        """By what is held equal, whether the cause was there, and whether they pushed."""
        self.buys: Choices = Counter()
        self._last, self._actions = "", 0

    @property
    def choices(self) -> Choices:
        return self.halves[0] + self.halves[1]

    def add(self, made: Observed) -> None:
        if made.kind == "test" and made.short:
            self.buys[min(made.short, BEYOND_ONE_DIE), made.took_risk] += 1
        if made.kind != "action":
            return
        total, pushed = choice = made.total, made.took_risk
        self._actions, self._last = self._actions + (made.roll != self._last), made.roll
        self.halves[self._actions % 2][choice] += 1
        odds = {} if made.odds_shown is None else {"odds_shown": str(made.odds_shown).lower()}
        for tag in {**made.tags, **odds}.items():
            self.under[tag][choice] += 1
        self.exposed["stakes"][total, made.stakes_agreed, pushed] += 1
        self._after("own-miss", made.previous_outcome, made.previous_pushed_at, made)
        self._after("others-miss", made.table_previous_outcome, made.table_previous_pushed_at, made)

    def _after(self, effect: Effect, outcome: str | None, at: int | None, made: Observed) -> None:
        """Once a total is pushed, only the die tells a Miss from a Strong Hit."""
        if at and outcome in ("miss", "strong_hit"):
            self.exposed[effect][(at, made.total), outcome == "miss", made.took_risk] += 1


class Observations:
    def __init__(self) -> None:
        self.records: dict[_Person, Record] = {}
        self._joined: dict[str, str] = {}
        self.campaigns: set[str] = set()
        self.seeded = False
        self.excluded = self.repeats = 0
        """People whom consent left out, and sources that were further copies of a campaign."""

    def record_of(self, campaign: str, player: str, tags: Mapping[str, str]) -> Record:
        self.campaigns.add(campaign)
        participant = tags.get(PARTICIPANT)
        person = ("", as_compared(participant)) if participant else (campaign, player)
        if person not in self.records:
            self.records[person] = Record(campaign, participant or player)
        record = self.records[person]
        if record.campaign != campaign and (one := self.table_of(record)) != self._root(campaign):
            self._joined[self._root(campaign)] = one
        return record

    def add(self, campaign: str, decisions: Iterable[Observed]) -> None:
        for made in decisions:
            self.record_of(campaign, made.player, made.tags).add(made)

    def table_of(self, record: Record) -> str:
        """Campaigns that share a participant are not independent, and count as one table."""
        return self._root(record.campaign)

    def _root(self, campaign: str) -> str:
        while campaign in self._joined:
            campaign = self._joined[campaign]
        return campaign

    @property
    def keys(self) -> list[str]:
        found = {key for record in self.records.values() for key, _ in record.under}
        return sorted(found - {PARTICIPANT})


def counted(each: Sequence[Choices]) -> tuple[Array, Array]:
    """Pushes, and stops, with a row for each and a column for each total."""
    cells = [
        [[one[total, pushed] for total in PUSH_TOTALS] for one in each] for pushed in (True, False)
    ]
    pushes, stops = np.array(cells, dtype=np.float64).reshape(2, len(each), len(PUSH_TOTALS))
    return pushes, stops

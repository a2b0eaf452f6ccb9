"""What a study reports. Every interval is a 95% one, and None means too little data."""

from dataclasses import dataclass
from typing import Literal

TOO_LITTLE = "too little data"
Method = Literal["t", "paired_t", "welch_t", "mantel_haenszel"]


@dataclass(frozen=True, slots=True)
class Estimate:
    estimate: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Population(Estimate):
    """The mean worth of a Weak Hit, w, among people like these."""

    spread: Estimate
    """The standard deviation of w between them."""
    beta: float | None
    players: int
    tables: int
    decisions: int
    note: str


@dataclass(frozen=True, slots=True, kw_only=True)
class PlayerFit(Estimate):
    player: str
    campaign: str
    """The first, for a participant who played in several."""
    decisions: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Contrast(Estimate):
    """A difference in w between two conditions, or in the rate of pushing within players."""

    name: str
    method: Method | None
    """What gave the interval, if there is one."""
    unit: str
    """What counts as one independent observation: a table or a player."""
    units: int
    note: str

    @property
    def is_evidence(self) -> bool:
        return self.low is not None and self.high is not None and not self.low <= 0 <= self.high


@dataclass(frozen=True, slots=True)
class Rival:
    model: str
    elpd: float
    """The log chance that it gives to each choice, when fitted to the player's other ones."""
    behind: Estimate
    """How far that is under the best model's."""
    best_for: int


@dataclass(frozen=True, slots=True)
class Predicted:
    what: str
    observed: float
    low: float
    high: float
    count: int
    """The decisions, or the players, that the share is of."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Reliability(Estimate):
    players: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Buying(Estimate):
    """The share of Aurora tests, so many points short, for which a die was bought."""

    short: int
    offered: int
    taken: int
    players: int


@dataclass(frozen=True, slots=True)
class Study:
    population: Population
    players: list[PlayerFit]
    conditions: list[Contrast]
    """Not differences, but the mean w under each."""
    contrasts: list[Contrast]
    effects: list[Contrast]
    models: list[Rival]
    check: list[Predicted]
    reliability: Reliability
    buying: list[Buying]
    tags: list[str]
    """The keys that could be compared."""
    seeded: bool
    excluded: int
    """How many people are in no part of the study, for lack of their consent."""
    notices: list[str]
    """What a reader should check before trusting the figures."""

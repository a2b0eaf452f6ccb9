"""How a simulated player chooses: the truth that the statistics try to recover."""

from collections.abc import Callable, Iterator
from math import tanh
from typing import NamedTuple

from rollbook.domain.rules import push
from rollbook.domain.statistics.weak_hit import log_odds_of_pushing

SHIFTS = ("stakes", "miss", "others", "drift", "mood", "swing")
"""The parts of a policy that move w. A positive shift makes a player more cautious."""


class Situation(NamedTuple):
    stakes: bool = False
    after_miss: bool = False
    after_others_miss: bool = False
    progress: float = 0.5
    """How much of the whole run has been played, from 0 to 1."""
    temper: float = 0.0
    """The session's shift plus the scene's."""


class Policy(NamedTuple):
    """Push at totals up to `threshold` or, without one, by the logistic model of `w` and `beta`.

    Buy dice while a test is failing, up to `buy` of them. Shifts may take w outside 0 to 1.
    """

    name: str
    threshold: int | None = None
    w: float = 0.45
    beta: float = 12
    buy: int = 1
    stakes: float = 0.0
    """The shift when stakes are agreed."""
    miss: float = 0.0
    """The shift in the action after the player's own Miss."""
    others: float = 0.0
    """The shift when the latest closed action of another player was a Miss."""
    drift: float = 0.0
    """How far w moves over the whole run, in a line centred on `w`."""
    mood: float = 0.0
    """The SD of a shift drawn for each session."""
    swing: float = 0.0
    """A shift of plus or minus this much, drawn for each scene."""
    lapse: float = 0.0
    """The share of choices made by a coin."""

    def chance_of_pushing(self, total: int, situation: Situation = Situation()) -> float:  # noqa: B008
        if self.threshold is not None:
            chance = float(total <= self.threshold)
        else:
            chance = (1 + tanh(log_odds_of_pushing(total, self.w_in(situation), self.beta) / 2)) / 2
        return (1 - self.lapse) * chance + self.lapse / 2

    def action(
        self, situation: Situation, random: Callable[[], float]
    ) -> Iterator[tuple[int, bool]]:
        """Each total of one action, and whether it is pushed. For speed it records nothing."""
        total, pushes = 0, True
        while pushes:
            total += 1 + int(6 * random())
            pushes = push.may_push(total) and random() < self.chance_of_pushing(total, situation)
            yield total, pushes

    def w_in(self, situation: Situation) -> float:
        return (
            self.w
            + self.stakes * situation.stakes
            + self.miss * situation.after_miss
            + self.others * situation.after_others_miss
            + self.drift * (situation.progress - 0.5)
            + situation.temper
        )

    def parameters(self) -> dict[str, str | float | None]:
        """Every field, with None for those that play no part."""
        return self._asdict() | ({} if self.threshold is None else {"w": None, "beta": None})

    def __str__(self) -> str:
        logistic = f"w={self.w:g},beta={self.beta:g}"
        pushing = logistic if self.threshold is None else f"threshold={self.threshold}"
        more = (f",{key}={by:g}" for key in (*SHIFTS, "lapse") if (by := getattr(self, key)))
        return f"{self.name}:{pushing},buy={self.buy}{''.join(more)}"

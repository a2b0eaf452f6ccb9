"""Seeded players with stated policies, playing both games through the real rules."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from math import exp
from random import Random
from typing import NamedTuple, TypeVar

from rollbook.domain import commands as cmd
from rollbook.domain.errors import Refused
from rollbook.domain.moves.actors import KEEPER
from rollbook.domain.moves.turn import Turn
from rollbook.domain.record.batch import BATCH
from rollbook.domain.rules import aurora, lookup, push
from rollbook.domain.rules.oracle import Answer
from rollbook.domain.state.roll import RollId, RollState
from rollbook.domain.statistics.weak_hit import log_odds_of_pushing
from rollbook.domain.text import excerpt, tidy
from rollbook.infrastructure.application.recording import perform, rehearse
from rollbook.infrastructure.formats.gamefile import load_game
from rollbook.infrastructure.formats.lines import values
from rollbook.infrastructure.storage.store import Store
from rollbook.infrastructure.world import SeededWorld

Option = TypeVar("Option")

_INTENTS = ("climb the mast", "calm the crowd", "force the hatch", "read the tide", "slip away")
_QUESTIONS = ("Is anyone watching?", "Is the door locked?", "Is there time?", "Do they believe it?")
_PROSE = ("The fog thickens.", "A bell rings twice.", "Nobody speaks.", "The deck tilts.")
_COSTS = ("A rope parts", "Someone saw", "The lamp goes out", "An ankle turns")
_ANSWERS: tuple[Answer, ...] = ("yes", "no")
_DIFFICULTIES: tuple[aurora.Difficulty | None, ...] = (None, None, "easy", "challenging")
_RANGES = {"threshold": (0, 4), "w": (0, 1), "beta": (0, 200), "buy": (0, 20)}


class Policy(NamedTuple):
    """Push at totals up to `threshold` or, without one, by the logistic model of `w` and `beta`.

    Buy dice while a test is failing, up to `buy` of them.
    """

    name: str
    threshold: int | None = None
    w: float = 0.45
    beta: float = 12
    buy: int = 1

    def chance_of_pushing(self, total: int) -> float:
        if self.threshold is not None:
            return float(total <= self.threshold)
        return 1 / (1 + exp(-log_odds_of_pushing(total, self.w, self.beta)))

    def __str__(self) -> str:
        logistic = f"w={self.w:g},beta={self.beta:g}"
        pushing = logistic if self.threshold is None else f"threshold={self.threshold}"
        return f"{self.name}:{pushing},buy={self.buy}"


DEFAULT_PLAYERS = (
    Policy("Bold", w=0.25, buy=3),
    Policy("Even", w=0.45, buy=2),
    Policy("Wary", w=0.7, buy=0),
    Policy("Strict", threshold=2, buy=1),
)


def parse_policy(text: str) -> Policy:
    """NAME:threshold=2,buy=1 or NAME:w=0.4,beta=12,buy=2."""
    name, _, settings = tidy(text).partition(":")
    given: dict[str, float] = {}
    for setting in filter(None, settings.replace(" ", "").split(",")):
        key, _, value = setting.partition("=")
        key = values.one_of(key, _RANGES, "part of a policy")
        low, high = _RANGES[key]
        try:
            given[key] = float(value) if key in ("w", "beta") else int(value)
        except ValueError:
            given[key] = -1
        if not low <= given[key] <= high:
            raise Refused(f"In '{excerpt(text)}', {key} must be a number from {low} to {high}.")
    if "threshold" in given and given.keys() & {"w", "beta"}:
        raise Refused(f"'{excerpt(text)}' has two ways to push. Give a threshold, or w and beta.")
    return Policy(name.strip())._replace(**given)  # type: ignore[arg-type]


class Group:
    """A group at play. Choices and dice both come from the one seed."""

    def __init__(self, players: Sequence[Policy], seed: int) -> None:
        self._players = players
        self._chance = Random(f"rollbook-{seed}")
        self.world = SeededWorld(self._chance)
        self._scenes_left = 0
        self._task = ""

    def _happens(self, chance: float) -> bool:
        return self._chance.random() < chance

    def _pick(self, options: Sequence[Option]) -> Option:
        return options[int(self._chance.random() * len(options))]

    def sit_down(self) -> Iterator[cmd.Command]:
        if len({player.name.casefold() for player in self._players}) < len(self._players):
            raise Refused("Two simulated players have the same name.")
        for player in self._players:
            yield cmd.Join(player.name)
            yield cmd.NoteTrait(player.name, f"simulated as {player}")
        yield load_game("night-ferry", None)

    def play(self, events: int, turn: Turn) -> Iterator[cmd.Command]:
        """Whole scenes, and at least one, until the turn holds so many events."""
        yield from self._play_scene(turn)
        while len(turn.entries) < events:
            yield from self._play_scene(turn)

    def _play_scene(self, turn: Turn) -> Iterator[cmd.Command]:
        if not self._scenes_left:
            yield cmd.StartSession()
            self._scenes_left = self._pick(range(5, 10))
            if self._happens(0.3):
                self._task = f"Task {len(turn.campaign.tasks) + 1}"
                yield cmd.DeclareTask(self._task, self._pick(range(4, 12)))
        self._scenes_left -= 1
        yield cmd.StartScene(self._pick(_PROSE).rstrip("."))
        if len(turn.state.head.crossed_out) < lookup.D66_ROWS and self._happens(0.5):
            yield cmd.RollMatrix()
        for _ in range(self._pick(range(6, 16))):
            yield from self._take_the_spotlight(turn, self._pick(self._players))

    def _take_the_spotlight(self, turn: Turn, player: Policy) -> Iterator[cmd.Command]:
        if self._happens(0.5):
            line = self._pick(_PROSE)
            yield cmd.Say(line, self._pick(("", player.name)), line)
        if self._happens(0.02):
            yield cmd.RollTable("weather")
        yield self._beginning(player.name)
        roll = turn.state.latest.rolls[-1]
        roll_id = RollId(roll.scene, roll.number)
        yield from (self._settle_test if roll.kind == "test" else self._settle_push)(player, roll)
        if roll.open and self._happens(0.8):
            yield cmd.Accept(target=cmd.Target(id=roll_id))
        if not roll.spent and self._happens(0.01):
            yield cmd.Void(roll_id, "a cocked die")

    def _beginning(self, name: str) -> cmd.Command:
        kind = self._pick(("action",) * 5 + ("oracle",) * 2 + ("test",) * 2 + ("quick",))
        if kind == "action":
            return cmd.Attempt(self._pick(_INTENTS), name=name)
        if kind == "test":
            hand = cmd.Hand((("", self._pick(range(7, 13))),), self._pick(_DIFFICULTIES))
            task = self._task if self._happens(0.2) else ""
            return cmd.TakeTest(hand, self._pick(_INTENTS), task, name=name)
        if kind == "oracle":
            return cmd.Ask(self._pick(_ANSWERS), self._pick(_QUESTIONS), name=name)
        return cmd.AskQuickly(self._pick(_QUESTIONS), name=name)

    def _settle_push(self, player: Policy, roll: RollState) -> Iterator[cmd.Command]:
        while roll.open and self._happens(player.chance_of_pushing(roll.total)):
            yield cmd.Push()
        if push.takes_complication(roll.outcome) and self._happens(0.4):
            yield cmd.Complicate(self._pick(("", *_COSTS)), target=cmd.Target(player.name))

    def _settle_test(self, player: Policy, roll: RollState) -> Iterator[cmd.Command]:
        while roll.outcome == "failure" and roll.bought < player.buy:
            yield cmd.Buy()
        if roll.bought and self._happens(0.7):
            yield cmd.PaySetback(self._pick(_COSTS), target=cmd.Target(player.name))
        if roll.mos and not roll.task and self._happens(0.4):
            yield cmd.Spend(1, self._pick(_INTENTS))


@dataclass(frozen=True, slots=True)
class Simulated:
    events: int
    seed: int
    players: list[str]
    """Each one's whole policy."""
    created: bool


def simulate(store: Store, events: int, seed: int, players: Sequence[str]) -> Simulated:
    """Fill a book that holds no play with at least `events` events, all or none."""
    policies = list(map(parse_policy, players)) or DEFAULT_PLAYERS
    group = Group(policies, seed)
    seating = list(group.sit_down())
    rehearse(seating)
    with store.writing(create=True) as writing:
        if writing.tree.size > 1:
            raise Refused(
                f"{store.name} already holds play, and simulated dice never mix with it. "
                "Name a new book with --book."
            )
        play = partial(perform, writing, KEEPER, manner="bulk", world=group.world)
        created = play(seating, title=f"Simulation, seed {seed}").created
        while True:
            play(partial(group.play, min(BATCH, events - writing.tree.size)))
            store.progress("Simulating", writing.tree.size, events)
            if writing.tree.size >= events:
                break
        play([cmd.EndSession()])
        return Simulated(writing.tree.size, seed, list(map(str, policies)), created)

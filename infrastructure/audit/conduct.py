"""Counts what is lawful but worth knowing: corrections, redactions and seals, by player."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from rollbook.domain import events as ev
from rollbook.domain.entry import Entry
from rollbook.domain.state import State
from rollbook.infrastructure.audit.report import PlayerRecord, SealRecord

NOTED = frozenset(
    (
        ev.RollVoided,
        ev.RollAmended,
        ev.RollReassigned,
        ev.LineStruck,
        ev.SealCommitted,
        ev.NonceSupplied,
        ev.LinkRevealed,
        ev.ThrowAbandoned,
        ev.PlayerForgotten,
    )
)


def whose(state: State, entry: Entry) -> int | None:
    """The player whom an entry concerns, asked before it is applied."""
    event, scene = entry.data, state.scene_of(entry.stream)
    roll: int | None = getattr(event, "roll", None)
    if scene and isinstance(event, ev.ThrowAbandoned) and scene.throw:
        roll = scene.throw.roll
    if scene and isinstance(event, ev.LineStruck) and event.line in scene.lines:
        roll = scene.lines[event.line].roll
    if scene and roll and roll <= len(scene.rolls):
        return scene.roll(roll).player
    player: int | None = getattr(event, "player", None) or getattr(event, "keeper", None)
    return player if player and player <= len(state.campaign.players) + 1 else None


class Conduct:
    def __init__(self) -> None:
        self.by_player: dict[int | None, PlayerRecord] = defaultdict(PlayerRecord)
        self._seals: list[SealRecord] = []
        self._called_at: dict[int, list[int]] = defaultdict(list)
        self._keepers: dict[int, int | None] = {}
        self._nonce_givers: dict[int, int | None] = {}

    def note(self, position: int, event: ev.Event, player: int | None) -> None:
        if isinstance(event, ev.LinkRevealed):
            self._seals[-1].throws += 1
            if event.calls:
                self._seals[-1].called_throws += 1
                self._called_at[self._seals[-1].seal].append(position)
            return
        record = self.by_player[player]
        match event:
            case ev.RollVoided():
                record.voids += 1
            case ev.RollAmended():
                record.amendments += 1
            case ev.RollReassigned():
                record.reassigned_away += 1
            case ev.LineStruck():
                record.lines_struck += 1
            case ev.ThrowAbandoned():
                record.abandoned_throws += 1
            case ev.PlayerForgotten():
                record.withdrawn = True
            case ev.SealCommitted():
                record.seals += 1
                self._seals.append(SealRecord(event.seal, position))
                self._keepers[event.seal] = player
            case ev.NonceSupplied():
                record.nonces += 1
                self._seals[-1].nonce, self._seals[-1].nonce_position = event.nonce, position
                self._nonce_givers[self._seals[-1].seal] = player

    def players(
        self, count: int, name_of: Callable[[int | None], str | None]
    ) -> list[PlayerRecord]:
        numbers: list[int | None] = [*range(1, count + 1), *[None] * (None in self.by_player)]
        return [replace(self.by_player[number], player=name_of(number)) for number in numbers]

    def seals(
        self, sizes_held: list[int], name_of: Callable[[int | None], str | None]
    ) -> list[SealRecord]:
        """A keeper who heard the nonce before committing could have shopped for a chain."""
        return [
            replace(
                seal,
                keeper=name_of(self._keepers[seal.seal]),
                nonce_from=name_of(self._nonce_givers.get(seal.seal)),
                called_throws_covered=bisect(
                    self._called_at[seal.seal], max(sizes_held, default=0)
                ),
                established=any(
                    seal.position <= size < (seal.nonce_position or 0) for size in sizes_held
                ),
            )
            for seal in self._seals
        ]

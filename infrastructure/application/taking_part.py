"""A follower's part in shared throws, and its count of them.

While a round is open the table sends its entries and answers for no words, so the copy cannot take
them yet. The hand hashes them, stores that tree, and gives its value. The copy must then reach it.
"""

import secrets
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from threading import Lock

from msgspec import Struct, field

from rollbook.domain.errors import Malformed, Unknown
from rollbook.domain.laws.rounds import in_the_air
from rollbook.domain.record import events as ev
from rollbook.domain.record.entry import decode
from rollbook.domain.record.merkle import Tree, leaf_hashes
from rollbook.domain.record.rounds import pledge_of, value_for
from rollbook.domain.state.play import State
from rollbook.domain.story.passages import Passage
from rollbook.domain.text import folded, tidy
from rollbook.infrastructure import world
from rollbook.infrastructure.application.following import Alarm, Copy, Pages

_MOST_AHEAD = 2_000
"""Entries that the hand may have hashed and the copy not yet audited."""


class OwnSeat(Struct):
    request: str = field(default_factory=lambda: secrets.token_hex(16))
    """The id of its join, which gets the same seat if it is sent again."""
    token: str = ""
    secret: bytes = field(default_factory=lambda: secrets.token_bytes(32))
    player: int = 0
    since: int = 0
    """After this position, a pledge in the player's name must come from the secret."""
    given: int = 0
    """The last round whose value was given."""
    tree: Tree = field(default_factory=Tree)
    """The log for which it was given."""


class Hand:
    """The socket's thread calls `hear`, `pledge` and `value`, which never wait for the copy."""

    def __init__(self) -> None:
        self.seat: OwnSeat | None = None
        self.tally: Counter[str] = Counter()
        self._owner = ("", "")
        self._lock = Lock()
        self._tree = Tree()
        self._open: ev.RoundOpened | None = None
        self._heard = self._audited = 0
        self._sent: set[int] = set()

    def sit(self, campaign: str, name: str, *, afresh: bool) -> OwnSeat:
        """A fresh copy takes a fresh secret, since the table knows the values of lost rounds."""
        self._owner = campaign, folded(tidy(name))
        seat = world.kept_seat(*self._owner, OwnSeat) or OwnSeat()
        if afresh or not seat.token:
            seat = OwnSeat(seat.request, seat.token, tree=Tree() if afresh else seat.tree)
        self.seat, self._sent = seat, {seat.given}
        self._tree = seat.tree if seat.tree.size else self._tree
        self.keep()
        return seat

    def keep(self) -> None:
        with self._lock:
            world.keep_seat(*self._owner, self.seat)

    def welcome(self, player: int | None, position: int) -> None:
        """Only the first welcome counts, or the table could choose whose pledges are checked."""
        if self.seat and player and not self.seat.player:
            self.seat.since, self.seat.player = position, player
            self.keep()

    def catch_up(self, copy: Copy, pages: Pages) -> list[Passage]:
        """The first time is the backlog, which is checked and neither told nor counted."""
        is_live = bool(self._audited)
        # A page waits while a round is open, and must answer for what was heard meanwhile too.
        for _ in range(3):
            seen = self._tree
            page = pages(copy.tree.size)
            if seen is self._tree:
                break
        tally: Counter[str] = Counter()

        def watch(position: int, state: State, event: ev.Event) -> None:
            if isinstance(event, ev.RoundOpened):
                self._require_own_pledge(position, event)
            else:
                tally.update(self._counted(state, event))

        told = copy.catch_up(page, pages, seen, watch, tells=is_live)
        with self._lock:
            self._audited = copy.tree.size
            if self._tree is seen:
                self._tree, self._open = copy.tree, copy.open_round
        self.tally += tally if is_live else Counter(disowned=tally["disowned"])
        return told

    def _is_mine(self, opened: ev.RoundOpened | None) -> bool:
        if not (opened and self.seat and self.seat.player):
            return False
        return ev.Pledge(self.seat.player, _pledge(self.seat, opened.round)) in opened.pledges

    def _require_own_pledge(self, position: int, opened: ev.RoundOpened) -> None:
        seat = self.seat
        is_named = seat and any(pledge.player == seat.player for pledge in opened.pledges)
        if seat and is_named and position > seat.since and not self._is_mine(opened):
            raise Alarm(
                f"Round {opened.round}, at position {position}, has a pledge in your name that "
                "this seat never made."
            )

    def _counted(self, state: State, event: ev.Event) -> list[str]:
        opened, throw = in_the_air(state), state.latest.throw
        match event:
            case ev.RoundRevealed():
                return ["throws", "joined"] if self._is_mine(opened) else ["throws"]
            case ev.DieRolled(source="random") if throw and not throw.landed:
                return ["throws"]
            case ev.RoundBroken() if opened:
                is_blamed = self.seat and self.seat.player in event.missing
                was_sent = self._is_mine(opened) and opened.round in self._sent
                return ["broken", "disowned"] if is_blamed and was_sent else ["broken"]
        return []

    def hear(self, position: int, root: str, after: int, entries: Sequence[str]) -> None:
        """Entries that do not follow on and give the root are left for the copy to judge."""
        with self._lock:
            self._heard, tree = position, self._tree.copy()
            raws = [entry.encode() for entry in entries[max(tree.size - after, 0) :]]
            if not raws or after > tree.size:
                return
            tree.extend(leaf_hashes(raws))
            if (tree.size, tree.root().hex()) == (position, root):
                self._tree, self._open = tree, None
                with suppress(Malformed, Unknown):
                    last = decode(raws[-1]).data
                    self._open = last if isinstance(last, ev.RoundOpened) else None

    def pledge(self, number: int) -> str | None:
        with self._lock:
            seat = self.seat
            is_in_step = self._heard <= self._tree.size <= self._audited + _MOST_AHEAD
            may = seat and seat.player and is_in_step and number > seat.given
            return _pledge(seat, number) if seat and may else None

    def value(self) -> tuple[int, str] | None:
        """For the open round, once. The log that holds it is stored first."""
        with self._lock:
            seat, opened = self.seat, self._open
            if not (seat and opened and opened.round > seat.given and self._is_mine(opened)):
                return None
            seat.given, seat.tree = opened.round, self._tree
            world.keep_seat(*self._owner, seat)
            self._sent.add(opened.round)
            return opened.round, value_for(seat.secret, opened.round)


def _pledge(seat: OwnSeat, number: int) -> str:
    return pledge_of(number, seat.player, value_for(seat.secret, number))

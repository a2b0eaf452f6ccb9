"""A live table, apart from any transport: who sits at it, and each action exactly once."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from rollbook.domain.commands import Command
from rollbook.domain.errors import NoSeat, NotYours
from rollbook.domain.moves.actors import KEEPER, Actor
from rollbook.domain.text import tidy
from rollbook.infrastructure.application import erasing, recording, seating
from rollbook.infrastructure.application.diagnosis import diagnosed
from rollbook.infrastructure.application.feed import Feed, News
from rollbook.infrastructure.application.recording import UNTITLED, Recorded
from rollbook.infrastructure.storage import seats
from rollbook.infrastructure.storage.seats import Role, Seat
from rollbook.infrastructure.storage.store import Store
from rollbook.infrastructure.storage.writing import Writing

__all__ = ["Joined", "Role", "Seat", "Table"]


class Joined(NamedTuple):
    player: str
    token: str


class Table:
    """One thread calls it, except for `seat_of`, and is called back with each change."""

    def __init__(self, location: str, campaign: str | None) -> None:
        self.store = Store(location, campaign, lingers=True)
        self.links: dict[Role, str] = {}
        self.identity = ""
        self.on_news: Callable[[News], object] = lambda news: None
        self.on_seats: Callable[[list[Seat]], object] = lambda seats: None
        self._seats: dict[str, Seat] = {}
        self._feed = Feed(lambda news: self.on_news(news))

    def open(self, *, new_links: bool = False) -> bool:
        """Gives whether the book had to be started."""
        with diagnosed(self.store) as store:
            is_new = not store.exists()
            if is_new:
                recording.record(store, KEEPER, [], "script", UNTITLED)
        self.renew(seating.LINKS if new_links else ())
        return is_new

    def close(self) -> None:
        self.store.close()

    def rest(self) -> None:
        """Leave the book whole on its disk, as between two lines at the prompt."""
        self.store.rest()

    def look(self) -> None:
        """Catch up with the prompt, the shell and any other program."""
        with diagnosed(self.store) as store:
            with store.reading() as reading:
                is_behind, standing = reading.tree != self._feed.tree, seats.standing(reading)
            if store.was_restored:
                with self._writing_seats() as writing:
                    is_behind, standing = True, seats.standing(writing)
            if standing != list(self._seats.values()):
                self._seats = {seat.digest: seat for seat in standing}
                self.on_seats(standing)
            if is_behind:
                self._feed.catch_up(store)

    # Seats

    def seat_of(self, token: str) -> Seat | None:
        return self._seats.get(seating.digest_of(token))

    def _current(self, seat: Seat) -> Seat:
        """An action may have waited while its seat was revoked."""
        if seat.digest not in self._seats:
            raise NoSeat
        return self._seats[seat.digest]

    def require_keeper(self, seat: Seat) -> None:
        if self._current(seat).role != "keeper":
            raise NotYours("That is for the keeper to do.")

    @contextmanager
    def _writing_seats(self) -> Iterator[Writing]:
        with diagnosed(self.store) as store, store.writing() as writing:
            if store.was_restored:
                seating.reinstate(writing, self.links, self._seats)
            yield writing
        store.was_restored = False

    @contextmanager
    def _reseating(self) -> Iterator[Writing]:
        with self._writing_seats() as writing:
            yield writing
        self.look()

    def renew(self, roles: Collection[Role]) -> None:
        with self._reseating() as writing:
            self.identity, links = writing.receipt().campaign, seating.links(writing, roles)
        self.links = links

    def join(self, invite: Seat, name: str, request: str = "") -> Joined:
        """The same `request`, which is the device's secret, gets the same seat."""
        self._current(invite)
        name, token = tidy(name), seating.new_token()
        if request:
            token = seating.token_for(self.links["keeper"], f"{request} {name}")
        with diagnosed(self.store) as store, self._feed.writing(store) as (writing, listener):
            player = seating.sit_down(writing, name, token, listener)
        self.look()
        return Joined(player, token)

    def play_as(self, keeper: Seat, name: str) -> None:
        with self._reseating() as writing:
            seating.play_as(writing, keeper, tidy(name))

    def new_device(self, name: str) -> str:
        with self._reseating() as writing:
            return seating.new_device(writing, name)

    def claim(self, seat: Seat, token: str) -> None:
        """A new device puts a token of its own in the place of its link's, which is then spent."""
        if self._current(seat).role != "player" or self.seat_of(token):
            raise NotYours("Only a player's link can be claimed.")
        with self._reseating() as writing:
            seats.change(writing, seat, digest=seating.digest_of(token))

    def revoke(self, name: str) -> None:
        with self._reseating() as writing:
            seating.unseat(writing, name)

    # Play

    def act(self, seat: Seat, action: str, command: Command) -> Recorded:
        """Record a command, unless this seat has had an action of that id recorded."""
        seat, feed = self._current(seat), self._feed
        with diagnosed(self.store) as store, feed.writing(store, seat.player) as (writing, hear):
            if span := seats.span_of(writing, seat, action):
                return recording.as_recorded(writing, *span)
            before, is_news = writing.tree.size, writing.tree != feed.tree
            # The shell may have forgotten this player since the last look.
            if is_news and seat.role == "player" and seat not in seats.standing(writing):
                raise NoSeat
            actor = _actor(writing, seat)
            recorded = recording.perform(writing, actor, [command], "live", listener=hear)
            if recorded.events:
                seats.note_action(writing, seat, action, before)
        return recorded

    def erase(self, plan: erasing.Doom) -> None:
        with diagnosed(self.store) as store:
            erasing.erase(store, plan)
            self.look()
            erasing.purge(store)


def _actor(writing: Writing, seat: Seat) -> Actor:
    def entered(stream: str) -> set[int]:
        return seats.entered(writing, seat.player or 0, stream)

    return Actor(seat.player, seat.role == "keeper", among_seats=True, entered=entered)

"""The sheets that slide over the story: forms as they suit one seat at this moment."""

from collections.abc import Callable
from functools import cached_property

from rollbook.domain.errors import NotYours, Refused
from rollbook.domain.projections.moment import AtHand, Person
from rollbook.domain.projections.people import CharacterStatus, PlayerStatus
from rollbook.infrastructure.application import choosing, grammar
from rollbook.infrastructure.application.recording import UNTITLED
from rollbook.infrastructure.application.table import Role, Seat, Table
from rollbook.infrastructure.web import addresses, pages, refusals
from rollbook.infrastructure.web.addresses import Site
from rollbook.infrastructure.web.forms import Form, test_of
from rollbook.infrastructure.web.screen import Company

_VIEWS: dict[str, tuple[tuple[Role, ...], str]] = {
    "reading": (("spectator", "player", "keeper"), "menu game sessions share lines characters"),
    "playing": (("player", "keeper"), "roll ask test prospect card line scene digits consent"),
    "keeping": (("keeper",), "seats invite device npcs campaign rules erase study"),
}
_TEMPLATES = {name: file for file, (_, names) in _VIEWS.items() for name in names.split()}
NAMES = _TEMPLATES.keys()


class View:
    """What a template may ask. Nothing is read from the book until it does."""

    verbs = grammar.VERBS
    untitled = UNTITLED
    house_rules = grammar.values.HOUSE_RULES
    bundled_games: Callable[[], list[str]] = staticmethod(grammar.bundled_games)

    def __init__(self, table: Table, site: Site, company: Company, seat: Seat, form: Form) -> None:
        self._table = table
        self.site, self.company, self.seat, self.form = site, company, seat, form
        self.is_keeper = seat.role == "keeper"

    @cached_property
    def choices(self) -> choosing.Choices:
        return choosing.choices(self._table.store)

    @cached_property
    def players(self) -> list[Person]:
        return [one for one in self.choices.moment.people if one.is_player]

    @cached_property
    def me(self) -> Person | None:
        return next((one for one in self.players if one.player == self.seat.player), None)

    def may_act_for(self, player: int | None) -> bool:
        return self.is_keeper or (player is not None and player == self.seat.player)

    @cached_property
    def everyone(self) -> list[Person]:
        """Each character, and each player who has none."""
        return [one for one in self.choices.moment.people if one.leads or not one.is_player]

    @cached_property
    def figures(self) -> list[Person]:
        """Whom this seat may roll for, with its own first."""
        mine = [one for one in self.everyone if self.may_act_for(one.player)]
        return sorted(mine, key=lambda one: (one.player or 0) != self.seat.player)

    @cached_property
    def figure(self) -> Person | None:
        chosen = (one for one in self.figures if one.name == self.form["who"])
        return next(chosen, next(iter(self.figures), None))

    def sheet_of(self, person: Person) -> PlayerStatus | CharacterStatus:
        status = self.choices.status
        sheets: list[PlayerStatus | CharacterStatus]
        sheets = [*status.players] if person.is_player else [*status.characters]
        return next(one for one in reversed(sheets) if one.name == person.name)

    @cached_property
    def consents(self) -> dict[int, tuple[str, bool | None]]:
        return choosing.consents(self._table.store)

    @cached_property
    def roll(self) -> AtHand:
        return choosing.roll(self._table.store, self.form.roll)

    @cached_property
    def words(self) -> str:
        return choosing.words_at(self._table.store, self.form.whole("position"))

    @cached_property
    def prospect(self) -> choosing.Prospect | str:
        try:
            return choosing.prospect(self._table.store, test_of(self.form))
        except Refused as refusal:
            return refusals.for_a_form(str(refusal))

    def link(self, kind: str, token: str = "") -> str:
        role: Role = "invite" if kind == "invite" else "spectator"
        return addresses.link(self.site.url, kind, token or self._table.links[role])

    def draw(self, name: str) -> str:
        if self.seat.role not in _VIEWS[_TEMPLATES[name]][0]:
            raise NotYours("That is not for this seat.")
        return pages.draw(_TEMPLATES[name], name, self)

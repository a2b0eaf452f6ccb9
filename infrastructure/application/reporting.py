"""A book's statistics."""

from rollbook.domain.moves.finding import player_in
from rollbook.domain.projections.results import Player
from rollbook.domain.statistics import fairness, tally
from rollbook.domain.statistics.figures import Stats, summary
from rollbook.domain.story.beats import Extent
from rollbook.domain.text import tidy
from rollbook.infrastructure.application.catching_up import projected
from rollbook.infrastructure.storage.store import Store


def stats(
    store: Store, player: str | None, extent: Extent, until: int | None, *, implied: bool = True
) -> Stats:
    with projected(store) as reading:
        campaign = reading.campaign(until)
        reading.require_played(extent.session, extent.scenes, until)
        whose = None if player is None else player_in(campaign, reading.read, tidy(player))
        scope = tally.Scope(whose, extent.session, extent.scenes, implied)
        return tally.stats(reading.rows(until), campaign, reading.read, scope)


def players(store: Store, until: int | None) -> list[Player]:
    return list(map(summary, stats(store, None, Extent(), until).players))


def fairness_tests(store: Store, until: int | None) -> list[fairness.FairnessTest]:
    with projected(store) as reading:
        campaign, rows = reading.campaign(until), reading.rows(until, dice=True)
        return fairness.fairness(rows, lambda player: campaign.name_of(player, reading.read))

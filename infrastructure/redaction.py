"""Erasing words, while every entry, die and receipt stays as it was."""

from collections import defaultdict
from typing import NamedTuple

from rollbook.domain import events as ev
from rollbook.domain.entry import scene_stream
from rollbook.domain.errors import Refused
from rollbook.domain.moves.finding import player_in
from rollbook.domain.moves.turn import Turn
from rollbook.domain.words import Words, folded, mentions
from rollbook.infrastructure.dice import SystemWorld
from rollbook.infrastructure.files import tidy
from rollbook.infrastructure.storage.snapshot import Snapshot
from rollbook.infrastructure.storage.store import Store


class Doomed(NamedTuple):
    position: int
    words: Words
    text: str


class Plan(NamedTuple):
    """What would be erased, to be shown before it is."""

    doomed: list[Doomed]
    forget: int | None = None
    name_was_erased: bool = False
    """If so, other lines could not be searched for it."""


def matching(snapshot: Snapshot, text: str) -> Plan:
    wanted = folded(tidy(text))
    if not wanted:
        raise Refused("Give some text to match.")
    doomed = [Doomed(*found) for found in snapshot.all_words() if wanted in folded(found[2])]
    if not doomed:
        raise Refused("No words in the book match that. Nothing was redacted.")
    return Plan(doomed)


def at_position(snapshot: Snapshot, position: int) -> Plan:
    page = next(snapshot.pages(snapshot.position(position) - 1, position))
    openings = page.openings.get(position)
    if not openings:
        raise Refused(
            f"Position {position} holds no words, or they are already erased. "
            "'rollbook log' shows the positions."
        )
    return Plan([Doomed(position, opening.commitment, opening.text) for opening in openings])


def forgetting(snapshot: Snapshot, name: str) -> Plan:
    """A player's names, characters and speech, the words on their rolls, and all that name them."""
    campaign = snapshot.campaign()
    player = player_in(campaign, snapshot.read, name)
    known_as = list(map(snapshot.read, campaign.player(player).names))
    names = mentions(filter(None, known_as))
    theirs: set[Words] = set()
    rolls = {
        (scene_stream(roll.scene), roll.roll)
        for scene in snapshot.rows()
        for roll in scene.rolls
        if roll.player == player
    }
    for _, entry in snapshot.entries():
        about = (entry.stream, getattr(entry.data, "roll", None))
        if getattr(entry.data, "player", None) == player or about in rolls:
            theirs.update(entry.data.commitments())
    # Another player may have a name that holds this one, as Ana Maria's holds Ana.
    spared = {
        other.names[-1] for number, other in enumerate(campaign.players, 1) if number != player
    }
    return Plan(
        [
            Doomed(position, words, text)
            for position, words, text in snapshot.all_words()
            if words in theirs or (words not in spared and names.search(text))
        ],
        forget=player,
        name_was_erased=None in known_as,
    )


def erase(store: Store, plan: Plan) -> None:
    """Append the redactions and delete their words together. `Store.purge` then clears up."""
    with store.writing() as writer:
        turn = Turn(writer.state(), SystemWorld(), writer.read)
        if plan.forget and not turn.campaign.player(plan.forget).forgotten:
            turn.emit(ev.PlayerForgotten(plan.forget))
        writer.lexicon.expect(doomed.words for doomed in plan.doomed)
        by_position = defaultdict(list)
        for doomed in plan.doomed:
            if writer.read(doomed.words) is not None:
                by_position[doomed.position].append(doomed.words)
        for position, erased in by_position.items():
            turn.emit(ev.WordsRedacted(position, tuple(erased)))
        writer.save(turn)

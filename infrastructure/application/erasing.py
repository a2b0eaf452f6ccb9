"""Erasing words, while every entry, die and receipt stays as it was."""

from collections import defaultdict
from typing import NamedTuple

from rollbook.domain.errors import Refused
from rollbook.domain.moves.finding import player_in
from rollbook.domain.moves.turn import Turn
from rollbook.domain.record import events as ev
from rollbook.domain.record.commitments import Words
from rollbook.domain.record.entry import decode, scene_stream
from rollbook.domain.record.merkle import Tree
from rollbook.domain.text import folded, mentions, tidy
from rollbook.infrastructure.storage.reading import Reading
from rollbook.infrastructure.storage.soundness import grows_from
from rollbook.infrastructure.storage.store import Store
from rollbook.infrastructure.storage.writing import Writing
from rollbook.infrastructure.world import SystemWorld


class Doomed(NamedTuple):
    position: int
    words: Words
    text: str


class Plan(NamedTuple):
    """What would be erased, to be shown before it is."""

    made_from: Tree
    doomed: list[Doomed]
    forget: int | None = None
    name_was_erased: bool = False
    """If so, other lines could not be searched for it."""


def matching(reading: Reading, text: str) -> Plan:
    wanted = folded(tidy(text))
    if not wanted:
        raise Refused("Give some text to match.")
    reading.require_sound_storage()
    doomed = [Doomed(*found) for found in reading.all_words() if wanted in folded(found[2])]
    if not doomed:
        raise Refused("No words in the book match that. Nothing was redacted.")
    return Plan(reading.tree, doomed)


def at_position(reading: Reading, position: int) -> Plan:
    batch = next(reading.batches(reading.position(position) - 1, position))
    openings = batch.openings.get(position)
    if not openings:
        raise Refused(
            f"Position {position} holds no words, or they are already erased. "
            "'rollbook log' shows the positions."
        )
    return Plan(reading.tree, [Doomed(position, one.commitment, one.text) for one in openings])


def forgetting(reading: Reading, name: str) -> Plan:
    """A player's names, characters and speech, the words on their rolls, and all that name them."""
    campaign = reading.campaign()
    player = player_in(campaign, reading.read, name)
    known_as = list(map(reading.read, campaign.player(player).names))
    names = mentions(filter(None, known_as))
    theirs: set[Words] = set()
    rolls = {
        (scene_stream(roll.scene), roll.roll)
        for scene in reading.rows()
        for roll in scene.rolls
        if roll.player == player
    }
    for _, entry in reading.entries():
        about = (entry.stream, getattr(entry.data, "roll", None))
        if getattr(entry.data, "player", None) == player or about in rolls:
            theirs.update(entry.data.commitments())
    # Another player may have a name that holds this one, as Ana Maria's holds Ana.
    spared = {
        other.names[-1] for number, other in enumerate(campaign.players, 1) if number != player
    }
    return Plan(
        reading.tree,
        [
            Doomed(position, words, text)
            for position, words, text in reading.all_words()
            if words in theirs or (words not in spared and names.search(text))
        ],
        forget=player,
        name_was_erased=None in known_as,
    )


def erase(store: Store, plan: Plan) -> int:
    """Append the redactions and delete their words together. `Store.purge` then clears up.

    Gives how many texts were erased: another program may have erased some since the plan.
    """
    with store.writing() as writing:
        writing.require_sound_storage()
        turn = Turn(writing.state(), SystemWorld(), writing.read)
        _require_same_record(writing, plan)
        if plan.forget and not turn.campaign.player(plan.forget).forgotten:
            turn.emit(ev.PlayerForgotten(plan.forget))
        doomed = {(one.position, one.words) for one in plan.doomed}
        by_position = defaultdict(list)
        for position, words, _ in writing.all_words():
            if (position, words) in doomed:
                by_position[position].append(words)
        for position, erased in by_position.items():
            [batch] = writing.batches(position - 1, position)
            if not set(erased) <= {
                w for raw in batch.entries for w in decode(raw).data.commitments()
            }:
                raise store.database.damaged(f"the words at position {position} are not its own")
            turn.emit(ev.WordsRedacted(position, tuple(erased)))
        writing.save(turn)
        if any(found[:2] in doomed for found in writing.all_words()):
            raise store.database.damaged("words could not be taken out of it")
    return sum(map(len, by_position.values()))


def _require_same_record(writing: Writing, plan: Plan) -> None:
    if not grows_from(writing.connection, writing.tree, plan.made_from):
        raise Refused("The book was restored or replaced just now. Nothing was erased: try again.")

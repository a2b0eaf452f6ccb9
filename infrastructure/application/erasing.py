"""Erasing words, while every entry, die and receipt stays as it was."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from rollbook.domain import commands as cmd
from rollbook.domain.errors import BookError, Refused, WrongOptions
from rollbook.domain.moves.actors import KEEPER
from rollbook.domain.moves.finding import player_in
from rollbook.domain.record import events as ev
from rollbook.domain.record.commitments import Words
from rollbook.domain.record.entry import decode, scene_number, scene_stream
from rollbook.domain.record.merkle import Tree
from rollbook.domain.state.campaign import Campaign
from rollbook.domain.text import folded, mentions, tidy
from rollbook.infrastructure.application.recording import perform
from rollbook.infrastructure.files.drafts import sweep
from rollbook.infrastructure.storage import seats
from rollbook.infrastructure.storage.database import NOTHING_CHANGED
from rollbook.infrastructure.storage.reading import Reading
from rollbook.infrastructure.storage.soundness import grows_from
from rollbook.infrastructure.storage.store import Store
from rollbook.infrastructure.storage.writing import Writing


@dataclass(frozen=True, slots=True)
class ErasedText:
    position: int
    text: str


@dataclass(frozen=True, slots=True)
class Erasure:
    """What would be erased, or was."""

    texts: list[ErasedText]
    name_was_erased: bool
    """Whether a forgotten player's name was gone already, so that it could not be searched for."""


class Doomed(NamedTuple):
    position: int
    words: Words
    text: str


class Doom(NamedTuple):
    """What is to be erased, worked out before the lock is taken."""

    made_from: Tree
    doomed: list[Doomed]
    forget: int | None = None
    name_was_erased: bool = False

    @property
    def erasure(self) -> Erasure:
        texts = [ErasedText(one.position, one.text) for one in self.doomed]
        return Erasure(texts, self.name_was_erased)


def redacting(store: Store, position: int | None, text: str | None) -> Doom:
    if (position is None) == (text is None):
        raise WrongOptions("Give a POSITION or --matching TEXT, and not both.")
    with store.reading() as reading:
        return (
            _matching(reading, text or "") if position is None else _at_position(reading, position)
        )


def forgetting(store: Store, name: str) -> Doom:
    with store.reading() as reading:
        return _of_player(reading, name)


def _matching(reading: Reading, text: str) -> Doom:
    wanted = folded(tidy(text))
    if not wanted:
        raise Refused("Give some text to match.")
    reading.require_sound_storage()
    matching = {
        words for _, words, said in reading.all_words() if wanted in folded(said).replace("\n", " ")
    }
    if not matching:
        raise Refused("No words in the book match that. Nothing was redacted.")
    return Doom(reading.tree, _every_version(reading, matching))


def _at_position(reading: Reading, position: int) -> Doom:
    batch = next(reading.batches(reading.position(position) - 1, position))
    openings = batch.openings.get(position)
    if not openings:
        raise Refused(
            f"Position {position} holds no words, or they are already erased. "
            "'rollbook log' shows the positions."
        )
    if isinstance(tag := decode(batch.entries[0]).data, ev.Tagged):
        # Without its key, the tag would fall back to an earlier value.
        openings = [one for one in openings if one.commitment == tag.value] or openings
    here = {one.commitment for one in openings}
    if _with_every_version(reading.campaign(), here) == here:
        return Doom(reading.tree, [Doomed(position, one.commitment, one.text) for one in openings])
    return Doom(reading.tree, _every_version(reading, here))


def _every_version(reading: Reading, words: set[Words]) -> list[Doomed]:
    versions = _with_every_version(reading.campaign(), words)
    return [Doomed(*one) for one in reading.all_words() if one[1] in versions]


def _with_every_version(campaign: Campaign, words: set[Words]) -> set[Words]:
    wordings = ({first, *later} for first, later in campaign.reworded.items())
    return words.union(*(versions for versions in wordings if versions & words))


def _of_player(reading: Reading, name: str) -> Doom:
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
    authors = seats.authors(reading)
    for position, entry in reading.entries():
        about = (entry.stream, getattr(entry.data, "roll", None))
        narrated = isinstance(entry.data, ev.Narrated) and authors.get(position) == player
        if player in entry.data.players() or about in rolls or narrated:
            theirs.update(entry.data.commitments())
    theirs |= {ev.roll_key(f"{scene_number(stream)}.{roll}") for stream, roll in rolls}
    # Another player may have a name that holds this one, as Ana Maria's holds Ana.
    spared = {
        other.names[-1] for number, other in enumerate(campaign.players, 1) if number != player
    }
    theirs |= {words for _, words, text in reading.all_words() if names.search(text)} - spared
    return Doom(
        reading.tree,
        _every_version(reading, theirs),
        forget=player,
        name_was_erased=None in known_as,
    )


def erase(store: Store, plan: Doom) -> Erasure:
    """Append the redactions and delete their words together. `purge` then clears up.

    Gives what was erased, since another program may have got to some first.
    """
    with store.writing() as writing:
        writing.require_sound_storage()
        _require_same_record(writing, plan)
        commands: list[cmd.Command] = [cmd.Forget(plan.forget)] if plan.forget else []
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
            commands.append(cmd.Redact(position, tuple(erased)))
        perform(writing, KEEPER, commands, "bulk")
        if plan.forget:
            seats.unseat(writing, plan.forget)
        if any(found[:2] in doomed for found in writing.all_words()):
            raise store.database.damaged("words could not be taken out of it")
    gone = [one for one in plan.doomed if one.words in by_position.get(one.position, ())]
    return plan._replace(doomed=gone).erasure


def _require_same_record(writing: Writing, plan: Doom) -> None:
    if not grows_from(writing.connection, writing.tree, plan.made_from):
        raise Refused("The book was restored or replaced just now. Nothing was erased: try again.")


def purge(store: Store) -> None:
    """Clear redacted words out of freed space, or say why they may still be there."""
    sweep(Path())
    with store.reading() as reading:
        unpurged = reading.unpurged()
    if not unpurged:
        return
    try:
        store.database.purge()
        with store.writing() as writing:
            writing.mark_purged(unpurged)
    except BookError as error:
        raise BookError(
            "The words are out of the record, but are not purged from its storage yet. "
            f"{str(error).replace(f' {NOTHING_CHANGED}', '')} Finish with 'rollbook purge'."
        ) from None

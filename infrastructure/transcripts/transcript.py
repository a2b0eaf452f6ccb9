"""Gathers what any format needs from a book."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from rollbook.domain.projections.story import Beat, Depth, Extent, with_hindsight
from rollbook.domain.projections.teller import Teller
from rollbook.domain.receipt import Receipt
from rollbook.domain.state import Replay
from rollbook.domain.words import Reader, shown
from rollbook.infrastructure.storage.snapshot import Snapshot


class Transcript(NamedTuple):
    beats: list[Beat]
    depth: Depth
    receipt: Receipt

    @property
    def title(self) -> str:
        return self.beats[0].words

    @property
    def how_to_check(self) -> str:
        return (
            f"This receipt covers the campaign's first {self.receipt.size:,} events. A transcript "
            "proves nothing by itself. To check the record behind it, ask the keeper for the "
            "archive and run this, adding any receipts that you kept:"
        )

    @property
    def command(self) -> str:
        return f"rollbook verify ARCHIVE --receipt {self.receipt}"


def reader_for(snapshot: Snapshot, *, pseudonyms: bool) -> Reader:
    if not pseudonyms:
        return snapshot.read
    return snapshot.campaign().under_pseudonyms(snapshot.read, "Player {}".format)


def story(
    snapshot: Snapshot, read: Reader, extent: Extent, until: int | None = None
) -> Iterator[Beat]:
    """The record told again in order, under its latest title."""
    snapshot.require_played(extent.session, extent.scenes, until)
    title = shown(read, snapshot.campaign(until).title)
    teller, select = Teller(Replay(), read), extent.selector()
    for position, entry in snapshot.entries(until):
        for beat in teller.tell(position, entry):
            yield from select(replace(beat, words=title) if beat.kind == "campaign" else beat)


def transcript_of(snapshot: Snapshot, read: Reader, extent: Extent, depth: Depth) -> Transcript:
    beats = with_hindsight(list(story(snapshot, read, extent)), depth)
    return Transcript(beats, depth, snapshot.receipt())

"""The story of a book, or of a part of it."""

from collections.abc import Iterator

from msgspec.structs import replace

from rollbook.domain.record.commitments import Reader, shown
from rollbook.domain.state.play import Replay
from rollbook.domain.story.beats import Beat, Depth, Extent, with_hindsight
from rollbook.domain.story.scene_teller import Teller
from rollbook.infrastructure.formats.transcripts.transcript import Transcript
from rollbook.infrastructure.storage.reading import Reading


def reader_for(reading: Reading, *, pseudonyms: bool) -> Reader:
    if not pseudonyms:
        return reading.read
    return reading.campaign().under_pseudonyms(reading.read, "Player {}".format)


def story(
    reading: Reading, read: Reader, extent: Extent, until: int | None = None
) -> Iterator[Beat]:
    """The record told again in order, under its latest title."""
    reading.require_played(extent.session, extent.scenes, until)
    title = shown(read, reading.campaign(until).title)
    teller, select = Teller(Replay(), read), extent.selector()
    for position, entry in reading.entries(until):
        for beat in teller.tell(position, entry):
            yield from select(replace(beat, words=title) if beat.kind == "campaign" else beat)


def transcript_of(reading: Reading, read: Reader, extent: Extent, depth: Depth) -> Transcript:
    beats = with_hindsight(list(story(reading, read, extent)), depth)
    return Transcript(beats, depth, reading.receipt())

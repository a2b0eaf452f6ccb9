"""The story as plain text, which the terminal also uses."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from rollbook.domain.story import wording
from rollbook.domain.story.beats import Beat
from rollbook.domain.text import printable

if TYPE_CHECKING:
    from rollbook.infrastructure.formats.transcripts.transcript import Transcript

GUTTER = 7
UNDERLINES = {"campaign": "#", "session": "=", "scene": "-"}


def moment(milliseconds: int) -> datetime:
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=milliseconds)


def plain(beat: Beat) -> str:
    """One beat on one line."""
    if beat.kind == "throw" and beat.view:
        return wording.result_line(beat.view)
    dice = f"{wording.dice_text(beat.dice)} " if beat.dice else ""
    return printable(dice + beat.sentence + (f" ({beat.date})" if beat.date else ""))


def provenance(beat: Beat) -> str:
    """What the audit depth adds: the position, the time, and where any dice came from."""
    dice = beat.view.dice if beat.view and beat.kind == "throw" else beat.dice
    facts = (
        f"#{beat.position}",
        f"{moment(beat.time):%Y-%m-%d %H:%M:%S}Z",
        wording.sources_of(dice),
    )
    return ", ".join(filter(None, facts))


class Layout:
    """Sets beats under their roll's id, which is repeated whenever the roll changes."""

    def __init__(self) -> None:
        self._roll: str | None = None
        self._started = False

    def place(self, beat: Beat) -> tuple[bool, str]:
        """Whether a blank line goes before the beat, and what goes in its gutter."""
        changed = beat.roll != self._roll
        gap = self._started and (changed or beat.kind in UNDERLINES)
        self._roll, self._started = beat.roll, True
        return gap, (f"{beat.roll} " if changed else "").ljust(GUTTER) if beat.roll else ""


def render(transcript: "Transcript") -> Iterator[str]:
    layout = Layout()
    for beat in transcript.beats:
        gap, gutter = layout.place(beat)
        line = plain(beat) + " (struck)" * beat.struck
        audit = f"  [{provenance(beat)}]" if transcript.depth == "audit" else ""
        yield "\n" * gap + f"{gutter}{line}{audit}\n"
        if beat.kind in UNDERLINES:
            yield UNDERLINES[beat.kind] * min(len(line), 80) + "\n"
    yield f"\nReceipt: {transcript.receipt}\n{transcript.how_to_check}\n  {transcript.command}\n"

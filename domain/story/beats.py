"""The story model: what replay, the prompt and every transcript format render."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from rollbook.domain.record.events import Source
from rollbook.domain.rules.oracle import Answer
from rollbook.domain.state.roll import Kind

Depth = Literal["story", "play", "audit"]
BeatKind = Literal[
    "campaign",
    "session",
    "scene",
    "narration",
    "speech",
    "note",
    "procedure",
    "intent",
    "throw",
    "choice",
    "consequence",
    "table",
    "correction",
    "ledger",
]
"""`procedure` is about rules and dice, not the tale. `ledger` is for the audit depth alone."""
HEADINGS: tuple[BeatKind, ...] = ("campaign", "session", "scene")


class ShownDie(Struct, frozen=True):
    face: int
    sides: int
    source: Source
    role: Literal["counted", "margin"] = "counted"
    """In a test that succeeded: made the target, or was left over."""
    added: bool = False
    """Pushed for or bought."""


class Chance(Struct, frozen=True):
    label: str
    outcome: str
    chance: Fraction


class RollView(Struct, frozen=True):
    """A roll at one moment of the story."""

    kind: Kind
    player: int
    who: str
    dice: tuple[ShownDie, ...]
    total: int
    outcome: str | None
    verdict: str
    mos: int | None
    open: bool
    void: bool
    likely: Answer | None
    follows: str | None
    offer: str = ""
    """While the roll is open, what the player may do, with its chances in `odds`."""
    odds: tuple[Chance, ...] = ()


class Beat(Struct, frozen=True):
    """One step of the story. It reads `who says words tail`, and any of them may be empty.

    Each may hold users' text, so a renderer escapes all four.
    """

    kind: BeatKind
    says: str = ""
    words: str = ""
    who: str = ""
    tail: str = ""
    view: RollView | None = None
    dice: tuple[ShownDie, ...] = ()
    """Dice thrown on a table, and the table's name."""
    table: str = ""
    roll: str | None = None
    date: str | None = None
    line: int | None = None
    """The version of the line that this beat tells or, in a correction, strikes."""
    contest: str | None = None
    """Which contest's result this is. A later beat about the same one replaces it."""
    position: int = 0
    time: int = 0
    session: int = 0
    scene: int | None = None
    struck: bool = False
    closes_session: bool = False

    @property
    def lines(self) -> list[str]:
        """The words, line by line. Only prose has breaks: in other text they are escaped."""
        return self.words.split("\n") if self.kind in ("narration", "speech") else [self.words]

    @property
    def sentence(self) -> str:
        joint = "" if self.says.startswith(":") else " "
        lead = joint.join(filter(None, (self.who, self.says)))
        return " ".join(filter(None, (lead, self.words, self.tail)))


class Extent(Struct, frozen=True):
    """A part of the story: all of it, one session, or a range of scenes."""

    session: int | None = None
    scenes: range | None = None

    def selector(self) -> Callable[[Beat], Iterable[Beat]]:
        """A filter for beats in order. A scene brings its session's heading and its corrections."""
        heading: list[Beat] = []
        scenes_told: set[int] = set()

        def select(beat: Beat) -> Iterable[Beat]:
            if beat.kind == "campaign" or beat.scene in scenes_told:
                return [beat]
            if self.session not in (None, beat.session):
                return []
            if self.scenes is not None:
                if beat.kind == "session":
                    heading[:] = [beat]
                if beat.scene is None or beat.scene not in self.scenes:
                    return []
            if beat.kind == "scene" and beat.scene:
                scenes_told.add(beat.scene)
            told, heading[:] = [*heading, beat], []
            return told

        return select


def without_empty_sessions(beats: Iterable[Beat]) -> Iterator[Beat]:
    """Leave out each session that ended with nothing in it but untitled scenes."""
    held: list[Beat] = []
    for beat in beats:
        if beat.kind == "session":
            held = [beat]
        elif held and (beat.kind == "ledger" or (beat.kind == "scene" and not beat.words)):
            held = [] if beat.closes_session else [*held, beat]
        else:
            yield from (*held, beat)
            held = []
    yield from held


def with_hindsight(beats: list[Beat], depth: Depth) -> list[Beat]:
    """Mark what was later voided or struck. The story depth keeps only what stood in the end."""
    final = {beat.roll: beat.view for beat in beats if beat.view}
    struck = {(beat.scene, beat.line) for beat in beats if beat.kind == "correction" and beat.line}
    results = {beat.contest: beat for beat in beats}
    told = []
    for beat in beats:
        view = final.get(beat.roll)
        gone = beat.kind != "correction" and bool(
            beat.struck
            or (view and view.void)
            or (beat.scene, beat.line) in struck
            or (beat.contest and results[beat.contest] is not beat)
        )
        if depth != "story":
            if depth == "audit" or beat.kind != "ledger":
                told.append(replace(beat, struck=True) if gone else beat)
        elif gone or beat.kind in ("ledger", "procedure", "correction", "throw", "choice"):
            continue
        elif beat.kind == "intent" and view:
            who = beat.who if beat.view and beat.view.player == view.player else view.who
            told.append(
                replace(beat, who=who, view=view, tail=view.verdict and f"({view.verdict})")
            )
        else:
            told.append(replace(beat, dice=()))
    return told if depth == "audit" else _without_stray_sessions(told)


def _without_stray_sessions(beats: list[Beat]) -> list[Beat]:
    """An untitled one in which nothing stands was started by a stray line, and is left out."""
    struck = {(beat.scene, beat.line, beat.roll) for beat in beats if beat.struck}
    stray = {beat.session for beat in beats if beat.kind == "session" and not beat.words}
    stray -= {
        beat.session
        for beat in beats
        if beat.words or beat.kind not in HEADINGS
        if (beat.scene, beat.line, beat.roll) not in struck
    }
    return [beat for beat in beats if beat.session not in stray]

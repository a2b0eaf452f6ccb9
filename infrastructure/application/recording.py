"""Recording: take the lock, make the moves, commit, and only then tell what happened."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from rollbook.domain.errors import Refused
from rollbook.domain.laws.dice import awaits_call
from rollbook.domain.moves.finding import by_id
from rollbook.domain.moves.structure import start_campaign
from rollbook.domain.moves.turn import Rehearsal, Turn
from rollbook.domain.projections.results import Results, Roll
from rollbook.domain.projections.rows import roll_row
from rollbook.domain.record import events as ev
from rollbook.domain.state.play import Replay
from rollbook.domain.story.beats import Beat
from rollbook.domain.story.scene_teller import Teller
from rollbook.infrastructure.formats.lines.script import Step, located
from rollbook.infrastructure.formats.lines.values import roll_id
from rollbook.infrastructure.formats.transcripts.text import plain
from rollbook.infrastructure.storage.store import Store
from rollbook.infrastructure.storage.writing import Writing
from rollbook.infrastructure.world import SystemWorld

UNTITLED = "Untitled campaign"
_RESTORED = (
    "The book was restored or replaced while it was open, and now lacks some of what was shown "
    "before. Look at its status."
)
_WORTH_A_RECEIPT = (ev.SessionEnded, ev.SealCommitted, ev.NonceSupplied)


@dataclass(frozen=True, slots=True)
class Recorded:
    """What some lines added to the book. By the time that you hold this, it is committed."""

    events: int
    rolls: list[Roll]
    """The rolls that the lines began or changed, as they now stand."""
    hints: list[str]
    receipt: str
    _beats: list[Beat] = field(repr=False)
    _receipt_is_due: bool = field(repr=False)
    _created: bool = field(repr=False)

    @property
    def story(self) -> list[str]:
        """What happened, as plain lines of text."""
        return [plain(beat) for beat in self._beats if beat.kind != "ledger"]


def blank_rehearsal(title: str = UNTITLED) -> Rehearsal:
    """A campaign in memory, to try moves on without touching any book."""
    rehearsal = Rehearsal(Replay(), SystemWorld(), lambda words: None)
    start_campaign(rehearsal, title)
    return rehearsal


def start(store: Store, title: str, steps: Sequence[Step] = ()) -> None:
    blank_rehearsal(title)
    with store.writing(create=True) as writing:
        if writing.tree.size:
            raise Refused(f"{store.name} already holds a campaign, and is never overwritten.")
        _record_in(writing, steps, False, title)


def record(
    store: Store, steps: Sequence[Step], *, live: bool = False, title: str | None = None
) -> Recorded:
    """Record every step or none. With a title, a missing book is created.

    A live step stands alone and is checked before its die is thrown. A script is rehearsed
    first, because a later line's refusal could otherwise give away an earlier line's die.
    """
    if title and not store.exists():
        _make(blank_rehearsal(title), steps)
    try:
        with store.writing(create=bool(title)) as writing:
            recorded = _record_in(writing, steps, live, title)
    except Refused as refusal:
        refusal.lines += (_RESTORED,) if store.was_restored else ()
        raise
    if store.was_restored and recorded.events:
        store.was_restored = False
        recorded.hints.insert(0, _RESTORED)
    return recorded


def _record_in(writing: Writing, steps: Sequence[Step], live: bool, title: str | None) -> Recorded:
    world = SystemWorld()
    created = writing.tree.size == 0

    def perform(turn: Turn) -> list[Beat]:
        beats: list[Beat] = []
        teller, before = Teller(turn.state, turn.read), writing.tree.size
        turn.apply = lambda entry: beats.extend(teller.tell(before + len(turn.entries), entry))
        turn.task_names.expect = writing.lexicon.expect
        if created:
            start_campaign(turn, title or UNTITLED)
        _make(turn, steps)
        return beats

    if live:
        turn = Turn(writing.state(), world, writing.read, live=True)
    else:
        turn = Rehearsal(writing.state(), world, writing.read)
    beats = perform(turn)
    if isinstance(turn, Rehearsal) and turn.stood_in:
        writing.aggregates.forget_cached()
        turn = Turn(writing.state(), world, writing.read)
        beats = perform(turn)
    writing.save(turn)
    due = any(isinstance(entry.data, _WORTH_A_RECEIPT) for entry in turn.entries)
    due |= bool(turn.entries) and awaits_call(turn.state)
    rolls, receipt = _rolls_told(turn, beats), str(writing.receipt())
    return Recorded(len(turn.entries), rolls, turn.hints, receipt, beats, due, created)


def _rolls_told(turn: Turn, beats: list[Beat]) -> list[Roll]:
    results = Results(turn.campaign, turn.read)
    ids = dict.fromkeys(roll_id(beat.roll) for beat in beats if beat.roll)
    return [results.roll(roll_row(*by_id(turn, one))) for one in ids]


def _make(turn: Turn, steps: Sequence[Step]) -> None:
    for place, move in steps:
        with located(place):
            move(turn)

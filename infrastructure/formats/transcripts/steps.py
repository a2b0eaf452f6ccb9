"""Beats as a page holds them: in reading order, each with its span in the running replay."""

from bisect import bisect_left
from collections import defaultdict
from itertools import groupby
from typing import NamedTuple

from rollbook.domain.story.beats import HEADINGS, Beat, RollView

TOTALS = ("Strong", "Weak", "Miss", "Pushes", "MoS")


class Step(NamedTuple):
    beat: Beat
    start: int
    """The step of the replay at which it appears."""
    anchor: str


class Run(NamedTuple):
    """A roll's card, or the steps between two cards."""

    roll: str | None
    steps: list[Step]

    @property
    def outcome(self) -> str:
        views = [step.beat.view for step in self.steps if step.beat.view and not step.beat.until]
        return "void" if self.steps[0].beat.struck else views[-1].outcome or ""


class Section(NamedTuple):
    heading: Step
    runs: list[Run]


class Timeline:
    def __init__(self, beats: list[Beat]) -> None:
        self._beats = beats
        self.played = sorted((b for b in beats if not b.since), key=lambda beat: beat.position)
        """In the order that the table saw them."""
        self._positions = [beat.position for beat in self.played]
        self.rolls = {beat.roll for beat in beats if beat.kind == "intent"}

    def step_at(self, position: int) -> int:
        return bisect_left(self._positions, position)

    def sections(self) -> list[Section]:
        numbers = {id(beat): number for number, beat in enumerate(self.played)}
        corrections = {b.position: b for b in (*self._beats, *self.played) if b.change}
        grouped: list[list[Step]] = []
        for beat in self._beats:
            if beat.kind in HEADINGS:
                grouped.append([])
            start = self.step_at(beat.since) if beat.since else numbers[id(beat)]
            anchor = f"correction-{beat.position}" if corrections.get(beat.position) is beat else ""
            grouped[-1].append(Step(beat, start, anchor))
        return [
            Section(heading, [Run(roll, list(run)) for roll, run in groupby(steps, _roll_of)])
            for heading, *steps in grouped
        ]

    def running_totals(self) -> dict[str, list[list[int]]]:
        """For each roller, every step that changed their totals, followed by those totals."""
        history: dict[str, list[list[int]]] = defaultdict(lambda: [[0] * (1 + len(TOTALS))])
        standing: dict[str | None, RollView] = {}
        for step, beat in enumerate(self.played):
            roll = beat.roll or beat.about
            if beat.view is None or roll not in self.rolls:
                continue
            for view, sign in ((standing.get(roll), -1), (beat.view, 1)):
                if view:
                    totals = history[view.who][-1][1:]
                    now = [one + sign * add for one, add in zip(totals, _adds(view), strict=True)]
                    if now != totals:
                        history[view.who].append([step, *now])
            standing[roll] = beat.view
        return history


def _roll_of(step: Step) -> str | None:
    return step.beat.roll


def _adds(view: RollView) -> tuple[int, ...]:
    """What a roll adds to each of the running totals, once it is closed and unless it is void."""
    if view.open or view.void:
        return (0,) * len(TOTALS)
    hits = [int(view.outcome == outcome) for outcome in ("strong_hit", "weak_hit", "miss")]
    return (*hits, 0 if view.kind == "test" else len(view.dice) - 1, view.mos or 0)

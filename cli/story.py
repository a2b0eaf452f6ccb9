"""Tells beats in a terminal, for replay and as each line is recorded."""

from typing import TYPE_CHECKING, Any

from rollbook.cli import terminal
from rollbook.domain.story import wording
from rollbook.domain.story.beats import Beat
from rollbook.infrastructure.formats.transcripts.text import GUTTER, UNDERLINES, Layout, plain

if TYPE_CHECKING:
    from rollbook.infrastructure.application.recording import Recorded

OUTCOME_COLOURS: dict[str | None, str] = {
    "strong_hit": "green",
    "success": "green",
    "weak_hit": "yellow",
    "miss": "red",
    "misfortune": "red",
    "failure": "red",
}
_STYLES: dict[str, dict[str, Any]] = {
    "note": {"dim": True},
    "procedure": {"dim": True},
    "intent": {"bold": True},
    "correction": {"fg": "magenta"},
}


class Narrator:
    def __init__(self, *, odds: bool = False) -> None:
        self.odds = odds
        self._layout = Layout()

    def tell(self, beat: Beat) -> None:
        if beat.kind == "ledger":
            return
        gap, gutter = self._layout.place(beat)
        if gap:
            terminal.say()
        line = plain(beat)
        if beat.kind in UNDERLINES:
            terminal.say(line, bold=True, fg="cyan")
            terminal.say(UNDERLINES[beat.kind] * min(len(line), terminal.width()), fg="cyan")
        elif beat.kind == "throw" and beat.view:
            terminal.say(line, gutter, fg=OUTCOME_COLOURS.get(beat.view.outcome, "cyan"))
        else:
            terminal.say(line, gutter, **_STYLES.get(beat.kind, {}))

    def tell_recorded(self, recorded: "Recorded") -> None:
        """What was just recorded, the odds of rolls that it left open, and any receipt due."""
        self._layout = Layout()
        latest = {beat.roll: beat for beat in recorded._beats if beat.view}
        for beat in recorded._beats:
            self.tell(beat)
            if self.odds and beat.view and beat.view.odds and latest[beat.roll] is beat:
                terminal.say(wording.odds_line(beat.view), " " * GUTTER, dim=True)
        for hint in recorded.hints:
            terminal.note(hint, fg="yellow")
        if recorded._receipt_is_due:
            terminal.say()
            terminal.say("Receipt, for the group chat:", bold=True)
            terminal.say(recorded.receipt)

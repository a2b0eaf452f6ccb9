"""Tells the story in a terminal, for replay and as each line is recorded."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from rollbook.cli import terminal
from rollbook.domain.story.passages import GUTTER, RUNS_ON, UNDERLINES, Layout, Passage

if TYPE_CHECKING:
    from rollbook import Recorded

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
        self._odds = odds
        self._layout = Layout()

    def tell(self, told: Passage) -> None:
        if told.kind == "ledger":
            return
        gap, gutter = self._layout.place(told)
        if gap:
            terminal.say()
        if told.kind in UNDERLINES:
            terminal.say(told.text, bold=True, fg="cyan")
            terminal.say(UNDERLINES[told.kind] * min(len(told.text), terminal.width()), fg="cyan")
        elif told.kind == "throw":
            terminal.say(told.text, gutter, fg=OUTCOME_COLOURS.get(told.outcome, "cyan"))
        else:
            first, *more = told.text.split(f"\n{RUNS_ON}")
            terminal.say(first, gutter, **_STYLES.get(told.kind, {}))
            for line in more:
                terminal.say(line, RUNS_ON)

    def tell_all(self, passages: Iterable[Passage]) -> None:
        for told in passages:
            self.tell(told)

    def tell_recorded(self, recorded: "Recorded") -> None:
        """What was just recorded, the odds of rolls that it left open, and any receipt due."""
        for told in recorded.passages:
            self.tell(told)
            if self._odds and told.odds:
                terminal.say(told.odds, " " * GUTTER, dim=True)
        for hint in recorded.hints:
            terminal.note(hint, fg="yellow")
        if recorded.receipt_due:
            terminal.say()
            terminal.say("Receipt, for the group chat:", bold=True)
            terminal.say(recorded.receipt)

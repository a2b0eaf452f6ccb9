"""Exact chances, each beside its percentage."""

from collections.abc import Mapping
from fractions import Fraction

from rollbook.cli import terminal
from rollbook.cli.reports.drawing import bar, heading, table
from rollbook.domain.rules import aurora, odds
from rollbook.domain.story.wording import percent

_OUTCOMES = ("Strong Hit", "Weak Hit", "Miss")


def _cells(chances: odds.PushChances) -> list[str]:
    return [f"{percent(chance):>4}  {chance}" for chance in chances.values()]


def show_push_odds(
    from_total: Mapping[int, odds.PushChances], policies: Mapping[tuple[int, ...], odds.PushChances]
) -> None:
    heading("One push")
    table(("From", *_OUTCOMES), [(str(total), *_cells(of)) for total, of in from_total.items()])
    terminal.say()
    heading("A whole roll")
    rows = [(", ".join(map(str, on)) or "never", *_cells(of)) for on, of in policies.items()]
    table(("Pushing on", *_OUTCOMES), rows)
    terminal.say()
    terminal.say(
        "For the Oracle, read these as the unlikely answer, the likely one, and Misfortune."
    )


def show_margins(title: str, margins: odds.Margins) -> None:
    def row(label: str, chance: Fraction) -> tuple[str, ...]:
        return label, bar(float(chance), 20), percent(chance), str(chance)

    heading(title)
    success = odds.success(margins)
    rows = [row("Success", success), row("Failure", 1 - success)]
    rows += [row(f"MoS {mos}, {aurora.mos_name(mos)}", chance) for mos, chance in margins.items()]
    table(("", "", ">Chance", "Exactly"), rows)

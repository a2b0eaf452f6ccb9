"""Tables and bars. Cells are `Text`, so that nothing a player typed is read as markup."""

import sys
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from rollbook.cli import terminal
from rollbook.domain.text import printable

_UNBOUNDED = 10_000


def heading(text: str) -> None:
    terminal.say(text, bold=True, fg="cyan")


def table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """A column whose name starts with '>' is set to the right."""
    drawn = Table(box=None, pad_edge=False, header_style="dim", show_header=any(columns))
    for column in columns:
        right = column.startswith(">")
        drawn.add_column(
            Text(column.lstrip(">")), justify="right" if right else "left", overflow="fold"
        )
    for row in rows:
        drawn.add_row(*(Text(printable(cell)) for cell in row))
    console = Console(
        width=None if sys.stdout.isatty() else _UNBOUNDED,
        color_system="standard" if terminal.colourful(sys.stdout) else None,
    )
    with console.capture() as captured:
        console.print(drawn)
    for line in captured.get().splitlines():
        terminal.write(f"{line.rstrip()}\n")


def bar(share: float, length: int = 10) -> str:
    full, empty = "█░" if (sys.stdout.encoding or "").lower() == "utf-8" else "#."
    filled = round(share * length)
    return full * filled + empty * (length - filled)

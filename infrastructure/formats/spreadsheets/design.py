"""A row's cells about a study. One that cannot be read is named, and never stops its roll."""

import re
from typing import NamedTuple

from rollbook.domain import limits
from rollbook.domain.text import excerpt
from rollbook.infrastructure.formats.spreadsheets import words
from rollbook.infrastructure.formats.spreadsheets.walking import Line

_ERROR = re.compile("#(N/A|DIV/0!|NAME[?]|(NULL|NUM|REF|VALUE)!)")
_FLAGS = {word: answer == "yes" for word, answer in words.ANSWERS.items()}
_FLAGS |= {"1": True, "1.0": True, "0": False, "0.0": False}
_ANSWERS = {
    "consent": _FLAGS | {"given": True, "withdrawn": False, "refused": False, "declined": False},
    "stakes_before": _FLAGS | {"before": True, "after": False},
    "odds_shown": _FLAGS | {"shown": True, "on": True, "hidden": False, "off": False},
}


class Design(NamedTuple):
    participant: str
    consent: bool | None
    stakes: str
    stakes_before: bool | None
    odds_shown: bool | None
    tags: dict[str, str]
    """Those whose cells are not empty. An empty value takes its tag off."""


def read_design(line: Line, notices: list[str]) -> Design:
    def text(field: str, limit: int = limits.NAME) -> str:
        cell = str(line.cell.get(field, ""))
        if len(cell) > limit or "\x00" in cell:
            notices.append(
                f"{line.place}: The {field} was left out: it is not text of up to {limit:,} "
                "characters."
            )
            return ""
        if _ERROR.fullmatch(cell):
            notices.append(f"{line.place}: The {field} '{cell}' was left out.")
            return ""
        # A control condition may well be called none.
        is_value = field.startswith("tag_") and cell.lower() == "none"
        return cell if is_value or (words.is_written(cell) and cell != "NA") else ""

    def answer(field: str, unclear: bool | None = None) -> bool | None:
        cell = text(field)
        if cell and cell.lower() not in _ANSWERS[field]:
            done = "left out" if unclear is None else "taken as no"
            notices.append(
                f"{line.place}: The {field} '{excerpt(cell)}' is not yes or no, and was {done}."
            )
            return unclear
        return _ANSWERS[field].get(cell.lower())

    stakes = text("stakes", limits.TEXT)
    tagged = [field for field, cell in line.cell.items() if cell and field.startswith("tag_")]
    return Design(
        participant=text("participant"),
        consent=answer("consent", unclear=False),
        stakes=stakes if _FLAGS.get(stakes.lower(), True) else "",
        stakes_before=answer("stakes_before"),
        odds_shown=answer("odds_shown"),
        tags={field.removeprefix("tag_"): text(field) for field in tagged},
    )

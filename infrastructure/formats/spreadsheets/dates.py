"""Dates as they are typed. Which number is the month is never guessed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime

from rollbook.domain.errors import Refused
from rollbook.domain.text import excerpt

_TIME = re.compile(
    r"(?:^|,? |T)[0-9]{1,2}:[0-9]{2}[0-9:.]*(?: ?[ap]m)?(?:Z| ?[+-][0-9:]+| UTC)?$", re.I
)
_FILLER = re.compile(r"\b(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|of)\b|(?<=[0-9])(?:st|nd|rd|th)")
_CERTAIN = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%Y %b %d", "%d %b %y")
_ORDERS = {
    "day first": ("%d %m %Y", "%d %m %y"),
    "month first": ("%m %d %Y", "%m %d %y"),
    "year first": ("%y %m %d",),
}


def day_of(cell: str) -> str:
    """The cell without its time of day."""
    return _TIME.sub("", cell)


def _parsed(day: str, formats: Iterable[str]) -> str | None:
    text = " ".join(re.findall(r"\w+", _FILLER.sub("", day.lower()).replace("sept ", "sep ")))
    text = re.sub(r"^(20[0-9]{2})([0-9]{2})([0-9]{2})$", r"\1 \2 \3", text)
    for pattern in formats:
        with suppress(ValueError):
            return datetime.strptime(text, pattern).date().isoformat()
    return None


def _readings(day: str) -> dict[str, str]:
    dates = {order: _parsed(day, formats) for order, formats in _ORDERS.items()}
    return {order: date for order, date in dates.items() if date}


class Calendar:
    """One column's dates. A day such as 25/12/2026 shows the order of them all."""

    def __init__(self, cells: Iterable[str]) -> None:
        self._orders = set(_ORDERS)
        for day in set(map(day_of, cells)):
            self._orders &= set(_readings(day) or _ORDERS)

    def date(self, day: str) -> str:
        if certain := _parsed(day, _CERTAIN):
            return certain
        readings = _readings(day)
        dates = sorted({readings[order] for order in self._orders or readings if order in readings})
        if len(dates) == 1:
            return dates[0]
        if dates:
            raise Refused(f"The date '{excerpt(day)}' could be {' or '.join(dates)}.")
        raise Refused(f"'{excerpt(day)}' is not a whole date.")

"""A refusal as a status, and in words that suit a page which has buttons and no play lines."""

import re

from rollbook.domain.errors import NoSeat, NotYours, Refused, RollbookError, SeatTaken
from rollbook.domain.text import printable
from rollbook.infrastructure.web.limits import TooFast, TooLarge
from rollbook.infrastructure.web.messages import Garbled

_STATUSES: dict[type[RollbookError], int] = {
    Garbled: 400,
    NoSeat: 401,
    NotYours: 403,
    SeatTaken: 409,
    TooLarge: 413,
    TooFast: 429,
    Refused: 422,
}
BOOK_IN_TROUBLE = "The book cannot be reached just now. The keeper's terminal says why."
_FOR_TYPISTS = re.compile(r"(?<![\w/])/[a-z]+\b|(?<!\w)--[a-z]|'(?:rollbook|status|find)\b")
_REWORDED = {
    r"Finish it with /call.*": "Another player must call it first.",
    r"Post a receipt, then have another player give one.*": "A player must give one first.",
    r"Post this receipt, which fixes the decision.*": "Another player now calls the throw.",
    r"Post this receipt to the group first.*": "Post the receipt. Then a player gives a nonce.",
    r", so /undo cannot": ", so this cannot",
    r", which takes /buy and not /push": "",
    r", whose cost is a /setback": ", whose cost is a setback",
    r"Make a new /seal\.": "The keeper must make a new one.",
    r"The last line was not.*": "That cannot be taken back.",
    r"has left the table\. .*": "has left the table, and must sit down again from the menu.",
    r"start the next with /scene TITLE": "start the next from the menu",
    r"Write it like --mod.*": "",
}


def status_of(error: RollbookError) -> int:
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 503)


def message_of(error: RollbookError) -> str:
    """Where the book lies, and what ails it, is for the keeper alone."""
    return printable(" ".join(error.lines)) if isinstance(error, Refused) else BOOK_IN_TROUBLE


def for_a_form(message: str) -> str:
    """Without the advice on what to type."""
    for typed, tapped in _REWORDED.items():
        message = re.sub(typed, tapped, message)
    first, *rest = re.split(r"(?<=[.?]) (?=[A-Z'/-])", message)
    return " ".join([first, *(one for one in rest if not _FOR_TYPISTS.search(one))]).strip()

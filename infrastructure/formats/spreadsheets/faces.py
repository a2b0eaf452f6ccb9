"""Dice as they are written in a cell."""

import re

from rollbook.domain.errors import Refused
from rollbook.domain.text import excerpt
from rollbook.infrastructure.formats.lines import values
from rollbook.infrastructure.formats.spreadsheets.cells import Date, Formula

_A_DATE = re.compile(
    r"[0-9]+[-/.:][0-9]+[-/.:][0-9]{2}.*|[0-9]{5}"
    r"|(?:[0-9]+[-/. ]+)?(?:jan|feb|mar|apr|may|jun)[a-z]*[-/. 0-9]*",
    re.IGNORECASE,
)
_BETWEEN = re.compile(r"\b(?:and|then|push(?:ed)?)\b|->|[;&>→|]", re.IGNORECASE)
_PIPS = {0x2680 + face: f" {face + 1} " for face in range(6)}
_AS_TEXT = "Format the column as text, and write the faces with spaces, like 3 2."


def _numbers(cell: str) -> tuple[int, ...] | None:
    text = re.sub(r"^'|^=\"(.*)\"$", r"\1", cell)
    text = re.sub(r"^([0-9])[.,]0+$", r"\1", text)
    return values.faces(_BETWEEN.sub(" ", text.translate(_PIPS)).strip("[]() "))


def seen_in(cell: str) -> tuple[int, ...]:
    """The faces, if that is what the cell seems to hold."""
    numbers = _numbers(cell) or ()
    return numbers if all(1 <= number <= 6 for number in numbers) else ()


def is_zero(cell: str) -> bool:
    return _numbers(cell) == (0,)


def read_faces(cell: str) -> tuple[int, ...]:
    quoted = f"The dice cell '{excerpt(cell)}'"
    if isinstance(cell, Date) or _A_DATE.fullmatch(cell):
        raise Refused(f"{quoted} has been turned into a date. {_AS_TEXT}")
    if isinstance(cell, Formula) or re.match(r'=[^"]', cell):
        raise Refused(f"The dice cell is a formula, which hides the single faces. {_AS_TEXT}")
    summed = re.fullmatch(r"(.+)= ?([0-9]{1,3})", cell)
    faces = _numbers(summed[1] if summed else cell)
    if faces is None or any(face > 9 for face in faces):
        raise Refused(
            f"{quoted} is not a list of faces. Write each die's face, with spaces between, "
            "like 3 2."
        )
    if 0 in faces:
        raise Refused("A d6 cannot show 0. Write the face, or remove the 0 if no die was thrown.")
    if summed and sum(faces) != int(summed[2]):
        raise Refused(f"{quoted} does not add up. Correct a face or the total.")
    return faces

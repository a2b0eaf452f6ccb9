"""Reads each row's cells as one roll, and says what is wrong with those that are not."""

import re
from typing import NamedTuple, get_args

from rollbook.domain.commands import Hand
from rollbook.domain.errors import Refused
from rollbook.domain.laws.rolls import require_lawful_pool
from rollbook.domain.rules.oracle import Answer
from rollbook.domain.state.roll import Kind
from rollbook.domain.text import excerpt
from rollbook.infrastructure.formats.lines import values
from rollbook.infrastructure.formats.spreadsheets.grid import Cells, Date, Formula

_A_DATE = re.compile(
    r"[0-9]+[-/.:][0-9]+[-/.:][0-9].*|[0-9]+[-/:][0-9]+|[0-9]+[-/. ]+[^\W\d]{3,}.*"
    r"|[^\W\d]{3,}[-/. ]+[0-9]+|[0-9]{5}"
)
_ANSWERS: dict[str, Answer] = {"yes": "yes", "y": "yes", "no": "no", "n": "no"}
_ANSWERS |= {"true": "yes", "false": "no"}


class Row(NamedTuple):
    number: int
    session: str
    scene: str
    player: str
    kind: Kind
    text: str
    faces: tuple[int, ...]
    likely: Answer | None
    hand: Hand | None
    complication: str


def read_row(cells: Cells, session: str, scene: str) -> Row:
    """`session` and `scene` are the titles in force, which a sheet may write only once."""
    if cells.spills:
        raise Refused("It has more cells than the header. Put quotes around any that hold a comma.")
    cell = dict.fromkeys(("player", "kind", "text", "dice", "likely", "pool", "complication"), "")
    cell |= cells.by_column
    if not cell["player"]:
        raise Refused("The player is missing.")
    kind: Kind = values.one_of(cell["kind"] or "action", get_args(Kind), "a kind of roll")
    for column, owner in (("likely", "oracle"), ("pool", "test")):
        if bool(cell[column]) != (kind == owner):
            raise Refused(
                f"The '{column}' cell is filled for rolls of kind {owner} and for no others, "
                f"and this one is of kind {kind}."
            )
    if cell["likely"] and cell["likely"].lower() not in _ANSWERS:
        raise Refused(f"The likely answer is yes or no, not '{excerpt(cell['likely'])}'.")
    for column in ("text", "complication"):
        if re.fullmatch(r"=? ?[1-6]", cell[column]):
            raise Refused(f"The {column} is a bare number, which may be a die. Write it in words.")
    return Row(
        number=cells.row,
        session=session,
        scene=scene,
        player=str(cell["player"]),
        kind=kind,
        text=str(cell["text"]),
        faces=_faces(cell["dice"]),
        likely=_ANSWERS.get(cell["likely"].lower()),
        hand=_hand(cell["pool"]) if cell["pool"] else None,
        complication=str(cell["complication"]),
    )


def _faces(cell: str) -> tuple[int, ...]:
    advice = "Format the column as text, and write the faces with spaces, like 3 2."
    if isinstance(cell, Date) or _A_DATE.fullmatch(cell):
        raise Refused(f"The dice cell '{excerpt(cell)}' has been turned into a date. {advice}")
    if isinstance(cell, Formula):
        raise Refused(f"The dice cell is a formula, which hides the single faces. {advice}")
    text = re.sub(r"^'|^=\"(.*)\"$", r"\1", cell).replace(";", " ")
    text = re.sub(r"^([0-9])[.,]0+$", r"\1", text)
    faces = values.faces(text) if text else ()
    if faces is None or any(face > 9 for face in faces):
        raise Refused(f"The dice cell '{excerpt(cell)}' is not a list of faces. {advice}")
    return faces


def _hand(cell: str) -> Hand:
    if isinstance(cell, Date):
        raise Refused(f"The pool cell '{cell}' has been turned into a date. Write it like 4.5d.")
    hand = Hand(values.pool_parts(f"{cell}d" if re.fullmatch("[0-9.,½]+", cell) else cell))
    # The pool's size tells thrown faces from bought ones, before any event is checked.
    require_lawful_pool(hand.pool())
    return hand

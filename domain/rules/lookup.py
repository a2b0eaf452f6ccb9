"""Tables read with one d6, or with two in order (d66), as a Push game's Matrix is."""

from collections.abc import Sequence
from typing import Literal

D6_ROWS = 6
D66_ROWS = 36
SHARED_ROWS = (3, 12, 18)
"""Sizes at which several faces of the first die mean the same, each share being equal."""
PROMPTS = tuple(10 * block + row for block in range(1, 7) for row in range(1, 7))


def dice_for(rows: int) -> Literal[1, 2]:
    return 1 if rows <= D6_ROWS else 2


def stated_size(rows: int) -> int | None:
    """What a roll says of its table's size, which marks it as one that format 1 does not have."""
    return rows if rows in SHARED_ROWS else None


def row_thrown(rows: int, faces: Sequence[int]) -> int:
    """The row's index. A lone die picks the row, and the first of two picks a block of six."""
    if len(faces) == 1:
        return (faces[0] - 1) * rows // 6
    return (faces[0] - 1) * (rows // 6) // 6 * 6 + faces[1] - 1


def label(faces: Sequence[int]) -> int:
    """How a row is called at the table: 4 on a d6, or 35 for block 3, row 5."""
    return faces[0] if len(faces) == 1 else 10 * faces[0] + faces[1]


def index(row_label: int) -> int:
    return row_label - 1 if row_label <= D6_ROWS else PROMPTS.index(row_label)

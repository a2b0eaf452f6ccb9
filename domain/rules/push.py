"""Push, by Cezar Capacle (CC BY 4.0): one d6, and the choice to add another."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Literal

Outcome = Literal["weak_hit", "strong_hit", "miss"]

PUSH_TOTALS = (1, 2, 3, 4)

COMPLICATIONS = (
    "Someone is hurt or shaken",
    "Someone is left in peril",
    "Something useful is lost or broken",
    "A present trouble gets worse",
    "A fresh trouble arrives",
    "An unwelcome truth comes out",
)


def may_push(total: int) -> bool:
    return total in PUSH_TOTALS


def outcome(total: int) -> Outcome:
    if total >= 7:
        return "miss"
    return "strong_hit" if total >= 5 else "weak_hit"


def totals_pushed(faces: Sequence[int]) -> list[int]:
    """The total that stood before each die after the first."""
    return list(accumulate(faces[:-1]))


def takes_complication(result: str | None) -> bool:
    return result in ("weak_hit", "miss", "misfortune")

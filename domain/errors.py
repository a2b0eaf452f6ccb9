"""Everything that Rollbook raises on purpose."""

from collections.abc import Sequence


class RollbookError(Exception):
    """A failure whose message is written for the person at the keyboard."""

    def __init__(self, message: str, details: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.lines = (message, *details)

    def __str__(self) -> str:
        return "\n".join(self.lines)


class Refused(RollbookError):
    """A line or file is malformed or against the rules. Nothing of it was recorded."""


class BookError(RollbookError):
    """The book is missing, foreign, damaged, busy, out of reach, read-only or too new."""


class InDoubt(BookError):
    """A commit was cut off, and the book cannot be asked whether it went through."""


class Damaged(BookError):
    """What the book holds is not what Rollbook writes."""


class Malformed(Damaged):
    """An entry is not the JSON that its type calls for."""


class Unknown(Refused):
    """A format or an event type that this release does not know."""


class OutOfSequence(Refused):
    """An entry is not the next one of its stream."""


class BrokenSeal(Refused):
    """A throw does not follow from the seal in force."""


class FacesNeeded(Refused):
    """Dice are physical and the line gave no faces. The prompt asks for them."""

    def __init__(self, purpose: str, sides: tuple[int, ...], roll: str | None) -> None:
        example = " ".join("3" for _ in sides[:5]) + (" ..." if len(sides) > 5 else "")
        super().__init__(
            f"Dice are physical, so this line needs its faces. End it with '= {example}', "
            "or let the program roll with /dice random."
        )
        self.purpose = purpose
        self.sides = sides
        self.roll = roll

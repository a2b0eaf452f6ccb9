"""Push's Oracle, which answers yes-or-no questions with the same roll as an action."""

from typing import Literal

from rollbook.domain.rules import push

Answer = Literal["yes", "no"]
Outcome = Literal["likely", "unlikely", "misfortune"]

LONGEST_ADVISED_CHAIN = 3
IS_IT_DONE = "Is it done?"

_READING: dict[push.Outcome, Outcome] = {
    "weak_hit": "likely",
    "strong_hit": "unlikely",
    "miss": "misfortune",
}


def outcome(total: int) -> Outcome:
    return _READING[push.outcome(total)]


def opposite(likely: Answer) -> Answer:
    return "no" if likely == "yes" else "yes"


def answer(total: int, likely: Answer) -> Answer:
    """A Misfortune gives the likely answer, and worse."""
    return opposite(likely) if outcome(total) == "unlikely" else likely


def quick_answer(face: int) -> Answer:
    return "yes" if face >= 4 else "no"

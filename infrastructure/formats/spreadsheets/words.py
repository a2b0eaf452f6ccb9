"""The words that groups write in cells, and what each means."""

import re

from rollbook.domain.rules.oracle import Answer
from rollbook.domain.state.roll import OUTCOME_NAMES, Kind, RollState
from rollbook.domain.text import excerpt

DITTO = {'"', '""', "''", "〃", "»", ",,", '-"-', '- " -', "-//-", "^", "^^", "↑", "ditto", "do."}
DITTO |= {"idem", "same", "as above", "same as above"}
NOTHING = {"-", "--", "---", "–", "—", "/", "n/a", "none"}
ANSWERS: dict[str, Answer] = {"yes": "yes", "y": "yes", "true": "yes"}
ANSWERS |= {"no": "no", "n": "no", "false": "no"}

_KINDS: dict[Kind, tuple[str, ...]] = {
    "action": ("action", "push", "pushaction", "actionroll", "pushroll"),
    "oracle": ("oracle", "ask", "question", "oraclequestion", "oracleroll", "asktheoracle"),
    "quick": ("quick", "quickoracle", "quickquestion", "quickoraclequestion", "oraclequick"),
    "test": ("test", "aurora", "auroratest"),
}
_OUTCOMES = {
    "strong|sh$|full success": {"strong_hit"},
    "weak|wh$|partial|mixed": {"weak_hit"},
    "(hit|success|pass)": {"strong_hit", "weak_hit", "success"},
    "(miss|fail|bust)": {"miss", "failure", "misfortune"},
    "misfortune": {"misfortune"},
    "likely": {"likely"},
    "unlikely": {"unlikely"},
    r"y(es)?\b": {"yes"},
    r"no?\b": {"no"},
}


def is_written(cell: str) -> bool:
    return bool(cell) and cell.lower() not in NOTHING


def kind_of(cell: str) -> Kind | None:
    word = re.sub("[^a-z]", "", cell.lower())
    return next((kind for kind, names in _KINDS.items() if word in names), None)


def doubt(result: str, roll: RollState) -> str:
    """What is amiss with a result that was written beside the dice, if anything."""
    outcome = OUTCOME_NAMES[roll.outcome or "failure"]
    if re.fullmatch(r"[0-9]{1,4}([.,]0+)?", result):
        agrees = float(result.replace(",", ".")) in (roll.total, roll.mos)
        outcome = str(roll.total)
    elif meant := next(
        (to for said, to in _OUTCOMES.items() if re.match(said, result, re.I)), None
    ):
        agrees = roll.outcome in meant or roll.answer in meant
        outcome += f", so {roll.answer}" if roll.likely else ""
    else:
        return f"The result '{excerpt(result)}' was not understood. The dice give {outcome}."
    if agrees:
        return ""
    return f"The result says '{excerpt(result)}', but the dice give {outcome}. The dice count."

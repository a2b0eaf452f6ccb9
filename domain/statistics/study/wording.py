"""A study's findings in words, for the terminal and the report alike."""

from rollbook.domain.statistics import weak_hit
from rollbook.domain.statistics.study.contrasts import FEWEST_DECISIONS
from rollbook.domain.statistics.study.findings import (
    TOO_LITTLE,
    Contrast,
    Estimate,
    Population,
    Study,
)
from rollbook.domain.text import counted


def interval(found: Estimate, style: str, scale: float = 1) -> str:
    if found.estimate is None or found.low is None or found.high is None:
        return TOO_LITTLE
    estimate, low, high = (
        format(scale * one, style) for one in (found.estimate, found.low, found.high)
    )
    return f"{estimate} ({low} to {high})"


def value(found: Estimate) -> str:
    return interval(found, ".2f")


def difference(found: Estimate) -> str:
    return interval(found, "+.3f")


def points(found: Estimate) -> str:
    return interval(found, "+.1f", 100) + ("" if found.estimate is None else " points")


def reading(contrast: Contrast) -> str:
    if contrast.estimate is None:
        return contrast.note.removeprefix(f"{TOO_LITTLE}: ")
    shown = "evidence of a difference"
    shown = (
        shown if contrast.is_evidence else f"no {shown}, and any within the interval is possible"
    )
    return f"{shown}; {contrast.note}"


def sample(study: Study) -> str:
    fitted, few = study.population, len(study.players) - study.population.players
    said = (
        f"The fit has {counted(fitted.decisions, 'decision')} by "
        f"{counted(fitted.players, 'player')} at {counted(fitted.tables, 'table')}."
    )
    if few:
        said += (
            f" It leaves out {counted(few, 'player')} with too few: it takes {FEWEST_DECISIONS} "
            f"from each, and {weak_hit.FEWEST_DECISIONS} in all."
        )
    if study.excluded:
        said += f" For lack of consent, the study leaves out {counted(study.excluded, 'player')}."
    return said


def population(fitted: Population) -> str:
    if fitted.estimate is None:
        return f"The population's mean w: {fitted.note}."
    note = f" There are {fitted.note}." if fitted.note else ""
    return (
        f"The population's mean w is {value(fitted)}. Between players its SD is "
        f"{value(fitted.spread)}, and a typical β is {fitted.beta:.0f}.{note}"
    )


def uncompared(study: Study) -> str:
    if not study.tags:
        return "No decision has a tag, so there are no conditions to compare."
    return f"No conditions were compared. --by takes any of: {', '.join(study.tags)}."


def best_model(study: Study) -> str:
    if len(study.models) < 2 or study.models[1].behind.low is None:
        return f"Which model predicts best: {TOO_LITTLE}."
    best, *rest = study.models
    close = [one.model for one in rest if (one.behind.low or 0) <= 0]
    doubt = f" The data do not tell it from: {'; '.join(close)}." if close else ""
    return f"The model that predicts best is: {best.model}.{doubt}"


def check(study: Study) -> str:
    if not study.check:
        return f"The predictive check: {TOO_LITTLE}."
    odd = [one for one in study.check if not one.low <= one.observed <= one.high]
    if not odd:
        return f"All {len(study.check)} checked shares are within what the fitted model predicts."
    listed = (
        f"{one.what}, {one.observed:.0%} against {one.low:.0%} to {one.high:.0%}" for one in odd
    )
    return f"The fitted model does not reproduce these shares: {'; '.join(listed)}."


def reliability(study: Study) -> str:
    found = study.reliability
    if found.estimate is not None and found.estimate <= 0:
        return f"Split-half reliability of w: none was found, over {found.players} players."
    over = "" if found.estimate is None else f", over {counted(found.players, 'player')}"
    return f"Split-half reliability of w: {value(found)}{over}."

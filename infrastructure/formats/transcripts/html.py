"""The story as one self-contained page. The page only draws what is worked out here."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator
from hashlib import sha256
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from rollbook.domain.state.people import is_npc
from rollbook.domain.state.roll import OUTCOME_NAMES
from rollbook.domain.statistics.figures import PlayerStats, Stats
from rollbook.domain.story import wording
from rollbook.domain.story.beats import HEADINGS, Beat, RollView
from rollbook.domain.text import printable
from rollbook.infrastructure.formats.transcripts.text import provenance
from rollbook.infrastructure.formats.transcripts.transcript import Transcript

_PAGE = Path(__file__).parent / "page"
_TOTALS = ("Strong", "Weak", "Miss", "Pushes", "MoS")


class Step(NamedTuple):
    number: int
    beat: Beat


class Section(NamedTuple):
    """A heading, and the steps under it in runs that share a roll."""

    heading: Step
    runs: list[tuple[str | None, list[Step]]]


class Bar(NamedTuple):
    """Lengths run from 0 to 1."""

    label: str
    length: float
    caption: str
    style: str
    span: tuple[float, float] | None = None
    mark: float | None = None


class Chart(NamedTuple):
    title: str
    key: str
    bars: list[Bar]


def _sections(beats: list[Beat]) -> list[Section]:
    grouped: list[list[Step]] = []
    for number, beat in enumerate(beats):
        if beat.kind in HEADINGS:
            grouped.append([])
        grouped[-1].append(Step(number, beat))
    return [
        Section(heading, [(roll, list(run)) for roll, run in groupby(steps, lambda s: s.beat.roll)])
        for heading, *steps in grouped
    ]


def _adds(view: RollView) -> tuple[int, ...]:
    """What a roll adds to each of the running totals, once it is closed and unless it is void."""
    if view.open or view.void:
        return (0,) * len(_TOTALS)
    hits = [int(view.outcome == outcome) for outcome in ("strong_hit", "weak_hit", "miss")]
    return (*hits, 0 if view.kind == "test" else len(view.dice) - 1, view.mos or 0)


def _running_totals(beats: list[Beat]) -> tuple[dict[int, str], dict[int, list[list[int]]]]:
    """Players' names, and for each the totals after every step that changed them."""
    names: dict[int, str] = {}
    history: dict[int, list[list[int]]] = defaultdict(lambda: [[0] * (1 + len(_TOTALS))])
    standing: dict[str | None, RollView] = {}
    for step, beat in enumerate(beats):
        if beat.view is None or is_npc(beat.view.player):
            continue
        names[beat.view.player] = beat.view.who
        for view, sign in ((standing.get(beat.roll), -1), (beat.view, 1)):
            if view:
                totals = history[view.player][-1][1:]
                now = [total + sign * add for total, add in zip(totals, _adds(view), strict=True)]
                if now != totals:
                    history[view.player].append([step, *now])
        standing[beat.roll] = beat.view
    return dict(sorted(names.items())), history


def _charts(player: PlayerStats) -> Iterator[Chart]:
    for kind, title in (("action", "Pushes on actions"), ("oracle", "Pushes on the Oracle")):
        rates = [rate for rate in player.rates if rate.measure == kind]
        if any(rate.offered for rate in rates):
            bars = [
                Bar(
                    f"at {rate.at}",
                    rate.rate or 0,
                    f"{rate.taken} of {rate.offered}" if rate.offered else "never offered",
                    "push",
                    (rate.low or 0, rate.high or 0) if rate.offered else None,
                )
                for rate in rates
            ]
            yield Chart(title, "The line is the 95% interval.", bars)
    if luck := [one for one in player.luck if one.expected]:
        most = max(max(one.observed, one.expected) for one in luck)
        bars = [
            Bar(
                OUTCOME_NAMES[one.outcome],
                one.observed / most,
                f"{one.observed} vs {one.expected:.1f}",
                one.outcome,
                mark=one.expected / most,
            )
            for one in luck
        ]
        yield Chart("Luck", "The tick is what the same choices give on average.", bars)
    if most := max(player.mos_total, player.mos_expected):
        caption = f"{player.mos_total} vs {player.mos_expected:.1f}"
        bars = [
            Bar(
                "Earned",
                player.mos_total / most,
                caption,
                "success",
                None,
                player.mos_expected / most,
            ),
            Bar("Spent", player.mos_spent / most, str(player.mos_spent), "push"),
        ]
        yield Chart("Margin of Success", "The tick is what the same dice give on average.", bars)


def _shown(value: object) -> object:
    return printable(value) if type(value) is str else value


def render(transcript: Transcript, stats: Stats) -> Iterator[str]:
    jinja = Environment(
        loader=FileSystemLoader(_PAGE),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.globals.update(percent=wording.percent, provenance=provenance)
    names, history = _running_totals(transcript.beats)
    script = (_PAGE / "replay.js").read_text(encoding="utf-8")
    with_charts = [(player, list(_charts(player))) for player in stats.players]
    return jinja.get_template("replay.html").generate(
        transcript=transcript,
        sections=_sections(transcript.beats),
        columns=_TOTALS,
        names=list(names.values()),
        history=[history[player] for player in names],
        charts=[] if transcript.depth == "story" else [pair for pair in with_charts if pair[1]],
        style=Markup((_PAGE / "replay.css").read_text(encoding="utf-8")),
        script=Markup(script),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )

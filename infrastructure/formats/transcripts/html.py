"""The story as one self-contained page. The page only draws what is worked out here."""

from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from rollbook.domain.rules import aurora
from rollbook.domain.statistics.figures import Stats
from rollbook.domain.story import wording
from rollbook.domain.story.beats import ShownDie
from rollbook.domain.text import printable
from rollbook.infrastructure.formats.transcripts.charts import charts_of
from rollbook.infrastructure.formats.transcripts.steps import TOTALS, Timeline
from rollbook.infrastructure.formats.transcripts.text import provenance
from rollbook.infrastructure.formats.transcripts.transcript import Transcript

_PAGE = Path(__file__).parent / "page"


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
    timeline = Timeline(transcript.all_beats)
    jinja.globals.update(
        percent=wording.percent,
        origin_of=wording.origin_of,
        provenance=provenance if transcript.depth == "audit" else None,
        step_at=timeline.step_at,
        on_page=timeline.rolls,
    )
    totals = timeline.running_totals()
    names = [player.player for player in stats.players if player.player in totals]
    script = (_PAGE / "replay.js").read_text(encoding="utf-8")
    with_charts = [(player, list(charts_of(player))) for player in stats.players]
    return jinja.get_template("replay.html").generate(
        transcript=transcript,
        sections=timeline.sections(),
        steps=len(timeline.played),
        columns=TOTALS,
        names=names,
        history=[totals[name] for name in names],
        charts=[] if transcript.depth == "story" else [pair for pair in with_charts if pair[1]],
        example=ShownDie,
        target=aurora.HouseRules().target,
        style=Markup((_PAGE / "replay.css").read_text(encoding="utf-8")),
        script=Markup(script),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )

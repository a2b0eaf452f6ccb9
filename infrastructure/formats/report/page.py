"""The report's files."""

from pathlib import Path

import msgspec
from markupsafe import Markup

from rollbook.domain.statistics.study import wording
from rollbook.domain.statistics.study.findings import Study
from rollbook.domain.statistics.tally import BEYOND_ONE_DIE
from rollbook.domain.text import counted
from rollbook.infrastructure.formats.report.figures import Figure, figures_of
from rollbook.infrastructure.formats.transcripts.html import environment


def files_of(study: Study, methods: str) -> dict[str, bytes]:
    jinja = environment(Path(__file__).parent)

    def svg(figure: Figure) -> Markup:
        left = round(24 + 7 * max(len(row.label) for row in figure.rows))
        return Markup(jinja.get_template("figure.svg").render(figure=figure, left=left).strip())

    drawn = {one.name: {"figure": one, "svg": svg(one)} for one in figures_of(study)}
    page = jinja.get_template("report.html").render(
        study=study,
        drawn=drawn,
        methods=methods,
        words=wording,
        counted=counted,
        beyond_one_die=BEYOND_ONE_DIE,
    )
    return {
        "report.html": page.lstrip().encode(),
        "study.json": msgspec.json.format(msgspec.json.encode(study)) + b"\n",
        **{f"figures/{name}.svg": f"{one['svg']}\n".encode() for name, one in drawn.items()},
    }

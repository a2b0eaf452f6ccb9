"""A dataset, with the group's fit and its report beside it."""

from collections.abc import Iterable, Mapping
from importlib.metadata import version

from rollbook.domain.errors import Refused
from rollbook.domain.projections.results import Decision, Player
from rollbook.domain.state.campaign import PARTICIPANT
from rollbook.domain.statistics.study.analysis import analyse
from rollbook.domain.statistics.study.findings import Study
from rollbook.domain.statistics.study.observations import Observations
from rollbook.infrastructure.application.datasets import Options, write_package
from rollbook.infrastructure.files.location import Location
from rollbook.infrastructure.formats.lines.values import tag_key
from rollbook.infrastructure.formats.report.methods import methods_of
from rollbook.infrastructure.formats.report.page import files_of
from rollbook.infrastructure.progress import Progress


class _Analysis:
    def __init__(self, by: list[str], *, only_consenting: bool) -> None:
        self._by, self._only_consenting = by, only_consenting

    def start(self) -> None:
        self._observations, self._seeded = Observations(), False

    def add(
        self, campaign: str, seeded: bool, decisions: list[Decision], players: list[Player]
    ) -> None:
        self._seeded |= seeded
        self._observations.add(campaign, decisions)
        for player in players:
            self._observations.record_of(campaign, player.player, player.tags)

    def files(self) -> Mapping[str, bytes]:
        self.study = analyse(self._observations, self._by, seeded=self._seeded)
        methods = methods_of(self.study, version("rollbook"), only_consenting=self._only_consenting)
        return files_of(self.study, methods)


def _key(given: object) -> str:
    """A dataset's column may be named in the place of its tag."""
    key = tag_key(str(given).strip()).removeprefix("tag_")
    if key == PARTICIPANT:
        raise Refused("A participant's id is no condition. Compare by another tag.")
    return key


def write_study(
    folder: Location,
    sources: Iterable[Location] = (),
    *,
    by: Iterable[str] = (),
    campaign: str | None = None,
    key: str | None = None,
    text: bool = False,
    names: bool = False,
    include_receipts: bool = False,
    parquet: bool = False,
    force: bool = False,
    consented: bool = False,
    licence: str | None = None,
    authors: Iterable[str] = (),
    progress: Progress | None = None,
) -> Study:
    """Write a dataset as `write_dataset` does, with a report. `by` names the tags to compare."""
    keys = list(dict.fromkeys(map(_key, [by] if isinstance(by, str) else by)))
    options = Options(
        key, text, names, include_receipts, parquet, force, consented, licence, authors
    )
    analysis = _Analysis(keys, only_consenting=consented)
    write_package(folder, sources, options, campaign=campaign, progress=progress, study=analysis)
    return analysis.study

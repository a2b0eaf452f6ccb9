"""Audits each campaign, and writes its rows into the package."""

import hmac
import os
import secrets
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from rollbook.domain.projections.circumstances import Circumstances
from rollbook.domain.projections.results import Decision, Player, Results
from rollbook.domain.projections.rows import SceneRows, scene_rows
from rollbook.domain.projections.subjects import Subjects, disguised, participants, taking_part
from rollbook.domain.record.commitments import Reader
from rollbook.domain.state.campaign import Campaign
from rollbook.domain.statistics.figures import summary
from rollbook.domain.statistics.tally import Scope, stats
from rollbook.infrastructure.application import dataset_sources
from rollbook.infrastructure.files.location import Location, place_of
from rollbook.infrastructure.formats.datasets import about, columns
from rollbook.infrastructure.formats.datasets.descriptors import descriptors
from rollbook.infrastructure.formats.datasets.folder import whole_folder
from rollbook.infrastructure.formats.datasets.loaders import loaders
from rollbook.infrastructure.formats.datasets.pages import pages
from rollbook.infrastructure.formats.datasets.sinks import Sink, require_parquet
from rollbook.infrastructure.progress import Progress, silent


class Options(NamedTuple):
    """As `write_dataset` and the command line name them."""

    key: str | None = None
    text: bool = False
    names: bool = False
    include_receipts: bool = False
    parquet: bool = False
    force: bool = False
    consented: bool = False
    licence: str | None = None
    authors: Iterable[str] = ()


@dataclass(frozen=True, slots=True)
class Dataset:
    campaigns: int
    repeats: int
    """How many sources were further copies of a campaign."""
    rows: dict[str, int]


class Study(Protocol):
    """Is shown the rows as they are written, and then adds files of its own to the folder."""

    def start(self) -> None:
        """Before the first row, and again if the rows are to be written afresh."""

    def add(
        self, campaign: str, seeded: bool, decisions: list[Decision], players: list[Player], /
    ) -> None:
        """A campaign's decisions come a scene at a time, and then its players, all at once."""

    def files(self) -> Mapping[str, bytes]: ...


def write_dataset(
    folder: Location,
    sources: Iterable[Location] = (),
    *,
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
) -> Dataset:
    """Audit books and archives, by default the book, and write them as a research package."""
    options = Options(
        key, text, names, include_receipts, parquet, force, consented, licence, authors
    )
    return write_package(folder, sources, options, campaign=campaign, progress=progress)


def write_package(
    folder: Location,
    sources: Iterable[Location],
    options: Options,
    *,
    campaign: str | None = None,
    progress: Progress | None = None,
    study: Study | None = None,
) -> Dataset:
    given = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    locations = list(map(place_of, given or [None]))
    authors = [options.authors] if isinstance(options.authors, str) else list(options.authors)
    credit = about.credit(options.licence, authors)
    if options.parquet:
        require_parquet()
    with whole_folder(Path(folder), force=options.force) as new_file:
        campaigns = dataset_sources.by_campaign(locations, campaign)
        withdrawn: set[str] = set()
        while True:
            sinks = {t.name: Sink(t, new_file(None)) for t in columns.tables(text=options.text)}
            package = _Package(sinks, options, progress or silent, study, withdrawn)
            for copies in campaigns:
                package.add(copies)
            # A no in a later campaign also takes a participant out of those already written.
            if withdrawn.isdisjoint(package.participants):
                break
        tables = [sink.write(new_file, parquet=options.parquet) for sink in sinks.values()]
        said = about.About(
            about.description(names=options.names, text=options.text, consented=options.consented),
            about.on_tags(names=options.names),
            credit,
            package.receipts,
        )
        texts = descriptors(tables, said) | pages(tables, said) | loaders(tables)
        for file, text in texts.items():
            new_file(file).write(text.encode())
        for file, content in (study.files() if study else {}).items():
            new_file(file).write(content)
    repeats = sum(len(copies) - 1 for copies in campaigns)
    return Dataset(len(campaigns), repeats, {name: sink.rows for name, sink in sinks.items()})


class _Package:
    def __init__(
        self,
        sinks: dict[str, Sink],
        options: Options,
        progress: Progress,
        study: Study | None,
        withdrawn: set[str],
    ) -> None:
        """It adds to `withdrawn` each participant who said no."""
        if study:
            study.start()
        self.receipts: dict[str, str] = {}
        self.participants: set[str] = set()
        self._withdrawn = withdrawn
        self._sinks, self._options, self._progress, self._study = sinks, options, progress, study
        self._key = options.key.encode(errors="replace") if options.key else secrets.token_bytes(32)

    def _pseudonym(self, kind: str, subject: str) -> str:
        return f"{kind}-{hmac.digest(self._key, subject.encode(), 'sha256').hex()[:12]}"

    def _included(self, campaign: Campaign, read: Reader) -> set[int]:
        ids, willing = participants(campaign, read), taking_part(campaign)
        self._withdrawn.update(ids[player] for player in ids.keys() - willing)
        included = taking_part(campaign, consented=self._options.consented)
        included -= {player for player in ids if ids[player] in self._withdrawn}
        self.participants.update(ids[player] for player in ids.keys() & included)
        return included

    def add(self, copies: list[dataset_sources.Source]) -> None:
        sinks, options, circumstances = self._sinks, self._options, Circumstances()
        auditor, audit = dataset_sources.audit_copies(
            copies, self._progress, circumstances, text=options.text
        )
        state, campaign, read = auditor.state, auditor.state.campaign, auditor.read
        name, seeded = self._pseudonym("c", campaign.identity), "seeded" in audit.dice
        if options.include_receipts and audit.receipt:
            self.receipts[name] = audit.receipt
        included = self._included(campaign, read)

        def alias(player: int) -> str:
            return self._pseudonym("p", f"{campaign.identity}/{player}")

        if options.names:
            read = campaign.under_pseudonyms(read, alias, but=included)
        else:
            read = disguised(
                campaign, read, alias, lambda person: self._pseudonym("i", f"participant:{person}")
            )
        subjects, results = Subjects(campaign, read, included), Results(campaign, state.head, read)
        sinks["decisions"].tag_keys |= subjects.tag_keys(of_play=True)
        sinks["players"].tag_keys |= subjects.tag_keys(of_play=False)

        def written() -> Iterator[SceneRows]:
            scenes = (scene_rows(scene).only(included) for scene in state.all_scenes())
            for number, (rows, made) in enumerate(subjects.decisions(scenes, circumstances), 1):
                sinks["decisions"].add(name, seeded, made)
                sinks["rolls"].add(name, seeded, results.rolls([rows]))
                sinks["dice"].add(name, seeded, results.dice([rows]))
                if self._study and made:
                    self._study.add(name, seeded, made, [])
                self._progress("Writing", number, state.head.scenes)
                yield rows

        players = subjects.players(map(summary, stats(written(), campaign, read, Scope()).players))
        sinks["players"].add(name, seeded, players)
        if self._study:
            self._study.add(name, seeded, [], players)

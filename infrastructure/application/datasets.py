"""Audits each campaign, and writes its rows into the package."""

import hmac
import os
import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from rollbook.domain.projections.results import Results
from rollbook.domain.projections.rows import SceneRows, scene_rows
from rollbook.domain.state.people import who
from rollbook.domain.statistics.figures import summary
from rollbook.domain.statistics.tally import Scope, stats
from rollbook.infrastructure.application import dataset_sources
from rollbook.infrastructure.audit.auditor import Auditor
from rollbook.infrastructure.files.location import Location, place_of
from rollbook.infrastructure.formats.datasets import columns, descriptors
from rollbook.infrastructure.formats.datasets.folder import whole_folder
from rollbook.infrastructure.formats.datasets.sinks import Sink, require_parquet
from rollbook.infrastructure.progress import Progress, silent


class Options(NamedTuple):
    key: str | None = None
    text: bool = False
    names: bool = False
    receipts: bool = False
    parquet: bool = False
    force: bool = False

    @property
    def about(self) -> str:
        players = (
            "Players appear under their own names."
            if self.names
            else "Players appear under pseudonyms. That is pseudonymous, not anonymous: anyone "
            "who was at the table, or has a transcript, can recognise a player by their rolls."
        )
        text = (
            " Intents and questions are included; in the CSV files an apostrophe goes before any "
            "that a spreadsheet would run as a formula."
        )
        return (
            "Rolls and push-your-luck decisions from the tabletop games Push and Aurora, recorded "
            "with Rollbook. Each source passed an audit of its consistency, which does not show "
            f"that what was entered is what happened. {players} Players who withdrew are left "
            f"out, and times are relative.{text * self.text}"
        )


@dataclass(frozen=True, slots=True)
class Dataset:
    campaigns: int
    repeats: int
    """How many sources were further copies of a campaign."""
    rows: dict[str, int]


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
    progress: Progress | None = None,
) -> Dataset:
    """Audit books and archives, by default the book, and write them as a research package."""
    given = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    locations = list(map(place_of, given or [None]))
    options = Options(key, text, names, include_receipts, parquet, force)
    return _write(Path(folder), locations, campaign, options, progress or silent)


def _write(
    folder: Path,
    locations: Sequence[str],
    campaign: str | None,
    options: Options,
    progress: Progress,
) -> Dataset:
    if options.parquet:
        require_parquet()
    key = options.key.encode(errors="replace") if options.key else secrets.token_bytes(32)
    tables, receipts = columns.tables(text=options.text), {}
    with whole_folder(folder, force=options.force) as new_file, ExitStack() as stack:
        campaigns = dataset_sources.by_campaign(locations, campaign)
        sinks = {
            table.name: Sink(new_file, table, stack, parquet=options.parquet) for table in tables
        }
        for copies in campaigns:
            auditor, audit = dataset_sources.audit_copies(copies, progress, text=options.text)
            name = _pseudonym(key, "c", audit.campaign)
            _write_campaign(auditor, sinks, key, "seeded" in audit.dice, options, progress)
            if options.receipts and audit.receipt:
                receipts[name] = audit.receipt
            del auditor
        for sink in sinks.values():
            sink.flush()
        for file, text in descriptors.descriptors(tables, options.about, receipts).items():
            new_file(file).write(text.encode())
    repeats = sum(len(copies) - 1 for copies in campaigns)
    return Dataset(len(campaigns), repeats, {name: sink.rows for name, sink in sinks.items()})


def _pseudonym(key: bytes, kind: str, subject: str) -> str:
    return f"{kind}-{hmac.digest(key, subject.encode(), 'sha256').hex()[:12]}"


def _write_campaign(
    auditor: Auditor,
    sinks: dict[str, Sink],
    key: bytes,
    seeded: bool,
    options: Options,
    progress: Progress,
) -> None:
    state, read = auditor.state, auditor.read
    campaign, name = state.campaign, _pseudonym(key, "c", state.campaign.identity)
    if not options.names:
        read = campaign.under_pseudonyms(
            read, lambda player: _pseudonym(key, "p", f"{campaign.identity}/{player}")
        )
    gone = {number for number, player in enumerate(campaign.players, 1) if player.forgotten}
    gone |= {who(None, number + 1) for number in range(len(campaign.characters))}
    results = Results(campaign, state.head, read)

    def written() -> Iterator[SceneRows]:
        for scene in state.all_scenes():
            rolls, dice, decisions = scene_rows(scene)
            rolls = [roll for roll in rolls if roll.player not in gone]
            rows = SceneRows(rolls, [die for die in dice if die.player not in gone], decisions)
            sinks["decisions"].add(name, seeded, results.decisions([rows]))
            sinks["rolls"].add(name, seeded, results.rolls([rows]))
            sinks["dice"].add(name, seeded, results.dice([rows]))
            progress("Writing", scene.number, state.head.scenes)
            yield rows

    players = enumerate(stats(written(), campaign, read, Scope()).players, 1)
    sinks["players"].add(name, seeded, (summary(one) for n, one in players if n not in gone))

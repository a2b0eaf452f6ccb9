"""Plays a sheet's rows as the same commands as live play, with transcribed dice."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from rollbook.domain import commands as cmd
from rollbook.domain import limits
from rollbook.domain.errors import Refused
from rollbook.domain.laws.campaign import is_date
from rollbook.domain.moves import finding
from rollbook.domain.moves.actors import KEEPER
from rollbook.domain.moves.turn import Turn
from rollbook.domain.record import events as ev
from rollbook.domain.record.commitments import shown
from rollbook.domain.rules import aurora
from rollbook.domain.state.roll import RollId
from rollbook.domain.text import counted, folded, tidy
from rollbook.infrastructure.application.matching import Match, match
from rollbook.infrastructure.application.recording import perform, rehearse
from rollbook.infrastructure.files.reading import opened, read_limited
from rollbook.infrastructure.formats.spreadsheets.grid import Grid, read_grid
from rollbook.infrastructure.formats.spreadsheets.rows import Row, read_row
from rollbook.infrastructure.storage.store import Store
from rollbook.infrastructure.storage.writing import Writing
from rollbook.infrastructure.world import SystemWorld

_MOST_LISTED = 1_000


class Transcribed(NamedTuple):
    source: str
    rows: int
    added: int
    ignored_columns: list[str]
    created: bool


def checked_rows(grid: Grid, name: str) -> list[Row]:
    """Every row, or a refusal that lists each bad one. No book is needed to tell."""
    rows, faults = [], []
    session = scene = ""
    for cells in grid.rows:
        new_session, new_scene = (str(cells.by_column.get(key, "")) for key in ("session", "scene"))
        if new_session and folded(new_session) != folded(session):
            session, scene = new_session, ""
        scene = new_scene or scene
        if not any(
            cell for key, cell in cells.by_column.items() if key not in ("session", "scene")
        ):
            continue
        try:
            row = read_row(cells, session, scene)
            rehearse(partial(_alone, row))
            rows.append(row)
        except Refused as refusal:
            # The trial's roll has an id that means nothing to whoever wrote the sheet.
            cause = re.sub(r"^Roll 1\.1\b", "The roll", str(refusal))
            faults.append(f"  row {cells.row}: {cause}")
    if faults:
        more = len(faults) - _MOST_LISTED
        listed = faults[:_MOST_LISTED] + ([f"  ... and {more:,} more."] if more > 0 else [])
        heading = f"{name} has {counted(len(faults), 'bad row')}, so nothing was imported."
        raise Refused(heading, details=listed)
    if not rows:
        raise Refused(f"{name} has a header and no rolls.")
    return rows


def import_spreadsheet(
    store: Store, path: Path, source: str | None, *, dry_run: bool
) -> Transcribed:
    with opened(path) as file:
        grid = read_grid(read_limited(file, str(path)), str(path))
    rows = checked_rows(grid, str(path))
    name = tidy(source or path.stem)[: limits.NAME] or "sheet"
    if not store.exists():
        rehearse(partial(_new_rows, rows, Match(None, name, ())))
        if dry_run:
            return Transcribed(name, len(rows), len(rows), grid.ignored_columns, created=False)
    with store.reading() if dry_run else store.writing(create=True) as reading:
        created = reading.tree.size == 0
        known = match(reading, rows, name, by_name_only=source is not None)
        plan = partial(_new_rows, rows, known)
        if isinstance(reading, Writing):
            perform(reading, KEEPER, plan, "bulk", world=SystemWorld(by_hand="transcribed"))
        else:
            rehearse(plan, on=reading)
    added = max(len(rows) - len(known.held), 0)
    return Transcribed(known.name, len(rows), added, grid.ignored_columns, created)


def _alone(row: Row, turn: Turn) -> Iterator[cmd.Command]:
    yield from _opening(turn, row, None, carry_on=False)
    yield from _roll(turn, row, None)


def _new_rows(rows: Sequence[Row], known: Match, turn: Turn) -> Iterator[cmd.Command]:
    done, sheet = len(known.held), known.sheet
    if done >= len(rows):
        return
    if sheet is None:
        yield cmd.OpenSpreadsheet(known.name)
        sheet = len(turn.campaign.spreadsheets)
    latest = turn.state.latest
    carry_on = bool(done) and known.held[-1].roll.scene == latest.number and not latest.ended
    for index, row in enumerate(rows[done:], done):
        opening = _opening(turn, row, rows[index - 1] if index else None, carry_on=carry_on)
        for command in chain(opening, _roll(turn, row, ev.SpreadsheetRow(sheet, index + 1))):
            yield replace(command, place=f"row {row.number}")
        carry_on = True


def _opening(
    turn: Turn, row: Row, previous: Row | None, *, carry_on: bool
) -> Iterator[cmd.Command]:
    """`carry_on` says that the scene in play is the one that holds the previous row."""
    if carry_on and previous:
        new_session = row.session != previous.session
        if not new_session and folded(row.scene) == folded(previous.scene):
            return
    else:
        session = turn.campaign.session
        new_session = not session or folded(shown(turn.read, session.title)) != folded(row.session)
    if new_session:
        yield cmd.StartSession(row.session, row.session if is_date(row.session) else None)
    yield cmd.StartScene(row.scene)


def _known_as(turn: Turn, name: str) -> str | None:
    """A spreadsheet may go on using a name that its player has since changed."""
    if finding.whoever(turn.campaign, turn.read, name):
        return name
    for number, player in enumerate(turn.campaign.players, 1):
        if folded(name) in [folded(turn.read(former) or "") for former in player.names]:
            return f"#{number}"
    return None


def _roll(turn: Turn, row: Row, place: ev.SpreadsheetRow | None) -> Iterator[cmd.Command]:
    if not (name := _known_as(turn, row.player)):
        yield cmd.Join(name := row.player)
    thrown = len(aurora.dice_for(row.hand.pool().half_dice)) if row.hand else 1
    first, later = row.faces[:thrown], row.faces[thrown:]
    if thrown and not first:
        raise Refused("The dice are missing.")
    if row.hand:
        yield cmd.TakeTest(row.hand, row.text, name=name, faces=first, row=place)
    elif row.kind == "action":
        yield cmd.Attempt(row.text, name=name, faces=first, row=place)
    elif row.likely:
        yield cmd.Ask(row.likely, row.text, name=name, faces=first, row=place)
    else:
        yield cmd.AskQuickly(row.text, name=name, faces=first, row=place)
    roll = turn.state.latest.rolls[-1]
    target = cmd.Target(id=RollId(roll.scene, roll.number))
    for face in later:
        yield (cmd.Buy if row.hand else cmd.Push)(target=target, faces=(face,))
    if roll.open:
        yield cmd.Accept(target=target)
    if row.complication:
        yield (cmd.PaySetback if row.hand else cmd.Complicate)(row.complication, target=target)

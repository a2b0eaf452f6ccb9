"""Plays a sheet's rows through the same moves as live play, with transcribed dice."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from rollbook.domain import limits
from rollbook.domain.errors import Refused
from rollbook.domain.laws.campaign import is_date
from rollbook.domain.moves import finding, rolls, structure
from rollbook.domain.moves.finding import RollId, Target
from rollbook.domain.moves.turn import Turn
from rollbook.domain.record import events as ev
from rollbook.domain.record.commitments import shown
from rollbook.domain.rules import aurora
from rollbook.domain.text import counted, folded, tidy
from rollbook.infrastructure.application.matching import Match, match
from rollbook.infrastructure.application.recording import UNTITLED, blank_rehearsal
from rollbook.infrastructure.files.reading import opened, read_limited
from rollbook.infrastructure.formats.lines.script import located
from rollbook.infrastructure.formats.spreadsheets.grid import Grid, read_grid
from rollbook.infrastructure.formats.spreadsheets.rows import Row, read_row
from rollbook.infrastructure.storage.store import Store
from rollbook.infrastructure.storage.writing import Writing
from rollbook.infrastructure.world import SystemWorld

_MOST_LISTED = 1_000


class Imported(NamedTuple):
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
            trial = blank_rehearsal()
            _open_scene(trial, row, None, carry_on=False)
            _play(trial, row, None)
            rows.append(row)
        except Refused as refusal:
            # The trial's roll has an id that means nothing to whoever wrote the sheet.
            cause = re.sub(r"^Roll 1\.1\b", "The roll", str(refusal))
            faults.append(f"  row {cells.row}: {cause}")
    if faults:
        more = len(faults) - _MOST_LISTED
        listed = faults[:_MOST_LISTED] + [f"  ... and {more:,} more."] * (more > 0)
        heading = f"{name} has {counted(len(faults), 'bad row')}, so nothing was imported."
        raise Refused(heading, details=listed)
    if not rows:
        raise Refused(f"{name} has a header and no rolls.")
    return rows


def import_spreadsheet(store: Store, path: Path, source: str | None, *, dry_run: bool) -> Imported:
    with opened(path) as file:
        grid = read_grid(read_limited(file, str(path)), str(path))
    rows = checked_rows(grid, str(path))
    name = tidy(source or path.stem)[: limits.NAME] or "sheet"
    if not store.exists():
        _play_new_rows(blank_rehearsal(), rows, Match(None, name, ()))
        if dry_run:
            return Imported(name, len(rows), len(rows), grid.ignored_columns, created=False)
    with store.reading() if dry_run else store.writing(create=True) as reading:
        created = reading.tree.size == 0
        turn = Turn(reading.state(), SystemWorld(), reading.read)
        known = match(reading, rows, name, by_name_only=source is not None)
        try:
            if created:
                structure.start_campaign(turn, UNTITLED)
            _play_new_rows(turn, rows, known)
        finally:
            if dry_run:
                reading.aggregates.forget_cached()
        if isinstance(reading, Writing):
            reading.save(turn)
    added = max(len(rows) - len(known.held), 0)
    return Imported(known.name, len(rows), added, grid.ignored_columns, created)


def _play_new_rows(turn: Turn, rows: Sequence[Row], known: Match) -> None:
    done, sheet = len(known.held), known.sheet
    if done >= len(rows):
        return
    if sheet is None:
        sheet = len(turn.campaign.spreadsheets) + 1
        turn.emit(ev.SheetOpened(sheet, turn.write(known.name, limits.NAME)))
    latest = turn.state.latest
    carry_on = bool(done) and known.held[-1].roll.scene == latest.number and not latest.ended
    for index in range(done, len(rows)):
        with located(f"row {rows[index].number}"):
            _open_scene(turn, rows[index], rows[index - 1] if index else None, carry_on=carry_on)
            _play(turn, rows[index], ev.SpreadsheetRow(sheet, index + 1))
        carry_on = True


def _open_scene(turn: Turn, row: Row, previous: Row | None, *, carry_on: bool) -> None:
    """`carry_on` says that the scene in play is the one that holds the previous row."""
    if carry_on and previous:
        if row.session != previous.session:
            _start_session(turn, row.session)
        elif folded(row.scene) == folded(previous.scene):
            return
    else:
        session = turn.campaign.session
        if session is None or folded(shown(turn.read, session.title)) != folded(row.session):
            _start_session(turn, row.session)
    structure.start_scene(turn, row.scene)


def _start_session(turn: Turn, title: str) -> None:
    structure.start_session(turn, title, title if is_date(title) else None)


def _player(turn: Turn, name: str) -> str:
    """A sheet may go on using a name that its player has since changed."""
    if finding.whoever(turn.campaign, turn.read, name) is None:
        for number, player in enumerate(turn.campaign.players, 1):
            if folded(name) in [folded(turn.read(former) or "") for former in player.names]:
                return f"#{number}"
        structure.join(turn, name)
    return name


def _play(turn: Turn, row: Row, place: ev.SpreadsheetRow | None) -> None:
    turn.by_hand = "transcribed"
    player = _player(turn, row.player)
    thrown = len(aurora.dice_for(row.hand.pool().half_dice)) if row.hand else 1
    first, later = row.faces[:thrown], row.faces[thrown:]
    if thrown and not first:
        raise Refused("The dice are missing.")
    if row.hand:
        rolls.test(turn, player, row.hand, row.text, first, place)
    elif row.kind == "action":
        rolls.attempt(turn, player, row.text, first, place)
    else:
        rolls.ask(turn, player, row.likely, row.text, first, place)
    roll = turn.state.latest.rolls[-1]
    target = Target(id=RollId(roll.scene, roll.number))
    for face in later:
        (rolls.buy if row.hand else rolls.push)(turn, target, [face])
    if roll.open:
        rolls.accept(turn, target)
    if row.complication and row.hand:
        rolls.pay_setback(turn, target, row.complication)
    elif row.complication:
        rolls.complicate(turn, target, row.complication, None)

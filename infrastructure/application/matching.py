"""Tells which rows of a spreadsheet the book already holds.

A row is known by its spreadsheet and its ordinal. Words are compared only while the book has them,
so importing again never brings redacted words back.
"""

from collections.abc import Sequence
from typing import NamedTuple

from rollbook.domain.errors import Refused
from rollbook.domain.record import events as ev
from rollbook.domain.record.commitments import Reader, Words, shown
from rollbook.domain.record.entry import scene_number
from rollbook.domain.state.campaign import Campaign
from rollbook.domain.state.people import is_npc, who
from rollbook.domain.state.roll import RollState
from rollbook.domain.state.scene import Scene
from rollbook.domain.text import excerpt, folded
from rollbook.infrastructure.formats.spreadsheets.rows import Row
from rollbook.infrastructure.storage.reading import Reading

_BEGINNINGS = [name for name, kind in ev.TYPES.items() if issubclass(kind, ev.RollBegun)]
_FEWEST_TO_SUSPECT = 3


class Held(NamedTuple):
    """A row as the book holds it."""

    roll: RollState
    first_player: int
    costs: list[Words | None]
    session: ev.SessionStarted
    scene_title: Words | None


class Match(NamedTuple):
    spreadsheet: int | None
    name: str
    held: Sequence[Held]


def _held(reading: Reading, spreadsheets: int) -> list[list[Held]]:
    held: list[list[Held]] = [[] for _ in range(spreadsheets)]
    scene, costs = Scene(0, ""), dict[int | None, list[Words | None]]()
    sessions: dict[int, ev.SessionStarted] = {}
    for _, entry in (
        reading.entries(topics=["SessionStarted", *_BEGINNINGS]) if spreadsheets else ()
    ):
        if isinstance(entry.data, ev.SessionStarted):
            sessions[entry.data.session] = entry.data
        if isinstance(begun := entry.data, ev.RollBegun) and begun.row:
            if entry.stream != scene.id:
                scene = reading.scene_at(scene_number(entry.stream) or 0, reading.tree.size)
                costs = {}
                for line in scene.lines.values():
                    if line.kind in ("complication", "setback"):
                        costs.setdefault(line.roll, []).append(line.text)
            row = Held(
                scene.roll(begun.roll),
                who(begun.player, begun.character),
                costs.get(begun.roll, []),
                sessions[scene.session],
                scene.title,
            )
            held[begun.row.sheet - 1].append(row)
    return held


def _same(row: Row, held: Held, campaign: Campaign, read: Reader) -> bool:
    def agrees(text: str, words: Words | None) -> bool:
        kept = read(words) if words else ""
        return kept is None or folded(kept) == folded(text)

    def reads_as(field: str, words: Words | None, *texts: str) -> bool:
        """The book may hold the row as release 1.0 read it, without dates, notes or dittos."""
        earlier = [row.as_plain[field]] if row.as_plain else []
        return any(agrees(text, words) for text in (*texts, *earlier))

    def is_named(number: int) -> bool:
        if is_npc(number):
            return folded(row.player) == folded(campaign.name_of(number, read))
        player = campaign.player(number)
        names = [read(name) for name in player.names]
        known = [*names, *(read(one.name) for one in campaign.characters if one.player == number)]
        return None in names or folded(row.player) in [folded(name or "") for name in known]

    roll, setting = held.roll, row.setting
    dates = {setting.date, held.session.date} - {None}
    # Rows may have joined a session under a title that it was given later.
    title = held.session.title
    titles = (title, *campaign.reworded.get(title or ev.session_key(held.session.session), ()))
    return (
        list(row.faces) in (roll.faces, roll.first_faces)
        and (row.kind, row.likely) == (roll.kind, roll.likely)
        and (row.hand.pool().half_dice if row.hand else 0) == roll.half_dice
        and (is_named(held.first_player) or is_named(roll.player))
        and reads_as("text", roll.text, row.text)
        and any(reads_as("session", one, setting.session, *setting.other_titles) for one in titles)
        and (len(dates) < 2 or not setting.other_titles)
        and reads_as("scene", held.scene_title, setting.scene)
        and (
            not row.complication
            or any(reads_as("complication", cost, row.complication) for cost in held.costs)
        )
    )


def _require_nobody_returns(rows: Sequence[Row], spreadsheet: Match, campaign: Campaign) -> None:
    """The spreadsheet itself still ties a forgotten player's name to their old rows."""
    pairs = zip(rows, spreadsheet.held, strict=False)
    gone = {
        folded(row.player)
        for row, held in pairs
        if not is_npc(held.first_player) and campaign.player(held.first_player).forgotten
    }
    for row in rows[len(spreadsheet.held) :]:
        if folded(row.player) in gone:
            raise Refused(f"{row.place}: This player has withdrawn. Remove their new rows.")


def match(reading: Reading, rows: Sequence[Row], name: str, *, by_name_only: bool) -> Match:
    """The spreadsheet with this name or else one with the same rows under another name."""
    campaign, read = reading.campaign(), reading.read
    spreadsheets = [
        Match(number, shown(read, campaign.spreadsheets[number - 1]), held)
        for number, held in enumerate(_held(reading, len(campaign.spreadsheets)), 1)
    ]
    named = [
        spreadsheet for spreadsheet in spreadsheets if folded(spreadsheet.name) == folded(name)
    ]
    for spreadsheet in named or ([] if by_name_only else spreadsheets):
        pairs = list(zip(rows, spreadsheet.held, strict=False))
        differing = [(row, held) for row, held in pairs if not _same(row, held, campaign, read)]
        alike = len(pairs) - len(differing)
        if not differing:
            if not named and alike < _FEWEST_TO_SUSPECT and len(rows) != len(spreadsheet.held):
                raise Refused(
                    f"This begins like the spreadsheet '{spreadsheet.name}', but with too few "
                    "rows to tell if it is the same one. Say which it is with --source NAME."
                )
            _require_nobody_returns(rows, spreadsheet, campaign)
            return spreadsheet
        if named or alike >= max(_FEWEST_TO_SUSPECT, len(differing)):
            listed = ", ".join(f"{row.place} from roll {held.roll.id}" for row, held in differing)
            raise Refused(
                f"This looks like the spreadsheet '{spreadsheet.name}', which is already imported, "
                f"but rows differ: {excerpt(listed, 300)}. New rows go at the end, and a recorded "
                "roll is corrected with /amend or /void. If this is another spreadsheet or tab, "
                "import it with --source NEW-NAME. Nothing was imported."
            )
    return Match(None, name, ())

"""Events, rolls and beats, one a line. They stream, however long the record is."""

from collections.abc import Iterable
from typing import Any

import msgspec

from rollbook.cli import terminal
from rollbook.cli.story import OUTCOME_COLOURS
from rollbook.domain.projections.results import Roll
from rollbook.domain.record import events as ev
from rollbook.domain.record.commitments import Reader, shown
from rollbook.domain.record.entry import Entry, scene_number, type_name
from rollbook.domain.state.roll import OUTCOME_NAMES
from rollbook.domain.story.beats import Beat
from rollbook.infrastructure.formats.transcripts.text import GUTTER, moment, plain

ROLL_FIELDS = (
    "id", "player", "text", "kind", "dice", "total", "outcome",
    "answer", "mos", "bought", "setback", "open", "void",
)  # fmt: skip


def log_item(position: int, entry: Entry, read: Reader) -> dict[str, Any]:
    """An entry with its words in the place of their commitments."""
    texts = {words: shown(read, words) for words in entry.data.commitments()}

    def opened(value: object) -> object:
        if isinstance(value, dict):
            return {key: opened(inner) for key, inner in value.items()}
        if isinstance(value, list | tuple):
            return list(map(opened, value))
        return texts.get(value, value) if isinstance(value, str) else value

    data: dict[str, Any] = msgspec.to_builtins(entry.data)
    if isinstance(entry.data, ev.ResultAccepted):
        data["implied"] = entry.data.implied
    return {
        "position": position,
        "type": type_name(entry),
        "time": moment(entry.time).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "scene": scene_number(entry.stream),
        "version": entry.version,
        "data": opened(data),
    }


def show_log_item(item: dict[str, Any]) -> None:
    where = f"scene {item['scene']}" if item["scene"] else "campaign"
    fields = (f"{key}={msgspec.json.encode(value).decode()}" for key, value in item["data"].items())
    terminal.say(" ".join((item["type"], *fields)), f"{item['position']:>6}  {where:<10} ")


def roll_item(roll: Roll) -> dict[str, object]:
    return {field: getattr(roll, field) for field in ROLL_FIELDS}


def show_rolls(rolls: Iterable[Roll]) -> None:
    roll = None
    for roll in rolls:
        result = [OUTCOME_NAMES.get(roll.outcome or "", "not thrown")]
        result += [roll.answer] if roll.answer and roll.kind == "oracle" else []
        result += [f"MoS {roll.mos}"] * (roll.mos is not None)
        result += [f"{roll.bought} bought ({roll.setback})"] * bool(roll.bought)
        result += [state for state in ("amended", "open", "void") if getattr(roll, state)]
        dice = f"{' '.join(map(str, roll.dice))} = {roll.total}"
        line = f"{roll.player:<10} {roll.kind:<6} {dice:<18} {', '.join(result):<16} {roll.text}"
        colour = None if roll.void else OUTCOME_COLOURS.get(roll.outcome)
        terminal.say(line.rstrip(), f"{roll.id} ".ljust(GUTTER), fg=colour, dim=roll.void)
    if roll is None:
        terminal.note("No rolls yet.")


def beat_item(beat: Beat) -> dict[str, object]:
    fields = ("position", "session", "scene", "roll", "kind")
    return {field: getattr(beat, field) for field in fields} | {"text": plain(beat)}

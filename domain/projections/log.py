"""The log as people and programs read it."""

from dataclasses import dataclass
from typing import Any

import msgspec

from rollbook.domain.record import events as ev
from rollbook.domain.record.commitments import Reader, shown
from rollbook.domain.record.entry import Entry, moment, scene_number, type_name


@dataclass(frozen=True, slots=True)
class Logged:
    """An entry with its words in the place of their commitments."""

    position: int
    type: str
    time: str
    scene: int | None
    version: int
    data: dict[str, Any]


def logged(position: int, entry: Entry, read: Reader) -> Logged:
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
    return Logged(
        position=position,
        type=type_name(entry),
        time=moment(entry.time).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        scene=scene_number(entry.stream),
        version=entry.version,
        data={field: opened(value) for field, value in data.items()},
    )

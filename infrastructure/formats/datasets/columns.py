"""The dataset's tables. Their columns are the fields of the records that the Python API gives."""

import re
from collections.abc import Iterable
from typing import NamedTuple, get_args, get_origin, get_type_hints

from rollbook.domain.projections.results import Decision, Die, Player, Roll
from rollbook.domain.state.campaign import PARTICIPANT

ROLL_IDS = ("id", "roll", "follows", "against", "winner")
TAG = "tag_"
_TAG_KEY = re.compile("[a-z][a-z0-9_]{0,39}")
_TYPES = {int: "integer", float: "number", bool: "boolean", str: "string", tuple: "string"}


class Column(NamedTuple):
    name: str
    type: str
    """As Frictionless's Table Schema names it."""
    description: str


class DataFile(NamedTuple):
    name: str
    description: str
    fields: list[Column]
    key: tuple[str, ...]
    tag_meaning: str = ""
    """Empty if its records have no tags."""

    @property
    def columns(self) -> list[Column]:
        return [*_SHARED, *self.fields]

    def with_tags(self, keys: Iterable[str]) -> "DataFile":
        """A key that no play line could have made, in a record from elsewhere, gets no column."""
        tags = [
            Column(TAG + key, "string", _PARTICIPANT if key == PARTICIPANT else self.tag_meaning)
            for key in sorted(filter(_TAG_KEY.fullmatch, keys))
        ]
        return self._replace(fields=self.fields + tags)

    def path(self, extension: str) -> str:
        return f"data/table-{self.name}_data.{extension}"


_PARTICIPANT = "The person behind the player, the same in each campaign that gave the same id."
_SHARED = (
    Column("campaign", "string", "A pseudonym for the campaign."),
    Column("seeded", "boolean", "Whether the campaign holds simulated or demonstration dice."),
)


def _table(name: str, record: type, key: tuple[str, ...], text: bool) -> DataFile:
    fields, tag_meaning = [], ""
    for field, hint in get_type_hints(record, include_extras=True).items():
        kind, description = get_args(hint)
        if field == "tags":
            tag_meaning = description
            continue
        kind = tuple if get_origin(kind) is tuple else (get_args(kind) or (kind,))[0]
        if field in ROLL_IDS:
            description += " An r goes before it here, so that no reader takes it for a number."
        if field not in ("character", "npc") and (text or field != "text"):
            fields.append(Column(field, _TYPES[kind], description))
    return DataFile(name, record.__doc__ or "", fields, ("campaign", *key), tag_meaning)


def tables(*, text: bool) -> list[DataFile]:
    return [
        _table("decisions", Decision, ("roll", "step"), text),
        _table("rolls", Roll, ("id",), text),
        _table("dice", Die, ("scene", "die"), text),
        _table("players", Player, ("player",), text),
    ]

"""The dataset's tables. Their columns are the fields of the records that the Python API gives."""

from typing import NamedTuple, get_args, get_origin, get_type_hints

from rollbook.domain.projections.results import Decision, Die, Player, Roll

ROLL_IDS = ("id", "roll", "follows", "against", "winner")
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

    @property
    def columns(self) -> list[Column]:
        return [*_SHARED, *self.fields]

    def path(self, extension: str) -> str:
        return f"data/table-{self.name}_data.{extension}"


_SHARED = (
    Column("campaign", "string", "A pseudonym for the campaign."),
    Column("seeded", "boolean", "Whether the campaign holds simulated or demonstration dice."),
)


def _table(name: str, record: type, key: tuple[str, ...], text: bool) -> DataFile:
    fields = []
    for field, hint in get_type_hints(record, include_extras=True).items():
        kind, description = get_args(hint)
        kind = tuple if get_origin(kind) is tuple else (get_args(kind) or (kind,))[0]
        if field in ROLL_IDS:
            description += " An r goes before it here, so that no reader takes it for a number."
        if field not in ("character", "npc") and (text or field != "text"):
            fields.append(Column(field, _TYPES[kind], description))
    return DataFile(name, record.__doc__ or "", fields, ("campaign", *key))


def tables(*, text: bool) -> list[DataFile]:
    return [
        _table("decisions", Decision, ("roll", "step"), text),
        _table("rolls", Roll, ("id",), text),
        _table("dice", Die, ("scene", "die"), text),
        _table("players", Player, ("player",), text),
    ]

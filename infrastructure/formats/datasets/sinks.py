"""Writes a table's rows to CSV, and to Parquet if asked."""

import codecs
import csv
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import IO, Any

from msgspec import msgpack

from rollbook.domain.errors import Refused
from rollbook.domain.text import printable
from rollbook.infrastructure.formats.datasets.columns import ROLL_IDS, TAG, DataFile

NewFile = Callable[[str | None], IO[bytes]]
"""Opens a file of the folder or, given no name, a scratch file."""
_BOOLEANS = {True: "true", False: "false"}
_ROW_GROUP = 10_000
_STARTS_A_FORMULA = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")
_USERS_TEXT = ("text", "player")


def require_parquet() -> None:
    try:
        import pyarrow  # noqa: F401
    except ImportError:
        raise Refused(
            "Parquet needs the 'parquet' extra. Install Rollbook again as rollbook[parquet]."
        ) from None


def _as_text(text: str | None) -> str | None:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    text = text and printable(text)
    return f"'{text}" if text and text.lstrip().startswith(_STARTS_A_FORMULA) else text


class Sink:
    """Rows wait in a scratch file, since the last campaign may bring another tag's column."""

    def __init__(self, table: DataFile, scratch: IO[bytes]) -> None:
        self.rows = 0
        self.tag_keys: set[str] = set()
        self._table, self._scratch = table, scratch
        self._pending: list[tuple[str, bool, object]] = []
        self._sizes: list[int] = []

    def add(self, campaign: str, seeded: bool, records: Iterable[object]) -> None:
        self._pending += [(campaign, seeded, record) for record in records]
        if len(self._pending) >= _ROW_GROUP:
            self._set_aside()

    def _set_aside(self) -> None:
        if not self._pending:
            return
        campaigns, seeded, records = zip(*self._pending, strict=True)
        columns = [campaigns, seeded, *(_values(f.name, records) for f in self._table.fields)]
        tags = _values("tags", records) if self._table.tag_meaning else []
        self._sizes.append(self._scratch.write(msgpack.encode((columns, tags))))
        self.rows += len(records)
        self._pending = []

    def _row_groups(self, table: DataFile) -> Iterator[list[Any]]:
        self._set_aside()
        self._scratch.seek(0)
        for size in self._sizes:
            columns, tags = msgpack.decode(self._scratch.read(size))
            keys = [column.name.removeprefix(TAG) for column in table.columns[len(columns) :]]
            yield columns + [[of_row.get(key) for of_row in tags] for key in keys]

    def write(self, new_file: NewFile, *, parquet: bool) -> DataFile:
        """Write the table's files, and say what columns they came to have."""
        table = self._table.with_tags(self.tag_keys)
        _write_csv(new_file(table.path("csv")), table, self._row_groups(table))
        if parquet:
            _write_parquet(new_file(table.path("parquet")), table, self._row_groups(table))
        return table


def _write_csv(file: IO[bytes], table: DataFile, row_groups: Iterable[list[Any]]) -> None:
    text = codecs.getwriter("utf-8")(file)
    writer = csv.writer(text)
    writer.writerow(column.name for column in table.columns)
    for columns in row_groups:
        for place, column in enumerate(table.columns):
            if column.type == "boolean":
                columns[place] = map(_BOOLEANS.get, columns[place])
            elif column.name in _USERS_TEXT or column.name.startswith(TAG):
                columns[place] = map(cache(_as_text), columns[place])
        writer.writerows(zip(*columns, strict=True))


def _write_parquet(file: IO[bytes], table: DataFile, row_groups: Iterable[list[Any]]) -> None:
    import pyarrow.parquet

    types = {"integer": "int64", "number": "float64", "boolean": "bool", "string": "string"}
    schema = pyarrow.schema([(name, types[kind]) for name, kind, _ in table.columns])
    with pyarrow.parquet.ParquetWriter(file, schema) as writer:
        for columns in row_groups:
            writer.write_table(pyarrow.table(columns, schema=schema))


def _values(field: str, records: Iterable[object]) -> list[Any]:
    values = [getattr(record, field) for record in records]
    if field in ROLL_IDS:
        return [value and f"r{value}" for value in values]
    return [" ".join(map(str, faces)) for faces in values] if field == "dice" else values

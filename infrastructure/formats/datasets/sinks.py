"""Writes a table's rows as they come: to CSV, and to Parquet if asked."""

import csv
import io
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from typing import IO, Any

from rollbook.domain.errors import Refused
from rollbook.domain.text import printable
from rollbook.infrastructure.formats.datasets.columns import ROLL_IDS, DataFile

NewFile = Callable[[str], IO[bytes]]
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
    def __init__(
        self, new_file: NewFile, table: DataFile, stack: ExitStack, *, parquet: bool
    ) -> None:
        self.rows = 0
        self._table = table
        self._pending: list[tuple[str, bool, object]] = []
        text = io.TextIOWrapper(new_file(table.path("csv")), encoding="utf-8", newline="")
        stack.callback(text.detach)
        self._csv = csv.writer(text)
        self._csv.writerow(column.name for column in table.columns)
        self._parquet = stack.enter_context(self._open_parquet(new_file)) if parquet else None

    def _open_parquet(self, new_file: NewFile) -> Any:
        import pyarrow.parquet

        types = {"integer": "int64", "number": "float64", "boolean": "bool", "string": "string"}
        schema = pyarrow.schema([(name, types[kind]) for name, kind, _ in self._table.columns])
        return pyarrow.parquet.ParquetWriter(new_file(self._table.path("parquet")), schema)

    def add(self, campaign: str, seeded: bool, records: Iterable[object]) -> None:
        self._pending += [(campaign, seeded, record) for record in records]
        if len(self._pending) >= _ROW_GROUP:
            self.flush()

    def flush(self) -> None:
        if not self._pending:
            return
        campaigns, seeded, records = zip(*self._pending, strict=True)
        columns: list[Any] = [campaigns, seeded]
        columns += [_values(field.name, records) for field in self._table.fields]
        if self._parquet:
            import pyarrow

            self._parquet.write_table(pyarrow.table(columns, schema=self._parquet.schema))
        for place, column in enumerate(self._table.columns):
            if column.type == "boolean":
                columns[place] = [None if v is None else str(v).lower() for v in columns[place]]
            elif column.name in _USERS_TEXT:
                columns[place] = map(_as_text, columns[place])
        self._csv.writerows(zip(*columns, strict=True))
        self.rows += len(records)
        self._pending = []


def _values(field: str, records: Iterable[object]) -> list[Any]:
    values = [getattr(record, field) for record in records]
    if field in ROLL_IDS:
        return [value and f"r{value}" for value in values]
    return [" ".join(map(str, faces)) for faces in values] if field == "dice" else values

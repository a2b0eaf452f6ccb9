"""Finds the table of rolls in a CSV, TSV or xlsx file, however it was saved."""

import csv
import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from rollbook.domain import limits
from rollbook.domain.errors import Refused
from rollbook.domain.text import excerpt, tidy
from rollbook.infrastructure.files.reading import decoded

COLUMNS = ("session", "scene", "player", "kind", "text", "dice", "likely", "pool", "complication")
_REQUIRED = {"player", "dice"}
_HEADER_WITHIN = 50
_EXCEL_ROWS = 1 << 20
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

NumberedRow = tuple[int, list[str]]


class Date(str):
    """A cell that the spreadsheet holds as a date or a time."""


class Formula(str):
    """A cell whose value was calculated."""


class Cells(NamedTuple):
    row: int
    by_column: dict[str, str]
    spills: bool
    """Whether it has more cells than the header, as when a comma was left unquoted."""


class Grid(NamedTuple):
    rows: list[Cells]
    ignored_columns: list[str]


def read_grid(data: bytes, name: str) -> Grid:
    if data.startswith(_OLD_EXCEL):
        raise Refused(f"{name} is an old or locked Excel file. Save it as xlsx or CSV.")
    grids = (
        _workbook(data, name)
        if data.startswith(_ZIP)
        else _delimited(decoded(data, name).text, name)
    )
    if not grids:
        raise Refused(
            f"{name} has no header row with the columns 'player' and 'dice'. "
            f"The columns are: {', '.join(COLUMNS)}."
        )
    if len(grids) > 1:
        raise Refused(f"{name} has rolls on {len(grids)} worksheets. Save each as its own file.")
    return grids[0]


def _column(heading: str) -> str:
    word = re.sub(r"[^a-z]", "", heading.lower())
    return word.removesuffix("s") if word.removesuffix("s") in COLUMNS else word


def _grid(lines: Iterator[NumberedRow], name: str) -> Grid | None:
    for _, header in islice(lines, _HEADER_WITHIN):
        columns = [_column(cell) for cell in header]
        if set(columns) >= _REQUIRED:
            break
    else:
        return None
    for column in COLUMNS:
        if columns.count(column) > 1:
            raise Refused(f"{name} has two columns called '{column}'. Rename or remove one.")
    body: list[NumberedRow] = []
    for count, (number, cells) in enumerate(lines):
        if count > _EXCEL_ROWS or len(body) >= limits.SPREADSHEET_ROWS:
            raise Refused(f"{name} has over {limits.SPREADSHEET_ROWS:,} rows. Split it.")
        if any(cells) and cells != header:
            body.append((number, cells))
    # A separator that ends every row is a habit of the program, unless a face follows the dice.
    width = max(len(header), min((len(cells) for _, cells in body), default=0))
    after_dice = columns.index("dice") + 1

    def spills(cells: list[str]) -> bool:
        extra = cells[len(header) :]
        return bool(extra) and (len(cells) > width or any(extra) or cells[after_dice].isdecimal())

    rows = [
        Cells(
            number,
            {
                column: cell
                for column, cell in zip(columns, cells, strict=False)
                if column in COLUMNS
            },
            spills(cells),
        )
        for number, cells in body
    ]
    return Grid(rows, [cell for cell in header if cell and _column(cell) not in COLUMNS])


def _delimited(text: str, name: str) -> list[Grid]:
    """The separator is whichever one reveals the header."""
    for separator in ",;\t|":
        start = csv.reader(
            io.StringIO(text[: limits.MIB]), delimiter=separator, skipinitialspace=True
        )
        try:
            fits = _grid(islice(_numbered(start, name), _HEADER_WITHIN), name)
        except csv.Error:
            continue
        if fits:
            reader = csv.reader(
                io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True
            )
            try:
                return list(filter(None, [_grid(_numbered(reader, name), name)]))
            except csv.Error as error:
                raise Refused(
                    f"{name}, line {reader.line_num}: {error}. Look for a quotation mark that is "
                    "never closed, or for text after one that is."
                ) from None
    return []


def _numbered(rows: Iterable[list[str]], name: str) -> Iterator[NumberedRow]:
    for number, cells in enumerate(rows, 1):
        if len(cells) > limits.SPREADSHEET_COLUMNS:
            raise Refused(
                f"{name}, row {number}: it has over {limits.SPREADSHEET_COLUMNS} columns."
            )
        yield number, [tidy(cell) for cell in cells]


def _workbook(data: bytes, name: str) -> list[Grid]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return _worksheets(data, name)
    except Refused:
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged file makes it raise.
        cause = excerpt(str(error) or type(error).__name__)
        raise Refused(f"{name} is not a readable xlsx file ({cause}). Save it again.") from None


def _worksheets(data: bytes, name: str) -> list[Grid]:
    from openpyxl import load_workbook

    with zipfile.ZipFile(io.BytesIO(data)) as package:
        if sum(part.file_size for part in package.infolist()) > limits.UNPACKED_SPREADSHEET:
            raise Refused(
                f"{name} unpacks to over {limits.UNPACKED_SPREADSHEET // limits.MIB} MiB."
            )
    # Once for what each cell shows, and once for what was typed into it.
    shown, typed = (
        load_workbook(io.BytesIO(data), read_only=True, data_only=values)
        for values in (True, False)
    )
    grids = []
    for sheets in zip(shown.worksheets, typed.worksheets, strict=True):
        for sheet in sheets:
            sheet.reset_dimensions()
        both = zip(*(sheet.iter_rows(values_only=True) for sheet in sheets), strict=True)
        lines = (
            (number, _trimmed(list(map(_cell, values[: limits.SPREADSHEET_COLUMNS], sources))))
            for number, (values, sources) in enumerate(both, 1)
        )
        if grid := _grid(lines, name):
            grids.append(grid._replace(rows=[row._replace(spills=False) for row in grid.rows]))
    return [grid for grid in grids if grid.rows] or grids[:1]


def _trimmed(cells: list[str]) -> list[str]:
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _cell(value: object, typed: object) -> str:
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return Date(str(value).removesuffix(" 00:00:00"))
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if value != typed:
        return Formula(tidy(str(typed if value is None else value)))
    return "" if value is None else tidy(str(value))

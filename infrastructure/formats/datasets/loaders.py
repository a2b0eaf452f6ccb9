"""Programs that read the CSV files with each column's type, which no reader guesses rightly."""

from collections.abc import Sequence
from typing import NamedTuple

from rollbook.infrastructure.formats.datasets.columns import DataFile


class _Language(NamedTuple):
    types: dict[str, str]
    column: str
    table: str
    program: str


_PYTHON = '''"""load() gives this dataset's tables by name, as LIBRARY data frames."""

from pathlib import Path

import LIBRARY

COLUMNS = {
TABLES
}


def load(folder=Path(__file__).parent):
    return {
        name: LIBRARY.read_csv(
            Path(folder, f"data/table-{name}_data.csv"), ARGUMENTS
        )
        for name, types in COLUMNS.items()
    }
'''
_R = """# load_rollbook(folder) gives this dataset's tables by name, as data frames.

load_rollbook <- function(folder = ".") {
  columns <- list(
TABLES
  )
  read <- function(name) {
    utils::read.csv(
      file.path(folder, "data", paste0("table-", name, "_data.csv")),
      colClasses = columns[[name]], na.strings = "", encoding = "UTF-8", check.names = FALSE
    )
  }
  sapply(names(columns), read, simplify = FALSE)
}
"""


def _python(library: str, arguments: str, types: dict[str, str]) -> _Language:
    program = _PYTHON.replace("LIBRARY", library).replace("ARGUMENTS", arguments)
    return _Language(types, '        "{}": {}', '    "{}": {{\n{},\n    }}', program)


_LANGUAGES = {
    "load.R": _Language(
        {"integer": "integer", "number": "numeric", "boolean": "logical", "string": "character"},
        '      {} = "{}"',
        "    {} = c(\n{}\n    )",
        _R,
    ),
    "load_polars.py": _python(
        "polars",
        "schema=types",
        {
            "integer": "polars.Int64",
            "number": "polars.Float64",
            "boolean": "polars.Boolean",
            "string": "polars.String",
        },
    ),
    "load_pandas.py": _python(
        "pandas",
        'dtype=types, keep_default_na=False, na_values=[""]',
        {"integer": '"Int64"', "number": '"float64"', "boolean": '"boolean"', "string": '"string"'},
    ),
}


def loaders(tables: Sequence[DataFile]) -> dict[str, str]:
    """Each one's text, by its file's name."""
    return {file: _program(language, tables) for file, language in _LANGUAGES.items()}


def _program(language: _Language, tables: Sequence[DataFile]) -> str:
    def typed(table: DataFile) -> str:
        columns = (language.column.format(c.name, language.types[c.type]) for c in table.columns)
        return language.table.format(table.name, ",\n".join(columns))

    return language.program.replace("TABLES", ",\n".join(map(typed, tables)))

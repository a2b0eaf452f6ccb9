"""The pages for people: the README and the codebook."""

from collections.abc import Iterator, Sequence

from rollbook.infrastructure.formats.datasets.about import About
from rollbook.infrastructure.formats.datasets.columns import DataFile

_LOADING = """
## Loading

The loaders give each column its type, where a reader's own guess may be wrong. From this folder:

| in | run |
| --- | --- |
| R | `source("load.R"); tables <- load_rollbook(".")` |
| polars | `import load_polars; tables = load_polars.load()` |
| pandas | `import load_pandas; tables = load_pandas.load()` |
"""


def pages(tables: Sequence[DataFile], about: About) -> dict[str, str]:
    return {
        "README.md": "".join(_readme(tables, about)),
        "codebook.md": "".join(_codebook(tables, about)),
    }


def _readme(tables: Sequence[DataFile], about: About) -> Iterator[str]:
    licence, authors, version = about.credit
    yield f"# Rollbook dataset\n\n{about.description}\n\n- Written by Rollbook {version}\n"
    yield from (f"- Author: {author}\n" for author in authors)
    if licence:
        yield f"- Licence: {licence}\n"
    yield "\n| file | what it or each row is |\n| --- | --- |\n"
    yield from (f"| `{table.path('csv')}` | {table.description} |\n" for table in tables)
    yield "| `codebook.md` | The meaning of each column. |\n"
    yield "| `datapackage.json` | The Frictionless descriptor. |\n"
    yield "| `dataset_description.json` | The Psych-DS descriptor. |\n"
    yield _LOADING


def _codebook(tables: Sequence[DataFile], about: About) -> Iterator[str]:
    yield f"# Codebook\n\n{about.description}\n\nAn empty cell is a missing value. "
    yield "Join and group by `campaign` as well, since ids and names repeat across campaigns.\n"
    yield f"\n## Tags and participants\n\n{about.on_tags}\n"
    for table in tables:
        yield f"\n## {table.name}\n\n`{table.path('csv')}`. {table.description}\n\n"
        yield "| column | type | meaning |\n| --- | --- | --- |\n"
        yield from (f"| `{name}` | {kind} | {meaning} |\n" for name, kind, meaning in table.columns)
    if about.receipts:
        yield "\n## Receipts\n\nEach lets a reviewer trace a campaign, and so identifies it.\n\n"
        yield from (f"- {name}: `{token}`\n" for name, token in about.receipts.items())

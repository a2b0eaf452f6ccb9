"""The codebook and both descriptors, from the one definition of the columns."""

import json
from collections.abc import Iterator, Sequence

from rollbook.infrastructure.formats.datasets.columns import DataFile

NAME = "rollbook-dataset"
FILES = ("datapackage.json", "dataset_description.json", "codebook.md")


def descriptors(tables: Sequence[DataFile], about: str, receipts: dict[str, str]) -> dict[str, str]:
    """The text of each of `FILES`. `receipts` maps a campaign's pseudonym to its receipt."""
    described: dict[str, dict[str, None]] = {}
    for table in tables:
        for column in table.columns:
            described.setdefault(column.name, {})[column.description] = None
    package: dict[str, object] = {
        "name": NAME,
        "description": about,
        "resources": [_resource(table) for table in tables],
    }
    if receipts:
        package["sources"] = [{"title": name, "receipt": token} for name, token in receipts.items()]
    psych_ds = {
        "@context": "https://schema.org/",
        "@type": "Dataset",
        "name": NAME,
        "description": about,
        "variableMeasured": [
            {"@type": "PropertyValue", "name": name, "description": " Or: ".join(meanings)}
            for name, meanings in described.items()
        ],
    }
    texts = [json.dumps(descriptor, indent=2) + "\n" for descriptor in (package, psych_ds)]
    return dict(zip(FILES, [*texts, "".join(_codebook(tables, about, receipts))], strict=True))


def _resource(table: DataFile) -> dict[str, object]:
    return {
        "name": table.name,
        "description": table.description,
        "path": table.path("csv"),
        "format": "csv",
        "mediatype": "text/csv",
        "encoding": "utf-8",
        "dialect": {"delimiter": ",", "doubleQuote": True},
        "schema": {
            "fields": [column._asdict() for column in table.columns],
            "primaryKey": table.key,
        },
    }


def _codebook(tables: Sequence[DataFile], about: str, receipts: dict[str, str]) -> Iterator[str]:
    yield f"# Codebook\n\n{about}\n\nAn empty cell is a missing value.\n"
    for table in tables:
        yield f"\n## {table.name}\n\n`{table.path('csv')}`. {table.description}\n\n"
        yield "| column | type | meaning |\n| --- | --- | --- |\n"
        yield from (f"| `{name}` | {kind} | {meaning} |\n" for name, kind, meaning in table.columns)
    if receipts:
        yield "\n## Receipts\n\nEach lets a reviewer trace a campaign, and so identifies it.\n\n"
        yield from (f"- {name}: `{token}`\n" for name, token in receipts.items())

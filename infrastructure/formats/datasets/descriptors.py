"""Both descriptors, from the one definition of the columns."""

import json
from collections.abc import Sequence

from rollbook.infrastructure.formats.datasets.about import About
from rollbook.infrastructure.formats.datasets.columns import DataFile

_NAME = "rollbook-dataset"
_TO_ROLLS = {
    "fields": ["campaign", "roll"],
    "reference": {"resource": "rolls", "fields": ["campaign", "id"]},
}
_TO_PLAYERS = {
    "fields": ["campaign", "player"],
    "reference": {"resource": "players", "fields": ["campaign", "player"]},
}
_FOREIGN_KEYS = {"decisions": [_TO_ROLLS, _TO_PLAYERS], "rolls": [_TO_PLAYERS]}
"""A die may have no roll or player, and Frictionless rejects a key that is only partly empty."""


def descriptors(tables: Sequence[DataFile], about: About) -> dict[str, str]:
    """Each one's text, by its file's name."""
    files = {"datapackage.json": _frictionless, "dataset_description.json": _psych_ds}
    return {
        file: json.dumps(_stated(describe(tables, about)), indent=2) + "\n"
        for file, describe in files.items()
    }


def _stated(fields: dict[str, object]) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value}


def _frictionless(tables: Sequence[DataFile], about: About) -> dict[str, object]:
    licence, authors, version = about.credit
    return {
        "name": _NAME,
        "description": about.description,
        "version": version,
        "licenses": licence and [{"path" if about.credit.licence_is_url else "name": licence}],
        "contributors": [{"title": author, "role": "author"} for author in authors],
        "resources": [_resource(table) for table in tables],
        "sources": [{"title": name, "receipt": token} for name, token in about.receipts.items()],
    }


def _resource(table: DataFile) -> dict[str, object]:
    schema: dict[str, object] = {
        "fields": [column._asdict() for column in table.columns],
        "primaryKey": table.key,
        "foreignKeys": _FOREIGN_KEYS.get(table.name),
    }
    return {
        "name": table.name,
        "description": table.description,
        "path": table.path("csv"),
        "format": "csv",
        "mediatype": "text/csv",
        "encoding": "utf-8",
        "dialect": {"delimiter": ",", "doubleQuote": True},
        "schema": _stated(schema),
    }


def _psych_ds(tables: Sequence[DataFile], about: About) -> dict[str, object]:
    licence, authors, version = about.credit
    described: dict[str, dict[str, None]] = {}
    for table in tables:
        for column in table.columns:
            described.setdefault(column.name, {})[column.description] = None
    return {
        "@context": "https://schema.org/",
        "@type": "Dataset",
        "name": _NAME,
        "description": about.description,
        "version": version,
        "license": licence,
        "author": [{"@type": "Person", "name": author} for author in authors],
        "variableMeasured": [
            {"@type": "PropertyValue", "name": name, "description": " Or: ".join(meanings)}
            for name, meanings in described.items()
        ],
    }

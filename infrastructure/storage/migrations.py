"""How the record's tables change shape. What is derived needs none of this: it is derived again."""

from collections.abc import Callable

from sqlalchemy import Column, Connection, Index, MetaData, Table, inspect, select

from rollbook.domain.record.batch import BATCH
from rollbook.infrastructure.storage import schema


def _admit_format_2(connection: Connection) -> None:
    """No table changes. The number alone makes the first release say "newer", and not "damaged"."""


STEPS: list[Callable[[Connection], None]] = [_admit_format_2]
"""Step n takes a book from schema n to the next, on either engine, and rewrites no entry.

Append to this, and never change a step that has been released.
"""


def needed_to_read(version: int) -> bool:
    return any(step is not _admit_format_2 for step in STEPS[version - 1 :])


def current() -> int:
    return len(STEPS) + 1


def migrate(connection: Connection, version: int) -> None:
    for step in STEPS[version - 1 :]:
        step(connection)
    connection.execute(schema.summary.update().values(schema_version=current()))


def copy_tables(source: Connection, names: set[str], target: Connection) -> None:
    """A book's tables as they are, for migrating a copy of one that cannot be written."""
    shapes = inspect(source)
    for name in names:
        old = Table(name, MetaData(), autoload_with=source)
        columns = (Column(c.name, c.type.as_generic(), primary_key=c.primary_key) for c in old.c)
        copy = Table(name, MetaData(), *columns)
        copy.create(target)
        for index in shapes.get_unique_constraints(name) + shapes.get_indexes(name):
            key = [copy.c[column] for column in index["column_names"] if column]
            Index("_".join((name, "by", *(c.name for c in key))), *key).create(
                target, checkfirst=True
            )
        for rows in source.execute(select(old)).mappings().partitions(BATCH):
            target.execute(copy.insert(), list(map(dict, rows)))

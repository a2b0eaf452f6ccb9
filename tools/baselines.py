"""What the benchmark runs beside Rollbook. It imports nothing of Rollbook's.

The stock stack runs in an environment of its own, so each baseline has its own imports.
"""

import json
import sqlite3
import sys
from hashlib import sha256
from typing import Any

_SECTION = 2_000


def _stock_aggregates(path: str) -> Any:
    from eventsourcing.application import Application

    class Stock(Application[Any]):
        log_section_size = _SECTION

    settings = {
        "PERSISTENCE_MODULE": "eventsourcing_sqlalchemy",
        "SQLALCHEMY_URL": f"sqlite:///{path}",
    }
    return Stock(env=settings)


def _entries(book: str) -> sqlite3.Cursor:
    return sqlite3.connect(book).execute("SELECT entry FROM events ORDER BY position")


def fill_stock(path: str, book: str) -> None:
    """Store a book's events, with the same data, the way that the stock stack does."""
    from uuid import NAMESPACE_URL, uuid5

    from eventsourcing.domain import DomainEvent, datetime_now_with_tzinfo

    application, entries = _stock_aggregates(path), _entries(book)
    while rows := entries.fetchmany(_SECTION):
        events = []
        for entry in (json.loads(raw) for (raw,) in rows):
            stream = uuid5(NAMESPACE_URL, entry["stream"])
            events.append(DomainEvent(stream, entry["version"], datetime_now_with_tzinfo()))
            vars(events[-1]).update(entry["data"])
        application.save(*events)


def stock(path: str) -> None:
    """Only read every event back, and decode it."""
    application, start = _stock_aggregates(path), 1
    while notifications := application.notification_log.select(start, _SECTION):
        for notification in notifications:
            application.mapper.to_domain_event(notification)
        start = notifications[-1].id + 1
    print(start - 1)


def floor(book: str) -> None:
    import msgspec

    for (raw,) in _entries(book):
        msgspec.json.decode(raw)
        sha256(raw).digest()


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])

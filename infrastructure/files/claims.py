"""Keeps two long-running commands off one book. The book's own locks last only a transaction."""

import sqlite3
from contextlib import ExitStack, closing
from hashlib import sha256

from rollbook.domain.errors import Refused
from rollbook.infrastructure.files.private import seal_folder


def claim(place: str, name: str) -> ExitStack:
    """Held until it is closed or the process dies. With nowhere to keep it, none is made.

    It is SQLite's lock on an empty file, since that works alike on every system.
    """
    held, digest = ExitStack(), sha256(place.encode(errors="replace")).hexdigest()[:16]
    try:
        seal_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = sqlite3.connect(
            seal_folder() / f"{digest}.claim", timeout=0, check_same_thread=False
        )
        held.enter_context(closing(lock)).executescript("PRAGMA journal_mode=OFF; BEGIN EXCLUSIVE")
    except (OSError, sqlite3.Error) as error:
        held.close()
        if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_BUSY:
            raise Refused(
                f"Another 'rollbook serve' or 'rollbook follow' is running on {name}. "
                "Stop it first, or name another book with --book."
            ) from None
    return held

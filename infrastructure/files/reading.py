"""Reading users' text files however they were saved."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from rollbook.domain import limits
from rollbook.domain.errors import Refused
from rollbook.infrastructure.files.location import require_no_password
from rollbook.infrastructure.files.open_books import is_held

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
SQLITE_HEADER = b"SQLite format 3\x00"


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    require_no_password(path)
    if is_held(path):
        raise Refused(f"{path} is a book that is in use, or part of one. Name another file.")
    try:
        file = path.open("rb")
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else "that is not a file's name"
        raise Refused(f"Cannot read {path}: {cause}.") from None
    with file:
        yield file


def read_limited(file: IO[bytes], name: str) -> bytes:
    data = file.read(limits.INPUT_FILE + 1)
    if len(data) > limits.INPUT_FILE:
        raise Refused(f"{name} is over {limits.INPUT_FILE // limits.MIB} MiB. Split it.")
    return data


def read_text(path: Path) -> str:
    with opened(path) as file:
        return decoded(read_limited(file, str(path)), str(path))


def decoded(data: bytes, name: str) -> str:
    """UTF-8, UTF-16 with or without a BOM, or Windows-1252, with every line end as LF."""
    try:
        text = data.decode(_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Refused(
            f"{name}, line {line}: these bytes are not text in any one encoding. "
            "Save the file as UTF-8."
        ) from None
    if "\x00" in text:
        raise Refused(f"{name} is not a text file.")
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    even, odd = data[:400:2], data[1:400:2]
    if 0 not in even and odd.count(0) > len(odd) / 2:
        return "utf-16-le"
    if 0 not in odd and even.count(0) > len(even) / 2:
        return "utf-16-be"
    # One real UTF-8 character shows that any stray byte is damage, and not Windows-1252.
    return "cp1252" if data.decode(errors="ignore").isascii() else "utf-8"


def is_database(path: Path) -> bool:
    if is_held(path):
        return True
    if not path.is_file():
        return False
    with opened(path) as file:
        return file.read(len(SQLITE_HEADER)) == SQLITE_HEADER

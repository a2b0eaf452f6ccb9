"""Single lines, timed in process: `python -m tools.bench_lines`."""

import tempfile
import time
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from statistics import median

from sqlalchemy import Column, MetaData, Table, Text, create_engine

from rollbook import Book, open_book
from tools.bench import report


def milliseconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - started)


def in_blocks(*works: Callable[[], object]) -> list[float]:
    """The median time of each, over 500 calls that take turns in blocks of 20."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(25):
        for work, found in zip(works, times, strict=True):
            found.extend(milliseconds(work) for _ in range(20))
    return list(map(median, times))


def a_roll_in(book: Book) -> Callable[[], object]:
    book.play("/player Ana")
    return partial(book.enter, "/roll Ana leap")


def _compare(what: str, ours: float, theirs: float, most: float) -> None:
    measured = f"{ours:.2f} ms against {theirs:.2f} ms: {ours / theirs:.2f}×"
    report(what, measured, f"at most {most}×", ours <= most * theirs)


def against_a_bare_insert() -> None:
    moves = Table("moves", MetaData(), Column("move", Text))
    with create_engine("sqlite:///bare.db").connect() as connection:
        for setting in ("journal_mode=WAL", "synchronous=FULL", "fullfsync=ON"):
            connection.exec_driver_sql(f"PRAGMA {setting}")
        moves.create(connection)

        def insert() -> None:
            connection.execute(moves.insert(), {"move": "/roll Ana leap"})
            connection.commit()

        with open_book("entered.rollbook", create=True) as book:
            ours, theirs = in_blocks(a_roll_in(book), insert)
    _compare("`Book.enter`, against a bare synced insert", ours, theirs, 6)


def at_the_prompt() -> None:
    """All that the prompt does between Enter and drawing: record, commit, and read the status."""

    def line(book: Book) -> None:
        book.enter("/roll Ana leap")
        book.status()

    short, long = books = [open_book(f"prompt-{size}.rollbook", create=True) for size in (20, 2000)]
    short.play("/player Ana")
    long.play("/player Ana\n" + "/roll Ana leap = 5\n" * 1000)
    times: list[list[float]] = [[], []]
    for _ in range(101):
        short.play("/scene\n" + "/roll Ana leap = 5\n" * 10)
        for book, found in zip(books, times, strict=True):
            book.status()
            found.append(milliseconds(partial(line, book)))
    small, large = map(median, times)
    _compare("a line at the prompt, in a scene of 2,000 events against 20", large, small, 2)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        against_a_bare_insert()
        at_the_prompt()


if __name__ == "__main__":
    main()

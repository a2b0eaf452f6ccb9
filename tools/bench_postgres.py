"""PostgreSQL beside SQLite: `python -m tools.bench_postgres URL`.

It leaves two campaigns in the database, so give it an empty one that can be dropped afterwards.
"""

import sys
import tempfile
from contextlib import chdir

from rollbook import open_book
from tools.bench import ROLLBOOK, in_turn, on, run, simulate
from tools.bench_lines import a_roll_in, in_blocks

EVENTS = 200_000


def main(url: str) -> None:
    there = [ROLLBOOK, "--book", url, "--campaign", "simulated"]
    print("| what | PostgreSQL | SQLite |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        with (
            open_book(url, campaign="entered", create=True) as remote,
            open_book("entered.rollbook", create=True) as local,
        ):
            times = in_blocks(a_roll_in(remote), a_roll_in(local))
        print("| `Book.enter` | {:.1f} ms | {:.1f} ms |".format(*times))
        simulate(EVENTS)
        run(*on(EVENTS, "export", "-o", "archive.jsonl"))
        run(*there, "import", "archive.jsonl")
        run(*there, "rebuild")
        for job in (["verify"], ["stats"], ["roll", "Bold", "leap"]):
            postgres, sqlite = in_turn(7, [[*there, *job], on(EVENTS, *job)])
            times = [postgres.seconds, sqlite.seconds]
            print("| `{}`, {:,} events | {:.2f} s | {:.2f} s |".format(job[0], EVENTS, *times))


if __name__ == "__main__":
    main(*sys.argv[1:])

"""The benchmark behind docs/performance.md: `make bench`. It takes about half an hour."""

import compileall
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import chdir
from pathlib import Path
from statistics import median
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
ROLLBOOK = str(Path(sys.executable).parent / "rollbook")
BASELINES = str(ROOT / "tools/baselines.py")
HEADING = "| what | measured | goal | |\n| --- | --- | --- | --- |"


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def run(*command: str) -> Cost:
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    if status:
        raise SystemExit(f"Failed: {' '.join(command)}")
    kibibytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    return Cost(time.perf_counter() - started, kibibytes * 1024 / 1e6)


def on(size: int, *arguments: str) -> list[str]:
    return [ROLLBOOK, "--book", f"{size}.rollbook", *arguments]


def simulate(size: int) -> None:
    run(*on(size, "simulate", "--events", str(size), "--seed", "1"))
    run(*on(size, "rebuild"))


def in_turn(
    rounds: int, commands: Sequence[Sequence[str]], tidy: Callable[[], None] = lambda: None
) -> list[Cost]:
    """Take turns, so that a slow spell of the machine falls on all alike. Gives the medians."""
    costs: list[list[Cost]] = [[] for _ in commands]
    for _ in range(rounds):
        for command, found in zip(commands, costs, strict=True):
            found.append(run(*command))
            tidy()
    return [Cost(median(c.seconds for c in of), max(c.megabytes for c in of)) for of in costs]


def report(what: str, measured: str, goal: str, met: bool) -> None:
    print(f"| {what} | {measured} | {goal} | {'met' if met else '**missed**'} |", flush=True)


def against_the_stock_stack(stock_python: str) -> None:
    book = "200000.rollbook"
    run(stock_python, BASELINES, "fill_stock", "stock.db", book)
    baselines = [
        [stock_python, BASELINES, "stock", "stock.db"],
        [sys.executable, BASELINES, "floor", book],
    ]
    stock, floor, rebuild, verify = in_turn(
        7, [*baselines, on(200_000, "rebuild"), on(200_000, "verify")]
    )
    for name, cost, goal in (("rebuild", rebuild, 3), ("verify", verify, 2)):
        rate = stock.seconds / cost.seconds
        baseline = f"stock {stock.seconds:.1f} s, floor {floor.seconds:.1f} s"
        measured = f"{cost.seconds:.1f} s: {rate:.1f}× ({baseline})"
        report(f"`{name}`, 200,000 events", measured, f"{goal}× the stock rate", rate >= goal)


def one_roll() -> None:
    rolls = [on(size, "roll", "Bold", "leap") for size in (1_000, 1_000_000)]
    small, large, bare = in_turn(21, [*rolls, [sys.executable, "-c", "import sqlalchemy, click"]])
    for what, ours, theirs, goal in (
        ("one roll, 1,000,000 events against 1,000", large, small, 1.2),
        ("one roll, against importing SQLAlchemy and click", small, bare, 1.5),
    ):
        ratio = ours.seconds / theirs.seconds
        measured = f"{ours.seconds:.2f} s against {theirs.seconds:.2f} s: {ratio:.2f}×"
        report(what, measured, f"at most {goal}×", ratio <= goal)


def a_line_at_the_prompt() -> None:
    """All that the prompt does between Enter and drawing: record, commit, and read the status."""
    from rollbook import open_book

    short, long = books = [open_book(f"prompt-{size}.rollbook", create=True) for size in (20, 2000)]
    short.play("/player Ana")
    long.play("/player Ana\n" + "/roll Ana leap = 5\n" * 1000)
    times: list[list[float]] = [[], []]
    for _ in range(101):
        short.play("/scene\n" + "/roll Ana leap = 5\n" * 10)
        for book, found in zip(books, times, strict=True):
            book.status()
            started = time.perf_counter()
            book.enter("/roll Ana leap")
            book.status()
            found.append(1000 * (time.perf_counter() - started))
    small, large = map(median, times)
    measured = f"{large:.1f} ms against {small:.1f} ms: {large / small:.2f}×"
    report(
        "a line at the prompt, in a scene of 2,000 events against 20",
        measured,
        "at most 2×",
        large <= 2 * small,
    )


def part_of_the_story() -> None:
    scenes = [on(size, "replay", "--scene", str(size // 110)) for size in (1_000, 1_000_000)]
    small, large = in_turn(11, scenes)
    ratio = large.seconds / small.seconds
    measured = f"{large.seconds:.2f} s against {small.seconds:.2f} s: {ratio:.2f}×"
    report(
        "one scene's replay, 1,000,000 events against 1,000", measured, "at most 1.5×", ratio <= 1.5
    )


def help_imports() -> None:
    command = [sys.executable, "-X", "importtime", ROLLBOOK, "--help"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    heavy = {line.split("|")[-1].strip() for line in lines} & {"sqlalchemy", "numpy", "rich"}
    report(
        "`--help`",
        f"imports {', '.join(heavy) or 'none'}",
        "no SQLAlchemy, numpy or rich",
        not heavy,
    )


def scaling() -> None:
    def tidy() -> None:
        shutil.rmtree("dataset", ignore_errors=True)
        Path("copy.rollbook").unlink(missing_ok=True)

    jobs: dict[str, Callable[[int], list[str]]] = {
        "`rebuild`": lambda size: on(size, "rebuild"),
        "`verify`": lambda size: on(size, "verify"),
        "`stats`": lambda size: on(size, "stats"),
        "archive export": lambda size: on(size, "export", "-o", f"{size}.jsonl"),
        "archive import": lambda size: [
            ROLLBOOK,
            "--book",
            "copy.rollbook",
            "import",
            f"{size}.jsonl",
        ],
        "`dataset`": lambda size: on(size, "dataset", "dataset"),
    }
    for name, job in jobs.items():
        small, large = in_turn(3, [job(100_000), job(1_000_000)], tidy)
        ratio = large.seconds / small.seconds
        times = f"{large.seconds:.1f} s against {small.seconds:.1f} s"
        measured = f"{times}: {ratio:.1f}×, {large.megabytes:.0f} MB"
        met = ratio <= 12 and large.megabytes < 250
        report(
            f"{name}, 1,000,000 events against 100,000", measured, "at most 12×, under 250 MB", met
        )


def a_study() -> None:
    books = [f"table-{table}.rollbook" for table in range(50)]
    for table, book in enumerate(books):
        how = "--events", "2000", "--seed", str(table), "--tag", f"condition={table % 2}"
        run(ROLLBOOK, "--book", book, "simulate", *how)
    jobs = [ROLLBOOK, "dataset", "results"], [ROLLBOOK, "study", "results", "--by", "condition"]
    dataset, study = in_turn(5, [[*job, *books] for job in jobs], lambda: shutil.rmtree("results"))
    ratio = study.seconds / dataset.seconds
    times = f"{study.seconds:.1f} s against {dataset.seconds:.1f} s: {ratio:.2f}×"
    report("`study` of 50 campaigns, against `dataset`", times, "at most 1.5×", ratio <= 1.5)


def the_checker() -> None:
    subprocess.run([sys.executable, "-m", "tools.bench_checker"], cwd=ROOT, check=True)


def the_live_table(books: str) -> None:
    print(flush=True)
    command = [sys.executable, "-m", "tools.bench_table", "--books", books]
    subprocess.run(command, cwd=ROOT, check=True)


def main(stock_python: str) -> None:
    stock_python = str(Path(stock_python).absolute())
    # An installed package has its bytecode, whatever PYTHONDONTWRITEBYTECODE says.
    for layer in ("domain", "infrastructure", "cli", "src"):
        compileall.compile_dir(ROOT / layer, quiet=1)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for size in (1_000, 100_000, 200_000, 1_000_000):
            simulate(size)
        print(HEADING)
        against_the_stock_stack(stock_python)
        scaling()
        one_roll()
        part_of_the_story()
        help_imports()
        a_line_at_the_prompt()
        a_study()
        the_checker()
        the_live_table(folder)


if __name__ == "__main__":
    main(sys.argv[1])

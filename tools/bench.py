"""The benchmark behind docs/performance.md: `make bench`. It takes about 20 minutes."""

import compileall
import json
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


def in_turn(rounds: int, commands: Sequence[Sequence[str]]) -> list[Cost]:
    """Take turns, so that a slow spell of the machine falls on all alike. Gives the medians."""
    costs: list[list[Cost]] = [[] for _ in commands]
    for _ in range(rounds):
        for command, found in zip(commands, costs, strict=True):
            found.append(run(*command))
            tidy()
    return [Cost(median(c.seconds for c in of), max(c.megabytes for c in of)) for of in costs]


def report(what: str, measured: str, goal: str, met: bool) -> None:
    print(f"| {what} | {measured} | {goal} | {'met' if met else '**missed**'} |", flush=True)


def compare(what: str, ours: Cost, theirs: Cost, most: float) -> None:
    ratio = ours.seconds / theirs.seconds
    measured = f"{ours.seconds:.2f} s against {theirs.seconds:.2f} s: {ratio:.2f}×"
    report(what, measured, f"at most {most}×", ratio <= most)


def tidy() -> None:
    for folder in ("dataset", "results"):
        shutil.rmtree(folder, ignore_errors=True)
    Path("copy.rollbook").unlink(missing_ok=True)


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
    compare("one roll, 1,000,000 events against 1,000", large, small, 1.2)
    compare("one roll, against importing SQLAlchemy and click", small, bare, 1.5)


def an_import() -> None:
    run(*on(200_000, "export", "-o", "archive.jsonl"))
    importing = [ROLLBOOK, "--book", "copy.rollbook", "import", "archive.jsonl"]
    ours, theirs = in_turn(7, [importing, [ROLLBOOK, "verify", "archive.jsonl"]])
    compare("importing an archive of 200,000 events, against verifying it", ours, theirs, 1.8)


def part_of_the_story() -> None:
    """Each asks for something in the middle of its book."""
    jobs: dict[str, Callable[[int], list[str]]] = {
        "one scene's replay": lambda size: on(size, "replay", "--scene", str(size // 110)),
        "one scene's transcript": lambda size: on(
            size, "export", "--format", "markdown", "--scene", str(size // 110)
        ),
        "`recap`": lambda size: on(size, "recap", "--session", str(size // 800)),
    }
    for name, job in jobs.items():
        small, large = in_turn(15, [job(1_000), job(1_000_000)])
        compare(f"{name}, 1,000,000 events against 1,000", large, small, 1.5)


def finding() -> None:
    for text in ("thin rain", "rope parts", "slip away"):
        find = on(50_000, "find", text, "--json")
        hits = len(json.loads(subprocess.check_output(find)))
        ours, theirs = in_turn(11, [find, on(1_000, "roll", "Bold", "leap")])
        compare(f"`find` with {hits:,} hits in 50,000 events, against one roll", ours, theirs, 2)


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
        small, large = in_turn(3, [job(100_000), job(1_000_000)])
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
    dataset, study = in_turn(5, [[*job, *books] for job in jobs])
    compare("`study` of 50 campaigns, against `dataset`", study, dataset, 1.5)


def run_tool(name: str, *arguments: str) -> None:
    subprocess.run([sys.executable, "-m", f"tools.{name}", *arguments], cwd=ROOT, check=True)


def main(stock_python: str) -> None:
    stock_python = str(Path(stock_python).absolute())
    # An installed package has its bytecode, whatever PYTHONDONTWRITEBYTECODE says.
    for layer in ("domain", "infrastructure", "cli", "src"):
        compileall.compile_dir(ROOT / layer, quiet=1)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for size in (1_000, 50_000, 100_000, 200_000, 1_000_000):
            simulate(size)
        print(HEADING)
        against_the_stock_stack(stock_python)
        an_import()
        scaling()
        one_roll()
        part_of_the_story()
        finding()
        help_imports()
        a_study()
        run_tool("bench_lines")
        run_tool("bench_checker")
        print(flush=True)
        run_tool("bench_table", "--books", folder)


if __name__ == "__main__":
    main(sys.argv[1])

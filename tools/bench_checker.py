"""The checker in Chromium against `rollbook verify`: `python -m tools.bench_checker`."""

import shutil
import tempfile
import time
from contextlib import chdir
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, sync_playwright

from tools.bench import ROLLBOOK, on, report, run

EVENTS = 50_000


def check(browser: Browser) -> float:
    """From opening the page, in a fresh context, to its verdict."""
    with browser.new_context() as context:
        page, started = context.new_page(), time.perf_counter()
        page.goto(Path("checker.html").resolve().as_uri())
        page.set_input_files("#archive", "archive.jsonl")
        page.click("#check")
        page.wait_for_selector("#established")
        return time.perf_counter() - started


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, chdir(folder), sync_playwright() as playwright:
        run(*on(EVENTS, "simulate", "--events", str(EVENTS), "--seed", "1"))
        run(*on(EVENTS, "export", "-o", "archive.jsonl"))
        run(ROLLBOOK, "checker", "-o", "checker.html")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        turns = [
            (check(browser), run(ROLLBOOK, "verify", "archive.jsonl").seconds) for _ in range(5)
        ]
    ours, theirs = map(median, zip(*turns, strict=True))
    measured = f"{ours:.2f} s against {theirs:.2f} s: {ours / theirs:.2f}×"
    what = f"the checker, {EVENTS:,} events, against `verify` of the archive"
    report(what, measured, "under 3×", ours < 3 * theirs)


if __name__ == "__main__":
    main()

"""Runs a command in `.venv`, after making or mending that: `python3 tools/run.py rollbook demo`.

With `--dev` first, the tools for working on Rollbook are installed too. This file must run on a
Python that is too old for Rollbook, so that it can say so.
"""

import signal
import subprocess
import sys
import venv
from pathlib import Path

OLDEST = (3, 11)
ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if sys.platform == "win32" else "bin")


def _is_sound() -> bool:
    """Not if it is missing, half made, moved, or made by a Python that is too old or gone."""
    new_enough = f"import sys; sys.exit(sys.version_info < {OLDEST})"
    try:
        for check in ([str(BIN / "python"), "-c", new_enough], [str(BIN / "pip"), "--version"]):
            subprocess.run(check, check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        return False
    return True


def _create() -> None:
    if sys.version_info < OLDEST:
        needed, found = (".".join(map(str, one)) for one in (OLDEST, sys.version_info[:3]))
        sys.exit(
            f"Rollbook needs Python {needed} or later, and {sys.executable} is {found}.\n"
            "Name a newer one, as in 'make demo PYTHON=python3.13' or "
            "'python3.13 tools/run.py rollbook demo'."
        )
    venv.create(VENV, clear=True, symlinks=sys.platform != "win32", with_pip=True)


def _install(*, dev: bool) -> None:
    stamps = [VENV / ".dev", VENV / ".product"] if dev else [VENV / ".product"]
    changed = (ROOT / "pyproject.toml").stat().st_mtime
    if stamps[0].exists() and stamps[0].stat().st_mtime >= changed:
        return
    pip = [str(BIN / "pip"), "install", "--quiet", "--editable", ".[dev]" if dev else "."]
    if status := subprocess.call(pip, cwd=ROOT):
        sys.exit(status)
    for stamp in stamps:
        stamp.touch()


def main() -> int:
    dev = sys.argv[1:2] == ["--dev"]
    command = sys.argv[1 + dev :]
    if not command:
        sys.exit("Usage: python3 tools/run.py [--dev] COMMAND [ARGUMENT]...")
    if not _is_sound():
        _create()
    _install(dev=dev)
    # Ctrl-C reaches the command too, which must live to say what it recorded.
    signal.signal(signal.SIGINT, lambda number, frame: None)
    try:
        return subprocess.call([str(BIN / command[0]), *command[1:]])
    except FileNotFoundError:
        sys.exit(f"There is no {command[0]} in {BIN}. Tools such as pytest need --dev before them.")


if __name__ == "__main__":
    sys.exit(main())

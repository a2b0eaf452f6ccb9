"""What Windows leaves to the program that a shell or a terminal does elsewhere."""

import errno
import glob
import io
import ntpath
import os
import sys

from rollbook.infrastructure.files.location import is_url


def paths(typed: str) -> list[str]:
    """What a path with `~`, `%NAME%` or `*` stands for. Players' words never come here."""
    if sys.platform != "win32" or is_url(typed) or os.path.lexists(typed):
        return [typed]
    whole = ntpath.expandvars(os.path.expanduser(typed))  # noqa: PTH111
    return sorted(glob.glob(whole, recursive=True)) or [whole]  # noqa: PTH207


def path(typed: str) -> str:
    """A pattern that fits several files is left as it is, so that none is chosen by chance."""
    found = paths(typed)
    return found[0] if len(found) == 1 else typed


def is_closed_pipe(error: OSError) -> bool:
    """Windows reports one as an invalid argument."""
    invalid = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return invalid or isinstance(error, BrokenPipeError)


def prepare_output() -> None:
    """UTF-8 for pipes and files, and colour for consoles that would print its codes."""
    if sys.platform == "win32":
        import colorama

        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper) and not os.environ.get("PYTHONIOENCODING"):
                stream.reconfigure(encoding="utf-8", errors=stream.errors)
        # This leaves pipes alone. `just_fix_windows_console` gives old consoles a broken stream.
        colorama.init(strip=False)

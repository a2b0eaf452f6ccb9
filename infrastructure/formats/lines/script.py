"""From a line, or a script of them, to commands."""

import re

from msgspec.structs import replace

from rollbook.domain import limits
from rollbook.domain.commands import Command
from rollbook.domain.errors import Refused, located
from rollbook.domain.text import did_you_mean, excerpt, tidy
from rollbook.infrastructure.formats.gamefile import Files
from rollbook.infrastructure.formats.lines import values
from rollbook.infrastructure.formats.lines.arguments import Arguments
from rollbook.infrastructure.formats.lines.verbs import PROMPT_VERBS, VERBS, prose


class ForgottenSlash(Refused):
    """Prose that looks like a verb. The prompt asks which it is."""


def read_line(
    typed: str, files: Files | None = None, *, from_shell: bool = False
) -> Command | None:
    """The command that a line gives, or None for a blank line or a comment."""
    if len(typed) > limits.LINE:
        raise Refused(f"The line is over {limits.LINE:,} characters. Split it.")
    line = tidy(typed)
    if not line or line.startswith("#"):
        return None
    if not line.startswith("/"):
        _require_no_forgotten_slash(line)
        return prose(line)
    found = re.fullmatch(r"/ ?([^ =]*) ?(.*)", line, re.DOTALL)
    assert found
    verb = VERBS.get(found[1].lower())
    if found[1].lower() in PROMPT_VERBS:
        raise Refused(f"/{found[1]} records nothing, and works only at the prompt.")
    if verb is None:
        close = did_you_mean(f"/{found[1]}", (f"/{name}" for name in (*VERBS, *PROMPT_VERBS)))
        raise Refused(
            f"There is no verb /{excerpt(found[1])}."
            f"{close or ' For narration that starts with a slash, use /say.'}"
        )
    options = None if verb.name == "say" else verb.options
    arguments = Arguments(found[2], verb.usage, options, files, from_shell)
    command = verb.read(arguments)
    arguments.finish()
    return command


def _require_no_forgotten_slash(line: str) -> None:
    first = re.split("[ =]", line, maxsplit=1)[0].lower()
    _, equals, ending = line.rpartition("=")
    if first in VERBS and (first == line.lower() or (equals and values.faces(ending))):
        raise ForgottenSlash(
            f"This looks like /{first} without its slash. Add the slash, or start the line "
            "with /say if it is narration."
        )


def read_script(text: str, files: Files | None = None) -> list[Command]:
    lines = re.split(r"\r\n?|\n", text, maxsplit=limits.SCRIPT_LINES)
    if any(lines[limits.SCRIPT_LINES :]):
        raise Refused(f"The script is over {limits.SCRIPT_LINES:,} lines. Split it.")
    commands = []
    for number, line in enumerate(lines, 1):
        with located(f"line {number}"):
            if command := read_line(line, files):
                commands.append(replace(command, place=f"line {number}"))
    return commands

"""A name that was typed without quotes may run on into the text. The longest one known wins."""

from collections.abc import Callable

from msgspec.structs import replace

from rollbook.domain import commands as cmd
from rollbook.domain import limits
from rollbook.domain.moves import finding
from rollbook.domain.moves.turn import Turn


def settled(turn: Turn, command: cmd.Command) -> cmd.Command:
    def is_someone(name: str) -> bool:
        return finding.whoever(turn.campaign, turn.read, name) is not None

    def is_task(name: str) -> bool:
        return finding.known_task(turn, name) is not None

    match command:
        case _ if not command.spill:
            return command
        case cmd.TakeTest():
            task, text = _longest(command.task, command.text, command.spill, is_task)
            return replace(command, task=task, text=text)
        case cmd.Attempt() | cmd.AskQuickly() | cmd.NoteTrait():
            name, text = _longest(command.name, command.text, command.spill, is_someone)
            return replace(command, name=name, text=text)
        case cmd.Rename():
            name, text = _longest(command.name, command.new_name, command.spill, is_someone)
            return replace(command, name=name, new_name=text)
        case cmd.AgreeStakes() | cmd.Complicate() | cmd.PaySetback():
            name, text = _longest(command.target.name, command.text, command.spill, is_someone)
            return replace(command, target=command.target._replace(name=name), text=text)
    return command


def _longest(
    name: str, text: str, spill: range, is_known: Callable[[str], bool]
) -> tuple[str, str]:
    words = text.split(" ")
    for stop in range(min(spill.stop, spill.start + limits.NAME // 2), spill.start - 1, -1):
        longer = " ".join((name, *words[spill.start : stop]))
        for candidate in dict.fromkeys((longer, longer.removeprefix("@").rstrip(":,"))):
            if len(candidate) <= limits.NAME and is_known(candidate):
                return candidate, " ".join(words[: spill.start] + words[stop:])
    return name, text

"""Where an unquoted name ends and the text starts. The longest name that is known wins."""

from collections.abc import Callable

from msgspec.structs import replace

from rollbook.domain import commands as cmd
from rollbook.domain import limits
from rollbook.domain.moves import finding
from rollbook.domain.moves.pools import sheet_of
from rollbook.domain.moves.turn import Turn
from rollbook.domain.text import did_you_mean, folded, unquoted

_ASKING = {
    *("is", "are", "am", "was", "were", "do", "does", "did", "has", "have", "had", "can"),
    *("could", "will", "would", "shall", "should", "may", "might", "must", "any", "i"),
}


def settled(turn: Turn, command: cmd.Command) -> cmd.Command:
    def is_someone(name: str) -> bool:
        return finding.whoever(turn.campaign, turn.read, name) is not None

    match command:
        case cmd.TakeTest():
            if command.spill and isinstance(command.against, str) and not command.task:
                rival, text = _longest(command.against, command.text, command.spill, is_someone)
                command = replace(command, against=rival, text=text)
            elif command.spill:
                command = _with_its_task(turn, command)
            return _with_one_stat(turn, command, is_someone) if command.may_lack_name else command
        case cmd.Attempt() | cmd.AskQuickly() | cmd.NoteTrait():
            name, text = _longest(command.name, command.text, command.spill, is_someone)
            is_text = not is_someone(name) and _starts_the_text(turn, name)
            if command.may_lack_name and (is_text or _is_about_an_npc(turn, command, name, text)):
                name, text = "", f"{name} {text}".rstrip()
            return replace(command, name=name, text=text)
        case cmd.Rename():
            name, text = _longest(command.name, command.new_name, command.spill, is_someone)
            return replace(command, name=name, new_name=text)
        case cmd.AgreeStakes() | cmd.Complicate() | cmd.PaySetback() if command.spill:
            name, text = _longest(command.target.name, command.text, command.spill, is_someone)
            return replace(command, target=command.target._replace(name=name), text=text)
    return command


def _longest(
    name: str, text: str, spill: range, is_known: Callable[[str], bool]
) -> tuple[str, str]:
    if not spill:
        return name, text
    words = text.split(" ")
    for stop in range(min(spill.stop, spill.start + limits.NAME // 2), spill.start - 1, -1):
        longer = " ".join((name, *words[spill.start : stop]))
        for candidate in dict.fromkeys((longer, longer.removeprefix("@").rstrip(":,"))):
            if len(candidate) <= limits.NAME and is_known(candidate):
                rest = " ".join(words[: spill.start] + words[stop:])
                # Only now is it known that the quotes which were typed enclose all of the text.
                return candidate, unquoted(rest) if spill == range(len(words)) else rest
    return name, text


def _with_its_task(turn: Turn, command: cmd.TakeTest) -> cmd.TakeTest:
    """A task's whole name may run into the text. A part of it counts only if no text follows."""

    def is_task(name: str) -> bool:
        return finding.known_task(turn, name) is not None

    task, text = _longest(command.task, command.text, command.spill, is_task)
    words, spill = command.text.split(" "), command.spill
    part = " ".join((command.task, *words[spill.start : spill.stop]))
    if not is_task(task) and finding.tasks_holding(turn, part):
        task, text = part, " ".join(words[: spill.start] + words[spill.stop :])
    return replace(command, task=task, text=text)


def _starts_the_text(turn: Turn, word: str) -> bool:
    """A lone or seated player need not be named. But what looks like a name is not text."""
    if finding.unnamed(turn) is None:
        return False
    if " " in word or folded(word) in _ASKING:
        return True
    names = finding.names_in(turn.campaign, turn.read)
    may_be_a_name = word[:1].isupper() and not turn.seated
    return not (may_be_a_name or did_you_mean(word, names, cutoff=0.8))


def _is_about_an_npc(turn: Turn, command: cmd.Command, name: str, text: str) -> bool:
    """As when a lone player asks 'Marta is armed?'"""
    if not (isinstance(command, cmd.AskQuickly) and text[:1].islower()):
        return False
    named = finding.whoever(turn.campaign, turn.read, name)
    return bool(named and named.player is None and finding.unnamed(turn))


def _with_one_stat(
    turn: Turn, command: cmd.TakeTest, is_someone: Callable[[str], bool]
) -> cmd.TakeTest:
    """A pool that is a single stat looks like any word, so only the names tell where it is."""
    words = [command.name, command.hand.base[0][0], *filter(None, command.text.split(" "))]
    lengths = range(min(len(words) - 1, limits.NAME // 2), 0, -1)
    length = next((n for n in lengths if is_someone(" ".join(words[:n]))), None)
    if length is None and (lone := finding.unnamed(turn)):
        length = 0 if folded(words[0]) in sheet_of(turn, lone) else None
    if length is None:
        return command
    hand = command.hand._replace(base=((words[length], None),))
    return replace(
        command, name=" ".join(words[:length]), hand=hand, text=" ".join(words[length + 1 :])
    )

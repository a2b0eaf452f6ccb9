"""Each play line as a shell command."""

import re
from collections.abc import Sequence
from pathlib import Path

import click

from rollbook.cli import options, windows
from rollbook.cli.commands.playing import show_recorded
from rollbook.domain.commands import Command
from rollbook.domain.errors import Refused
from rollbook.domain.moves.actors import KEEPER
from rollbook.infrastructure.application.grammar import VERBS, Files, Verb, quote, read_line


def _as_line(verb: str, words: Sequence[str]) -> str:
    """Put back the quotes that the shell took off."""

    def restored(word: str) -> str:
        if found := re.fullmatch(r"(--[A-Za-z-]+=)(.*\s.*)", word, re.DOTALL):
            return found[1] + quote(found[2])
        is_faces = re.fullmatch(r"=[0-9 ,+]*", word)
        return quote(word) if re.search(r'[\s"“”]|^$', word) and not is_faces else word

    return " ".join((f"/{verb}", *map(restored, words)))


def _read(verb: str, words: Sequence[str], files: Files) -> Command | None:
    """A shell splits a quotation in curly quotes and leaves them on, so it is read as typed.

    What /say takes is all text, and there the quotes are part of it.
    """
    bare = [word for word in words if re.fullmatch(r'[^\s"]+', word)]
    if verb == "say" or sum(len(re.findall("[“”„]", word)) % 2 for word in bare) < 2:
        return read_line(_as_line(verb, words), files, from_shell=True)
    if len(bare) < len(words):
        raise Refused("This has both straight and curly quotes. A shell needs straight ones.")
    return read_line(" ".join((f"/{verb}", *words)), files)


class _OneLine(click.Command):
    def __init__(self, verb: Verb) -> None:
        super().__init__(
            verb.name,
            callback=self._record,
            params=[click.Argument(["words"], nargs=-1, type=click.UNPROCESSED)],
            help=f"{verb.summary}\n\n\b\n  rollbook {verb.name} {verb.example}".rstrip(),
            short_help=verb.summary,
            context_settings={"ignore_unknown_options": True},
        )
        self._verb = verb
        options.as_json(self)
        if verb.name == "game":
            options.encoding(self)

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [self._verb.form]

    def _record(self, words: Sequence[str], as_json: bool, encoding: str | None = None) -> None:
        if self._verb.name == "game":
            words = list(map(windows.path, words))
        command = _read(self._verb.name, words, Files(Path(), encoding))
        with options.the_book() as book:
            recorded = book.perform(KEEPER, [command] if command else [])
        show_recorded(recorded, as_json=as_json, odds=True)


COMMANDS = [_OneLine(verb) for verb in VERBS.values()]

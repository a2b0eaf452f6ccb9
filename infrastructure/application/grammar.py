"""What a front end may know of play lines, to offer help and to turn typing into commands."""

from rollbook.infrastructure.formats.gamefile import Files, bundled_games
from rollbook.infrastructure.formats.lines import values
from rollbook.infrastructure.formats.lines.arguments import quote, tokens
from rollbook.infrastructure.formats.lines.script import ForgottenSlash, read_line
from rollbook.infrastructure.formats.lines.verbs import PROMPT_VERBS, VERBS, Verb, prose

__all__ = [
    "PROMPT_VERBS",
    "VERBS",
    "Files",
    "ForgottenSlash",
    "Verb",
    "bundled_games",
    "prose",
    "quote",
    "read_line",
    "tokens",
    "values",
]

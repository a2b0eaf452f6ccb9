"""What follows a verb: words, quoted text, options, and faces after an equals sign."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import takewhile

from rollbook.domain.commands import Target
from rollbook.domain.errors import Refused
from rollbook.domain.text import did_you_mean, excerpt, tidy, unquoted
from rollbook.infrastructure.formats.gamefile import Files
from rollbook.infrastructure.formats.lines import lookalikes, values
from rollbook.infrastructure.formats.lines.lookalikes import Answer, Doubtful

_FLAGS = ("character", "follows", "new-agenda", "same")
_REPEATABLE = ("mod",)

# A quotation opens only where a word or a value starts, so that 6" is just six inches.
_QUOTATION = r'(?<![^ =:+("])"[^"]*+"'
_TOKEN = re.compile(rf"(?>(?:{_QUOTATION}|[^ ])+)")
_UP_TO_EQUALS = re.compile(rf"((?>(?:{_QUOTATION}|[^=＝])*))(?:[=＝](.*))?", re.DOTALL)
# Autocorrect turns two hyphens into a dash, and fingers into one.
_OPTION = re.compile(r"(--|[-–—])([A-Za-z][A-Za-z-]*)(?:=(.*))?", re.DOTALL)
_OPTION_START = r"(?:--| [-–—])"


def quote(text: str) -> str:
    """Text as one argument of a play line, whatever it holds: no faces, options or new lines."""
    return '"' + tidy(text).replace('"', '""') + '"'


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text)


def _split_faces(text: str) -> tuple[str, str | None]:
    """The text before the first equals sign outside quotes, and what follows it."""
    found = _UP_TO_EQUALS.fullmatch(text)
    assert found
    return found[1], found[2]


def _require_paired_quotes(text: str) -> None:
    """A quote that pairs with the wrong one turns faces or options into text, or cuts a value."""
    odd = [token.start() for token in _TOKEN.finditer(text) if token[0].count('"') % 2]
    for found in re.finditer(_QUOTATION, text):
        start, end = found.span()
        opens_another = found[0][-2] in " =" and text[end : end + 1].isalnum()
        hides_more = re.search(rf"[=＝]|{_OPTION_START}[A-Za-z]", found[0])
        is_value = re.search(rf"{_OPTION_START}[A-Za-z-]+[ =]$", text[max(start - 20, 0) : start])
        ends_in_inches = found[0][-2].isdigit() and odd and odd[-1] > end
        if (opens_another and hides_more) or (is_value and ends_in_inches):
            raise Doubtful(
                f"It is not clear where the quotation {excerpt(found[0])} ends. Close each "
                "quotation, and write a quote inside quotes twice."
            )


class Arguments:
    """A cursor over the words of a line. Each method takes what it reads."""

    def __init__(
        self,
        text: str,
        usage: str,
        options: Iterable[str] | None,
        files: Files | None,
        from_shell: bool,
        answer: Answer = None,
    ) -> None:
        """With None for `options`, whatever looks like one is ordinary text."""
        self._usage = usage
        self.files = files
        self._from_shell = from_shell
        self._answer = answer
        self._loose: dict[str, int] = {}
        """For each option whose value had no quotes, how many words came before it."""
        self._unclear: set[str] = set()
        """The options whose value had no quotes, and either holds an = or has a word after it."""
        self._breaks: list[int] = []
        self._taken = 0
        self.options: dict[str, list[str]] = {}
        self._words = deque(tokens(text))
        if options is not None:
            if answer is None:
                _require_paired_quotes(text)
            self._take_options(list(options))
            self.suspect(partial(lookalikes.require_no_stray_option, known=list(options)))

    def _take_options(self, known: list[str]) -> None:
        pending, self._words = self._words, deque()
        while pending:
            token = pending.popleft()
            found = _OPTION.fullmatch(token)
            if not found or (found[1] != "--" and found[2].lower() not in known):
                self._words.append(token)
                continue
            name, value = found[2].lower(), found[3]
            if name not in known:
                close = did_you_mean(f"--{name}", (f"--{option}" for option in known))
                raise self.misuse(f"There is no option --{excerpt(name)} here.{close}")
            if name in self.options and name not in _REPEATABLE:
                raise self.misuse(f"--{name} is given twice.")
            if name in _FLAGS and value is not None:
                raise self.misuse(f"--{name} takes no value.")
            if name not in _FLAGS and value is None and pending and pending[0] != "=":
                value = pending.popleft()
            if name not in _FLAGS and not unquoted(value or ""):
                raise self.misuse(f"--{name} needs a value.")
            self._breaks.append(len(self._words))
            if value and '"' not in value:
                self._loose[name] = len(self._words)
            runs_on = pending and not (pending[0][0] in '="＝' or _OPTION.fullmatch(pending[0]))
            if value and value == unquoted(value) and (runs_on or _split_faces(value)[1]):
                self._unclear.add(name)
            self.options.setdefault(name, []).append(unquoted(value or ""))

    def misuse(self, cause: str) -> Refused:
        return Refused(f"{cause} Write: {self._usage}")

    def option(self, name: str) -> str:
        return self.options.get(name, [""])[0]

    def phrase(self, option: str) -> str:
        """An option's value that is text, and so needs quotes if any word could belong to it."""
        if option in self._unclear:
            raise self.misuse(
                f"It is not clear where --{option} ends. Put it after the text, with its words in "
                "double quotes, and a space before any '= FACES'."
            )
        return self.option(option)

    def faces(self, *, bare_is_text: bool = False) -> tuple[int, ...] | None:
        """Read these first. A mistyped face must never become a program's roll."""
        before, after = _split_faces(" ".join(self._words))
        self._words = deque(tokens(before))
        if after is not None:
            faces = values.faces(unquoted(after.strip()))
            if faces is None:
                raise Refused(
                    f"'={excerpt(after, 30)}' is not a list of faces. End the line like '= 3', "
                    "or put the text in double quotes if the = is part of it."
                )
            self.suspect(lookalikes.require_no_sum)
            return faces
        text, faces = lookalikes.trailing_faces(list(self._words))
        is_worded = any(map(str.isalnum, "".join(text)))
        if not faces or self._answer == "text" or (bare_is_text and is_worded):
            return None
        if self._answer == "yes":
            self._words = deque(text if is_worded else ())
            return faces
        raise Doubtful(
            f"The line ends in a bare {faces[-1]}. If that is a face, put '=' before the faces. "
            "If it is part of the text, put the text in double quotes.",
            guess=f"= {' '.join(map(str, faces))}",
        )

    def word(self, what: str) -> str:
        if not (word := self.any_word()):
            raise self.misuse(f"The line lacks {what}.")
        return word

    def any_word(self) -> str:
        self._taken += 1
        return unquoted(self._words.popleft()) if self._words else ""

    def name(self, until: Callable[[str], bool] | None = None, *, optional: bool = False) -> str:
        """Every word up to the one that must follow a name, or else all that are left."""
        words = list(self._words)
        count = (
            next((n for n, word in enumerate(words) if n and until(word)), 1)
            if until
            else len(words)
        )
        if any(word.startswith('"') for word in words[: count if self._from_shell else 1]):
            count = min(count, 1)
        taken = [self.any_word() for _ in range(count)]
        # Quotes after its first word are a nickname's, and part of it.
        name = " ".join(taken[:1] + words[1:count])
        if not (name or optional):
            raise self.misuse("The line lacks a player's name.")
        return name

    def name_if_any(self, until: Callable[[str], bool]) -> str:
        """The same, for a line in which a lone player's name may be left out."""
        return "" if self._words and until(self._words[0]) else self.name(until)

    def close_up(self, sign: str) -> None:
        self._words = deque(tokens(re.sub(f" ?{sign} ?", sign, " ".join(self._words))))

    def has(self, test: Callable[[str], bool]) -> bool:
        """Whether a word before the first text in quotes passes, or the first word."""
        later = takewhile(lambda word: not word.startswith('"'), list(self._words)[1:])
        return any(map(test, (*list(self._words)[:1], *later)))

    def name_before_text(self) -> tuple[str, range]:
        """Its first word, and which words of the text may be the rest of it."""
        is_quoted = bool(self._words) and self._words[0].startswith('"')
        name = self.any_word()
        return name, range(0) if is_quoted else self._run_from(0)

    def spill_of(self, option: str) -> range:
        """Which words of the text may be the rest of an option's value. Ask before reading it."""
        start = self._loose.get(option, -1) - self._taken
        return self._run_from(start) if start >= 0 else range(0)

    def _run_from(self, start: int) -> range:
        """It is counted in the words of the text, of which a quotation may hold several."""
        typed, pieces = list(self._words), self._pieces()
        stops = [at - self._taken for at in self._breaks if at - self._taken > start]
        stops += [at for at in range(start, len(typed)) if typed[at] != pieces[at]]
        ends = start, min([len(typed), *stops])
        return range(*(len(" ".join(pieces[:end]).split()) for end in ends))

    def _pieces(self) -> list[str]:
        """Quotes are part of a text, unless they enclose it or only stand in for the shell's."""
        words = list(self._words)
        if self._from_shell:
            return list(map(unquoted, words))
        stands_alone = len(words) == 1 or self._taken + 1 in self._loose.values()
        return [*map(unquoted, words[:1]), *words[1:]] if stands_alone else words

    def suspect(self, check: Callable[[Sequence[str]], None]) -> None:
        """Have the words that are left checked for what only looks like text."""
        if self._answer is None:
            check(['""' if re.match(_QUOTATION, word) else word for word in self._words])

    def skip(self, keyword: str) -> bool:
        found = bool(self._words) and self._words[0].lower() == keyword
        if found:
            self._words.popleft()
        return found

    def text(self, what: str = "") -> str:
        """All that is left. With `what`, there must be some."""
        text = " ".join(filter(None, self._pieces()))
        self._words.clear()
        if what and not text:
            raise self.misuse(f"The line lacks {what}.")
        return text

    def remark(self, what: str = "") -> str:
        """The text of a line about a roll, whose id may have been put before it."""
        if not self.option("roll"):
            self.suspect(lookalikes.require_no_leading_id)
        return self.text(what)

    def target(self, name: str = "") -> Target:
        return Target(
            name or self.option("player"),
            values.roll_id(self.option("roll")) if self.option("roll") else None,
        )

    def finish(self) -> None:
        if self._words:
            raise self.misuse(
                f"'{excerpt(' '.join(self._words))}' is more than the line takes "
                "(a name with a space goes in double quotes)."
            )

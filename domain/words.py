"""Names and prose stay beside the log. An entry holds only a salted commitment to them."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import partial
from hashlib import sha256
from itertools import groupby
from typing import Annotated, Literal

from msgspec import Meta, Struct

Words = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z", description="commitment")]
"""The commitment that stands for a text in an entry."""

Reader = Callable[[Words], str | None]
"""Looks up the text behind a commitment. None means that it has been erased."""

SALT_BYTES = 16
REDACTED = "[redacted]"
_is_salt = re.compile(f"[0-9a-f]{{{2 * SALT_BYTES}}}").fullmatch
_LONG = 2_000

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# Scripts that put spaces between words. In others a name may touch its neighbours.
_SPACED = "0-9A-Za-z\u00c0-\u024f\u0370-\u052f"


class Opening(Struct, frozen=True, forbid_unknown_fields=True, gc=False):
    """A text, with the salt that ties it to its commitment."""

    commitment: str
    salt: str
    text: str


def commit(salt: bytes, text: str) -> Words:
    return sha256(salt + text.encode()).hexdigest()


def opens(opening: Opening) -> bool:
    # A salt of any other length would let bytes move between it and the text.
    salt, text = opening.salt, opening.text
    if not (type(salt) is type(text) is str and _is_salt(salt) and text) or "\x00" in text:
        return False
    return commit(bytes.fromhex(salt), text) == opening.commitment


def shown(read: Reader, words: Words | None) -> str:
    if words is None:
        return ""
    text = read(words)
    return REDACTED if text is None else text


def printable(text: str) -> str:
    """Spell out the characters that could steer a terminal, break a line or reorder it."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def normalized(form: Literal["NFC", "NFKC"], text: str) -> str:
    """Python takes the square of a run of accents to order it, so a long text's are sorted here."""
    if len(text) > _LONG and not unicodedata.is_normalized(form, text):
        apart = "".join(
            map(partial(unicodedata.normalize, "NFD" if form == "NFC" else "NFKD"), text)
        )
        runs = groupby(apart, lambda character: unicodedata.combining(character) > 0)
        text = "".join("".join(sorted(run, key=unicodedata.combining)) for _, run in runs)
    return unicodedata.normalize(form, text)


def folded(name: str) -> str:
    """The form in which names are compared."""
    return normalized("NFKC", name).casefold()


def mentions(names: Iterable[str]) -> re.Pattern[str]:
    """Finds any of the names as a whole word, in any letter case."""

    def whole(name: str) -> str:
        before = f"(?<![{_SPACED}])" if re.match(f"[{_SPACED}]", name) else ""
        after = f"(?![{_SPACED}])" if re.match(f"[{_SPACED}]", name[-1]) else ""
        return before + re.escape(name) + after

    longest_first = sorted(filter(None, names), key=len, reverse=True)
    return re.compile("|".join(map(whole, longest_first)) or "(?!)", re.IGNORECASE)


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def excerpt(text: str, width: int = 60) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."

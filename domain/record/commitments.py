"""Names and prose stay beside the log. An entry holds only a salted commitment to them."""

import re
from collections.abc import Callable
from hashlib import sha256
from typing import Annotated

from msgspec import Meta, Struct

Words = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z", description="commitment")]
"""The commitment that stands for a text in an entry."""

Reader = Callable[[Words], str | None]
"""Looks up the text behind a commitment. None means that it has been erased."""

SALT_BYTES = 16
REDACTED = "[redacted]"
_is_salt = re.compile(f"[0-9a-f]{{{2 * SALT_BYTES}}}").fullmatch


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


def is_key(words: str) -> bool:
    """Whether this only stands in for words that were never given, as 'scene 3' does."""
    return " " in words


def titled(read: Reader, words: Words | None, key: str) -> str:
    """Words that may have been left out at first, and given later."""
    return shown(read, words) if words else read(key) or ""


def shown(read: Reader, words: Words | None) -> str:
    if words is None:
        return ""
    text = read(words)
    return REDACTED if text is None else text

"""Sealed dice: a reverse hash chain, and the faces that each of its links gives."""

import hmac
from collections.abc import Iterable, Sequence
from hashlib import sha256
from itertools import count

DEFAULT_LENGTH = 10_000
_UNBIASED = 252
"""The most byte values that both a d6 and a d3 divide evenly."""


def previous(link: bytes) -> bytes:
    return sha256(b"rollbook/1/link" + link).digest()


def link_for(secret: bytes, length: int, throw: int) -> bytes:
    """Link 0 is the public tip. Even the last link is one hash away from the secret."""
    link = secret
    for _ in range(length - throw + 1):
        link = previous(link)
    return link


def derive_face(
    link: bytes, nonce: str, throw: int, place: int, calls: Sequence[str], sides: int
) -> int:
    """Nothing that the keeper could vary enters a face: no text, time or id."""
    prefix = f"rollbook/1/die:{nonce}:{throw}:{place}:{','.join(calls)}"
    blocks = (hmac.digest(link, f"{prefix}:{block}".encode(), "sha256") for block in count())
    return sample((byte for block in blocks for byte in block), sides)


def sample(stream: Iterable[int], sides: int) -> int:
    """Rejection sampling: the first byte that favours no face decides."""
    return next(byte % sides + 1 for byte in stream if byte < _UNBIASED)

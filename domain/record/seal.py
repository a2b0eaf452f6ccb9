"""Sealed dice: a reverse hash chain, and the faces that each of its links gives."""

import hmac
from collections.abc import Iterable, Sequence
from hashlib import sha256
from itertools import count

DEFAULT_LENGTH = 10_000
STRIDE = 100
"""Throws from one waypoint to the next, and so the most hashes that a throw takes."""
_LINK_BYTES = 32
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


def walk(secret: bytes, length: int) -> tuple[bytes, bytes]:
    """The chain's tip, and its waypoints: every hundredth link, masked with the secret."""
    link, masked = secret, []
    for throw in range(length, 0, -1):
        link = previous(link)
        if throw % STRIDE == 0:
            masked.append(_masked(link, secret, throw))
    return previous(link), b"".join(reversed(masked))


def link_by(waypoints: bytes, secret: bytes, length: int, throw: int) -> bytes:
    """What `link_for` gives for a throw, but starting from the next waypoint."""
    place = (throw - 1) // STRIDE
    ahead = (place + 1) * STRIDE
    if ahead > length:
        return link_for(secret, length, throw)
    masked = waypoints[place * _LINK_BYTES : (place + 1) * _LINK_BYTES]
    return link_for(_masked(masked, secret, ahead), ahead - 1, throw)


def _masked(link: bytes, secret: bytes, throw: int) -> bytes:
    """Masks or unmasks, so that waypoints tell nothing to anyone who lacks the secret."""
    mask = hmac.digest(secret, f"rollbook/waypoint:{throw}".encode(), "sha256")
    return bytes(one ^ other for one, other in zip(link, mask, strict=False))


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

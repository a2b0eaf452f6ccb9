"""The world outside the domain: the clock, chance, and the keeper's secrets."""

import os
import secrets
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from random import Random
from typing import TypeVar

import msgspec

from rollbook.domain.errors import Refused
from rollbook.domain.record import seal
from rollbook.domain.record.commitments import SALT_BYTES
from rollbook.domain.record.entry import UNREADABLE
from rollbook.domain.record.events import RoundOpened, SealCommitted, Source
from rollbook.infrastructure.files.syncing import sync, sync_folder

_SECRET_BYTES = 32
Kept = TypeVar("Kept")


def seal_folder() -> Path:
    if given := os.environ.get("ROLLBOOK_SEALS"):
        return Path(given)
    import platformdirs

    return platformdirs.user_data_path("rollbook", appauthor=False) / "seals"


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _keep_secret(path: Path, secret: str) -> None:
    new_folders = [folder for folder in path.parents if not folder.exists()]
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(path, "x", opener=_private) as file:
        file.write(secret)
        file.flush()
        sync(file.fileno())
    for made in (path, *new_folders):
        sync_folder(made.parent)


def _waypoints_file(tip: str) -> Path:
    return seal_folder() / f"{tip}.waypoints"


def _keep_waypoints(tip: str, waypoints: bytes) -> None:
    """They only save time, and are made again from the secret if they are missing or damaged."""
    if waypoints:
        with suppress(OSError), open(_waypoints_file(tip), "wb", opener=_private) as file:
            file.write(waypoints)


def _links_file(campaign: str) -> Path:
    return seal_folder() / f"{campaign}.links"


def kept_links(campaign: str) -> dict[str, str]:
    """The tokens of a live table's links. If they are lost, new ones do as well."""
    try:
        return msgspec.json.decode(_links_file(campaign).read_bytes(), type=dict[str, str])
    except (OSError, *UNREADABLE):
        return {}


def keep_links(campaign: str, tokens: object) -> None:
    with suppress(OSError):
        seal_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        with open(_links_file(campaign), "wb", opener=_private) as file:
            file.write(msgspec.json.encode(tokens))


def _seat_file(campaign: str, name: str) -> Path:
    digest = sha256(name.encode(errors="replace")).hexdigest()[:16]
    return seal_folder() / f"{campaign}-{digest}.seat"


def kept_seat(campaign: str, name: str, kind: type[Kept]) -> Kept | None:
    path = _seat_file(campaign, name)
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except FileNotFoundError:
        return None
    except (OSError, *UNREADABLE):
        raise Refused(
            f"The seat in {path} cannot be read. Remove it, and have the keeper revoke that seat."
        ) from None


def keep_seat(campaign: str, name: str, seat: object) -> None:
    """A follower's seat is safely on disk, for its owner alone, when this returns."""
    path = _seat_file(campaign, name)
    draft = path.with_suffix(".draft")
    try:
        draft.unlink(missing_ok=True)
        _keep_secret(draft, msgspec.json.encode(seat).decode())
        draft.replace(path)
        sync_folder(path.parent)
    except OSError as error:
        raise Refused(
            f"The seat cannot be kept in {path.parent}: {error.strerror}. "
            "Name another folder in ROLLBOOK_SEALS."
        ) from None


class SystemWorld:
    """Dice from the operating system's randomness."""

    source: Source = "random"

    def __init__(self, by_hand: Source = "physical") -> None:
        self.by_hand = by_hand

    def now(self) -> int:
        return time.time_ns() // 1_000_000

    def salt(self) -> bytes:
        return secrets.token_bytes(SALT_BYTES)

    def face(self, sides: int) -> int:
        return secrets.randbelow(sides) + 1

    def open_round(self, number: int, sides: tuple[int, ...]) -> RoundOpened | None:
        return None

    def new_chain(self, length: int) -> bytes:
        """The secret is safely on disk, for its owner alone, before its tip is recorded."""
        secret = secrets.token_bytes(_SECRET_BYTES)
        (tip, waypoints), folder = seal.walk(secret, length), seal_folder()
        try:
            _keep_secret(folder / tip.hex(), secret.hex())
        except OSError as error:
            raise Refused(
                f"The seal's secret cannot be kept in {folder}: {error.strerror}. "
                "Name another folder in ROLLBOOK_SEALS."
            ) from None
        _keep_waypoints(tip.hex(), waypoints)
        return tip

    def link(self, committed: SealCommitted, throw: int, last: str) -> bytes:
        """The link for a throw, given the last one that was revealed."""
        secret = waypoints = b""
        with suppress(OSError, ValueError):
            secret = bytes.fromhex((seal_folder() / committed.tip).read_text())
            waypoints = _waypoints_file(committed.tip).read_bytes()
        link = seal.link_by(waypoints, secret, committed.length, throw)
        if seal.previous(link).hex() == last:
            return link
        tip, waypoints = seal.walk(secret, committed.length)
        if tip.hex() != committed.tip:
            raise Refused(
                f"The secret of seal {committed.seal} is not in {seal_folder()}, or is damaged. "
                "Play on the keeper's machine, or make a new /seal (after /abandon, if a throw "
                "is waiting)."
            )
        _keep_waypoints(committed.tip, waypoints)
        return seal.link_by(waypoints, secret, committed.length, throw)


class SeededWorld(SystemWorld):
    """Dice that a seed gives again. Salts and the campaign's id are still random."""

    source: Source = "seeded"

    def __init__(self, chance: Random) -> None:
        super().__init__()
        self._chance = chance

    def face(self, sides: int) -> int:
        # Only random() is promised to give the same numbers in every Python.
        return int(self._chance.random() * sides) + 1

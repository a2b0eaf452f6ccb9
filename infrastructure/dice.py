"""The world outside the domain: the clock, chance, and the secrets of seals."""

import os
import secrets
import time
from pathlib import Path
from random import Random

from rollbook.domain import seal
from rollbook.domain.errors import Refused
from rollbook.domain.events import SealCommitted, Source
from rollbook.domain.words import SALT_BYTES

_SECRET_BYTES = 32


def seal_folder() -> Path:
    if given := os.environ.get("ROLLBOOK_SEALS"):
        return Path(given)
    import platformdirs

    return platformdirs.user_data_path("rollbook", appauthor=False) / "seals"


class SystemWorld:
    """Dice from the operating system's randomness."""

    source: Source = "random"

    def now(self) -> int:
        return time.time_ns() // 1_000_000

    def salt(self) -> bytes:
        return secrets.token_bytes(SALT_BYTES)

    def face(self, sides: int) -> int:
        return secrets.randbelow(sides) + 1

    def new_chain(self, length: int) -> bytes:
        """The secret is safely on disk, for its owner alone, before its tip is recorded."""
        secret = secrets.token_bytes(_SECRET_BYTES)
        tip, folder = seal.link_for(secret, length, 0), seal_folder()
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
            with os.fdopen(os.open(folder / tip.hex(), flags, 0o600), "w") as file:
                file.write(secret.hex())
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise Refused(
                f"The seal's secret cannot be kept in {folder}: {error.strerror}. "
                "Name another folder in ROLLBOOK_SEALS."
            ) from None
        return tip

    def link(self, committed: SealCommitted, throw: int) -> bytes:
        try:
            secret = bytes.fromhex((seal_folder() / committed.tip).read_text())
        except (OSError, ValueError):
            secret = b""
        link = seal.link_for(secret, committed.length, throw)
        if seal.link_for(link, throw - 1, 0).hex() != committed.tip:
            raise Refused(
                f"The secret of seal {committed.seal} is not in {seal_folder()}, or is damaged. "
                "Play on the keeper's machine, or make a new /seal (after /abandon, if a throw "
                "is waiting)."
            )
        return link


class SeededWorld(SystemWorld):
    """Dice that a seed gives again. Salts and the campaign's id are still random."""

    source: Source = "seeded"

    def __init__(self, chance: Random) -> None:
        self._chance = chance

    def face(self, sides: int) -> int:
        # Only random() is promised to give the same numbers in every Python.
        return int(self._chance.random() * sides) + 1

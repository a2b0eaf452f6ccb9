"""A run of the log exactly as a book or an archive holds it, trusted in nothing."""

from collections.abc import Sequence

from msgspec import Struct

from rollbook.domain.record.commitments import Opening

BATCH = 2_000


class Batch(Struct):
    positions: Sequence[int]
    entries: Sequence[bytes]
    leaves: Sequence[bytes]
    openings: dict[int, list[Opening]]
    labels: list[tuple[object, ...]] = []
    """The streams, the versions and the types under which a book files the entries."""
    irregular: Sequence[int] = ()
    """The positions whose line in an archive is not in canonical form."""

    def words(self) -> list[list[Opening]]:
        """Those of each entry in turn."""
        return [self.openings.get(position, []) for position in self.positions]

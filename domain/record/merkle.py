"""The RFC 6962 Merkle tree over a campaign's entries."""

from collections.abc import Iterable
from hashlib import sha256

from msgspec import Struct


def leaf_hashes(entries: Iterable[bytes]) -> list[bytes]:
    return [sha256(b"\x00" + entry).digest() for entry in entries]


class Tree(Struct):
    """Only the peaks are kept: the root of one perfect subtree for each set bit of the size."""

    size: int = 0
    peaks: list[bytes] = []

    def extend(self, leaves: list[bytes]) -> None:
        """Hash a level at a time. A node left without a partner is a peak."""
        lower_peaks = []
        level, bits = leaves, self.size
        while level:
            if bits & 1:
                level = [self.peaks.pop(), *level]
            if len(level) & 1:
                lower_peaks.append(level[-1])
            pairs = zip(level[::2], level[1::2], strict=False)
            level = [sha256(b"\x01" + left + right).digest() for left, right in pairs]
            bits >>= 1
        self.peaks += reversed(lower_peaks)
        self.size += len(leaves)

    def copy(self) -> "Tree":
        return Tree(self.size, list(self.peaks))

    def root(self) -> bytes:
        if not self.peaks:
            return sha256().digest()
        root = self.peaks[-1]
        for peak in reversed(self.peaks[:-1]):
            root = sha256(b"\x01" + peak + root).digest()
        return root


def consistency_spans(earlier: int, later: int) -> list[tuple[int, int]]:
    """The runs of leaves, each after its first number and up to its second, whose roots prove that
    a tree grew from an earlier one (RFC 6962, 2.1.2)."""
    spans, start, stop = [], 0, later
    while earlier < stop:
        split = start + (1 << (stop - start - 1).bit_length() - 1)
        spans.append((split, stop) if earlier <= split else (start, split))
        start, stop = (start, split) if earlier <= split else (split, stop)
    return [*([(start, stop)] if start else []), *reversed(spans)]

"""Whether the command, or the prompt's line, has changed the book.

What was recorded must never look refused or cancelled, or the die would be thrown again.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rollbook.infrastructure.storage.store import Store

# An interrupt can also land in the instant between counting a commit and making it.
TOO_LATE = (
    "Ctrl-C came too late, so take it as recorded. Check 'rollbook replay' before you repeat it."
)


@dataclass
class Outcome:
    lost: OSError | None = None
    """Why the report of what was recorded could not be written."""
    _store: "Store | None" = None
    _commits_before: int = 0

    def watch(self, store: "Store | None") -> None:
        """Start afresh: only what this store commits from now on counts."""
        self.lost, self._store, self._commits_before = None, store, store.commits if store else 0

    @property
    def recorded(self) -> bool:
        return self._store is not None and self._store.commits > self._commits_before


outcome = Outcome()

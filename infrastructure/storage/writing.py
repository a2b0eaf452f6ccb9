"""A transaction under the campaign's lock."""

from collections.abc import Sequence

import msgspec

from rollbook.domain.moves.turn import Turn
from rollbook.domain.record import events as ev
from rollbook.domain.record.commitments import Opening
from rollbook.domain.record.entry import decode_all
from rollbook.domain.state.head import Head
from rollbook.domain.state.play import State
from rollbook.infrastructure.storage import schema, soundness
from rollbook.infrastructure.storage.aggregates import stored_event
from rollbook.infrastructure.storage.database import (
    insert_rows,
)
from rollbook.infrastructure.storage.reading import Reading
from rollbook.infrastructure.storage.recorder import stored_tree


class Writing(Reading):
    """A reading taken under the campaign's lock. All that it writes is committed together."""

    def save(self, turn: Turn) -> None:
        if turn.entries:
            openings = [
                [turn.openings[words] for words in entry.data.commitments()]
                for entry in turn.entries
            ]
            self.aggregates.save(*turn.entries, openings=openings)
            self._appended([entry.data for entry in turn.entries])
            self.set_head(turn.state)

    def append(self, raws: Sequence[bytes], openings: Sequence[Sequence[Opening]]) -> None:
        """Add audited entries byte for byte. The caller sets the head."""
        entries = decode_all(raws)
        stored = list(map(stored_event, entries, raws))
        self.aggregates.recorder.insert_events(stored, openings=openings)
        self._appended([entry.data for entry in entries])

    def _appended(self, new: Sequence[ev.Event]) -> None:
        self.tree = stored_tree(self.connection)
        words = schema.words
        for event in new:
            if isinstance(event, ev.WordsRedacted):
                erased = (words.c.position == event.position) & words.c.commitment.in_(event.erased)
                if self.connection.execute(words.delete().where(erased)).rowcount:
                    self.connection.execute(schema.summary.update().values(unpurged=self.tree.size))

    def set_head(self, state: State) -> None:
        _, leaf = soundness.last_leaf(self.connection)
        tree = soundness.of_tree(self.tree, leaf or b"")
        self.checksums = soundness.Checksums(self.tree.size, tree, soundness.of_state(state))
        fields = msgspec.to_builtins(state.head) | {"shape": Head.SHAPE}
        head = (msgspec.json.encode(fields).decode(),)
        for table, row in ((schema.head, head), (schema.checksums, self.checksums)):
            if table.name not in self.table_names:
                table.create(self.connection)
                self.table_names.add(table.name)
            self.connection.execute(table.delete())
            insert_rows(self.connection, table, [row])

    def mark_purged(self, redaction: int) -> None:
        """A later redaction, made while this one was being purged, still needs its own."""
        this_one = schema.summary.c.unpurged == redaction
        self.connection.execute(schema.summary.update().where(this_one).values(unpurged=None))

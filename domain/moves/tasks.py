"""Finding a task by its name, which lies beside the log and has to be read."""

from collections.abc import Callable, Iterable

from rollbook.domain.record.commitments import Reader, Words
from rollbook.domain.state.campaign import Campaign
from rollbook.domain.text import folded

_AT_ONCE = 100


class TaskNames:
    """Reads each name once at most, and the latest first, since those are the ones in play."""

    def __init__(self, campaign: Campaign, expect: Callable[[Iterable[Words]], None]) -> None:
        self._expect = expect
        """Told which names are about to be read, so that storage can fetch them together."""
        self._tasks, self._struck = campaign.tasks, campaign.struck_tasks
        self.forget()

    def forget(self) -> None:
        """For when a task is reworded or struck."""
        self._numbers: dict[str, int] = {}
        self._start = self._stop = len(self._tasks)
        """The slice of the tasks whose names have been read."""

    def number_of(self, name: str, read: Reader) -> int | None:
        wanted = folded(name)
        for task in self._tasks[self._stop :]:
            self._numbers[folded(read(task.name) or "")] = self._stop = task.task
        while wanted not in self._numbers and self._start:
            batch = self._tasks[max(self._start - _AT_ONCE, 0) : self._start]
            self._start -= len(batch)
            self._expect(task.name for task in batch)
            for task in reversed(batch):
                if task.task not in self._struck:
                    self._numbers.setdefault(folded(read(task.name) or ""), task.task)
        return self._numbers.get(wanted)

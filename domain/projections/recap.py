"""What a table needs on sitting down: one session in brief, and what stands now."""

from dataclasses import dataclass, replace

from rollbook.domain.projections.found import Found, SceneItems
from rollbook.domain.projections.people import SetbackStatus
from rollbook.domain.projections.status import Goal, TaskStatus, status_of
from rollbook.domain.record.commitments import Reader, shown, titled
from rollbook.domain.record.events import session_key
from rollbook.domain.rules import lookup
from rollbook.domain.state.play import State

_CLOSING = 3
"""How much of the last scene is given. Each earlier one gives only its last line or roll."""


@dataclass(frozen=True, slots=True)
class MatrixPrompt:
    number: int
    text: str


@dataclass(frozen=True, slots=True)
class Recap:
    session: int | None
    """None if nothing has been played."""
    title: str
    date: str | None
    story: list[Found]
    """Each scene's heading, and how the scene ended."""
    answers: list[Found]
    """Every question put to either Oracle in that session, follow-ups among them."""
    tasks: list[TaskStatus]
    """These and the rest are as they stand now, whichever session is told."""
    goals: list[Goal]
    setbacks: list[SetbackStatus]
    prompts: list[MatrixPrompt]


def recap_of(state: State, read: Reader, session: int | None, scenes: list[SceneItems]) -> Recap:
    played = [(scene, play) for scene in scenes if (play := [one.found for one in scene.play()])]
    story: list[Found] = []
    answers: list[Found] = []
    for scene, play in played:
        story += [scene.heading().found, *play[-_CLOSING if scene is played[-1][0] else -1 :]]
        answers += [
            replace(one, parts=[part for part in one.parts if part.roll == one.roll])
            for first in play
            for one in (first, *first.parts)
            if one.answer
        ]
    start = state.campaign.session_starts[session - 1] if session else None
    status = status_of(state, read)
    return Recap(
        session=session,
        title=titled(read, start.title, session_key(session)) if start else "",
        date=start.date if start else None,
        story=story,
        answers=sorted(answers, key=lambda one: one.position),
        tasks=[task for task in status.tasks if not task.complete],
        goals=status.agenda,
        setbacks=status.setbacks,
        prompts=prompts_left(state, read),
    )


def prompts_left(state: State, read: Reader) -> list[MatrixPrompt]:
    matrix = state.campaign.table_for("matrix")
    return [
        MatrixPrompt(number, shown(read, row))
        for number, row in zip(lookup.PROMPTS, matrix.rows if matrix else (), strict=False)
        if number not in state.head.crossed_out
    ]

"""The bundled campaign. Its faces were chosen for the story, so they are marked as seeded."""

from rollbook.domain.moves.turn import Turn
from rollbook.infrastructure.application.recording import start
from rollbook.infrastructure.files.reading import read_text
from rollbook.infrastructure.formats.gamefile import BUNDLED
from rollbook.infrastructure.formats.lines.script import Step, read_script
from rollbook.infrastructure.storage.store import Store


def _mark_as_seeded(turn: Turn) -> None:
    turn.by_hand = "seeded"


def play_demo(store: Store) -> None:
    steps = read_script(read_text(BUNDLED / "demo.play"))
    start(store, "The Night Ferry", [Step("", _mark_as_seeded), *steps])

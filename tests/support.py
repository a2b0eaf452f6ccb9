"""What the tests share: a table in memory, the command line in process, and outside data."""

import io
import json
import os
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import pytest
from sqlalchemy import create_engine

from rollbook.cli.main import run
from rollbook.domain.moves.structure import start_campaign
from rollbook.domain.moves.turn import Turn
from rollbook.domain.state.play import Replay
from rollbook.domain.story.scene_teller import Teller
from rollbook.infrastructure.formats.lines.script import read_script
from rollbook.infrastructure.formats.transcripts.text import plain
from rollbook.infrastructure.storage.store import Store
from rollbook.infrastructure.world import SystemWorld

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "fixtures"
ROLLBOOK = str(Path(sys.executable).parent / "rollbook")
PLAYERS = "/player Ana\n/player Bo\n/player Cy\n"


def shared(name):
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"the outside reference file {name} is not beside this checkout")
    return path


def lacking(program):
    if os.environ.get("ROLLBOOK_TEST_EVERYTHING"):
        pytest.fail(f"{program} is not installed, and this run may not skip")
    pytest.skip(f"{program} is not installed")


class Table:
    """Ana, Bo and Cy playing through the real grammar, moves and laws, with no storage."""

    def __init__(self, script=""):
        self.state = Replay()
        self.turn = Turn(self.state, SystemWorld(), lambda words: None, live=True)
        self.beats = []
        teller = Teller(self.state, self.turn.read)
        self.turn.apply = lambda entry: self.beats.extend(teller.tell(0, entry))
        start_campaign(self.turn, "Test")
        self.play(PLAYERS + script)

    def play(self, script):
        for _, move in read_script(script.replace(" ; ", "\n")):
            move(self.turn)
        return self

    def roll(self, roll_id="1.1"):
        scene, number = map(int, roll_id.split("."))
        return self.state.scene(scene).roll(number)

    @property
    def types(self):
        return [type(entry.data).__name__ for entry in self.turn.entries]

    @property
    def story(self):
        return "\n".join(map(plain, self.beats))


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def rollbook(*arguments, stdin="", status=0):
    """Run a command in this process, and require its exit status."""
    data = stdin if isinstance(stdin, bytes) else stdin.encode()
    streams = [io.TextIOWrapper(io.BytesIO(start), encoding="utf-8") for start in (data, b"", b"")]
    with mock.patch.multiple(sys, stdin=streams[0], stdout=streams[1], stderr=streams[2]):
        got = run(list(map(str, arguments)))
    for stream in streams[1:]:
        stream.flush()
    result = Result(got, *(stream.buffer.getvalue().decode() for stream in streams[1:]))
    assert got == status, result
    return result


def play(script, *before, status=0):
    return rollbook(*before, "play", "-", stdin=script.replace(" ; ", "\n"), status=status)


def receipt(*before):
    return rollbook(*before, "receipt").out.strip()


def in_shell(*arguments, **options):
    """Run a command as its own process."""
    command = [ROLLBOOK, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)


@contextmanager
def the_store():
    with closing(Store(os.environ.get("ROLLBOOK_BOOK", "campaign.rollbook"))) as store:
        yield store


@contextmanager
def keeper_with_sql():
    """The keeper's own connection to the book, past Rollbook."""
    place = os.environ.get("ROLLBOOK_BOOK", "campaign.rollbook")
    url = place.replace("postgresql:", "postgresql+psycopg:") if "://" in place else None
    engine = create_engine(url or f"sqlite:///{place}", isolation_level="AUTOCOMMIT")
    try:
        with engine.connect() as connection:
            if url:
                connection.exec_driver_sql("SET search_path = rollbook_campaign")
            yield connection
    finally:
        engine.dispose()


def drop_triggers(sql):
    if sql.dialect.name == "sqlite":
        for change in ("update", "delete"):
            sql.exec_driver_sql(f"DROP TRIGGER events_no_{change}")
    else:
        sql.exec_driver_sql("DROP TRIGGER events_no_change ON events")

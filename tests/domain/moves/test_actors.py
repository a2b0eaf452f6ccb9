"""Commands as data, and who may give them."""

import pytest

from rollbook.domain import commands as cmd
from rollbook.domain.errors import FacesNeeded, NotYours
from rollbook.domain.moves import make
from rollbook.domain.moves.actors import KEEPER, Actor
from rollbook.infrastructure.formats.lines.script import read_line
from tests.support import Table

ANA, SPECTATOR = Actor(player=1), Actor()
GAME = "/game night-ferry ; /roll Bo = 5 ; /roll Ana = 1"


def test_a_line_is_data_that_can_be_compared_and_built_without_text():
    hand = cmd.Hand((("wits", 6),), "easy")
    built = cmd.TakeTest(hand, "pick it", name="Ana", faces=(1, 2, 3, 4))
    typed = read_line("/test Ana wits:3d pick it --difficulty easy = 1 2 3 4")
    assert len({built, typed}) == 1


def test_faces_go_to_the_roll_that_asked_for_them_whatever_was_played_since():
    table, push = Table("/dice physical ; /roll Ana = 1"), cmd.Push()
    with pytest.raises(FacesNeeded) as needed:
        make(table.turn, KEEPER, push)
    table = Table("/dice physical ; /roll Ana = 1 ; /roll Bo = 2")
    make(table.turn, KEEPER, cmd.with_faces(push, (4,), needed.value.roll))
    assert (table.roll("1.1").faces, table.roll("1.2").faces) == ([1, 4], [2])


@pytest.mark.parametrize(
    "line",
    [
        "/roll Ana",
        "/push",
        "/accept Ana",
        "Ana: Hello.",
        "Rain.",
        "/trait Ana x",
        "/matrix",
        "/scene",
    ],
)
def test_a_player_acts_for_themselves_and_a_spectator_not_at_all(line):
    table = Table(GAME)
    before = len(table.types)
    with pytest.raises(NotYours):
        table.play(line, SPECTATOR)
    assert len(table.types) == before < len(table.play(line, ANA).types)


@pytest.mark.parametrize(
    "lines",
    [
        "/roll Bo",
        "/roll Bo = 1 ; /push",
        "Bo: Hello.",
        "/roll Bo = 1 ; /scene",
        "/push = 4",
        "/void 1.2 no",
        "/rules target=3",
        "/end",
    ],
)
def test_the_rest_is_the_keepers(lines):
    *before, line = lines.split(" ; ")
    table = Table(" ; ".join([GAME, *before]))
    with pytest.raises(NotYours):
        table.play(line, ANA)
    table.play(line)

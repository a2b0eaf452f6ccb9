"""A study's columns in a spreadsheet."""

from pathlib import Path

import pytest

from tests.support import play, receipt, rollbook

SHEET = """Player,Participant ID,Consent,Condition,tag:Age,Odds shown,Stakes,Stakes before,Dice
Ana,P1,yes,none,31,TRUE,a fall,yes,3 2
Bo,P2,no,none,44,TRUE,the rope,no,2
Ana,P1,,timed,31,FALSE,no,,6
"""


def imported(sheet, *options):
    Path("rolls.csv").write_text(sheet)
    return rollbook("import", "rolls.csv", *options)


def players():
    found = rollbook("status", "--json").json["players"]
    return {one["name"]: (one["consent"], one["tags"]) for one in found}


def test_each_column_comes_in_once():
    imported(SHEET)
    assert players() == {
        "Ana": (True, {"participant": "P1", "age": "31"}),
        "Bo": (False, {"participant": "P2", "age": "44"}),
    }
    told = rollbook("export", "--format", "text", "--depth", "audit").out
    steps = ["condition=none", "now shown", "a fall", "[3] = 3", "[2] = 2", "the rope"]
    places = [told.index(step) for step in (*steps, "condition=timed", "now hidden", "[6] = 6")]
    assert (places, told.count("At stake")) == (sorted(places), 2)
    before = receipt()
    imported(SHEET)
    assert receipt() == before


def test_columns_of_other_names():
    options = ["participant=Code", "consent=OK", "condition=Arm", "tag:site=Lab", "odds shown=Aid"]
    imported(
        "Who,Code,OK,Arm,Lab,Aid,Roll\nAna,7,1,B,Leeds,0,5\n", *(f"--column={o}" for o in options)
    )
    status = rollbook("status", "--json").json
    assert (status["tags"], status["odds_shown"]) == ({"condition": "B", "site": "Leeds"}, False)
    assert players() == {"Ana": (True, {"participant": "7"})}


@pytest.mark.parametrize(
    ("rows", "notice", "last"),
    [
        ("Ana,P1,yes,5 Ana,P2,yes,5", "more than one value", (True, {})),
        ("Ana,,yes,5 Ana,,no,5 Ana,,yes,5", "both yes and no", (False, {})),
        ("Ana,,pending,5", "taken as no", (False, {})),
        ("Bo,P1,,5 Ana,P1,,5", "Bo has the same", (None, {})),
        ("Ana,#REF!,,5", "left out", (None, {})),
        (f"Ana,{'x' * 999},,5", "left out", (None, {})),
    ],
    ids=["two ids", "two answers", "no answer", "one id", "an error", "too long"],
)
def test_a_conflict_is_named_and_stops_no_roll(rows, notice, last):
    assert notice in imported("\n".join(["player,participant,consent,dice", *rows.split()])).err
    assert (players()["Ana"], len(rollbook("rolls", "--json").json)) == (last, len(rows.split()))


def test_importing_again_takes_a_withdrawal_and_never_undoes_one():
    imported(SHEET)
    play("/consent Ana no ; /consent Bo yes")
    assert "both yes and no" in imported(SHEET).err
    assert [consent for consent, _ in players().values()] == [False, False]


def test_importing_again_brings_back_nothing_that_was_erased():
    imported(SHEET)
    rollbook("forget", "Ana", "--yes")
    rollbook("redact", "--matching", "P2", "--yes")
    before = receipt()
    imported(SHEET)
    assert receipt() == before


def test_rolls_that_are_held_gain_no_condition_and_their_players_an_id():
    imported("player,dice\nAna,5\n")
    again = imported("player,dice,participant,condition\nAna,5,P1,calm\n")
    assert "cannot gain the tag condition" in again.err
    assert players() == {"Ana": (None, {"participant": "P1"})}


def test_a_condition_that_is_spelled_two_ways_is_named():
    assert "only in case" in imported("player,dice,condition\nAna,5,calm\nAna,6,Calm\n").err

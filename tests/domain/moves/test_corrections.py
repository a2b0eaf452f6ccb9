"""A correction never reopens a roll, invents a decision or drops a die."""

import pytest

from rollbook import Refused
from tests.support import Table

SPENT = "/test Ana 5d = 6 6 6 1 1 ; /spend Ana 2 flair ; "


@pytest.mark.parametrize("line", ["/amend 1.1 misread = 3", "/reassign 1.1 Bo"])
def test_an_open_roll_is_closed_before_it_is_amended_or_reassigned(line):
    with pytest.raises(Refused, match="still open"):
        Table(f"/roll Ana = 2 ; {line}")


def test_voiding_an_open_roll_invents_no_decision():
    roll = Table("/roll Ana = 2 ; /void 1.1 cocked").roll()
    assert (roll.void, roll.open, roll.decisions, roll.faces) == (True, False, [], [2])


@pytest.mark.parametrize("line", ["/void 1.1 oops", "/amend 1.1 misread = 6 6 2 1 1"])
def test_a_correction_that_uncovers_spent_mos_waits_for_the_spend_to_be_undone(line):
    with pytest.raises(Refused, match=r"/undo --roll 1\.1"):
        Table(f"{SPENT}/scene Later ; {line}")
    assert Table(f"{SPENT}/scene Later ; /undo --roll 1.1 ; {line}").roll().spent == 0


def test_task_progress_follows_amendments_and_voids_in_an_ended_scene():
    table = Table("/task door --goal 9 ; /test Ana 5d --task door = 6 6 6 1 1 ; /end")
    assert table.play("/amend 1.1 misread = 6 6 2 1 1").state.head.progress == {1: 1}
    assert table.play("/scene Next ; /void 1.1 oops").state.head.progress == {1: 0}


def test_an_amendment_that_makes_a_push_unlawful_is_refused():
    with pytest.raises(Refused, match="Void it and enter it again"):
        Table("/roll Ana = 4 ; /push = 1 ; /amend 1.1 misread = 5 1")


def test_a_4_amended_to_a_5_is_a_strong_hit_that_keeps_its_complication_and_its_decision():
    table = Table("/roll Ana = 4 ; /accept ; /complication Ouch ; /amend 1.1 misread = 5")
    assert table.roll().outcome == "strong_hit"
    assert [(made.choice, made.total) for made in table.roll().decisions] == [("accept", 4)]
    assert "Ouch" in table.story
    assert "from [4] = 4: Weak Hit, to [5] = 5: Strong Hit" in table.story


def test_a_5_amended_to_a_3_is_a_closed_weak_hit_with_no_decision():
    roll = Table("/roll Ana = 5 ; /amend 1.1 misread = 3").roll()
    assert (roll.outcome, roll.open, roll.decisions) == ("weak_hit", False, [])


def test_an_amendment_keeps_the_number_of_dice():
    with pytest.raises(Refused, match="2 dice"):
        Table("/roll Ana = 4 ; /push = 1 ; /amend 1.1 misread = 5")


def test_only_physical_dice_are_amended():
    table = Table("/test Ana 1d ; /buy = 1 ; /accept")
    rolled = table.roll().faces[0]
    assert table.play(f"/amend 1.1 misread = {rolled} 2").roll().faces == [rolled, 2]
    with pytest.raises(Refused, match="Only physical"):
        table.play(f"/amend 1.1 wishful = {rolled % 6 + 1} 2")


def test_a_reassigned_roll_belongs_to_the_player_who_made_it():
    table = Table("/roll Ana = 5 ; /reassign 1.1 Bo")
    assert table.roll().player == 2
    assert table.story.endswith("Roll 1.1 was Bo's, not Ana's.")


def test_renaming_a_player_does_not_split_their_record():
    table = Table("/roll Ana = 1 ; /rename Ana Anna ; /push Anna = 1")
    assert table.roll().faces == [1, 1]
    assert len(table.state.campaign.players) == 3


def test_undo_takes_back_one_thing_at_a_time_latest_first():
    table = Table(f"Rain. ; {SPENT}Ana: Ha! ; /undo ; /undo ; /undo ; /undo")
    assert table.story.splitlines()[-4:] == [
        "Struck from scene 1 (speech): Ha!",
        "Struck from scene 1 (spend of 2 MoS): flair",
        "Roll 1.1 (Ana) is void.",
        "Struck from scene 1 (narration): Rain.",
    ]
    with pytest.raises(Refused, match="nothing to undo"):
        table.play("/undo")


def test_undo_does_not_guess_between_two_rolls():
    with pytest.raises(Refused, match="--roll ID"):
        Table("/roll Ana = 1 ; /roll Bo = 1 ; /push Ana = 1 ; /undo")


def test_an_ended_scene_takes_only_corrections():
    with pytest.raises(Refused, match="only corrections"):
        Table("/roll Ana = 1 ; /scene Next ; /complication Late --roll 1.1")


def test_a_void_roll_takes_nothing_more():
    with pytest.raises(Refused, match="is void"):
        Table("/roll Ana = 5 ; /void 1.1 once ; /void 1.1 twice")


@pytest.mark.parametrize(
    "line",
    ["/task t --goal 66", "/player Dee", "/session New", "/amend 1.2 x = 6", "/void 1.1 cocked"],
)
def test_undo_does_not_void_a_roll_in_place_of_a_line_that_it_cannot_take_back(line):
    with pytest.raises(Refused, match=r"cannot take it back.*--roll 1\.2"):
        Table(f"/roll Ana = 5 ; /roll Bo = 5 ; {line} ; /undo")


@pytest.mark.parametrize(
    "line", ["/trait Ana a typo", "/task t --goal 3", "/rules target=9", "/end"]
)
@pytest.mark.parametrize("good", ["A good line.", "/roll Ana = 5"])
def test_undo_never_takes_an_earlier_line_in_the_place_of_the_last(good, line):
    with pytest.raises(Refused, match="cannot take it back"):
        Table(f"{good} ; {line} ; /undo")


def test_undoing_again_stops_at_a_line_that_cannot_be_taken_back():
    table = Table("Good. ; /trait Ana a typo ; Bad. ; /undo")
    assert table.story.endswith("(narration): Bad.")
    with pytest.raises(Refused, match="cannot take it back"):
        table.play("/undo")

"""Each row and ruling of Aurora."""

import pytest

from rollbook import Refused
from rollbook.domain.rules import aurora
from tests.support import Table


def thrown(line, rules=""):
    return Table((f"/rules {rules} ; " if rules else "") + f"/test Ana {line}").roll()


def test_the_margin_is_the_number_of_dice_left_counting_from_the_highest():
    assert thrown("5d = 1 6 1 5 4").mos == 2


def test_exactly_15_succeeds_and_mos_0_is_a_success():
    roll = thrown("3d = 5 5 5")
    assert (roll.outcome, roll.mos) == ("success", 0)


def test_a_failure_has_no_mos_only_points_short():
    table = Table("/test Ana 3d = 5 5 4")
    assert (table.roll().outcome, table.roll().mos) == ("failure", None)
    assert table.story.endswith("Failure, 1 short")


def test_the_pool_keeps_and_shows_each_term():
    table = Table(
        "/test Ana agility:3d+stealth:4.5d creep --difficulty easy --mod=dark:-1d --mod +0.5d "
        "--actions 3 --fuel 1d = 1 1 1 1 1"
    )
    assert (
        "(5d from agility 3d, stealth 4½d, easy +1d, dark -1d, +½d, 3 actions -2d, fuel -1d)"
        in (table.story)
    )


@pytest.mark.parametrize(
    ("difficulty", "dice"),
    [
        ("trivial", 9), ("easy", 8), ("routine", 7), ("challenging", 6), ("intense", 5),
        ("formidable", 4), ("severe", 3), ("insane", 2), ("herculean", 1),
    ],
)  # fmt: skip
def test_difficulty_adds_or_takes_whole_dice(difficulty, dice):
    assert len(thrown(f"7d --difficulty {difficulty}").faces) == dice


def test_two_half_dice_make_a_d6():
    assert thrown("1.5d+0.5d").sides == (6, 6)


def test_a_d3_is_entered_as_1_to_3_last():
    assert thrown("1½d = 6 3").sides == (6, 3)
    with pytest.raises(Refused, match="d3 cannot show 4"):
        thrown("1½d = 3 4")


@pytest.mark.parametrize("pool", ["0d", "2d --difficulty severe"])
def test_a_pool_of_zero_or_less_throws_nothing_fails_and_may_still_buy(pool):
    assert (thrown(pool).faces, thrown(pool).outcome) == ([], "failure")
    assert thrown(f"{pool} ; /buy = 6 ; /buy = 6 ; /buy = 3").mos == 0


def test_only_whole_d6_are_bought_one_at_a_time():
    assert thrown("0.5d = 1 ; /buy = 6").all_sides == (3, 6)
    with pytest.raises(Refused, match="one die"):
        thrown("1d = 1 ; /buy = 6 6")


def test_a_success_may_buy_for_margin():
    assert thrown("3d = 5 5 5 ; /buy = 1").mos == 1


def test_the_cost_is_owed_even_if_the_test_still_fails():
    table = Table("/test Ana 1d = 1 ; /buy = 1 ; /setback A limp")
    assert table.story.endswith("Setback (mild, fleeting): A limp")


def test_a_test_that_bought_nothing_owes_no_setback():
    with pytest.raises(Refused, match="owes no setback"):
        thrown("1d = 1 ; /setback A limp")


def test_several_bought_dice_make_one_setback_at_the_last_rung_reached():
    assert [" ".join(aurora.setback(bought)) for bought in range(1, 8)] == [
        "mild fleeting", "moderate transitory", "painful transitory", "severe sticky",
        "brutal sticky", "debilitating enduring", "debilitating enduring",
    ]  # fmt: skip


def test_the_mos_ladder_runs_from_minimal_to_legendary():
    assert " ".join(map(aurora.mos_name, range(8))) == (
        "minimal solid notable brilliant stunning sublime legendary legendary"
    )


def test_each_point_of_mos_is_used_once():
    table = Table("/test Ana 5d = 6 6 6 1 1 ; /spend Ana 1 quietly ; /spend Ana 1 quickly")
    with pytest.raises(Refused, match="0 MoS left"):
        table.play("/spend Ana 1 again")
    with pytest.raises(Refused, match="went to a task"):
        Table("/task door --goal 3 ; /test Ana 4d --task door = 6 6 6 1 ; /spend Ana 1 flair")


def test_an_extended_task_spans_scenes_and_players_and_takes_only_closed_tests():
    table = Table("/task Big Door --goal 3")
    table.play('/test Ana 5d --task "big door" = 6 6 6 1 1')
    assert table.state.head.progress.get(1, 0) == 0
    table.play('/scene Later ; /test Bo 4d --task "Big Door" = 6 6 6 1 ; /accept')
    assert table.story.endswith("stands at 3 of 3, and is complete.")


@pytest.mark.parametrize(
    ("initiator", "opponent", "result"),
    [
        pytest.param("6 6 6 1 1", "1 1 1 1 1", "Ana wins with MoS 2", id="sole initiator"),
        pytest.param("1 1 1 1 1", "6 6 2 1 1", "Bo wins with MoS 1", id="sole opponent"),
        pytest.param("6 6 6 1 1", "6 6 2 1 1", "Ana wins with MoS 1", id="higher initiator"),
        pytest.param("3 3 3 3 3", "6 6 6 1 1", "Bo wins with MoS 2", id="higher opponent"),
        pytest.param("6 6 6 1 1", "6 6 6 1 1", "Ana wins with MoS 0", id="tie to the initiator"),
        pytest.param("1 1 1 1 1", "1 1 1 1 1", "both fail, and nothing changes", id="both fail"),
    ],
)
def test_opposed_tests(initiator, opponent, result):
    table = Table(f"/test Ana 5d = {initiator} ; /test Bo 5d --against 1.1 = {opponent} ; /end")
    assert table.story.count("1.1 against 1.2") == 1
    assert f"1.1 against 1.2: {result}." in table.story


def test_house_rule_target():
    assert (thrown("4d = 6 6 3 3").mos, thrown("4d = 6 6 3 3", "target=18").mos) == (1, 0)


def test_house_rule_spare_half_die():
    assert thrown("3.5d = 6 6 6 1").mos == 1
    assert thrown("3.5d = 6 6 6 1", "spare-half-die=ignored").mos == 0
    assert thrown("3.5d = 6 6 6 3", "spare-half-die=ignored").mos == 1


def test_house_rule_bought_dice():
    line = "5d = 4 3 2 2 1 ; /buy = 1 ; /buy = 6"
    assert (thrown(line).mos, thrown(line, "bought-dice=append").mos) == (3, 0)


def test_house_rule_task_progress():
    table = Table(
        "/rules task-progress=mos-plus-one ; /task door --goal 9 ; "
        "/test Ana 3d --task door = 5 5 5 ; /test Ana 3d --task door = 1 1 1 ; /accept"
    )
    assert table.state.head.progress == {1: 1}


def test_changing_a_house_rule_never_changes_an_earlier_roll_even_an_open_one():
    assert thrown("3d = 5 5 4 ; /rules target=30 ; /buy = 1").mos == 0


def test_a_closed_tests_mos_can_be_put_toward_a_task_unless_some_is_spent():
    table = Table("/task door --goal 3 ; /test Ana 5d = 6 6 6 1 1 ; /toward door")
    assert table.state.head.progress == {1: 2}
    assert table.play("/undo ; /spend Ana 1 flair").state.head.progress == {1: 0}
    with pytest.raises(Refused, match="has been spent"):
        table.play("/toward door")


def test_declaring_a_task_again_changes_its_goal():
    [task] = Table("/task door --goal 66 ; /task Door --goal 6").state.campaign.tasks
    assert task.goal == 6

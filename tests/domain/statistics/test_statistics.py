"""The statistics, against scipy, brute force, a naive recount, real dice and known players."""

import csv
from collections import Counter
from itertools import product
from math import prod
from random import Random

import pytest
from scipy import stats as scipy

import rollbook as api
from rollbook.domain.statistics import fairness, inference, weak_hit
from tests.support import PLAYERS, play, rollbook, shared


@pytest.mark.parametrize(("hits", "trials"), [(0, 1), (1, 1), (3, 4), (40, 90)])
def test_wilson_intervals_agree_with_scipy(hits, trials):
    expected = scipy.binomtest(hits, trials).proportion_ci(method="wilson")
    assert inference.wilson(hits, trials) == pytest.approx(tuple(expected))


def test_chi2_tails_agree_with_scipy():
    for statistic, degrees in product((0, 0.3, 4, 25, 900), range(1, 6)):
        expected = scipy.chi2.sf(statistic, degrees)
        assert inference.chi2_tail(statistic, degrees) == pytest.approx(expected)


@pytest.mark.parametrize("length", [1, 2, 3, 6])
def test_the_chance_of_a_run_agrees_with_brute_force(length):
    chances = [1 / 6, 4 / 6, 3 / 6, 2 / 6, 4 / 6, 1 / 6]
    expected = sum(
        prod(p if hit == "x" else 1 - p for hit, p in zip(hits, chances, strict=True))
        for hits in product("x.", repeat=6)
        if "x" * length in "".join(hits)
    )
    assert inference.chance_of_run(chances, length) == pytest.approx(expected)


def test_the_e_value_of_a_fair_die_averages_one():
    throws = list(product(range(3), repeat=6))
    values = [fairness.e_value([throw.count(face) for face in range(3)]) for throw in throws]
    assert sum(values) / len(values) == pytest.approx(1)


def test_real_dice_get_their_published_chi2_and_only_the_purple_one_goes_unflagged():
    for row in csv.DictReader(shared("data/dice-counts.csv").read_text().splitlines()):
        counts = [int(row[str(face)]) for face in range(1, 7)]
        assert fairness.chi2(counts) == pytest.approx(float(row["chi2"]), abs=0.006)
        assert fairness.is_flagged(fairness.e_value(counts), 1) == ("purple" not in row["die"])


def test_fairness_counts_every_die_and_flags_a_loaded_one():
    play(
        PLAYERS + "/roll Ana = 1 ; /push = 2 ; /complication = 3 ; /void 1.1 oops ; "
        "/test Ana 1.5d = 4 1 ; /buy = 4 ; /accept ; /amend 1.2 misread = 5 1 4"
        + " ; /roll Bo = 6"
        * 20
    )
    tests = rollbook("fairness", "--json").json["tests"]
    assert [(t["player"], t["sides"], t["counts"], t["flagged"]) for t in tests] == [
        ("Ana", 6, [1, 1, 1, 1, 1, 0], False),
        ("Ana", 3, [1, 0, 0], False),
        ("Bo", 6, [0, 0, 0, 0, 0, 20], True),
    ]


def test_a_strict_threshold_is_reported_as_its_whole_bracket():
    value = weak_hit.fit({1: (90, 90), 2: (90, 90), 3: (0, 90), 4: (0, 90)})
    assert (value.low, value.high) == value.bracket == (2 / 5, 1 / 2)
    assert value.strict


def test_a_threshold_that_a_noisy_player_might_have_kept_is_not_called_strict():
    few = "".join(f"/roll Ana = {face} ; /push = 4 ; " for face in (1, 2) * 3)
    few += "/roll Ana = 3 ; /accept ; /roll Ana = 4 ; /accept ; " * 3
    play(PLAYERS + few)
    text = rollbook("stats", "--player", "Ana").out + rollbook("stats").out
    assert "strict" not in text and "might have done the same" in text
    with api.open_book() as book:
        assert (book.players()[0].strict_threshold, book.players()[0].threshold_shown) == (
            True,
            False,
        )
    play(few)
    assert "a strict threshold" in rollbook("stats", "--player", "Ana").out


def test_after_a_miss_is_compared_only_with_a_strong_hit_from_the_same_total():
    stop, push = "/roll Ana = 2 ; /accept ; ", "/roll Ana = 2 ; /push = 1 ; /accept ; "
    missed, strong = (f"/roll Ana = 4 ; /push = {face} ; " for face in (6, 1))
    unmatched = f"/roll Ana = 6 ; {stop}/roll Ana = 3 ; /push = 3 ; {stop}"
    play(PLAYERS + (missed + stop + strong + push + unmatched) * 10)
    effect = rollbook("stats", "--json").json["players"][0]["after_miss"]
    assert (effect["difference"], effect["after_miss"], effect["otherwise"]) == (-1, 10, 10)
    play("/amend 1.1 misread = 4 5")
    assert rollbook("stats", "--json").json["players"][0]["after_miss"] is None


def test_no_evidence_comes_with_what_could_have_been_seen():
    pair = "/roll Ana = 4 ; /push = {} ; /roll Ana = {} ; /accept ; "
    play(PLAYERS + "".join(pair.format(*faces) for faces in product((1, 2, 5, 6), (1, 2, 3))) * 2)
    assert "no evidence of a change, but one under" in rollbook("stats", "--player", "Ana").out
    assert "no evidence of bias; could see a face at 46%" in rollbook("fairness").out
    assert fairness.detectable(2, 6, tests=1) is None


def test_a_player_who_changes_between_sessions_is_flagged_with_a_wider_interval():
    bold = "/roll Ana = 2 ; /push = 3 ; /roll Ana = 3 ; /push = 3 ; " * 8
    wary = "/roll Ana = 2 ; /accept ; /roll Ana = 3 ; /accept ; " * 8
    play(PLAYERS + f"{bold}/session ; {wary}")
    value = rollbook("stats", "--json").json["players"][0]["weak_hit_value"]
    steady = weak_hit.fit({2: (8, 16), 3: (8, 16)})
    assert value["varies"] and value["estimate"] == pytest.approx(steady.estimate)
    assert value["low"] < steady.low < steady.high < value["high"]
    assert "is an average" in rollbook("stats").out


def recount(log):
    """Pushes by player, kind and total, straight from `log --json`."""
    rolls, counts = {}, Counter()
    for event in log:
        data, kind = event["data"], event["type"]
        roll = rolls.get(key := (event["scene"], data.get("roll")))
        if kind in ("ActionAttempted", "OracleAsked"):
            name = "action" if kind == "ActionAttempted" else "oracle"
            rolls[key] = {"player": data["player"], "kind": name, "total": 0, "choices": []}
        elif roll and kind == "DieRolled" and not roll.get("settled"):
            roll["total"] += data["face"]
        elif roll and kind in ("PushChosen", "ResultAccepted"):
            roll["choices"].append((roll["total"], kind == "PushChosen", data.get("implied")))
        elif roll and kind in ("RollReassigned", "RollVoided", "ComplicationRecorded"):
            roll.update(settled=True, player=data.get("player", roll["player"]))
            roll["choices"] *= kind != "RollVoided"
    for roll in rolls.values():
        for total, pushed, implied in roll["choices"]:
            counts[roll["player"], roll["kind"], str(total), pushed, bool(implied)] += 1
    return counts


def test_counts_agree_with_a_naive_recount_on_generated_play_with_corrections():
    rollbook("simulate", "--events", 3000, "--seed", 5)
    chance, corrected = Random(1), Counter()
    with api.open_book() as book:
        book.play(" \n".join(f"/roll Bold = {face}\n/accept" for face in (1, 2, 3, 4) * 5))
        for roll in book.rolls():
            faces = " ".join(str(chance.randint(1, 6)) for _ in roll.dice)
            line = chance.choice(("/void {} oops", "/reassign {} Wary", "/amend {} misread = {}"))
            if roll.session > 1 and chance.random() < 0.4:
                try:
                    book.play(line.format(roll.id, faces))
                    corrected[line] += 1
                except api.Refused:
                    continue
    assert len(corrected) == 3
    counts, rolls = recount(rollbook("log", "--json").json), rollbook("rolls", "--json").json
    for flag, implied in (("--implied", (False, True)), ("--no-implied", (False,))):
        for number, got in enumerate(rollbook("stats", "--json", flag).json["players"], 1):
            for kind, total in product(("action", "oracle"), "1234"):
                taken = counts[number, kind, total, True, False]
                stopped = sum(counts[number, kind, total, False, how] for how in implied)
                assert got["pushes"][kind][total] == {"offered": taken + stopped, "taken": taken}
            theirs = [roll for roll in rolls if roll["player"] == got["player"]]
            standing = [roll for roll in theirs if not roll["void"]]
            assert +Counter(got["outcomes"]) == Counter(roll["outcome"] for roll in standing)
            assert got["mos_total"] == sum(roll["mos"] or 0 for roll in standing)
            assert got["dice_bought"] == sum(roll["bought"] for roll in standing)
            assert got["void"] == len(theirs) - len(standing)


def test_luck_and_buying_are_measured_against_the_players_own_choices():
    play(
        PLAYERS + "/roll Ana = 1 ; /push = 3 ; /push = 6 ; /task t --goal 5 ; "
        "/test Ana 3d --task t = 6 6 2 ; /buy = 3 ; /buy = 1 ; /scene Two ; "
        "/test Ana 1d = 1 ; /buy = 1 ; /end"
    )
    figures = rollbook("stats", "--json").json
    ana = figures["players"][0]
    assert [luck["expected"] for luck in ana["luck"][:2]] == pytest.approx([1, 5 / 6])
    assert ana["risk"]["mean_miss_chance"] == pytest.approx(5 / 12)
    # 3d never leaves a die over. A 3 or more bought then frees the 2, and the last die is sure.
    assert (ana["mos_total"], ana["mos_expected"]) == (2, pytest.approx(4 / 6 + 1))
    assert (ana["bought_in_vain"], ana["highest_setback"]) == (1, "moderate")
    rates = {(r["measure"], r["at"]): (r["taken"], r["offered"]) for r in ana["rates"]}
    assert (rates["buy_to_succeed", None], rates["buy_for_margin", None]) == ((2, 3), (1, 2))
    assert (rates["buy_by_short", 1], rates["buy_by_bought", 1]) == ((1, 1), (0, 1))
    assert [(m["by"], m["number"], m["earned"]) for m in figures["mos"]] == [
        ("scene", 1, 2), ("scene", 2, 0), ("session", 1, 2), ("task", 1, 2),
    ]  # fmt: skip
    assert rollbook("stats", "--scene", 2, "--json").json["players"][0]["rolls"] == 1


@pytest.mark.parametrize(
    "script", ["", "/roll Ana = 2 ; /accept", "/roll Ana = 4 ; /push = 6 ; " * 12]
)
def test_little_or_lopsided_data_gets_a_sensible_report(script):
    play(PLAYERS + script)
    for command in (["stats"], ["stats", "--player", "Ana"], ["fairness"]):
        text = rollbook(*command).out
        assert "nan" not in text.lower()
        assert "too little data" in text or "push = 6" in script
    value = rollbook("stats", "--json").json["players"][0]["weak_hit_value"]
    assert value["bracket"] == [0, 1 / 3] if "push" in script else value is None

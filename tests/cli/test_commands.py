"""The commands, as a user sees them."""

import re
import subprocess
from pathlib import Path

import pytest

from tests.support import PLAYERS, ROLLBOOK, in_shell, play, receipt, rollbook

REPORTS = ["status", "log", "rolls", "replay", "stats", "fairness", "verify", "receipt", "rebuild"]
GAME = PLAYERS + "/scene Gate ; /roll Ana leap = 2 ; /push = 6 ; /complication She slips"


def test_one_shot_commands_carry_an_open_roll_from_one_to_the_next():
    rollbook("init", "The", "Heist")
    rollbook("player", "Mary Ann", "as", "Kestrel")
    rollbook("scene", "Gate")
    assert rollbook("roll", "mary ann", "take route 3", "=", "2").out == (
        "1.1    Mary Ann (Kestrel) rolls: take route 3\n"
        "       [2] = 2: Weak Hit\n"
        "       Push? Strong Hit: 1/3 (33%), Weak Hit: 1/3 (33%), Miss: 1/3 (33%)\n"
    )
    assert "Open     1.1 Mary Ann: take route 3 (at 2, Weak Hit)" in rollbook("status").out
    assert rollbook("push", "= 3", "--json").json["rolls"][0]["outcome"] == "strong_hit"
    rollbook("task", "Big Door", "--goal", "2")
    told = rollbook("test", "Kestrel", "2d", "--mod", "-0.5d", "--task=Big Door", "=", "6 3").out
    assert "(1½d from 2d, -½d; toward Big Door)" in told
    assert rollbook("end").out.split()[-1] == receipt()


def test_the_replay_reads_as_a_story():
    play(GAME)
    assert rollbook("replay", "--scene", 1).out.split("Scene 1: Gate\n-------------\n\n")[1] == (
        "1.1    Ana rolls: leap\n"
        "       [2] = 2: Weak Hit\n"
        "       Ana pushes at 2.\n"
        "       [2] +[6] = 8: Miss\n"
        "       Complication: She slips\n"
    )
    assert rollbook("replay", "--until", 8).out.endswith("[2] = 2: Weak Hit\n")
    assert "no position 99" in rollbook("replay", "--until", 99, status=1).err


def test_a_stepped_replay_waits_for_each_key():
    play(GAME)
    assert rollbook("replay", "--step", stdin="\nq\n").out.endswith("Ana joins the table.\n")
    assert rollbook("replay", "--step").out == rollbook("replay").out


def test_the_log_has_one_event_for_each_die_and_no_gap():
    play(GAME + " = 4 ; /test Bo 2.5d ; /buy")
    log = rollbook("log", "--json").json
    assert [event["position"] for event in log] == list(range(1, len(log) + 1))
    assert sum(event["type"] == "DieRolled" for event in log) == 7
    assert log[6]["data"] == {"roll": 1, "player": 1, "text": "leap"}


@pytest.mark.parametrize("command", REPORTS)
def test_control_characters_never_reach_the_terminal(command):
    nasty = "\x1b]0;x\x07\x9b2J\u202e[red]"
    said = [
        rollbook("init", nasty),
        play(f"/player A{nasty} ; /roll A{nasty} {nasty} = 5 ; {nasty}"),
    ]
    said += [rollbook("roll", nasty, status=1), rollbook(command), rollbook(command, "--json")]
    assert said[-1].json
    assert not re.search("[\x1b\x07\x9b\u202e]", "".join(one.out + one.err for one in said))


@pytest.mark.parametrize("command", ["log", "rolls --json", "replay", "export --format archive"])
def test_piping_into_head_is_quiet(command):
    rollbook("simulate", "--events", 4000)
    piped = subprocess.run(f"{ROLLBOOK} {command} | head -1", shell=True, capture_output=True)
    assert (piped.stdout.count(b"\n"), piped.stderr) == (1, b"")


def test_a_terminal_that_cannot_show_a_character_still_gets_the_report(monkeypatch):
    play("/player Zoë ; /roll Zoë 東京 = 2 ; /accept")
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert in_shell("stats").returncode == 0
    assert '"\\u6771\\u4eac"' in in_shell("rolls", "--json").stdout


def test_the_book_is_named_by_flag_then_by_variable(monkeypatch):
    monkeypatch.setenv("ROLLBOOK_BOOK", "from env?#.db")
    rollbook("init", "A")
    rollbook("init", "B", "--book", "flag")
    assert sorted(path.name for path in Path().iterdir()) == ["flag", "from env?#.db"]


def test_wrong_usage_is_status_2():
    for arguments in (
        ["nonsense"],
        ["replay", "--scene", "x"],
        ["redact"],
        ["stats", "--until", "0"],
    ):
        assert "--help" in rollbook(*arguments, status=2).err


def test_the_demo_runs_twice_and_overwrites_nothing():
    for _ in range(2):
        out = rollbook("demo").out
    assert all(part in out for part in ("Strong Hit", "MoS 2", "Boldness", "Established"))
    names = sorted(path.name for path in Path().iterdir())
    assert names == ["demo-2.html", "demo-2.rollbook", "demo.html", "demo.rollbook"]


def test_odds_need_no_book():
    assert rollbook("odds", "test", "4.5d", "--json").json["success"] == "107/162"
    assert rollbook("odds", "push", "--json").json["one_push"]["4"]["miss"] == "2/3"
    buying = rollbook("odds", "test", "3d", "--faces", "6 6 1", "--rules", "bought-dice=append")
    assert re.search(r"Success .* 83% +5/6", buying.out)
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("command", "absent"),
    [(["--help"], ("sqlalchemy", "numpy", "rich")), (["roll", "Ana"], ("numpy", "rich", "jinja2"))],
)
def test_start_up_imports_only_what_it_needs(command, absent, monkeypatch):
    play(PLAYERS)
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    imported = set(re.findall(r"\| +(\w+)", in_shell(*command).stderr))
    assert "click" in imported
    assert imported.isdisjoint(absent)


def test_the_shells_quotes_are_not_recorded():
    play(PLAYERS)
    told = rollbook("roll", "Ana", "read", 'the "old" map', "=", "5", "--json").json
    assert told["rolls"][0]["text"] == 'read the "old" map'
    assert rollbook("say", "Ana:", "Keep moving.").out == "Ana: Keep moving.\n"
    assert "rollbook import" in rollbook("play", "rolls.csv", status=1).err


@pytest.mark.parametrize("command", ["export", "checker"])
def test_a_dash_for_the_output_is_stdout(command):
    play(PLAYERS)
    assert rollbook(command, "-o", "-").out == rollbook(command).out != ""
    assert not Path("-").exists()

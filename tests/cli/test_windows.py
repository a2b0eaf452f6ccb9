"""What Windows does differently, simulated."""

import errno
import io
import os
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest

from rollbook.cli import main, windows
from tests.support import PLAYERS, play, rollbook


@pytest.fixture(autouse=True)
def on_windows(monkeypatch):
    monkeypatch.setattr(windows, "sys", mock.Mock(platform="win32"))
    monkeypatch.setattr("click.core.os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setenv("HOME", str(Path.cwd()))
    monkeypatch.setenv("X", "expanded")


def test_a_players_words_are_not_expanded(monkeypatch):
    play(PLAYERS)
    monkeypatch.setattr(sys, "argv", ["rollbook", "roll", "Ana", "~", "*", "%X%", "$X"])
    assert main.run() == 0
    assert rollbook("rolls", "--json").json[0]["text"] == "~ * %X% $X"


def test_paths_are_expanded():
    for name in ("a", "b"):
        rollbook("--book", f"~/{name}", "init", name)
        rollbook("--book", name, "export", "-o", f"%X%-{name}.jsonl")
    assert "from 2 campaigns" in rollbook("dataset", "out", "expanded-*.jsonl").out
    Path("chat.txt").write_text(rollbook("--book", "a", "receipt").out)
    rollbook("verify", "*-a.jsonl", "--receipt", "~/*.txt")
    assert "Cannot read *.jsonl" in rollbook("verify", "*.jsonl", status=1).err
    assert "expanded.toml" in rollbook("--book", "a", "game", "%X%.toml", status=1).err


def test_a_url_and_a_files_own_name_are_not_expanded():
    for name in ("notes[1].csv", "notes1.csv"):
        Path(name).touch()
    for typed in ("notes[1].csv", "postgresql://ana:%X%@localhost/games"):
        assert windows.paths(typed) == [typed]


@pytest.mark.parametrize(("chosen", "written"), [("", b"Zo\xc3\xab"), ("cp1252", b"Zo\xeb")])
def test_a_pipe_gets_utf8_and_a_console_is_prepared_for_colour(chosen, written, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", chosen)
    monkeypatch.setitem(sys.modules, "colorama", colorama := mock.Mock())
    pipe = windows.sys.stdout = io.TextIOWrapper(io.BytesIO(), "cp1252", "backslashreplace")
    windows.prepare_output()
    print("Zoë", end="", file=pipe, flush=True)
    assert (pipe.buffer.getvalue(), pipe.errors) == (written, "backslashreplace")
    colorama.init.assert_called_once_with(strip=False)


@pytest.mark.parametrize("command", ["log", "export"])
def test_a_closed_pipe_is_not_an_error(command, capsys):
    class ClosedPipe(io.FileIO):
        def write(self, data):
            raise OSError(errno.EINVAL, "Invalid argument")

    play(PLAYERS)
    with (
        ClosedPipe(os.devnull, "w") as pipe,
        mock.patch("sys.stdout", io.TextIOWrapper(pipe, write_through=True)),
    ):
        assert main.run([command]) == 141
    assert capsys.readouterr().err == ""

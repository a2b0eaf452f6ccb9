"""Fuzzes the readers of users' input with atheris: `make fuzz`.

A reader may accept its input or refuse it. Any other exception is a fault, and so is a record
that was accepted but cannot be read back. The small cases in fixtures/fuzz seed the
fuzzer and run as tests: an input that finds a fault belongs there.
"""

import io
import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import closing, suppress
from itertools import cycle
from pathlib import Path
from unittest import mock

FIXTURES = Path(__file__).parent.parent / "fixtures"
_WORKSHEET = "xl/worksheets/sheet1.xml"
MESSAGES = b"""\
{"type":"act","id":"1","form":"line","fields":{"text":"/sheet wits=3d"},"answers":["yes"]}
{"type":"act","id":"2","form":"dice","fields":{"mode":"physical"}}
{"type":"act","id":"3","form":"test","fields":{"who":"Ana","stat-1":"wits"},"faces":[1,2,3]}
{"type":"act","id":"4","form":"buy","fields":{"roll":"1.1","seen":"3"},"faces":[4],"roll":[1,1]}
{"type":"act","id":"5","form":"say","fields":{"who":"Ana","text":"Oh."}}
{"type":"act","id":"6","form":"reword","fields":{"what":"scene","number":"1","text":"A"}}
"""


def _lines(data: bytes) -> None:
    from rollbook.domain.commands import StartCampaign
    from rollbook.domain.moves import make
    from rollbook.domain.moves.actors import KEEPER
    from rollbook.domain.moves.turn import Rehearsal, Turn
    from rollbook.domain.record import entry
    from rollbook.domain.state.play import Replay
    from rollbook.domain.story.teller import tell
    from rollbook.infrastructure.files.reading import decoded
    from rollbook.infrastructure.formats.lines.script import read_script
    from rollbook.infrastructure.world import SystemWorld

    def watch(turn: Turn) -> None:
        tell(turn.state, turn.read, 0, turn.entries[-1])

    turn = Rehearsal(Replay(), SystemWorld(), lambda words: None, watcher=watch)
    try:
        for command in (StartCampaign("Fuzz"), *read_script(decoded(data, "script").text)):
            make(turn, KEEPER, command)
    finally:
        for made in turn.entries:
            assert entry.decode(entry.encode(made)) == made


def _receipt(data: bytes) -> None:
    from rollbook.domain.record import receipt
    from rollbook.infrastructure.files.reading import decoded

    receipt.find_all(decoded(data, "chat").text)
    receipt.parse(data.decode(errors="surrogateescape"))


def _archive(data: bytes) -> None:
    from rollbook import verify_archive

    verify_archive(io.BytesIO(data))


def _sheet(data: bytes) -> None:
    from rollbook.infrastructure.application.spreadsheets import Choices, understand

    understand(data, "sheet", Choices({}), [])


def _workbook() -> zipfile.ZipFile:
    import openpyxl

    workbook, saved = openpyxl.Workbook(), io.BytesIO()
    for row in (["player", "dice"], ["Ana", 3], ["Bo", "=1+2"]):
        workbook.worksheets[0].append(row)
    workbook.save(saved)
    return zipfile.ZipFile(saved)


def _xlsx(data: bytes) -> None:
    """The input is the worksheet's XML, since a mutated zip file would only fail its checksum."""
    packed = io.BytesIO()
    with _workbook() as seed, zipfile.ZipFile(packed, "w") as mutant:
        for name in seed.namelist():
            mutant.writestr(name, data if name == _WORKSHEET else seed.read(name))
    _sheet(packed.getvalue())


def _ods(data: bytes) -> None:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as mutant:
        mutant.writestr("content.xml", data)
    _sheet(packed.getvalue())


def _game(data: bytes) -> None:
    from rollbook.infrastructure.files.reading import decoded
    from rollbook.infrastructure.formats.gamefile import parse_game

    parse_game(decoded(data, "game").text, "game")


def answers_to(data: bytes) -> list[str]:
    """Each line is a socket's message. A player sends the odd ones, and the keeper the even."""
    from rollbook.domain.errors import Refused
    from rollbook.infrastructure.application.table import Table
    from rollbook.infrastructure.web import acting, messages, refusals
    from rollbook.infrastructure.web.screen import Screen

    said, kinds = [messages.said(line) for line in data.splitlines()], []
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.dict(os.environ, ROLLBOOK_SEALS=folder),
        closing(Table(f"{folder}/fuzz.rollbook", None)) as table,
    ):
        table.on_news = Screen(lambda update: None).tell
        table.open()
        invite, keeper = (table.seat_of(table.links[role]) for role in ("invite", "keeper"))
        assert invite
        for seat, message in zip(
            cycle([table.seat_of(table.join(invite, "Ana")[1]), keeper]), said
        ):
            if seat and isinstance(message, messages.Act):
                try:
                    kind, reply = acting.answer(table, seat, message)
                except Refused as refusal:
                    kind, reply = "refused", {"error": refusals.for_a_form(str(refusal))}
                messages.encode(kind, **reply)
                kinds.append(kind)
    return kinds


def _messages(data: bytes) -> None:
    answers_to(data)


def _table(data: bytes) -> None:
    """What a table sends to a follower: a page of its log, and then its socket's messages."""
    from rollbook.infrastructure.application.following import Copy
    from rollbook.infrastructure.application.taking_part import Hand
    from rollbook.infrastructure.application.witnessing import Page
    from rollbook.infrastructure.web import messages, remote

    first, *rest = data.split(b"\n")
    page, hand = messages.parse(first, Page), Hand()
    with tempfile.TemporaryDirectory() as folder, closing(Copy(f"{folder}/copy", None)) as copy:
        hand.catch_up(copy, lambda after: page)
    for heard in (messages.parse(line, remote.Heard) for line in rest):
        hand.hear(heard.position, heard.root, heard.after, heard.entries)


def _page() -> bytes:
    import msgspec

    from rollbook.infrastructure.application import restoring, witnessing
    from rollbook.infrastructure.audit.auditor import Auditor
    from rollbook.infrastructure.storage.store import Store

    with tempfile.TemporaryDirectory() as folder, closing(Store(f"{folder}/book")) as store:
        restoring.restore(store, FIXTURES / "format-1/campaign.jsonl", Auditor())
        return msgspec.json.encode(witnessing.page(store, 0))


READERS: dict[str, Callable[[bytes], None]] = {
    read.__name__.lstrip("_"): read
    for read in (_lines, _receipt, _archive, _sheet, _xlsx, _ods, _game, _messages, _table)
}


def _seed(target: str) -> bytes:
    if target == "messages":
        return MESSAGES
    if target == "table":
        return _page() + b'\n{"type":"update","position":2,"after":1,"entries":["{}"]}'
    if target == "xlsx":
        return _workbook().read(_WORKSHEET)
    if target == "ods":
        return zipfile.Path(FIXTURES / "spreadsheets/libreoffice.ods", "content.xml").read_bytes()
    paths = {
        "lines": "every-line.play",
        "receipt": "format-1/receipts.txt",
        "archive": "format-1/campaign.jsonl",
        "sheet": "paper-notes.csv",
        "game": "../infrastructure/formats/bundled/night-ferry.toml",
    }
    return (FIXTURES / paths[target]).read_bytes()


def _fuzz(target: str, seconds: str) -> None:
    import atheris

    def read(data: bytes) -> None:
        from rollbook.domain.errors import Refused

        with suppress(Refused):
            READERS[target](data)

    # Readers import what they need late, so imports are instrumented until the run ends.
    with (
        atheris.instrument_imports(include=["rollbook"], enable_loader_override=False),
        tempfile.TemporaryDirectory() as corpus,
    ):
        read(_seed(target))
        cases = (path.read_bytes() for path in FIXTURES.glob(f"fuzz/{target}-*"))
        for number, seed in enumerate((_seed(target), *cases)):
            (Path(corpus) / str(number)).write_bytes(seed)
        flags = [f"-max_total_time={seconds}", "-timeout=10", f"-artifact_prefix={target}-"]
        atheris.Setup([sys.argv[0], corpus, *flags], read)
        atheris.Fuzz()


def main(seconds: str = "300", target: str | None = None) -> None:
    if target:
        _fuzz(target, seconds)
        return
    for name in READERS:
        print(f"Fuzzing {name} for {seconds} seconds", flush=True)
        subprocess.run([sys.executable, "-m", "tools.fuzz", seconds, name], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

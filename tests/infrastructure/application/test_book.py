"""A `Book` does whatever the command line does."""

import dataclasses
import io
import json
from pathlib import Path

import pytest

import rollbook as api
from rollbook.domain.record import events as ev
from rollbook.domain.state import scene
from rollbook.domain.story import scene_teller
from rollbook.infrastructure.storage import reading
from tests.support import FIXTURES, PLAYERS, drop_triggers, keeper_with_sql, play, receipt, rollbook

FROZEN = FIXTURES / "format-1/campaign.jsonl"


def as_json(result):
    return json.loads(json.dumps(result, default=dataclasses.asdict))


@pytest.fixture
def book(engine):
    with api.open_book(lazy=True) as opened:
        yield opened


def test_it_reads_what_the_commands_print(book):
    imported = book.import_file(FROZEN)
    assert (imported.unit, imported.added, imported.created) == ("event", 130, True)
    assert as_json(book.status()) == rollbook("status", "--json").json
    assert as_json(book.log(after=100)) == rollbook("log", "--json").json[100:]
    told = rollbook("replay", "--json", "--scene", "1-2").json
    assert [one.text for one in book.story(scene=range(1, 3))] == [one["text"] for one in told]
    book.export(file := io.BytesIO(), format="partylog", depth="story")
    assert (
        file.getvalue().decode()
        == rollbook("export", "--format", "partylog", "--depth", "story").out
    )
    book.export("a.jsonl")
    assert Path("a.jsonl").read_bytes() == FROZEN.read_bytes()
    with FROZEN.open("rb") as archive:
        assert api.verify_archive(archive, [book.receipt()]).uncovered == 0
    assert api.write_dataset("out", ["a.jsonl"]).rows["rolls"] > 0
    assert book.rescue("saved").receipt == book.receipt()
    assert book.rebuild() == 130


def test_it_erases_only_what_is_confirmed(book):
    book.play(PLAYERS + "Bo: My address.\nAn address.")
    with pytest.raises(api.Refused, match="Nothing was erased"):
        book.redact(matching="address", confirm=lambda erasure: len(erasure.texts) < 2)
    assert book.redact(position=8).texts == [api.ErasedText(8, "An address.")]
    assert [gone.text for gone in book.forget("Bo").texts] == ["Bo", "My address."]
    assert "address" not in str(book.story())
    assert "purge" not in str(book.verify().not_established)


def test_a_lazy_book_is_made_only_by_what_can_start_one(book):
    for use in (book.status, lambda: book.enter("Hm."), lambda: book.play("/roll Nobody")):
        with pytest.raises(api.RollbookError):
            use()
    assert book.import_file(FIXTURES / "paper-notes.csv", dry_run=True).added == 6
    assert "no book" in rollbook("status", status=1).err
    assert book.start("The Heist").created
    assert book.simulate(200, seed=3, players=["A:threshold=2"]).players == ["A:threshold=2,buy=1"]
    assert book.status().title == "The Heist"


@pytest.mark.parametrize(
    "call",
    [
        lambda book: book.redact(),
        lambda book: book.export("a.md", format="pdf"),
        lambda book: book.export("a.jsonl", session=1),
        lambda book: book.story(scene=range(1, 1)),
        lambda book: book.story(after=99),
        lambda book: book.log(after=-1),
        lambda book: book.redact(position=1, confirm=False),
        lambda book: book.redact(position=True),
        lambda book: book.story(session="1"),
        lambda book: book.rolls(until="1"),
        lambda book: book.forget(1),
        lambda book: book.verify(None),
        lambda book: book.play(Path("a.play")),
        lambda book: book.simulate(0),
    ],
)
def test_arguments_that_make_no_sense_are_refused(call):
    with api.open_book(create=True) as book, pytest.raises(api.Refused):
        call(book)


def test_a_databases_campaigns_are_listed(postgres):
    play(PLAYERS, "--campaign", "one")
    assert [(one.name, one.events) for one in api.list_campaigns()] == [("one", 4)]


BUGS = {
    "no step in the fold": lambda patch: patch.delitem(scene.STEPS, ev.Narrated),
    "no wording": lambda patch: patch.delitem(scene_teller.WORDING, ev.Narrated),
    "a wrong query": lambda patch: patch.setattr(
        reading.Reading,
        "campaign",
        lambda self, until=None: self.connection.exec_driver_sql("SELECT nonsense FROM events"),
    ),
}


@pytest.mark.parametrize("bug", BUGS)
def test_a_fault_of_our_own_is_never_called_damage(engine, bug):
    play(PLAYERS + "Rain.")
    before = receipt()
    with pytest.MonkeyPatch.context() as patch:
        BUGS[bug](patch)
        for command in ["replay", "say More.", *(["verify", "rebuild"] if "fold" in bug else [])]:
            said = rollbook(*command.split(), status=1)
            assert "fault of its own" in said.err
            assert "damaged" not in said.out + said.err
    assert receipt() == before


def test_nonsense_that_the_audit_confirms_is_called_damage(engine):
    play(PLAYERS + "/roll Ana = 5")
    rollbook("rolls")
    with keeper_with_sql() as sql:
        drop_triggers(sql)
        sql.exec_driver_sql("UPDATE rolls SET player = 9")
    assert "is damaged" in rollbook("rolls", status=1).err

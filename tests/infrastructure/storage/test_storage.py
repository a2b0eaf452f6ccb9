"""The store on both engines, and what only one of them has."""

import sqlite3
from contextlib import closing
from pathlib import Path
from uuid import uuid4

import pytest
from eventsourcing.persistence import IntegrityError, StoredEvent
from eventsourcing.tests import persistence
from sqlalchemy.exc import DBAPIError

import rollbook as api
from rollbook.infrastructure.storage.recorder import Recorder
from tests.cluster import PASSWORD
from tests.support import (
    FIXTURES,
    PLAYERS,
    drop_triggers,
    keeper_with_sql,
    play,
    receipt,
    rollbook,
    the_store,
)

BOOK = Path("campaign.rollbook")
COMMANDS = [["status"], ["rolls"], ["verify"], ["rebuild"], ["roll", "Ana"], ["init", "Again"]]


@pytest.fixture
def recorder(engine):
    with the_store() as store:
        with store.writing(create=True):
            pass
        yield Recorder(store.database.transaction)


@pytest.mark.parametrize("case", ["test_insert_select", "test_concurrent_no_conflicts"])
def test_the_recorder_passes_eventsourcings_own_cases(recorder, case):
    class Cases(persistence.ApplicationRecorderTestCase):
        def create_recorder(self):
            return recorder

        def new_originator_id(self):
            return str(uuid4())

    getattr(Cases(), case)()


def test_a_repeated_version_is_refused_whole_and_leaves_no_gap(recorder):
    first, second = (StoredEvent("scene-1", version, "Topic", b"{}") for version in (1, 2))
    recorder.insert_events([first])
    with pytest.raises(IntegrityError):
        recorder.insert_events([second, first])
    assert recorder.insert_events([second]) == [2]
    assert recorder.select_events("scene-1", desc=True, limit=1) == [second]


@pytest.mark.parametrize(
    "statement", ["UPDATE events SET version = -version", "DELETE FROM events"]
)
def test_event_rows_refuse_to_change(engine, statement):
    play(PLAYERS)
    with keeper_with_sql() as sql, pytest.raises(DBAPIError, match="never changed"):
        sql.exec_driver_sql(statement)


def tables():
    with keeper_with_sql() as sql:
        return {
            name: sorted(map(repr, sql.exec_driver_sql(f"SELECT * FROM {name}")))
            for name in (
                "rolls",
                "dice",
                "decisions",
                "players",
                "projected",
                "checkpoints",
                "head",
            )
        }


def test_projections_catch_up_when_read_and_are_the_same_after_a_rebuild(engine):
    for line in (FIXTURES / "every-line.play").read_text().splitlines():
        play(line)
        rollbook("rolls")
    caught_up = tables()
    assert len(caught_up["rolls"]) == 9
    with keeper_with_sql() as sql:
        sql.exec_driver_sql("DROP TABLE dice")
        sql.exec_driver_sql("DELETE FROM head")
    assert "rollbook rebuild" in rollbook("say", "Hm.", status=1).err
    rollbook("rebuild")
    assert tables() == caught_up


def test_until_gives_what_was_believed_at_each_position(engine):
    believed = {}
    with api.open_book(create=True) as book:
        for line in (FIXTURES / "every-line.play").read_text().splitlines():
            position = int(book.play(line).receipt.split("-")[2])
            believed[position] = book.rolls()
        assert {position: book.rolls(until=position) for position in believed} == believed


def test_a_refusal_leaves_nothing_behind_in_an_open_book(engine):
    with api.open_book(create=True) as book:
        book.play(PLAYERS + "/roll Ana = 5\n/roll Bo = 2")
        for refused in ("/roll Bo = 7", "/push = 1\n/end\n/push = 1"):
            with pytest.raises(api.Refused):
                book.play(refused)
        assert book.enter("/push = 1").rolls[0].dice == (2, 1)
        assert book.verify().ok


def test_the_shells_eventsourcing_settings_are_ignored(monkeypatch):
    for name in ("PERSISTENCE_MODULE", "ROLLBOOK_PERSISTENCE_MODULE", "MAPPER_TOPIC", "CIPHER_KEY"):
        monkeypatch.setenv(name, "nonsense")
    play(PLAYERS)
    rollbook("verify")


def make_foreign():
    BOOK.unlink()
    with closing(sqlite3.connect(BOOK)) as other:
        other.execute("CREATE TABLE recipes (name)")


def make_newer():
    with keeper_with_sql() as sql:
        sql.exec_driver_sql("UPDATE rollbook SET schema_version = 99")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda: BOOK.write_text("Dear diary, " * 20), "not a Rollbook book"),
        (make_foreign, "not a Rollbook book"),
        (lambda: BOOK.write_bytes(BOOK.read_bytes()[:6000]), "is damaged"),
        (make_newer, "newer Rollbook"),
    ],
    ids=["text", "foreign", "cut short", "newer"],
)
def test_a_bad_book_gets_a_clear_message_and_is_left_untouched(spoil, message):
    play(PLAYERS)
    spoil()
    before = BOOK.read_bytes()
    for command in COMMANDS:
        assert message in rollbook(*command, status=1).err
    assert (BOOK.read_bytes(), list(Path().iterdir())) == (before, [BOOK])


@pytest.mark.parametrize("entry", ["'nonsense'", "(SELECT entry FROM events WHERE position = 8)"])
def test_an_entry_that_makes_no_sense_is_reported_as_damage(entry):
    play(PLAYERS + "/roll Ana = 1")
    with keeper_with_sql() as sql:
        drop_triggers(sql)
        sql.exec_driver_sql(f"UPDATE events SET entry = {entry} WHERE position = 7")
    for command in ("rolls", "replay", "rebuild", "push"):
        assert "rollbook rescue" in rollbook(command, status=1).err
    assert "position 7" in rollbook("verify", status=1).out


def test_a_read_only_book_is_read_and_never_written():
    play(PLAYERS + "/roll Ana = 5")
    BOOK.chmod(0o444)
    before = BOOK.read_bytes()
    assert rollbook("stats", "--json").json["players"][0]["outcomes"]["strong_hit"] == 1
    assert "read-only" in rollbook("roll", "Ana", status=1).err
    assert (BOOK.read_bytes(), list(Path().iterdir())) == (before, [BOOK])


def test_only_what_records_creates_a_missing_book_and_says_so(engine):
    for command in (["status"], ["log"], ["stats"], ["verify"], ["export"], ["roll", "Ana"]):
        assert "There is no book" in rollbook(*command, status=1).err
    play("/roll Nobody", status=1)
    assert not list(Path().iterdir())
    assert "Started a new book" in play(PLAYERS).err
    assert "never overwritten" in rollbook("init", "Again", status=1).err


def test_a_backup_taken_while_the_book_is_in_use_is_whole():
    with api.open_book(create=True) as book:
        kept = book.play(PLAYERS).receipt
        with keeper_with_sql() as sql:
            sql.exec_driver_sql("VACUUM INTO 'backup.rollbook'")
    rollbook("--book", "backup.rollbook", "verify", "--receipt", kept)
    play("/roll Ana", "--book", "backup.rollbook")


def test_one_database_holds_campaigns_that_never_wait_for_each_other(postgres, monkeypatch):
    monkeypatch.setenv("ROLLBOOK_LOCK_TIMEOUT", "0.1")
    play(PLAYERS)
    with the_store() as store, store.writing():
        play("/player Dee ; /roll Dee = 2 ; /accept", "--campaign", "Table 2")
    assert rollbook("campaigns", "--json").json == [
        {"name": "Table 2", "title": "Untitled campaign", "events": 7},
        {"name": "campaign", "title": "Untitled campaign", "events": 4},
    ]
    assert "--campaign NAME" in rollbook("status", status=1).err
    assert rollbook("dataset", "all", "--json").json["campaigns"] == 2
    assert "letters" in rollbook("--campaign", 'x"; DROP', "init", "X", status=1).err


def test_an_archive_moves_a_campaign_between_engines_with_its_receipts(postgres):
    play(PLAYERS + "/roll Ana", "--book", "file")
    kept = [receipt("--book", "file")]
    rollbook("--book", "file", "export", "-o", "a.jsonl")
    rollbook("import", "a.jsonl")
    play("/roll Bo")
    kept.append(receipt())
    rollbook("export", "-o", "b.jsonl")
    rollbook("--book", "file", "import", "b.jsonl")
    with api.open_book("file") as book:
        assert book.verify(kept).covered == 10


def test_a_password_never_shows(postgres, cluster):
    here = f"127.0.0.1:{cluster.port}"
    said = [play(PLAYERS), rollbook("init", "Again", status=1), rollbook(postgres, status=2)]
    said += [rollbook("status", postgres, status=2), rollbook("verify", postgres, status=1)]
    for url in (
        f"{postgres}x",
        postgres.replace(PASSWORD, f"{PASSWORD}x"),
        f"postgresql://keeper:p@{PASSWORD}@{here}/lab",
        f"postgresql://keeper:p/{PASSWORD}@{here}/lab",
        f"postgresql://keeper@{here}/none?password={PASSWORD}",
        f"mysql://keeper:{PASSWORD}@{here}/lab",
    ):
        said.append(rollbook("--book", url, "status", status=1))
    with api.open_book() as book:
        assert PASSWORD not in f"{said} {book!r}"


def test_a_rebuild_follows_a_correction_made_many_pages_after_its_scene(engine):
    rollbook("simulate", "--events", 4500)
    rollbook("rolls")
    play("/player Late ; /reassign 2.1 Late")
    before = rollbook("rolls", "--json").json
    rollbook("rebuild")
    assert rollbook("rolls", "--json").json == before
    assert [roll["id"] for roll in before if roll["player"] == "Late"] == ["2.1"]
    rollbook("verify")

"""Books of an older shape: the record's tables are migrated, and the rest is derived again."""

import shutil
from pathlib import Path

import psycopg
import pytest

from rollbook.domain.state.head import Head
from rollbook.infrastructure.storage import migrations, projections
from tests.support import FIXTURES, keeper_with_sql, play, rollbook

FROZEN = FIXTURES / "format-1"
AUDIT = ("verify", "--receipt", FROZEN / "receipts.txt")


@pytest.fixture
def frozen(engine):
    if engine == "sqlite":
        shutil.copy(FROZEN / "campaign.rollbook", ".")
    else:
        rollbook("import", FROZEN / "campaign.jsonl")
        with keeper_with_sql() as sql:
            sql.exec_driver_sql("UPDATE rollbook SET schema_version = 1")
    return rollbook("replay").out


def add_a_column(connection):
    connection.exec_driver_sql("ALTER TABLE words ADD COLUMN language TEXT")


def take_it_away(connection):
    connection.exec_driver_sql("ALTER TABLE words DROP COLUMN language")


def stored():
    with keeper_with_sql() as sql:
        version = sql.exec_driver_sql("SELECT schema_version FROM rollbook").scalar()
        return version, len(sql.exec_driver_sql("SELECT * FROM words").keys())


@pytest.mark.parametrize("first", ["status", "say Years later."])
def test_the_first_command_migrates_a_book_through_each_step(frozen, first, monkeypatch):
    monkeypatch.setattr(migrations, "STEPS", [add_a_column, take_it_away])
    rollbook(*first.split())
    assert stored() == (3, 5)
    assert rollbook("replay").out.startswith(frozen)
    rollbook(*AUDIT)


def test_a_migration_that_is_cut_off_leaves_the_book_as_it_was(frozen, monkeypatch):
    def interrupted(connection):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(migrations, "STEPS", [add_a_column, interrupted])
        rollbook("status", status=130)
    assert stored() == (1, 5)
    rollbook(*AUDIT)


def test_an_old_book_that_cannot_be_written_is_still_read(frozen, engine, request, monkeypatch):
    if engine == "sqlite":
        Path("campaign.rollbook").chmod(0o444)
    else:
        url = request.getfixturevalue("postgres")
        with psycopg.connect(url, autocommit=True) as server:
            name = url.rpartition("/")[2]
            server.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = on")
    monkeypatch.setattr(migrations, "STEPS", [add_a_column, take_it_away])
    assert rollbook("replay").out == frozen
    assert len(rollbook("rolls", "--json").json) > 10
    rollbook(*AUDIT)
    assert "read-only" in rollbook("say", "Hm.", status=1).err
    assert stored() == (1, 5)


def test_a_head_of_another_shape_is_derived_again(frozen, monkeypatch):
    status, rolls = rollbook("status").out, rollbook("rolls").out
    with keeper_with_sql() as sql:
        sql.exec_driver_sql("""UPDATE head SET state = '{"a field of old": 1}'""")
        sql.exec_driver_sql("""UPDATE checkpoints SET head = '{"a field of old": 1}'""")
    monkeypatch.setattr(Head, "SHAPE", Head.SHAPE + 1)
    rollbook(*AUDIT)
    assert (rollbook("status").out, rollbook("rolls").out) == (status, rolls)
    play("Years later.")
    with keeper_with_sql() as sql:
        assert f'"shape":{Head.SHAPE}' in sql.exec_driver_sql("SELECT state FROM head").scalar()
    rollbook(*AUDIT)


def test_a_book_of_the_first_release_is_marked_when_it_is_written_and_not_when_it_is_read(frozen):
    rollbook(*AUDIT)
    assert stored() == (1, 5)
    play("Years later.")
    assert stored() == (2, 5)
    assert '"format":2' not in rollbook("export", "--format", "archive").out


def test_whoever_changes_a_derived_shape_raises_its_number():
    rows = sum(len(row.__struct_fields__) for _, row in projections._BY_SCENE)
    assert (Head.SHAPE, len(Head.__struct_fields__)) == (3, 13)
    assert (projections.ROW_SHAPE, rows) == (2, 48)

"""Sealed and called dice, one command at a time."""

import os
import shutil
from pathlib import Path

import pytest

from tests import second_verifier
from tests.support import PLAYERS, play, receipt, rollbook

EVERY_THROW = [
    "roll Cy leap",
    "ask Cy likely no Is it",
    "done Cy likely yes",
    "quick Cy Is it",
    "test Cy 2.5d heave",
    "buy Cy",
    "matrix",
    "table weather",
    "push --roll 1.1",
    "complication --roll 1.2",
]


def seal(mode):
    """Gives the receipt that was posted between the commitment and the nonce."""
    play(PLAYERS + "/game night-ferry ; /roll Ana = 1 ; /roll Bo = 1")
    between = rollbook("dice", mode, "Ana").out.split()[-1]
    assert rollbook("nonce", "Bo", "48211907").out.split()[-1] == receipt()
    return between


def audit(*receipts):
    return rollbook("verify", "--json", *(f"--receipt={token}" for token in receipts)).json


@pytest.mark.parametrize("mode", ["sealed", "called"])
def test_every_kind_of_throw_is_derived_from_the_seal(mode):
    between = seal(mode)
    for line in EVERY_THROW:
        rollbook(*line.split())
        if mode == "called":
            assert rollbook("log", "--json").json[-1]["type"] != "DieRolled"
            assert "Bo calls 7315." in rollbook("call", "Bo", "7315", "Cy", "001").out
    report = audit(between)
    assert report["dice"] == {"physical": 2, mode: 13}
    assert (report["seals"][0]["throws"], report["seals"][0]["established"]) == (10, True)
    archive = rollbook("export", "--format", "archive").out.encode()
    assert second_verifier.verify(archive, [between]) == 13


def test_the_level_is_granted_only_with_a_receipt_between_commitment_and_nonce():
    between = seal("sealed")
    rollbook("roll", "Cy")
    assert "each face follows" not in str(audit(receipt())["established"])
    assert "between the commitment and the nonce" in str(audit(receipt())["not_established"])
    assert "each face follows" in str(audit(between, receipt())["established"])
    assert "did not look ahead" in str(audit(between)["not_established"])


def test_the_order_of_the_steps_is_enforced():
    play(PLAYERS)
    assert "cannot share a script" in play("/dice sealed ; /nonce Bo 123456", status=1).err
    assert not Path(os.environ["ROLLBOOK_SEALS"]).exists()
    rollbook("dice", "sealed", "Ana")
    assert "no nonce yet" in rollbook("roll", "Bo", status=1).err
    assert "other than the keeper" in rollbook("nonce", "Ana", "123456", status=1).err
    rollbook("nonce", "Bo", "123456")
    assert "has its nonce" in rollbook("nonce", "Cy", "654321", status=1).err
    assert "cannot stand in" in rollbook("roll", "Bo", "=", "6", status=1).err


def test_a_void_uses_up_its_link_and_a_new_scene_resets_nothing():
    seal("sealed")
    play("/quick Cy a ; /void 1.3 again ; /scene Next ; /quick Cy b")
    log = rollbook("log", "--json").json
    assert [event["data"]["throw"] for event in log if event["type"] == "LinkRevealed"] == [1, 2]


def test_text_never_enters_a_face():
    seal("sealed")
    shutil.copy("campaign.rollbook", "twin")
    play("/test Cy 20d one thing")
    play("Some grinding. ; /scene Elsewhere ; /test Bo 20d another thing", "--book", "twin")
    ours, twins = (rollbook(*book, "rolls", "--json").json for book in ([], ["--book", "twin"]))
    assert ours[-1]["dice"] == twins[-1]["dice"]


def test_a_waiting_throw_blocks_play_until_it_is_called_or_abandoned():
    seal("called")
    rollbook("push", "Bo")
    assert rollbook("status", "--json").json["awaiting_call"]
    for line in ("accept Bo", "roll Cy", "undo", "end", "dice random", "say Hm", "void 1.2 no"):
        assert "waiting for its call" in rollbook(*line.split(), status=1).err
    assert "other than the keeper" in rollbook("call", "Ana", "123", status=1).err
    rollbook("abandon")
    assert rollbook("rolls", "--json").json[1]["void"]
    assert [player["abandoned_throws"] for player in audit()["players"]] == [0, 1, 0]


def test_a_script_cannot_throw_called_dice():
    seal("called")
    assert "line 2: A script cannot throw called dice" in play("Hm. ; /roll Cy", status=1).err


def test_a_spent_or_lost_chain_needs_a_new_seal_which_the_audit_lists():
    seal("sealed")
    shutil.rmtree(os.environ["ROLLBOOK_SEALS"])
    assert "secret of seal 1" in rollbook("quick", "Cy", status=1).err
    play("/seal Ana --throws 1")
    play("/nonce Cy 999999 ; /quick Cy")
    assert "are spent" in rollbook("quick", "Cy", status=1).err
    play("/dice random ; /quick Cy")
    assert [(one["seal"], one["throws"]) for one in audit()["seals"]] == [(1, 0), (2, 1)]
    assert "step outside the seal, as it did for 1 die" in str(audit()["not_established"])


def test_the_secret_is_its_owners_alone_and_in_no_book_export_or_message():
    play(PLAYERS)
    said = [play("/seal --throws 1 ; /dice sealed"), play("/nonce Bo 123456 ; /roll Cy")]
    said += [rollbook("export", "--format", kind) for kind in ("archive", "html")]
    said += [rollbook("export", "--depth", "audit"), rollbook("log"), rollbook("verify")]
    [file] = Path(os.environ["ROLLBOOK_SEALS"]).iterdir()
    assert file.stat().st_mode & 0o077 == 0
    everything = str(said).encode() + b"".join(path.read_bytes() for path in Path().iterdir())
    assert file.read_bytes() not in everything
    assert bytes.fromhex(file.read_text()) not in everything


def test_a_called_throw_is_vouched_for_only_once_a_receipt_covers_its_digits():
    between = seal("called")
    rollbook("quick", "Cy")
    rollbook("call", "Bo", "7315")
    assert "each face follows" not in str(audit(between)["established"])
    assert "under seal 1 that no receipt covers" in str(audit(between)["not_established"])
    assert "each face follows" in str(audit(between, receipt())["established"])

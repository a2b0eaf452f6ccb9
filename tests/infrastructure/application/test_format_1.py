"""Format 1 is frozen. If one of these fails, mend the code: the fixtures are never regenerated."""

import json
import shutil
from hashlib import sha256

import pytest

from rollbook.domain.record import events
from tests import second_verifier
from tests.support import FIXTURES, play, rollbook

FROZEN = FIXTURES / "format-1"
ARCHIVE = (FROZEN / "campaign.jsonl").read_bytes()
RECEIPTS = ["--receipt", FROZEN / "receipts.txt"]


@pytest.fixture(params=["book", "archive"])
def campaign(request):
    if request.param == "book":
        shutil.copy(FROZEN / "campaign.rollbook", ".")
    else:
        rollbook("import", FROZEN / "campaign.jsonl")


def test_the_fixtures_are_the_ones_that_were_frozen():
    digest = sha256(b"".join(path.read_bytes() for path in sorted(FROZEN.iterdir())))
    assert digest.hexdigest() == "860da4c0aa9246eca33d493985a3f72761a7fb91f0e0ded3e7ed0acf656d1556"


def test_they_use_every_event_type_of_their_format():
    types = {json.loads(line).get("entry", {}).get("type") for line in ARCHIVE.splitlines()}
    assert len(types - {None}) == 45
    assert types - {None} <= set(events.TYPES)


def test_a_second_verifier_agrees_on_canonical_form_roots_receipts_and_sealed_dice():
    assert second_verifier.verify(ARCHIVE, (FROZEN / "receipts.txt").read_text().split()) == 5


def test_it_opens_whole_and_its_receipts_hold(campaign):
    audit = rollbook("verify", *RECEIPTS, "--json").json
    assert (audit["uncovered"], audit["seals"][0]["established"]) == (0, True)
    assert rollbook("export", "--format", "archive").out.encode() == ARCHIVE
    then = json.loads((FROZEN / "rolls.json").read_text())
    now = rollbook("rolls", "--json", "--detail").json
    assert [{key: new[key] for key in old} for old, new in zip(then, now, strict=True)] == then
    assert "Bo gives the nonce 48211907." in rollbook("replay").out


def test_it_can_be_rebuilt_and_played_on(campaign):
    rollbook("rebuild")
    play('/test Ana 4d --task "Open the gates" = 6 6 6 6 ; /accept ; /void 1.3 years later')
    assert rollbook("status", "--json").json["tasks"][0]["progress"] == 6
    rollbook("verify", *RECEIPTS)

"""What each release stored must open, whole, in every later one. The keys in the samples guard nothing."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.stored.make import LARGE, PASSPHRASE
from tests.support.people import Person
from tests.support.relay import Relay

SAMPLES = sorted(Path(__file__).parent.glob("*.tar.xz"))
assert SAMPLES


@pytest.fixture(params=SAMPLES, ids=lambda path: path.name)
def stored(request, tmp_path):
    subprocess.run(["tar", "-xf", request.param, "--no-same-owner", "-C", tmp_path], check=True)
    return Person("bob", tmp_path / "bob-home", tmp_path / "bob"), json.loads((tmp_path / "ids.json").read_text())


def test_a_home_and_its_repository_open_whole(stored, tmp_path):
    bob, ids = stored
    bob.run("accept", ids["pending"])
    for name in ("accepted", "delegated", "pending"):
        opened = bob.json("open", ids[name])
        assert opened["verdict"] == "verified" and f"{name} words" in opened["frame"]
    (
        bob.run("extract", ids["pending"], tmp_path / "out"),
        bob.run("apply", ids["accepted"], "--worktree", tmp_path / "w"),
    )
    assert (tmp_path / "out/large.txt").read_bytes() == LARGE and (tmp_path / "w/uncommitted.txt").exists()
    bob.run("journal", "verify"), bob.run("doctor", "--offline"), bob.in_store("fsck", "--strict")


def test_a_senders_home_can_deliver_what_it_signed(stored, tmp_path):
    bob, ids = stored
    alice = Person("alice", tmp_path / "alice-home", tmp_path)
    alice.run("push", ids["on the relay"], "--out", tmp_path / "again.gage")
    assert bob.json("receive", tmp_path / "again.gage")["received"][0]["id"] == ids["on the relay"]
    alice.run("doctor", "--offline")


def test_an_envelope_opens_under_a_restored_backup(stored, tmp_path):
    _, ids = stored
    laptop = Person("bob", tmp_path / "laptop", tmp_path / "bob")
    assert laptop.json("restore-identity", tmp_path / "backup", stdin=PASSPHRASE)["key"] == ids["key"]
    (row,) = laptop.json("receive", tmp_path / "waiting.gage")["received"]
    assert (row["id"], row["verdict"]) == (ids["in a file"], "verified")


def test_proofs_receipts_and_evidence_verify_with_no_identity(stored, tmp_path):
    _, ids = stored
    nobody = Person("nobody", tmp_path / "no-home", tmp_path / "bob")
    assert nobody.json("verify", f"{ids['base']}..HEAD", "--require")["checked"] == 1
    assert nobody.json("verify")["checked"] == 2
    nobody.run("evidence", "verify", tmp_path / "evidence", "--root", ids["key"])


def test_a_relay_store_still_holds_its_mail(stored, tmp_path):
    bob, ids = stored
    with Relay(tmp_path / "relay", "--keep-days", 36_500) as relay:
        bob.run("join", ids["relay"], "--leave", "--yes"), bob.run("join", relay.address)
        assert [row["id"] for row in bob.json("pull")["received"]] == [ids["on the relay"]]

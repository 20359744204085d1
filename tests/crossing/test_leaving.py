"""Leaving a carrier, or moving to another, loses no mail unasked."""

import time

import pytest

from git_gage.store.home.database import Database
from git_gage.store.home.remotes import Mark, Marks
from tests.people.office import Sandbox
from tests.support.people import git

LEAVE = ("join", "--remote", "origin", "--leave")


def test_a_relay_is_left_only_once_its_mail_is_collected(relayed):
    alice, bob, relay = relayed
    sent = alice.send(bob)
    relay.kill()
    assert bob.error("join", relay.address, "--leave") == "not_approved" and bob.me["relay"]
    assert alice.json("join", relay.address, "--leave", "--yes")["joined"] is False
    relay.start()
    assert "1 handoff" in bob.run("join", relay.address, "--leave").err
    assert bob.row(sent)["state"] == "pending" and bob.me["relay"] is None


def test_leaving_a_remote_collects_even_what_an_earlier_pull_could_not(shared):
    alice, bob = shared.pair
    sent = alice.send(bob)
    db = Database(str(bob.home / "gage.db"))
    Marks(db, bob.me["relay"]).set(shared.refs(bob), Mark.FAILING, int(time.time()) + 290, 0)
    db.close()
    bob.run(*LEAVE)
    assert bob.row(sent)["state"] == "pending" and not shared.refs(bob)


@pytest.mark.parametrize("invited", [("bob",), ("--agent", "bob", "--ttl", "1h")], ids=["invitation", "agent"])
def test_leaving_asks_while_an_answer_can_come_only_there(shared, invited):
    shared.alice.run("invite", *invited)
    assert "bob" in shared.alice.run(*LEAVE, code=1).err and shared.alice.me["relay"]


def test_an_agent_key_and_its_maker_keep_to_their_carrier_when_the_maker_joins_another(shared):
    alice, other = shared.alice, shared.world.folder / "other.git"
    sandbox = Sandbox(shared, alice.json("invite", "--agent", "ci", "--ttl", "1h")["secret"])
    git(alice.repo, "init", "--bare", other), alice.run("join", "--remote", other, "--yes")
    sent = alice.json("send", "--to", "me/ci", "-s", "a task", "-m", "do it", "--yes")["id"]
    sandbox.run("take", "--yes")
    answer = sandbox.json("reply", sent, "-m", "done", "--yes")["id"]
    assert [each["id"] for each in alice.json("pull")["received"]] == [answer]

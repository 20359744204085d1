"""Deliveries and pulls when relays are down, full, or lie."""

import os

import pytest

from tests.support.relay import MisbehavingRelay, Relay, answer, mail


@pytest.fixture
def relay(tmp_path):
    with Relay(tmp_path / "relay", "--max-mailbox-mb", "4", "--rate-per-min", "100000") as running:
        yield running


@pytest.fixture
def pair(world, relay):
    alice, bob = world.person("alice"), world.person("bob")
    for one, other in ((alice, bob), (bob, alice)):
        one.run("join", relay.address)
        one.knows(other, route=False)
    return alice, bob


def deliveries(person):
    return [(each["to"], each["state"]) for row in person.json("sent")["bundles"] for each in row["deliveries"]]


SEND = ("send", "--to", "bob", "-s", "s", "-m", "m", "--yes")


@pytest.mark.parametrize("again", [["push"], ["pull"], SEND], ids=lambda command: command[0])
def test_an_approved_delivery_that_failed_is_kept_and_arrives_once(alice, bob, relay, later, again):
    relay.stop()
    result = alice.json(*SEND, code=3)
    assert (result["delivered"], result["failed"][0]["queued"]) == ([], True)
    assert deliveries(alice) == [("bob", "queued")]
    bob.run("pull", code=3)
    relay.start()
    later(10)
    alice.run(*again), alice.run("pull")
    assert [row["id"] for row in bob.json("pull")["received"]] == [result["id"]]
    assert deliveries(alice) == [("bob", "delivered")]


def test_pull_backs_off_for_as_long_as_the_relay_asks(alice, bob, later):
    with MisbehavingRelay(answer(429, b"{}", retry_after=120)) as busy:
        alice.run("add", "bob", bob.me["key"], "--relay", busy.address)
        alice.run(*SEND, code=None)
        for seconds, tries in ((60, 1), (70, 2)):
            later(seconds)
            alice.run("pull")
            assert sum("/mailboxes/" in each.path for each in busy.seen) == tries


def test_the_outbox_does_not_deliver_to_a_key_that_was_retired_meanwhile(alice, bob, relay):
    relay.stop()
    alice.run(*SEND, code=3)
    relay.start()
    alice.run("retire", "bob")
    assert alice.error("push") == "key_inactive"
    assert bob.json("pull")["received"] == [] and deliveries(alice) == [("bob", "failed")]


def test_each_recipients_result_is_reported(world, alice, bob, relay):
    carol = world.person("carol")
    alice.knows(carol, route=False)
    result = alice.json(*SEND, "--to", "carol", code=1)
    assert result["delivered"] == ["bob"]
    assert [(each["to"], each["code"]) for each in result["failed"]] == [("carol", "no_mailbox")]
    carol.run("join", relay.address)
    assert alice.json("push")["delivered"] == ["carol"]


def test_a_contact_has_the_whole_mailbox_with_no_step_until_they_are_blocked(world, alice, bob):
    stranger = world.person("mallory")
    stranger.run("add", "bob", bob.me["key"], "--relay", bob.me["relay"])
    for person in (alice, stranger):
        person.write("large", os.urandom(3 << 20))
    stranger.run(*SEND, "--file", "large", code=1)
    alice.run(*SEND, "--file", "large")
    assert len(bob.json("pull")["received"]) == 1
    bob.run("block", "alice")
    alice.run(*SEND, "--file", "large", code=1)


def test_mail_is_collected_from_every_relay_until_one_is_left(alice, bob, relay, tmp_path):
    with Relay(tmp_path / "second") as second:
        bob.run("join", second.address)
        alice.run("add", "bob", bob.me["key"], "--relay", relay.address)
        alice.run(*SEND)
        assert len(bob.json("pull")["received"]) == 1
    alice.run(*SEND)
    assert len(bob.json("pull", code=3)["received"]) == 1
    bob.run("join", second.address, "--leave", "--yes")
    bob.run("pull")


def test_junk_on_the_relay_is_fetched_once_and_the_good_mail_arrives(alice, bob, relay):
    import io

    from git_gage.carriers.relay.client import RelayClient
    from git_gage.core import wire

    with RelayClient(relay.address) as client:
        client.send(wire.mailbox(bob.key.public), [io.BytesIO(b"junk")])
    alice.run(*SEND)
    result = bob.json("pull", code=1)
    assert (len(result["received"]), len(result["refused"])) == (1, 1)
    assert bob.json("pull")["refused"] == []


def test_a_relay_that_lost_its_store_is_joined_again(alice, bob, relay):
    relay.stop()
    relay.store = relay.folder / "new-store"
    relay.start()
    alice.run(*SEND, code=1)
    bob.run("pull"), alice.run("push")
    assert len(bob.json("pull")["received"]) == 1


def impersonated(bob, liar):
    """Make Bob take `liar` for the relay that he joined."""
    import sqlite3

    database = sqlite3.connect(bob.home / "gage.db", isolation_level=None)
    database.execute("UPDATE relays SET address = ?", (liar.address,))
    database.close()


def test_what_came_before_a_dropped_connection_is_kept(alice, bob):
    identifier, file = alice.envelope(bob)
    with MisbehavingRelay(mail(file.read_bytes(), end=b"")) as liar:
        impersonated(bob, liar)
        assert [row["id"] for row in bob.json("pull", code=3)["received"]] == [identifier]


def test_a_relay_that_never_runs_dry_does_not_hold_the_pull(alice, bob, monkeypatch):
    monkeypatch.setattr("git_gage.core.limits.PULL_ROUNDS", 3)
    with MisbehavingRelay(lambda seen: mail(os.urandom(9)) if "fetch" in seen.path else answer(204)) as liar:
        impersonated(bob, liar)
        result = bob.json("pull", code=1)
    assert (len(result["refused"]), result["more"]) == (3, True)


def test_a_relays_words_do_not_reach_the_terminal_raw(bob):
    with MisbehavingRelay(answer(400, b'{"error": {"code": "\\u001b[2J", "message": "\\u001b[2J\\n::error"}}')) as liar:
        impersonated(bob, liar)
        shown = bob.run("pull", code=None).text
    assert "error:" in shown and "\x1b" not in shown and "\n::error" not in shown


def test_pull_wait_returns_with_mail_that_comes_meanwhile(alice, bob):
    import json
    import subprocess

    from tests.support.people import GAGE

    command = [*GAGE, "pull", "--wait", "60", "--json"]
    with subprocess.Popen(command, env=os.environ | bob.env, stdout=subprocess.PIPE) as waiting:
        with pytest.raises(subprocess.TimeoutExpired):
            waiting.wait(1)
        identifier = alice.send(bob)
        assert json.loads(waiting.communicate(timeout=50)[0])["received"][0]["id"] == identifier

"""Whoever is removed is told so, and whoever removed them is not misled by what follows."""

import pytest

from tests.people.office import pulled

SEND = ("send", "--to", "bob", "-s", "s", "-m", "m", "--yes")
REMOVED = "has removed this one"


@pytest.fixture
def devbox(office):
    alice, bob = office.team("bob")
    devbox = office.device(alice, "devbox")
    pulled(bob, alice, devbox)
    return devbox


def test_a_removed_device_is_told_until_it_has_a_new_key(office, devbox):
    assert REMOVED not in devbox.run(*SEND).text
    office.alice.run("devices", "remove", "devbox", "--yes")
    assert REMOVED in devbox.run("pull").err and REMOVED in devbox.run(*SEND, "--dry-run").text
    assert "removed_device" in [each["kind"] for each in devbox.json("status")["problems"]]
    assert REMOVED in devbox.run("doctor", code=1).text and REMOVED not in office.alice.run("status").text
    devbox.run("rotate", "--yes")
    assert REMOVED not in devbox.run("status").text


def test_a_copy_from_a_removed_device_is_named_as_that_and_not_kept(office, devbox):
    office.alice.run("devices", "remove", "devbox", "--yes")
    sent = devbox.json(*SEND)["id"]
    notice, _, hint = office.alice.run("pull").err.partition("run: git gage ")
    assert "removed device devbox" in notice and office.alice.json(*hint.split(), "--yes")["removed"] == "devbox"
    assert not office.alice.json("status")["problems"] and sent[:16] not in office.alice.run("log").out


def test_a_copy_that_waits_for_a_removed_device_is_dropped(office, devbox):
    office.relay.stop(), office.alice.run(*SEND, code=3), office.relay.start()
    office.alice.run("push"), office.alice.run("devices", "remove", "devbox", "--yes")
    assert "did not reach" not in office.alice.run("push", code=None).text + office.alice.run("pull").text
    assert not office.alice.json("status")["problems"]
    assert "--reinstate" not in office.alice.run("send", "--to", "me/devbox", "-s", "s", "-m", "m", code=1).err


def test_a_removed_member_is_told_that_it_is_they_who_are_out(office):
    alice, _, carol = office.team("bob", "carol")
    alice.run("team", "remove", "carol", "--yes")
    notice = carol.run("pull").err
    assert "you are no longer in acme" in notice and "bob" not in notice
    assert "You are no longer in acme" in carol.run(*SEND, "--dry-run").text
    assert "no longer in" not in alice.run(*SEND).text

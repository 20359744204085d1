"""People, sealing and more than one kind of carrier."""

from types import SimpleNamespace

import pytest

from tests.people.office import members, pulled
from tests.remote.support import received
from tests.support.relay import Relay

DRAFT = ("send", "-s", "a subject", "-m", "a message", "--to")


@pytest.fixture
def relay(tmp_path):
    with Relay(tmp_path / "relay") as running:
        yield running


def versions(shared, person):
    return {shared.git("cat-file", "blob", f"{ref}:envelope").split("\n")[0][-2:] for ref in shared.refs(person)}


def test_a_rotated_key_is_sealed_to_post_quantum_at_once(shared):
    alice, bob = shared.pair
    pulled(bob), bob.run("rotate", "--yes"), alice.run("pull"), alice.send(bob)
    assert versions(shared, bob) == {"v2"}


@pytest.mark.parametrize("meanwhile", [(), ("invite", "carol"), ("rotate", "--yes")], ids=["alone", "later", "rotated"])
def test_mail_to_an_inviter_who_has_yet_to_answer_is_sealed_post_quantum(shared, meanwhile):
    alice, bob = shared.alice, shared.newcomer("bob")
    inviter, invited = SimpleNamespace(key=alice.key), alice.json("invite", "bob")
    if meanwhile:
        alice.run(*meanwhile)
    shared.answer(bob, invited)
    assert "post-quantum" not in bob.run(*DRAFT, "alice", "--yes").text
    assert versions(shared, inviter) == {"v2"} and len(received(alice)) == 1


def test_someone_who_leaves_a_remote_and_then_joins_a_relay_is_still_reached(shared, relay):
    alice, bob = shared.pair
    assert "still" in bob.run("join", "--remote", "origin", "--leave").err
    bob.run("join", relay.address)
    assert [alice.send(bob)] == received(bob) and [bob.send(alice)] == received(alice)
    bob.run("join", "--remote", "origin", "--leave")
    assert bob.json(*DRAFT, "alice", "--yes", code=1)["failed"][0]["code"] == "unknown_remote"


def test_status_names_the_remote_that_holds_up_a_removal_and_agreeing_to_it_tells_at_once(shared, relay, later):
    alice, bob, _ = shared.team("bob", "carol")
    alice.run("join", relay.address)
    while not alice.run("join", "--remote", "origin", "--leave", code=None).code:
        pass
    alice.run("team", "remove", "carol", "--yes", code=None), later(100), alice.run("pull")
    (stuck,) = (each for each in alice.json("status")["problems"] if each["kind"] == "untold")
    assert str(shared.origin) in stuck["message"]
    alice.run(*stuck["command"].split()[2:], "--yes")
    assert "carol" not in members(bob)


@pytest.mark.parametrize("command", [(*DRAFT, "@acme"), ("team", "remove", "carol", "--team", "acme")])
def test_an_unknown_team_names_the_carrier_that_is_down(shared, command):
    _, bob = shared.pair
    bob.git("config", "remote.origin.uploadpack", "false")
    error = bob.json(*command, code=1)["error"]
    assert error["code"] == "unknown_team" and str(shared.origin) in error["message"]


def test_a_renamed_first_device_is_reached_by_that_name_and_an_added_one_keeps_its_own(shared):
    alice = shared.alice
    box = shared.device(alice, "box")
    assert alice.error("devices", "rename", "box") == "name_taken"
    assert box.error("devices", "rename", "other") == "label_fixed"
    alice.run("devices", "rename", "laptop")
    assert [box.json(*DRAFT, "me/laptop", "--yes")["id"]] == received(alice)

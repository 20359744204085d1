"""News that ends trust in a key or a grant gets no answer, and must arrive all the same."""

import pytest

from tests.delegation.cast import grant
from tests.delegation.cast import states as grant_states
from tests.people.office import forced, members, pulled, states
from tests.progress.test_lost_stores import lose_store
from tests.support.relay import Relay


def mirror(person):
    person.git("push", "--quiet", "--mirror", "origin")


@pytest.mark.parametrize("command", ["pull", "status"])
def test_a_members_removal_outlives_a_mirror_push(shared, command, monkeypatch):
    monkeypatch.setattr("git_gage.ops.receiving.collect._BRIEF_SECONDS", 300)
    alice, bob, carol = shared.team("bob", "carol")
    alice.run("team", "remove", "carol", "--compromised", "--yes")
    waiting = shared.refs(bob)
    alice.run("pull")
    assert shared.refs(bob) == waiting
    mirror(carol), alice.run(command)
    assert "carol" not in members(bob) and shared.refs(carol) == []


def test_a_devices_removal_outlives_two_and_is_not_repeated_for_ever(shared, later):
    alice, bob = shared.pair
    box = shared.device(alice, "box")
    pulled(bob), alice.run("devices", "remove", "box", "--compromised", "--yes")
    mirror(box), alice.run("pull"), mirror(box), alice.run("pull")
    assert shared.refs(bob) == []
    later(3700), alice.run("pull"), bob.run("pull")
    assert forced(box, bob)["verdict"] == "rejected"
    later(86_400), alice.run("pull")
    assert not any(bob.json("pull").values())
    later(31 * 86_400), alice.run("pull")
    assert shared.refs(bob) == []


def test_my_other_device_hears_that_i_retired_a_key(shared):
    alice, bob = shared.pair
    box = shared.device(alice, "box")
    alice.run("retire", "bob", "--compromised"), mirror(bob), pulled(alice, box)
    assert states(box)["bob"] == "compromised"


def test_a_rotation_outlives_one_and_its_repeat_is_not_reported(shared, later):
    alice, bob = shared.pair
    bob.run("rotate", "--yes"), mirror(alice), bob.run("pull")
    assert "bob has a new key" in alice.run("pull").text
    later(3700), bob.run("pull")
    assert shared.refs(alice) and not any(alice.json("pull").values())


def test_a_revocation_outlives_one(shared):
    alice, bob = shared.pair
    made = grant(alice, bob)
    alice.run("revoke", made, "--yes"), mirror(bob), pulled(alice, bob)
    assert grant_states(bob)[made] == "revoked"


def test_a_revocation_outlives_a_relays_store(relayed):
    alice, bob, relay = relayed
    made = grant(alice, bob)
    alice.run("revoke", made, "--yes")
    lose_store(relay)
    pulled(bob, alice, bob)
    assert grant_states(bob)[made] == "revoked"


def test_a_removal_follows_a_member_who_moves_before_reading_it(shared, tmp_path, monkeypatch):
    monkeypatch.setattr("git_gage.ops.receiving.leaving.prepare", lambda *_: [])  # as when the remote is down
    alice, bob, _ = shared.team("bob", "carol")
    with Relay(tmp_path / "relay") as relay:
        alice.run("team", "remove", "carol", "--yes")
        bob.run("join", relay.address), bob.run("join", "--remote", "origin", "--leave"), alice.run("pull")
        assert "carol" not in members(bob)

"""A relay that loses its store, or goes back to a backup, with nobody doing more than `pull`."""

import os
import shutil

import pytest

from tests.people.office import Sandbox, members, pulled
from tests.progress.support import DAY, at_relay, from_first_release, heard, problems, rows
from tests.relay.helpers import gage_relay
from tests.relay.test_operator import operate
from tests.support.relay import Relay


def lose_store(relay):
    relay.kill(), shutil.rmtree(relay.store), relay.start()


def back_up(relay):
    """Gives the function that restores it."""
    copy = relay.folder / "backup"
    assert gage_relay("backup", "--store", relay.store, copy).returncode == 0
    return lambda: (relay.kill(), shutil.rmtree(relay.store), copy.rename(relay.store), relay.start())


def arrivals(reader, *pullers):
    """What the reader gets while they all pull in this order, with no error anywhere."""
    results = [(each, each.json("pull")) for each in pullers]
    return [row["id"] for each, result in results if each is reader for row in result["received"]]


@pytest.mark.parametrize("first", ["sender", "recipient"])
def test_a_handoff_arrives_once_after_the_store_is_lost_whoever_pulls_first(two, relay, first):
    alice, bob = two
    sent = alice.send(bob)
    lose_store(relay)
    assert arrivals(bob, *(two if first == "sender" else two[::-1]) * 3) == [sent]
    assert heard(alice, sent) == {"bob": "received"}


def test_those_who_came_by_invitation_get_back_into_a_closed_relay(office):
    _, bob, carol = office.team("bob", "carol")
    sent = bob.send(carol)
    lose_store(office.relay)
    assert arrivals(carol, *(bob, carol) * 3) == [sent]


def test_a_relay_that_made_its_own_token_still_knows_it_after_losing_its_store(world, tmp_path):
    relay = Relay(tmp_path / "relay")
    relay.extra_args += ["--url", relay.address, "--url", "relay.test"]
    with relay:
        alice = world.person("alice")
        assert alice.error("join", relay.address) == "join_token"
        alice.run(*next(line for line in relay.banner.split("\n") if "git gage join" in line).split()[2:])
        lose_store(relay)
        alice.run("pull")


def test_until_the_mailbox_is_back_status_and_doctor_say_so(two, relay):
    alice, bob = two
    sent = alice.send(bob)
    lose_store(relay), alice.run("pull")
    assert problems(alice)["mailbox_gone"]["id"] == sent
    assert "has lost your mailbox" in bob.run("doctor", code=1).text
    bob.run("pull"), bob.run("doctor"), alice.run("pull")
    assert "mailbox_gone" not in problems(alice)


def test_after_a_restore_mail_and_words_arrive_and_contacts_are_no_strangers(relayed, relay, world):
    alice, bob = relayed("alice", "bob")
    carol = world.person("carol")
    carol.run("join", relay.address)
    earlier = alice.hand(bob)
    assert heard(alice, earlier) == {"bob": "received"}
    restore = back_up(relay)
    bob.knows(carol, route=False), carol.knows(bob, route=False), bob.run("close", earlier, "--yes")
    sent = alice.send(bob)
    restore()
    assert arrivals(bob, alice, bob) == [sent]
    assert heard(alice, earlier) == {"bob": "closed"}
    carol.write("large", os.urandom(1 << 20))
    relay.kill(), relay.extra_args.extend(["--stranger-percent", "0"]), relay.start()
    carol.send(bob, "--file", "large")


def test_a_removal_from_a_team_that_a_restore_lost_is_told_again(office):
    alice, bob, _ = office.team("bob", "carol")
    restore = back_up(office.relay)
    alice.run("team", "remove", "carol", "--yes")
    restore(), pulled(alice, bob)
    assert set(members(bob)) == {"alice", "bob"}


def test_a_plain_restart_sends_nothing_old_again(two, relay, aged):
    alice, bob = two
    aged(-1800)
    alice.send(bob), at_relay(relay, bob, lose=True)
    aged(1800)
    relay.stop(), relay.start(), alice.run("pull")
    assert "handoff" not in at_relay(relay, bob)


def test_the_first_release_is_offered_mail_again_only_when_it_is_surely_lost(two, relay):
    alice, bob = two
    alice.send(bob), at_relay(relay, bob, lose=True), from_first_release(bob, alice)
    relay.stop(), relay.start(), alice.run("pull")
    assert "handoff" not in at_relay(relay, bob)
    lose_store(relay), bob.run("pull"), alice.run("pull")
    assert "handoff" in at_relay(relay, bob)


@pytest.mark.parametrize(("command", "word"), [("take", "taken"), ("close", "closed")])
def test_a_word_that_was_lost_unseen_is_said_again_but_not_for_ever(two, relay, aged, command, word):
    alice, bob = two
    sent = alice.hand(bob)
    assert heard(alice, sent) == {"bob": "received"}
    bob.run(command, sent, "--yes"), at_relay(relay, alice, lose=True)
    aged(DAY + 5), bob.run("pull")
    assert heard(alice, sent) == {"bob": word}
    aged(30 * DAY), bob.run("pull")
    assert not at_relay(relay, alice) and not rows(bob, "said")


def test_push_offers_it_at_once_until_it_is_received(two, relay):
    alice, bob = two
    sent = alice.send(bob)
    at_relay(relay, bob, lose=True)
    assert alice.json("push", sent, "--yes")["delivered"] == alice.json("push", sent, "--yes")["delivered"] == ["bob"]
    assert at_relay(relay, bob) == ["handoff"]
    bob.run("pull")
    assert "Every recipient has it" in alice.run("push", sent).text


def test_what_was_queued_under_a_fast_clock_is_tried_again(two, relay, aged):
    alice, bob = two
    relay.stop(), aged(9 * 3600)
    sent = alice.json("send", "--to", "bob", "-s", "s", "-m", "m", "--yes", code=3)["id"]
    relay.start(), aged(-9 * 3600)
    assert arrivals(bob, alice, bob) == [sent]


def test_a_restore_undoes_no_removal_and_brings_back_none_that_was_undone(two, relay):
    alice, bob = two
    operate(relay.store, "remove", alice.me["key"])
    restore = back_up(relay)
    operate(relay.store, "remove", bob.me["key"]), operate(relay.store, "remove", "--undo", alice.me["key"])
    relay.stop(), restore()
    assert bob.error("pull") == "removed" and alice.run("pull").code == 0

    stuck = problems(bob)["not_collected"]
    assert stuck["command"] == f"git gage join {relay.address} --leave"
    bob.run(*stuck["command"].split()[2:])
    assert "not_collected" not in problems(bob)


def test_a_pull_reopens_my_agent_keys_mailbox_and_my_invitations_after_a_restore(office):
    alice, restore = office.alice, back_up(office.relay)
    sandbox = Sandbox(office, alice.json("invite", "--agent", "ci", "--ttl", "1h")["secret"])
    invited = alice.json("invite", "bob")
    sent = alice.json("send", "--to", "me/ci", "-s", "a task", "-m", "do it", "--yes")["id"]
    restore(), alice.run("pull")
    assert sandbox.json("take", "--yes")["id"] == sent
    assert office.answer(office.newcomer("bob"), invited)["joined"]

"""Scenes for the commands on people. Each also gives a function that puts its relay back as it was."""

import shutil

from tests.people.office import Office, mail, members, pulled
from tests.support.relay import Relay


def _office(world, stack):
    relay = Relay(world.folder.parent / "relay", "--rate-per-min", 1_000_000, "--join-token", Office.JOIN_TOKEN)
    return Office(world, stack.enter_context(relay))


def _rewinder(relay):
    relay.stop()
    copy = shutil.copytree(relay.store, relay.folder / "copy")
    relay.start()

    def rewind():
        relay.kill(), shutil.rmtree(relay.store), shutil.copytree(copy, relay.store), relay.start()

    return rewind


def _invited(office):
    alice, carol = office.team("carol")
    invited, bob = alice.json("invite", "bob", "--team", "acme"), office.newcomer("bob")

    def all_know_bob():
        for person in pulled(alice, bob, carol):
            assert sorted(members(person)) == ["alice", "bob", "carol"]
        assert mail(bob, carol)["verdict"] == "verified"

    return bob, ["join", invited["invitation"], "--words", invited["words"]], all_know_bob


def join(world, stack):
    office = _office(world, stack)
    bob, command, all_know_bob = _invited(office)
    return bob, command, lambda: (bob.run(*command), all_know_bob()), _rewinder(office.relay)


def admit(world, stack):
    office = _office(world, stack)
    bob, command, all_know_bob = _invited(office)
    bob.run(*command)
    return office.alice, ["pull"], all_know_bob, _rewinder(office.relay)


def _removal(office, command, is_there, removed, bob):
    alice = office.alice

    def mend():
        if is_there():
            alice.run(*command)
        pulled(alice, bob)
        assert not is_there() and mail(removed, bob)["verdict"] == "rejected"

    return alice, command, mend, _rewinder(office.relay)


def remove_member(world, stack):
    office = _office(world, stack)
    alice, bob, carol = office.team("bob", "carol")
    return _removal(office, ["team", "remove", "carol", "--yes"], lambda: "carol" in members(alice), carol, bob)


def remove_device(world, stack):
    office = _office(world, stack)
    alice, bob = office.team("bob")
    devbox, _ = pulled(office.device(alice, "devbox"), bob)

    def is_there():
        return alice.json("devices")["devices"][1]["state"] == "active"

    return _removal(office, ["devices", "remove", "devbox", "--yes"], is_there, devbox, bob)


SCENES = [join, admit, remove_member, remove_device]

"""For each command: a world in which to run it, and what must hold once it has been cut short and run again.

A scene gives the person, the command, and a function that reruns it and checks the result.
"""

import io
import itertools
import os

from git_gage.carriers.relay.client import RelayClient
from git_gage.core import wire
from tests.support.people import git
from tests.support.relay import Relay
from tests.support.trees import snapshot

LARGE = 1_200_000  # so that its pack has a file of its own


def ids(person):
    return sorted(row["id"] for row in person.json("inbox", "--all")["bundles"])


def init(world, stack):
    alice = world.person("alice", init=False)

    def mend():
        assert (
            alice.json("init", "alice", code=None).get("error", {"code": "identity_exists"})["code"]
            == "identity_exists"
        )
        assert alice.row(alice.hand(alice))["verdict"] == "verified"

    return alice, ["init", "alice"], mend


def _send(world, size):
    alice, bob, carol = world.team("alice", "bob", "carol")
    alice.write("item", os.urandom(size))
    command = ["send", "--to", "bob", "--to", "carol", "-s", "s", "--file", "item", "--yes"]

    def mend():
        states = [each["state"] for row in alice.json("sent")["bundles"] for each in row["deliveries"]]
        if states != ["delivered", "delivered"]:  # Sending what `sent` shows as delivered is a second handoff.
            alice.run(*command)
        (sent,) = alice.json("sent")["bundles"]
        assert (
            alice.run("git", "for-each-ref", "--format=%(refname)", "refs/gage").out.strip()
            == f"refs/gage/sent/{sent['id']}"
        )
        for person in (bob, carol):
            person.run("pull")
            assert ids(person) == [sent["id"]]

    return alice, command, mend


def send(world, stack):
    return _send(world, 100)


def send_large(world, stack):
    return _send(world, LARGE)


def _envelopes(alice, bob):
    alice.write("large", os.urandom(LARGE))
    return dict([alice.envelope(bob), alice.envelope(bob, "--file", "large"), alice.envelope(bob)])


def _all_readable(bob, expected):
    assert ids(bob) == sorted(expected)
    assert len(bob.json("accept", "--all")["accepted"]) == len(expected)


def receive(world, stack):
    alice, bob = world.team("alice", "bob")
    envelopes = _envelopes(alice, bob)

    def mend():
        refused = bob.json("receive", *envelopes.values(), code=None)["refused"]
        assert {each["code"] for each in refused} <= {"duplicate"}
        _all_readable(bob, envelopes)

    return bob, ["receive", *envelopes.values()], mend


def pull(world, stack):
    alice, bob = world.team("alice", "bob")
    relay = stack.enter_context(Relay(world.folder.parent / "relay", "--rate-per-min", 1_000_000))
    bob.run("join", relay.address)
    envelopes, dropped = _envelopes(alice, bob), alice.send(bob)
    token = wire.delivery_token(alice.key, bob.key.public, owner=bob.key.public, relay=relay.address)

    def post():
        with RelayClient(relay.address) as client:
            sealed = [io.BytesIO(file.read_bytes()) for file in envelopes.values()]
            client.send(wire.mailbox(bob.key.public), [*sealed, io.BytesIO(b"junk")], token)

    def mend():
        refused = bob.json("pull", code=None)["refused"]
        assert {each["code"] for each in refused} <= {"duplicate", "not_an_envelope"}
        assert bob.json("pull")["refused"] == [] and len(list((bob.home / "refused").glob("*.gage"))) == 1
        _all_readable(bob, [*envelopes, dropped])
        post()

    post()
    return bob, ["pull"], mend


def accept(world, stack):
    alice, bob = world.team("alice", "bob")
    alice.write("large", os.urandom(LARGE))
    first = alice.hand(bob)
    replies = [alice.json("reply", first, *flags, "--yes")["id"] for flags in (["-m", "m"], ["--file", "large"])]
    others = [*replies, alice.send(bob)]
    bob.run("pull")

    def mend():
        bob.run("accept", *others)
        receipts = bob.run("git", "log", "--glob=refs/gage/staging", "--format=%s").out.count("receipt")
        assert receipts == 4 and bob.json("inbox")["bundles"] == []
        assert bob.git("for-each-ref", "refs/gage") == ""
        for identifier in (first, *others):
            bob.run("open", identifier)

    return bob, ["accept", *others], mend


def apply(world, stack):
    alice, bob = world.team("alice", "bob")
    alice.write("committed"), alice.commit(), alice.write("uncommitted")
    worktree = world.folder / "worktree"
    command = ["apply", alice.hand(bob, "--wip"), "--worktree", worktree]

    def mend():
        assert bob.json(*command, code=None).get("error", {"code": "branch_exists"})["code"] == "branch_exists"
        assert git(worktree, "status", "--porcelain") == "?? uncommitted"
        assert git(worktree, "rev-parse", "HEAD") == alice.git("rev-parse", "HEAD")
        listed = bob.git("worktree", "list")
        assert len(listed.splitlines()) == 2 and "locked" not in listed

    return bob, command, mend


def apply_here(world, stack):
    alice, bob = world.team("alice", "bob")
    alice.write("gone"), alice.commit(), alice.git("push", "--quiet"), bob.git("pull", "--quiet")
    (alice.repo / "gone").unlink(), alice.write("gone/committed"), alice.commit(), alice.write("README.md", "hers")
    command = ["apply", alice.hand(bob, "--wip"), "--here"]
    saves_first = itertools.cycle([False, True])  # whether the user saves a file between the two runs

    def mend():
        if next(saves_first):
            saved = bob.write("README.md", "his")
            assert bob.error(*command) == "not_clean" and saved.read_text() == "his"
            assert bob.git("status", "--porcelain") == " M README.md"
            bob.git("checkout", "README.md")
        bob.run(*command)
        assert snapshot(bob.repo) == snapshot(alice.repo) and bob.git("status", "--porcelain") == " M README.md"
        assert bob.git("rev-parse", "HEAD") == alice.git("rev-parse", "HEAD")
        assert not [*(bob.repo / ".git").glob("gage-*"), *(bob.repo / ".git").rglob("*.lock")]

    return bob, command, mend


def take(world, stack):
    alice, bob = world.team("alice", "bob")
    alice.commit("upstream"), alice.git("push", "--quiet")
    alice.write("committed"), alice.commit(), alice.write("uncommitted")
    worktree = world.folder / "worktree"
    command = ["take", alice.send(bob, "--wip"), "--worktree", worktree, "--yes"]

    def mend():
        bob.run(*command)
        assert snapshot(worktree) == snapshot(alice.repo) and git(worktree, "status", "-s") == "?? uncommitted"
        assert len(bob.git("worktree", "list").splitlines()) == 2 and bob.run("open", cwd=worktree)

    return bob, command, mend


def _answered(world):
    """Bob has answered Alice's dirty tree, and she has worked on since. Gives her, the command, and both results."""
    alice, bob = world.team("alice", "bob")
    alice.write("dropped"), alice.commit("dropped"), alice.write("README.md", "hers\n")
    alice.send(bob, "--wip")
    bob.run("take", "--here", "--yes")
    bob.git("reset", "--quiet", "--hard", "HEAD~"), bob.write("README.md", "his\n"), bob.commit("his")
    answer = bob.json("reply", "--wip", "--yes")["id"]
    alice.write("later"), alice.git("add", "later"), alice.run("pull")
    before = snapshot(alice.repo), alice.git("status", "-s"), alice.git("rev-parse", "HEAD")
    after = snapshot(bob.repo) | {"later": before[0]["later"]}, "A  later", bob.git("rev-parse", "HEAD")
    return alice, ["take", answer, "--here", "--yes"], before, after


def take_here(world, stack):
    alice, command, before, after = _answered(world)

    def mend():
        for step, expected in ((command, after), (["undo", "1"], before)):
            alice.run(*step)
            assert (snapshot(alice.repo), alice.git("status", "-s"), alice.git("rev-parse", "HEAD")) == expected

    return alice, command, mend


def undo(world, stack):
    alice, command, before, _ = _answered(world)
    alice.run(*command)

    def mend():
        alice.run("undo", "1")
        assert (snapshot(alice.repo), alice.git("status", "-s"), alice.git("rev-parse", "HEAD")) == before

    return alice, ["undo", "1"], mend


def close(world, stack):
    alice, bob = world.team("alice", "bob")
    alice.write("committed"), alice.commit(), alice.write("uncommitted")
    sent, worktree = alice.send(bob, "--wip"), world.folder / "worktree"
    bob.run("take", "--worktree", worktree, "--yes")
    command = ["close", sent, "--yes"]

    def mend():
        """A worktree that git has half removed looks like changed work, so it is kept."""
        done = bob.json(*command)
        assert done["kept"] or not worktree.exists()
        assert not done["removed"] or bob.git("branch", "--format=%(refname:short)") == "main"
        assert not bob.json("status")["problems"] and [each["id"] for each in alice.json("status")["ended"]] == [sent]

    return bob, command, mend


def rotate(world, stack):
    alice, bob = world.team("alice", "bob")
    waiting, old = bob.send(alice), alice.me["key"]

    def mend():
        delivered = [each["state"] for row in alice.json("sent")["bundles"] for each in row["deliveries"]]
        if alice.me["key"] == old or delivered != ["delivered"]:
            alice.run("rotate", "--yes")
        assert (alice.home / "identity").read_text().count("seed") == 2
        assert len(bob.json("pull")["notices"]) == 1 and bob.json("fingerprint", "alice")["key"] == alice.me["key"]
        alice.run("pull")
        _all_readable(alice, [waiting])

    return alice, ["rotate", "--yes"], mend


SCENES = [init, send, send_large, receive, pull, accept, apply, apply_here, take, take_here, undo, close, rotate]

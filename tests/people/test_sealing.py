"""Who gets a hybrid envelope, and that nothing brings back a plain one."""

import re
import sqlite3
from contextlib import closing

import pytest

from git_gage.carriers.relay.client import RelayClient
from git_gage.core.people import agent_secret, statement
from git_gage.core.people.invitation import Shared
from git_gage.core.people.news import News
from git_gage.core.people.statement import Kind, Statement
from git_gage.core.secret_key import SecretKey
from git_gage.ops.sending.review import Outgoing
from git_gage.render import short_preview
from git_gage.store.home.remarks import Remarks
from tests.people.office import Sandbox, pulled
from tests.support.signing import notice


def versions(office, person, key=None):
    """Of the envelopes that wait for them."""
    with RelayClient(office.relay.address) as client:
        return [int(file.readline()[-2:]) for _, file in client.fetch(key or person.key)]


def sealed_as(office, sender, reader):
    reader.run("pull")
    sent = sender.send(reader, text=str(len(sender.json("sent")["bundles"])))
    version = versions(office, reader)[-1]
    assert sent in [each["id"] for each in reader.json("pull")["received"]]
    return version


def by_token(office, *names):
    one, other = map(office.founder, names)
    one.knows(other, route=False), other.knows(one, route=False)
    return one, other


def test_teammates_contacts_and_devices_are_sealed_to_post_quantum_from_the_first_handoff(office):
    alice, bob, carol = office.team("bob", "carol")
    dave, box = office.contact(alice, "dave"), office.device(bob, "box")
    for sender, reader in ((bob, carol), (carol, alice), (alice, dave), (dave, alice), (box, alice)):
        assert sealed_as(office, sender, reader) == 2
    box.run("pull"), carol.send(bob)
    assert set(versions(office, box)) == {2}


def test_those_who_added_each_other_by_token_are_too(office):
    alice, bob = by_token(office, "alice", "bob")
    assert (sealed_as(office, alice, bob), sealed_as(office, bob, alice)) == (2, 2)
    pulled(alice, bob, alice)
    assert versions(office, alice) == versions(office, bob) == []


def test_an_agent_key_is_sealed_to_and_answers_post_quantum(office):
    alice = office.alice
    sandbox = Sandbox(office, alice.json("invite", "--agent", "ci", "--ttl", "1h")["secret"])
    sent = alice.json("send", "--to", "me/ci", "-s", "a task", "-m", "do it", "--yes")["id"]
    assert set(versions(office, None, SecretKey(agent_secret.parse(sandbox.secret).seed))) == {2}
    sandbox.run("take", "--yes"), sandbox.run("reply", sent, "-m", "done", "--yes")
    assert set(versions(office, alice)) == {2}


def test_a_home_that_joined_before_it_had_statements_states_its_key_at_a_pull(office):
    alice, bob = office.founder("alice"), office.founder("bob")
    with closing(sqlite3.connect(bob.home / "gage.db")) as db, db:
        db.execute("DELETE FROM statements")
    bob.knows(alice, route=False), alice.knows(bob, route=False)
    assert sealed_as(office, alice, bob) == 2


def test_an_offer_made_before_the_key_was_stated_is_sealed_anew(office):
    alice, bob = office.founder("alice"), office.founder("bob")
    alice.knows(bob, route=False)
    sent = alice.send(bob)
    assert set(versions(office, bob)) == {1}
    with RelayClient(office.relay.address) as client:
        client.acknowledge(bob.key, [name for name, _ in client.fetch(bob.key)])
    bob.knows(alice, route=False), alice.run("pull"), alice.run("push", sent, "--to", "bob", "--yes")
    assert set(versions(office, bob)) == {2}


@pytest.mark.parametrize("hybrid", ["", statement.hybrid_key(SecretKey(bytes(32)))], ids=["none", "another"])
def test_a_later_statement_cannot_drop_or_replace_the_key(office, hybrid):
    alice, bob = by_token(office, "alice", "bob")
    alice.run("pull")
    said = Statement(Kind.ADDRESS, bob.key.public, bob.key.public, name="x", number=9, hybrid=hybrid)
    notice(bob, alice, "statements", News([statement.sign(bob.key, said)]).encode())
    assert sealed_as(office, alice, bob) == 2


def test_one_file_never_holds_both_kinds(office, world):
    alice, bob = by_token(office, "alice", "bob")
    carol, file = world.person("carol"), world.folder / "both.gage"
    alice.knows(carol, route=False)
    words = ("--to", "bob", "--to", "carol", "-s", "s", "-m", "m", "--yes", "--out", file)
    error = alice.json("send", *words, code=1)["error"]
    assert error["code"] == "mixed_sealing" and not file.exists()
    commands = re.findall(r"git gage (push .*?) --out", error["hint"])
    for command, reader, version in zip(commands, (bob, carol), (b"2", b"1"), strict=True):
        alice.run(*command.split(), "--out", file, "--yes")
        assert file.read_bytes()[19:20] == version and reader.json("receive", file)["received"]


def test_the_line_and_the_words_alone_do_not_open_mail_to_the_inviter():
    inviter, thief, shared = SecretKey(bytes(32)), SecretKey(b"t" * 32), Shared(b"s" * 32)
    sealed = shared.sealing_key(inviter.public).seal(b"a key", b"")
    assert shared.unsealing_key(inviter).unseal(sealed, b"") == b"a key"
    for other in (shared.unsealing_key(thief), Shared(b"o" * 32).unsealing_key(inviter)):
        assert other.unseal(sealed, b"") is None


def test_a_short_question_says_whose_post_quantum_key_has_not_come():
    outgoing = Outgoing([], None, None, (), None, 0, Remarks(), not_yet_hybrid=["bob"])
    assert any("post-quantum" in row and "bob" in row for row in short_preview.vital(outgoing))

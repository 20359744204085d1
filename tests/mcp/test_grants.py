import sqlite3
from contextlib import closing

import pytest

from tests.mcp.hosts import NO, YES, id_in
from tests.support.people import World


@pytest.fixture
def grant(alice, bob):
    """A grant from alice to bob, for the folder src."""
    alice.run("policy", "init")
    terms = ("--path", "src", "--scope", "files:write")
    bob.run("request", "--to", "alice", *terms, "--yes")
    alice.run("pull")
    identifier = alice.json("grant", "bob", *terms, "--ttl", "1h", "--yes")["grant"]
    bob.run("pull")
    bob.write("src/new.py")
    return identifier


def test_both_people_are_shown_the_grant_and_its_revocation_outranks_a_yes(alice, bob, grant, host):
    def revoke_then_agree():
        alice.run("revoke", grant, "--yes")
        return YES

    his, hers = host(bob), host(alice, revoke_then_agree)
    sent = id_in(his.call("send", to=["alice"], subject="s", wip=True, grant=grant))
    hers.call("pull")
    assert hers.error("accept", id=sent) == "grant_revoked"
    assert grant[:16] in his.question and grant[:16] in hers.question
    assert not alice.refs("staging")


def test_a_refusal_at_accept_stays_in_the_journal(alice, bob, grant, host, tmp_path):
    sent = bob.send(alice, "--wip", "--grant", grant)
    alice.run("pull")
    other = World(tmp_path / "other").person("alice", init=False)
    alice.run("policy", "init", cwd=other.repo)
    assert host(alice, cwd=other.repo).error("accept", id=sent) == "wrong_repository"
    with closing(sqlite3.connect(alice.home / "gage.db")) as db:
        (refusal,) = db.execute("SELECT data FROM journal WHERE event = 'refused'")
    assert sent in refusal[0]


def test_the_question_of_take_says_what_a_proof_under_a_grant_shows(alice, bob, grant, host):
    shows, sent = "subject, paths and commit messages", bob.send(alice, "--wip", "--grant", grant)
    assert shows in alice.run("take", code=1).err
    hers = host(alice, NO)
    hers.call("take", id=sent)
    assert shows in " ".join(hers.question.split()) and not alice.refs("staging")
    assert shows not in alice.run("take", bob.send(alice), code=1).err

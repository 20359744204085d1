"""A conversation beside a team's rules, worktrees, groups, agent keys and grants."""

import pytest

from tests.delegation.cast import Cast
from tests.people.office import Sandbox
from tests.transcripts.files import Claude, Gemini, calling
from tests.transcripts.support import SEND, made, script

RULED_OUT = ["\\\\corp\\falcon", 'Project "Blue"']


@pytest.mark.parametrize("string", RULED_OUT)
def test_a_forbidden_string_that_json_escapes_stops_a_forward(world, string):
    alice, bob, _ = world.team("alice", "bob", "carol")
    Claude(alice.repo).ask(f"look at {string} today").save()
    held = alice.hand(bob, "--transcript")
    bob.git("config", "gage.neverSend", string)
    assert bob.error("forward", held, "--to", "carol", "--yes") == "never_send"


def test_it_stops_a_draft_that_is_older_than_the_rule(alice, bob):
    Claude(alice.repo).ask(f"look at {RULED_OUT[0]} today").save()
    draft = alice.json("send", "--to", "bob", "-s", "s", "--transcript", code=None)["id"]
    alice.git("config", "gage.neverSend", RULED_OUT[0])
    assert alice.error("push", draft, "--yes") == "never_send"


@pytest.mark.parametrize("flags", [["--wip"], []])
def test_a_reply_takes_the_conversation_of_the_worktree_where_the_work_was_done(alice, bob, flags):
    alice.write("hers.txt")
    sent = alice.send(bob, "--wip")
    Claude(bob.json("take", "--yes")["worktree"]).ask("the work").save(age=100)
    Claude(bob.repo).ask("something private").save()
    assert bob.json("reply", sent, *flags, "--transcript", "--dry-run")["transcript"]["request"] == "the work"


def test_inside_a_host_a_reply_still_takes_the_current_one(alice, bob):
    alice.write("hers.txt")
    sent = alice.send(bob, "--wip")
    Gemini(bob.json("take", "--yes")["worktree"]).ask("another").save()
    calling(Gemini(bob.repo).ask("this one"), "git gage reply --transcript").save(age=100)
    told = bob.json("reply", sent, "--transcript", "--dry-run", env={"GEMINI_CLI": "1"})["transcript"]
    assert told["request"] == "this one"


def test_it_reaches_a_group_and_an_agent_key(shared):
    alice, bob = shared.team("bob")
    alice.run("team", "group", "web", "bob")
    sandbox = Sandbox(shared, alice.json("invite", "--agent", "ci", "--ttl", "1h")["secret"])
    Claude(alice.repo).ask("the request").save()
    alice.run("send", "--to", "@web,me/ci", "-s", "s", "--transcript", "--yes")
    assert all("the request" in each.run("take", "--yes").out for each in (bob, sandbox))


def test_under_a_grant_it_counts_as_words(world):
    cast = Cast(world)
    Claude(cast.contractor.repo).ask("the request").save()
    cast.contractor.write("docs/guide.md", "Changed.\n")
    cast.contractor.send(cast.owner, "--wip", "--transcript", "--grant", cast.grant)
    assert "the request" in cast.owner.run("take", "--yes").out


def test_a_named_file_at_a_forbidden_path_does_not_go_as_a_conversation(alice):
    Claude(alice.repo).ask("the request").save(alice.repo / "customers/acme.jsonl")
    Claude(alice.repo).ask("another").save()
    (
        alice.git("config", "gage.neverSendPath", "customers/"),
        alice.git("config", "--add", "gage.neverSendPath", ".claude/"),
    )
    assert alice.error(*SEND, "--transcript", "customers/acme.jsonl", "--yes") == "never_send"
    alice.run(*SEND, "--transcript", "--yes")


def test_one_that_was_extracted_can_be_sent_on_whole(tmp_path):
    log = Claude("/srv/app").ask("the request").answer("I will plan.").plan(read="pending")
    log.tool("AskUserQuestion", {"questions": []}).run("ls")
    first, _ = made(log.save(tmp_path / "log.jsonl"))
    (tmp_path / "extracted.json").write_bytes(first.document)
    again, unread = made(tmp_path / "extracted.json")
    assert again.conversation == first.conversation and not unread


@pytest.mark.parametrize("between", ["", "\r"])
def test_records_that_share_a_line_are_not_lost_in_silence(tmp_path, between):
    file = Claude("/srv/app").ask("one").answer("two").ask("three").save(tmp_path / "log.jsonl")
    file.write_text(file.read_text().replace("\n", between, 1))
    result, unread = made(file)
    assert script(result.conversation) == ["> one", "> three"] and sum(unread.values()) == 1

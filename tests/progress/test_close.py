import shutil
from pathlib import Path

import pytest

from tests.mcp.hosts import NO, YES, Host
from tests.people.office import pulled
from tests.progress.support import at_relay, deliveries, listed, problems, row_in
from tests.support.people import git


@pytest.fixture
def taken(alice, bob):
    """The id of alice's code, and bob's worktree with it."""
    alice.write(".gitignore", "*.log\n"), alice.commit(), alice.write("a.py", "one\n")
    return alice.send(bob, "--wip"), Path(bob.json("take", "--yes")["worktree"])


def branches(person):
    return person.git("for-each-ref", "refs/heads/gage")


def test_in_its_worktree_it_needs_no_id_and_removes_what_was_sent(alice, bob, taken):
    sent, worktree = taken
    (worktree / "a.py").write_text("two\n"), git(worktree, "add", "a.py"), git(worktree, "commit", "-m", "Two")
    (worktree / "b.py").write_text("three\n")
    answer = bob.json("reply", "--wip", "--yes", cwd=worktree)["id"]
    assert bob.error("close", cwd=worktree) == "not_approved" and worktree.exists()
    assert f"cd {bob.repo}" in bob.run("close", "--yes", cwd=worktree).err
    assert not worktree.exists() and not branches(bob)
    assert listed(alice, "for_me") == [answer] and deliveries(alice, sent) == {"bob": "closed"}
    assert "withdrawn" not in alice.run("take", "--here", "--yes").text and (alice.repo / "b.py").exists()


def test_a_request_that_was_answered_is_closed_and_not_withdrawn(alice, bob, taken):
    sent, worktree = taken
    bob.run("reply", "-m", "Done.", "--yes", cwd=worktree), alice.run("take", "--yes")
    assert not alice.json("close", sent, "--yes")["withdrawn"]
    assert "closed by alice" in bob.run("status").out


def _commit(worktree):
    git(worktree, "commit", "--allow-empty", "-m", "Mine")


def _hidden(worktree, flag):
    git(worktree, "update-index", flag, "README.md"), (worktree / "README.md").write_text("mine\n")


WORK = {
    "edited": lambda worktree: (worktree / "a.py").write_text("two\n"),
    "untracked": lambda worktree: (worktree / "notes").write_text("mine\n"),
    "ignored": lambda worktree: (worktree / "run.log").write_text("mine\n"),
    "committed": _commit,
    "committed, then left": lambda worktree: (_commit(worktree), git(worktree, "switch", "--detach", "HEAD~")),
    "a nested repository": lambda worktree: git(worktree, "init", "--quiet", "inner"),
    "assumed unchanged": lambda worktree: _hidden(worktree, "--assume-unchanged"),
    "skipped": lambda worktree: _hidden(worktree, "--skip-worktree"),
    "locked": lambda worktree: git(worktree, "worktree", "lock", "."),
}


@pytest.mark.parametrize("work", WORK)
def test_work_that_was_not_sent_is_kept(alice, bob, taken, work):
    sent, worktree = taken
    WORK[work](worktree)
    before = sorted(worktree.rglob("*")), branches(bob)
    shown = bob.run("close", sent, "--yes").out
    assert f"kept {worktree}" in shown and f"git gage close {sent[:16]}" in shown
    assert (sorted(worktree.rglob("*")), branches(bob)) == before
    assert row_in(bob, "in_progress", sent)["worktree"] == str(worktree)
    assert row_in(alice, "ended", sent)["closed_by"] == "bob"


def test_a_submodules_own_commits_are_kept(world, alice, bob):
    files = ("-c", "protocol.file.allow=always")
    alice.git(*files, "submodule", "add", world.origin, "lib"), alice.commit(), alice.git("push"), bob.git("pull")
    alice.write("a.py"), alice.send(bob, "--wip")
    worktree = Path(bob.json("take", "--yes")["worktree"])
    git(worktree, *files, "submodule", "update", "--init")
    _commit(worktree / "lib"), git(worktree / "lib", "branch", "mine"), git(worktree / "lib", "checkout", "HEAD~")
    assert bob.json("close", "--yes", cwd=worktree)["kept"] and git(worktree / "lib", "rev-parse", "mine")


def test_closing_again_removes_what_was_kept_once_it_is_safe(bob, taken):
    sent, worktree = taken
    (worktree / "run.log").touch()
    assert bob.json("close", sent, "--yes")["kept"]
    (worktree / "run.log").unlink()
    assert bob.json("close", sent, "--yes")["removed"] and not listed(bob, "in_progress")


def test_a_worktree_stays_while_its_answer_is_a_draft_or_in_the_outbox(relayed, relay):
    alice, bob = relayed("alice", "bob")
    alice.write("a.py"), alice.send(bob, "--wip")
    worktree = Path(bob.json("take", "--yes")["worktree"])
    (worktree / "a.py").write_text("two\n")
    answer = bob.json("reply", "--wip", cwd=worktree)["id"]
    assert bob.json("close", "--yes", cwd=worktree)["kept"] and listed(bob, "drafts") == [answer]
    relay.stop(), bob.run("push", answer, "--yes", code=3)
    assert bob.json("close", "--yes", cwd=worktree)["kept"]
    relay.start(), bob.run("push")
    assert bob.json("close", "--yes", cwd=worktree)["removed"] and listed(alice, "for_me") == [answer]


def test_the_branch_of_a_deleted_worktree_is_kept(bob, taken):
    sent, worktree = taken
    _commit(worktree), shutil.rmtree(worktree)
    assert "branch -D gage/" in bob.run("close", sent, "--yes").out and branches(bob) and not problems(bob)


def test_my_own_working_tree_is_never_touched(alice, bob):
    alice.write("a.py"), alice.send(bob, "--wip"), bob.run("take", "--here", "--yes")
    done = bob.json("close", "--yes")
    assert done["removed"] == done["kept"] == [] and (bob.repo / "a.py").exists()


def test_the_recipient_sees_a_withdrawal_everywhere(relayed):
    alice, bob = relayed("alice", "bob")
    sent = alice.send(bob)
    bob.run("pull")
    assert alice.json("close", sent, "--yes")["told"] == ["bob"] and deliveries(alice, sent) == {"bob": "closed"}
    assert not listed(bob, "for_me") and bob.run("hook", "session-start").out == ""
    for shown in (bob.run("status"), bob.run("inbox"), bob.run("take", "--yes", code=1)):
        assert "withdrawn" in shown.text
    assert "withdrawn by alice" in bob.json("take", sent, "--yes")["frame"]
    assert "withdrawn by alice" in bob.run("open", sent).out


def test_a_request_that_has_not_left_is_never_delivered_after_it_is_withdrawn(relayed, relay):
    alice, bob = relayed("alice", "bob")
    relay.stop()
    sent = alice.json("send", "--to", "bob", "-s", "a subject", "-m", "a message", "--yes", code=3)["id"]
    alice.run("close", sent, "--yes"), relay.start(), alice.run("push")
    assert "handoff" not in at_relay(relay, bob) and not problems(alice) and not listed(alice, "drafts")
    assert alice.send(bob) != sent


def test_a_reply_that_is_unread_or_comes_later_stays_in_view(alice, bob):
    sent = alice.hand(bob)
    unread = bob.json("reply", sent, "-m", "one", "--yes")["id"]
    assert alice.json("close", sent, "--yes")["unread"] == [unread]
    later = bob.json("reply", sent, "-m", "two", "--yes")["id"]
    assert listed(alice, "for_me") == [later, unread] and listed(bob, "for_others") == [later, unread]
    assert len(alice.json("inbox")["bundles"]) == 2 and "closed" not in alice.json("take", later, "--yes")["frame"]


def test_one_recipient_closes_it_for_the_whole_team(office):
    alice, bob, carol = office.team("bob", "carol")
    sent = alice.send(bob, "--to", "carol")
    pulled(bob, carol), bob.run("close", sent, "--yes")
    assert [row_in(each, "ended", sent)["closed_by"] for each in (alice, carol)] == ["bob", "bob"]
    assert not bob.json("inbox")["bundles"] and bob.row(sent)["progress"] == "closed"


def test_a_draft_or_no_id_is_refused_with_the_next_step(alice, bob):
    draft = alice.json("send", "--to", "bob", "-s", "s", "-m", "m")["id"]
    assert f"git gage forget {draft[:16]}" in alice.run("close", draft, "--yes", code=1).err
    assert alice.error("close", "--yes", code=2) == "usage"


def test_an_agent_sees_the_status_unasked_and_closes_only_after_a_yes(alice, bob, taken):
    sent, worktree = taken
    with Host(bob, NO) as host:
        assert sent[:16] in host.call("status") and not host.questions
        assert f"git gage close {sent[:16]}" in host.call("close", id=sent) and worktree.exists()
        assert "remove its worktree" in host.question.partition("\n")[0] and listed(alice, "for_others") == [sent]
        host.answer = YES
        assert "removed" in host.call("close", id=sent) and not worktree.exists()
    assert listed(alice, "ended") == [sent]


def test_a_hosts_shell_is_kept_from_close_but_not_from_status(alice):
    for command, answer in (("close", "deny"), ("status", None)):
        said = alice.run("hook", "before-shell", stdin=f'{{"command": "git gage {command}"}}').json
        assert said.get("permission") == answer


def test_a_branch_that_git_does_not_delete_is_not_called_removed(bob, taken):
    sent, _ = taken
    bob.git("checkout", "--quiet", "--ignore-other-worktrees", f"gage/{sent[:16]}")
    done = bob.json("close", sent, "--yes")
    assert branches(bob) and not done["removed"] and done["kept"][0]["branch"] == f"gage/{sent[:16]}"

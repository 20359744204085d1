"""What someone who is new to it is told after a slip."""

import os
import subprocess
from pathlib import Path

import pytest

from git_gage.cli import base
from tests.people.conftest import office  # noqa: F401
from tests.sending.test_sending import TOKEN
from tests.support.people import GAGE, git


@pytest.fixture
def taken(alice, bob):
    """The id of alice's code, and bob's worktree with it."""
    alice.write("a.py", "one\n")
    return alice.send(bob, "--wip"), Path(bob.json("take", "--yes")["worktree"])


def test_a_reply_without_wip_says_that_the_code_stays(bob, taken):
    sent, worktree = taken
    (worktree / "a.py").write_text("two\n")
    draft = bob.json("reply", "-m", "Fixed.", cwd=worktree)["id"]
    for command in (("reply", sent, "-m", "Fixed.", "--dry-run"), ("push", draft, "--dry-run")):
        assert "your code  it goes only with --wip" in bob.run(*command).out
    assert not bob.json("reply", "--wip", "--dry-run", cwd=worktree)["left_out"]


def test_a_reply_to_words_alone_says_nothing_of_code(alice, bob):
    assert not bob.json("reply", alice.hand(bob), "-m", "Yes.", "--dry-run")["left_out"]


def test_a_newcomer_whose_inviter_is_offline_is_told_whom_they_wait_for(office):  # noqa: F811
    office.alice.run("team", "create", "acme")
    invited, bob = office.alice.json("invite", "bob", "--team", "acme"), office.newcomer("bob")
    joined, listed = bob.run("join", invited["invitation"], "--words", invited["words"]), bob.run("team")
    assert "joined" not in joined.out and "create" not in listed.err
    assert all("until alice runs `git gage pull`" in each.err for each in (joined, listed))
    office.alice.run("pull")
    assert "until alice" not in bob.run("team").text


def test_in_a_folder_that_is_gone_the_error_says_so(alice, tmp_path):
    (folder := tmp_path / "gone").mkdir()
    command = ["sh", "-c", 'rmdir "$PWD" && exec "$@"', "sh", *GAGE, "status"]
    done = subprocess.run(command, cwd=folder, env=os.environ | alice.env, capture_output=True, text=True)
    assert done.returncode == 3 and "the folder that you are in no longer exists" in done.stderr


def test_a_stray_word_gets_advice_and_help_still_wins(alice):
    assert "A recipient goes after --to" in alice.run("send", "bob", "--wip", code=2).err
    stray = alice.run("team", "create", "two", "words", code=2).err
    assert "does not expect 'words'" in stray and "quotes" in stray and "--to" not in stray
    assert "Usage:" in alice.run("send", "bob", "-h").out


def test_opening_what_is_still_waiting_leads_to_take(alice, bob):
    sent = alice.send(bob)
    bob.run("pull")
    assert f"git gage take {sent[:16]}" in bob.run("open", sent, code=1).err


def test_only_a_draft_is_offered_to_be_dropped(alice, bob):
    assert "To drop it: git gage forget" in alice.run("send", "--to", "bob", "-s", "s", "-m", "m").err
    assert "forget" not in alice.run("push", alice.send(bob), "--to", "bob").err


def test_link_needs_no_id_where_the_handoff_was_taken(alice, bob, taken):
    sent, worktree = taken
    bob.run("policy", "init", cwd=worktree), bob.run("policy", "add", "alice", cwd=worktree)
    git(worktree, "add", "--all"), git(worktree, "commit", "-m", "Trust")
    assert bob.json("link", cwd=worktree)["id"] == sent
    assert bob.error("link", code=2) == "usage"


def test_closing_what_the_other_has_closed_does_not_claim_to_end_it(alice, bob, taken, monkeypatch):
    sent, _ = taken
    monkeypatch.setattr(base, "at_terminal", lambda: True)
    assert "ends the thread for everyone" in bob.run("close", sent, stdin="n\n", code=1).err
    alice.run("close", sent, "--yes")
    assert "closed by alice already" in bob.run("close", sent, stdin="n\n", code=1).err


def test_a_mistyped_name_or_a_team_without_its_at_sign_gets_the_right_one(office):  # noqa: F811
    alice, _ = office.team("bob")
    for typed, hint in (("bbo", "Did you mean bob?"), ("acme", "--to @acme"), ("zed", "git gage invite NAME")):
        assert hint in alice.run("send", "--to", typed, "-s", "s", "-m", "m", code=1).err


def test_code_taken_in_the_wrong_repository_goes_on_waiting_for_the_right_one(alice, bob, tmp_path):
    bob.hand(alice), alice.write("a.py"), git(tmp_path, "init", "--quiet", "other")
    sent, other = alice.send(bob, "--wip"), tmp_path / "other"
    git(other, "commit", "--quiet", "--allow-empty", "-m", "Another project")
    assert f"In {bob.repo}, run: git gage take" in bob.run("take", sent, "--yes", cwd=other, code=3).err
    assert not bob.json("status")["problems"] and bob.json("take", "--yes")["id"] == sent


def test_a_secret_that_a_later_commit_removed_is_traced_to_its_commit(alice):
    send = ("send", "--to", "bob", "-s", "s", "--wip", "--dry-run")
    secret = alice.write("conf.py", TOKEN)
    assert "Commit" not in alice.run(*send, code=1).err
    commit = alice.commit()
    secret.unlink(), alice.write("a.py"), alice.commit()
    hint = alice.run(*send, code=1).err
    assert f"Commit {commit[:12]} holds conf.py" in hint and "--exclude conf.py" in hint
    alice.run(*send, "--exclude", "conf.py")


def test_the_list_of_what_waits_has_the_newest_first_and_says_which_holds_code(alice, bob, monkeypatch):
    alice.write("a.py")
    with_code, words = alice.send(bob, "--wip"), alice.send(bob)
    monkeypatch.setattr(base, "at_terminal", lambda: True)
    first, second = bob.run("take", stdin="1\nn\n", code=1).err.split("\n")[:2]
    assert words[:16] in first and "no code" in first and with_code[:16] in second and "no code" not in second

import pytest

from tests.sending.test_sending import TOKEN
from tests.support.people import git
from tests.support.trees import git_state

WIP = ("send", "--to", "bob", "-s", "s", "--wip")


def test_the_preview_lists_what_goes_and_what_stays(alice):
    alice.write(".git/info/exclude", "*.log\nbuild/\n")
    alice.write("new.py"), alice.write("debug.log"), alice.write("build/out")
    git(alice.repo, "init", "--quiet", "nested")
    before = git_state(alice)
    goes, _, stays = alice.run(*WIP, "--dry-run").out.partition("Stays here:")
    assert "new.py (untracked)" in goes and "debug.log" not in goes
    assert all(name in stays for name in ("debug.log", "build/", "nested/"))
    assert git_state(alice) == before


def test_a_file_that_was_untracked_and_then_ignored_stays(alice):
    alice.git("rm", "--quiet", "--cached", "README.md")
    alice.write(".gitignore", "README.md\n"), alice.write("README.md", TOKEN)
    assert "deleted    README.md" in alice.run(*WIP).out


@pytest.mark.parametrize("where", ["an earlier step", "a message", "an untracked file", "a name"])
def test_the_scan_covers_every_step(alice, where):
    alice.write("prod.env" if where == "a name" else "config.txt", TOKEN if "an " in where else "fine")
    if where != "an untracked file":
        alice.commit(TOKEN if where == "a message" else "Add")
        alice.git("rm", "--quiet", "-r", "."), alice.commit("Remove")
    before = git_state(alice)
    ran = alice.run(*WIP, "--json", code=1)
    assert ran.json["error"]["code"] == "secret" and TOKEN[8:] not in ran.text and git_state(alice) == before
    alice.run(*WIP, *ran.json["error"]["hint"].partition("add: ")[2].split())


def test_base_chooses_the_start_and_no_other_history_travels(alice):
    assert alice.error(*WIP) == "nothing_to_send"
    first = alice.commit("one")
    alice.commit("two")
    assert alice.json(*WIP)["changes"]["commits"] == 2
    assert alice.json(*WIP, "--base", "HEAD~1")["changes"] == {"base": first, "commits": 1, "paths": []}
    assert alice.error(*WIP, "--base=--all", code=2) == "bad_base"
    alice.git("remote", "remove", "origin"), alice.write("new")
    assert alice.json(*WIP)["changes"]["commits"] == 0


def test_a_submodules_pointer_travels_and_its_own_changes_are_reported(world, alice, bob, tmp_path):
    alice.git("-c", "protocol.file.allow=always", "submodule", "add", "--quiet", world.origin, "sub")
    alice.commit(), alice.write("sub/README.md", "changed")
    assert "changes inside a submodule" in alice.run(*WIP, "--dry-run").out
    assert bob.json("apply", alice.hand(bob, "--wip"), "--worktree", tmp_path / "w")["flagged"] == [".gitmodules"]
    assert git(tmp_path / "w", "rev-parse", "HEAD:sub") == alice.git("rev-parse", "HEAD:sub")


def test_the_preview_tells_of_merges_and_keeps_envelopes_and_backups_here(alice):
    alice.git("switch", "--quiet", "-c", "side"), alice.commit("side"), alice.git("switch", "--quiet", "main")
    alice.git("merge", "--quiet", "--no-ff", "--no-edit", "side")
    alice.write(".git/MERGE_HEAD", alice.git("rev-parse", "side")), alice.write("handoff.gage")
    stays = alice.run(*WIP, "--dry-run").out.partition("Stays here:")[2]
    assert all(words in stays for words in ("merge or rebase under way", "handoff.gage"))
    alice.run("export-identity", "me.backup", stdin="a long passphrase")
    assert alice.error(*WIP) == "secret"


def test_with_no_remote_a_branch_goes_from_where_it_left_main_and_the_rest_is_listed(alice):
    alice.git("remote", "remove", "origin"), alice.write("new")
    assert [each["path"] for each in alice.json(*WIP, "--dry-run")["left_out"]] == ["all commits"]
    fork = alice.git("rev-parse", "HEAD")
    alice.git("switch", "--quiet", "-c", "side"), alice.commit()
    result = alice.json(*WIP, "--dry-run")
    assert result["changes"] == {"base": fork, "commits": 1, "paths": ["new"]}
    assert [each["path"] for each in result["left_out"]] == [f"commits up to {fork[:12]}"]


@pytest.mark.parametrize("flag", ["assume-unchanged", "skip-worktree"])
def test_edits_that_git_is_told_to_overlook_stay_and_are_listed(alice, flag):
    names = ("edited", "the same", "absent")
    for name in names:
        alice.write(name)
    alice.commit(), alice.git("push", "--quiet"), alice.git("update-index", f"--{flag}", *names)
    alice.write("edited", "changed\n"), (alice.repo / "absent").unlink(), alice.write("new")
    result = alice.json(*WIP, "--dry-run")
    assert result["changes"]["paths"] == ["new"] and all(flag in each["reason"] for each in result["left_out"])
    assert [each["path"] for each in result["left_out"]] == ["absent", "edited"][flag == "skip-worktree" :]

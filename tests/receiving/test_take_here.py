import subprocess

import pytest

from git_gage.cli import base
from git_gage.store.repo.worktree import saved
from tests.delegation.cast import Cast, publish
from tests.support.people import git
from tests.support.trees import snapshot, whole_state


def subjects(person):
    return person.git("log", "--reverse", "--format=%s").split()[1:]


def add(person, name):
    person.write(name, f"{name}\n"), person.git("add", name), person.git("commit", "--quiet", "-m", name, name)


def take(person, *arguments, **options):
    return person.json("take", *arguments, "--here", "--yes", **options)


def answer(person, *flags):
    return person.json("reply", *flags, "--wip", "--yes")["id"]


@pytest.fixture
def sent(alice, bob):
    add(alice, "one"), add(alice, "two"), alice.write("README.md", "hers\n")
    identifier = alice.send(bob, "--wip")
    take(bob)
    return identifier


def drop_two(bob):
    bob.git("reset", "--quiet", "--keep", "HEAD~"), add(bob, "his")
    return answer(bob)


def test_dropped_commits_are_dropped_and_my_later_ones_replayed(alice, bob, sent):
    drop_two(bob), add(alice, "later"), take(alice)
    assert subjects(alice) == ["one", "his", "later"] and alice.git("status", "-s") == " M README.md"


def test_a_pushed_commit_is_never_dropped(alice, bob, sent):
    drop_two(bob), alice.git("push", "--quiet")
    assert "you have pushed" in alice.run("take", "--here", "--yes").err
    assert subjects(alice) == ["one", "two", "his"] and snapshot(alice.repo) == snapshot(bob.repo)


def test_what_each_of_us_dropped_stays_dropped_after_my_rebase(world, alice, bob, sent):
    carol = world.person("carol", init=False)
    add(carol, "upstream"), carol.git("push", "--quiet"), drop_two(bob), alice.git("fetch", "--quiet")
    alice.git("rebase", "--quiet", "--autostash", "--onto", "origin/main", "HEAD~"), take(alice)
    assert subjects(alice) == ["upstream", "his"] and alice.git("status", "-s") == " M README.md"


def test_committing_what_i_sent_is_no_conflict(alice, bob, sent):
    bob.write("README.md", "his\n"), bob.commit("his"), answer(bob), alice.commit("hers"), take(alice)
    assert snapshot(alice.repo) == snapshot(bob.repo) and alice.git("status", "-s") == ""


def test_undo_gives_back_every_byte_and_nothing_saved_leaves_with_a_mirror(alice, bob, sent, tmp_path):
    bob.write("README.md", "his\n"), bob.write("one", "his\n"), bob.write(".gitignore", ""), answer(bob)
    alice.git("config", "core.autocrlf", "true"), alice.write("README.md", "mixed\r\nends\n").chmod(0o600)
    alice.write("intended"), alice.git("add", "-N", "intended"), alice.write(".git/info/exclude", "*.log\n")
    alice.write("half", "staged"), alice.git("add", "half"), alice.write("half", "private"), alice.write("a.log")
    before, private = whole_state(alice.repo), alice.git("hash-object", "half")
    done = take(alice, code=1)
    assert done["conflicts"] == ["README.md"] and "UU README.md" in alice.git("status", "-s")
    assert take(alice, done["id"], code=1)["undo"] == done["undo"]
    bob.write("more")
    assert alice.error("take", answer(bob), "--here", "--yes") == "not_clean"
    git(tmp_path, "init", "--quiet", "--bare", "mirror"), alice.git("push", "--quiet", "--mirror", tmp_path / "mirror")
    assert git(tmp_path / "mirror", "cat-file", "-t", private, check=False) == ""
    alice.write("since"), alice.git("gc", "--quiet", "--prune=now")
    conflicted = whole_state(alice.repo)
    again = alice.json(*done["undo"].split()[2:])["undo"]
    assert whole_state(alice.repo) == before
    alice.git("gc", "--quiet", "--prune=now"), alice.run(*again.split()[2:])
    assert whole_state(alice.repo) == conflicted
    alice.git("symbolic-ref", "HEAD", "refs/heads/other")
    assert alice.error("undo", "1") == "other_branch"


def test_taking_it_again_changes_nothing_unless_i_have_thrown_it_away(alice, bob, sent):
    add(bob, "his")
    identifier = answer(bob)
    take(alice), alice.write("his", "reworked\n")
    assert take(alice, identifier)["undo"] is None and (alice.repo / "his").read_text() == "reworked\n"
    alice.git("checkout", "his"), alice.git("reset", "--quiet", "--keep", "HEAD~"), take(alice, identifier)
    assert subjects(alice) == ["one", "two", "his"]


def test_signed_commits_are_known_again_and_the_branch_stays_signed(alice, bob, tmp_path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key"], check=True)
    for name, value in (("gpg.format", "ssh"), ("user.signingKey", tmp_path / "key"), ("commit.gpgSign", "true")):
        alice.git("config", name, value)
    add(alice, "one"), add(alice, "two"), alice.send(bob, "--wip"), take(bob)
    one = alice.git("rev-parse", "HEAD~")
    bob.git("config", "user.name", "Bób B"), drop_two(bob), add(alice, "later")
    authors = [person.git("log", "-1", "--format=%an %ae %ad %B") for person in (bob, alice)]
    before = whole_state(alice.repo)
    (tmp_path / "key").rename(tmp_path / "away")
    assert alice.error("take", "--here", "--yes", code=3) == "cannot_sign" and whole_state(alice.repo) == before
    (tmp_path / "away").rename(tmp_path / "key"), take(alice)
    assert subjects(alice) == ["one", "his", "later"] and alice.git("status", "-s") == ""
    assert alice.git("rev-parse", "HEAD~2") == one
    for commit, author in zip(("HEAD~", "HEAD"), authors, strict=True):
        assert "\ngpgsig " in alice.git("cat-file", "commit", commit)
        assert alice.git("log", "-1", "--format=%an %ae %ad %B", commit) == author
    signed = alice.git("rev-parse", "HEAD")
    add(bob, "more"), answer(bob), take(alice)
    assert subjects(alice) == ["one", "his", "more", "later"] and alice.git("rev-parse", "HEAD~3") == one
    assert alice.git("rev-parse", "HEAD~2") == alice.git("rev-parse", f"{signed}~")


def test_what_i_staged_stays_staged_in_a_file_that_the_answer_changes(alice, bob):
    def lines(first="1", middle="5", last="9"):
        return "\n".join((first, *"234", middle, *"678", last, ""))

    alice.write("file", lines()), alice.commit("file"), alice.write("unwanted"), alice.git("add", "unwanted")
    alice.send(bob, "--wip"), take(bob), (bob.repo / "unwanted").unlink()
    bob.write("file", lines(middle="his")), bob.commit("his"), answer(bob)
    alice.write("file", lines("staged")), alice.git("add", "file"), alice.write("file", lines(last="edited"))
    take(alice)
    assert alice.git("show", ":file") + "\n" == lines("staged", "his") and alice.git("status", "-s") == "MM file"
    assert (alice.repo / "file").read_text() == lines(middle="his", last="edited")
    bob.write("file", lines("his too", "his")), bob.commit("more"), answer(bob)
    assert "staged of 1 file conflicts" in alice.run("take", "--here", "--yes").err
    assert alice.run("undo") and alice.git("show", ":file") + "\n" == lines("staged", "his")


def test_undo_leaves_a_file_that_it_did_not_save_even_once_git_tracks_it(alice, bob, sent, monkeypatch):
    monkeypatch.setattr(saved, "_LARGE_BYTES", 100)
    alice.write("large", "x" * 101), alice.write(".git/info/exclude", "out/\n"), alice.write("out/kept")
    before = whole_state(alice.repo)
    drop_two(bob), take(alice), alice.git("add", "--force", "large", "out"), alice.commit()
    after = whole_state(alice.repo)
    alice.run("undo")
    assert whole_state(alice.repo) == before
    alice.run("undo")
    assert whole_state(alice.repo) == after


def test_a_rebase_in_progress_is_left_alone(alice, bob, sent):
    drop_two(bob), alice.git("rebase", "--autostash", "--exec", "false", "HEAD~", check=False)
    before = whole_state(alice.repo)
    assert alice.error("take", "--here", "--yes") == "not_clean" and whole_state(alice.repo) == before
    alice.git("rebase", "--abort"), take(alice)
    assert subjects(alice) == ["one", "his"]


def test_replies_that_cross_or_follow_each_other_lose_nothing(alice, bob, sent):
    add(alice, "hers"), answer(alice, sent), add(bob, "his")
    first = answer(bob)
    take(alice), take(bob)
    assert snapshot(alice.repo) == snapshot(bob.repo) and sorted(subjects(bob)) == ["hers", "his", "one", "two"]
    for content in ("second\n", "third\n"):
        bob.write("README.md", content), answer(bob), take(alice)
        assert snapshot(alice.repo) == snapshot(bob.repo) and sorted(subjects(alice)) == sorted(subjects(bob))
    assert alice.error("take", first, "--here", "--yes") == "superseded"


def test_an_answer_that_never_had_my_work_or_holds_it_back_takes_none_away(alice, bob):
    add(alice, "one"), alice.write("README.md", "hers\n")
    identifier = alice.hand(bob, "--wip")
    add(bob, "his"), answer(bob, identifier), take(alice)
    assert subjects(alice) == ["one", "his"] and alice.git("status", "-s") == " M README.md"
    take(bob, identifier), bob.write("README.md", "his\n"), answer(bob, "--only", "README.md"), take(alice)
    assert subjects(alice) == ["one", "his"] and snapshot(alice.repo) == snapshot(bob.repo)


def test_on_a_branch_that_never_had_what_i_sent_all_of_the_answer_arrives(alice, bob, sent):
    drop_two(bob), alice.git("switch", "--quiet", "--force", "-c", "fresh", "origin/main"), take(alice)
    assert snapshot(alice.repo) == snapshot(bob.repo) and subjects(alice) == ["one", "his"]


def test_under_a_grant_an_answer_takes_nothing_away_outside_it(world):
    cast = Cast(world)
    owner, contractor, grant = cast.owner, cast.contractor, cast.grant
    add(owner, "outside"), owner.write("docs/guide.md", "hers\n"), owner.send(contractor, "--wip")
    take(contractor), contractor.git("reset", "--quiet", "--hard", "HEAD~"), contractor.write("docs/guide.md", "his\n")
    answer(contractor, "--grant", grant), take(owner)
    assert subjects(owner)[-1] == "outside" and owner.git("status", "-s", ":!.gage/proofs") == " M docs/guide.md"
    assert (owner.repo / "docs/guide.md").read_text() == "his\n"


def test_under_a_grant_a_merge_brings_nothing_from_outside_it(world):
    cast = Cast(world)
    owner, contractor, grant = cast.owner, cast.contractor, cast.grant
    contractor.git("pull", "--quiet"), contractor.git("switch", "--quiet", "-c", "side"), add(contractor, "outside")
    contractor.git("push", "--quiet", "origin", "side"), contractor.git("switch", "--quiet", "main")
    add(contractor, "docs/new"), contractor.git("merge", "--quiet", "--no-edit", "side")
    identifier, before = contractor.send(owner, "--wip", "--grant", grant), snapshot(owner.repo)
    assert owner.error("take", "--here", "--yes") == owner.error("apply", identifier, "--here") == "outside_grant"
    assert snapshot(owner.repo) == before

    contractor.git("switch", "--quiet", "side"), contractor.git("revert", "--no-edit", "HEAD")
    contractor.git("push", "--quiet", "origin", "side"), contractor.git("switch", "--quiet", "main")
    contractor.git("merge", "--quiet", "--no-edit", "side")
    assert owner.error("take", contractor.send(owner, "--wip", "--grant", grant), "--here", "--yes") == "unsafe_change"

    # Told from the older side, a merge that discards upstream's work lists no edit at all.
    owner.write("src/fix"), publish(owner), contractor.git("fetch", "--quiet")
    contractor.git("merge", "--quiet", "--no-edit", "--strategy=ours", "origin/main")
    assert owner.error("take", contractor.send(owner, "--wip", "--grant", grant), "--yes") == "unsafe_change"


def test_undo_names_later_work_and_asks_at_a_terminal(alice, bob, sent, monkeypatch):
    answered = drop_two(bob)
    take(alice), add(alice, "later"), alice.write("notes"), monkeypatch.setattr(base, "at_terminal", lambda: True)
    before = whole_state(alice.repo)
    asked = alice.run("undo", stdin="n\n", code=1).err
    assert "1 commit and changes to 2 files" in asked and "notes" in asked and whole_state(alice.repo) == before
    again = f"git gage take {answered[:16]} --here"
    assert again in alice.run("undo", "--yes").err and alice.json("status")["in_progress"][0]["command"] == again
    take(alice, answered)
    assert "since" not in alice.run("undo").err


def test_undo_leaves_a_branch_that_was_switched_to_during_its_question(alice, bob, sent, monkeypatch):
    drop_two(bob), take(alice), alice.write("notes")
    monkeypatch.setattr(base, "approved", lambda *_: not alice.git("switch", "--quiet", "--create", "other"))
    assert alice.error("undo") == "other_branch" and (alice.repo / "notes").exists()


def test_status_names_conflicts_until_they_are_resolved(alice, bob, sent):
    bob.write("README.md", "his\n"), answer(bob), alice.write("README.md", "mine\n"), take(alice, code=1)
    assert [each["kind"] for each in alice.json("status")["problems"]] == ["conflicts"]
    alice.git("add", "README.md")
    assert not alice.json("status")["problems"]

"""The proof that `take` stages, through every step of a round trip."""

from pathlib import Path

import pytest

from tests.ci.support import RANGE, codes, merge, on_main, required
from tests.install.hooking import run
from tests.support.people import Person
from tests.support.trees import snapshot


@pytest.fixture
def alice(pair, bob):
    """With one commit and one edit to hand over."""
    alice = pair[0]
    alice.git("pull", "--quiet"), alice.git("checkout", "--quiet", "-b", "feature")
    alice.write("hers.txt", "committed\n"), alice.commit("Hers"), alice.write("README.md", "edited\n")
    return alice


def take(person, *flags):
    """The same person, in the place where it landed."""
    return Person(person.name, person.home, Path(person.json("take", *flags, "--yes")["worktree"]))


def staged(person):
    return [path.removeprefix(".gage/proofs/") for path in person.git("diff", "--cached", "--name-only").split()]


def reply(person):
    sent = person.run("reply", "--wip", "--text", "Done.", "--yes", "--json")
    assert ".gage" not in sent.text + person.run("diff", sent.json["id"], "--all").out
    return sent.json["id"]


def push(person, branch="HEAD:refs/heads/change"):
    """What stopped it, if anything."""
    done = run(person.repo, "git", "push", "--force", "origin", branch)
    return done.stderr if done.returncode else ""


def test_the_next_commit_carries_it_through_a_rebase_and_a_squash(alice, bob):
    first = alice.send(bob, "--wip")
    bob.git("sparse-checkout", "set", "src")
    there = take(bob)
    assert staged(there) == [first] and bob.git("status", "--short") == ""
    there.git("commit", "--all", "--message", "His")
    assert bob.run("take", first, "--yes") and there.git("status", "--short") == ""
    on_main(bob), there.git("rebase", "origin/main")
    assert required(there) == ["ok"]
    (
        bob.git("reset", "--hard", "origin/main"),
        bob.git("merge", "--squash", there.git("rev-parse", "HEAD")),
        bob.commit(),
    )
    assert required(bob) == ["ok"]


def test_rounds_leave_the_proofs_where_they_were_taken(alice, bob):
    first = alice.send(bob, "--wip")
    there = take(bob)
    there.write("his.txt", "one\n"), there.commit("His")
    second, before = reply(there), (snapshot(alice.repo), alice.git("status", "--short"))
    take(alice, "--here")
    assert staged(alice) == [second] and alice.git("log", "--format=%s", RANGE).split() == ["His", "Hers"]
    assert alice.json("take", second, "--here", "--yes")["undo"] == "git gage undo 1"
    alice.run("undo")
    assert (snapshot(alice.repo), alice.git("status", "--short")) == before
    take(alice, second, "--here"), alice.write("his.txt", "two\n"), alice.commit("Again")
    third = reply(alice)
    assert take(bob).repo == there.repo and sorted(staged(there)) == sorted([first, third])
    assert there.git("log", "--format=%s", RANGE).split() == ["Again", "His", "Hers"]
    there.git("commit", "--message", "Proofs"), there.write("last.txt"), there.commit("Last")
    assert required(there) == ["ok", "ok"]
    fourth = reply(there)
    take(alice, "--here")
    assert sorted(staged(alice)) == sorted([second, fourth])
    assert alice.git("log", "--format=%s", RANGE).split() == ["Last", "Again", "His", "Hers"]
    there.write("unsent.txt"), there.commit("Unsent")
    assert there.run("close", "--yes") and there.repo.exists()
    there.git("reset", "--hard", "HEAD~"), there.run("close", "--yes")
    assert not there.repo.exists()


def test_a_staged_proof_neither_travels_nor_keeps_a_worktree_but_a_named_one_travels(alice, bob):
    first = alice.send(bob, "--wip")
    there = take(bob)
    assert ".gage" not in there.run("diff", there.send(alice, "--wip")).out
    there.run("close", "--yes")
    assert not there.repo.exists()
    there = take(bob, first)
    there.commit("His"), there.run("link", first, "--amend")
    take(alice, there.json("reply", "--wip", "--yes")["id"], "--here")
    assert codes(alice, RANGE) == ["ok"]


def test_none_is_staged_that_main_would_fail_or_for_a_question(world, alice, bob):
    carol = world.person("carol")
    carol.knows(bob), bob.knows(carol), bob.run("policy", "add", "carol")
    carol.send(bob)
    assert "not in the policy" in bob.run("take", "--yes").err
    alice.send(bob, "--type", "question"), bob.run("take", "--yes")
    assert staged(bob) == []
    task = alice.send(bob)
    assert "--drop" in bob.run("take", "--yes").err and staged(bob) == [task]


def test_two_who_take_one_handoff_both_merge(world, alice, bob):
    carol = world.person("carol")
    alice.knows(carol), carol.knows(alice), bob.knows(carol)
    on_main(bob, "policy", "add", "carol"), carol.git("pull", "--quiet")
    alice.send(bob, "--to", "carol")
    for person in (bob, carol):
        person.run("take", "--yes"), person.write(person.name), person.commit()
    for person in (bob, carol):
        person.git("pull", "--quiet", "--rebase", "origin", "main")
        assert required(person) == ["ok"]
        merge(person)


def test_pre_push_stops_taken_work_that_has_lost_its_link(alice, bob):
    bob.run("setup", "git")
    first = alice.send(bob, "--wip")
    there = take(bob)
    assert first[:16] in push(there)
    there.git("reset", "--quiet"), there.git("commit", "--all", "--message", "His")
    (
        there.git("reset", "--soft", "origin/main"),
        there.write("hers.txt", "rewritten\n"),
        there.git("checkout", "HEAD", "README.md"),
    )
    there.git("commit", "--all", "--message", "Squashed")
    assert "no proof" in push(there)
    bob.write("README.md", "unrelated\n"), bob.commit()
    assert push(bob, "work") == ""
    bob.write("hers.txt", "committed\n"), bob.commit("Copied")
    assert "no proof" in push(bob, "work")
    there.run("link", first, "--amend")
    assert push(there) == ""
    there.git("rm", "-r", ".gage/proofs"), there.git("commit", "--amend", "--message", "Lost")
    assert "no proof" in push(there)
    there.run("forget", first, "--yes"), there.run("link", first[:16], "--drop")
    assert push(there) == ""


def test_pre_push_lets_through_what_was_undone_or_linked_by_the_other_side(alice, bob):
    alice.run("setup", "git"), bob.run("setup", "git"), alice.send(bob, "--wip")
    there = take(bob)
    there.write("README.md", "his\n"), reply(there), take(alice, "--here")
    assert push(alice, "HEAD:refs/heads/early") == ""
    alice.run("undo"), alice.commit("Mine")
    assert push(alice) == ""
    alice.run("undo"), alice.git("reset", "--quiet"), alice.git("commit", "--all", "--message", "Lost")
    assert "no proof" in push(alice)
    alice.commit("With its proof")
    assert push(alice, "feature") == ""
    bob.git("fetch", "--quiet")
    assert push(bob, "origin/feature:refs/heads/copy") == ""


def test_why_takes_a_range_a_file_or_a_folder(world, alice, bob):
    def why(person, *arguments, **options):
        return [each["id"] for each in person.json("why", *arguments, **options)["handoffs"]]

    first = alice.send(bob, "--wip")
    there = take(bob)
    there.write("sub/his.txt"), there.commit("His")
    assert (
        why(there, "origin/main..") == why(there, "sub") == why(there, "../hers.txt", cwd=there.repo / "sub") == [first]
    )
    assert why(there, ".gage/policy.toml") == why(there, "HEAD~2..HEAD~") == []
    bob.git("merge", "--no-ff", "--no-edit", there.git("rev-parse", "HEAD")), bob.git("mv", "sub/his.txt", "moved.txt")
    bob.commit(), merge(bob)
    visitor = world.person("visitor", init=False)
    assert why(visitor, "hers.txt") == why(visitor, "moved.txt") == why(visitor, "sub/his.txt") == [first]
    assert "from alice (says the policy), accepted by bob" in visitor.run("why", "hers.txt").out


def test_with_no_policy_take_imports_nothing_of_the_gate(pair):
    alice, bob = pair
    alice.write("hers.txt"), alice.send(bob, "--wip")
    imported = bob.run("take", "--yes", env={"PYTHONPROFILEIMPORTTIME": "1"}, process=True).err
    assert "ops.receiving.accept" in imported and "ops.ci" not in imported and "pygit2" not in imported


def test_apply_stages_no_proof_and_names_the_command_that_does(alice, bob):
    first = alice.hand(bob, "--wip")
    ran = bob.run("apply", first, "--json")
    there = Person(bob.name, bob.home, Path(ran.json["worktree"]))
    assert staged(there) == [] and f"git gage link {first[:16]}" in ran.err


def test_take_says_when_my_own_handoff_will_not_count_for_a_required_path(alice, bob):
    (
        alice.run("policy", "require", "*", "--from-another"),
        alice.commit(),
        alice.git("push", "-q", "origin", "HEAD:main"),
    )
    for sender, is_own in ((alice, True), (bob, False)):
        assert ("You wrote it yourself" in alice.run("take", sender.send(alice), "--yes").err) == is_own

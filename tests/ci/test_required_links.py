"""When the policy wants a link, and what needs none."""

import pytest

from git_gage.core import policy
from git_gage.core.ci import proof
from git_gage.core.errors import Unavailable
from tests.ci.support import (
    ANN_AND_BEN,
    BEN,
    POLICY,
    RANGE,
    accepted,
    built,
    codes,
    linked,
    merge,
    proof_file,
    required,
    signed,
)

LINES = "".join(f"line {number}\n" for number in range(20))


@pytest.fixture
def ci(ci):
    ci.write("src/a.py", LINES), ci.write("src/b.py"), ci.commit()
    ci.run("policy", "require", "./src/", "*.sql", "--exempt", "*.md", "--from-another")
    ci.commit(), merge(ci)
    return ci


def link(person, **fields):
    acceptance = accepted(built(**fields))
    person.write(f".gage/proofs/{acceptance.id}", signed(acceptance))
    return acceptance.id


def edit(person, old, new):
    person.write("src/a.py", (person.repo / "src/a.py").read_text().replace(f"{old}\n", f"{new}\n"))


def checked(person, message="a commit"):
    person.commit(message)
    return codes(person, RANGE)


def test_only_a_change_to_a_required_path_needs_a_proof(ci):
    for path in ("docs/src/x.py", "src/README.md", ".gage/teams"):
        ci.write(path)
    assert checked(ci) == [] and required(ci) == ["no_link"]
    start = ci.git("rev-parse", "HEAD")
    for change in (
        lambda: ci.write("db/Ünï code.SQL"),
        lambda: ci.git("mv", "src/b.py", "b.py"),
        lambda: (ci.repo / "src/b.py").chmod(0o755),
        lambda: (ci.write("src/b.py", "x"), ci.run("policy", "require", "--none")),
    ):
        ci.git("reset", "--quiet", "--hard", start), change()
        assert checked(ci) == ["no_link"]
    assert "wants one for: src/b.py" in ci.run("verify", RANGE, code=1).out
    link(ci, sender=BEN)
    assert checked(ci) == required(ci) == ["own_link"]
    old = link(ci)
    assert checked(ci) == ["ok", "ok"]
    ci.run("policy", "require", "/src/"), ci.commit(), merge(ci), edit(ci, "line 1", "one")
    assert checked(ci, f"Work\n\nGage-Context: {old}") == ["old_link"]


def test_a_revert_passes_by_its_files_whatever_its_message_says(ci):
    edit(ci, "line 1", "one"), ci.write("notes.txt")
    identifier, work = link(ci), ci.commit("Work")
    ci.git("commit", "--amend", "--message", f"Work\n\nGage-Context: {identifier}")
    work = ci.git("rev-parse", "HEAD")
    edit(ci, "line 18", "later"), link(ci, content=b"later"), ci.commit(), merge(ci)
    ci.git("revert", "--no-edit", work)
    assert codes(ci, RANGE) == [] and required(ci) == ["proof_removed"]
    assert codes(ci, "HEAD", "--policy-from", "HEAD") == ["ok"]
    ci.git("commit", "--amend", "--message", "Squashed")
    assert codes(ci, RANGE) == []
    revert, says = ci.git("rev-parse", "HEAD"), f"This reverts commit {work}."
    edit(ci, "line 9", "smuggled")
    assert checked(ci, says) == ["proof_removed"]
    ci.git("checkout", "origin/main", "--", ".gage")
    assert checked(ci) == ["no_link"]
    ci.git("reset", "--quiet", "--hard", revert), ci.write("src/new.py")
    assert checked(ci, says) == ["no_link"]
    ci.git("reset", "--quiet", "--hard", "origin/main"), proof_file(ci, identifier).unlink()
    assert checked(ci, says) == ["proof_removed"]


@pytest.mark.parametrize(("path", "resolved"), [("notes.txt", []), ("src/b.py", ["no_link"])])
def test_a_conflict_in_a_revert_must_be_resolved_and_outside_the_required_paths(ci, path, resolved):
    ci.write(path, "before\n"), ci.commit(), ci.write(path, "work\n"), link(ci)
    work = ci.commit()
    ci.write(path, "later\n"), ci.commit(), merge(ci)
    ci.git("revert", "--no-edit", "--strategy-option=ours", work)
    assert codes(ci, RANGE) == ["proof_removed"]
    ci.write(path, "resolved\n")
    assert checked(ci) == resolved


def test_a_revert_does_not_bring_back_a_required_file_that_was_since_deleted(ci):
    edit(ci, "line 1", "one")
    work = ci.commit()
    ci.git("rm", "src/a.py"), ci.commit(), merge(ci), ci.write("src/a.py", LINES)
    assert checked(ci, f"This reverts commit {work}.") == ["no_link"]


def test_several_commits_and_a_merge_can_be_reverted_but_not_what_main_never_had(ci):
    edit(ci, "line 1", "hidden"), ci.commit(), edit(ci, "hidden", "line 1")
    taken_out = ci.commit()
    (
        ci.git("checkout", "--quiet", "-B", "main", "origin/main"),
        ci.git("merge", "--no-ff", "--no-edit", "work"),
        merge(ci),
    )
    ci.git("revert", "--no-edit", taken_out)
    assert codes(ci, RANGE) == ["no_link"]
    ci.git("reset", "--quiet", "--hard", "origin/main")
    edit(ci, "line 1", "one"), ci.commit(), edit(ci, "one", "two"), link(ci), ci.commit()
    (
        ci.git("checkout", "--quiet", "-B", "main", "origin/main"),
        ci.git("merge", "--no-ff", "--no-edit", "work"),
        merge(ci),
    )
    for what in (["-m1", "HEAD"], ["HEAD^2"], ["HEAD^2", "HEAD^2~"]):
        ci.git("revert", "--no-edit", *what)
        assert codes(ci, RANGE) == []
        ci.git("reset", "--quiet", "--hard", "origin/main")


def test_one_handoff_links_a_second_change_but_its_proof_cannot_be_copied(alice, bob):
    identifier = linked(alice, bob)
    first = proof_file(bob, identifier).read_bytes()
    assert "earlier change" not in bob.run("verify", RANGE).out
    merge(bob), bob.write("second.txt"), bob.commit("Second")
    assert "linked to this handoff already" in bob.run("link", identifier, "--amend").err
    assert "an earlier change links it too" in bob.run("verify", RANGE).out
    made = bob.json("link", identifier, "--amend")
    assert bob.json("link", identifier, "--amend") == made and required(bob) == ["ok"]
    assert proof_file(bob, identifier).read_bytes() == first
    assert [each["commit"] for each in bob.json("why", "HEAD~2..HEAD")["handoffs"]] == bob.git(
        "rev-parse", "HEAD~", "HEAD"
    ).split()
    merge(bob)
    for copied in (first, (bob.repo / made["proof"]).read_bytes()):
        bob.write(f".gage/proofs/{identifier}.{'0' * 16}", copied), bob.commit()
        assert required(bob) == ["misnamed_proof"]
    bob.git("reset", "--quiet", "--hard", "origin/main"), bob.run("link", identifier)
    assert bob.json("link", identifier, "--again")["proof"] != bob.json("link", identifier, "--again")["proof"]
    assert len(bob.json("link", identifier, "--drop")["dropped"]) == 3 and bob.git("status", "--short") == ""


def test_a_mark_is_signed():
    raw = signed(acceptance := accepted(built()), extras=((proof.MARK, bytes(8)),))
    assert proof.read(raw, f"{acceptance.id}.{'0' * 16}").acceptance == acceptance
    with pytest.raises(Exception, match="not signed"):
        proof.read(raw.replace(b"AAAAAAAAAAA=", b"AAAAAAAAAAE="), f"{acceptance.id}.{'0' * 15}1")


def test_the_table_has_a_version_of_its_own_and_bad_patterns_are_refused(ci):
    text = (ci.repo / POLICY).read_text()
    assert ci.json("policy", "show")["require"] == {
        "paths": ["/src/", "*.sql"],
        "exempt": ["*.md"],
        "from_another": True,
    }
    for old, new in (
        ("version = 3", "version = 1"),
        ("= true", '= "yes"'),
        ("from_another", "from_other"),
        ("*.sql", "!x"),
    ):
        with pytest.raises(Unavailable, match="line"):
            policy.parse(text.replace(old, new).encode())
    for pattern in ("", "../src", "src\\a"):
        assert ci.error("policy", "require", pattern, code=2) == "bad_path"
    ci.run("policy", "require", "--none")
    assert (ci.repo / POLICY).read_bytes().strip() == ANN_AND_BEN.strip()

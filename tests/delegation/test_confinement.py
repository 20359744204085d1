import random

import pytest

from git_gage.core.changeset import ABSENT, EXECUTABLE, FILE, GITLINK, SYMLINK, Edit
from git_gage.core.delegation import confine, terms
from git_gage.core.delegation.terms import DELEGATE, READ, REVIEW, WRITE, Grant
from git_gage.core.errors import Refused, Usage
from git_gage.core.manifest import Item, Manifest
from git_gage.demo.annex_forge import added, change, deleted
from tests.delegation.cast import publish


def judged(listing, path="/docs", scopes=(WRITE,)):
    grant = Grant(*[None] * 7, path, scopes, 0, 1, "")
    try:
        confine.check_covers(grant, confine.action_of(listing))
    except Refused as refusal:
        assert refusal.code == "scope_denied" or confine.culprits(listing, grant, refusal.code)
        return refusal.code
    return "ok"


def with_item(kind, path, of_type="handoff"):
    return Manifest(of_type, items=(Item(kind, path, 0, ""),))


@pytest.mark.parametrize("path", ["docs-old/x.md", "docs.md", "Docs/x.md", "src/docs/x.md", "doc", "README.md"])
def test_a_path_that_only_looks_like_the_granted_one_is_outside(path):
    assert judged(change([added(path)])) == judged(change([deleted(path)])) == "outside_grant"
    assert judged(change([added("docs/a.md"), added(path), added("docs/z.md")])) != "ok"


@pytest.mark.parametrize(
    "name",
    [
        *(".gitattributes", ".GitModules", ".gage/policy.toml", "a/.gitattributes", ".gitattributes. ", "GITMOD~1"),
        *(".gitmodules:x", ".git\u200cmodules", "a\\b", "caf\udce9", ".. /x", ".../x"),
    ],
)
def test_no_grant_covers_a_name_that_git_obeys_or_systems_read_differently(name):
    assert judged(change([added(f"docs/{name}")])) == judged(change([added(name)]), "/") == "unsafe_change"


@pytest.mark.parametrize("name", [".gitignore", "gage/x", ".gage.md", "a..b", "é 文.md", "...x", "a:b", "100%"])
def test_ordinary_names_are_covered(name):
    assert judged(change([added(f"docs/{name}")])) == "ok"


@pytest.mark.parametrize("one, other", [("a.md", "A.md"), ("api/a", "API/b"), ("\u00e9", "e\u0301")])
def test_names_that_collide_by_case_are_refused_across_steps(one, other):
    assert judged(change([added(f"docs/{one}")], [added(f"docs/{other}")])) == "unsafe_change"
    assert confine.collides_with([f"docs/{one}"], [f"docs/{other}"])
    assert not confine.collides_with([f"docs/{one}"], [f"docs/{one}", f"docs/{other}"])


def test_only_plain_files_change_and_none_becomes_executable():
    modes = (ABSENT, FILE, EXECUTABLE, SYMLINK, GITLINK)
    for old, new in ((old, new) for old in modes for new in modes if {old, new} != {ABSENT}):
        bad = {old, new} & {SYMLINK, GITLINK} or (new == EXECUTABLE and old != EXECUTABLE)
        assert judged(change([Edit("docs/x", new, old, "")])) == ("unsafe_change" if bad else "ok")


def test_one_check_on_the_common_ancestor_equals_a_check_on_each_path():
    chance = random.Random(5)

    def path():
        return "/".join(chance.choices(["a", "a-b", "a.b", "ab", "a0"], [8, 1, 1, 1, 1], k=chance.randint(1, 4)))

    outcomes = set()
    for _ in range(3000):
        names, granted = [path() for _ in range(chance.randint(1, 4))], path()
        each = all(name.split("/")[: granted.count("/") + 1] == granted.split("/") for name in names)
        outcomes.add(outcome := judged(change(*([added(name)] for name in names)), "/" + granted))
        assert (outcome == "ok") == each, (names, granted)
    assert outcomes == {"ok", "outside_grant"}


@pytest.mark.parametrize(
    "listing, enough",
    [
        (change([added("docs/x")]), {WRITE}),
        (change([added("docs/x")], kind="share"), {WRITE}),
        (change([added("docs/x")], kind="review"), set()),
        (with_item("file", "docs/x"), {WRITE}),
        (with_item("file", "docs/x", "question"), {READ}),
        (with_item("prompt", "task.md", "review"), {REVIEW}),
        (with_item("prompt", "task.md"), {WRITE, READ, REVIEW}),
    ],
)
def test_each_kind_of_bundle_needs_its_own_scope(listing, enough):
    assert {scope for scope in terms.SCOPES if judged(listing, scopes=(scope,)) == "ok"} == enough
    assert judged(listing, scopes=terms.SCOPES) == "ok"


@pytest.mark.parametrize(
    "kind, path", [("file", "src/x"), ("memory", "notes.md"), ("prompt", ".github/workflows/x.yml")]
)
def test_files_are_confined_and_so_is_a_prompt_whose_name_gives_orders(kind, path):
    assert judged(with_item(kind, path)) == "outside_grant"


def test_a_grant_can_name_the_root_or_a_path_beneath_it():
    assert [terms.is_path(path) for path in ("/", "/docs/a.md", "docs", "/docs/", "")] == [True, True] + [False] * 3


def test_scopes_are_read_as_people_type_them():
    assert terms.scopes([" Files:Write, delegate", "review read"]) == (WRITE, READ, REVIEW, DELEGATE)
    for typed in ("files:*", "wirte", "delegate", ""):
        with pytest.raises(Usage):
            terms.scopes([typed])


def test_apply_refuses_a_name_that_collides_with_one_in_the_repository(cast):
    identifier = cast.work("docs/GUIDE.md")
    cast.owner.run("accept", identifier)
    assert cast.owner.error("apply", identifier) == "unsafe_change"
    assert cast.owner.git("branch", "--list", "gage/*") == ""


def test_apply_refuses_an_edit_that_git_would_follow_out_of_the_path(cast):
    identifier = cast.work("docs/guide.md")
    cast.owner.run("accept", identifier)
    cast.owner.git("mv", "docs/guide.md", "src/guide.md")
    publish(cast.owner)
    assert cast.owner.error("apply", identifier) == cast.owner.error("apply", identifier, "--here") == "moved_file"
    assert (cast.owner.repo / "src/guide.md").read_text() == "A guide.\n"


def test_a_holder_cannot_have_code_applied_by_leaving_the_grant_out(cast):
    assert cast.grant
    cast.contractor.write("src/main.py", "changed\n")
    identifier = cast.contractor.hand(cast.owner, "--wip")
    assert cast.owner.error("apply", identifier) == "needs_grant"
    cast.owner.run("policy", "add", "contractor")
    assert cast.owner.json("apply", identifier)["branch"]


def test_a_new_branch_holds_nothing_unmerged_from_outside_the_path(cast):
    owner, contractor, _ = cast.owner, cast.contractor, cast.grant

    def on(branch, *steps):
        """Work that builds on a pushed branch."""
        contractor.git("switch", "--quiet", "--create", branch, "origin/main")
        for step in steps:
            contractor.write(step) if isinstance(step, str) else contractor.git(*step)
            contractor.commit()
        contractor.git("push", "--quiet", "origin", branch), owner.git("fetch", "--quiet")
        return cast.work()

    def refused(identifier):
        return owner.error("take", identifier, "--yes") == "unmerged_base"

    contractor.git("fetch", "--quiet")
    outside = on("outside", "src/unreviewed.py")
    assert refused(outside) and owner.error("apply", outside) == "unmerged_base"
    assert refused(on("reverted", "src/private.py", ("rm", "src/private.py")))
    owner.write("src/fix.py"), publish(owner)
    assert refused(on("undoing", "docs/a.md", ("pull", "--quiet", "--no-rebase", "-s", "ours", "origin", "main")))
    assert owner.git("branch", "--list", "gage/*") == ""

    owner.git("switch", "--quiet", "--detach", "HEAD~")
    assert owner.json("take", on("earlier", "docs/earlier.md", f".gage/proofs/{'0' * 64}"), "--yes")["branch"]
    owner.git("switch", "--quiet", "outside")
    assert owner.json("take", outside, "--yes")["branch"]

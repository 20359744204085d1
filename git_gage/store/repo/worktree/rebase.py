"""The commits that a branch is to have once a colleague's have joined it. The files are `reunion`'s business."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from git_gage.core import paths
from git_gage.core.changeset import Authorship
from git_gage.store.repo.git import Git
from git_gage.store.repo.worktree import trees
from git_gage.store.repo.worktree.replay import Replayed

_FORMAT = "%x00%m%x00%H%x00%T%x00%P%x00%an <%ae> %ad%x00%B%x00"


class Commit(NamedTuple):
    mark: str  # in a comparison: "<" or ">" for the side that alone has it, "=" where both have its patch
    id: str
    tree: str
    parents: list[str]
    by: Authorship  # without its committer, which a rebase changes


class Rebased(NamedTuple):
    tip: str
    split: int = 0  # commits that conflicted, and so lost part of their change to the working tree
    kept_pushed: int = 0  # commits that the colleague dropped or rewrote, but that are pushed


def log(git: Git, *revisions: str) -> list[Commit]:
    shown = ("--date=raw", "--encoding=UTF-8", f"--format={_FORMAT}", "--topo-order", "--reverse")
    fields = paths.to_text(git.run("rev-list", *shown, *revisions, "--")).split("\0")
    rows = (fields[first : first + 6] for first in range(1, len(fields), 7))
    return [
        Commit(mark, oid, tree, above.split(), Authorship(by, "", said)) for mark, oid, tree, above, by, said in rows
    ]


def _compared(git: Git, left: str, right: str) -> list[Commit]:
    return log(git, "--left-right", "--cherry-mark", f"{left}...{right}") if left != right else []


def _onto(git: Git, start: Rebased, commits: Iterable[Commit]) -> Rebased:
    """Parents come before their children, so no pick brings in a commit that is still to come."""
    tip, split, _ = start
    if listed := list(commits):
        asked = "".join(f"{each.id}\n" for each in listed) + f"^{tip}\n"
        lacking = set(git.text("rev-list", "--stdin", feed=asked.encode()).split())
        me = git.text("var", "GIT_COMMITTER_IDENT", allow=(128,))  # A pick that needs it fails for itself.
        for each in listed:
            if each.id in lacking:
                tip, conflicts = trees.pick(git, tip, each.id, each.parents, each.by, me)
                split += bool(conflicts)
    return start._replace(tip=tip, split=split)


def _line(git: Git, tip: str, pushed: list[str]) -> tuple[str, list[Commit]]:
    """The last pushed commit along first parents, or "", and the commits after it."""
    commits = log(git, "--first-parent", tip, "--not", *pushed)
    return ("".join(commits[0].parents[:1]) if commits else tip), commits


def _without_twins(git: Git, commits: Iterable[Commit], travelled: Iterable[Commit]) -> list[Commit]:
    """A commit travels without its signature and without its thread's proofs, and so under another id."""
    twins: dict[Authorship, list[str]] = {}
    for each in travelled:
        twins.setdefault(each.by, []).append(each.tree)
    return [each for each in commits if not any(trees.same_work(git, each.tree, t) for t in twins.get(each.by, ()))]


def any_unsent(git: Git, tips: list[str], kept: list[str], sent: list[str]) -> bool:
    """Whether a commit with work in it is neither among what is `kept`, nor went with one of the `sent` tips."""
    own = log(git, "--ignore-missing", *tips, "--not", *kept, *sent)
    left = _without_twins(git, own, log(git, *sent, "--not", *tips) if own and sent else ())
    return any(not _only_links(git, each) for each in left)


def _only_links(git: Git, commit: Commit) -> bool:
    before = trees.of(git, commit.parents[0]) if len(commit.parents) == 1 else commit.tree
    return before != commit.tree and trees.same_work(git, before, commit.tree)


def added(git: Git, head: str, theirs: Replayed, sent: Replayed | None) -> Rebased:
    """Their new commits on top of mine. Nothing of mine is dropped or rewritten."""
    if not theirs.changes.commits:
        return Rebased(head)
    own = {commit for _, commit, _ in theirs.line}
    known = {step.commit for step in sent.changes.steps} if sent else set()
    had = {commit for step, commit, _ in theirs.line if step.commit in known}
    new = (each for each in _compared(git, head, theirs.tip) if each.mark == ">" and each.id in own - had)
    return _onto(git, Rebased(head), new)


def reunited(git: Git, head: str, sent: str, theirs: str, pushed: list[str]) -> Rebased:
    """Their history, less what I have dropped since I sent mine, and then my later commits."""
    if theirs in (sent, head):
        return Rebased(head)
    since = _compared(git, head, sent)
    mine_alone, travelled = [e for e in since if e.mark == "<"], [e for e in since if e.mark != "<"]
    later = {each.id for each in _without_twins(git, mine_alone, travelled)}
    still_mine = {each.by for each in mine_alone}
    gone = {each.by for each in since if each.mark == ">" and not each.parents[1:]} - still_mine
    reply = _compared(git, sent, theirs)
    new = {each.id for each in reply if each.mark == ">"}

    floor, mine = _line(git, head, pushed)
    their_floor, their_line = _line(git, theirs, pushed)
    if not their_floor or not floor:  # With no remote, only what both sides have stands firm.
        pushed = [*pushed, *filter(None, [trees.merge_base(git, trees.merge_base(git, head, sent), theirs)])]
        (floor, mine), (their_floor, their_line) = _line(git, head, pushed), _line(git, theirs, pushed)
    wanted = [each for each in their_line if each.id in new or each.by not in gone]
    if floor and not git.is_ancestor(floor, theirs):
        had = {each.id for each in _compared(git, floor, theirs) if each.mark == "="}
        kept = sum(git.is_ancestor(each.id, floor) for each in reply if each.mark == "<" and not each.parents[1:])
        start = Rebased(_joined(git, floor, their_floor), kept_pushed=kept)
        start = _onto(git, start, (each for each in wanted if each.id not in had))
    elif len(wanted) < len(their_line) and their_floor:
        start = _onto(git, Rebased(their_floor), wanted)
    else:
        start = Rebased(theirs)
    arrived = {each.id for each in _compared(git, head, theirs) if each.mark == "="} if later else set()
    return _onto(git, start, (each for each in mine if each.id in later and each.id not in arrived))


def _joined(git: Git, mine: str, theirs: str) -> str:
    """A commit that holds both, which are pushed. What conflicts stays as I have it."""
    common = trees.merge_base(git, mine, theirs)
    if not theirs or common in (mine, theirs):
        return theirs if common == mine else mine
    merged, me = trees.merge(git, common, mine, theirs), git.text("var", "GIT_COMMITTER_IDENT")
    tree = trees.with_paths(git, merged.tree, mine, set(merged.conflicts))
    return trees.commit(git, tree, [mine, theirs], Authorship(me, me, f"Merge commit '{theirs[:12]}'\n"))

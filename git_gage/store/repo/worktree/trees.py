"""Merging and cherry-picking in git's objects alone. No ref, index or file of the user's is touched."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Collection, Sequence
from typing import NamedTuple

from git_gage.core import paths
from git_gage.core.changeset import Authorship
from git_gage.core.errors import Unavailable
from git_gage.core.trailer import PROOFS
from git_gage.store.repo.git import Git, GitFailed
from git_gage.store.repo.worktree.plumbing import UNCOMMITTED, between, set_entries
from git_gage.store.repo.worktree.preparation import OTHER_WAY

# git looks for a merge base from the newest commit down. From an old stand-in it would first walk all of history.
_FAR_AHEAD = "git-gage <> 4000000000 +0000"
_LATEST = Authorship(_FAR_AHEAD, _FAR_AHEAD, "")


class Merged(NamedTuple):
    tree: str  # with markers in the files that conflict
    unmerged: list[str]  # the index's rows for those

    @property
    def conflicts(self) -> list[str]:
        return list(dict.fromkeys(row.partition("\t")[2] for row in self.unmerged))


class Picked(NamedTuple):
    commit: str  # the tip itself, if there was nothing to add to it
    conflicts: list[str]  # These stay as the tip has them.


def of(git: Git, revision: str) -> str:
    """The tree of a commit, or the empty one for ""."""
    return git.text("rev-parse", f"{revision}^{{tree}}") if revision else git.text("mktree")


def commit(git: Git, tree: str, parents: Sequence[str], by: Authorship = UNCOMMITTED) -> str:
    lines = "".join(f"parent {parent}\n" for parent in parents if parent)
    raw = paths.to_bytes(f"tree {tree}\n{lines}author {by.author}\ncommitter {by.committer}\n\n{by.message}")
    return git.text("hash-object", "-t", "commit", "-w", "--stdin", feed=raw)


def merge(git: Git, ancestor: str, ours: str, theirs: str) -> Merged:
    """Of three trees or commits."""
    return _merge_trees(git, _of_each(git, ancestor, ours, theirs))


def _of_each(git: Git, *revisions: str) -> list[str]:
    return git.text("rev-parse", *(f"{each or of(git, '')}^{{tree}}" for each in revisions)).split()


def _merge_trees(git: Git, three: Sequence[str], parent: str = "", child: str = "") -> Merged:
    """Each side is put on a stand-in for the ancestor, which makes that the merge base.

    Where the ancestor and theirs are the trees of a `parent` and of its plain `child`, those two need no stand-ins.
    """
    ancestor, ours, theirs = three
    if ancestor in (ours, theirs) or ours == theirs:
        return Merged(theirs if ancestor == ours else ours, [])
    root = parent or commit(git, ancestor, [])
    # git labels its markers with these names, and reads them as it reads what `git describe` prints.
    sides = f"yours-0-g{commit(git, ours, [root], _LATEST)}", f"theirs-0-g{child or commit(git, theirs, [root])}"
    git = git.with_settings("merge.directoryRenames=false")
    try:
        said = paths.to_text(git.run("merge-tree", "--write-tree", "-z", *sides, allow=(1,)))
        tree, *unmerged = said.partition("\0\0")[0].removesuffix("\0").split("\0")
        if not tree:
            raise GitFailed("merge-tree", b"it gave no tree")
    except GitFailed as failure:
        hint = f"It needs git 2.38 or later, and room on the disk. See to that, {OTHER_WAY}"
        raise Unavailable(failure.code, "git could not merge", hint, failure.detail.unescaped()) from None
    return Merged(tree, unmerged)


def lacks(git: Git, files: str, start: str, end: str) -> bool:
    """Whether `files` has nothing of the change from `start` to `end`, so that taking it back changes nothing."""
    return merge(git, end, files, start or of(git, "")) == (of(git, files), [])


def same_work(git: Git, one: str, other: str) -> bool:
    """Whether two trees differ in proofs at most, which a reply leaves behind."""
    if one == other:
        return True
    try:
        return all(edit.path.startswith(f"{PROOFS}/") for edit, _ in between(git, one, other))
    except GitFailed:  # One that no commit holds may have been pruned.
        return False


def with_paths(git: Git, tree: str, source: str, names: Collection[str]) -> str:
    """`tree`, but with these paths as `source` has them."""
    entries = [(e.path, e.mode, new) for e, new in between(git, tree, source) if e.path in names] if names else []
    if not entries:
        return tree
    with tempfile.TemporaryDirectory(prefix="git-gage-") as folder:
        git = git.with_env(GIT_INDEX_FILE=os.path.join(folder, "index"))
        git = git.with_settings("core.splitIndex=false", "core.sparseCheckout=false")
        git.run("read-tree", tree)
        set_entries(git, entries)
        return git.text("write-tree", "--missing-ok")


def pick(git: Git, tip: str, picked: str, parents: Sequence[str], by: Authorship | None, me: str = "") -> Picked:
    """Put a commit on `tip`. A merge stays one, unless `tip` has its other sides already."""
    parent = parents[0] if parents else ""
    if parent == tip:
        return Picked(picked, [])
    sides = [each for each in parents[1:] if not git.is_ancestor(each, tip)]
    # Where the tip has the other side, only what the merge itself added is left to pick.
    ancestor = _plain_merge(git, parent, parents[1]) if parents[1:] and not sides else parent
    start, before, end = three = _of_each(git, ancestor, tip, picked)
    merged = _merge_trees(git, three, *((parent, picked) if by and len(parents) == 1 else ()))
    tree = with_paths(git, merged.tree, tip, set(merged.conflicts))
    if not sides and tree == before and (parents[1:] or start != end):
        return Picked(tip, merged.conflicts)
    by = by._replace(committer=me or git.text("var", "GIT_COMMITTER_IDENT")) if by else UNCOMMITTED
    return Picked(commit(git, tree, [tip, *sides], by), merged.conflicts)


def merge_base(git: Git, one: str, other: str) -> str:
    return git.text("merge-base", one, other, allow=(1,)) if one and other else ""


def _plain_merge(git: Git, one: str, other: str) -> str:
    merged = merge(git, merge_base(git, one, other), one, other)
    return with_paths(git, merged.tree, other, set(merged.conflicts))

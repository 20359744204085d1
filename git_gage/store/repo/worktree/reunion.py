"""A colleague's code joins a working tree: a three-way merge of the files, whose ancestor is what both last had."""

from __future__ import annotations

import os
from typing import Any, NamedTuple

from git_gage.core.changeset import ABSENT
from git_gage.core.errors import Refused
from git_gage.core.trailer import PROOFS
from git_gage.store.repo.checkout import Checkout
from git_gage.store.repo.git import Git
from git_gage.store.repo.worktree import rebase, remotes, saved, signatures, transition, trees
from git_gage.store.repo.worktree.filters import Unfiltered
from git_gage.store.repo.worktree.plumbing import between, on_disk
from git_gage.store.repo.worktree.preparation import Check, State
from git_gage.store.repo.worktree.rebase import Rebased
from git_gage.store.repo.worktree.replay import Replayed


class Ancestor(NamedTuple):
    code: Replayed
    was_here: bool  # It was sent from this branch of this working tree, or taken into it.


class Reunited(NamedTuple):
    saved: str | None  # the name of the earlier state, or None where nothing changed
    conflicts: list[str]
    history: Rebased
    unfiltered: Unfiltered
    move: tuple[State, State] | None = None  # from what to what
    unstaged: int = 0  # files whose staged version is now only in the saved state


def reunite(
    checkout: Checkout,
    theirs: Replayed,
    ancestor: Ancestor | None,
    *,
    whole: bool,
    again: bool,
    check: Check,
    note: Any,
) -> Reunited:
    """Call it inside `plumbing.alone`. Unless theirs is `whole`, what it lacks of the ancestor is not taken away.

    `again` says that theirs was taken here before. It is then merged only if nothing of it is left.
    """
    git, sent = checkout.git, ancestor.code if ancestor else None
    with saved.present(checkout, set(sent.changes.paths if sent else ())) as now:
        before = now.state
        last = saved.find(checkout, None)
        same = last and last.led_to[:2] == [theirs.files, before.head]
        if last and same and trees.same_work(git, last.led_to[2], before.files):  # That run may have been cut short.
            return Reunited(last.name, now.conflicts, Rebased(before.head), {}, (last.state, before))
        if now.resolved:
            hint = f"In {checkout.root}, resolve and `git add` them, or if `take` left them run `git gage undo`."
            raise Refused("not_clean", "this working tree has conflicts that are not resolved", hint)
    if ancestor and sent and not ancestor.was_here and trees.lacks(git, before.files, sent.changes.base, sent.files):
        sent = None  # This branch never had that work, so it has not dropped it either.
    if again and not trees.lacks(git, before.files, sent.files if sent else theirs.changes.base, theirs.files):
        return Reunited(None, [], Rebased(before.head), {})
    if sent and whole and sent.tip and theirs.tip:
        history = rebase.reunited(git, before.head, sent.tip, theirs.tip, remotes.pushed(checkout))
        common = sent.files
    elif whole and theirs.tip and git.is_ancestor(before.head, theirs.tip):
        history, common = Rebased(theirs.tip), before.head
    else:
        history, common = rebase.added(git, before.head, theirs, sent), _start(git, before.head, theirs)
        if sent:
            common = trees.with_paths(git, common, sent.files, {*sent.changes.paths} & {*theirs.changes.paths})
    history = history._replace(tip=signatures.kept(git, before.head, history.tip, theirs))
    merged = trees.merge(git, common, before.files, theirs.files)
    staged, unstaged = _staged(git, before, history.tip, merged.tree)
    after = State(history.tip, staged, merged.tree)
    if (after.head, after.files) == (before.head, before.files) and not merged.unmerged:
        return Reunited(None, [], history, {})
    check(before, after)
    name = saved.save(checkout, now, after, note, theirs.files)
    moved = transition.move(checkout, before, after, "git gage take", unmerged=merged.unmerged)
    return Reunited(name, merged.conflicts, history, moved.unfiltered, (before, after), unstaged)


def _start(git: Git, head: str, theirs: Replayed) -> str:
    """Where their own work begins, as seen from this branch."""
    common, base = trees.merge_base(git, head, theirs.tip), theirs.changes.base
    if common in theirs.commits and not (base and theirs.changes.graph and git.is_ancestor(base, head)):
        return common
    if theirs.changes.graph and base and not git.is_ancestor(base, head):  # Their merge brings its other side.
        base = "".join(theirs.line[0][2][:1])
    return base or trees.of(git, "")


def _staged(git: Git, before: State, tip: str, files: str) -> tuple[str, int]:
    """What I had staged stays so, unless their commits change the same lines, or their answer takes it back.

    It also counts the files that conflict so, and whose staged version was not the one on the disk.
    """
    staged, unstaged = tip, 0
    if mine := {edit.path for edit, _ in between(git, before.head, before.staged)}:
        merged = trees.merge(git, before.head, tip, before.staged)
        edited = {edit.path for edit, _ in between(git, before.staged, before.files)}
        apart = edited.union(edit.path for edit, _ in between(git, tip, files))
        unstaged = len(edited.intersection(merged.conflicts))
        staged = trees.with_paths(git, merged.tree, tip, {*merged.conflicts} | (mine - apart))
    if os.path.isdir(on_disk(git, PROOFS)):  # A commit comes back without its proof, which the next one is to carry.
        lost = {edit.path for edit, _ in between(git, tip, files) if edit.old_mode == ABSENT}
        staged = trees.with_paths(git, staged, before.staged, {path for path in lost if path.startswith(f"{PROOFS}/")})
    return staged, unstaged

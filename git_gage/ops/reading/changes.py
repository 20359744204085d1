"""Showing and applying a received change set."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from git_gage.core import paths
from git_gage.core.changeset import ChangeSet, Step
from git_gage.core.errors import Refused, Usage
from git_gage.core.ids import short
from git_gage.core.trailer import POLICY
from git_gage.ops import names
from git_gage.ops.reading import read
from git_gage.ops.reading.read import Opened
from git_gage.ops.sending import progress
from git_gage.ops.trust import door, handoffs, places
from git_gage.ops.trust.door import Action, Admitted
from git_gage.ops.trust.verdicts import Assessment
from git_gage.ops.workspace import Workspace
from git_gage.store.home.places import HERE, WORKTREE, Place
from git_gage.store.repo.checkout import Checkout, needs_working_tree
from git_gage.store.repo.worktree import filters, fit, materialize, plumbing, replay
from git_gage.store.repo.worktree.plumbing import Content

if TYPE_CHECKING:
    from git_gage.store.repo.worktree.patches import Patches
    from git_gage.store.repo.worktree.preparation import Check, State


class Diff(NamedTuple):
    opened: Opened
    steps: list[tuple[Step, list[plumbing.Difference]]]
    patches: Patches | None = None  # None when its contents are withheld


class Applied(NamedTuple):
    assessment: Assessment
    changes: ChangeSet
    worktree: str
    branch: str | None  # None where it went onto the current branch
    outcome: replay.Outcome
    interrupted: str | None = None  # what became of an earlier run that was cut short: "finished" or "undone"
    replayed: replay.Replayed | None = None  # for a new worktree

    @property
    def steering(self) -> list[str]:
        return list(filter(paths.steers, self.changes.paths))

    @property
    def link_command(self) -> str:
        """What stages its proof, where there is a policy to ask for one. `apply` stages nothing by itself."""
        has_policy = os.path.exists(os.path.join(self.worktree, POLICY))
        return names.command("link", short(self.assessment.record.id)) if has_policy else ""

    @property
    def skipped(self) -> int:
        """How many of its commits the branch had already."""
        return self.changes.commits - self.outcome.commits

    @property
    def changed(self) -> bool:
        return bool(self.outcome.commits or self.outcome.uncommitted or self.branch or self.interrupted == "finished")


class Applicable(NamedTuple):
    assessment: Assessment
    changes: ChangeSet
    content: Content


def change_set(admitted: Admitted, hop: int | None = None) -> ChangeSet:
    """The outermost one, unless `hop` chooses."""
    bundle = admitted.bundle
    for each in admitted.hops(hop):
        if each.manifest.changes:
            return each.manifest.changes
    hint = f"To read its items, run: {names.command('open', short(bundle.id))}"
    raise Refused("no_changes", f"{short(bundle.id)} holds no unfinished code", hint)


def diff(ws: Workspace, typed: str, hop: int | None = None) -> Diff:
    """The patches can be read for as long as the workspace is open."""
    from git_gage.store.repo.worktree.patches import Patches

    opened = read.open_handoff(ws, typed, Action.DIFF)
    if opened.bundle is None:
        return Diff(opened, [])
    changes = change_set(Admitted(opened.assessment, opened.bundle), hop)
    checkout, content = needs_working_tree(ws.checkout), opened.bundle.content
    steps = fit.check(checkout, changes, content)
    patches = ws.enter_context(Patches(checkout, steps, content))
    return Diff(opened, list(zip(changes.steps, steps, strict=True)), patches)


def applicable(ws: Workspace, typed: str, hop: int | None = None) -> Applicable:
    """The code, or the refusal that `apply` would give for it. Nothing is written, and no grant is decided on."""
    (assessment, bundle), changes = checked(ws, typed, hop, Action.DIFF)
    return Applicable(assessment, changes, bundle.content)


def checked(ws: Workspace, typed: str, hop: int | None, action: Action) -> tuple[Admitted, ChangeSet]:
    checkout = needs_working_tree(ws.checkout)
    admitted = door.admit(ws, typed, action)
    if action == Action.DIFF:
        handoffs.arrival_of(admitted.assessment.record)  # What I sent can be read, but not applied.
    changes = change_set(admitted, hop)
    filters.check_runs_nothing(checkout, changes.paths)
    fit.check(checkout, changes, admitted.bundle.content)
    return admitted, changes


def landing_check(checkout: Checkout, assessment: Assessment, changes: ChangeSet) -> Check:
    """A merge can change more than the change set lists: what its other side brings, and files that have moved."""

    def check(before: State, after: State) -> None:
        pairs = {(before.head, after.head), (before.files, after.files)}
        changed = sorted({edit.path for pair in pairs for edit, _ in plumbing.between(checkout.git, *pair)})
        filters.check_runs_nothing(checkout, changed)
        if assessment.authority:
            from git_gage.core.delegation import confine

            # A commit that did not travel was never checked, and as an ancestor it would sway later merges.
            holds = checkout.git.is_ancestor
            brings = any(holds(each, after.head) and not holds(each, before.head) for each in changes.needs)
            confine.check_landing(assessment.authority.chain[-1], changed, brings_other_commits=brings)

    return check


def _beside(checkout: Checkout, identifier: str) -> str:
    """Named after the main clone, whichever of its worktrees this is."""
    main, name = os.path.split(checkout.common_dir)
    root = main if name == ".git" else re.sub("-gage-[0-9a-f]{8}$", "", checkout.root or "")
    return f"{root}-gage-{identifier[:8]}"


def _free_branch(checkout: Checkout, identifier: str, gone: Sequence[Place]) -> str:
    """The branch of a deleted worktree may hold commits, so it is left as it is."""
    branch = plain = f"gage/{short(identifier)}"
    number = 1
    while gone and checkout.git.resolve(f"refs/heads/{branch}") and not materialize.is_unfinished(checkout, branch):
        number += 1
        branch = f"{plain}-{number}"
    return branch


def apply(
    ws: Workspace,
    typed: str,
    *,
    folder: str | None = None,
    branch: str | None = None,
    hop: int | None = None,
    instead_of: Sequence[Place] = (),
) -> Applied:
    """`instead_of` are this thread's worktrees that were deleted."""
    checkout = needs_working_tree(ws.checkout)
    (assessment, bundle), changes = checked(ws, typed, hop, Action.APPLY)
    record = assessment.record
    if branch and checkout.git.text("check-ref-format", "--branch", branch, allow=(128,)) != branch:
        raise Usage("bad_branch", f"git does not allow {branch!r} as a branch name", "Choose another.")
    root = os.path.realpath(ws.path(folder) if folder else _beside(checkout, record.id))
    with plumbing.alone(checkout):
        name = branch or _free_branch(checkout, record.id, instead_of)

        def note(git_dir: str) -> None:
            place = Place(record.id, record.thread, WORKTREE, checkout.common_dir, git_dir, root, name)
            places.note_taken(ws, place, new=True)

        replayed = replay.replay(checkout.git, changes, bundle.content)
        materialize.check_room(checkout, replayed, root, name)
        again = any(each.worktree == root for each in instead_of)
        outcome = materialize.in_new_worktree(checkout, replayed, root, name, note, again=again)
    progress.taken(ws, record.id)
    return Applied(assessment, changes, root, name, outcome, replayed=replayed)


def apply_here(ws: Workspace, typed: str, hop: int | None = None) -> Applied:
    from git_gage.store.repo.worktree import merge, transition

    checkout = needs_working_tree(ws.checkout)
    with plumbing.alone(checkout):
        interrupted = transition.recover(checkout)  # First, since the handoff may have expired or been withheld since.
        (assessment, bundle), changes = checked(ws, typed, hop, Action.APPLY_HERE)
        replayed = replay.replay(checkout.git, changes, bundle.content)
        outcome = merge.on_current_branch(checkout, replayed, landing_check(checkout, assessment, changes))
        places.note_taken(ws, places.at(checkout, assessment.record, HERE))
    progress.taken(ws, assessment.record.id)
    return Applied(assessment, changes, checkout.root or "", None, outcome, interrupted)

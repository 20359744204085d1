"""The proof that `take` stages, so that the next commit carries it."""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple

from git_gage.core import trailer
from git_gage.core.ci import proof
from git_gage.core.errors import GageError, Refused, Unavailable, explained
from git_gage.core.ids import short
from git_gage.core.keys import digest
from git_gage.core.paths import fold
from git_gage.core.policy import Policy
from git_gage.ops.ci import link
from git_gage.ops.ci.gates import gate_for
from git_gage.ops.trust import handoffs, repository
from git_gage.ops.workspace import Workspace
from git_gage.store.home.mail import Record
from git_gage.store.home.places import WORKTREE, Place
from git_gage.store.repo import proof_files, taken_work
from git_gage.store.repo.checkout import Checkout, needs_working_tree
from git_gage.store.repo.revisions import Revisions
from git_gage.store.repo.worktree.plumbing import between, operation_under_way
from git_gage.store.repo.worktree.preparation import State
from git_gage.store.repo.worktree.replay import Replayed
from git_gage.store.repo.worktree.reunion import Reunited


class Staged(NamedTuple):
    path: str | None  # None if none was staged
    worktree: str = ""
    under_grant: bool = False
    obstacle: GageError | None = None
    too_own: bool = False  # The policy has paths that want a link from another person.


def stage(ws: Workspace, record: Record, place: Place, code: Reunited | Replayed | None) -> Staged | None:
    """`code` is what has just landed in that place. It gives None where there is nothing to say."""
    try:
        return _stage(ws, record, place, code)
    except (GageError, OSError) as error:  # The handoff is taken all the same.
        return Staged(None, obstacle=explained(error))


def _stage(ws: Workspace, record: Record, place: Place, code: Reunited | Replayed | None) -> Staged | None:
    here = needs_working_tree(ws.checkout)
    there = Checkout(place.git_dir, here.common_dir, place.worktree, here.format)
    with Revisions(here) as revisions:
        mains = revisions.main_branches()
        merged = set().union(*map(revisions.proofs, mains))
        # CI goes by the main branch's policy. The one that came with the sender's code has no say.
        policy = next(filter(None, (_policy_at(revisions, each) for each in mains)), None) or repository.policy_here(ws)
    receiver = handoffs.arrival_of(record).receiver
    if policy is None or not any(map(policy.member, ws.home.identity.public_keys)):
        return None
    # Each of several recipients signs under a name of their own, or their changes would conflict over one file.
    mark = digest("link-mark", *receiver)[: proof.MARK_BYTES] if _is_shared(policy, record) else b""
    unsigned = link.unsigned_proof(ws, record, policy.repository)
    name, data = link.signed(ws, unsigned, mark)
    if name in merged:
        return None
    gate = gate_for(policy, here, *mains)
    if fault := link.fault(gate, data, name, merged=False):
        return Staged(None, obstacle=fault)
    if move := _move(code):
        taken_work.note(here.common_dir, _work(there, record, place, *move))
    if there.git.run("rev-parse", "--verify", "--quiet", f"HEAD:{trailer.proof_path(name)}", allow=(1,)):
        return None
    if operation_under_way(there.git):
        raise Refused(
            "unfinished_merge", "git is in a merge or rebase", f"Afterwards, run: git gage link {short(record.id)}"
        )
    too_own = bool(policy.require and policy.require.from_another) and not gate.is_from_another(unsigned.acceptance)
    return Staged(proof_files.stage(there, name, data), place.worktree, record.delegated, too_own=too_own)


def _move(code: Reunited | Replayed | None) -> tuple[State, State] | None:
    if isinstance(code, Replayed):
        base = code.changes.base
        return (State(base, base, base), State(code.tip, code.tip, code.files)) if base else None
    return code.move if code else None


def _policy_at(revisions: Revisions, commit: str) -> Policy | None:
    with suppress(Unavailable):
        return revisions.policy(commit)
    return None


def _is_shared(policy: Policy, record: Record) -> bool:
    people = {fold(member.name) for member in map(policy.member, record.recipients) if member}
    sender = policy.member(record.signers[0])
    return len(people - {fold(sender.name) if sender else ""}) > 1


def _work(checkout: Checkout, record: Record, place: Place, before: State, after: State) -> taken_work.Work:
    git = checkout.git
    brought = {edit.path for edit, _ in between(git, before.files, after.files)}
    blobs = {edit.path: [edit.old, new] for edit, new in between(git, before.head, after.files) if edit.path in brought}
    branch = "" if place.kind == WORKTREE else place.branch
    commit = "" if after.head == before.head else after.head
    return taken_work.Work(record.id, record.thread, place.git_dir, branch, commit, blobs)

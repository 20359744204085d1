"""Tying a commit to the handoff behind it: the proof file, and the line that names it."""

from __future__ import annotations

import os
from typing import NamedTuple

from git_gage.core import trailer
from git_gage.core.ci import gate_evidence, proof
from git_gage.core.ci.gate import Gate, standing_receipt
from git_gage.core.ci.proof import Proof
from git_gage.core.errors import Refused
from git_gage.core.header import SignedHeader
from git_gage.core.ids import short
from git_gage.ops.ci.gates import gate_for
from git_gage.ops.trust import door, handoffs, repository
from git_gage.ops.trust.door import Action
from git_gage.ops.trust.verdicts import Assessment
from git_gage.ops.workspace import Workspace
from git_gage.store.home.mail import Record
from git_gage.store.repo import amend as amending
from git_gage.store.repo import proof_files, staging, taken_work
from git_gage.store.repo.checkout import needs_working_tree
from git_gage.store.repo.reader import Reader
from git_gage.store.repo.revisions import Revisions


class Linked(NamedTuple):
    id: str
    path: str
    under_grant: bool
    warning: Refused | None  # why the gate would fail it, going by the policy here
    commit: str | None = None  # HEAD, with --amend
    pushed: str | None = None  # the commit that it replaced, if a remote has that one
    again: bool = False  # An earlier change is linked to it.
    on_a_merge: bool = False  # A rebase drops a merge commit, and the proof with it.


class Linkable(NamedTuple):
    assessment: Assessment
    head: str | None  # the commit that would be amended
    pushed: bool


def linkable(ws: Workspace, typed: str, *, amend: bool) -> Linkable:
    """What `link` would work on, or its refusal. Nothing is written."""
    git = needs_working_tree(ws.checkout).git
    repository.needs_policy(ws)
    assessment = door.admit(ws, typed, Action.LINK).assessment
    head = amending.amendable(git) if amend else None
    return Linkable(assessment, head, bool(head and amending.is_pushed(git, head)))


def link(ws: Workspace, typed: str, *, amend: bool, again: bool = False) -> Linked:
    """A proof counts for one change. So where one is merged already, or with `again`, this signs a further link."""
    record, checkout = handoffs.find(ws, typed), needs_working_tree(ws.checkout)
    git, gate = checkout.git, gate_for(repository.needs_policy(ws), checkout)
    unsigned = unsigned_proof(ws, record, gate.policy.repository)
    head = amending.amendable(git) if amend else None
    with Revisions(checkout) as revisions:
        mains = revisions.main_branches()
        spent = set().union(*map(revisions.proofs, mains), revisions.dropped_proofs(*mains) if mains else ())
        message = next(revisions.messages("--max-count=1", head)).text if head else ""
        is_merge = bool(head and revisions.parents(head)[1:])
    name, data, warning = _chosen(ws, gate, unsigned, spent, again)
    path = proof_files.stage(checkout, name, data)
    linked = Linked(
        record.id, path, record.delegated, warning, head, again=record.id in trailer.by_id(spent), on_a_merge=is_merge
    )
    wanted = trailer.appended(message, record.id)
    if head is None or (wanted == message and not git.run("diff-index", "--cached", "--name-only", head, "--", path)):
        return linked
    pushed = head if amending.is_pushed(git, head) else None
    return linked._replace(commit=amending.amend(git, path, wanted), pushed=pushed)


def _chosen(
    ws: Workspace, gate: Gate, unsigned: Proof, spent: set[str], again: bool
) -> tuple[str, bytes, Refused | None]:
    """The proof's name and bytes, and why the gate would fail it."""
    identifier = unsigned.acceptance.id
    held = {} if again else proof_files.held(needs_working_tree(ws.checkout), identifier)
    # Another recipient may have linked it, and a proof that is merged must not change.
    good = [(name, proof.plain(data), None) for name, data in held.items() if not fault(gate, data, name, merged=True)]
    if kept := [each for each in good if each[0] not in spent]:
        return kept[0]
    if failing := [name for name in held if name not in spent]:
        mark = bytes.fromhex(failing[0].partition(".")[2])
    else:
        mark = os.urandom(proof.MARK_BYTES) if again or identifier in trailer.by_id(spent) else b""
    name, data = signed(ws, unsigned, mark)
    warning = fault(gate, data, name, merged=False)
    return good[0] if warning and good else (name, data, warning)


def drop(ws: Workspace, typed: str) -> tuple[str, list[str]]:
    """Take back what `take` or `link` staged, and what `pre-push` remembers of it. Gives the id, and the paths."""
    checkout = needs_working_tree(ws.checkout)
    # The home may have forgotten a handoff that `pre-push` still names.
    named = [each.id for each in taken_work.noted(checkout.common_dir) if short(each.id) == typed]
    identifier = named[0] if named else handoffs.find(ws, typed).id
    taken_work.forget(checkout.common_dir, identifier)
    return identifier, proof_files.unstage(checkout, identifier)


def unsigned_proof(ws: Workspace, record: Record, repository_id: str) -> Proof:
    bundle, arrival = door.admit(ws, record.id, Action.LINK).bundle, handoffs.arrival_of(record)
    chain = staging.receipts(Reader(ws.store_path), staging.ref_name(arrival.receiver, record.thread))
    receipt = standing_receipt(each for each in chain if each.bundle == record.id)
    assert receipt
    acceptance = proof.acceptance([SignedHeader(hop.commit, hop.header) for hop in bundle.hops], receipt)
    extras = gate_evidence.of_bundle(bundle, acceptance, arrival.time).blocks if record.delegated else ()
    return Proof(acceptance, repository_id, extras)


def signed(ws: Workspace, unsigned: Proof, mark: bytes) -> tuple[str, bytes]:
    """The file's name and bytes."""
    marked = unsigned._replace(extras=(*unsigned.extras, (proof.MARK, mark))) if mark else unsigned
    data = proof.sign(ws.home.identity.secret_for(unsigned.acceptance.receipt.receiver), marked)
    if len(data) > proof.MAX_BYTES:
        message = f"under a grant a proof lists every path, and this one would be over {proof.MAX_BYTES:,} bytes"
        raise Refused("over_limit", message, "Have the work sent in smaller parts.")
    return marked.name, data


def fault(gate: Gate, data: bytes, name: str, *, merged: bool) -> Refused | None:
    try:
        gate.check_proof(proof.read(data, name), merged=merged)
    except Refused as refusal:
        return refusal
    return None

"""Deciding on a bundle that carries a proof: at arrival, at accept and at apply. Each decision is signed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from git_gage.core.changeset import ABSENT, ChangeSet
from git_gage.core.delegation import confine, terms
from git_gage.core.delegation.challenge import challenge
from git_gage.core.delegation.confine import Action
from git_gage.core.delegation.evidence import APPLY, ARRIVAL, Presented
from git_gage.core.delegation.faults import NEEDS_RATIFY, fault
from git_gage.core.delegation.terms import Chain
from git_gage.core.errors import Refused, Unavailable
from git_gage.core.ids import short
from git_gage.core.keys import PublicKey
from git_gage.core.policy import State
from git_gage.core.verify import Bundle
from git_gage.ops.trust import authority, handoffs, repository, verdicts
from git_gage.ops.trust.verdicts import Assessment
from git_gage.ops.workspace import Workspace
from git_gage.store.home.delegation.decisions import ArrivalCheck, Decisions, Row
from git_gage.store.home.delegation.grants import Grants
from git_gage.store.home.delegation.revocations import Revocations
from git_gage.store.home.mail import Record
from git_gage.store.repo.checkout import Checkout, needs_working_tree

if TYPE_CHECKING:
    from git_gage.core.delegation.presentation import Checked


def on_arrival(ws: Workspace, record: Record, bundle: Bundle) -> None:
    """Call it inside the arrival's transaction."""
    Decisions(ws.home.db).spend(challenge(bundle.header, handoffs.arrival_of(record).receiver), bundle.id)
    try:
        _present(ws, record, bundle, *authority.examine(ws, record, bundle))
    except Unavailable as error:
        if error.code != NEEDS_RATIFY:
            raise


def _present(ws: Workspace, record: Record, bundle: Bundle, checked: Checked, action: Action) -> None:
    arrival = handoffs.arrival_of(record)
    authority.remember(ws, checked.chain)
    Decisions(ws.home.db).present(
        Presented(bundle.id, bundle.commit.raw, arrival.receiver, arrival.time, action),
        ArrivalCheck(checked.fault, checked.chain[-1].id if checked.chain else None, action),
        (checked.decoded and bundle.proof_for(arrival.receiver)) or b"",
    )
    _sign(ws, record, bundle, checked, ARRIVAL, verdicts.assess(ws, record).withheld)


def _sign(ws: Workspace, record: Record, bundle: Bundle, checked: Checked, stage: str, refusal: Refused | None) -> None:
    from git_gage.core.delegation import signed_decisions
    from git_gage.core.delegation.signing import Signer

    arrival, decisions, code = handoffs.arrival_of(record), Decisions(ws.home.db), refusal.code if refusal else ""
    said = signed_decisions.statement(
        checked, bundle.header.authority[bundle.header.recipients.index(arrival.receiver)], code
    )
    count, previous = decisions.head()
    signer = Signer(ws.home.identity.secret_for(arrival.receiver))
    receipt, own = signed_decisions.sign(signer, said, previous, max(ws.now, arrival.time))
    decisions.add(Row(count + 1, bundle.id, stage, Revocations(ws.home.db).last(), own, receipt))
    ws.log("refused" if code else "allowed", id=bundle.id, stage=stage, reason=code or None, receipt=own)


def check_needs_no_grant(ws: Workspace, record: Record) -> None:
    """A grant would confine nothing if its holder could leave out --grant, or replace their key first."""
    for signer in set(record.signers).difference(ws.home.identity.public_keys):
        contact = ws.home.contacts.holding(signer)
        keys = [each.key for each in ws.home.contacts.keys_of(contact)] if contact else [signer]
        granted = {grant.repository_name for key in keys for grant in Grants(ws.home.db).made_to(key)}
        if granted and _confined_here(ws, granted, keys):
            raise Refused(
                "needs_grant",
                f"{short(record.id)} came without a grant, from a key that works in this repository only under one",
                "Have it sent with --grant. To trust that key with all of the repository: `git gage policy add NAME`.",
            )


def _confined_here(ws: Workspace, repositories: set[str], keys: list[PublicKey]) -> bool:
    """Whether this is one of those repositories, and its policy does not trust the person outright."""
    if here := repository.policy_here(ws) or repository.latest_policy(ws):
        members = filter(None, map(here.member, keys))
        return here.repository in repositories and not any(member.state == State.ACTIVE for member in members)
    known = filter(None, map(Grants(ws.home.db).landmarks, repositories))
    return any(not (ws.landmarks and ws.landmarks.elsewhere(hints)) for hints in known)


def decide(ws: Workspace, record: Record, bundle: Bundle, stage: str, *, onto_head: bool) -> Assessment:
    """Check the proof again, and this time against this repository. A refusal is returned, so that its record stays."""
    here = repository.learn(ws)
    try:
        with ws.home.db.transaction():
            checked, action = authority.examine(ws, record, bundle)
            if Decisions(ws.home.db).arrival_check(record.id) is None:
                _present(ws, record, bundle, checked, action)
            assessment = verdicts.assess(ws, record)
            try:
                if checked.fault:
                    raise fault(checked.fault)
                if not assessment.withheld:
                    terms.check_served(checked.chain, here)
                if not assessment.withheld and stage == APPLY and bundle.manifest.changes:
                    _check_tree(needs_working_tree(ws.checkout), checked.chain, bundle.manifest.changes, onto_head)
            except Refused as refusal:
                assessment = assessment._replace(withheld=authority.withholding(record, refusal.code), authority=None)
            _sign(ws, record, bundle, checked, stage, assessment.withheld)
    except Unavailable as error:
        if error.code != NEEDS_RATIFY:
            raise
        return verdicts.assess(ws, record)._replace(withheld=authority.withholding(record, NEEDS_RATIFY))
    return assessment


def _check_tree(checkout: Checkout, chain: Chain, changes: ChangeSet, onto_head: bool) -> None:
    """What only the repository can show. A missing base is left for `apply` to report."""
    from git_gage.store.repo.worktree import unmerged

    git = checkout.git
    base, head = git.resolve(changes.base) if changes.base else None, git.resolve("HEAD")
    # A merge is listed against one side only, so it could take back unlisted what the other side has.
    others = [commit for commit in changes.needs if commit != changes.base and git.resolve(commit)]
    if base == (changes.base or None) and not all(base and git.is_ancestor(commit, base) for commit in others):
        raise fault("unsafe_change")
    # Onto HEAD only its own steps go, but a new branch holds the base too, which the sender chose.
    if base and not onto_head:
        brought = unmerged.brought_by(checkout, base)
        if not any(confine.covers_unmerged(chain[-1], edits) for edits in brought):
            raise fault("unmerged_base")

    def files(commit: str | None) -> set[str]:
        if not commit:
            return set()
        listing = git.text("ls-tree", "-r", "-z", "--name-only", "--full-tree", commit, "--", chain[-1].path[1:] or ".")
        return set(listing.split("\0")[:-1])

    at_base, at_head = files(base), files(head)
    if confine.collides_with((edit.path for edit in changes.edits if edit.mode != ABSENT), at_base | at_head):
        raise fault("unsafe_change")
    if base and head:
        # A cherry-pick, or a later merge, follows renames since this commit.
        since = at_base if onto_head else files(git.text("merge-base", base, head, allow=(1,)))
        if not (since - at_head).isdisjoint(changes.paths):
            raise fault("moved_file")

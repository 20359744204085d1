"""What a sender reviews before a handoff leaves, the same for a draft and for one that was signed earlier."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from git_gage.core.keys import PublicKey
from git_gage.core.manifest import Item, Manifest
from git_gage.core.objects import Object
from git_gage.ops.sending import never_send, send, waivers
from git_gage.ops.sending.draft import Draft
from git_gage.ops.sending.screen import Screen
from git_gage.ops.trust import directory, door, policy_marks, sealing
from git_gage.ops.trust.door import Action
from git_gage.ops.workspace import Workspace
from git_gage.store.home import remarks
from git_gage.store.home.contacts import Contact
from git_gage.store.home.mail import Record
from git_gage.store.home.remarks import Remarks
from git_gage.store.repo.worktree.selection import Selection

if TYPE_CHECKING:
    from git_gage.core.verify import Hop
    from git_gage.ops.trust.authority import Authority


class Outgoing(NamedTuple):
    to: Sequence[Contact]
    manifest: Manifest
    content: Callable[[Item], Object]
    forwarded: Sequence[Hop]
    expires: int | None  # the earliest of any hop
    now: int
    remarks: Remarks
    authority: Authority | None = None
    marked: Mapping[PublicKey, str] = {}  # recipients whom this repository's policy has retired
    not_yet_hybrid: Sequence[str] = ()
    unwelcome: str = ""  # why its recipients will not read it


def _unwelcome(ws: Workspace, to: Sequence[Contact]) -> str:
    if removal := directory.my_removal(ws):
        return f"{removal.message.capitalize()}."
    team = next((each.team for each in to if each.in_a_former_team), "")
    return team and f"You are no longer in {team}, so its members withhold your mail."


def of_draft(ws: Workspace, draft: Draft) -> Outgoing:
    hops = draft.inner.hops if draft.inner else ()
    ends = [draft.ttl and ws.now + draft.ttl, *(hop.header.expires for hop in hops)]
    return Outgoing(
        to=draft.recipients,
        manifest=draft.manifest,
        content=lambda item: draft.contents[item.sha256],
        forwarded=hops,
        expires=min(filter(None, ends), default=None),
        now=ws.now,
        remarks=draft.remarks,
        authority=draft.authority,
        marked=policy_marks.marked(ws, (each.key for each in draft.recipients)),
        not_yet_hybrid=sealing.not_yet_hybrid(ws, draft.recipients),
        unwelcome=_unwelcome(ws, draft.recipients),
    )


def record(ws: Workspace, draft: Draft, *, approved: bool = False) -> send.Signed:
    """Sign it, and only then keep its remarks and remember its waivers."""
    signed = send.record(ws, draft, approved=approved)
    if any(draft.remarks) or _new_files(draft.manifest):
        with ws.home.db.transaction():
            remarks.save(ws.home.db, signed.id, draft.remarks)
            waivers.remember(ws, draft.remarks.waived)
    return signed


def _new_files(listing: Manifest) -> list[str]:
    steps = listing.changes.steps if listing.changes else ()
    return [edit.path for step in steps if not step.commit for edit in step.edits if edit.action == "new"]


def of_signed(ws: Workspace, signed: Record, to: Sequence[Contact]) -> Outgoing:
    """A team's rules are checked again, as one may be newer than the signature."""
    bundle = door.admit(ws, signed.id, Action.DELIVER).bundle
    if not bundle.manifest.is_notice and any(rules := never_send.rules(ws)):
        screen = Screen(ws, rules, Selection(ws.cwd, None), (), {})
        screen.read_signed(bundle)
        screen.conclude(rules_only=True)
    # With no remarks kept, any new file may have been untracked.
    kept = remarks.load(ws.home.db, signed.id) or Remarks(untracked=_new_files(bundle.manifest))
    expires = min(filter(None, (hop.header.expires for hop in bundle.hops)), default=None)
    return Outgoing(
        to,
        bundle.manifest,
        bundle.content,
        bundle.hops[1:],
        expires,
        ws.now,
        kept,
        marked=policy_marks.marked(ws, (each.key for each in to)),
        not_yet_hybrid=sealing.not_yet_hybrid(ws, to),
        unwelcome=_unwelcome(ws, to),
    )

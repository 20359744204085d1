"""From what the user asked to send to a scanned and checked bundle, still unsigned and stored nowhere."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from git_gage.core import limits, paths
from git_gage.core.errors import Refused, Usage
from git_gage.core.manifest import TRANSCRIPT, Hints, Manifest
from git_gage.core.objects import Object
from git_gage.core.verify import Bundle
from git_gage.ops.sending import never_send, origin
from git_gage.ops.sending.gather import Source, gather, locate
from git_gage.ops.sending.screen import Screen
from git_gage.ops.trust import directory
from git_gage.ops.workspace import Workspace
from git_gage.store.home.contacts import Contact
from git_gage.store.home.mail import Record
from git_gage.store.home.remarks import Remarks
from git_gage.store.home.spool import Spool
from git_gage.store.repo.checkout import Checkout, needs_working_tree
from git_gage.store.repo.worktree.selection import Selection

if TYPE_CHECKING:
    from git_gage.core.build import Prover
    from git_gage.ops.trust.authority import Authority

_NOTES = ("prompt", "decision")  # They are about the code, and no part of it.


class Request(NamedTuple):
    to: Sequence[str] = ()
    subject: str | None = None
    sources: Sequence[Source] = ()
    type: str | None = None
    wip: bool = False
    base: str | None = None
    agent: str = ""
    model: str = ""
    context: str | None = None
    ttl: int | None = None
    allow_secrets: Sequence[str] = ()
    inside_only: bool = False  # refuse files outside the repository
    grant: str | None = None
    only: Sequence[str] = ()
    exclude: Sequence[str] = ()
    transcript: str | None = None  # an id or a file; empty for the current or latest one
    since: str | None = None
    caller: tuple[str, Mapping[str, object]] = ("", {})  # over MCP, the host's name and what it says of the call


class Draft(NamedTuple):
    recipients: list[Contact]
    manifest: Manifest
    contents: dict[str, Object]
    ttl: int | None = None
    reply_to: Record | None = None
    inner: Bundle | None = None
    prover: Prover | None = None
    remarks: Remarks = Remarks()
    authority: Authority | None = None
    origin: Checkout | None = None  # the working tree that its code is from


def message(text: str) -> Source:
    return Source("prompt", "message.md", paths.to_bytes(text if text.endswith("\n") else text + "\n"))


def prepare(
    ws: Workspace,
    request: Request,
    *,
    recipients: list[Contact] | None = None,
    reply_to: Record | None = None,
    inner: Bundle | None = None,
) -> Draft:
    recipients = recipients or directory.recipients(ws, request.to)
    wip = request.wip or request.base is not None
    if not recipients:
        raise Usage("usage", "there is nobody to send it to", "Add --to NAME. `git gage contacts` lists the names.")
    if not (request.subject or "").strip():
        raise Usage("usage", "a handoff needs a subject", "Add --subject 'what it is about'.")
    if request.since is not None and request.transcript is None:
        raise Usage("usage", "--since is about the conversation", "Add --transcript. For code, use --base.")
    if len(recipients) > limits.RECIPIENTS:
        message = f"that is {len(recipients):,} devices, over the limit of {limits.RECIPIENTS} recipients in one send"
        raise Refused("over_limit", message, "Send it to fewer people at a time, or to a group.")

    source = origin.of_reply(ws, reply_to) if wip and reply_to else ws
    rules = never_send.rules(ws) if source is ws else never_send.rules(ws).joined(never_send.rules(source))
    named_paths = (locate(ws, each.path) for each in request.sources if each.data is None and each.path != "-")
    rules = rules.joined(never_send.of_other_repositories(ws, named_paths))
    selection = Selection(ws.cwd, ws.checkout.root if ws.checkout else None, request.only, request.exclude)
    spool = Spool(ws.home.quarantine.packs, rules.strings)
    ws.callback(spool.close)
    sources, talk = list(request.sources), None
    if request.transcript is not None:
        from git_gage.ops.sending import transcript

        talk = transcript.take(
            ws,
            request.transcript,
            request.since,
            request.caller,
            rules.strings,
            inside_only=request.inside_only,
            answered=reply_to,
        )
        sources.append(Source(TRANSCRIPT, transcript.NAME, talk.document))
    items, origins, untracked, left_out = gather(ws, sources, spool, selection, inside_only=request.inside_only)
    if talk and request.transcript and os.path.exists(named_file := ws.path(request.transcript)):
        origins[transcript.NAME] = locate(ws, named_file)  # A team's rules on paths hold for it too.
    captured = None
    if wip:
        from git_gage.store.repo.worktree.capture import capture

        # Only a later release than 0.1.0 says what its device is called, and only such a one reads a branch's name.
        named = all(each.label for each in recipients) and not request.grant
        notes = {each.path: origins[each.path] for each in items if each.kind in _NOTES and each.path in origins}
        checkout = needs_working_tree(source.checkout)
        notes |= {os.path.relpath(talk.location, checkout.root): talk.location} if talk else {}  # Or it would go whole.
        thread = [each.id for each in ws.home.mail.thread(reply_to.thread)] if reply_to else []
        captured = capture(checkout, request.base, spool, selection, set(notes.values()), named=named, thread=thread)
        untracked, left_out = list(dict.fromkeys(untracked + captured.untracked)), captured.left_out + left_out
        if not captured.changes.steps and not notes.keys().isdisjoint(dict(captured.left_out)):
            captured = None  # All that is new goes as a note.
        if source is not ws:
            left_out.insert(0, ("this working tree", f"the code is from {source.cwd}, where you took the handoff"))
    selection.check_all_matched()
    skipped = "".join(f" ({name} stays: {why})" for name, why in left_out[:1])
    if captured and not captured.changes.steps:
        hint = "To send commits that are pushed, or that no remote marks the start of, name an earlier --base."
        raise Refused("nothing_to_send", f"--wip found no unpushed commit or uncommitted change to send{skipped}", hint)
    if not (items or captured or inner):
        hint = "Add --text, --prompt, --decision, --file, --memory, --transcript or --wip."
        raise Usage("nothing_to_send", f"there is nothing to send{skipped}", hint)

    hints = source.landmarks.hints() if source.landmarks else Hints()
    if captured and reply_to:
        hints = hints._replace(commits=(*hints.commits, origin.lineage(source, reply_to, captured.left_out).hint))
    listing = Manifest(
        request.type or "handoff",
        subject=request.subject or "",
        handle=ws.home.identity.handle,
        agent=request.agent,
        model=request.model,
        context=request.context or "",
        hints=hints,
        items=items,
        changes=captured.changes if captured else None,
    )
    if listing.transcript:
        spool.scanned[listing.transcript.sha256] = []  # Its words were scanned and masked before they became JSON.
    screen = Screen(ws, rules, selection, request.allow_secrets, spool.scanned)
    screen.read(listing, lambda entry: spool.blobs[entry.sha256], captured.commits if captured else (), origins)
    if inner:
        screen.read_signed(inner)
    _check(listing)
    remarks = Remarks(untracked, left_out, screen.conclude(), selection.idle_exclude, talk.account if talk else None)
    draft = Draft(
        recipients, listing, spool.blobs, request.ttl, reply_to, inner, remarks=remarks, origin=source.checkout
    )
    if request.grant is not None:
        if inner:
            raise Usage("usage", "a grant never passes through a forward", "Leave out --grant.")
        from git_gage.ops.sending import under_grant

        prover, authority = under_grant.prepare(ws, listing, request.grant)
        draft = draft._replace(prover=prover, authority=authority)
    return draft


def _check(listing: Manifest) -> None:
    try:
        listing.check()
    except paths.BadPath as bad:
        hint = "Rename it, or leave it out with --exclude."
        raise Refused(bad.code, f"the path {bad.path} {bad.reason}", hint) from None

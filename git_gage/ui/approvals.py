"""Drafts: writing a reply, seeing all that would leave, and the yes that lets it go."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from starlette.responses import Response

from git_gage.core.errors import GageError, Refused
from git_gage.core.ids import short
from git_gage.ops.reading import read
from git_gage.ops.receiving import forget
from git_gage.ops.receiving.collect import collect
from git_gage.ops.sending import conversation, deliver, review
from git_gage.ops.sending import draft as drafting
from git_gage.ops.sending.review import Outgoing
from git_gage.ops.trust import handoffs, places, verdicts
from git_gage.ops.trust.parties import party
from git_gage.render import preview, short_preview, text, transcript_preview
from git_gage.store.home.agenda import DRAFTS
from git_gage.store.home.contacts import Contact
from git_gage.store.home.mail import Record
from git_gage.store.home.outbox import QUEUED
from git_gage.ui import contents, deciding, inbox, paging, wording
from git_gage.ui.visit import Visit, stale


class Entry(NamedTuple):
    kind: str
    path: str
    remark: str


def drafts(visit: Visit) -> Response:
    return visit.show("approvals", page=inbox.page_of(visit, DRAFTS))


def _leaving(outgoing: Outgoing) -> list[Entry]:
    rows: list[Entry] = []
    for number, listing in enumerate((outgoing.manifest, *(hop.manifest for hop in outgoing.forwarded))):
        passed_on = "forwarded " * bool(number)
        rows += (Entry(passed_on + item.kind, item.path, text.size(item.size)) for item in listing.items)
        for commit, edits in listing.changes.steps if listing.changes else ():
            if commit:
                rows.append(Entry(f"{passed_on}commit", text.capped(commit.message.partition("\n")[0]), ""))
            rows += (Entry(edit.action, edit.path, text.size(edit.size) if edit.sha256 else "") for edit in edits)
    return rows


def _to_check(outgoing: Outgoing) -> dict[str, tuple[str, list[Entry]]]:
    """Likely accidents, by the name of each list in the address."""
    remarks = outgoing.remarks
    sizes = {entry.path: entry.size for entry in outgoing.manifest.contents}
    return {
        "untracked": (
            "Untracked files that go",
            [Entry("", path, text.size(sizes.get(path, 0))) for path in remarks.untracked],
        ),
        "waived": ("Secrets that go, by your waiver", [Entry("", each.where, each.what) for each in remarks.waived]),
        "large": (
            "Large files that go",
            [Entry("", path, text.size(size)) for path, size in preview.large(outgoing).items()],
        ),
        "idle": ("Exclusions that matched nothing", [Entry("", each, "") for each in remarks.idle_excludes]),
    }


def _warnings(outgoing: Outgoing) -> Iterator[str]:
    for each in (each for each in outgoing.to if each.key in outgoing.marked):
        yield f"This repository's policy marks a key of {each.name} as {outgoing.marked[each.key].upper()}."
    yield from preview.cautions(outgoing)


def reviewed(visit: Visit, record: Record, to: Sequence[Contact]) -> dict[str, object]:
    """What the template `review` takes."""
    outgoing = review.of_signed(visit.ws, record, to)
    opened = read.open_handoff(visit.ws, record.id)
    account = outgoing.remarks.transcript
    stays = [Entry("", path, why) for path, why in outgoing.remarks.left_out]
    return {
        "mail": opened.assessment.shown(),
        "outgoing": outgoing,
        "recipients": short_preview.recipients(to),
        "odd": preview.to_check(outgoing),
        "warnings": list(_warnings(outgoing)),
        "told": list(filter(None, transcript_preview.rows(account)))[1:] if account else [],
        "expiry": preview.expiry(outgoing),
        "place": deciding.place(visit.ws),
        "to_check": [
            (name, title, len(rows), paging.of_rows(rows, visit.number(name)))
            for name, (title, rows) in _to_check(outgoing).items()
            if rows
        ],
        "leaving": paging.of_rows(_leaving(outgoing), visit.number("leaving")),
        "staying": paging.of_rows(stays, visit.number("staying")),
        "contents": contents.of(visit, opened),
    }


def _deliver(visit: Visit, record: Record, to: Sequence[Contact]) -> Response:
    ws = visit.ws
    collect(ws)  # The page may have stood for a while.
    now = handoffs.find(ws, record.id)
    if now.state != record.state or deliver.addressees(ws, now) != to:
        raise stale("it has been sent since you were shown it, or a recipient's standing has changed")
    said, outcomes = [], deliver.deliver(ws, record.id, to)
    for name, delivery, error in outcomes:
        if error:
            next_step = "It waits in the outbox, and is tried again." if delivery.state == QUEUED else error.hint
            said += [text.line(f"It did not reach {name}: ", text.cause(error)), next_step]
        else:
            said.append(f"Delivered to {name}.")
    for notice, contact in deliver.untold_of_my_key(ws, to):
        said.append(f"{contact.name} does not know your new key. Run: `git gage push {short(notice)} --yes`")
    tone = "bad" if any(each.error for each in outcomes) else "good"
    return visit.go(f"/handoffs/{short(record.id)}", *dict.fromkeys(said), tone=tone)


def _discard(visit: Visit, record: Record) -> Response:
    plan = forget.plan(visit.ws, record.id)
    if [(each.id, each.state) for each in plan.records] != [(record.id, "draft")]:
        raise stale("it is no longer a draft")
    forget.forget(visit.ws, plan)
    return visit.go("/approvals", "The draft is deleted. Nothing left this machine.")


def draft(visit: Visit) -> Response:
    record, _ = deliver.find_sent(visit.ws, visit.handoff().id)
    if not (to := deliver.addressees(visit.ws, record)):
        raise Refused("nothing_to_send", f"every recipient has {short(record.id)}")

    def act(visit: Visit) -> Response:
        if visit.form.get("answer") == "yes":
            return _deliver(visit, record, to)
        if visit.form.get("answer") == "discard":
            return _discard(visit, record)
        return visit.go("/approvals", "Nothing was sent.", tone="note")

    return visit.show("review", **reviewed(visit, record, to), approval=visit.approval(act), asked=False)


def _reply_form(visit: Visit, record: Record, failure: GageError | None = None) -> Response:
    def act(visit: Visit) -> Response:
        words = visit.form.get("text", "").replace("\r\n", "\n")
        request = drafting.Request(sources=[drafting.message(words)] if words.strip() else [], wip="wip" in visit.form)
        try:
            if not (request.sources or request.wip):
                raise Refused("nothing_to_send", "there is nothing to send", "Write a message, or add your code.")
            collect(visit.ws)
            prepared = conversation.reply(visit.ws, record.id, request, everyone="all" in visit.form)
            return visit.go(f"/approvals/{short(review.record(visit.ws, prepared).id)}")
        except GageError as error:
            return _reply_form(visit, record, error)  # with what they typed

    ws = visit.ws
    taken = places.applied(ws, record)
    return visit.show(
        "reply",
        422 if failure else 200,
        mail=verdicts.assess(ws, record),
        to=[party(ws, key) for key in (record.signers[:1] if record.arrival else record.recipients)],
        code_from=wording.folder(taken.worktree) if taken else ws.checkout and deciding.place(ws),
        failure=failure and (text.cause(failure), failure.hint),
        typed=text.Shown(visit.form.get("text", "")),
        approval=visit.approval(act),
    )


def reply(visit: Visit) -> Response:
    return _reply_form(visit, visit.handoff())

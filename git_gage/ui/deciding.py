"""Accept, take, reject and close. Each acts on what its page showed, or not at all."""

from __future__ import annotations

from collections.abc import Iterable

from starlette.responses import Response

from git_gage.core.errors import Refused
from git_gage.core.ids import short
from git_gage.ops.reading.read import Opened
from git_gage.ops.receiving import accept
from git_gage.ops.receiving import close as closing
from git_gage.ops.receiving import reject as rejecting
from git_gage.ops.receiving import take as taking
from git_gage.ops.trust import handoffs, outline, verdicts
from git_gage.ops.trust.outline import Inspected
from git_gage.ops.trust.verdicts import Assessment
from git_gage.ops.workspace import Workspace
from git_gage.render import closing as closing_words
from git_gage.render import taking as taking_words
from git_gage.render import text
from git_gage.ui import trust, wording
from git_gage.ui.visit import Screen, Visit, stale

_MOST_NAMED = 20


def place(ws: Workspace) -> str:
    if ws.checkout is None:
        return "your gage home, outside any repository"
    return wording.folder(ws.checkout.root or ws.checkout.common_dir)


def _path(mail: Assessment) -> str:
    return f"/handoffs/{short(mail.record.id)}"


def _check_unchanged(ws: Workspace, shown: Assessment) -> None:
    now = verdicts.assess(ws, handoffs.find(ws, shown.record.id))
    if now.parties != shown.parties:
        raise stale("the verdict has changed since you were shown it")
    if now.record.state != shown.record.state:
        raise stale(f"it has been {now.record.state} since you were shown it")


def _ask(
    visit: Visit, seen: Opened | Inspected, deed: str, act: Screen, effects: Iterable[str], **more: object
) -> Response:
    return visit.show(
        "confirm",
        mail=seen.assessment,
        trust=trust.of(seen),
        sealed=trust.outline(seen),
        deed=deed,
        effects=list(filter(None, effects)),
        approval=visit.approval(act),
        back=visit.root + _path(seen.assessment),
        **{"other": None, **more},
    )


def accepting(mail: Assessment) -> Screen:
    def act(visit: Visit) -> Response:
        with visit.ws.home.db.transaction():
            _check_unchanged(visit.ws, mail)
            try:
                accept.accept(visit.ws, [mail.record.id])
            except Refused as refusal:  # Raising it would roll back the signed record of a refused grant.
                return visit.go(_path(mail), wording.sentence(text.cause(refusal)), refusal.hint, tone="bad")
        return visit.go(_path(mail), f"Accepted into {place(visit.ws)}. Your files are not touched.")

    return act


def _taken(visit: Visit, done: taking.Taken) -> Response:
    said = ["Taken."]
    if landed := done.landed:
        said += (*taking_words.outcome(landed), *(f"In conflict: {path}" for path in done.conflicts[:_MOST_NAMED]))
        if landed.unfiltered:
            said.append(
                f"{text.count(len(landed.unfiltered), 'file')} came as git stores them: a filter could not run."
            )
    said += taking_words.proof(done)
    return visit.go(_path(done.opened.assessment), *said, tone="warn" if done.conflicts else "good")


def take(visit: Visit) -> Response:
    record, here = visit.handoff(), "here" in visit.query
    offer = taking.offer(visit.ws, record.id, here=here)
    mail = offer.found.assessment.shown()

    def act(visit: Visit) -> Response:
        _check_unchanged(visit.ws, mail)
        again = taking.offer(visit.ws, record.id, here=here)
        if again.into != offer.into or (here and _branch(visit.ws) != branch):
            raise stale("its code would now go somewhere else than you were shown")
        return _taken(visit, taking.take(visit.ws, offer))

    branch = _branch(visit.ws) if here else ""
    effects = (
        f"It is accepted into {place(visit.ws)}, where your agent can read it.",
        taking_words.destination(offer),
        taking_words.publicity(offer),
        branch and f"The branch is {branch}.",
    )
    other = ("Use a worktree instead", "?") if here else ("Merge it into my branch instead", "?here=1")
    return _ask(visit, offer.found, "Take", act, effects, other=other if offer.found.has_code else None)


def _branch(ws: Workspace) -> str:
    return ws.checkout.git.branch() if ws.checkout else ""


def reject(visit: Visit) -> Response:
    (record,) = rejecting.rejectable(visit.ws, [visit.handoff().id])
    found = outline.inspect(visit.ws, record.id)

    def act(visit: Visit) -> Response:
        _check_unchanged(visit.ws, found.assessment)
        rejecting.reject(visit.ws, [record.id])
        return visit.go("/", f"Rejected {short(record.id)}. It is deleted.")

    effects = ("It is deleted unread, and cannot be delivered again.", "A verified sender sees that you rejected it.")
    return _ask(visit, found, "Reject", act, effects)


def close(visit: Visit) -> Response:
    record = visit.handoff()
    plan = closing.plan(visit.ws, record.id)

    def act(visit: Visit) -> Response:
        _check_unchanged(visit.ws, plan.named)
        done = closing.close(visit.ws, plan)
        first, *rest = *closing_words.outcome(plan, done), *closing_words.remarks(plan, done)
        return visit.go("/", wording.sentence(first), *_sentences(rest), tone="warn" if done.kept else "good")

    effects = (line for line in closing_words.intent(plan) if not line.startswith("Subject:"))  # That is in the frame.
    return _ask(visit, Opened(plan.named), "Close", act, _sentences(effects))


def _sentences(lines: Iterable[str]) -> list[str]:
    """Some were broken to fit a terminal."""
    joined: list[str] = []
    for line in lines:
        if joined and line.startswith(("and ", "once ")):
            joined[-1] += f" {line}"
        else:
            joined.append(line)
    return joined

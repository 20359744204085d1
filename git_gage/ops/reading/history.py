"""Threads, what I sent, and search."""

from __future__ import annotations

import codecs
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from git_gage.core.errors import Refused, Usage
from git_gage.core.paths import fold
from git_gage.ops.reading import inbox
from git_gage.ops.trust import handoffs, outline, verdicts
from git_gage.ops.trust.parties import Party, party
from git_gage.ops.trust.verdicts import Assessment
from git_gage.ops.workspace import Workspace
from git_gage.store.home.mail import Record
from git_gage.store.home.outbox import Delivery

if TYPE_CHECKING:
    from git_gage.core.objects import Object
    from git_gage.core.verify import Bundle


class Node(NamedTuple):
    assessment: Assessment
    parent: str | None  # the bundle that it answers, if I hold that
    depth: int


class SentBundle(NamedTuple):
    assessment: Assessment
    recipients: list[tuple[Party, Delivery | None]]


def log(ws: Workspace, typed: str | None, limit: int = 20) -> list[list[Node]]:
    """One bundle's thread, or the latest threads. Each is listed depth first."""
    threads = [handoffs.find(ws, typed).thread] if typed is not None else ws.home.mail.latest_threads(limit)
    return [list(_tree(ws, ws.home.mail.thread(thread))) for thread in threads]


def _tree(ws: Workspace, records: list[Record]) -> Iterator[Node]:
    held = {record.id for record in records}
    answers: dict[str | None, list[Record]] = defaultdict(list)
    for record in reversed(records):
        answers[record.reply_to if record.reply_to in held else None].append(record)
    stack: list[tuple[Record, str | None, int]] = [(record, None, 0) for record in answers[None]]
    while stack:
        record, parent, depth = stack.pop()
        yield Node(verdicts.with_story(ws, verdicts.assess(ws, record)), parent, depth)
        stack += ((answer, record.id, depth + 1) for answer in answers[record.id])


def sent(ws: Workspace, limit: int = 50) -> list[SentBundle]:
    listed = []
    for record in ws.home.mail.sent(limit):
        deliveries = ws.home.outbox.deliveries(record.id)
        recipients = [(party(ws, key), deliveries.get(key.token)) for key in record.recipients]
        listed.append(SentBundle(verdicts.with_story(ws, verdicts.assess(ws, record)), recipients))
    return listed


def search(ws: Workspace, text: str, context: str | None = None) -> list[Assessment]:
    """Handoffs that I accepted or sent, and that hold `text`, in any case."""
    if not text.strip():
        raise Usage("usage", "there is nothing to search for", "Give some text.")
    mine = [each for each in ws.home.mail.sent(-1) if each.arrival is None and each.has_context(context)]
    held = (*inbox.inbox(ws, everything=True, context=context), *verdicts.assess_all(ws, mine))
    return [each for each in held if has_text(ws, each.record.id, text)]


def has_text(ws: Workspace, identifier: str, text: str) -> bool:
    """False too for a handoff that may not be read."""
    from git_gage.ops.trust import door
    from git_gage.ops.trust.door import Action

    wanted = fold(text)
    with suppress(Refused), ExitStack() as reading:
        if outline.may_hold(ws, identifier, wanted):
            bundle = door.admit(ws, identifier, Action.SEARCH, reading).bundle
            return any(_holds(pieces, wanted) for pieces in _texts(bundle))
    return False


def _texts(bundle: Bundle) -> Iterator[Iterable[str]]:
    for _, _, listing in bundle.hops:
        steps = listing.changes.steps if listing.changes else ()
        messages = (step.commit.message for step in steps if step.commit)
        yield ["\n".join(chain([listing.subject], (entry.path for entry in listing.contents), messages))]
        for entry in listing.contents:
            if entry == listing.transcript:
                yield _spoken(bundle.content(entry))
            else:
                yield codecs.iterdecode(bundle.content(entry).chunks(), "utf-8", "replace")


def _spoken(item: Object) -> Iterator[str]:
    """Its words, since JSON spells quotes and line breaks otherwise."""
    from git_gage.core import transcript

    with suppress(Refused):
        yield from (words.unescaped() + "\n" for words in transcript.read(item).texts())


def _holds(pieces: Iterable[str], wanted: str) -> bool:
    window = ""
    for piece in pieces:
        window = window[-len(wanted) :] + fold(piece)
        if wanted in window:
            return True
    return False

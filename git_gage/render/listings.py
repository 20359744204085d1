"""Lists of bundles, as text and as JSON. The capped subject is the only sender's text in any of them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from git_gage.core.ids import short
from git_gage.core.verdict import How
from git_gage.ops.trust.verdicts import Assessment
from git_gage.render import parties, progress, text
from git_gage.render.text import Piece

if TYPE_CHECKING:
    from git_gage.ops.reading.history import Node, SentBundle
    from git_gage.ops.trust.outline import Inspected

_DEEPEST = 8


def row_json(each: Assessment) -> dict[str, Any]:
    record = each.record
    return {
        "id": record.id,
        "state": record.state,
        "verdict": each.verdict,
        "from": each.sender.name,
        "subject": None if each.subject is None else text.capped(each.subject),
        "type": record.type,
        "thread": record.thread,
        "hops": len(each.parties),
        "withheld": each.withheld is not None,
        "reason": each.withheld.code if each.withheld else None,
        "grant": each.authority.chain[-1].id if each.authority else None,
        "time": _when(each),
        **progress.to_json(each),
    }


def _when(each: Assessment) -> int:
    """By this machine's clock, never a sender's."""
    return each.record.arrival.time if each.record.arrival else each.record.created


def subject_of(each: Assessment) -> Piece:
    if each.subject is not None:
        return text.Subject(text.capped(each.subject))
    return text.styled(f"(withheld: {each.withheld.code.replace('_', ' ')})" if each.withheld else "(not shown)", "dim")


def _sender(each: Assessment) -> str:
    return parties.name(each.sender) + (" (forward)" if len(each.parties) > 1 else "")


def bundles(listed: Sequence[Assessment], now: int, *, subjects: bool = True, headings: bool = True) -> str:
    rows: list[list[Piece]] = [
        [
            short(e.record.id),
            progress.state(e),
            _sender(e),
            parties.label(e.verdict),
            text.ago(_when(e), now),
            subject_of(e),
        ]
        for e in listed
    ]
    columns = slice(None if subjects else -1)
    titles = ("ID", "STATE", "FROM", "VERDICT", "ARRIVED", "SUBJECT")
    return text.table((row[columns] for row in rows), titles[columns] if headings else ()) if rows else ""


def inspected_json(found: Inspected) -> dict[str, Any]:
    each = found.assessment
    return row_json(each) | {
        "subject": None if each.withheld else text.capped(each.record.subject),
        "signers": [{"key": p.key.token, "name": p.name, "verdict": p.verdict} for p in each.parties],
        "recipients": [key.token for key in each.record.recipients],
        "expires": each.record.expires,
        "items": found.kinds,
        "changed_paths": found.changed_paths,
        "bytes": found.size,
        "elsewhere": found.elsewhere,
    }


def inspected(found: Inspected) -> str:
    from git_gage.render.sections import kinds_line

    each, record = found.assessment, found.assessment.record
    rows: list[tuple[str, Piece]] = [
        ("id", record.id),
        ("trust", text.line(parties.label(each.verdict), f" ({parties.meaning(each)})")),
    ]
    for number, party in enumerate(each.parties, 1):
        rows.append(
            (
                f"hop {number}" if len(each.parties) > 1 else "sender",
                f"{parties.name_and_device(party)}: {party.verdict}",
            )
        )
        rows.append(("key", party.key.token))
    rows += [("state", record.state), ("type", record.type), ("arrived", text.date(_when(each)))]
    rows.append(("recipients", str(len(record.recipients))))
    if each.authority:
        from git_gage.render import grants

        rows.append(("grant", grants.summary(each.authority)))
    if record.expires:
        rows.append(("expires", text.date(record.expires)))
    if found.elsewhere:
        rows.append(("repository", "written beside ANOTHER repository than this one"))
    if each.withheld:
        rows.append(("contents", each.withheld.message))
    else:
        rows.append(("items", f"{kinds_line(found.kinds, found.changed_paths)} ({text.size(found.size)})"))
        rows.append(("their subject", text.capped(record.subject)))
    return text.table(rows)


def threads_json(threads: Iterable[Sequence[Node]]) -> dict[str, Any]:
    return {
        "threads": [
            {
                "thread": nodes[0].assessment.record.thread,
                "bundles": [row_json(n.assessment) | {"reply_to": n.parent, "depth": n.depth} for n in nodes],
            }
            for nodes in threads
        ]
    }


def threads(listed: Iterable[Sequence[Node]]) -> str:
    def row(node: Node) -> list[Piece]:
        each = node.assessment
        branch = "  " * (min(node.depth, _DEEPEST) - 1) + "└ " if node.depth else ""
        verdict = parties.label(each.verdict) if each.record.arrival else ""
        return [
            branch + short(each.record.id),
            _sender(each),
            text.date(_when(each)),
            progress.state(each),
            verdict,
            subject_of(each),
        ]

    return text.table(row(node) for nodes in listed for node in nodes)


def _is_copy(sent: Assessment) -> bool:
    return bool(
        sent.sender.contact and sent.sender.contact.how == How.MY_DEVICE and sent.sender.contact.standing.active
    )


def sent_json(listed: Iterable[SentBundle]) -> dict[str, Any]:
    def deliveries(sent: SentBundle) -> list[dict[str, Any]]:
        return [
            {
                "to": party.name,
                "device": party.contact.label if party.contact else "",
                "state": delivery.state if delivery else "elsewhere" if _is_copy(sent.assessment) else "unsent",
                "carrier": delivery and delivery.carrier,
                "error": (delivery and delivery.error) or None,
                "progress": progress.of_delivery(sent.assessment, party.key, delivery),
            }
            for party, delivery in sent.recipients
        ]

    return {"bundles": [row_json(sent.assessment) | {"deliveries": deliveries(sent)} for sent in listed]}


def sent(listed: Sequence[SentBundle], now: int) -> str:
    rows: list[list[Piece]] = []
    for each, recipients in listed:
        several = Counter(party.name for party, _ in recipients)
        for party, delivery in recipients:
            state: Piece = text.styled("from another device" if _is_copy(each) else progress.NOT_DELIVERED, "dim")
            if delivery and delivery.error:
                state = text.styled(f"{delivery.state}: {delivery.error}", "red")
            elif delivery:
                state = f"{delivery.state}: {delivery.carrier}".removesuffix(": ")
            if word := each.record.subject and progress.of_delivery(each, party.key, delivery):
                if word != progress.CARRIED:
                    state = word
                elif delivery and delivery.state == "delivered":
                    state = f"{progress.ON_ITS_WAY}: {delivery.carrier}"
            title = subject_of(each) if each.record.subject else f"({each.record.type} notice)"
            rows.append(
                [
                    short(each.record.id),
                    parties.name(party)
                    + (f"/{party.contact.label}" if party.contact and several[party.name] > 1 else ""),
                    state,
                    text.ago(each.record.created, now),
                    title,
                ]
            )
    return text.table(rows, ("ID", "TO", "DELIVERY", "SIGNED", "SUBJECT")) if rows else ""

"""Carrying a signed bundle to its recipients, and the outbox of deliveries that were approved but failed."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from typing import NamedTuple

from git_gage.carriers.folder import Folder
from git_gage.carriers.interface import Carrier, CarrierError
from git_gage.core import envelope
from git_gage.core.errors import GageError, Refused, Unavailable, explained
from git_gage.core.ids import short
from git_gage.core.keys import PublicKey, parse_token
from git_gage.core.manifest import NOTICE_TYPES, WARNING_TYPES
from git_gage.ops import names
from git_gage.ops.sending import carrying, progress, telling
from git_gage.ops.trust import agenda, directory, handoffs, outline, sealing, verdicts
from git_gage.ops.workspace import Workspace
from git_gage.store.home.contacts import Contact
from git_gage.store.home.mail import Record
from git_gage.store.home.offers import Offer, Offers
from git_gage.store.home.outbox import DELIVERED, FAILED, LONGEST_WAIT, QUEUED, Delivery, Sent
from git_gage.store.home.warnings import Warned, Warnings

_FIRST_WAIT = 2
# The ages, in hours, at which a handoff is offered again. Release 0.1.0 reports each repeat, so a key of which
# nothing shows what it runs gets few.
_OFFER_HOURS = {True: (1, 6, 24, 72, 168, 336, 504, 672), None: (24, 168, 504), False: ()}


class Outcome(NamedTuple):
    name: str
    delivery: Delivery
    error: GageError | None = None


def find_sent(ws: Workspace, typed: str) -> tuple[Record, Sent]:
    record = handoffs.find(ws, typed)
    sent = ws.home.outbox.get(record.id)
    if sent is None:
        raise handoffs.not_sent(record)
    return record, sent


def addressees(ws: Workspace, record: Record, typed: Sequence[str] = (), *, again: bool = False) -> list[Contact]:
    """Those named, who must be among its signed recipients, or all not known to have it (with `again`, all)."""
    if not typed:
        done = {token for token, each in ws.home.outbox.deliveries(record.id).items() if each.state == DELIVERED}
        done -= {each.token for each in Offers(ws.home.db).of(record.id) if _may_be_lost(ws, each.token)}
        return [_recipient(ws, key) for key in record.recipients if again or key.token not in done]
    named = directory.recipients(ws, typed)
    chosen = [contact for contact in named if contact.key in record.recipients]
    for contact in named:  # A device that was added since it was signed is passed over.
        if not any(each == contact or (each.circle and each.circle == contact.circle) for each in chosen):
            hint = f"Run: {names.command('forward', short(record.id), '--to', contact.name)}"
            raise Refused("not_a_recipient", f"{short(record.id)} was not signed for this key of {contact.name}", hint)
    return chosen


def _may_be_lost(ws: Workspace, token: str) -> bool:
    contact = directory.holding(ws, parse_token(token))
    return contact is not None and contact.standing.active and not contact.route


def _recipient(ws: Workspace, key: PublicKey) -> Contact:
    contact = directory.holding(ws, key)
    if contact is None or contact.key != key:
        raise Refused("unknown_contact", "a recipient's key is no longer on your list", "Send it anew.")
    return contact


def untold_of_my_key(ws: Workspace, to: Sequence[Contact]) -> list[tuple[str, Contact]]:
    """The notices of my rotation that these contacts have not been sent. Without one I am a stranger to them."""
    waiting = ws.home.outbox.undelivered("rotation") if len(ws.home.identity.keys) > 1 else []
    return [(identifier, contact) for contact in to for identifier, token in waiting if token == contact.standing.token]


def check_current(ws: Workspace, record: Record) -> None:
    if record.expired(ws.now):
        raise Refused("expired", f"{short(record.id)} has expired", "Send it anew.")
    if record.signers[0] != ws.home.identity.public and record.type not in NOTICE_TYPES:
        raise Refused("old_key", f"{short(record.id)} is signed by another of your keys than this one", "Send it anew.")
    if record.signers[1:]:  # A forward must not carry on what has been withheld since.
        verdicts.assess(ws, record).shown()


def deliver(ws: Workspace, identifier: str, to: Sequence[Contact]) -> list[Outcome]:
    """The user has approved this. The approval is stored first, so that a failure is tried again."""
    claims = [Delivery(identifier, contact.standing.token, QUEUED) for contact in to]
    with ws.home.db.transaction():
        for claim in claims:
            ws.home.outbox.claim(claim, ws.now)
        for contact in (each for each in to if each.renamed):
            ws.home.contacts.note_meaning(contact)
    try:
        telling.introduce(ws, to)
        outcomes = [_attempt(ws, claim) for claim in claims]
        for copy in _copies(ws, identifier):
            _attempt(ws, copy)
        return outcomes
    except KeyboardInterrupt:  # The person has changed their mind, so the outbox must not go on with it.
        with ws.home.db.transaction():
            for delivery in ws.home.outbox.deliveries(identifier).values():
                if delivery.pid == os.getpid():
                    ws.home.outbox.save(delivery._replace(state=FAILED, error="stopped", pid=None))
        raise


def _copies(ws: Workspace, identifier: str) -> list[Delivery]:
    """Once a handoff has reached someone, my other devices are due a copy. Gives those that they still lack."""
    record, deliveries = handoffs.find(ws, identifier), ws.home.outbox.deliveries(identifier)
    if record.type in NOTICE_TYPES or ws.home.made_by or all(each.state != DELIVERED for each in deliveries.values()):
        return []
    tokens = (each.standing.token for each in directory.my_other_devices(ws) if each.key not in record.recipients)
    due = [deliveries.get(token, Delivery(identifier, token, QUEUED)) for token in tokens]
    return [each for each in due if each.state == QUEUED]


def _is_a_needless_copy(ws: Workspace, delivery: Delivery) -> bool:
    """For a device of mine that has been removed since."""
    contact = directory.holding(ws, parse_token(delivery.token))
    gone = contact and contact.is_mine and not contact.standing.active
    return bool(gone) and parse_token(delivery.token) not in handoffs.find(ws, delivery.id).recipients


def retry(ws: Workspace, *, early: bool = False) -> list[Outcome]:
    """Try the outbox again, in the order of sending but large mail last: what is due, or with `early` all of it."""
    outcomes: list[Outcome] = []
    stuck: set[str] = set()
    for queued in sorted(ws.home.outbox.queued(), key=lambda each: bool(ws.home.quarantine.file_of(each.id))):
        if queued.token in stuck or not (early or queued.pid or queued.is_due(ws.now)):
            stuck.add(queued.token)
            continue
        with ws.home.db.transaction():
            if ws.home.outbox.deliveries(queued.id).get(queued.token) != queued or queued.under_way(ws.now):
                continue
            if _is_a_needless_copy(ws, queued):
                ws.home.outbox.drop(queued)
                continue
            ws.home.outbox.claim(queued, ws.now)
        outcomes.append(_attempt(ws, queued))
        if outcomes[-1].delivery.state == QUEUED:
            stuck.add(queued.token)
    return outcomes


def _attempt(ws: Workspace, delivery: Delivery) -> Outcome:
    delivery = delivery._replace(attempts=delivery.attempts + 1, pid=None, error="")
    name, error, offer = "a former contact", None, None
    try:
        contact = _recipient(ws, parse_token(delivery.token))
        name, delivery = contact.address, delivery._replace(carrier=telling.address_of(ws, contact) or "")
        opening = carry(ws, delivery.id, delivery.token)
        again_at = None if contact.route else next_offer(ws.now, ws.now, progress.reads(ws, contact))
        offer = Offer(delivery.id, delivery.token, opening, ws.now, again_at)
        delivery = delivery._replace(state=DELIVERED)
    except (GageError, OSError) as failure:
        error = explained(failure)
        again = error.temporary if isinstance(error, CarrierError) else isinstance(failure, OSError)
        asked = int(error.retry_after or 0) if isinstance(error, CarrierError) else 0
        wait = min(max(_FIRST_WAIT << min(delivery.attempts - 1, 16), asked), LONGEST_WAIT)
        delivery = delivery._replace(state=QUEUED if again else FAILED, error=error.code, next_try=ws.now + wait)
    with ws.home.db.transaction():
        if ws.home.outbox.get(delivery.id):
            ws.home.outbox.save(delivery)
            _follow(ws, handoffs.find(ws, delivery.id), offer)
        if not error:
            ws.log("sent", id=delivery.id, to=delivery.token)
            for copy in _copies(ws, delivery.id) if ws.home.outbox.get(delivery.id) else ():
                ws.home.outbox.save(copy)
    return Outcome(name, delivery, error)


def _follow(ws: Workspace, record: Record, offer: Offer | None) -> None:
    if offer and record.type not in NOTICE_TYPES and parse_token(offer.token) in record.recipients:
        Offers(ws.home.db).save(offer)
        agenda.note_answer(ws, record)
    agenda.update(ws, record)


def next_offer(since: int, now: int, reads_progress: bool | None) -> int | None:
    return next((time for hours in _OFFER_HOURS[reads_progress] if (time := since + hours * 3600) > now), None)


def _carrier(ws: Workspace, identifier: str, contact: Contact, address: str) -> closing[Carrier]:
    if not address:
        raise Unavailable(
            "no_carrier",
            f"there is no way to reach {contact.name}: you have joined no git remote or relay, and they name none",
            "Run `git gage join --remote origin` or `git gage join RELAY`, and push again; "
            f"or run `git gage push {short(identifier)} --out FILE`.",
        )
    return closing(Folder(address)) if contact.route else carrying.connect(ws, address)


def carry(ws: Workspace, identifier: str, token: str, opening: bytes = b"") -> bytes:
    """Check how both stand now, and hand it over. Gives the opening, with which a relay sees a repeat as one."""
    record, contact = handoffs.find(ws, identifier), _recipient(ws, parse_token(token))
    check_current(ws, record)
    if 0 < contact.expires <= ws.now:
        hint = "Make another with `git gage invite --agent`."
        raise Refused("agent_expired", f"{contact.address} has expired", hint)
    offers, large = Offers(ws.home.db), bool(ws.home.quarantine.file_of(identifier))
    opening = opening or offers.opening(identifier, token)
    address = telling.address_of(ws, contact) or ""
    with _carrier(ws, identifier, directory.active(contact), address) as carrier:
        opening = envelope.new_opening(sealing.recipients(ws, [contact.key]), opening)
        seal = partial(outline.seal, ws, record, [contact.key], opening=opening)
        if large and carrier.may_lose:
            offers.begin_upload(identifier, token, opening)
        ref = carrier.carry(contact.key, seal, large=large) or ""
        if record.type in WARNING_TYPES and carrier.may_lose:
            Warnings(ws.home.db).keep(Warned(token, identifier, b"", address, ref, ws.now, 0 if ref else None))
    return opening

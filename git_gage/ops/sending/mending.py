"""Making good what a carrier has lost: my mailbox, my contacts' tokens, and what I sent through it."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from git_gage.carriers.interface import CarrierError
from git_gage.core import wire
from git_gage.core.keys import PublicKey, stored_key
from git_gage.ops.sending import telling
from git_gage.ops.workspace import Workspace
from git_gage.store.home.offers import AT_ONCE, OVERDUE_SECONDS, SURELY_LOST, Offers
from git_gage.store.home.repeats import Repeats
from git_gage.store.home.untold import Untold
from git_gage.store.home.warnings import Warnings

if TYPE_CHECKING:
    from git_gage.carriers.relay.client import RelayClient

_KNOWN_GAPS = 2 * wire.GAPS  # The nodes of one relay may differ for a moment.


def recall_pass(ws: Workspace, client: RelayClient) -> None:
    """Before opening my mailbox again. With the pass, someone who came by an invitation needs no join token."""
    token, _, held = (ws.home.db.setting(f"pass {client.address}") or "").partition(" ")
    if token == ws.home.identity.public.token:
        client.passes[ws.home.identity.public] = held


def heed(ws: Workspace, client: RelayClient) -> bool:
    """Act on what the relay has told this client. True if it may have lost something since it was last asked."""
    db, me, address = ws.home.db, ws.home.identity.public, client.address
    if me in client.passes and db.setting(f"pass {address}") != (given := f"{me.token} {client.passes[me]}"):
        db.set(f"pass {address}", given)
    known = (db.setting(f"gaps {address}") or "").split()
    if not (new := [gap for gap in client.gaps if str(gap.end) not in known]):
        return False
    with db.transaction():
        db.set(f"gaps {address}", " ".join([*known, *(str(gap.end) for gap in new)][-_KNOWN_GAPS:]))
        if known:
            lost(ws, address, min(gap.start for gap in new) // 1000)
    return bool(known)


def lost(ws: Workspace, address: str, since: int = 0) -> None:
    """Queue again what went there from `since` on, by the relay's clock. With 0, its store began anew."""
    db, start = ws.home.db, max(since - wire.SKEW_SECONDS, ws.now - OVERDUE_SECONDS)
    repeats, untold = Repeats(db), Untold(db)
    with db.transaction():
        ws.home.contacts.note_senders(address, "")
        db.set(f"lost {address}", "1")  # until the mailboxes and tickets that I opened for others are back
        Offers(db).hurry(address, start, AT_ONCE if since else SURELY_LOST)
        Warnings(db).hurry(address, start)
        for said in repeats.words_since(start):
            if reached_at(ws, said.token) == address:
                repeats.put_off(said, AT_ONCE)
        for notice in repeats.notices_since(start):
            if reached_at(ws, notice.token, notice.carrier) == address:
                repeats.drop(notice)
                if not (notice.minor and notice.token in untold.tokens(minor=True)):  # It would replace a newer one.
                    untold.add(notice.token, notice.carrier, notice.body, ws.now, minor=notice.minor)


def reached_at(ws: Workspace, token: str, named: str = "") -> str | None:
    """Nowhere, for a key that is out of service by now."""
    contact = ws.home.contacts.holding(stored_key(token))
    if contact is None:
        return named
    return (named or telling.address_of(ws, contact)) if contact.standing.active else None


def mend_remotes(ws: Workspace) -> None:
    """Anyone who can push can delete mail, as `git push --mirror` does. Call it once the waiting words are in."""
    from git_gage.ops.sending import remotes
    from git_gage.store.home.remotes import Remotes

    waiting: dict[str, list[PublicKey]] = defaultdict(list)
    for address, token in Remotes(ws.home.db).unanswered():
        waiting[address].append(stored_key(token))
    for address, keys in waiting.items():
        try:
            if since := remotes.connect(ws, address).lost_since(keys):
                lost(ws, address, since)
                telling.flush(ws)
        except (CarrierError, OSError):  # It is offered again in its time.
            continue

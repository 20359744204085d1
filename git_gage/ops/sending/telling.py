"""Passing statements on. They hold no text of the user's, so they need no yes, and wait in a queue of their own."""

from __future__ import annotations

import io
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from typing import IO, TYPE_CHECKING, NamedTuple

from git_gage.carriers.folder import Folder
from git_gage.core.errors import GageError
from git_gage.core.git_address import is_remote
from git_gage.core.keys import PublicKey, stored_key
from git_gage.core.manifest import NoticeType
from git_gage.core.verdict import How
from git_gage.ops.sending import carrying
from git_gage.ops.trust import sealing
from git_gage.ops.workspace import Workspace
from git_gage.store.home.agent_keys import AgentKeys
from git_gage.store.home.contacts import CARD, Contact
from git_gage.store.home.location import ENVELOPE_SUFFIX, PROGRESS_SUFFIX
from git_gage.store.home.untold import Entry, Untold
from git_gage.store.home.warnings import Warned, Warnings

if TYPE_CHECKING:
    from git_gage.core.people.news import News
    from git_gage.ops.trust.standings import View

_FIRST_WAIT, LONGEST_WAIT = 2, 3600
_GIVE_UP_SECONDS = 90 * 86_400


class Unsigned(NamedTuple):
    token: str
    body: bytes
    entries: list[Entry]


def address_of(ws: Workspace, contact: Contact) -> str | None:
    """Their home on this machine, or their own carrier, or mine.

    An agent key and its maker keep to the carrier that its secret names, which may be all that a sandbox can reach.
    """
    if contact.route:
        return contact.route
    if contact.expires and (carrier := AgentKeys(ws.home.db).carrier_of(contact.standing.token)):
        return carrier
    theirs = None if contact.standing.token == ws.home.made_by else contact.relay
    return theirs or next((each.address for each in ws.home.contacts.relays()), None)


def tell(ws: Workspace, news: News, to: Iterable[PublicKey], carrier: str = "") -> None:
    """Queue it, in the transaction of the change that it tells of. `flush` carries it."""
    parts = list(news.parts())
    for key in to:
        for body in parts:
            Untold(ws.home.db).add(key.token, carrier, body, ws.now)


def give_card(ws: Workspace, to: Iterable[Contact], seen: View | None = None) -> None:
    """Queue my card for those who lack it: my keys, how to seal to them, and who was removed from our teams.

    An agent key gets it every time, as each run of a sandbox may start from nothing.
    """
    version, untold = ws.home.db.setting(CARD), Untold(ws.home.db)
    if version is None or ws.home.made_by:
        return
    others = (each for each in to if each.key != ws.home.identity.public)
    lacking = [each for each in others if each.expires or untold.card_of(each.standing.token) != version]
    if not lacking:
        return
    from git_gage.core.people.news import News
    from git_gage.core.people.statement import Kind
    from git_gage.ops.trust import standings

    seen = seen or standings.view(ws)
    mine, reach = [said for said in seen.about(seen.me) if not 0 < said.expires < ws.now], seen.standings.devices.reach
    teams = [
        ({key for seat in each.seats for key in reach(seat.key)}, each.removals) for each in seen.standings.rosters
    ]
    with ws.home.db.transaction():
        for contact in lacking:
            card = mine + [said for keys, removals in teams if contact.key in keys for said in removals]
            has_my_address = contact.team or contact.how == How.INVITATION or not address_of(ws, contact)
            if any(said.kind != Kind.ADDRESS for said in card):
                tell(ws, News(card), [contact.key])
            elif not has_my_address:
                untold.add(contact.standing.token, "", News(card[-1:]).encode(), ws.now, minor=True)
            untold.note_card(contact.standing.token, version)


def introduce(ws: Workspace, to: Sequence[Contact]) -> None:
    """Before a handoff: without my card, its reader may not know that this key is mine."""
    give_card(ws, to)
    waiting = Untold(ws.home.db).tokens(minor=True)
    for contact in (each for each in to if each.standing.token in waiting):
        Untold(ws.home.db).hurry(contact.standing.token)
    flush(ws)


def flush(ws: Workspace) -> None:
    """Carry what is due. What fails is tried again by later commands, ever less often."""
    untold = Untold(ws.home.db)
    if not (due := untold.due(ws.now, LONGEST_WAIT)):
        return
    results = [
        (entry, taken) for each, taken in carry(ws, NoticeType.STATEMENTS, _notices(due)) for entry in each.entries
    ]
    with ws.home.db.transaction():
        for entry, taken in results:
            if taken or ws.now - entry.since > _GIVE_UP_SECONDS:
                untold.remove(entry)
            else:
                untold.put_off(entry, next_try(entry.since, ws.now))


def next_try(since: int, now: int) -> int:
    return now + min(max(now - since, _FIRST_WAIT), LONGEST_WAIT)


def carry(ws: Workspace, kind: NoticeType, due: Iterable[Unsigned]) -> list[tuple[Unsigned, bool]]:
    """Sign and deliver each, and keep none of them. Each comes back with whether a carrier has it."""
    by_address: dict[tuple[str, bool], list[Unsigned]] = defaultdict(list)
    for notice in due:
        contact = ws.home.contacts.holding(stored_key(notice.token))
        named = notice.entries[0].carrier if notice.entries else ""
        address = named or (contact and address_of(ws, contact))
        by_address[address or "", bool(contact and contact.route and not named)].append(notice)
    return [
        each
        for place, notices in by_address.items()
        for each in zip(notices, _carry(ws, kind, *place, notices), strict=True)
    ]


def _notices(due: list[Entry]) -> list[Unsigned]:
    """What waits for one key goes together, or letting in 20 people would send each teammate 20 notices."""
    from git_gage.core.people import news

    found: dict[tuple[str, str], list[Unsigned]] = defaultdict(list)
    for entry in due:
        theirs = found[entry.token, entry.carrier]
        if theirs and (body := news.merged(theirs[-1].body, entry.body)):
            theirs[-1] = Unsigned(entry.token, body, [*theirs[-1].entries, entry])
        else:
            theirs.append(Unsigned(entry.token, entry.body, [entry]))
    return [notice for theirs in found.values() for notice in theirs]


def _seal(ws: Workspace, kind: NoticeType, notice: Unsigned, out: IO[bytes]) -> None:
    """Each recipient gets a notice of their own, so that none learns of the others."""
    from git_gage.core import build, envelope, manifest, objects, pack

    blob, to, packed = objects.of(objects.BLOB, notice.body), [stored_key(notice.token)], io.BytesIO()
    listing = manifest.notice(kind.value, blob.size, blob.sha256)
    pack.write(packed, build.build(ws.home.identity.key, to, listing, {blob.sha256: blob}, ws.now).objects)
    packed.seek(0)
    envelope.seal(packed, sealing.recipients(ws, to), out)


def _carry(ws: Workspace, kind: NoticeType, address: str, is_folder: bool, notices: list[Unsigned]) -> list[bool]:
    """For each, whether the carrier has it."""
    if not address:
        return [False] * len(notices)
    mail = [(stored_key(notice.token), partial(_seal, ws, kind, notice)) for notice in notices]
    if is_folder:
        return Folder(address, PROGRESS_SUFFIX if kind == NoticeType.PROGRESS else ENVELOPE_SUFFIX).carry_each(mail)
    try:
        if kind == NoticeType.STATEMENTS and is_remote(address):
            from git_gage.ops.sending import remotes

            refs = remotes.connect(ws, address).push_each(mail)
            _note_warnings(ws, address, notices, refs)
            return list(map(bool, refs))
        with carrying.connect(ws, address) as carrier:
            return carrier.carry_each(mail)
    except GageError:
        return [False] * len(notices)


def _note_warnings(ws: Workspace, address: str, notices: list[Unsigned], refs: list[str | None]) -> None:
    """An agent key needs none, as it gets my card with each handoff."""
    from git_gage.core.people import news

    with ws.home.db.transaction():
        for notice, ref in zip(notices, refs, strict=True):
            contact = ws.home.contacts.holding(stored_key(notice.token))
            for entry in notice.entries:
                if ref and contact and not contact.expires and news.ends_trust(entry.body):
                    Warnings(ws.home.db).keep(Warned(notice.token, "", entry.body, address, ref, ws.now))

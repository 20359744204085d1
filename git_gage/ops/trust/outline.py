"""What may be done with a stored handoff without the door: none of it gives out a sender's word."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import IO, NamedTuple

from git_gage.core.errors import Refused
from git_gage.core.keys import PublicKey
from git_gage.core.paths import fold
from git_gage.ops.trust import directory, handoffs, sealing, stored, verdicts
from git_gage.ops.trust.verdicts import Assessment
from git_gage.ops.workspace import Workspace
from git_gage.store.home.mail import Record

_SPELLED_OTHERWISE = (b"\\u", b'"kind":"transcript"')  # in a manifest: its words, or a transcript's, are not as stored


class Inspected(NamedTuple):
    assessment: Assessment
    kinds: dict[str, int]
    size: int = 0
    changed_paths: int = 0
    elsewhere: bool = False
    has_code: bool = False
    needs: Sequence[str] = ()  # the commits that its code builds on


def inspect(ws: Workspace, typed: str) -> Inspected:
    record = handoffs.find(ws, typed)
    handoffs.arrival_of(record)
    assessment = verdicts.with_story(ws, verdicts.assess(ws, record))
    try:
        with stored.load(ws, record.id) as bundle:
            listings = [hop.manifest for hop in bundle.hops]
            return Inspected(
                assessment,
                Counter(item.kind for listing in listings for item in listing.items),
                sum(entry.size for listing in listings for entry in listing.contents),
                sum(len(listing.changes.paths) for listing in listings if listing.changes),
                ws.elsewhere(bundle),
                any(listing.changes for listing in listings),
                next((listing.changes.needs for listing in listings if listing.changes), ()),
            )
    except Refused as refusal:
        return Inspected(assessment.invalid(refusal), {})


def may_hold(ws: Workspace, identifier: str, folded: str) -> bool:
    """False only if a search of it would find nothing. A miss shows nothing, so it is worth no check of signatures."""
    from git_gage.core import pack

    run = max(re.split(r'["\\\x00-\x1f]', folded), key=len)  # JSON leaves this much as it is.
    try:
        with ws.home.quarantine.open(identifier) as file:
            return any(
                blob is None
                or any(map(blob.__contains__, _SPELLED_OTHERWISE))
                or run in fold(blob.decode(errors="replace"))
                for blob in pack.small_blobs(file)
            )
    except Refused:
        return True


def damage(ws: Workspace, identifier: str) -> Refused | None:
    try:
        with stored.load(ws, identifier):
            return None
    except Refused as refusal:
        return refusal


def seal(ws: Workspace, record: Record, to: Sequence[PublicKey], out: IO[bytes], opening: bytes = b"") -> None:
    """What I signed, for its recipients and my other devices. They check it, so it is not checked again here."""
    from git_gage.core import envelope

    if not record.sent or not set(to) <= {*record.recipients, *(each.key for each in directory.my_other_devices(ws))}:
        raise handoffs.not_sent(record)
    with ws.home.quarantine.open(record.id) as plain:
        envelope.seal(plain, sealing.recipients(ws, to), out, opening)


def restock(ws: Workspace, identifier: str) -> None:
    """Put back into this repository's store the objects of a handoff that was sent or accepted here."""
    with stored.load(ws, identifier) as bundle:
        ws.store.add([(bundle.pack, ws.home.quarantine.file_of(identifier))])

"""Collecting the statements that wait, before a command that goes by who is trusted."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from git_gage.carriers.interface import CarrierError
from git_gage.core.errors import GageError, explained
from git_gage.ops.sending import carrying
from git_gage.ops.workspace import Workspace
from git_gage.store.home.location import DROP, envelopes_in

if TYPE_CHECKING:
    from git_gage.ops.receiving.intake import Report

_BRIEF_SECONDS = 1.8


def collect(ws: Workspace, wait: float = 0) -> bool:
    """Whether anything came. Envelopes all look alike, so other mail comes too, and `unreported` keeps it all."""
    if not (wait or may_have_mail(ws)):
        return False
    from git_gage.ops.receiving import pull, unreported

    pulled = pull.fetch(ws, wait, False)
    ws.uncollected = next(iter(pulled.failures), None)
    unreported.keep(ws, pulled.report)
    return any(pulled.report)


def may_have_mail(ws: Workspace) -> bool:
    """Most often nothing waits, and asking costs far less than importing all that takes mail in."""
    ws.uncollected = None
    if envelopes_in(os.path.join(ws.home.path, DROP)):
        return True
    for membership in ws.home.contacts.relays():
        with carrying.connect(ws, membership.address) as carrier:
            for key in ws.home.identity.keys:
                try:
                    if carrier.has_mail(key):
                        return True
                except CarrierError as error:
                    if error.code != "no_mailbox":
                        ws.uncollected = error
                        break
    return False


def briefly(ws: Workspace) -> list[GageError]:
    """For a command that must answer soon, and offline. Gives what failed; `unreported` keeps what came."""
    if not (ws.home.contacts.relays() or ws.home.quarantine.dropped() or ws.home.db.value("SELECT 1 FROM unsaid")):
        return []
    from git_gage.carriers import deadline
    from git_gage.ops.receiving import pull, unreported
    from git_gage.ops.sending import offering, warning

    try:
        with deadline.within(_BRIEF_SECONDS):
            pulled = pull.fetch(ws, 0, False)
            unreported.keep(ws, pulled.report)
            if not (pulled.failures or pulled.more):
                warning.repeat(ws)
                offering.offer_again(ws, small_only=True)
    except (GageError, OSError) as failure:
        return [explained(failure)]
    return list(pulled.failures)


def news(ws: Workspace) -> Report | None:
    """The notices and refusals that were collected and not yet shown. Most often there are none, and no import."""
    if not ws.home.db.value("SELECT 1 FROM unreported WHERE NOT shown"):
        return None
    from git_gage.ops.receiving import unreported

    return unreported.news(ws)

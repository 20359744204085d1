"""Before leaving a carrier: collecting what waits there, and finding what would still be lost."""

from __future__ import annotations

from git_gage.carriers.interface import CarrierError
from git_gage.ops.people import agent_keys, inviting
from git_gage.ops.receiving import pull, unreported
from git_gage.ops.workspace import Workspace
from git_gage.store.home.invitations import Invitations
from git_gage.store.home.remotes import Mark, Marks

_NO_MAILBOX = ("removed", "join_token")  # It is gone, and cannot be opened again.


def prepare(ws: Workspace, address: str) -> list[str]:
    """Gives a sentence for each loss that leaving now would cause."""
    if address not in (each.address for each in ws.home.contacts.relays()):
        return []
    marks = Marks(ws.home.db, address)
    marks.clear(marks.of(Mark.FAILING))  # This is their last chance, so they are not passed over.
    pulled = pull.fetch(ws, 0, False)
    unreported.keep(ws, pulled.report)
    failures = [each for each in pulled.failures if isinstance(each, CarrierError) and each.address == address]
    if any(each.code in _NO_MAILBOX for each in failures):
        return []
    losses = [f"Mail that waits there could not be collected: {each.message}." for each in failures]
    if pulled.more:
        losses.append("More mail waits than one pull collects. Run `git gage pull` first.")
    expected = (
        *(
            f"the answer to your invitation for {each.name}"
            for each in inviting.open_ones(ws)
            if each.carrier == address
        ),
        *(f"the welcome from {each.name}" for each in Invitations(ws.home.db).awaited() if each.carrier == address),
        *(f"mail from your agent key {each.label}" for each, _ in agent_keys.in_service(ws, address)),
    )
    return losses + [f"Only there can {each} reach you." for each in expected]

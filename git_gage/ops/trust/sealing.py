"""Which key an envelope is sealed to: a hybrid one wherever that is known, and the plain key until then."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from git_gage.core.hybrid import HybridKey, HybridSecret
from git_gage.core.keys import PublicKey
from git_gage.core.verdict import How
from git_gage.ops.workspace import Workspace
from git_gage.store.home.contacts import Contact
from git_gage.store.home.hybrid_keys import HybridKeys
from git_gage.store.home.invitations import OPEN, Invitations

if TYPE_CHECKING:
    from git_gage.core.envelope import Recipients

# After an invitation ends, a newcomer waits 30 days, offers mail for 30 more, and a relay keeps it for 30.
_INVITATION_KEY_SECONDS = 90 * 86_400


def hybrid_key(ws: Workspace, key: PublicKey) -> HybridKey | None:
    """My own, or the one that it has stated, or until then the one that its invitation gives."""
    for mine in ws.home.identity.keys:
        if mine.public == key:
            return mine.hybrid.public
    return HybridKeys(ws.home.db).of(key) or next(
        (HybridKey(each.sealing) for each in Invitations(ws.home.db).awaited() if each.inviter == key.token), None
    )


def is_hybrid(ws: Workspace, key: PublicKey) -> bool:
    return hybrid_key(ws, key) is not None


def invitation_keys(ws: Workspace) -> Iterator[HybridSecret]:
    """For the first mail of those whom I have invited, the latest first."""
    from git_gage.core.people.invitation import Shared

    for made in reversed(Invitations(ws.home.db).made()):
        if made.state == OPEN or made.expires > ws.now - _INVITATION_KEY_SECONDS:
            yield from map(Shared(made.shared).unsealing_key, ws.home.identity.keys)


def not_yet_hybrid(ws: Workspace, to: Sequence[Contact]) -> list[str]:
    """Those who came by an invitation, and so have a hybrid key, which has not arrived here."""
    invited = (each for each in to if each.team or each.how == How.INVITATION)
    return list(dict.fromkeys(each.address for each in invited if not is_hybrid(ws, each.key)))


def recipients(ws: Workspace, to: Sequence[PublicKey]) -> Recipients:
    hybrid = [found for key in to if (found := hybrid_key(ws, key))]
    assert len(hybrid) in (0, len(to)), "one envelope never mixes the two kinds"
    return hybrid or to

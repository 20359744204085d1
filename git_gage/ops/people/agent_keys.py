"""An agent key follows from its maker's key and a salt, so that the maker can open its mailbox again."""

from __future__ import annotations

from git_gage.core.keys import stored_key
from git_gage.core.secret_key import SecretKey
from git_gage.ops.workspace import Workspace
from git_gage.store.home.agent_keys import AgentKeys
from git_gage.store.home.contacts import Contact


def derived(maker: SecretKey, salt: str) -> SecretKey:
    return SecretKey(maker.derive(f"agent-key/{salt}"))


def in_service(ws: Workspace, carrier: str) -> list[tuple[Contact, SecretKey]]:
    """Those that were made here, with a mailbox at this carrier."""
    found = []
    for token, salt in AgentKeys(ws.home.db).salts_at(carrier).items():
        contact = ws.home.contacts.holding(stored_key(token))
        if contact and contact.standing.active and contact.expires > ws.now:
            keys = (derived(mine, salt) for mine in ws.home.identity.keys)
            found += [(contact, key) for key in keys if key.public == contact.key]
    return found

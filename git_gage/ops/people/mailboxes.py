"""My mailboxes, and routes to homes on this machine."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from git_gage.carriers.relay.errors import RelayError
from git_gage.core import wire
from git_gage.core.errors import Refused, Unavailable
from git_gage.core.git_address import is_remote
from git_gage.core.keys import PublicKey, digest, stored_key
from git_gage.core.secret_key import SecretKey
from git_gage.ops.sending import carrying, mending, telling
from git_gage.ops.trust import directory
from git_gage.ops.workspace import Workspace
from git_gage.store.home.contacts import CARD, Contact, Membership
from git_gage.store.home.invitations import OPEN, Invitations
from git_gage.store.home.location import DROP

if TYPE_CHECKING:
    from git_gage.carriers.relay.client import RelayClient

JOIN_ONE = "Run `git gage join --remote origin` in a clone, or `git gage join RELAY`."
_TICKET_SECONDS = 600


def connect(ws: Workspace, address: str) -> RelayClient:
    return carrying.relay(ws, address).client


def join(ws: Workspace, typed: str, join_token: str | None, *, ticket: bytes | None = None) -> str:
    address = wire.normalize_address(typed)
    held = next((each.join_token for each in ws.home.contacts.relays() if each.address == address), None)
    membership = Membership(address, join_token or held)
    with connect(ws, address) as client:
        client.join(ws.home.identity.key, membership.join_token, ticket=ticket)
        with ws.home.db.transaction():
            enter(ws, membership)
        register_senders(ws, client, membership)
    telling.flush(ws)
    return address


def enter(ws: Workspace, membership: Membership) -> None:
    ws.home.contacts.join(membership)
    _say_where(ws)


def drop(ws: Workspace, address: str) -> None:
    ws.home.contacts.leave(address)
    _say_where(ws)


def say_where_once(ws: Workspace) -> None:
    """A home that joined under release 0.1.0 has stated nothing yet."""
    if not ws.home.made_by and ws.home.db.setting(CARD) is None:
        with ws.home.db.transaction():
            _say_where(ws)


def _say_where(ws: Workspace) -> None:
    """My contacts learn this device's carrier, and the key to seal to."""
    from git_gage.ops.people import speaking

    if not ws.home.made_by and (said := speaking.say_address(ws)):
        speaking.to_everyone(ws, said)


def needs_carrier(ws: Workspace) -> Membership:
    for membership in ws.home.contacts.relays():
        return membership
    raise Unavailable("no_carrier", "an invitation needs a git remote or a relay, and you have joined none", JOIN_ONE)


def offer_ticket(ws: Workspace, address: str, ticket: bytes, expires: int) -> bool:
    """Whether the carrier will admit a newcomer by it. A remote admits whoever can push."""
    if is_remote(address):
        return True
    with connect(ws, address) as client:
        try:
            client.offer_ticket(ws.home.identity.key, ticket, expires)
        except RelayError as error:
            if error.code != "old_relay":
                raise
            return False
    return True


def cancel_ticket(ws: Workspace, address: str, ticket: bytes) -> None:
    if not is_remote(address):
        with suppress(RelayError), connect(ws, address) as client:  # This home refuses it in any case.
            client.cancel_ticket(ws.home.identity.key, ticket)


def open_for_agent(ws: Workspace, membership: Membership, key: SecretKey) -> None:
    """So that the sandbox needs no join token."""
    if not is_remote(membership.address):
        with connect(ws, membership.address) as client:
            _open_for_agent(ws, client, membership, key)


def _open_for_agent(ws: Workspace, client: RelayClient, membership: Membership, key: SecretKey) -> None:
    open_mailbox(ws, client, membership, key)
    set_senders(client, key, [ws.home.identity.public, *(each.key for each in directory.my_other_devices(ws))])


def _reopen_for_others(ws: Workspace, client: RelayClient, membership: Membership) -> bool:
    """A relay that was restored or emptied may lack my agent keys' mailboxes, and my open invitations' tickets.

    False if it is worth trying again.
    """
    from git_gage.core.people.invitation import Shared
    from git_gage.ops.people import agent_keys

    address, done = membership.address, True
    steps = [partial(_open_for_agent, ws, client, membership, key) for _, key in agent_keys.in_service(ws, address)]
    for made in Invitations(ws.home.db).made():
        if (made.state, made.carrier) == (OPEN, address) and made.expires > ws.now:
            steps.append(partial(client.offer_ticket, ws.home.identity.key, Shared(made.shared).ticket, made.expires))
    for step in steps:
        try:
            step()
        except RelayError as error:  # None of it may stop my own mail.
            done &= not error.temporary
    return done


def open_mailbox(ws: Workspace, client: RelayClient, membership: Membership, key: SecretKey) -> None:
    """For a new key of mine. Someone who came by an invitation has no join token, so another of my keys admits it."""
    ticket = os.urandom(32)
    for mine in (each for each in ws.home.identity.keys if each.public != key.public):
        try:
            client.offer_ticket(mine, ticket, ws.now + _TICKET_SECONDS)
        except RelayError as error:
            if error.code not in ("no_mailbox", "old_relay"):
                raise
        else:
            client.join(key, membership.join_token, ticket=ticket)
            return
    client.join(key, membership.join_token)


def joined(ws: Workspace, typed: str) -> str:
    """The address of a relay of mine."""
    address = wire.normalize_address(typed)
    if address not in (each.address for each in ws.home.contacts.relays()):
        raise not_joined(address)
    return address


def leave(ws: Workspace, address: str) -> None:
    with ws.home.db.transaction():
        drop(ws, address)
    telling.flush(ws)


def not_joined(address: str) -> Refused:
    return Refused("not_joined", f"you have not joined {address}", "`git gage whoami` shows what you have.")


def set_senders(client: RelayClient, me: SecretKey, senders: Iterable[PublicKey]) -> None:
    tokens = []
    for key in senders:
        with suppress(Refused):  # A key that cannot be used has no token.
            tokens.append(wire.delivery_token(me, key, owner=me.public, relay=client.address))
    client.set_senders(me, tokens)


def register_senders(ws: Workspace, client: RelayClient, membership: Membership) -> None:
    """Keep my contacts' share of the mailbox theirs. It asks the relay only when the list has changed."""
    me = ws.home.identity.key
    senders = sorted({*ws.home.contacts.active_tokens(), *(each.inviter for each in Invitations(ws.home.db).awaited())})
    mark = digest("senders", *map(str.encode, (me.public.token, *senders))).hex()
    if mark == membership.senders:
        return
    try:
        set_senders(client, me, map(stored_key, senders))
    except RelayError as error:
        if error.code == "store_full":  # Collecting mail makes room, so this must not stop it.
            return
        if error.code != "no_mailbox":
            raise
        mending.recall_pass(ws, client)
        open_mailbox(ws, client, membership, me)
        set_senders(client, me, map(stored_key, senders))
    mending.heed(ws, client)
    if ws.home.db.setting(lost := f"lost {membership.address}"):
        if not _reopen_for_others(ws, client, membership):
            return
        ws.home.db.set(lost, "")
    ws.home.contacts.note_senders(membership.address, mark)


def announce(ws: Workspace) -> list[RelayError]:
    """After a change to my key or contacts: tell my relays, and carry the statements. A pull retries what fails."""
    failures = []
    for membership in (each for each in ws.home.contacts.relays() if not is_remote(each.address)):
        try:
            with connect(ws, membership.address) as client:
                register_senders(ws, client, membership)
        except RelayError as error:
            failures.append(error)
    telling.flush(ws)
    return failures


def route(ws: Workspace, name: str, typed: str | None) -> Contact:
    """Deliver to a contact's home on this machine, or with None stop doing so."""
    from git_gage.ops.trust import standings

    folder = None if typed is None else os.path.realpath(ws.path(typed))
    if folder is not None and not os.path.isdir(os.path.join(folder, DROP)):
        hint = "Give the folder that their GIT_GAGE_HOME names, after they have run `git gage init`."
        raise Refused("not_a_home", f"{folder} is not a gage home that you can write to", hint)
    with ws.home.db.transaction():
        contact = directory.find(ws, name)
        ws.home.book.save(directory.in_book(ws, contact)._replace(route=folder))
        standings.refresh(ws)
    return contact._replace(route=folder)

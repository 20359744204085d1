"""My devices and agent keys: listing, adding and removing them."""

from __future__ import annotations

import os
from typing import NamedTuple

from git_gage.core.errors import Refused
from git_gage.core.keys import PublicKey
from git_gage.core.paths import fold
from git_gage.core.people import statement, words
from git_gage.core.people.agent_secret import AgentSecret
from git_gage.core.people.news import News
from git_gage.core.people.standing import State
from git_gage.core.people.statement import Kind, Statement
from git_gage.core.secret_key import SEED_BYTES
from git_gage.ops import names
from git_gage.ops.people import agent_keys, mailboxes, removing, speaking
from git_gage.ops.people.removing import Removal
from git_gage.ops.sending import telling
from git_gage.ops.trust import directory, standings
from git_gage.ops.trust.standings import View
from git_gage.ops.workspace import Workspace
from git_gage.store.home.agent_keys import AgentKeys
from git_gage.store.home.untold import Untold

ACTIVE = "active"
_STATES = {State.TRUSTED: ACTIVE, State.KNOWN: ACTIVE, State.FALLEN: "unvouched"}


class Device(NamedTuple):
    key: PublicKey
    label: str
    state: str
    expires: int  # of an agent key
    here: bool


def listed(ws: Workspace, seen: View | None = None) -> list[Device]:
    """Every key that has been mine, this one first."""
    seen, me = seen or standings.view(ws), ws.home.identity.public
    person, found = seen.standings.positions[seen.me].person, []
    for key, each in seen.standings.positions.items():
        if each.person == person:
            state = _STATES.get(each.state, each.state.name.lower())
            state = "expired" if state == ACTIVE and 0 < each.expires <= ws.now else state
            found.append(Device(key, each.label or words.label(key.signing), state, each.expires, key == me))
    return sorted(found, key=lambda each: (not each.here, each.state != ACTIVE, bool(each.expires), each.label))


def check_label_is_free(ws: Workspace, label: str) -> None:
    if any(each.state == ACTIVE and fold(each.label) == fold(label) for each in listed(ws)):
        hint = f"Choose another label, or first run: {names.command('devices', 'remove', label)}"
        raise Refused("name_taken", f"you have a device or an agent key called {label} already", hint)


def rename(ws: Workspace, typed: str) -> Device:
    """Give this machine the label that others see."""
    directory.check_not_an_agent(ws)
    label = names.plain(typed)
    with ws.home.db.transaction():
        seen = standings.view(ws)
        if fold(held := listed(ws, seen)[0].label) != fold(label):
            check_label_is_free(ws, label)
        if held != label and ancestry(seen, ws.home.identity.public):
            hint = "Only your first key has no such label."
            raise Refused("label_fixed", f"this key was added as {held}, and that is signed for good", hint)
        if said := speaking.say_address(ws, label):
            speaking.to_everyone(ws, said)
    telling.flush(ws)
    return listed(ws)[0]


def ancestry(seen: View, key: PublicKey) -> list[Statement]:
    """The statements that a device stands on: its own, its adder's, and so on up to my first key.

    The first to arrive is its own. A thief could later make this key a device of theirs, but not before that.
    """
    edges = {said.id: said for said in seen.statements if said.kind == Kind.DEVICE and not said.agent}
    chain = [said for said in edges.values() if said.key == key][:1]
    while chain and (above := edges.get(chain[-1].under)) and above.key == chain[-1].signer:
        chain.append(above)
    return chain


def say_device(
    ws: Workspace, key: PublicKey, label: str, consent: str, expires: int = 0, hybrid: str = ""
) -> Statement:
    under = next((said.id for said in ancestry(standings.view(ws), ws.home.identity.public)), "")
    return speaking.say(
        ws,
        Kind.DEVICE,
        key,
        name=label,
        agent=bool(expires),
        expires=expires,
        consent=consent,
        under=under,
        hybrid=hybrid,
    )


def add(ws: Workspace, key: PublicKey, label: str, consent: str, expires: int = 0, hybrid: str = "") -> View:
    check_label_is_free(ws, label)
    speaking.to_everyone(ws, [*speaking.say_address(ws), say_device(ws, key, label, consent, expires, hybrid)])
    return standings.view(ws)


def add_agent(ws: Workspace, typed: str, ttl: int) -> tuple[str, int]:
    """Its secret and its expiry."""
    directory.check_not_an_agent(ws)
    label, carrier, me = names.plain(typed), mailboxes.needs_carrier(ws), ws.home.identity
    check_label_is_free(ws, label)
    salt = os.urandom(SEED_BYTES).hex()
    key, expires = agent_keys.derived(me.key, salt), ws.now + ttl
    mailboxes.open_for_agent(ws, carrier, key)
    with ws.home.db.transaction():
        AgentKeys(ws.home.db).add(key.public.token, salt, carrier.address)
        add(ws, key.public, label, statement.consent(key, me.public, agent=True), expires, statement.hybrid_key(key))
    mailboxes.announce(ws)
    return AgentSecret(
        key.seed, me.public, expires, carrier.address, names.plain_or(me.handle, label), label
    ).encode(), expires


def extend(ws: Workspace, label: str, ttl: int) -> Device:
    """Count what an agent key has sent, or sends, until later. Its sandbox still stops at the first expiry."""
    with ws.home.db.transaction():
        seen, held = standings.view(ws), directory.active(directory.my_key(ws, label))
        made = [
            each
            for each in seen.standings.devices.agents.get(held.key.signing, ())
            if each.signer == ws.home.identity.public
        ]
        if not made:
            raise Refused(
                "not_an_agent",
                f"{held.label} is not an agent key that was made on this device",
                "Run it where it was made.",
            )
        say_device(ws, held.key, held.label, made[0].consent, ws.now + ttl)
        speaking.settle(ws)
    mailboxes.announce(ws)
    return next(each for each in listed(ws) if each.key == held.key)


def plan_removal(ws: Workspace, label: str, *, compromised: bool, since: int | None = None) -> Removal:
    directory.check_not_an_agent(ws)
    seen, wanted = standings.view(ws), fold(label.strip())
    found = [each for each in listed(ws, seen) if wanted in (fold(each.label), words.label(each.key.signing))]
    found = [each for each in found if each.state == ACTIVE] or found[:1]
    if len(found) > 1:
        choices = " or ".join(words.label(each.key.signing) for each in found)
        raise Refused("name_clash", f"more than one of your devices is called {label}", f"Say which: {choices}.")
    if not found:
        raise Refused(
            "unknown_device", f"you have no device or agent key {label[:80]!r}", "`git gage devices` lists them."
        )
    if found[0].here:
        hint = "Run it on another of your devices. To replace this key, run `git gage rotate`."
        raise Refused("own_key", f"{found[0].label} is this device", hint)
    return removal_of(ws, seen, found[0].key, found[0].label, compromised, since)


def removal_of(ws: Workspace, seen: View, key: PublicKey, label: str, compromised: bool, since: int | None) -> Removal:
    signed = [each for each in seen.statements if each.signer == key or (each.kind == Kind.DEVICE and each.key == key)]
    me = ws.home.identity.public
    needed = {each.id for each in ancestry(seen, me)} | {each.id for each in signed if each.signer == me}
    standing = list(filter(seen.standings.devices.stands, signed))
    return Removal(key, label, compromised, *removing.split(ws, standing, compromised, since, needed))


def remove(ws: Workspace, removal: Removal) -> list[str]:
    """Gives the names of those who may not hear of it: no carrier took the notice, or they may not read one."""
    with ws.home.db.transaction():
        before = [each for each in ws.home.contacts.all() if each.standing.active]
        removing.sign(ws, removal)
        seen = speaking.settle(ws)
        # Also to those who fall with it: they may be the very ones whom a thief would write to.
        telling.tell(ws, News(seen.about(seen.me)), [each.key for each in before if not 0 < each.expires <= ws.now])
    mailboxes.announce(ws)
    waiting = Untold(ws.home.db).tokens()
    unsure = (each for each in before if not each.is_mine and (each.standing.token in waiting or not each.label))
    return list(dict.fromkeys(each.name for each in unsure))

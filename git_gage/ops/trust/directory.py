"""Whom a name or a key means, in this home."""

from __future__ import annotations

from collections.abc import Iterable

from git_gage.core.errors import Refused
from git_gage.core.keys import PublicKey
from git_gage.core.paths import fold
from git_gage.core.verdict import How, Standing
from git_gage.ops import names
from git_gage.ops.trust import awaiting
from git_gage.ops.workspace import Workspace
from git_gage.store.home.contacts import CIRCLE, REMOVED, Contact

_REMOVED = "another of your devices has removed this one, so others withhold its mail until they confirm it anew"
_COME_BACK = "Join again in a new home. If you did not remove it, run `git gage rotate` and have that key confirmed."


def myself(ws: Workspace) -> Contact:
    me = ws.home.identity
    return Contact(me.handle, Standing(me.public.token, confirmed=True), words=me.words, route=ws.home_path, how=How.ME)


def my_removal(ws: Workspace) -> Refused | None:
    """It stops nothing, as whoever has confirmed this key since then does read its mail."""
    return Refused("removed_device", _REMOVED, _COME_BACK) if ws.home.db.setting(REMOVED) else None


def holding(ws: Workspace, key: PublicKey) -> Contact | None:
    """Whoever has this signing key, me included."""
    return ws.home.contacts.holding(key) or (myself(ws) if key.signing == ws.home.identity.public.signing else None)


def is_my_handle(ws: Workspace, name: str) -> bool:
    return fold(name.strip()) == fold(ws.home.identity.handle)


def find(ws: Workspace, name: str) -> Contact:
    if contact := ws.home.contacts.named(name):
        return contact
    if name.isprintable() and (rivals := ws.home.contacts.qualifying(name.strip())):
        hint = (
            f"Say which: {' or '.join(names.quoted(each.name) for each in rivals)}. `git gage team` shows who they are."
        )
        raise Refused("name_clash", f"more than one person goes by the name {name!r}", hint)
    hint = _perhaps(ws, fold(name.strip())) or awaiting.advice(ws)
    hint = hint or "`git gage contacts` lists them, and `git gage invite NAME` adds one."
    raise ws.unknown("unknown_contact", f"there is no contact named {name!r}", hint)


def _perhaps(ws: Workspace, folded: str) -> str:
    from difflib import get_close_matches

    from git_gage.ops.trust import standings, teams

    if own := next((each for each in my_other_keys(ws) if fold(each.label) == folded), None):
        return f"To send to your own {own.label}, use: --to {names.quoted(own.address)}"
    if any(folded in (fold(each.team.name), *each.groups) for each in teams.mine(standings.view(ws))):
        return f"To send to everyone in it, use: --to {names.quoted(f'@{folded}')}"
    known = {fold(each.name): each.name for each in ws.home.contacts.all() if each.current and each.standing.active}
    close = get_close_matches(folded[:80], known, 1, 0.66)
    return f"Did you mean {known[close[0]]}? `git gage contacts` lists them." if close else ""


def find_or_me(ws: Workspace, name: str) -> Contact:
    return myself(ws) if is_my_handle(ws, name) else find(ws, name)


def active(contact: Contact) -> Contact:
    if contact.is_mine and not contact.standing.active:
        raise Refused("key_inactive", f"{contact.address} is {contact.state}", "`git gage devices` lists your others.")
    if not contact.standing.active:
        again = names.command("add", contact.name, "KEY", "--reinstate")
        hint = (
            f"An admin of {contact.team} can invite them again."
            if contact.team
            else f"Get their current key, then run: {again}"
        )
        raise Refused("key_inactive", f"the key of {contact.name} is {contact.state}", hint)
    return contact


def confirmed(contact: Contact) -> Contact:
    if not active(contact).standing.confirmed:
        hint = f"Have them read out their fingerprint, then run: {names.command('confirm', contact.name)}"
        raise Refused("not_confirmed", f"you have not confirmed the key of {contact.name}", hint)
    return contact


def in_book(ws: Workspace, contact: Contact) -> Contact:
    """This home's own record of a key. One that only statements speak of starts as merely added."""
    is_free = contact.current and not ws.home.book.named(contact.name)
    return ws.home.book.holding(contact.key) or Contact(contact.name, Standing(contact.standing.token), is_free)


def check_not_an_agent(ws: Workspace) -> None:
    if ws.home.made_by:
        hint = "Do that on one of your own devices. An agent key writes with --to me, or `reply`."
        raise Refused("agent_key", "this is an agent key, which deals only with its own person", hint)


def my_other_keys(ws: Workspace) -> list[Contact]:
    """My other devices and my agent keys, in any state."""
    return ws.home.contacts.in_circle(bytes.fromhex(ws.home.db.setting(CIRCLE) or ""))


def my_other_devices(ws: Workspace) -> list[Contact]:
    return [each for each in my_other_keys(ws) if each.standing.active and not each.expires]


def devices_of(ws: Workspace, contact: Contact) -> list[Contact]:
    """Where this person's mail goes: each of their full devices that is in service."""
    tied = ws.home.contacts.in_circle(contact.circle)
    return [each for each in tied if each.standing.active and not each.expires] or [active(contact)]


def my_key(ws: Workspace, label: str) -> Contact:
    """The other device or agent key with this label, one in service if there is one."""
    found = [each for each in my_other_keys(ws) if fold(each.label) == fold(label.strip())]
    if not found:
        raise ws.unknown(
            "unknown_device", f"you have no other device or agent key {label!r}", "`git gage devices` lists them."
        )
    return max(found, key=lambda each: (each.standing.active, each.expires))


def _meant_by(ws: Workspace, name: str) -> list[Contact]:
    """A contact who is called just that outweighs each special form."""
    name = name.strip()
    if not ws.home.contacts.named(name):
        if is_my_handle(ws, name) or fold(name) == "me":
            return my_other_devices(ws) or [myself(ws)]
        if fold(name).startswith("me/"):
            return [active(my_key(ws, name[3:]))]
        check_not_an_agent(ws)
        if name.startswith("@"):
            from git_gage.ops.trust import teams

            return teams.addressed(ws, name[1:])
    return devices_of(ws, find(ws, name))


def recipients(ws: Workspace, typed: Iterable[str]) -> list[Contact]:
    """Each key once. `bob,carol` is two names, unless a contact is called just that."""
    found: dict[str, Contact] = {}
    for text in typed:
        whole = is_my_handle(ws, text) or ws.home.contacts.named(text)
        for name in [text] if whole else text.split(","):
            found |= {contact.standing.token: contact for contact in _meant_by(ws, name)}
    return list(found.values())

"""Editing the working tree's policy, and taking its keys in as contacts. Committing is left to the user."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from git_gage.core import policy, policy_text
from git_gage.core.errors import Refused, Unavailable, Usage
from git_gage.core.keys import find_token
from git_gage.core.paths import fold
from git_gage.core.policy import Member, Policy, Require, State
from git_gage.ops import names
from git_gage.ops.people import contacts
from git_gage.ops.trust import directory, repository
from git_gage.ops.workspace import Workspace
from git_gage.store.home.contacts import Contact
from git_gage.store.repo import gage_folder


class Edited(NamedTuple):
    policy: Policy
    members: list[Member]  # those that the command was about, as they are now
    changed: bool = True


class Imported(NamedTuple):
    added: list[Contact]
    skipped: list[tuple[Member, str]]  # with the reason


def init(ws: Workspace) -> Edited:
    me = directory.myself(ws)
    raw = policy_text.new(os.urandom(16).hex(), Member(me.name, me.key))
    with suppress(FileExistsError):
        if repository.policy_here(ws) is None:
            gage_folder.write(ws.checkout, policy.PATH, raw, replace=False)
            made = policy.parse(raw)
            return Edited(made, list(made.members.values()))
    raise Refused(
        "policy_exists",
        f"this repository has a {policy.PATH} already, and a new id would void its proofs",
        "`git gage policy show` lists its keys, and `git gage policy add NAME` adds one.",
    )


def save(ws: Workspace, before: bytes, after: bytes, about: Sequence[Member]) -> Edited:
    if after != before:
        gage_folder.write(ws.checkout, policy.PATH, after)
    now = policy.parse(after)
    return Edited(now, [now.members[key] for key in dict.fromkeys(each.key.signing for each in about)], after != before)


def add(ws: Workspace, typed: Sequence[str], *, reinstate: bool) -> Edited:
    """Every name is checked before the file is written."""
    before = gage_folder.policy_bytes(ws.checkout)
    members, about, new, states = dict(policy.parse(before).members), [], [], {}
    named = [each for each in directory.recipients(ws, typed) if not each.expires]
    if any(each.is_mine for each in named):
        named = list(dict.fromkeys((directory.myself(ws), *named)))
    for contact in map(directory.confirmed, named):
        # The gate tells people apart by name, so a new device goes under the name that its person has there.
        others = (
            [directory.myself(ws), *directory.my_other_keys(ws)]
            if contact.is_mine
            else ws.home.contacts.keys_of(contact)
        )
        listed = (members[each.key.signing].name for each in others if each.key.signing in members)
        about.append(Member(next(listed, contact.name), contact.key))
        held = members.get(contact.key.signing)
        if held is None:
            new.append(members.setdefault(contact.key.signing, about[-1]))
        elif held.state == State.COMPROMISED:
            hint = "They need a new key: `git gage rotate`. Confirm that one, and add it."
            raise Refused("key_compromised", f"the policy marks the key of {contact.name} as compromised", hint)
        elif held.key != contact.key:
            hint = f"Find out which is right, and mend {policy.PATH} by hand."
            raise Refused("key_held", f"the policy has the signing key of {contact.name} in another token", hint)
        elif held.state == State.RETIRED:
            if not reinstate:
                hint = "If you are sure, add --reinstate."
                raise Refused("needs_reinstate", f"the policy has retired the key of {contact.name}", hint)
            states[contact.key] = State.ACTIVE
    return save(ws, before, policy_text.with_changes(before, new, states), about)


def remove(ws: Workspace, typed: str, *, compromised: bool) -> Edited:
    """The key stays listed, as retired or compromised: that is how it vouches for old proofs, or is known not to."""
    before = gage_folder.policy_bytes(ws.checkout)
    members = policy.parse(before).members.values()
    about = [member for member in members if fold(member.name) == fold(typed.strip())]
    with suppress(Refused):
        about = about or [member for member in members if member.key.signing == find_token(typed).signing]
    if not about:
        raise Refused("unknown_member", f"the policy lists no {typed[:80]!r}", "`git gage policy show` lists its keys.")
    state = State.COMPROMISED if compromised else State.RETIRED
    states = {member.key: state for member in about if member.state not in (state, State.COMPROMISED)}
    return save(ws, before, policy_text.with_changes(before, [], states), about)


def require(ws: Workspace, rule: Require | None) -> Edited:
    before = gage_folder.policy_bytes(ws.checkout)
    try:
        after = policy_text.with_require(before, rule)
    except Unavailable:
        policy.parse(before)
        hint = "Write each as a line of a .gitignore, as in /src/ or '*.sql', and leave paths out with --exempt."
        raise Usage("bad_path", "a pattern is empty, or has a !, a backslash or dots for a folder", hint) from None
    return save(ws, before, after, [])


def import_contacts(ws: Workspace) -> Imported:
    """Whoever can push can write a policy, so it confirms nobody, and never changes a contact that is held."""
    imported = Imported([], [])
    mine = {key.signing for key in ws.home.identity.public_keys}
    # Of two keys under one name, the later has replaced the earlier.
    for member in reversed(list(repository.needs_policy(ws).members.values())):
        if member.key.signing in mine:
            continue
        held = ws.home.contacts.holding(member.key)
        if member.state != State.ACTIVE:
            if held and held.standing.active:
                flags = ["--compromised"] * (member.state == State.COMPROMISED)
                command = names.command("retire", held.name, *flags)
                imported.skipped.append((member, f"it is {member.state} there, but not on your list. Run: {command}"))
        elif not held or held.key != member.key or not held.standing.active:
            try:
                imported.added.append(contacts.add(ws, member.name, member.key))
            except (Refused, Usage) as refusal:
                imported.skipped.append((member, refusal.message))
    return Imported(imported.added[::-1], imported.skipped[::-1])

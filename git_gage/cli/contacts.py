"""add, fingerprint, confirm, contacts, signers, retire and block."""

from __future__ import annotations

from typing import Any

import click

from git_gage.cli import base
from git_gage.core.errors import Usage
from git_gage.core.ids import short
from git_gage.core.keys import find_token
from git_gage.core.people import words
from git_gage.ops import names
from git_gage.ops.people import contacts
from git_gage.ops.workspace import Workspace
from git_gage.render import text
from git_gage.render.text import Piece
from git_gage.store.home.contacts import Contact
from git_gage.store.home.untold import Untold

_COLOURS = {"confirmed": "green", "unconfirmed": "yellow"}


def contact_json(contact: Contact) -> dict[str, Any]:
    return {
        "name": contact.name,
        "key": contact.standing.token,
        "label": words.label(contact.key.signing),
        "state": contact.state,
        "how": contact.how if contact.standing.confirmed else None,
        "team": contact.team or None,
        "device": contact.label or None,
        "current": contact.current,
        "relay": contact.relay,
        "route": text.exact_path(contact.route),
    }


def _name_void_grants(ws: Workspace) -> None:
    from git_gage.ops.delegation import grant_tree

    for node in grant_tree.void_only_here(ws):
        revoke = names.command("revoke", short(node.grant.id), "--yes")
        base.note(f"Colleagues and CI still honour your grant to {node.subject.name or 'that key'}. Run: {revoke}")


def announce(ws: Workspace) -> None:
    if ws.home.contacts.relays() or Untold(ws.home.db).tokens():
        from git_gage.ops.people import mailboxes

        for failure in mailboxes.announce(ws):
            base.note(f"Your relay will hear of this at your next pull: {failure.message}")


def _through(contact: Contact) -> str:
    return "" if not contact.standing.confirmed else f"team {contact.team}" if contact.team else contact.how


def _show(as_json: bool, contact: Contact) -> None:
    device = words.label(contact.key.signing)
    base.result(
        as_json,
        contact_json(contact),
        f"{contact.name} (device {device}): {contact.state}",
    )


@click.command()
@click.argument("name")
@click.argument("key", nargs=-1, required=True)
@click.option("--relay", metavar="URL", help="Their relay, if it is not yours.")
@click.option("--replace", is_flag=True, help="Retire the key that you hold under this name.")
@click.option("--reinstate", is_flag=True, help="Allow a key or a name that was retired or blocked.")
@base.json_option
def add(name: str, key: tuple[str, ...], relay: str | None, replace: bool, reinstate: bool, as_json: bool) -> None:
    """Put someone's KEY token on your list, under a NAME of your choice."""
    ws = base.workspace()
    contact = contacts.add(ws, name, find_token(" ".join(key)), relay, reinstate=reinstate, replace=replace)
    _show(as_json, contact)
    announce(ws)
    if not contact.standing.confirmed:
        base.note("Nobody has checked yet that this key is theirs: whoever carried the token could have swapped it.")
        command = names.command("confirm", contact.name)
        base.note(
            "Have them read out their fingerprint, by voice or in person, then run:", f"  {command} 'THE FOUR PAIRS'"
        )


@click.command()
@click.argument("name", required=False)
@base.json_option
def fingerprint(name: str | None, as_json: bool) -> None:
    """Show the four word pairs of the key that you hold for NAME, or of your own."""
    contact = contacts.fingerprint(base.workspace(), name)
    base.result(as_json, contact_json(contact) | {"words": contact.words}, contact.words or "")
    if not contact.standing.confirmed:
        base.note("These words come from the token that you hold. Only hearing them from its owner proves anything.")


@click.command()
@click.argument("name")
@click.argument("spoken", metavar="[WORDS]", nargs=-1)
@base.json_option
def confirm(name: str, spoken: tuple[str, ...], as_json: bool) -> None:
    """Confirm NAME's key by the four word pairs that they read out from `git gage whoami`."""
    ws = base.workspace()
    contact = contacts.confirmable(ws, name)[0]
    if not spoken and not base.at_terminal():
        command = names.command("confirm", contact.name)
        raise Usage("usage", "confirm needs the words that they read out", f"Run: {command} 'THE FOUR PAIRS'")
    heard = " ".join(spoken) or click.prompt(f"The four pairs, as {contact.name} reads them out", err=True)
    _show(as_json, contacts.confirm(ws, name, heard))
    announce(ws)


@click.group("contacts", invoke_without_command=True)
@base.json_option
@click.pass_context
def contacts_(context: click.Context, as_json: bool) -> None:
    """List your contacts and the state of each key."""
    if context.invoked_subcommand:
        return
    listed = [each for each in base.workspace().home.contacts.all() if not each.is_mine]
    rows: list[list[Piece]] = [
        [
            contact.name + ("" if contact.current else f" ({contact.label})" if contact.label else " (former key)"),
            words.label(contact.key.signing),
            text.styled(contact.state, _COLOURS.get(contact.state, "red")),
            _through(contact),
            contact.route or contact.relay or "",
        ]
        for contact in listed
    ]
    table = text.table(rows, ("NAME", "DEVICE", "KEY", "BY", "REACHED AT")) if rows else ""
    base.result(as_json, {"contacts": list(map(contact_json, listed))}, table)
    if not listed:
        base.note("No contacts yet. `git gage invite NAME` adds one.")


@contacts_.command("import")
@base.json_option
def import_(as_json: bool) -> None:
    """Put the keys of this repository's policy on your list, unconfirmed."""
    from git_gage.ops.ci import policy

    ws = base.workspace()
    added, skipped = policy.import_contacts(ws)
    reasons = [{"name": member.name, "reason": reason} for member, reason in skipped]
    lines = (f"added {each.name} (device {words.label(each.key.signing)}): unconfirmed" for each in added)
    base.result(as_json, {"added": list(map(contact_json, added)), "skipped": reasons}, text.joined("\n", lines))
    for each in reasons:
        base.note(f"Skipped {each['name']}: {each['reason']}")
    if added:
        announce(ws)
        base.note("Have each of them read out their fingerprint, then run: git gage confirm NAME 'THE FOUR PAIRS'")
    elif not skipped:
        base.note("You hold every active key of the policy already.")


@click.command()
@base.json_option
def signers(as_json: bool) -> None:
    """Print an OpenSSH allowed-signers file: you and your confirmed contacts."""
    ws = base.workspace()
    listed = [{"principal": principal, "key": key} for principal, key in contacts.signers(ws)]
    base.result(as_json, {"signers": listed}, *contacts.signers_file(ws).splitlines())


@click.command()
@click.argument("name")
@click.option("--compromised", is_flag=True, help="Also withhold the mail that arrived before.")
@click.option("--undo", is_flag=True, help="Take it back. The key returns unconfirmed.")
@base.json_option
def retire(name: str, compromised: bool, undo: bool, as_json: bool) -> None:
    """Withhold whatever arrives from a key from now on. NAME may also be a key token or a handoff's id."""
    from git_gage.ops.people import distrust

    ws = base.workspace()
    _show(
        as_json,
        distrust.undo(ws, name, blocking=False) if undo else distrust.retire(ws, name, compromised=compromised),
    )
    _name_void_grants(ws)
    announce(ws)


@click.command()
@click.argument("name")
@click.option("--undo", is_flag=True, help="Take it back. The key returns unconfirmed.")
@base.json_option
def block(name: str, undo: bool, as_json: bool) -> None:
    """Refuse new mail from a key, and withhold what it has sent. NAME may also be a key token or a handoff's id."""
    from git_gage.ops.people import distrust

    ws = base.workspace()
    _show(as_json, distrust.undo(ws, name, blocking=True) if undo else distrust.block(ws, name))
    _name_void_grants(ws)
    announce(ws)
    if undo:
        base.note("`git gage pull --retry` takes in what was set aside meanwhile.")

"""devices, and its commands."""

from __future__ import annotations

import os
from typing import Any

import click

from git_gage.cli import base, people
from git_gage.core.people import words
from git_gage.ops import names
from git_gage.ops.people import devices as mine
from git_gage.render import text


def _json(device: mine.Device) -> dict[str, Any]:
    return {
        "label": device.label,
        "kind": "agent" if device.expires else "full",
        "state": device.state,
        "key": device.key.token,
        "expires": device.expires or None,
        "here": device.here,
    }


@click.group(invoke_without_command=True)
@base.json_option
@click.pass_context
def devices(context: click.Context, as_json: bool) -> None:
    """Show your machines and agent keys. `git gage invite --device LABEL` adds one."""
    if context.invoked_subcommand:
        return
    listed = mine.listed(people.current_workspace())
    rows = (
        (
            each.label + " (this one)" * each.here,
            f"agent, until {text.date(each.expires)}" if each.expires else "full",
            text.styled(each.state, "green" if each.state == mine.ACTIVE else "red"),
        )
        for each in listed
    )
    base.result(as_json, {"devices": list(map(_json, listed))}, text.table(rows, ("LABEL", "KIND", "STATE")))
    if not as_json:
        offer_a_name(listed[0])


def offer_a_name(here: mine.Device) -> None:
    """Others see a label, and a host's name may tell of a client or an employer, so it is only proposed."""
    if here.label == words.label(here.key.signing):
        command = names.command("devices", "rename", names.plain_or(os.uname().nodename.partition(".")[0], "LABEL"))
        base.note(f"Your contacts know this machine as {here.label}. To name it after its host, run: {command}")


@devices.command()
@click.argument("label")
@base.json_option
def rename(label: str, as_json: bool) -> None:
    """Call this machine LABEL, for `send --to me/LABEL`. Your contacts and teammates see it."""
    device = mine.rename(people.current_workspace(), label)
    base.result(as_json, _json(device), f"this machine is {device.label}")


@devices.command()
@click.argument("label")
@people.removal_options
def remove(label: str, compromised: bool, since: str | None, yes: bool, as_json: bool) -> None:
    """Take a device or an agent key out of service, for everyone who knows you. It cannot be undone."""
    ws = people.current_workspace()
    removal, value = people.approved_removal(
        ws, lambda at: mine.plan_removal(ws, label, compromised=compromised, since=at), since, yes=yes, as_json=as_json
    )
    unsure = mine.remove(ws, removal)
    base.result(as_json, value | {"tell_by_voice": unsure}, f"removed {removal.name}")
    if unsure:
        command = names.command("retire", ws.home.identity.handle, *["--compromised"] * compromised)
        base.note(f"Tell these by voice, as the news may not reach them: {', '.join(unsure)}.")
        base.note(f"If their next pull shows no such notice, they run `{command}` and confirm you anew.")


@devices.command()
@click.argument("label")
@click.option("--ttl", required=True, callback=base.duration, metavar="SPAN", help="For how long from now.")
@base.json_option
def extend(label: str, ttl: int, as_json: bool) -> None:
    """Count an agent key's mail for longer, such as an answer that you pulled after it had expired."""
    device = mine.extend(people.current_workspace(), label, ttl)
    base.result(as_json, _json(device), f"{device.label} counts until {text.date(device.expires)}")

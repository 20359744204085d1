"""invite, and the half of join that takes an invitation."""

from __future__ import annotations

import time
from collections.abc import Callable

import click

from git_gage.cli import base, people
from git_gage.cli.devices import offer_a_name
from git_gage.core.errors import Usage
from git_gage.core.git_address import is_remote
from git_gage.core.ids import short
from git_gage.core.people import words
from git_gage.core.people.invitation import Purpose
from git_gage.ops import names
from git_gage.ops.people import devices, identity, inviting, joining
from git_gage.ops.trust import awaiting, standings, teams
from git_gage.ops.workspace import Workspace
from git_gage.render import text
from git_gage.render.remote import own_way_notice, remote_notice
from git_gage.store.home.invitations import Invitations, Made

_WAIT_SECONDS = 5
_WELCOME_SECONDS = 8  # long enough for an inviter who waits at a terminal


def _made_json(made: Made) -> dict[str, object]:
    return {"id": made.id, "name": made.name, "for": Purpose(made.purpose).name.lower(), "expires": made.expires}


def _wait(ws: Workspace, done: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not done() and (left := deadline - time.monotonic()) > 0:
        started = time.monotonic()
        people.collect(ws, min(left, _WAIT_SECONDS))
        ws.tick()
        if not done():
            time.sleep(max(0, started + 0.5 - time.monotonic()))
    return done()


@click.command()
@click.argument("name", required=False)
@click.option("--team", metavar="T", help="Let them into this team, which then vouches for them.")
@click.option("--device", metavar="LABEL", help="Add another machine of your own.")
@click.option("--agent", metavar="LABEL", help="Make an agent key, for a sandbox or CI job with nobody to ask.")
@click.option("--ttl", callback=base.duration, metavar="SPAN", help="How long the agent key lasts, such as 12h.")
@click.option("--list", "listing", is_flag=True, help="Show the invitations that are open.")
@click.option("--cancel", is_flag=True, help="Close NAME's open invitations.")
@click.option("--no-wait", is_flag=True, help="At a terminal, do not wait for the answer.")
@base.json_option
def invite(
    name: str | None,
    team: str | None,
    device: str | None,
    agent: str | None,
    ttl: int | None,
    listing: bool,
    cancel: bool,
    no_wait: bool,
    as_json: bool,
) -> None:
    """Make a line to paste to NAME, and eight words to say to them. With both, `git gage join` sets them up.

    It works once, for seven days; one for a device lasts ten minutes. If you are offline when they join, your next
    pull completes it.
    """
    chosen = [each for each in (name, device, agent) if each is not None]
    if (
        len(chosen) != (not listing)
        or (name is None and (team is not None or cancel))
        or (agent is None) != (ttl is None)
    ):
        forms = "NAME [--team T], --device LABEL, --agent LABEL --ttl SPAN, --list, or NAME --cancel"
        raise Usage("usage", f"invite takes one of: {forms}", "See `git gage invite -h`.")
    ws = people.current_workspace()
    if listing or cancel:
        found = inviting.cancel(ws, name or "") if cancel else inviting.open_ones(ws)
        rows = [
            (short(each.id), each.name, Purpose(each.purpose).name.lower(), text.date(each.expires)) for each in found
        ]
        table = text.table(rows, ("CANCELLED" if cancel else "ID", "NAME", "AS", "UNTIL")) if rows else ""
        base.result(as_json, {"cancelled" if cancel else "invitations": list(map(_made_json, found))}, table)
        if not found:
            base.note("No invitation is open.")
    elif agent is not None and ttl:
        secret, expires = devices.add_agent(ws, agent, ttl)
        base.result(as_json, {"secret": secret, "expires": expires}, secret)
        base.note(
            "Set GIT_GAGE_AGENT to that in the sandbox. It is shown only this once.",
            f"Give it work with: {names.command('send', '--to', f'me/{agent}')}",
            f"Its answers count if you pull them before {text.date(expires)}.",
        )
    else:
        purpose = Purpose.DEVICE if device is not None else Purpose.CONTACT if team is None else Purpose.TEAM
        invited = inviting.invite(ws, purpose, chosen[0], team)
        if device is not None and not as_json:
            offer_a_name(devices.listed(ws)[0])
        _show(ws, invited, as_json, wait=not (no_wait or as_json))


def _show(ws: Workspace, invited: inviting.Invited, as_json: bool, *, wait: bool) -> None:
    made = invited.made
    whom = "On the other machine, run" if made.purpose == Purpose.DEVICE else f"Paste this to {made.name}"
    then = "and type these" if made.purpose == Purpose.DEVICE else "and say these, by voice or in person"
    value = {"invitation": invited.line, "words": invited.words, **_made_json(made)}
    base.result(as_json, value, f"{whom}:", f"  git gage join {invited.line}", f"{then}:", f"  {invited.words}")
    if not invited.admits:
        base.note(
            "Your relay is too old to admit anyone by an invitation. If it is closed, they need its --join-token too."
        )
    later = f"It is open until {text.date(made.expires)}. Your next `git gage pull` after they join completes it."
    if not (wait and base.at_terminal()):
        return base.note(later)
    try:
        base.note(f"Waiting for {made.name}. Ctrl-C leaves the invitation open.")
        _wait(ws, lambda: made not in inviting.open_ones(ws), made.expires - ws.now)
    except KeyboardInterrupt:
        return base.note("", later)
    if not any(each.id == made.id and each.used_by for each in Invitations(ws.home.db).made()):
        base.note("Nobody joined by it, and it is no longer open.")
    return None


def _ask_for_words() -> str:
    """A slip of the keyboard is asked again. Eight words that do not match are no slip, and end the command."""
    while True:
        typed: str = click.prompt("The four word pairs, as they are read out to you", err=True)
        try:
            words.heard(typed)
        except Usage as slip:
            base.report(slip)
        else:
            return typed


def join(line: str, spoken: str | None, join_token: str | None, own_remote: str | None, as_json: bool) -> None:
    ws = base.workspace()
    offer, _ = joining.read(ws, line)
    if spoken is None and not base.at_terminal():
        raise Usage(
            "usage", "join needs the eight words that came with the invitation", "Add --words 'THE FOUR PAIRS'."
        )
    if is_remote(offer.carrier):
        base.note(*remote_notice(offer.carrier), *own_way_notice(own_remote or ""))
    elif own_remote is not None:
        raise Usage("usage", "that invitation is through a relay, not a git remote", "Leave out --remote.")
    if spoken is None and offer.purpose == Purpose.DEVICE:
        base.note("This invitation makes this machine one of its maker's own devices. Go on only if that is you.")
    joined = joining.join(ws, line, _ask_for_words() if spoken is None else spoken, join_token, own_remote)

    def is_complete() -> bool:
        return all(each.id != joined.id for each in Invitations(ws.home.db).awaited())

    complete = _wait(ws, is_complete, _WELCOME_SECONDS if joined.answered and base.at_terminal() and not as_json else 0)
    me, what = identity.whoami(ws), offer.purpose.name.lower()
    rosters = teams.mine(standings.view(ws)) if complete and offer.purpose == Purpose.TEAM else []
    named = next((f"{each.team.name}, " for each in rosters if each.mine and each.mine.by == offer.inviter), "")
    done = {
        Purpose.CONTACT: f"{joined.inviter} is a confirmed contact",
        Purpose.TEAM: f"{'joined' if complete else 'joining'} {named}the team of {joined.inviter}",
        Purpose.DEVICE: f"this machine is {offer.name}, a device of {joined.inviter}",
    }
    value = me._asdict() | {"joined": True, "as": what, "inviter": joined.inviter, "complete": complete}
    base.result(
        as_json, value, base.prose(f"{done[offer.purpose]}; you are {me.handle}, at {joined.invitation.carrier}")
    )
    if not joined.answered:
        base.note("Your answer has yet to leave. `git gage pull` tries again.")
    elif not complete:
        base.note(awaiting.advice(ws), "After that, your own `git gage pull` collects the rest.")

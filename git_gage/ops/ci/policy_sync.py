"""Keeping the policy in step with a team and its devices. Committing is left to the user."""

from __future__ import annotations

import re

from git_gage.core import policy, policy_text
from git_gage.core.keys import PublicKey
from git_gage.core.people.standing import State as Standing
from git_gage.core.policy import Member, State
from git_gage.ops.ci.policy import Edited, save
from git_gage.ops.trust import standings, teams
from git_gage.ops.trust.standings import View
from git_gage.ops.workspace import Workspace
from git_gage.store.repo import gage_folder

# A file of its own, so that the policy keeps a format that every release's gate reads.
TEAMS = ".gage/teams"
_HEADING = "# The teams that `git gage policy sync` keeps the policy in step with.\n"


def _followed(ws: Workspace) -> str:
    return (gage_folder.read(ws.checkout, TEAMS, policy.MAX_BYTES) or _HEADING.encode()).decode(errors="replace")


def add_team(ws: Workspace, name: str) -> Edited:
    gage_folder.policy_bytes(ws.checkout)
    team, text = teams.find(ws, standings.view(ws), name).team, _followed(ws)
    if team.id not in text:
        gage_folder.write(ws.checkout, TEAMS, f"{text.rstrip()}\n{team.id} {team.name}\n".encode())
    return sync(ws)


def sync(ws: Workspace) -> Edited:
    """Add the members of those teams and each listed person's devices, and mark the keys that have been removed.

    It never lifts a mark, and never marks a key for a decision of this home's alone.
    """
    before, seen = gage_folder.policy_bytes(ws.checkout), standings.view(ws)
    members, followed = policy.parse(before).members, re.findall("[0-9a-f]{32}", _followed(ws))
    reach = seen.standings.devices.reach
    marks = {member.key: state for member in members.values() if (state := _mark(seen, followed, member))}
    people = {member.key: member.name for member in members.values() if member.state == State.ACTIVE}
    people = {
        seat.key: seat.name for each in teams.mine(seen) if each.team.id in followed for seat in each.seats
    } | people
    new: dict[PublicKey, Member] = {}
    for first, name in people.items():
        for key in reach(first):
            position = seen.standings.positions.get(key)
            unlisted = key.signing not in members and not _mark(seen, followed, Member(name, key))
            if unlisted and position and position.state == Standing.TRUSTED and not position.expires:
                new.setdefault(key, Member(name, key))
    after = policy_text.with_changes(before, list(new.values()), marks)
    return save(ws, before, after, [*new.values(), *(members[key.signing] for key in marks)])


def _mark(seen: View, followed: list[str], member: Member) -> State | None:
    """What its own person, or a followed team, has said of a key, if that is worse than what the policy says."""
    devices, position = seen.standings.devices, seen.standings.positions.get(member.key)
    rosters = [each for each in seen.standings.rosters if each.team.id in followed]
    person = devices.person(member.key)
    removals = [each for roster in rosters for each in roster.against(devices, member.key)]
    seated = any(seat.key in devices.reach(member.key) for roster in rosters for seat in roster.seats)
    fallen = not seated and any(devices.person(seat.key) == person for roster in rosters for seat in roster.fallen)
    own = devices.removals.get(member.key.signing, [])
    if any(each.compromised for each in (*removals, *own)) or (
        position and position.state == Standing.FALLEN and not fallen
    ):
        state = State.COMPROMISED
    elif own or (not seated and (removals or fallen)):
        state = State.RETIRED
    else:
        return None
    return None if member.state in (state, State.COMPROMISED) else state

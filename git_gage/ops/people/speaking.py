"""Signing statements, and what follows any change to whom this home trusts."""

from __future__ import annotations

from typing import Any

from git_gage.core.keys import PublicKey
from git_gage.core.people import statement, words
from git_gage.core.people.news import News
from git_gage.core.people.standing import Decided
from git_gage.core.people.statement import Kind, Statement
from git_gage.core.verdict import How
from git_gage.ops.people import identity
from git_gage.ops.sending import telling
from git_gage.ops.trust import directory, standings
from git_gage.ops.trust.standings import View
from git_gage.ops.workspace import Workspace
from git_gage.store.home.statements import Statements


def say(ws: Workspace, kind: Kind, about: PublicKey | None = None, **fields: Any) -> Statement:
    """Sign and keep. Call it in a transaction that ends with `settle`."""
    directory.check_not_an_agent(ws)
    key = ws.home.identity.key
    said = statement.sign(key, Statement(kind, key.public, about or key.public, ws.now, **fields))
    Statements(ws.home.db).add(said, ws.now, connected=True)
    ws.log("stated", kind=kind.value, key=said.key.token, statement=said.id)
    return said


def own_address(ws: Workspace, seen: View) -> Statement | None:
    said = (each for each in seen.statements if each.kind == Kind.ADDRESS and each.signer == ws.home.identity.public)
    return max(said, key=lambda each: each.number, default=None)


def say_address(ws: Workspace, label: str | None = None) -> list[Statement]:
    """Where this device is reached, unless it has said just that."""
    seen = standings.view(ws)
    last, carrier = own_address(ws, seen), next((each.address for each in ws.home.contacts.relays()), "")
    label = label or (last.name if last else words.label(ws.home.identity.public.signing))
    if last and (last.name, last.carrier) == (label, carrier):
        return []
    ws.home.db.set(identity.CALLED, label)
    hybrid, number = statement.hybrid_key(ws.home.identity.key), last.number + 1 if last else 0
    return [say(ws, Kind.ADDRESS, name=label, carrier=carrier, number=number, hybrid=hybrid, reads=statement.READS)]


def to_everyone(ws: Workspace, statements: list[Statement]) -> None:
    """News of my own keys. The whole card goes, since a reader who missed its last version could not place this."""
    seen = settle(ws)
    everyone = [each for each in ws.home.contacts.all() if each.standing.active and not each.expires]
    if any(said.kind != Kind.ADDRESS for said in seen.about(seen.me)):
        telling.give_card(ws, everyone, seen)
    else:
        telling.tell(ws, News(statements), (each.key for each in everyone if each.team or each.how == How.INVITATION))


def settle(ws: Workspace) -> View:
    """Work out each key's standing anew, and queue what my other devices and my own contacts should now hear."""
    seen = standings.refresh(ws)
    if ws.home.made_by:
        return seen
    if others := directory.my_other_devices(ws):
        said = [*_say_decisions(ws, seen), *_say_teams(ws, seen)]
        if said:
            telling.tell(ws, News(said), (each.key for each in others))
            seen = seen._replace(statements=seen.statements + said)
    # Teammates get my card from whoever invites them, or with my first handoff.
    direct = [each for each in ws.home.contacts.all() if each.standing.active and not (each.team or each.expires)]
    telling.give_card(ws, direct, seen)
    return seen


def _say_decisions(ws: Workspace, seen: View) -> list[Statement]:
    me = ws.home.identity.public
    mine = (said for said in seen.statements if said.kind == Kind.DECISION and said.signer == me)
    known = {Decided(said.key, statement.Decision(said.decision), said.name, said.carrier, said.after) for said in mine}
    own = (each for each in map(standings.decided, ws.home.book.all()) if each.key not in seen.my_keys)
    return [
        say(
            ws,
            Kind.DECISION,
            each.key,
            decision=each.decision.value,
            name=each.name,
            carrier=each.carrier,
            after=each.after,
        )
        for each in own
        if each not in known
    ]


def _say_teams(ws: Workspace, seen: View) -> list[Statement]:
    """A team that I joined here, with all that my other devices need of it."""
    known = {said.team for said in seen.statements if said.kind == Kind.JOINED and seen.standings.devices.stands(said)}
    said: list[Statement] = []
    for roster in seen.standings.rosters:
        if roster.mine and (team := roster.team).id not in known:
            whole = snapshot(ws, seen, team.id)
            needs = frozenset(each.id for each in whole)
            said += (say(ws, Kind.JOINED, team.owner, team=team.id, name=team.name, needs=needs), *whole)
    return said


def snapshot(ws: Workspace, seen: View, team: str) -> list[Statement]:
    """All that this home holds on a team, and on the keys of everyone who has been in it."""
    roster = next(each for each in seen.standings.rosters if each.team.id == team)
    person, connected = seen.standings.devices.person, Statements(ws.home.db).connected()
    people = {person(seat.key) for seat in (*roster.seats, *roster.ended, *roster.fallen)}
    return [
        said
        for said in seen.statements
        if said.id in connected
        and said.kind not in (Kind.DECISION, Kind.JOINED)
        and (said.team == team if said.team else person(said.signer) in people)
    ]

"""Acting on a notice of statements."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from git_gage.core.people import news as bodies
from git_gage.core.people.statement import Kind, Statement
from git_gage.ops.people import hearing, inviting, joining
from git_gage.ops.sending.notices import Effect
from git_gage.ops.trust import directory
from git_gage.ops.trust.parties import Party
from git_gage.ops.workspace import Workspace
from git_gage.store.home.contacts import Contact
from git_gage.store.home.invitations import Invitations
from git_gage.store.home.statements import Statements

_MOST_NAMED = 5
_ADDING = (Kind.DEVICE, Kind.ADDRESS, Kind.MEMBER, Kind.GROUP)


def on_notice(ws: Workspace, sender: Party, body: bytes) -> Effect:
    """Statements speak for themselves, so who carries them matters only for an invitation."""
    news = bodies.read(body)
    if news.answer:
        return inviting.on_answer(ws, sender, news)
    before, was_removed = ws.home.contacts.all(), directory.my_removal(ws)
    expected = bool(joining.awaited_from(ws, sender.key.token))
    if news.welcome:
        joining.on_welcome(ws, sender, news)
    gained = hearing.take(ws, news.statements, expected=expected)
    if not was_removed and (removal := directory.my_removal(ws)):
        return Effect(removal.message, removal.hint, needed=True)
    if done := joining.finish(ws):
        return Effect("; ".join(done), "`git gage team` and `git gage devices` show who is there", needed=True)
    return Effect(_summary(said for _, said in _changes(ws, before)), needed=bool(gained))


def additions(ws: Workspace, body: bytes) -> Sequence[Statement]:
    """Its statements, if they only add, so that they can be taken in together with those of the next notice."""
    news = bodies.read(body)
    plain = not (news.answer or news.welcome or Invitations(ws.home.db).awaited())
    return news.statements if plain and all(said.kind in _ADDING for said in news.statements) else ()


def on_additions(ws: Workspace, notices: Sequence[Sequence[Statement]]) -> list[Effect]:
    """Standing is worked out once for them all. Each change is told with the last new statement about its key."""
    before, held = ws.home.contacts.all(), Statements(ws.home.db).seen()
    hearing.take(ws, [said for notice in notices for said in notice])
    about = {said.key: at for at, notice in enumerate(notices) for said in notice if said.id not in held}
    told: list[list[str]] = [[] for _ in notices]
    for contact, said in _changes(ws, before):
        told[about.get(contact.key, -1)].append(said)
    return [Effect(_summary(each)) for each in told]


def _changes(ws: Workspace, before: list[Contact]) -> list[tuple[Contact, str]]:
    earlier = {each.standing.token: each for each in before}
    return [
        (each, said) for each in ws.home.contacts.all() if (said := _change(earlier.get(each.standing.token), each))
    ]


def _summary(changes: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(changes))
    more = f"; and {len(distinct) - _MOST_NAMED:,} more" if distinct[_MOST_NAMED:] else ""
    return "; ".join(distinct[:_MOST_NAMED]) + more


def _change(before: Contact | None, now: Contact) -> str:
    if (before and before.state == now.state) or (before is None and not now.standing.active):
        return ""
    if not now.standing.active:
        return f"a key of {now.name} ({now.label or 'their only one'}) is now {now.state}"
    if now.in_a_former_team:
        return f"you are no longer in {now.team}, so its members withhold your mail"
    if now.current and now.team:
        return f"{now.name} is now in {now.team}"
    return f"{now.name} is now {now.state}" if now.current else f"{now.name} has the device {now.label}"

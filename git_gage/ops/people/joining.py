"""Taking up an invitation, and the welcome that completes it."""

from __future__ import annotations

from typing import NamedTuple

from git_gage.core.errors import Refused, Unavailable
from git_gage.core.git_address import is_remote
from git_gage.core.people import invitation, statement
from git_gage.core.people.invitation import Invitation, Purpose, Shared
from git_gage.core.people.news import Answer, News
from git_gage.ops.people import contacts, identity, mailboxes, speaking
from git_gage.ops.sending import telling
from git_gage.ops.trust import directory, standings
from git_gage.ops.trust.parties import Party
from git_gage.ops.workspace import Workspace
from git_gage.store.home.invitations import Awaited, Invitations
from git_gage.store.home.location import agent_secret, has_identity
from git_gage.store.home.statements import Statements
from git_gage.store.home.untold import Untold

_WELCOME_SECONDS = 30 * 86_400  # after the invitation ends: as long as a relay keeps mail


class Joined(NamedTuple):
    invitation: Invitation
    id: str
    inviter: str  # the name that this home has for them
    answered: bool  # False if the carrier has yet to take the answer


def read(ws: Workspace, line: str) -> tuple[Invitation, bytes]:
    """What can be known before the words are asked for."""
    offer, tag = invitation.parse(line)
    if offer.expires <= ws.now:
        raise Refused(
            "invitation_expired",
            "the invitation has expired",
            "Ask for a new one. If it is fresh, check this machine's clock.",
        )
    return offer, tag


def join(ws: Workspace, line: str, spoken: str, join_token: str | None, own_remote: str | None = None) -> Joined:
    """Nothing is written before the words have checked, and nobody is trusted before the carrier has admitted me."""
    offer, tag = read(ws, line)
    shared = invitation.check(offer, tag, spoken)
    if not has_identity(ws.home_path) and not agent_secret():
        identity.init(ws, offer.inviter_name if offer.purpose == Purpose.DEVICE else offer.name)
    _check_can_join(ws, offer)
    if is_remote(offer.carrier):
        from git_gage.ops.people import remotes

        way = remotes.invited_to(ws, offer.carrier, own_remote)
        try:
            offer = offer._replace(carrier=remotes.join(ws, way))
        except Unavailable as error:
            if own_remote is None:
                error.hint += " If your clone reaches that repository by another URL, add: --remote origin"
            raise
    else:
        mailboxes.join(ws, offer.carrier, join_token, ticket=shared.ticket)
    with ws.home.db.transaction():
        name = _answer(ws, offer, shared)
    mailboxes.announce(ws)
    return Joined(offer, shared.id, name, offer.inviter.token not in Untold(ws.home.db).tokens())


def _check_can_join(ws: Workspace, offer: Invitation) -> None:
    directory.check_not_an_agent(ws)
    held = ws.home.book.holding(offer.inviter)
    if offer.inviter in ws.home.identity.public_keys or offer.inviter in (
        each.key for each in directory.my_other_keys(ws)
    ):
        raise Refused(
            "own_invitation",
            "that invitation is your own",
            "Run this on the other machine, or give it to its newcomer.",
        )
    if held and not held.standing.active:
        hint = "If you are sure, first run `git gage retire --undo` or `git gage block --undo` on it."
        raise Refused("key_inactive", f"you hold the inviter's key as {held.standing.state}", hint)
    # A person who took such a line for a team's would hand their own identity to whoever made it.
    if offer.purpose == Purpose.DEVICE and (ws.home.contacts.all() or Statements(ws.home.db).teams()):
        raise Refused(
            "not_a_new_device",
            f"that invitation would make this home a device of {offer.inviter_name}, and it has contacts or teams",
            "If you are that person, use a new home here: set GIT_GAGE_HOME, or move this one aside.",
        )


def _answer(ws: Workspace, offer: Invitation, shared: Shared) -> str:
    key, is_device = ws.home.identity.key, offer.purpose == Purpose.DEVICE
    speaking.say_address(ws, offer.name if is_device else None)
    until, sealing = offer.expires + _WELCOME_SECONDS, shared.sealing_key(offer.inviter)
    Invitations(ws.home.db).wait_for(
        Awaited(shared.id, offer.purpose, offer.inviter.token, offer.inviter_name, offer.carrier, until, sealing)
    )
    if offer.purpose == Purpose.CONTACT:
        contacts.confirm_invited(ws, offer.inviter_name, offer.inviter, offer.carrier, replace=False)
    seen = speaking.settle(ws)
    answer = Answer(
        shared.id,
        shared.answer_tag(key.public),
        statement.consent(key, offer.inviter, agent=False) if is_device else "",
    )
    telling.tell(ws, News(seen.about(seen.me), answer=answer), [offer.inviter], offer.carrier)
    ws.log("joined", invitation=shared.id, key=offer.inviter.token)
    inviter = ws.home.contacts.holding(offer.inviter)
    return inviter.name if inviter else offer.inviter_name


def awaited_from(ws: Workspace, token: str) -> list[Awaited]:
    return [each for each in Invitations(ws.home.db).awaited() if each.inviter == token]


def on_welcome(ws: Workspace, sender: Party, news: News) -> None:
    assert news.welcome
    welcome, held = news.welcome, Statements(ws.home.db)
    awaited = next((each for each in awaited_from(ws, sender.key.token) if each.id == welcome.invitation), None)
    if awaited is None:  # A carrier may bring it twice.
        return
    if awaited.purpose != Purpose.DEVICE and len(welcome.teams) != (awaited.purpose == Purpose.TEAM):
        raise Refused(
            "bad_notice", "a welcome names other teams than its invitation was for", "Ask for a new invitation."
        )
    pinned = {
        team.id: team.owner for team in (*held.teams(), *(each.team for each in standings.view(ws).standings.rosters))
    }
    for team in welcome.teams:
        if pinned.get(team.id, team.owner) != team.owner:
            raise Refused("bad_notice", "a welcome gives one of your teams another owner", "Tell that team's owner.")
        held.pin(team)
    Invitations(ws.home.db).wait_for(awaited._replace(needs=" ".join(welcome.needs)))


def finish(ws: Workspace) -> list[str]:
    """Stop waiting where the snapshot is whole, or will never be. Gives a sentence for each."""
    invitations, said = Invitations(ws.home.db), []
    awaited = invitations.awaited()
    if not awaited:
        return []
    with ws.home.db.transaction():
        held = Statements(ws.home.db).seen()
        for each in awaited:
            whole = each.needs is not None and all(identifier in held for identifier in each.needs.split())
            if whole or (each.until <= ws.now and each.needs is None):
                invitations.stop_waiting(each)
                said.append(
                    f"{each.name} has completed your invitation"
                    if whole
                    else f"{each.name} never completed your invitation"
                )
        if said:
            speaking.settle(ws)
    return said

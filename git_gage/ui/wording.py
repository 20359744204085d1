"""What only the page puts into words."""

from __future__ import annotations

import os

from git_gage.core.verdict import Verdict
from git_gage.ops.trust.parties import Party
from git_gage.ops.trust.verdicts import Assessment
from git_gage.render import parties, progress, text
from git_gage.store.home import agenda
from git_gage.store.home.contacts import Contact
from git_gage.store.home.mail import PENDING

LISTS = {
    agenda.FOR_ME: "Waiting for you",
    agenda.IN_PROGRESS: "You are working on",
    agenda.FOR_OTHERS: "Waiting for others",
    agenda.DRAFTS: "Drafts",
    agenda.ENDED: "Closed or rejected this week",
}
_TONES = {Verdict.VERIFIED: "good", Verdict.DELEGATED: "note", Verdict.REJECTED: "bad", Verdict.INVALID: "bad"}


def capital(said: str) -> text.Shown:
    shown = text.unstyled(text.line(said)).strip()
    return text.Shown(shown[:1].upper() + shown[1:])


def sentence(said: str) -> text.Shown:
    return text.line(capital(said), "." * (not said.endswith((".", "?", ":"))))


def tone(verdict: Verdict) -> str:
    return _TONES.get(verdict, "warn")


def _to_the_user(said: str, contact: Contact | None) -> str:
    """The shared wording speaks to an agent."""
    return said.replace("your user's", "your").replace("your user", "you") if contact and contact.is_mine else said


def meaning(mail: Assessment) -> str:
    whose = "" if mail.verdict == mail.sender.verdict or not mail.parties[1:] else "of an earlier signer: "
    return whose + _to_the_user(parties.meaning(mail), mail.sender.contact)


def how(contact: Contact) -> str:
    if contact.state == "confirmed":
        return _to_the_user(parties.how(contact), contact)
    return "nobody here has confirmed this key" if contact.state == "unconfirmed" else "new mail from it is withheld"


def names(to: list[Party]) -> str:
    return progress.names(list(map(progress.who, to)))


def is_draft(mail: Assessment) -> bool:
    """A copy from another of my devices has no delivery here, and is no draft."""
    return mail.record.state == "draft" and not (mail.story and mail.story.has_left)


def state(mail: Assessment) -> str:
    said = progress.state(mail)
    return progress.NOT_DELIVERED if said == "sent" else said.replace(PENDING, "waiting", said.startswith(PENDING))


def holder(mail: Assessment, to: list[Party]) -> str:
    """Who has a thread whose last round this is."""
    record, said = mail.record, progress.brief(mail)
    if mail.story and (mail.story.closer or mail.story.takers or mail.story.handled_on):
        return said
    if record.arrival:
        return "waiting for you" if record.state == PENDING else "with you"
    if is_draft(mail):
        return "not sent yet"
    ways = {"": "not delivered to", progress.ON_ITS_WAY: "on its way to"}
    return f"{ways.get(said, f'{said} by')} {names(to)}"


def folder(path: str) -> str:
    home = os.path.expanduser("~").rstrip("/")
    return "~" + path.removeprefix(home) if home and path.startswith(home + "/") else path

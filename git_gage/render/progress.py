"""How a handoff stands, in our words and with the names that this home holds."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from git_gage.core.keys import PublicKey
from git_gage.core.people.progress import Step
from git_gage.core.verdict import How
from git_gage.ops.trust.parties import Party
from git_gage.ops.trust.verdicts import Assessment
from git_gage.render import parties, text

if TYPE_CHECKING:
    from git_gage.store.home.outbox import Delivery

CARRIED, ON_ITS_WAY = "carried", "on its way"  # in JSON, and for people
NOT_DELIVERED = "not delivered"
_MOST_NAMED = 3


def who(party: Party) -> str:
    contact = party.contact
    if contact and contact.is_mine:
        return text.capped(contact.address, 32) if contact.expires else "you"
    return parties.name(party)


def names(listed: list[str]) -> str:
    distinct = list(dict.fromkeys(listed))
    shown = distinct if len(distinct) <= _MOST_NAMED else [*distinct[:2], f"{len(distinct) - 2} others"]
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))


def of_delivery(each: Assessment, recipient: PublicKey, delivery: Delivery | None) -> str | None:
    story = each.story
    step = story.step_of(recipient) if story else None
    if story and Step.CLOSED in story.mine and step != Step.REJECTED:
        return Step.CLOSED
    from_here = each.sender.contact is not None and each.sender.contact.how == How.ME
    has_left = delivery.state in ("delivered", "exported") if delivery else not from_here and story and story.has_left
    return step or (CARRIED if has_left else None)


def step(each: Assessment) -> str | None:
    """One word for the whole handoff."""
    story, record = each.story, each.record
    if story is None:
        return None
    if story.closer:
        return Step.CLOSED
    if story.takers:
        return Step.TAKEN
    if record.arrival:
        return Step.REJECTED if Step.REJECTED in story.mine else Step.RECEIVED
    steps = set(map(story.step_of, record.recipients))
    if steps == {Step.REJECTED}:
        return Step.REJECTED
    return Step.RECEIVED if Step.RECEIVED in steps else CARRIED if story.has_left else None


def brief(each: Assessment) -> str:
    """Empty for mail of mine of which nothing has been said."""
    story, word = each.story, step(each)
    if story is None or word is None:
        return ""
    if story.closer:
        return f"{'withdrawn' if story.withdrawn else 'closed'} by {who(story.closer)}"
    device = story.handled_on.contact if story.handled_on else None
    where = f" on {text.capped(device.label, 24)}" if device and each.record.arrival else ""
    if story.takers:
        return "taken by " + names([name + where * (name == "you") for name in map(who, story.takers)])
    if each.record.arrival:
        return where and ("rejected" if word == Step.REJECTED else "answered") + where
    return ON_ITS_WAY if word == CARRIED else word


def state(each: Assessment) -> str:
    """For a listing's column."""
    said = brief(each)
    if each.story and each.story.withdrawn:
        return "withdrawn"
    if each.story and not said and each.record.state == "sent":
        return NOT_DELIVERED
    return f"{each.record.state}, {said}" if said and each.record.state == "pending" else said or each.record.state


def warning(each: Assessment) -> str:
    """What someone who reads or takes it should know first."""
    story = each.story
    if story and each.record.arrival and (story.closer or story.handled_on or set(map(who, story.takers)) - {"you"}):
        return brief(each) + ("; its sender no longer asks for this" if story.withdrawn else "")
    return ""


def to_json(each: Assessment) -> dict[str, Any]:
    if (story := each.story) is None:
        return {}
    return {
        "progress": step(each),
        "taken_by": [party.name for party in story.takers],
        "closed_by": story.closer and story.closer.name,
        "withdrawn": story.withdrawn,
    }

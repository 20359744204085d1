"""Closing a thread. It names each handoff that I hold, so a reply that crosses with it, or comes later, stays open."""

from __future__ import annotations

import os
from typing import NamedTuple

from git_gage.core.errors import GageError, Refused
from git_gage.core.ids import short
from git_gage.core.manifest import NOTICE_TYPES
from git_gage.core.people.progress import Step
from git_gage.ops import names
from git_gage.ops.sending import progress
from git_gage.ops.trust import handoffs, places, stories, verdicts
from git_gage.ops.trust.parties import Party, party
from git_gage.ops.trust.verdicts import Assessment
from git_gage.ops.workspace import Workspace
from git_gage.store.home.mail import PENDING, Record
from git_gage.store.home.offers import OVERDUE_SECONDS, Offers
from git_gage.store.home.outbox import FAILED, QUEUED
from git_gage.store.home.places import WORKTREE, Place, Places


class Plan(NamedTuple):
    named: Assessment
    records: list[Record]
    unread: list[Record]  # replies that stay in the inbox
    withdraws: bool
    closer: Party | None  # who has ended it already, if that covers all of `records`
    told: list[Party]
    untold: list[Party]  # who is not verified, or not known to read such notices
    worktrees: list[Place]


class Kept(NamedTuple):
    place: Place
    reasons: list[str]
    commands: list[str]  # to look at it, and then to remove it


class Closed(NamedTuple):
    removed: list[Place]
    kept: list[Kept]
    waiting: bool  # A notice has not left yet.


def _is_draft(ws: Workspace, record: Record) -> bool:
    return record.state == "draft" and record.signers[0] in ws.home.identity.public_keys


def plan(ws: Workspace, typed: str | None) -> Plan:
    named = handoffs.find(ws, places.or_current(ws, typed))
    if named.type in NOTICE_TYPES or (_is_draft(ws, named) and not stories.of(ws, named).closer):
        hint = f"To drop it, run: {names.command('forget', short(named.id))}"
        raise Refused("nothing_to_close", f"{short(named.id)} is a draft or a notice, so nobody waits on it", hint)
    thread = [each for each in ws.home.mail.thread(named.thread) if not _is_draft(ws, each)]
    pending = (each for each in thread if each.state == PENDING and each.reply_to and each != named)
    unread = [each for each in pending if not stories.of(ws, each).handled]
    records = [each for each in thread if each not in unread]
    keys = dict.fromkeys(key for each in records for key in progress.audience(each, Step.CLOSED))
    people = {who: key for key in keys if (who := stories.person(ws, key)) != stories.ME}.values()
    heard = [key for key in people if any(progress.reads(ws, each) for each in progress.listeners(ws, [key]))]
    told = heard if heard and ws.tells_progress else []
    made = {each.git_dir: each for each in Places(ws.home.db).taken_of(named.thread) if each.kind == WORKTREE}
    closers = [stories.of(ws, each).closer for each in records]
    return Plan(
        verdicts.assess(ws, named),
        records,
        unread,
        any(each.reply_to is None for each in thread)
        and all(stories.person(ws, each.signers[0]) == stories.ME for each in thread),
        closers[0] if closers and all(closers) else None,
        [party(ws, key) for key in told],
        [party(ws, key) for key in people if key not in told],
        list(made.values()),
    )


def close(ws: Workspace, shown: Plan) -> Closed:
    """The notices go first, as the current folder may be about to be removed."""
    home, offers = ws.home, Offers(ws.home.db)
    with home.db.transaction():
        for record in filter(None, (home.mail.get(each.id) for each in shown.records)):
            progress.say(ws, record, Step.CLOSED)
            if record.reply_to is None:  # A request is withdrawn, but an answer is still owed.
                home.outbox.cancel(record.id)
            for offer in offers.of(record.id):
                if offer.since <= ws.now - OVERDUE_SECONDS:
                    offers.remove(offer)
            Places(home.db).finish(record.id)
            ws.log("closed", id=record.id)
    progress.flush(ws)
    done = Closed([], [], progress.is_waiting(ws, shown.told))
    deliveries = (each for record in shown.records for each in home.outbox.deliveries(record.id).values())
    owed = any(each.state in (QUEUED, FAILED) for each in deliveries)
    for place in shown.worktrees:
        if (standing := places.current(place)) is None:
            done.kept.extend(_after_deletion(ws, place))
        elif reasons := ["an answer that has not been delivered yet"] if owed else _remove(ws, standing):
            folder = names.quoted(standing.worktree)
            commands = [f"git -C {folder} status --ignored", names.command("close", short(place.id))]
            done.kept.append(Kept(standing, reasons, commands))
        elif branch_left := _after_deletion(ws, standing):  # git could not delete it, or it is checked out elsewhere.
            done.kept.extend(branch_left)
        else:
            done.removed.append(standing)
    return done


def _remove(ws: Workspace, place: Place) -> list[str]:
    from git_gage.ops.reading import worktrees

    try:
        return worktrees.remove(ws, place)
    except GageError as failure:
        return [f"what could not be checked or removed ({failure.message})"]


def _after_deletion(ws: Workspace, place: Place) -> list[Kept]:
    """Its branch may hold the only copy of some commits, so that stays."""
    from git_gage.store.repo.git import Git

    with ws.home.db.transaction():
        Places(ws.home.db).drop(place)
    if not (os.path.isdir(place.repository) and Git(place.repository).resolve(f"refs/heads/{place.branch}")):
        return []
    git, branch = f"git -C {names.quoted(place.repository.removesuffix('/.git'))}", names.quoted(place.branch)
    return [Kept(place, [], [f"{git} log {branch}", f"{git} worktree prune && {git} branch -D {branch}"])]

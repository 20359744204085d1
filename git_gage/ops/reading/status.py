"""All that is open in this home. Its cost follows what is listed, not what is stored."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import NamedTuple

from git_gage.core.ids import short
from git_gage.core.people.progress import Step
from git_gage.ops import names
from git_gage.ops.trust import places, verdicts
from git_gage.ops.trust.parties import Party, party
from git_gage.ops.trust.verdicts import Assessment
from git_gage.ops.workspace import Workspace
from git_gage.store.home.agenda import DRAFTS, ENDED, FOR_ME, FOR_OTHERS, IN_PROGRESS, Agenda
from git_gage.store.home.mail import PENDING, Record
from git_gage.store.home.places import WORKTREE, Place, Places
from git_gage.store.home.progress import ANSWERED
from git_gage.store.repo.private import FOLDER

LISTS = (FOR_ME, IN_PROGRESS, FOR_OTHERS, DRAFTS, ENDED)


class Row(NamedTuple):
    assessment: Assessment
    to: list[Party]  # empty for what I received
    repository: str | None
    place: Place | None  # where its code is
    command: str


class Listed(NamedTuple):
    rows: list[Row]  # the newest first
    total: int


def lists(ws: Workspace, most: int) -> dict[str, Listed]:
    agenda, found = Agenda(ws.home.db), {}
    for name in LISTS:
        ids, total = agenda.latest(name, most, ws.now)
        found[name] = [record for each in ids if (record := ws.home.mail.get(each))], total
    # A worktree stays in view until I close its thread, whatever has become of the handoff.
    standing = {each.thread: each.id for each in reversed(Places(ws.home.db).worktrees()) if places.current(each)}
    (working, working_total), (ended, ended_total) = found[IN_PROGRESS], found[ENDED]
    beyond = working_total - len(working)
    working += [record for each in standing.values() if (record := ws.home.mail.get(each))]
    latest: dict[str, Record] = {}
    for record in working:
        latest.setdefault(record.thread, record)
    found[IN_PROGRESS] = list(latest.values()), len(latest) + beyond
    last = {each.thread: each for each in reversed(ended) if each.thread not in standing}
    found[ENDED] = list(last.values())[::-1], len(last) + ended_total - len(ended)

    _look_for_repositories(ws, [each for records, _ in found.values() for each in records])
    return {
        name: Listed([_row(ws, name, each) for each in verdicts.assess_all(ws, records)], total)
        for name, (records, total) in found.items()
    }


def part(ws: Workspace, name: str, start: int, most: int) -> Listed:
    """Some rows from further down one list."""
    ids, total = Agenda(ws.home.db).latest(name, start + most, ws.now)
    records = list(filter(None, map(ws.home.mail.get, ids[start:])))
    _look_for_repositories(ws, records)
    return Listed([_row(ws, name, each) for each in verdicts.assess_all(ws, records)], total)


def rows(ws: Workspace, ids: Iterable[str]) -> list[Row]:
    """For handoffs on any list or on none, and so with no place or command."""
    assessed = verdicts.assess_all(ws, filter(None, map(ws.home.mail.get, ids)))
    return [Row(verdicts.with_story(ws, each), _to(ws, each.record), None, None, "") for each in assessed]


def _look_for_repositories(ws: Workspace, records: list[Record]) -> None:
    unplaced = [Agenda(ws.home.db).hints(each.id) for each in records if each.state == PENDING]
    if unplaced and ws.landmarks:
        ws.landmarks.look_for(unplaced)


def _to(ws: Workspace, record: Record) -> list[Party]:
    return [] if record.arrival else [party(ws, key) for key in record.recipients]


def _row(ws: Workspace, name: str, plain: Assessment) -> Row:
    each, record = verdicts.with_story(ws, plain), plain.record
    taken = Places(ws.home.db).taken_of(record.thread) if name == IN_PROGRESS else []
    place = next(filter(None, map(places.current, taken)), None)
    return Row(each, _to(ws, record), repository_of(ws, record), place, _next(ws, name, each, place))


def _next(ws: Workspace, name: str, each: Assessment, place: Place | None) -> str:
    record, story, identifier = each.record, each.story, short(each.record.id)
    assert story
    if name == DRAFTS:
        return names.command("push", identifier)
    if name == FOR_OTHERS:
        return names.command("log", identifier)
    if name == FOR_ME:
        if each.withheld or not each.sender.name:
            return names.command("inspect", identifier)
        return names.command("take", identifier, *["--here"] * _comes_home(ws, record))
    if name == ENDED or story.closer or ANSWERED in story.mine or each.withheld:
        return names.command("close", identifier)
    if Step.TAKEN not in story.mine or (not place and _comes_home(ws, record) and _has_code(ws, record)):
        return names.command("take", identifier, *["--here"] * _comes_home(ws, record))
    if place and place.kind != WORKTREE and record.reply_to:  # An answer that has come home.
        return names.command("close", identifier)
    return names.command("reply", identifier, *(["--wip"] if place else ["-m", "TEXT"]))


def _comes_home(ws: Workspace, record: Record) -> bool:
    """Whether it answers code that I sent from a working tree of my own."""
    held = Places(ws.home.db)
    answered = held.sent_from(record.reply_to or "")
    made = (each.git_dir for each in held.taken_of(record.thread) if each.kind == WORKTREE)
    return answered is not None and answered.git_dir not in made


def _has_code(ws: Workspace, record: Record) -> bool:
    from git_gage.ops.trust import outline

    return outline.inspect(ws, record.id).has_code


def repository_of(ws: Workspace, record: Record) -> str | None:
    """Where I sent or accepted its thread, or else the clone that it seems to have been written beside."""
    agenda = Agenda(ws.home.db)
    store = agenda.store_of_thread(record.thread)
    if store is None and any(hints := agenda.hints(record.id)):
        if ws.checkout and ws.landmarks and ws.landmarks.matches(hints):
            return _folder(ws.checkout.common_dir)
        store = agenda.clone_with(hints.remotes)
    return _folder(os.path.dirname(store)) if store and os.path.basename(store) == FOLDER else None


def _folder(common_dir: str) -> str:
    return common_dir.removesuffix("/.git")

"""What is stuck in this home, in our own words, each with the command that moves it on."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from git_gage.carriers.interface import CarrierError
from git_gage.core.errors import GageError
from git_gage.core.git_address import is_remote, url_of
from git_gage.core.ids import short
from git_gage.core.keys import stored_key
from git_gage.ops import names
from git_gage.ops.reading.status import Row, repository_of
from git_gage.ops.trust import directory, places, stories
from git_gage.ops.workspace import Workspace
from git_gage.store.home.invitations import OPEN, Invitations
from git_gage.store.home.offers import OVERDUE_SECONDS, Offers
from git_gage.store.home.outbox import QUEUED
from git_gage.store.home.places import Places
from git_gage.store.home.progress import ANSWERED
from git_gage.store.home.untold import Untold
from git_gage.store.repo import private
from git_gage.store.repo.git import Git

_REFUSED_SECONDS = 7 * 86_400
_MOST_TREES = 3


class Problem(NamedTuple):
    id: str  # of the handoff, or else of the invitation or the envelope, or the kind again
    kind: str
    message: str
    command: str
    repository: str | None = None


def problems(ws: Workspace, open_rows: Sequence[Row], failures: Sequence[GageError], most: int) -> list[Problem]:
    unreached = map(_not_collected, failures)
    return [
        *unreached,
        *_conflicts(open_rows),
        *_clashes(open_rows),
        *_outbox(ws, most),
        *_worktrees(ws),
        *_refused(ws),
        *_people(ws),
    ]


def _not_collected(failure: GageError) -> Problem:
    """Where trying again cannot help, it says what can."""
    message, command = failure.message, names.command("pull")
    if isinstance(failure, CarrierError) and failure.code == "removed":
        message, command = (
            f"{message}. Ask them to let you back, or leave",
            names.command("join", failure.address, "--leave"),
        )
    elif isinstance(failure, CarrierError) and (failure.code == "remote_sign_in" or not failure.temporary):
        message = f"{message}. {failure.hint}"
    return Problem("not_collected", "not_collected", message, command)


def _about(ws: Workspace, identifier: str, kind: str, message: str, *command: str) -> Problem:
    record = ws.home.mail.get(identifier)
    return Problem(identifier, kind, message, names.command(*command), record and repository_of(ws, record))


def _name(ws: Workspace, token: str) -> str:
    contact = directory.holding(ws, stored_key(token))
    return contact.address if contact else "a former contact"


def _conflicts(rows: Sequence[Row]) -> Iterator[Problem]:
    """Each look starts git, so only the newest working trees get one."""
    trees = {row.place.git_dir: row.place for row in reversed(rows) if row.place}
    for place in list(trees.values())[-_MOST_TREES:]:
        if os.path.isdir(private.saved_states(place.repository)):  # Only a merge leaves any.
            with suppress(GageError):
                if Git(place.git_dir, place.worktree).run("ls-files", "--unmerged"):
                    command = f"git -C {names.quoted(place.worktree)} status"
                    yield Problem(
                        place.id, "conflicts", f"conflicts are left where you took {short(place.id)}", command
                    )


def _clashes(rows: Sequence[Row]) -> Iterator[Problem]:
    for row in rows:
        record, story = row.assessment.record, row.assessment.story
        if story and len(story.takers) > 1 and not story.closer and record.type != "share" and not record.reply_to:
            who = [
                "you" if each.contact and each.contact.is_mine else each.name or "a stranger" for each in story.takers
            ]
            message = f"{', '.join(who[:-1])} and {who[-1]} have each taken {short(record.id)}"
            command = names.command("reply", short(record.id), "--all", "-m", "TEXT")
            yield Problem(record.id, "taken_twice", message, command, row.repository)


def _outbox(ws: Workspace, most: int) -> Iterator[Problem]:
    for each in ws.home.outbox.stuck(most):
        if not each.under_way(ws.now):
            cause = f" ({each.error.replace('_', ' ')})" if each.error else ""
            message = f"{short(each.id)} has not reached {_name(ws, each.token)}{cause}"
            yield _about(ws, each.id, each.state, message, "push", *[short(each.id)] * (each.state != QUEUED))
    for identifier, name in sorted({(each.id, _name(ws, each.token)) for each in Offers(ws.home.db).missed(most)}):
        message = f"{short(identifier)} may be lost: {name} has no mailbox now. Their next pull should open it again"
        yield _about(ws, identifier, "mailbox_gone", message, "push", short(identifier))
    overdue = {(each.id, _name(ws, each.token)) for each in Offers(ws.home.db).older(ws.now - OVERDUE_SECONDS, most)}
    for identifier, name in sorted(overdue):
        message = f"{short(identifier)} may never have arrived: no word from {name} in 30 days"
        yield _about(ws, identifier, "no_word", message, "push", short(identifier), "--to", name)


def _worktrees(ws: Workspace) -> Iterator[Problem]:
    held = Places(ws.home.db)
    made = held.worktrees()
    standing = {each.thread for each in made if places.current(each)}
    for each in {each.thread: each for each in reversed(made) if each.thread not in standing}.values():
        record = ws.home.mail.get(each.id)
        done = record is None or (story := stories.of(ws, record)).closer or ANSWERED in story.mine
        message = f"the worktree of {short(each.id)} was deleted; its branch was {each.branch}"
        yield _about(ws, each.id, "worktree_gone", message, "close" if done else "take", short(each.id))
    for identifier in dict.fromkeys(each.id for each in held.unfinished()):
        yield _about(
            ws, identifier, "half_taken", f"taking {short(identifier)} did not finish", "take", short(identifier)
        )


def _refused(ws: Workspace) -> Iterator[Problem]:
    """Some can never be taken in, so they are named only while they are recent."""
    recent = []
    for path in ws.home.quarantine.failed():
        with suppress(FileNotFoundError):
            recent += [path] if os.stat(path).st_mtime > ws.now - _REFUSED_SECONDS else []
    if recent:
        message = f"mail was refused and set aside this week ({len(recent):,} in all)"
        yield Problem(os.path.basename(recent[-1])[:64], "refused", message, names.command("pull", "--retry"))


def _people(ws: Workspace) -> Iterator[Problem]:
    if removal := directory.my_removal(ws):
        yield Problem(removal.code, removal.code, f"{removal.message}. {removal.hint}", names.command("devices"))
    invitations = Invitations(ws.home.db)
    for made in invitations.made():
        if made.state == OPEN and made.expires > ws.now:
            message = f"your invitation for {made.name} has not been answered"
            yield Problem(made.id, "invitation_open", message, names.command("pull", "--wait"))
    for awaited in invitations.awaited():
        if awaited.until > ws.now:
            message = f"your joining is not complete until {awaited.name} runs `git gage pull`"
            yield Problem(awaited.id, "joining", message, names.command("pull", "--wait"))
    if untold := Untold(ws.home.db).tokens():
        message = f"news of your keys or teams has not reached every device ({len(untold):,} left)"
        command = names.command("pull")
        if url := _remote_to_agree_to(ws, untold):
            message += f": some collect mail at {url}, a git remote that you have not agreed to use"
            command = names.command("join", "--remote", url, "--send-only")
        yield Problem("untold", "untold", message, command)


def _remote_to_agree_to(ws: Workspace, tokens: set[str]) -> str | None:
    contacts = filter(None, (ws.home.contacts.holding(stored_key(token)) for token in tokens))
    for address in sorted({each.relay for each in contacts if each.relay and is_remote(each.relay) and not each.route}):
        from git_gage.ops.sending import remotes

        if remotes.agreed(ws, address) is None:
            return url_of(address)
    return None

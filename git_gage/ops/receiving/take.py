"""Taking a handoff up: accept it, fetch what its code builds on, put that code to work, and open it."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from git_gage.core import paths
from git_gage.core.errors import Refused, Unavailable, Usage
from git_gage.core.ids import short
from git_gage.core.people.progress import Step
from git_gage.core.trailer import POLICY
from git_gage.core.verdict import Verdict
from git_gage.ops import names
from git_gage.ops.reading import inbox, read
from git_gage.ops.reading.read import Opened
from git_gage.ops.receiving import accept
from git_gage.ops.sending import progress
from git_gage.ops.trust import door, handoffs, outline, places, verdicts
from git_gage.ops.trust.door import Action
from git_gage.ops.trust.outline import Inspected
from git_gage.ops.trust.verdicts import Assessment
from git_gage.ops.workspace import Workspace
from git_gage.store.home.mail import Record
from git_gage.store.home.places import HERE, TAKING, WORKTREE, Place, Places
from git_gage.store.repo.checkout import needs_working_tree
from git_gage.store.repo.git import Git

if TYPE_CHECKING:
    from git_gage.ops.ci.taken_link import Staged
    from git_gage.store.repo.worktree.replay import Replayed
    from git_gage.store.repo.worktree.reunion import Reunited

_MOST_NAMED = 5
_NOT_WORK = ("question", "share")  # With no code, these lead to no commit, so they leave the index alone.


class Offer(NamedTuple):
    """What the person is asked about. It holds none of the sender's content."""

    found: Inspected
    here: bool
    folder: str | None  # where they want a new worktree
    into: Place | None  # the thread's worktree, if that is to be brought up to date
    may_link: bool = False  # for a handoff with no code: whether its proof may be staged


class Landed(NamedTuple):
    place: Place
    changed: list[str]
    unfiltered: dict[str, str]
    new: bool = False  # whether the worktree was made for it
    merged: Reunited | None = None
    deleted: Place | None = None  # the worktree that the thread had before
    replayed: Replayed | None = None  # what a new worktree was made of

    @property
    def steering(self) -> list[str]:
        return list(filter(paths.steers, self.changed))


class Taken(NamedTuple):
    opened: Opened
    landed: Landed | None  # None if it holds no code
    proof: Staged | None = None

    @property
    def conflicts(self) -> list[str]:
        return self.landed.merged.conflicts if self.landed and self.landed.merged else []


def waiting(ws: Workspace) -> list[Assessment]:
    """What can be taken. If no mail is new, that is what an earlier run accepted here and did not finish."""
    if pending := [each for each in inbox.inbox(ws) if not (each.withheld or _is_called_off(each))]:
        return pending
    begun = (
        each.id for each in Places(ws.home.db).unfinished() if ws.checkout and each.repository == ws.checkout.common_dir
    )
    found = verdicts.assess_all(ws, [handoffs.find(ws, each) for each in dict.fromkeys(begun)])
    return [each for each in found if not each.withheld and each.record.arrival]


def _is_called_off(each: Assessment) -> bool:
    return bool(each.story and each.story.closer and each.record.reply_to is None)


def the_only(ws: Workspace, *, asking: bool) -> str:
    """The id to take when none is given. With nobody to ask, it must be verified, and for this repository."""
    everything = chosen = waiting(ws)
    if not asking:
        verified = (each for each in everything if each.verdict == Verdict.VERIFIED)
        chosen = [each for each in verified if not outline.inspect(ws, each.record.id).elsewhere]
    if len(chosen) == 1:
        return chosen[0].record.id
    if not everything and (ended := next(filter(_is_called_off, inbox.inbox(ws)), None)):
        name, fate = short(ended.record.id), "withdrawn" if ended.story and ended.story.withdrawn else "closed"
        hint = f"To take it all the same, run: {names.command('take', name)}"
        raise Refused("nothing_waiting", f"no handoff is waiting: {name} was {fate}", hint)
    if not everything:
        raise Refused("nothing_waiting", "no handoff is waiting", "`git gage inbox --all` lists the earlier ones.")
    ids = ", ".join(short(each.record.id) for each in (chosen or everything)[:_MOST_NAMED])
    hint = "`git gage inbox` says who sent what. Then run: git gage take ID"
    if chosen:
        raise Refused("several_waiting", f"{len(chosen):,} handoffs are waiting ({ids})", hint)
    raise Refused("needs_id", f"what waits is not verified, or was written beside another repository ({ids})", hint)


def offer(ws: Workspace, typed: str, *, here: bool = False, folder: str | None = None) -> Offer:
    if here and folder is not None:
        raise Usage("usage", "--here makes no worktree", "Leave out --here or --worktree.")
    found = outline.inspect(ws, typed)
    record = found.assessment.record
    if not record.delegated:  # Under a grant the refusal must be signed, which `accept` does.
        found.assessment.shown()
    folder = None if folder is None else os.path.realpath(ws.path(folder))
    if not found.has_code:
        return Offer(found, here, folder, None, _place_to_link(ws, record, None) is not None)
    checkout = needs_working_tree(ws.checkout)
    made = [] if here else list(filter(None, map(places.current, _worktrees(ws, record))))
    made.sort(key=lambda each: each.git_dir != checkout.git.git_dir)
    return Offer(found, here, folder, next((each for each in made if folder in (None, each.worktree)), None))


def _worktrees(ws: Workspace, record: Record) -> list[Place]:
    return [each for each in places.of_thread(ws, record.thread) if each.kind == WORKTREE]


def take(ws: Workspace, agreed: Offer, *, attended: bool = False) -> Taken:
    """Every front end calls this once the person has agreed. git may ask for a password only if they are `attended`."""
    shown = agreed.found.assessment
    record = shown.record
    if verdicts.assess(ws, handoffs.find(ws, record.id)).parties != shown.parties:
        message = f"the verdict on {short(record.id)} changed while you were being asked, so nothing was done"
        raise Refused("verdict_changed", message, f"To look again, run: {names.command('take', short(record.id))}")
    if agreed.found.elsewhere and agreed.found.needs:
        _check_repository(ws, agreed.found, attended)
    if agreed.found.has_code:
        with ws.home.db.transaction():
            Places(ws.home.db).add(places.at(needs_working_tree(ws.checkout), record, TAKING))
    accept.accept(ws, [record.id])
    landed = _land(ws, agreed, attended) if agreed.found.has_code else None
    proof = _link(ws, record, landed)
    _note_taken(ws, record)
    return Taken(read.open_handoff(ws, record.id), landed, proof)


def _fetch(ws: Workspace, needs: Sequence[str], attended: bool) -> None:
    from git_gage.store.repo.worktree import fit, remotes

    checkout = needs_working_tree(ws.checkout)
    remotes.fetch(checkout, partial(fit.lacking, checkout, needs), attended=attended)


def _check_repository(ws: Workspace, found: Inspected, attended: bool) -> None:
    """Before it is accepted, so that it goes on waiting for the right one."""
    from git_gage.ops.reading import status
    from git_gage.store.repo.worktree import fit

    _fetch(ws, found.needs, attended)
    if fit.lacking(needs_working_tree(ws.checkout), found.needs):
        record = found.assessment.record
        clone = status.repository_of(ws, record) or "your clone of the sender's repository"
        hint = f"Nothing was taken. In {clone}, run: {names.command('take', short(record.id))}"
        raise Unavailable("missing_base", "it was written beside another repository, and does not fit this one", hint)


def _place_to_link(ws: Workspace, record: Record, landed: Landed | None) -> Place | None:
    """Where its proof would go. A repository with no policy must not pay for this with a process or an import."""
    checkout = ws.checkout
    if not (checkout and checkout.root) or (landed is None and record.type in _NOT_WORK):
        return None
    roots = [checkout.root, *([landed.place.worktree] if landed else [])]
    if not any(os.path.exists(os.path.join(root, POLICY)) for root in roots) and not _hides_a_policy(checkout.git):
        return None
    made = [landed.place] if landed else filter(None, map(places.current, _worktrees(ws, record)))
    return next(iter(made), places.at(checkout, record, HERE))


def _hides_a_policy(git: Git) -> bool:
    """A sparse checkout may leave the file out."""
    sparse = os.path.exists(os.path.join(git.git_dir, "info", "sparse-checkout"))
    return sparse and bool(git.run("rev-parse", "--verify", "--quiet", f"HEAD:{POLICY}", allow=(1,)))


def _link(ws: Workspace, record: Record, landed: Landed | None) -> Staged | None:
    if (place := _place_to_link(ws, record, landed)) is None:
        return None
    from git_gage.ops.ci import taken_link

    return taken_link.stage(ws, record, place, (landed.merged or landed.replayed) if landed else None)


def _note_taken(ws: Workspace, record: Record) -> None:
    """The one point at which a handoff counts as taken, with code or without. A rerun comes here again."""
    with ws.home.db.transaction():
        Places(ws.home.db).finish(record.id)
        ws.log("taken", id=record.id)
        progress.say(ws, handoffs.find(ws, record.id), Step.TAKEN)
    progress.flush(ws)


def _land(ws: Workspace, agreed: Offer, attended: bool) -> Landed:
    from git_gage.ops.reading import changes as code

    checkout, record, into = needs_working_tree(ws.checkout), agreed.found.assessment.record, agreed.into
    changes = code.change_set(door.admit(ws, record.id, Action.DIFF))
    if changes.format == checkout.format:  # Before the door weighs a grant, which it does against these commits.
        _fetch(ws, changes.needs, attended)
    if into and into.id == record.id:
        return Landed(into, changes.paths, {})
    if into or agreed.here:
        from git_gage.ops.reading import rounds

        place, merged = rounds.merge_in(ws.enter_context(Workspace(into.worktree)) if into else ws, record.id)
        return Landed(place, changes.paths, merged.unfiltered, merged=merged)
    gone = [each for each in _worktrees(ws, record) if not places.current(each)]
    done = code.apply(ws, record.id, folder=agreed.folder, instead_of=gone)
    deleted = next((each for each in gone if each.branch != done.branch), None)
    place = _worktrees(ws, record)[0]
    return Landed(place, changes.paths, done.outcome.unfiltered, new=True, deleted=deleted, replayed=done.replayed)

"""A handoff's code joins a working tree that holds work already, and that can be undone."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from git_gage.core import lineage
from git_gage.core.errors import Refused, Unavailable
from git_gage.core.ids import short
from git_gage.core.lineage import Lineage
from git_gage.ops import names
from git_gage.ops.reading import changes as code
from git_gage.ops.trust import door, places
from git_gage.ops.trust.door import Action, Admitted
from git_gage.ops.workspace import Workspace
from git_gage.store.home.mail import Record
from git_gage.store.home.places import HERE, SENT, WORKTREE, Place, Places
from git_gage.store.repo import taken_work, worktrees
from git_gage.store.repo.checkout import Checkout, needs_working_tree
from git_gage.store.repo.worktree import fit, plumbing, replay, reunion, saved, transition
from git_gage.store.repo.worktree.reunion import Ancestor, Reunited


class Undone(NamedTuple):
    restored: str
    worktree: str
    saved: str  # the state that it replaced
    untaken: list[str]  # the handoffs whose code is no longer there


def merge_in(ws: Workspace, identifier: str) -> tuple[Place, Reunited]:
    """Into the workspace's own working tree."""
    checkout = needs_working_tree(ws.checkout)
    with plumbing.alone(checkout):
        transition.recover(checkout)
        admitted, changes = code.checked(ws, identifier, None, Action.APPLY_HERE)
        record = admitted.assessment.record
        thread = {each.id: each for each in ws.home.mail.thread(record.thread)}
        known = [each for each in places.of_thread(ws, record.thread) if places.is_here(checkout, each)]
        said = lineage_of(admitted, thread)
        earlier = _last_shared(ws, record, said, [thread[each.id] for each in known if each.kind != SENT], thread)
        done = reunion.reunite(
            checkout,
            replay.replay(checkout.git, changes, admitted.bundle.content),
            _ancestor(ws, checkout, earlier, any(each.id == earlier for each in known)) if earlier else None,
            whole=replaces(record, said),
            again=any(each.id == record.id and each.kind != SENT for each in known),
            check=code.landing_check(checkout, admitted.assessment, changes),
            note=Places(ws.home.db).taken_into(checkout.git.git_dir),
        )
        place = places.at(checkout, record, WORKTREE if any(each.kind == WORKTREE for each in known) else HERE)
        places.note_taken(ws, place)
    return place, done


def lineage_of(admitted: Admitted, thread: dict[str, Record]) -> Lineage:
    """A sender who does not say is taken to have built on what they answer."""
    if said := lineage.read(admitted.bundle.manifest.hints, thread):
        return said
    answered = admitted.assessment.record.reply_to or ""
    return Lineage(answered if answered in thread else "")


def replaces(record: Record, said: Lineage) -> bool:
    """Whether what it lacks of my code is taken away. A grant gives no say over the owner's own commits."""
    return said.whole and not record.delegated


def _last_shared(ws: Workspace, record: Record, said: Lineage, taken: list[Record], thread: dict[str, Record]) -> str:
    """What they built on, unless I have since taken a handoff of theirs that was built on the same."""
    theirs = [each for each in taken if each.signers == record.signers]
    if theirs and _order(theirs[0]) > _order(record):
        later = short(theirs[0].id)
        hint = f"For this one in a worktree of its own, run: {names.command('apply', short(record.id))}"
        raise Refused("superseded", f"{later}, which they sent after {short(record.id)}, is here already", hint)
    for each in theirs:
        with suppress(Refused):
            before = lineage_of(door.admit(ws, each.id, Action.COMPARE), thread)
            if each.id != record.id and before.built_on == said.built_on and before.whole >= said.whole:
                return each.id
    return said.built_on


def _order(record: Record) -> tuple[int, int]:
    return record.created, record.arrival.seq if record.arrival else 0


def _ancestor(ws: Workspace, checkout: Checkout, identifier: str, was_here: bool) -> Ancestor | None:
    """None if it can no longer be read here. The merge then takes nothing of mine away."""
    try:
        admitted = door.admit(ws, identifier, Action.COMPARE)
        while admitted.changes is None and (answered := admitted.assessment.record.reply_to):
            admitted = door.admit(ws, answered, Action.COMPARE)
        changes, content = code.change_set(admitted), admitted.bundle.content
        fit.check(checkout, changes, content)
    except (Refused, Unavailable) as error:
        if isinstance(error, Unavailable) and error.code != "missing_base":
            raise
        return None
    return Ancestor(replay.replay(checkout.git, changes, content), was_here)


def undo(ws: Workspace, name: str | None, agrees: Callable[[saved.Later], bool]) -> Undone:
    """Put a working tree of this repository back as `take` or `undo` found it. Later work goes only if one `agrees`."""
    found = saved.find(needs_working_tree(ws.checkout), name)
    if found is None:
        message = "nothing was saved for this working tree" if name is None else f"no saved state is named {name[:20]}"
        raise Refused("unknown_state", message, "`git gage take --here` prints the command that undoes it.")
    checkout = _checkout_of(ws, found)
    with plumbing.alone(checkout):
        if any(later := saved.later_work(checkout, found)) and not agrees(later):
            raise Refused("not_approved", "nothing was changed", "To keep that work, commit it on another branch.")
        _checkout_of(ws, found)  # The branch may have been switched while the question stood.
        held = Places(ws.home.db)
        replaced = saved.restore(checkout, found, before := held.taken_into(checkout.git.git_dir))
        with ws.home.db.transaction():
            held.replace_taken(checkout.git.git_dir, map(Place._make, found.note))
        taken = [each.id for each in held.taken_into(checkout.git.git_dir)]
        taken_work.after_undo(checkout.common_dir, checkout.git.git_dir, taken)
    return Undone(found.name, checkout.root or "", replaced, [each.id for each in before if each.id not in taken])


def _checkout_of(ws: Workspace, found: saved.Saved) -> Checkout:
    """Where it was saved. If that worktree is gone, any other that has its branch checked out."""
    checkout = needs_working_tree(ws.checkout)
    if checkout.git.git_dir != found.git_dir:
        root = found.root if found.git_dir == checkout.common_dir else worktrees.folder_of(found.git_dir)
        checkout = Checkout(found.git_dir, checkout.common_dir, root, checkout.format) if root else checkout
    if checkout.git.branch() != found.branch:
        switch = f"git -C {names.quoted(checkout.root or '')} switch {names.quoted(found.branch or '--detach')}"
        raise Refused("other_branch", f"state {found.name} was saved on another branch", f"First run: {switch}")
    return checkout

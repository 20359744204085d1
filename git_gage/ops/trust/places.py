"""Where a thread's code is being worked on, as far as that is still true on the disk."""

from __future__ import annotations

import os

from git_gage.core.errors import Usage
from git_gage.ops.workspace import Workspace
from git_gage.store.home.mail import Record
from git_gage.store.home.places import HERE, SENT, WORKTREE, Place, Places
from git_gage.store.repo import worktrees
from git_gage.store.repo.checkout import Checkout


def at(checkout: Checkout, record: Record, kind: str) -> Place:
    git = checkout.git
    return Place(record.id, record.thread, kind, checkout.common_dir, git.git_dir, git.root or "", git.branch())


def note_taken(ws: Workspace, place: Place, *, new: bool = False) -> None:
    """git gives a removed worktree's folder to the next of that name, so a `new` one inherits nothing."""
    with ws.home.db.transaction():
        if new:
            Places(ws.home.db).replace_taken(place.git_dir)
        if place.git_dir != place.repository:
            worktrees.mark(place.git_dir)
        Places(ws.home.db).add(place)


def current(place: Place) -> Place | None:
    """With its worktree where that is now. None if it was deleted."""
    if place.git_dir == place.repository:
        return place if os.path.isdir(place.worktree) else None
    folder = worktrees.folder_of(place.git_dir) if place.kind == SENT or worktrees.is_marked(place.git_dir) else None
    return place._replace(worktree=folder) if folder else None


def is_here(checkout: Checkout, place: Place) -> bool:
    """A worktree that we made is its thread's on any branch. The user's own serves many threads, one on each."""
    same = place.git_dir == checkout.git.git_dir and current(place) is not None
    return same and (place.kind == WORKTREE or place.branch == checkout.git.branch())


def of_thread(ws: Workspace, thread: str) -> list[Place]:
    """In this repository, the latest first."""
    return Places(ws.home.db).of_thread(thread, ws.checkout.common_dir) if ws.checkout else []


def applied(ws: Workspace, record: Record) -> Place | None:
    """Where this repository has that handoff's code."""
    taken = (each for each in of_thread(ws, record.thread) if each.id == record.id and each.kind in (HERE, WORKTREE))
    return next(filter(None, map(current, taken)), None)


def or_current(ws: Workspace, typed: str | None) -> str:
    """The id that was typed, or else that of the handoff last taken into this working tree."""
    if typed is not None:
        return typed
    if checkout := ws.checkout:
        for place in Places(ws.home.db).taken_into(checkout.git.git_dir):
            if is_here(checkout, place):
                return place.id
    hint = "Give its ID, which `git gage status` or `git gage log` shows, or run this where you took it."
    raise Usage("usage", "no handoff was taken on this branch of this working tree, so an ID is needed", hint)

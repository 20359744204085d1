"""Reaching a git remote. One that someone else names is used only once this home has agreed to it."""

from __future__ import annotations

import os
from weakref import WeakKeyDictionary

from git_gage.carriers.interface import CarrierError
from git_gage.carriers.remote import access
from git_gage.carriers.remote.carrier import Remote
from git_gage.carriers.remote.errors import RemoteRefused
from git_gage.carriers.remote.link import Link
from git_gage.core import git_address
from git_gage.core.errors import GageError
from git_gage.core.git_address import url_of
from git_gage.ops.workspace import Workspace
from git_gage.store.home.remotes import Marks, Remotes, Way

_SCRATCH = "remotes"  # a folder in the home
# So that one command reads git's settings once, and waits once for a remote that is down.
_links: WeakKeyDictionary[Workspace, dict[Way, Link]] = WeakKeyDictionary()


def agreed(ws: Workspace, address: str) -> Way | None:
    """An agent key has joined its remote in no clone."""
    joined = (each.address for each in ws.home.contacts.relays() if git_address.is_remote(each.address))
    ways = [*Remotes(ws.home.db).ways(), *(Way(each, url_of(each)) for each in joined)]
    same = [way for way in ways if git_address.is_same(url_of(way.address), url_of(address))]
    return min(same, key=lambda way: way.address != address, default=None)


def connect(ws: Workspace, address: str) -> Remote:
    if way := agreed(ws, address):
        return by(ws, way)
    raise unknown(address)


def unknown(address: str) -> CarrierError:
    return RemoteRefused(
        "unknown_remote",
        f"a contact's mail goes through {url_of(address)}, a git remote that you have not agreed to use",
        f"To push there with your git credentials, run: git gage join --remote {url_of(address)} --send-only",
        temporary=True,
    )


def current_clone(ws: Workspace) -> str:
    try:
        return ws.checkout.common_dir if ws.checkout else ""
    except GageError:  # Collecting mail needs no repository, so a broken one must not stop it.
        return ""


def by(ws: Workspace, way: Way) -> Remote:
    links = _links.setdefault(ws, {})
    if way not in links:
        found = access.find(way, lambda: current_clone(ws), sandboxed=bool(ws.home.made_by))
        at_terminal = ws.progress is not None and os.isatty(0)  # Only a command at a terminal shows progress.
        links[way] = Link(found, os.path.join(ws.home.path, _SCRATCH), may_ask=at_terminal)
    return Remote(way.address, links[way], Marks(ws.home.db, way.address))

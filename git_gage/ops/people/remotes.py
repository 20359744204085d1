"""Choosing a git remote to carry my mail."""

from __future__ import annotations

import os
import re

from git_gage.carriers.remote.access import Clone
from git_gage.core import git_address, pasted
from git_gage.core.errors import Usage
from git_gage.core.git_address import PREFIX, url_of
from git_gage.ops.people import mailboxes
from git_gage.ops.sending import remotes, telling
from git_gage.ops.workspace import Workspace
from git_gage.store.home.contacts import Membership
from git_gage.store.home.remotes import Remotes, Way
from git_gage.store.home.untold import Untold


def named(ws: Workspace, typed: str) -> Way:
    """A remote of this clone, a URL or a folder. Nothing is contacted, and signing in is left to git."""
    clone = Clone(remotes.current_clone(ws))
    given = typed if typed in clone.remotes or os.path.isdir(ws.path(typed)) else pasted.bare(typed)
    if given in clone.remotes:
        way = Way(PREFIX + clone.remotes[given], clone.remotes[given], False, clone.git_dir)
    else:
        given = url_of(given) if git_address.is_valid(given) else given
        is_url = re.match("[^/]*:", given)
        if not given or not (is_url or os.path.isdir(ws.path(given))):
            choices = f"This clone has: {', '.join(clone.remotes)}." if clone.remotes else "Run it in your clone."
            raise Usage("unknown_remote", "that is no remote of a clone here, no URL and no folder", choices)
        url = clone.public(given, ws.cwd)
        way = Way(PREFIX + url, git_address.without_credentials(given) if is_url else url, True, clone.git_dir)
    if not git_address.is_valid(way.address):
        # The text is not quoted, because a mistaken URL may hold a password.
        raise Usage(
            "bad_address",
            "that remote's URL is not one that can carry mail",
            f"Give an https, http, ssh, git or file URL, or USER@HOST:PATH, of under {git_address.MOST_CHARS} bytes.",
        )
    return way


def invited_to(ws: Workspace, address: str, own: str | None) -> Way:
    """`own` is the newcomer's way to the same repository, where the inviter's URL is of no use to them."""
    if own is not None:
        return named(ws, own)._replace(address=address)
    return remotes.agreed(ws, address) or Way(address, url_of(address), False, remotes.current_clone(ws))


def join(ws: Workspace, way: Way, *, send_only: bool = False) -> str:
    """Nothing is kept unless the remote can carry mail. One that I know by another URL keeps its address."""
    if known := remotes.agreed(ws, way.address):
        way = way._replace(address=known.address)
    remotes.by(ws, way).check()
    with ws.home.db.transaction():
        Remotes(ws.home.db).save(way)
        Untold(ws.home.db).hurry()
        if not send_only:
            mailboxes.enter(ws, Membership(way.address, None))
    telling.flush(ws)
    return way.address


def known(ws: Workspace, typed: str) -> Way:
    """One that I have agreed to. Its folder or its name in the clone may be gone by now."""
    address = typed if git_address.is_valid(typed) else named(ws, typed).address
    own = (way for way in Remotes(ws.home.db).ways() if way.url == url_of(address))
    if (way := remotes.agreed(ws, address) or next(own, None)) is None:
        raise mailboxes.not_joined(address)
    return way


def leave(ws: Workspace, way: Way) -> bool:
    """Whether I still send there: its people must hear where I go next."""
    was_joined = any(each.address == way.address for each in ws.home.contacts.relays())
    theirs = {each.relay for each in ws.home.contacts.all() if each.standing.active and each.relay and not each.route}
    sending = was_joined and any(git_address.is_same(url_of(each), url_of(way.address)) for each in theirs)
    with ws.home.db.transaction():
        if sending:
            Remotes(ws.home.db).save(way)
        else:
            Remotes(ws.home.db).remove(way.address)
        mailboxes.drop(ws, way.address)
    telling.flush(ws)
    return sending

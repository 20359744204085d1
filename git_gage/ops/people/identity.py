"""Making my identity, and showing it."""

from __future__ import annotations

import os
from typing import NamedTuple

from git_gage.core.errors import Usage
from git_gage.core.people import words
from git_gage.core.secret_key import SEED_BYTES, SecretKey
from git_gage.ops import names
from git_gage.ops.workspace import Workspace
from git_gage.store.home import home, identity
from git_gage.store.home.identity import Identity

CALLED = "called"  # a setting: the label that this device has stated, so that `whoami` need read no statement


class Me(NamedTuple):
    handle: str
    key: str
    words: str
    label: str
    relay: str | None


def fresh(handle: str, earlier: tuple[SecretKey, ...] = ()) -> Identity:
    key = SecretKey(os.urandom(SEED_BYTES))
    return identity.of(handle, words.fingerprint(key.public), (key, *earlier))


def init(ws: Workspace, handle: str | None) -> Me:
    home.check_vacant(ws.home_path)
    home.create(ws.home_path, fresh(names.clean(_git_user(ws) if handle is None else handle)))
    return whoami(ws)


def _git_user(ws: Workspace) -> str:
    import subprocess

    from git_gage.store.repo import git

    with git.start(["config", "user.name"], ws.cwd, os.environ, subprocess.DEVNULL) as process:
        name = os.fsdecode(process.communicate()[0]).strip()
    if not name:
        raise Usage("no_handle", "git has no user.name to take a handle from", "Run `git gage init HANDLE`.")
    return name


def whoami(ws: Workspace) -> Me:
    me = ws.home.identity
    relay = next((membership.address for membership in ws.home.contacts.relays()), None)
    return Me(me.handle, me.public.token, me.words, words.label(me.public.signing), relay)

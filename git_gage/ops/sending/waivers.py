"""Findings that the user has waived for good. Each holds in the repository where it was given, wherever that moves."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress

from git_gage.core.errors import Refused
from git_gage.ops.workspace import Workspace
from git_gage.store import files
from git_gage.store.home import remarks
from git_gage.store.home.remarks import BY_MARK, Found, Waiver
from git_gage.store.repo import private

_NAME = "waiver-scope"  # in the store, which all worktrees share and no clone copies


def _scope(ws: Workspace) -> bytes:
    """Empty for a repository in which nothing has been waived."""
    if ws.checkout is None:
        return os.fsencode(ws.cwd)
    with suppress(FileNotFoundError), open(_name_file(ws), "rb") as file:
        return file.read(64)
    return b""


def _name_file(ws: Workspace) -> str:
    return os.path.join(private.store_of(ws.checkout, ws.home_path), _NAME)


def remembered(ws: Workspace) -> set[str]:
    return remarks.waived_in(ws.home.db, _scope(ws))


def remember(ws: Workspace, waived: Iterable[Found]) -> None:
    """Call it in a transaction, once the handoff is in the store."""
    new = [each for each in waived if each.waived == BY_MARK]
    if not new:
        return
    if not _scope(ws):
        with suppress(FileExistsError), files.atomically(_name_file(ws), 0o644, replace=False) as file:
            file.write(os.urandom(16).hex().encode())
    scope, folder = _scope(ws), (ws.checkout and ws.checkout.root) or ws.cwd
    for each in new:
        remarks.add_waiver(ws.home.db, scope, Waiver(each.mark or "", each.rule, each.place, ws.now, folder))


def listed(ws: Workspace) -> list[Waiver]:
    return remarks.waivers(ws.home.db)


def forget(ws: Workspace, marks: Sequence[str]) -> list[Waiver]:
    """In every repository."""
    with ws.home.db.transaction():
        held = listed(ws)
        known = {waiver.mark for waiver in held}
        for mark in marks:
            if mark not in known:
                raise Refused("unknown_waiver", f"no waiver has the mark {mark[:80]}", "`git gage waivers` lists them.")
            remarks.forget_waiver(ws.home.db, mark)
    return [waiver for waiver in held if waiver.mark in marks]

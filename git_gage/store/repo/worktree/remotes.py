"""The user's own remotes: which of them others can be expected to have, and fetching from them."""

from __future__ import annotations

import os
import signal
import subprocess
from collections.abc import Callable

from git_gage.store.repo.checkout import Checkout
from git_gage.store.repo.git import Git

_UNATTENDED_SECONDS = 120
_NO_QUESTIONS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}


def shared(checkout: Checkout) -> list[str]:
    """The remote that this branch came from. For a branch that began here: that of the main branch, and origin."""
    names = checkout.remotes
    if len(names) < 2:
        return names
    if (own := _came_from(checkout.git, checkout.git.branch())) in names:
        return [own]
    usual = {"origin", _came_from(checkout.git, "main"), _came_from(checkout.git, "master")}
    return [name for name in names if name in usual] or names[:1]


def _came_from(git: Git, branch: str) -> str:
    """`git push -u backup` sets an upstream too, but that ref's log then starts with a push."""
    asked = ("for-each-ref", "--format=%(upstream) %(upstream:remotename)", f"refs/heads/{branch}")
    ref, _, remote = git.text(*asked).partition(" ") if branch else ("", "", "")
    log = git.text("log", "--walk-reflogs", "--format=%gs", ref, "--", allow=(128,)).splitlines() if ref else []
    return "" if log[-1:] == ["update by push"] else remote


def pushed(checkout: Checkout) -> list[str]:
    """The arguments that name to `git rev-list` all that counts as pushed."""
    return [f"--remotes={name}" for name in shared(checkout)] if checkout.remotes[1:] else ["--remotes"]


def fetch(checkout: Checkout, lacking: Callable[[], list[str]], *, attended: bool) -> None:
    """Ask each remote until nothing is lacking. One that fails is passed over, and the caller reports what is left."""
    if not (wanted := lacking()):
        return
    for remote in dict.fromkeys([*shared(checkout), *checkout.remotes]):
        # Its branches first, so that what arrives counts as pushed. A narrow clone then needs the commits by id.
        for by_id in (False, True):
            reached = _fetch(checkout.git, remote, wanted if by_id else [], attended)
            if not (wanted := lacking()):
                return
            if not reached:
                break


def _fetch(git: Git, remote: str, commits: list[str], attended: bool) -> bool:
    command = ("fetch", "--quiet", "--no-tags", "--no-prune", "--no-recurse-submodules", "--", remote, *commits)
    with (git if attended else git.with_env(**_NO_QUESTIONS)).start(*command, detached=not attended) as process:
        try:
            process.communicate(timeout=None if attended else _UNATTENDED_SECONDS)
        except subprocess.TimeoutExpired:
            return False
        finally:
            if not attended and process.poll() is None:
                os.killpg(process.pid, signal.SIGTERM)
    return not process.returncode

"""What one command works on: a home, perhaps a repository, and one reading of the clock."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import TYPE_CHECKING

from git_gage.core.errors import GageError, Refused, Unavailable, Usage
from git_gage.core.lazy import lazy
from git_gage.store.home.location import agent_secret, home_path

if TYPE_CHECKING:
    from git_gage.core.verify import Bundle
    from git_gage.store.home.home import Home
    from git_gage.store.repo.checkout import Checkout
    from git_gage.store.repo.hints import Landmarks
    from git_gage.store.repo.repository import Repository


def current_folder() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:  # `close` may have removed it, and Python's error names no file.
        raise Unavailable("io", "the folder that you are in no longer exists", "Go to your clone with `cd`.") from None


class Workspace(ExitStack):
    """Each part is opened when first needed, and closed with the workspace. Make a new one for each request."""

    def __init__(
        self, cwd: str | None = None, progress: Callable[[int, int], None] | None = None, *, hurried: bool = False
    ) -> None:
        super().__init__()
        self._hurried = hurried  # See `Database`.
        self.cwd = os.path.realpath(cwd or current_folder())
        self.home_path = home_path()
        self.now = int(time.time())
        self.progress = progress  # told of the bytes done and due in a transfer
        self.uncollected: GageError | None = None  # why news of who is trusted may still be waiting at a carrier
        self.relay_failures: dict[str, tuple[GageError, float]] = {}  # so that a relay that stalls costs one timeout

    def tick(self) -> None:
        """Read the clock again, in a command that waits."""
        self.now = int(time.time())

    def unknown(self, code: str, message: str, hint: str) -> Refused:
        """A name that leads nowhere may be in the mail that could not be collected."""
        if cause := self.uncollected:
            return Refused(code, f"{message}, and news of one could not be collected: {cause.message}", cause.hint)
        return Refused(code, message, hint)

    def path(self, typed: str) -> str:
        if not typed:  # as from a shell variable that is not set
            raise Usage("empty_path", "a path is empty", "For the current folder, write a dot.")
        return os.path.join(self.cwd, os.path.expanduser(typed))

    def path_to_write(self, typed: str) -> str:
        path = self.path(typed)
        if not os.path.isdir(os.path.dirname(path)):
            raise Refused("no_such_folder", f"there is no folder for {typed}", "Make it first.")
        return path

    @lazy
    def home(self) -> Home:
        from git_gage.store.home.home import Home

        if (secret := agent_secret()) and not self._hurried:
            from git_gage.store.home import agent

            home = agent.open_home(self.home_path, secret, self.now)
        else:
            home = Home(self.home_path, hurried=self._hurried)
        self.callback(home.db.close)
        return home

    @lazy
    def checkout(self) -> Checkout | None:
        from git_gage.store.repo.checkout import find

        return find(self.cwd)

    @lazy
    def landmarks(self) -> Landmarks | None:
        from git_gage.store.repo.hints import Landmarks

        return Landmarks(self.checkout) if self.checkout else None

    def elsewhere(self, bundle: Bundle) -> bool:
        """Whether it seems to have been written beside another repository than this one."""
        landmarks = self.landmarks
        return landmarks is not None and any(landmarks.elsewhere(hop.manifest.hints) for hop in bundle.hops)

    @lazy
    def store_path(self) -> str:
        """Where my handoffs are for this repository. There may be no store there yet."""
        from git_gage.store.repo import private, upgrade

        store = private.store_of(self.checkout, self.home_path)
        if self.checkout and upgrade.is_due(self.home, self.checkout, store):
            if not (os.access(self.checkout.common_dir, os.W_OK) and os.access(self.home_path, os.W_OK)):
                return self.checkout.common_dir  # They can still be read where they are.
            upgrade.move_refs(self.home, self.checkout, store)
        return store

    @lazy
    def store(self) -> Repository:
        """The store, ready for writing."""
        from git_gage.store.repo import private
        from git_gage.store.repo.repository import Repository

        store = private.store_of(self.checkout, self.home_path)
        if self.store_path != store:
            raise Unavailable("home_read_only", f"{store} or your home cannot be written", "Run this where both can.")
        if not os.path.isdir(store):
            private.create(store, self.checkout)
        return Repository(store)

    @lazy
    def tells_progress(self) -> bool:
        from git_gage.store.repo import git

        return git.is_on("gage.progress", self.cwd)

    def log(self, event: str, **data: str | int | bool | None) -> None:
        self.home.journal.add(self.now, event, **data)

"""The store: a bare SHA-1 repository of our own, which no push, clone or bundle of the user's can reach."""

from __future__ import annotations

import os

from git_gage.store import files
from git_gage.store.repo.checkout import Checkout
from git_gage.store.repo.git import OFFLINE, Git

PREFIX = "refs/gage/"
FOLDER, _IN_THE_HOME = "gage", "store"
NO_DIFFS = "/gage-bundle/** -diff"  # keeps content out of `git log -p`, where an agent would meet it without the frame


def store_of(checkout: Checkout | None, home: str) -> str:
    return os.path.join(checkout.common_dir, FOLDER) if checkout else os.path.join(os.path.realpath(home), _IN_THE_HOME)


def saved_states(common_dir: str) -> str:
    """The folder of what working trees held before a merge."""
    return os.path.join(common_dir, FOLDER, "saved")


def is_store(path: str) -> bool:
    """A user's bare repository could have the same name, but would have branches."""
    return os.path.basename(path) in (FOLDER, _IN_THE_HOME) and not Git(path).run(
        "for-each-ref", "--count=1", "refs/heads"
    )


def refs(store: str) -> dict[str, str]:
    """Our refs in a repository, each with its commit."""
    if not os.path.isdir(store):
        return {}
    listing = Git(store).with_env(**OFFLINE).text("for-each-ref", "--format=%(refname) %(objectname)", PREFIX)
    return {name: oid for name, _, oid in (line.partition(" ") for line in listing.splitlines())}


def create(store: str, checkout: Checkout | None, *folders: str) -> None:
    """It appears whole or not at all, and is shared with whoever shares the repository."""
    import shutil

    draft = files.temporary_name(os.path.dirname(store))
    shared = checkout.setting("core.sharedrepository") if checkout else None
    try:
        git = Git(draft).with_settings("init.defaultRefFormat=files")
        git.run("init", "--quiet", "--bare", "--template=", "--object-format=sha1", f"--shared={shared or 'false'}")
        mode = os.stat(os.path.join(draft, "refs")).st_mode
        for folder in (os.path.join(draft, name) for name in ("info", *folders)):
            os.mkdir(folder)
            os.chmod(folder, mode)
        with open(os.path.join(draft, "info", "attributes"), "w", encoding="ascii") as attributes:
            os.fchmod(attributes.fileno(), mode & 0o666)
            attributes.write(f"{NO_DIFFS}\n")
        for name in ("HEAD", "config", "info/attributes", "info", "."):
            files.sync_folder(os.path.join(draft, name))
        try:
            os.rename(draft, store)
        except OSError:
            if not os.path.isdir(store):  # Another home in this clone may have been first.
                raise
        files.sync_folder(os.path.dirname(store))
    finally:
        shutil.rmtree(draft, ignore_errors=True)

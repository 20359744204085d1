"""The user's own repository, as git itself finds it."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterable

from git_gage.core.errors import Unavailable
from git_gage.core.lazy import lazy
from git_gage.store.repo import git
from git_gage.store.repo.git import Git, GitFailed

_OURS = r"^(gage|remote|filter|merge)\.|^core\.sharedrepository$"


def remote_names(settings: Iterable[str]) -> list[str]:
    """From the names of git's settings."""
    urls = (name.removeprefix("remote.") for name in settings if name.startswith("remote."))
    return list(dict.fromkeys(name.removesuffix(".url") for name in urls if name.endswith(".url")))


class Checkout:
    def __init__(self, git_dir: str, common_dir: str, root: str | None, object_format: str) -> None:
        self.common_dir = common_dir
        self.root = root  # None in a bare repository
        self.format = object_format
        self.git = Git(git_dir, root)

    @lazy
    def config(self) -> list[tuple[str, str]]:
        """The settings that matter to us."""
        return self.settings(_OURS)

    @property
    def remotes(self) -> list[str]:
        return remote_names(name for name, _ in self.config)

    def settings(self, wanted: str, *options: str) -> list[tuple[str, str]]:
        """Those whose names match, in git's order. Section and variable names are in lower case."""
        return git.settings_in(self.git.text("config", *options, "-z", "--get-regexp", wanted, allow=(1,)))

    def setting(self, name: str) -> str | None:
        return dict(self.config).get(name)

    def values(self, section: str, *variables: str) -> list[str]:
        """Each value of `<section>.<anything>.<variable>`."""
        ends = tuple(f".{variable}" for variable in variables)
        return [value for name, value in self.config if name.startswith(f"{section}.") and name.endswith(ends)]


def find(cwd: str) -> Checkout | None:
    """The repository that git would use in `cwd`, GIT_DIR included. None outside any."""
    questions = ["--show-object-format", "--absolute-git-dir", "--git-common-dir", "--show-toplevel"]
    with (  # Nearly every command that asks needs the settings too, so both run at once.
        git.start(["rev-parse", *questions], cwd, os.environ, subprocess.DEVNULL) as process,
        git.start(["config", "-z", "--get-regexp", _OURS], cwd, os.environ, subprocess.DEVNULL) as config,
    ):
        (out, err), (listing, _) = process.communicate(), config.communicate()
    answers = os.fsdecode(out).split("\n")[:-1]
    if not answers and b"not a git repository (or any" in err:
        return None
    # Without a working tree the last question fails, after the others are answered.
    bare = len(answers) == len(questions) - 1 and b"work tree" in err
    if process.returncode and not bare:
        raise GitFailed("rev-parse", err)
    if len(answers) > len(questions):
        raise Unavailable("git_failed", "this repository's path holds a line break", "Rename its folder.")
    common_dir = os.path.realpath(os.path.join(cwd, answers[2]))
    found = Checkout(answers[1], common_dir, None if bare else answers[3], answers[0])
    if config.returncode in (0, 1):
        found.config = git.settings_in(os.fsdecode(listing))
    return found


def needs_working_tree(checkout: Checkout | None) -> Checkout:
    if checkout is None or checkout.root is None:
        raise Unavailable("no_repository", "this needs a git working tree", "Run it inside your clone.")
    return checkout

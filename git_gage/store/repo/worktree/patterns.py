"""Asking git which names match a pathspec or an ignore pattern, whether or not a file has that name today."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from unicodedata import normalize

from git_gage.core import paths
from git_gage.store.repo.git import Git
from git_gage.store.repo.worktree.plumbing import listed

_ANY_BLOB = "1" * 40
_ANY_NAME = ("core.protectNTFS=false", "core.protectHFS=false", "core.splitIndex=false", "core.sparseCheckout=false")


def ignored_by(git: Git, patterns: Sequence[str], *options: str) -> list[str]:
    """As lines of a .gitignore, in any case, and with accents composed or not. `options` are those of `ls-files`."""
    spelled = (dict.fromkeys([each, normalize("NFC", each), normalize("NFD", each)]) for each in patterns)
    ask = ("ls-files", "--cached", "--ignored", "-z", *(f"--exclude={form}" for forms in spelled for form in forms))
    return listed(git.with_settings("core.ignoreCase=true").run(*ask, *options))


class Names:
    """Names from the top of a working tree, held in throwaway indexes."""

    def __init__(self, indexes: Sequence[Git]) -> None:
        self._indexes = indexes

    def matching(self, pathspecs: Sequence[str], cwd: str) -> set[str]:
        ask = ("-C", cwd, "--no-literal-pathspecs", "ls-files", "--full-name", "-z", "--", *pathspecs)
        return {name for git in self._indexes for name in listed(git.run(*ask))}

    def ignored_by(self, patterns: Sequence[str]) -> set[str]:
        return {name for git in self._indexes for name in ignored_by(git, patterns)}


@contextmanager
def indexed(names: Collection[str], root: str | None = None) -> Iterator[Names]:
    with tempfile.TemporaryDirectory(prefix="git-gage-") as folder:
        for name in ("objects", "refs"):
            os.mkdir(os.path.join(folder, name))
        with open(os.path.join(folder, "HEAD"), "w", encoding="ascii") as head:
            head.write("ref: refs/heads/none\n")
        indexes: list[Git] = []
        waiting = set(names)
        while waiting:  # One index cannot hold a name both as a file and as a folder.
            index = os.path.join(folder, f"index-{len(indexes)}")
            git = Git(folder, root or folder, {"GIT_INDEX_FILE": index}, _ANY_NAME)
            entries = "".join(f"100644 {_ANY_BLOB}\t{name}\0" for name in sorted(waiting))
            git.run("update-index", "-z", "--index-info", feed=paths.to_bytes(entries))
            held = waiting.intersection(listed(git.run("ls-files", "-z")))
            if not held:
                break
            waiting -= held
            indexes.append(git)
        yield Names(indexes)

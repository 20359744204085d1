"""The uncommitted state of a working tree: what git sees, what of it can travel, and its difference from HEAD."""

from __future__ import annotations

import os
import re
import shutil
import stat
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from git_gage.core import paths
from git_gage.store.repo.git import Git, GitFailed
from git_gage.store.repo.worktree.plumbing import RAW, Difference, listed, on_disk, parse_raw, set_entries
from git_gage.store.repo.worktree.selection import IGNORED, NOT_A_FILE, UNREADABLE


class Status(NamedTuple):
    changed: list[str]  # every path that differs from HEAD, in the index or on disk
    unstaged: list[str]
    deleted: list[str]
    untracked: list[str]
    left_out: list[tuple[str, str]]


def status(git: Git) -> Status:
    found = Status([], [], [], [], [])
    wanted = ("--porcelain=v2", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching")
    with (
        git.start("status", *wanted, "--ignore-submodules=none") as process,
        git.start("ls-files", "--stage", "-v", "--sparse", "-z") as index,
    ):
        (entries, _), (out, err) = index.communicate(), process.communicate()
    if process.returncode:
        raise GitFailed("status", err)
    closed = re.findall("^warning: could not open directory '(.*)': ", paths.to_text(err), re.MULTILINE)
    found.left_out.extend((folder, UNREADABLE) for folder in closed)
    for entry in listed(out):
        kind, rest = entry[0], entry[2:]
        if kind == "!":
            found.left_out.append((rest, IGNORED))
        elif kind == "?" and rest.endswith("/"):
            found.left_out.append((rest, "a repository of its own"))
        elif kind == "?" and rest.endswith(".gage"):
            found.left_out.append((rest, "named as a sealed envelope"))
        elif kind == "?":
            for names in (found.changed, found.unstaged, found.untracked):
                names.append(rest)
        elif kind in "1u":
            states, submodule, *_, path = rest.split(" ", 7 if kind == "1" else 9)
            found.changed.append(path)
            if kind == "1" and states[1] == "D":
                found.deleted.append(path)
            elif states[1] != ".":
                found.unstaged.append(path)
            if submodule[0] == "S" and submodule[2:] != "..":
                found.left_out.append((path, "changes inside a submodule"))
    found.left_out.extend(_hidden_edits(git, entries))
    return found


def _hidden_edits(git: Git, entries: bytes) -> list[tuple[str, str]]:
    """People mark a file so to keep their own settings out of commits. Its edits stay, but git never names them."""
    marked, flags = [], {}
    for tag, mode, oid, name in re.findall(rb"\0([hsS]) (1[02]\d+) (\w+) 0\t([^\0]+)", b"\0" + entries):
        path = paths.to_text(name)
        if tag == b"h" or os.path.lexists(on_disk(git, path)):  # A sparse checkout marks what it leaves out.
            marked.append((path, mode.decode(), oid.decode()))
            flags[path] = "assume-unchanged" if tag == b"h" else "skip-worktree"
    if not marked:
        return []
    with tempfile.TemporaryDirectory(prefix="git-gage-") as folder:
        unmarked = git.with_env(GIT_INDEX_FILE=os.path.join(folder, "index")).with_settings(
            "core.ignoreStat=false", "core.splitIndex=false", "core.sparseCheckout=false"
        )
        set_entries(unmarked, marked)
        try:
            edited = listed(unmarked.run("ls-files", "--modified", "-z"))
        except GitFailed:  # A filter could not run, so any of them may be edited.
            edited = list(flags)
    return [(path, f"its edits, as it is marked {flags[path]}") for path in edited]


def examine(git: Git, name: str) -> tuple[int, str | None]:
    """Its size on disk, and why it cannot travel, if so. A sandbox hides a file by mounting a device over it."""
    location = on_disk(git, name)
    try:
        found = os.lstat(location)
    except (FileNotFoundError, NotADirectoryError):
        return 0, None
    except PermissionError:
        return 0, UNREADABLE
    if stat.S_ISREG(found.st_mode):
        return found.st_size, None if os.access(location, os.R_OK) else UNREADABLE
    return 0, None if stat.S_ISLNK(found.st_mode) or stat.S_ISDIR(found.st_mode) else NOT_A_FILE


def difference(
    git: Git, folder: str, head: str | None, deleted: Sequence[str], edited: Sequence[str], cleaned: Mapping[str, str]
) -> tuple[list[Difference], dict[str, str]]:
    """Bring a copy of the index up to the working tree, and compare that with HEAD.

    `cleaned` gives the filter of each edited path that has one. Those whose filter fails stay, with the reason.
    """
    index = os.path.join(folder, "index")
    with suppress(FileNotFoundError):
        shutil.copy2(os.path.join(git.git_dir, "index"), index)  # git reads meaning into its mtime.
    git = git.with_env(GIT_INDEX_FILE=index)
    git = git.with_settings("core.splitIndex=false", "core.safecrlf=false", "core.compression=0", "index.skipHash=true")
    # Where a filter that is not required fails, git takes the file as it is.
    git = git.with_settings(*(f"filter.{name}.required=true" for name in set(cleaned.values())))

    def update(flags: Sequence[str], names: Sequence[str]) -> None:
        if names:
            git.run("update-index", *flags, "-z", "--stdin", feed=paths.to_bytes("\0".join([*names, ""])))

    adding, failed = ("--add", "--remove", "--replace"), {}
    update(["--force-remove"], deleted)
    try:
        update(adding, edited)
    except GitFailed:
        update(adding, [name for name in edited if name not in cleaned])
        for name, filter_name in cleaned.items():
            try:
                update(adding, [name])
            except GitFailed:
                failed[name] = f"its filter, {filter_name}, failed"
    start = head or git.text("hash-object", "-t", "tree", "--stdin")
    return parse_raw(git.run("diff-index", "--cached", *RAW, start, "--"))[0], failed

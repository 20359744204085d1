"""Files that hold, under another path, just what a file at a forbidden path holds or held."""

from __future__ import annotations

import hashlib
import os
import stat
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from git_gage.core import limits, paths
from git_gage.core.changeset import Edit
from git_gage.core.manifest import Item
from git_gage.ops.sending.never_send import Rules
from git_gage.store.repo.catfile import CatFile
from git_gage.store.repo.git import OFFLINE, Git
from git_gage.store.repo.worktree import patterns
from git_gage.store.repo.worktree.plumbing import RAW, listed, on_disk, parse_raw

_LEAST_BYTES = 12  # Shorter files are alike by chance.


def among(git: Git, rules: Rules, entries: Sequence[Item | Edit], base: str) -> set[str]:
    """The paths of the copies. What `base` already has at an allowed path, such as a licence, is no secret."""
    sizes = {entry.size for entry in entries if entry.size >= _LEAST_BYTES}
    if not sizes:
        return set()
    git = git.with_env(**OFFLINE)
    head = git.resolve("HEAD")
    names = patterns.ignored_by(git, rules.patterns, "--others", *([f"--with-tree={head}"] if head else ()))
    stored = [f"{tree}:{name}" for name in names if "\n" not in name for tree in (":0", "HEAD")]
    stored += _in_history(git, rules, base) if base else ()
    barred = {*_on_disk(git, names, sizes), *_stored(git, stored, sizes)}
    copies = [entry for entry in entries if entry.sha256 in barred]
    if copies and base:
        rows = (row.split(None, 2)[2].split("\t", 1) for row in listed(git.run("ls-tree", "-r", "-z", base)))
        held = {path: oid for oid, path in rows}
        allowed = held.keys() - rules.barred({path: [path] for path in held})
        barred -= set(_stored(git, [held[path] for path in allowed], {entry.size for entry in copies}))
    return {entry.path for entry in copies if entry.sha256 in barred}


def _in_history(git: Git, rules: Rules, base: str) -> list[str]:
    """What forbidden paths held before and after each commit since `base`, which may itself be left out."""
    commits = git.run("rev-list", f"--max-count={limits.STEPS}", "--ignore-missing", "HEAD", f"^{base}", "--")
    changed = [each for group in parse_raw(git.run("diff-tree", "--stdin", *RAW, feed=commits)) for each in group]
    barred = rules.barred({edit.path: [edit.path] for edit, _ in changed})
    return [oid for edit, new in changed if edit.path in barred for oid in (edit.old, new) if oid]


def _on_disk(git: Git, names: Collection[str], sizes: Collection[int]) -> Iterator[str]:
    for name in names:
        with suppress(OSError):
            found = os.lstat(location := on_disk(git, name))
            if stat.S_ISREG(found.st_mode) and found.st_size in sizes:
                with open(location, "rb") as file:
                    yield hashlib.file_digest(file, "sha256").hexdigest()


def _stored(git: Git, wanted: Sequence[str], sizes: Collection[int]) -> Iterator[str]:
    if not wanted:
        return
    answers = git.run("cat-file", "--batch-check", feed=paths.to_bytes("\n".join([*wanted, ""])))
    rows = (row.split(b" ") for row in answers.split(b"\n") if not row.endswith(b" missing"))
    with CatFile(git) as objects:
        for oid in {row[0].decode() for row in rows if row[1:2] == [b"blob"] and int(row[2]) in sizes}:
            digest = hashlib.sha256()
            for chunk in objects.chunks(oid):
                digest.update(chunk)
            yield digest.hexdigest()

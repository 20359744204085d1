"""Whether a change set fits the receiver's copy of its base. Only the folders that it touches are read."""

from __future__ import annotations

import hashlib
import re
import stat
from collections.abc import Sequence
from typing import NamedTuple

from git_gage.core import paths
from git_gage.core.changeset import ABSENT, EXECUTABLE, FILE, GITLINK, ID_DIGITS, SYMLINK, ChangeSet, Edit, Parent
from git_gage.core.errors import Refused, Unavailable
from git_gage.core.objects import Object
from git_gage.store.repo.catfile import CatFile
from git_gage.store.repo.checkout import Checkout
from git_gage.store.repo.git import OFFLINE
from git_gage.store.repo.worktree.plumbing import Content, Difference

_TREE = "040000"


class _Entry(NamedTuple):
    mode: str
    oid: str


_NOTHING = _Entry(ABSENT, "")
_Folder = dict[str, "_Entry | _Folder"]  # A folder is an entry until it has been read.


def mismatch(path: str, *, symlink: bool = False) -> Refused:
    hint = "Nothing was changed. Ask the sender for a fresh one."
    if symlink:
        return Refused("through_symlink", "the change set writes through a symlink", hint, path)
    return Refused("base_mismatch", "the change set does not match its base", hint, path)


def check(checkout: Checkout, changes: ChangeSet, content: Content) -> list[list[Difference]]:
    """Each step's edits, with the id that their content has in this repository."""
    _check_base(checkout, changes)
    steps = [[Difference(edit, _new_id(changes, edit, content)) for edit in step.edits] for step in changes.steps]
    following: dict[Parent, list[int]] = {}
    for number, link in enumerate(changes.links):
        following.setdefault(link.start, []).append(number)
    with CatFile(checkout.git) as objects:
        for start in [each for each in following if isinstance(each, str)]:
            tree, waiting = _Tree(objects, changes.format, start), [(each, False) for each in following[start]]
            while waiting:  # Where the history forks, one side is undone again before the other is tried.
                number, undo = waiting.pop()
                tree.change(steps[number], undo=undo)
                if not undo:
                    waiting += [(number, True)] if waiting else []
                    waiting += ((each, False) for each in following.get(number, ()))
    return steps


def lacking(checkout: Checkout, needs: Sequence[str]) -> list[str]:
    """Those of the commits that this repository does not have."""
    feed = "".join(f"{commit}\n" for commit in needs).encode()
    ask = ("rev-list", "--no-walk", "--ignore-missing", "--missing=allow-any", "--stdin")
    held = checkout.git.with_env(**OFFLINE).text(*ask, feed=feed).split() if feed else []
    return [commit for commit in needs if commit not in held]


def _check_base(checkout: Checkout, changes: ChangeSet) -> None:
    if changes.format != checkout.format:
        raise Refused(
            "wrong_repository",
            f"the change set is for a {changes.format} repository, and this one is {checkout.format}",
            "Run it in a clone of the sender's repository.",
        )
    if absent := lacking(checkout, changes.needs):
        remotes = [name for name in checkout.remotes if re.fullmatch(r"[\w-]+", name)]
        remote = "origin" if "origin" in remotes or not remotes else remotes[0]
        raise Unavailable(
            "missing_base",
            f"the change set starts from commit {absent[0]}, which this repository does not have",
            f"Run `git fetch {remote} {absent[0]}`. If it was never pushed, have them send from an earlier --base.",
        )


def _new_id(changes: ChangeSet, edit: Edit, content: Content) -> str:
    if edit.mode == ABSENT:
        return ""
    blob = content(edit)
    if edit.mode == GITLINK:
        return _submodule_commit(changes, blob)
    if changes.format == "sha1":
        return blob.oid.hex()
    digest = hashlib.sha256(b"blob %d\0" % blob.size)
    for chunk in blob.chunks():
        digest.update(chunk)
    return digest.hexdigest()


def _submodule_commit(changes: ChangeSet, blob: Object) -> str:
    if blob.size != ID_DIGITS[changes.format] or not re.fullmatch(b"0*[1-9a-f][0-9a-f]*", blob.read()):
        raise Refused("bad_change_set", "a submodule in the change set names no commit", "Ask for a fresh copy.")
    return blob.read().decode()


def _mode(octal: bytes) -> str:
    """Old trees hold modes such as 100664, which git reads as one of its two."""
    mode = int(octal, 8)
    return (EXECUTABLE if mode & stat.S_IXUSR else FILE) if stat.S_ISREG(mode) else f"{mode:06o}"


class _Tree:
    def __init__(self, objects: CatFile, object_format: str, commit: str) -> None:
        self._objects = objects
        self._entry = re.compile(rb"([0-7]+) ([^\0]+)\0(.{%d})" % (ID_DIGITS[object_format] // 2), re.DOTALL)
        self._top = self._read(f"{commit}^{{tree}}") if commit else {}

    def _read(self, tree: str) -> _Folder:
        entries = self._entry.findall(b"".join(self._objects.chunks(tree)))
        return {paths.to_text(name): _Entry(_mode(mode), oid.hex()) for mode, name, oid in entries}

    def change(self, step: list[Difference], *, undo: bool) -> None:
        pairs = [(edit.path, _Entry(edit.old_mode, edit.old), _Entry(edit.mode, new)) for edit, new in step]
        pairs = [(path, new, old) for path, old, new in pairs] if undo else pairs
        # Deletions go first, as a file may give way to a folder of its name.
        for path, old, new in sorted(pairs, key=lambda each: each[2] != _NOTHING):
            self._replace(path, old, new)

    def _replace(self, path: str, old: _Entry, new: _Entry) -> None:
        parts, folders = path.split("/"), [self._top]
        for depth, name in enumerate(parts[:-1], 1):
            inner = folders[-1].setdefault(name, {})
            if isinstance(inner, _Entry):
                if inner.mode != _TREE:
                    raise mismatch("/".join(parts[:depth]), symlink=inner.mode == SYMLINK)
                inner = folders[-1][name] = self._read(inner.oid)
            folders.append(inner)
        if folders[-1].get(parts[-1], _NOTHING) != old or new == old:
            raise mismatch(path)
        if new != _NOTHING:
            folders[-1][parts[-1]] = new
            return
        for folder, name in zip(reversed(folders), reversed(parts), strict=True):
            del folder[name]
            if folder:
                break

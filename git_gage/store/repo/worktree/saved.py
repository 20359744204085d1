"""What a working tree held before it was changed, and putting that back.

Each state is a folder beside the store, with a pack of its own. No ref names it, so no push takes it along, and
`git gc` has no say over it.
"""

from __future__ import annotations

import json
import os
import shutil
import tempfile
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from git_gage.core import limits
from git_gage.core.changeset import ABSENT
from git_gage.core.errors import Refused
from git_gage.core.trailer import PROOFS
from git_gage.store import files
from git_gage.store.repo import private
from git_gage.store.repo.checkout import Checkout
from git_gage.store.repo.git import Git, GitFailed
from git_gage.store.repo.worktree import swap, transition, trees, uncommitted
from git_gage.store.repo.worktree.plumbing import (
    between,
    joined,
    listed,
    on_disk,
    operation_under_way,
    with_index_copy,
)
from git_gage.store.repo.worktree.preparation import State
from git_gage.store.repo.worktree.selection import folders_above

KEPT = 50
_LARGE_BYTES = 16 * limits.MIB  # An untracked file over this is neither read nor touched, unless a handoff names it.


class Present(NamedTuple):
    state: State
    apart: list[str]  # files and folders that the state leaves out, such as ignored ones
    conflicts: list[str]
    resolved: str | None  # where the index has conflicts: a copy of it without them


class Saved(NamedTuple):
    name: str
    git_dir: str
    root: str
    branch: str
    state: State
    named: list[str]  # the paths that were dirty, or were about to change
    apart: list[str]
    note: Any  # the caller's
    led_to: list[str]  # the commit that was merged in, and the head and the files that came of it


class Later(NamedTuple):
    commits: int
    paths: list[str]


@contextmanager
def present(checkout: Checkout, named: Collection[str] = (), apart: Collection[str] = ()) -> Iterator[Present]:
    """The state as it is now, with untracked files. `named` paths count even if ignored, and those `apart` do not."""
    head = checkout.git.resolve("HEAD")
    if head is None or operation_under_way(checkout.git):
        hint = f"Finish that or abort it, as `git status` in {checkout.root} says. Then run this again."
        raise Refused("not_clean", "this branch has no commit yet, or is in a merge or rebase", hint)
    with tempfile.TemporaryDirectory(prefix="git-gage-") as folder:
        index, resolved = os.path.join(folder, "index"), None
        git = with_index_copy(checkout.git, index).with_settings("core.safecrlf=false")
        if unmerged := {row.partition("\t")[2] for row in listed(git.run("ls-files", "--unmerged", "-z"))}:
            reset = ("--literal-pathspecs", "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul")
            git.run(*reset, head, feed=joined(unmerged))
            resolved = shutil.copy2(index, os.path.join(folder, "resolved"))
        staged, status = git.text("write-tree"), uncommitted.status(git)
        left = [name.rstrip("/") for name, _ in status.left_out if name not in status.changed]
        beneath = set(left)
        hidden = [name for name in named if not beneath.isdisjoint((name, *folders_above(name)))]
        taken, untracked = [name for name in hidden if swap.fingerprint(git, name)], set(status.untracked)
        for name in status.unstaged:
            size, why = uncommitted.examine(git, name)
            foreign = size > _LARGE_BYTES or any(each in apart for each in (name, *folders_above(name)))
            (left if why or (name in untracked and foreign and name not in named) else taken).append(name)
        for flags, names in ((["--force-remove"], status.deleted), (["--add", "--remove", "--replace"], taken)):
            if names:
                git.run("update-index", *flags, "-z", "--stdin", feed=joined(names))
        state = State(head, staged, git.text("write-tree") if status.deleted or taken else staged)
        yield Present(state, left, sorted(unmerged), resolved)


def _home(checkout: Checkout) -> str:
    return private.saved_states(checkout.common_dir)


def _names(checkout: Checkout) -> list[str]:
    held = os.listdir(_home(checkout)) if os.path.isdir(_home(checkout)) else []
    return sorted(filter(str.isdigit, held), key=int)


def _read(checkout: Checkout, name: str) -> Saved:
    with open(os.path.join(_home(checkout), name, "state-1.json"), "rb") as file:
        saved = Saved(*json.load(file))
    return saved._replace(state=State(*saved.state))


def find(checkout: Checkout, name: str | None) -> Saved | None:
    """With no name, the latest of this working tree."""
    if name is not None:
        return _read(checkout, name) if name in _names(checkout) else None
    latest = (_read(checkout, each) for each in reversed(_names(checkout)))
    return next((each for each in latest if each.git_dir == checkout.git.git_dir), None)


def save(checkout: Checkout, now: Present, after: State, note: Any, merged: str = "") -> str:
    """Call it inside `plumbing.alone`. The state appears whole or not at all. Gives its name."""
    git, state, earlier = checkout.git, now.state, _names(checkout)
    name, draft = str(int(earlier[-1]) + 1 if earlier else 1), os.path.join(_home(checkout), "draft")
    shutil.rmtree(draft, ignore_errors=True)
    os.makedirs(draft, 0o700)
    named = sorted({edit.path for other in (state.head, after.files) for edit, _ in between(git, other, state.files)})
    originals = git._replace(root=os.path.join(draft, "files"))
    for path in named:
        if swap.fingerprint(git, path) not in ("", "special"):
            os.makedirs(os.path.dirname(on_disk(originals, path)), exist_ok=True)
            shutil.copy2(on_disk(git, path), on_disk(originals, path), follow_symlinks=False)
    copy = with_index_copy(git, os.path.join(draft, "index"))
    if any(each.startswith("sharedindex.") for each in os.listdir(git.git_dir)):
        copy.run("update-index", "--no-split-index")
    _pack(git, state, after, os.path.join(draft, "objects"))
    saved = Saved(
        name,
        git.git_dir,
        git.root or "",
        git.branch(),
        state,
        named,
        now.apart,
        note,
        [merged, after.head, after.files],
    )
    with files.atomically(os.path.join(draft, "state-1.json")) as file:
        file.write(json.dumps(saved).encode())
    os.rename(draft, os.path.join(_home(checkout), name))
    files.sync_folder(_home(checkout))
    for old in (os.path.join(_home(checkout), each) for each in earlier[: -KEPT + 1]):
        if time.time() - os.stat(old).st_mtime > 30 * 86_400:
            os.rename(old, draft)
            shutil.rmtree(draft)
    return name


def _pack(git: Git, state: State, after: State, path: str) -> None:
    """All that no remote has. With no remote, all that the branch is about to lose."""
    tips = [trees.commit(git, tree, [state.head]) for tree in {state.staged, state.files}]
    safe = "--remotes" if git.run("for-each-ref", "--count=1", "refs/remotes/") else after.head
    wanted = git.run("rev-list", "--objects", "--missing=allow-any", *tips, "--not", safe, "--")
    wanted += b"".join(
        row.split()[1].encode() + b"\n" for row in listed(git.run("ls-files", "--unmerged", "-z")) if row[:2] != "16"
    )
    with files.atomically(path) as file:
        file.write(git.run("pack-objects", "--quiet", "--stdout", "--window=0", "--compression=1", feed=wanted))


def later_work(checkout: Checkout, saved: Saved) -> Later:
    """What was done here after the move that `saved` was made for. Restoring it takes that away too."""
    git, (_, head, tree) = checkout.git, saved.led_to
    with _beside(checkout, saved) as (now, wanted):
        commits = git.text("rev-list", "--count", "--ignore-missing", now.state.head, "--not", head, saved.state.head)
        differing = {edit.path for edit, _ in between(git, wanted.files, now.state.files)}
        with suppress(GitFailed):  # A tree that no commit holds may have been pruned.
            differing &= {edit.path for edit, _ in between(git, tree, now.state.files)}
    return Later(int(commits), sorted(path for path in differing if not path.startswith(f"{PROOFS}/")))


def _sparing(git: Git, saved: Saved, now: State) -> State:
    """A file that the state left out was there all the same, so it stays, even if it has been added to git since."""
    apart = set(saved.apart)
    added = (edit.path for edit, _ in between(git, saved.state.files, now.files) if edit.old_mode == ABSENT)
    spared = {path for path in added if not apart.isdisjoint((path, *folders_above(path)))}.difference(saved.named)
    return saved.state._replace(files=trees.with_paths(git, saved.state.files, now.files, spared))


@contextmanager
def _beside(checkout: Checkout, saved: Saved) -> Iterator[tuple[Present, State]]:
    """What is there now, and what restoring would put in its place."""
    transition.recover(checkout)
    with open(os.path.join(_home(checkout), saved.name, "objects"), "rb") as pack:
        checkout.git.run("unpack-objects", "-q", feed=pack)
    with present(checkout, set(saved.named), set(saved.apart)) as now:
        yield now, _sparing(checkout.git, saved, now.state)


def restore(checkout: Checkout, saved: Saved, note: Any) -> str:
    """Call it inside `plumbing.alone`. What is there now is saved first, and this gives that state's name."""
    git, folder = checkout.git, os.path.join(_home(checkout), saved.name)
    with _beside(checkout, saved) as (now, wanted):
        name = save(checkout, now, wanted, note)
        if now.resolved:
            transition.replace_index(git, now.resolved)
        transition.move(checkout, now.state, wanted, "git gage undo", originals=os.path.join(folder, "files"))
    if os.path.exists(index := os.path.join(folder, "index")):
        transition.replace_index(git, index)
    return name

"""From a working tree to a change set, without touching its files, index or objects."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Collection, Iterable, Sequence
from typing import IO, NamedTuple

from git_gage.core import limits, manifest, paths, trailer
from git_gage.core.changeset import (
    ABSENT,
    BRANCH_BYTES,
    GITLINK,
    Authorship,
    ChangeSet,
    Edit,
    Link,
    Parent,
    Step,
    base_of,
)
from git_gage.core.objects import Object
from git_gage.core.trailer import PROOFS
from git_gage.store.home.spool import Spool
from git_gage.store.repo.catfile import CatFile
from git_gage.store.repo.checkout import Checkout
from git_gage.store.repo.git import Git, GitFailed
from git_gage.store.repo.worktree import stored_form, uncommitted
from git_gage.store.repo.worktree.plumbing import Difference, differences, on_disk, operation_under_way, scratch_objects
from git_gage.store.repo.worktree.selection import NOT_A_FILE, Selection, folders_above, summarised, why_not_name
from git_gage.store.repo.worktree.uncommitted import Status
from git_gage.store.repo.worktree.unpushed import Unpushed, unpushed


class Captured(NamedTuple):
    changes: ChangeSet  # with no step, if nothing can go
    commits: list[str]  # the sender's id for each committed step
    untracked: list[str]
    left_out: list[tuple[str, str]]  # a path, and why


def capture(
    checkout: Checkout,
    start: str | None,
    spool: Spool,
    selection: Selection,
    items: Collection[str],
    *,
    named: bool,
    thread: Collection[str] = (),
) -> Captured:
    """`items` are the files on disk that travel as items, and so do not also go as untracked files.

    The branch is `named` even where no merge calls for the version of the format that can hold its name.
    `thread` has the ids of the conversation that this answers.
    """
    root, head = checkout.root or "", checkout.git.resolve("HEAD")
    left_out: list[tuple[str, str]] = []
    commits, links = unpushed(checkout, head, start, left_out) if head else Unpushed({}, [])
    status = uncommitted.status(checkout.git)
    if operation_under_way(checkout.git):
        left_out.append(("the merge or rebase under way", "its remaining commits stay; conflict markers go as text"))
    with scratch_objects(checkout) as (git, folder):
        groups = differences(git, list(commits), links)
        links.append(Link((len(commits) - 1,) if commits else (head,) if head else ()))
        committed = {edit.path for group in groups for edit, _ in group}
        touched = committed.union(status.changed)
        unwanted = selection.unwanted(root, touched)  # These stay out of every step.
        proofs = _own_proofs(root, committed, status.changed, thread, commits.values())
        unwanted |= dict.fromkeys(proofs, "")
        wanted = touched - unwanted.keys()
        if len(wanted) > limits.ITEMS:
            selection.check_amount(root, [(name, 0) for name in wanted])
        filtered = stored_form.filters_of(git, wanted)
        runnable = stored_form.set_up(checkout)
        cleaned = {name: each for name, each in filtered.items() if each in runnable}
        sizes, staying = _sift(git, status, wanted, items)
        selection.check_amount(root, [each for each in sizes.items() if cleaned.get(each[0]) != stored_form.LFS])
        deleted = [name for name in status.deleted if name not in staying]
        last, failed = uncommitted.difference(
            git, folder, head, deleted, list(sizes), {name: cleaned[name] for name in sizes.keys() & cleaned.keys()}
        )
        groups.append(last)
        blobs = _contents(
            git, [each for group in _without(groups, links, unwanted) for each in group], spool, selection
        )
        if filtered:
            from git_gage.store.repo.worktree.encryption import Encryption

            fresh = [each for each in last if each.edit.path in sizes]
            encryption = Encryption(git, runnable, base_of(links, len(links) - 1))
            unwanted |= encryption.plaintext([each for group in groups for each in group], fresh, filtered, blobs)

    steps: list[Step] = []
    kept, graph = [], []
    moved: dict[Parent, Parent] = {}  # each step's new number, or what stands in for one that is left out
    remaining = _without(groups, links, unwanted)
    for number, (commit, before, group, link) in enumerate(zip([*commits, ""], groups, remaining, links, strict=True)):
        parents = tuple(filter(lambda each: each != "", dict.fromkeys(moved.get(each, each) for each in link.parents)))
        begins = moved.get(link.start, link.start)
        if group or (commit and (not before or link.parents[1:])):
            moved[number] = len(steps)
            steps.append(Step(commits.get(commit), tuple(_filled(edit, blobs.get(new)) for edit, new in group)))
            graph.append(Link(parents, parents.index(begins) if begins in parents else 0))
            kept += [commit] if commit else []
        elif commit:
            moved[number] = begins
            if not proofs.issuperset(edit.path for edit, _ in before):
                left_out.append((f"commit {commit[:12]}", "all that it changes is left out"))
    changes = ChangeSet(checkout.format, base_of(links, len(links) - 1), tuple(steps))
    if any(link.parents[1:] for link in graph):
        changes = changes._replace(graph=tuple(graph))
    if named or changes.graph:
        changes = changes._replace(branch=paths.to_text(os.fsencode(checkout.git.branch())[:BRANCH_BYTES]))
    left_out += (
        summarised({n: why for n, why in unwanted.items() if n not in proofs} | staying | failed, changes.paths)
        + status.left_out
    )
    pointers = (
        edit.path for edit in changes.edits if edit.sha256 and stored_form.is_lfs_pointer(spool.blobs[edit.sha256])
    )
    left_out += ((path, "Git LFS content; only its pointer travels") for path in dict.fromkeys(pointers))
    going = sizes.keys() - failed.keys() - unwanted.keys()
    return Captured(changes, kept, [name for name in status.untracked if name in going], left_out)


def _own_proofs(
    root: str, committed: set[str], changed: list[str], thread: Collection[str], commits: Iterable[Authorship]
) -> set[str]:
    """Proofs that only wait to be committed, and those of this thread, are no part of the work.

    One that a message names goes all the same, or CI would miss it.
    """
    ids = {
        path: identifier
        for path in committed.union(changed)
        if path.startswith(f"{PROOFS}/") and (identifier := trailer.linked_id(path.removeprefix(f"{PROOFS}/")))
    }
    named = {each for by in commits for each in trailer.context_ids(by.message)} if ids else set()
    waiting = {path for path in ids.keys() - committed if os.path.lexists(os.path.join(root, path))}
    return {path for path, each in ids.items() if each not in named and (each in thread or path in waiting)}


def _filled(edit: Edit, blob: Object | None) -> Edit:
    return edit._replace(size=blob.size, sha256=blob.sha256) if blob else edit


def _sift(git: Git, status: Status, wanted: set[str], items: Collection[str]) -> tuple[dict[str, int], dict[str, str]]:
    """The size of each file to take from the disk, and the reason for each that is not taken."""
    sizes, staying = {}, {}
    untracked = set(status.untracked)
    for name in filter(wanted.__contains__, status.deleted):
        if uncommitted.examine(git, name)[1] == NOT_A_FILE:
            staying[name] = NOT_A_FILE
    for name in filter(wanted.__contains__, status.unstaged):
        size, why = uncommitted.examine(git, name)
        if name in untracked and on_disk(git, name) in items:
            why = "untracked; it goes as an item, and not with the code"
        elif name in untracked:
            why = why or why_not_name(name)
        if why:
            staying[name] = why
        else:
            sizes[name] = size
    return sizes, staying


def _without(groups: list[list[Difference]], links: list[Link], unwanted: Collection[str]) -> list[list[Difference]]:
    """Unwanted paths stay as the base has them, but one is still deleted where a wanted path needs its place."""
    if not unwanted:
        return groups
    result = []
    # For each step, how the base has each unwanted path that was changed on the way to it and is still there.
    states: dict[Parent, dict[str, Edit]] = {}
    last_use = {link.start: number for number, link in enumerate(links)}
    for number, (group, link) in enumerate(zip(groups, links, strict=True)):
        first = states.pop(link.start, {}) if last_use[link.start] == number else dict(states.get(link.start, {}))
        states[number] = first
        kept = [each for each in group if each.edit.path not in unwanted]
        for edit, _ in group:
            if edit.path in unwanted:
                first.setdefault(edit.path, edit)
        added = {edit.path for edit, _ in kept if edit.old_mode == ABSENT}
        folders = {folder for path in added for folder in folders_above(path)}
        for path, edit in first.items() if added else ():
            if edit.old_mode != ABSENT and (path in folders or not added.isdisjoint(folders_above(path))):
                kept.append(Difference(edit._replace(mode=ABSENT), ""))
                first[path] = edit._replace(old_mode=ABSENT)
        result.append(kept)
    return result


def _contents(git: Git, changed: Sequence[Difference], spool: Spool, selection: Selection) -> dict[str, Object]:
    blobs: dict[str, Object] = {}
    if len(changed) > limits.ITEMS:
        selection.check_amount(git.root or "", [(edit.path, 0) for edit, _ in changed])
    with git.start("cat-file", "--batch", stdin=subprocess.PIPE) as process:
        assert process.stdin and process.stdout and process.stderr
        for edit, new in changed:
            if edit.mode == GITLINK:
                blobs[new] = spool.add_bytes(new.encode())
            elif edit.mode != ABSENT and new not in blobs:
                process.stdin.write(f"{new}\n".encode())
                process.stdin.flush()
                answer = process.stdout.readline().split()
                if len(answer) != 3:
                    raise GitFailed("cat-file", process.communicate()[1] or b" ".join(answer))
                if spool.size + int(answer[2]) > limits.INFLATED_BYTES:
                    selection.check_amount(git.root or "", _sizes(git, changed))
                    manifest.check_amount(0, spool.size + int(answer[2]))
                blobs[new] = _take(process.stdout, int(answer[2]), spool)
    return blobs


def _sizes(git: Git, changed: Sequence[Difference]) -> list[tuple[str, int]]:
    stored = [each for each in changed if each.edit.mode not in (ABSENT, GITLINK)]
    with CatFile(git) as objects:
        found = objects.info([new for _, new in stored])
    return [(edit.path, info.size) for (edit, _), info in zip(stored, found, strict=True)]


def _take(stream: IO[bytes], size: int, spool: Spool) -> Object:
    left = size

    def read(most: int) -> bytes:
        nonlocal left
        chunk = stream.read(min(most, left))
        left -= len(chunk)
        return chunk

    blob = spool.add(read)
    if left or stream.read(1) != b"\n":
        raise GitFailed("cat-file", b"its output was cut short")
    return blob

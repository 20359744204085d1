"""What a bundle does, in a grant's terms. Paths are checked as one text, so that many cost little more than one."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from posixpath import commonprefix
from typing import NamedTuple

from git_gage.core import paths
from git_gage.core.changeset import ABSENT, EXECUTABLE, FILE, Edit
from git_gage.core.delegation import terms
from git_gage.core.delegation.faults import fault
from git_gage.core.delegation.terms import READ, REVIEW, WORKING_SCOPES, WRITE, Grant
from git_gage.core.manifest import Manifest
from git_gage.core.trailer import PROOFS

_SCOPE_OF_FILES = {"handoff": WRITE, "share": READ, "question": READ, "review": REVIEW}
_PLAIN_MODES = frozenset(
    ((ABSENT, FILE), (FILE, FILE), (FILE, ABSENT), (EXECUTABLE, EXECUTABLE), (EXECUTABLE, FILE), (EXECUTABLE, ABSENT))
)
_NEW_PROOF = (ABSENT, FILE, PROOFS)
# With the spellings that Windows takes for the same names: short forms, streams, and trailing dots or spaces.
_RESERVED = re.compile(
    r"/(?:[. ]|\.gitmodules|\.gitattributes|\.gage|(?:gitmod|gi7eba|gitatt|gi7d29|gage)~[0-9])[. ]*[/:]"
)


class Action(NamedTuple):
    scopes: tuple[str, ...]  # all that it needs; none for a bundle of words alone
    path: str  # the common ancestor of its paths, or "" if it has none
    unsafe: bool = False

    def under(self, grant: Grant) -> Action:
        """Words alone are covered by any scope that allows work, and lie at the granted path."""
        fallback = next((scope for scope in WORKING_SCOPES if scope in grant.scopes), WRITE)
        return Action(self.scopes or (fallback,), self.path or grant.path, self.unsafe)


def _edits(listing: Manifest) -> list[Edit]:
    """Every step counts, so a rename is a deletion too, and a revert hides nothing."""
    return [edit for step in listing.changes.steps for edit in step.edits] if listing.changes else []


def _files(listing: Manifest) -> list[str]:
    """Prompts and decisions are words, wherever they were kept, unless their name alone would give orders."""
    return [item.path for item in listing.items if item.kind in ("file", "memory") or paths.steers(item.path)]


def action_of(listing: Manifest) -> Action:
    edits, files = _edits(listing), _files(listing)
    needed = [WRITE] if listing.changes else []
    if listing.type == "review" or (files and not listing.changes):
        needed.append(_SCOPE_OF_FILES[listing.type])
    names = {*files, *[edit.path for edit in edits]}
    if _odd_modes(edits) or _odd_names(names) or _case_collides(names):
        return Action(tuple(needed), "", unsafe=True)
    return Action(tuple(needed), _common_ancestor(names))


def _odd_modes(edits: Iterable[Edit]) -> bool:
    return not {(edit.old_mode, edit.mode) for edit in edits} <= _PLAIN_MODES


def _odd_names(names: Collection[str]) -> bool:
    text = f"/{'/'.join(names)}/"
    return "\\" in text or text.encode(errors="replace").decode() != text or bool(_RESERVED.search(paths.fold(text)))


def _with_folders(names: Iterable[str]) -> set[str]:
    found = level = set(names)
    while level := {name.rpartition("/")[0] for name in level} - found:
        found |= level
    return found


def _folded(names: Iterable[str]) -> set[str]:
    return set(paths.fold("\n".join(names)).split("\n"))


def _case_collides(names: Collection[str]) -> bool:
    every = _with_folders(names)
    return len(_folded(every)) < len(every)


def collides_with(names: Iterable[str], existing: Iterable[str]) -> bool:
    """Whether a new file or folder would be taken for an existing one where case is ignored."""
    held = _with_folders(existing) | {""}
    new = _with_folders(names) - held
    return bool(new) and not _folded(new).isdisjoint(_folded(held))


def _common_ancestor(names: Collection[str]) -> str:
    return "/" + commonprefix([name + "/" for name in names]).rpartition("/")[0] if names else ""


def check_covers(grant: Grant, action: Action) -> None:
    needs = action.under(grant)
    if needs.unsafe:
        raise fault("unsafe_change")
    _check_scopes(grant, needs)
    _check_path(grant, needs)


def _check_scopes(grant: Grant, action: Action) -> None:
    if not set(action.scopes) <= set(grant.scopes):
        raise fault("scope_denied")


def _check_path(grant: Grant, action: Action) -> None:
    if not terms.within(action.path, grant.path):
        raise fault("outside_grant")


def check_landing(grant: Grant, names: Iterable[str], *, brings_other_commits: bool) -> None:
    """What a merge into the receiver's own work would really change."""
    if not all(terms.within("/" + name, grant.path) for name in names):
        raise fault("outside_grant")
    if brings_other_commits:
        raise fault("unsafe_change")


def covers_unmerged(grant: Grant, edits: Iterable[Edit]) -> bool:
    """For commits that a change set builds on, such as an earlier round that was pushed with its proof."""
    work = [edit for edit in edits if (edit.old_mode, edit.mode, edit.path.rpartition("/")[0]) != _NEW_PROOF]
    names = {edit.path for edit in work}
    return not (_odd_modes(work) or _odd_names(names)) and all(terms.within("/" + name, grant.path) for name in names)


def culprits(listing: Manifest, grant: Grant, code: str) -> list[str]:
    """The paths behind a refusal, for whoever wrote them."""
    edits = _edits(listing)
    names = sorted({*_files(listing), *(edit.path for edit in edits)})
    if code == "outside_grant":
        return [name for name in names if not terms.within("/" + name, grant.path)]
    spellings: dict[str, list[str]] = {}
    for name in sorted(_with_folders(names)):
        spellings.setdefault(paths.fold(name), []).append(name)
    odd = {edit.path for edit in edits if _odd_modes([edit])} | {name for name in names if _odd_names([name])}
    return sorted(odd.union(*(alike for alike in spellings.values() if len(alike) > 1)))

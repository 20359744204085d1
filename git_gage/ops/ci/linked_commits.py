"""Which handoffs some commits name or add a proof of: a squash may have dropped the line."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from git_gage.core import trailer
from git_gage.core.trailer import PROOFS
from git_gage.store.repo.revisions import Revisions


class Link(NamedTuple):
    id: str
    commit: str
    name: str  # of its proof
    blob: str | None  # None if there is no such proof


def links(revisions: Revisions, *selection: str, merges: bool = False) -> list[Link]:
    """Oldest first. Unless it names one, a merge has only with `merges` what it brings in."""
    git, messages = revisions.git, dict(revisions.messages(*selection))
    rows = [row.split() for row in git.text("rev-list", "--parents", *selection, "--").splitlines()]
    shallow = revisions.is_shallow()  # Where such a clone ends, every proof would look new.
    pairs = "".join(" ".join(row[:2]) + "\n" for row in rows if (merges or not row[2:]) and (row[1:] or not shallow))
    options = ("--stdin", "--root", "-r", "-z", "--no-renames", "--no-abbrev", "--diff-filter=A")
    fields = iter(git.text("diff-tree", *options, "--", PROOFS, feed=pairs.encode()).split("\0"))
    added: dict[str, dict[str, str]] = {}
    commit = ""
    for field in fields:
        if field.startswith(":"):
            added[commit][next(fields).removeprefix(f"{PROOFS}/")] = field.split()[3]
        else:
            added[commit := field] = {}
    found: list[Link] = []
    proved: dict[str, Link] = {}  # Many commits may name one handoff, and each look for its proof starts git.
    for commit, text in messages.items():
        new = trailer.by_id(added.get(commit, ()))
        for identifier in dict.fromkeys((*trailer.context_ids(text), *new)):
            own = [Link(identifier, commit, name, added[commit][name]) for name in new.get(identifier, ())]
            found += own or [(proved.get(identifier) or _named(revisions, identifier, commit))._replace(commit=commit)]
            if found[-1].blob:
                proved[identifier] = found[-1]
    return found


def _named(revisions: Revisions, identifier: str, commit: str) -> Link:
    for place in (commit, None):
        listing = revisions.proofs(place or revisions.resolve("HEAD"))
        for name in trailer.by_id(listing).get(identifier, ()):
            return Link(identifier, commit, name, listing[name])
    return Link(identifier, commit, identifier, None)


def of_file(revisions: Revisions, head: str, path: str, paths_in: Callable[[str], Sequence[str]]) -> list[Link]:
    """Those of the commits and merges that changed a file or a folder, and those whose own code changes it.

    `take` leaves the proof in a later commit than the sender's, so the commits alone would miss much.
    """
    git = revisions.git
    followed = git.text("log", "--follow", "--format=%H", head, "--", path).split()
    # Only main's own merges count: one that brings main into a branch would bring every proof of main.
    main = next(iter(revisions.main_branches()), head)
    merges = git.text("rev-list", "--first-parent", "--merges", main, "--", path).split()
    changing = {*followed, *merges}
    found = [
        each for each in links(revisions, "--first-parent", "--merges", main, merges=True) if each.commit in changing
    ]
    brought = {each.name for each in found}
    return [
        link
        for link in links(revisions, head)
        if link.commit in changing
        or link.name in brought
        or any(path == "." or f"{each}/".startswith(f"{path}/") for each in paths_in(link.id))
    ]

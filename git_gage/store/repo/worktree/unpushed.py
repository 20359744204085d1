"""Which commits are the sender's own, and so travel."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import NamedTuple

from git_gage.core import limits, paths
from git_gage.core.changeset import MOST_PARENTS, Authorship, Link, Parent, base_of
from git_gage.core.errors import Usage, over_limit
from git_gage.store.repo.checkout import Checkout
from git_gage.store.repo.git import Git
from git_gage.store.repo.worktree import remotes

_FORMAT = "%x00%H%x00%P%x00%an <%ae> %ad%x00%cn <%ce> %cd%x00%B%x00"


class Unpushed(NamedTuple):
    commits: dict[str, Authorship]  # parents first
    links: list[Link]


def unpushed(checkout: Checkout, head: str, start: str | None, left_out: list[tuple[str, str]]) -> Unpushed:
    git = checkout.git
    # A shallow clone's oldest commits seem to have no parent, and so to add every file.
    fetched = _lines(checkout.common_dir, "shallow")
    known = None
    if start is not None:
        known = git.resolve(start)
        if known is None:
            raise Usage("bad_base", f"--base {start!r} names no commit here", "`git log --oneline` lists them.")
    else:
        fetched += _last_fetched(checkout) if fetched else ()
    shared = remotes.pushed(checkout)
    walk = ("--topo-order", "--reverse", f"--max-count={limits.STEPS + 1}", "--ignore-missing", "--stdin")
    shown = ("--date=raw", "--encoding=UTF-8", f"--format={_FORMAT}")
    if known:
        # What is pushed and was merged in since stays behind, but not what is pushed on the branch's own line.
        fetched += _merged_in(git, head, known, shared)
    ends = "".join(f"^{commit}\n" for commit in fetched).encode()
    listing = git.run("rev-list", *shown, *walk, head, "--not", *([known] if known else shared), "--", feed=ends)
    fields = paths.to_text(listing).split("\0")
    rows = [fields[first : first + 5] for first in range(1, len(fields), 6)]
    endless = len(rows) > limits.STEPS or any(not row[1] for row in rows)
    if endless and start is None and not fetched and not git.run("rev-list", "--max-count=1", *shared, "--"):
        if fork := _left_main_at(git, head):
            left_out.append((f"commits up to {fork[:12]}", "no remote shows which are unpushed; --base REV sends more"))
            return unpushed(checkout, head, fork, left_out)
        left_out.append(("all commits", "no remote shows which are unpushed; choose a start with --base REV"))
        return Unpushed({}, [])
    if len(rows) > limits.STEPS:
        raise over_limit(f"{limits.STEPS:,} steps in a change set (--base REV starts later)")
    numbers: dict[str, Parent] = {row[0]: number for number, row in enumerate(rows)}
    links: list[Link] = []
    for row in rows:
        parents = tuple(numbers.get(each, each) for each in dict.fromkeys(row[1].split()))
        if len(parents) > MOST_PARENTS:
            raise over_limit(f"{MOST_PARENTS} parents of one merge")
        links.append(Link(parents, _newest(git, [base_of(links, each) for each in parents]) if parents[1:] else 0))
    return Unpushed({row[0]: Authorship(*row[2:]) for row in rows}, links)


def _left_main_at(git: Git, head: str) -> str | None:
    """Where a branch with commits of its own left the main one."""
    main = git.resolve("refs/heads/main") or git.resolve("refs/heads/master")
    fork = git.text("merge-base", head, main, allow=(1,)) if main else ""
    return fork if fork not in ("", head) else None


def _newest(git: Git, bases: list[str]) -> int:
    """A merge is told from the side that has the most of upstream, so that upstream's changes do not travel."""
    best = 0
    for number, base in enumerate(bases):
        if base and base != bases[best] and (not bases[best] or git.is_ancestor(bases[best], base)):
            best = number
    return best


def _merged_in(git: Git, head: str, known: str, shared: list[str]) -> list[str]:
    """The pushed commits that merges after `known` brought in, unless they hold part of the branch's own line."""
    line = [row.split() for row in git.text("rev-list", "--first-parent", "--parents", head, f"^{known}").splitlines()]
    sides = [parent for row in line for parent in row[2:]]
    if not sides:
        return []
    local = git.text("rev-list", "--boundary", *sides, "--not", *shared).split()
    pushed = {each[1:] for each in local if each[0] == "-"} | set(sides).difference(local)
    return [commit for commit in pushed if not git.is_ancestor(line[-1][0], commit)]


def _last_fetched(checkout: Checkout) -> list[str]:
    """A shallow clone tracks one branch, so only FETCH_HEAD shows that a remote has another."""
    # git writes the address without its user and its `.git`.
    urls = tuple(url.rpartition("@")[2].rstrip("/").removesuffix(".git") for url in checkout.values("remote", "url"))
    lines = _lines(checkout.git.git_dir, "FETCH_HEAD")
    return [line.partition("\t")[0] for line in lines if line.endswith(urls)]


def _lines(folder: str, name: str) -> list[str]:
    with suppress(FileNotFoundError), open(os.path.join(folder, name), "rb") as file:
        return os.fsdecode(file.read()).splitlines()
    return []

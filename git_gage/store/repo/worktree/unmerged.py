"""What a commit would bring into the branches that the user merges into."""

from __future__ import annotations

from collections.abc import Iterator

from git_gage.core.changeset import Edit
from git_gage.store.repo.checkout import Checkout
from git_gage.store.repo.worktree import remotes
from git_gage.store.repo.worktree.plumbing import RAW, between, parse_raw


def _targets(checkout: Checkout) -> Iterator[str]:
    """This branch and the main one, here and upstream. A remote that others do not share may be the sender's fork."""
    yield from ("HEAD", "@{upstream}", "refs/heads/main", "refs/heads/master")
    yield from (f"refs/remotes/{at}/{name}" for at in remotes.shared(checkout) for name in ("HEAD", "main", "master"))


def brought_by(checkout: Checkout, commit: str) -> Iterator[list[Edit]]:
    """For each such branch, the edits of every commit that it lacks, and their sum, which shows what a merge hides."""
    git, seen = checkout.git, set()
    for target in filter(None, map(git.resolve, _targets(checkout))):
        if target in seen:
            continue
        seen.add(target)
        if not (lacking := git.run("rev-list", commit, f"^{target}", "--")):
            yield []
        elif forks := git.text("merge-base", "--all", commit, target, allow=(1,)).split():
            groups = parse_raw(git.run("diff-tree", "--stdin", "--root", *RAW, feed=lacking))
            yield [edit for group in (*groups, *(between(git, fork, commit) for fork in forks)) for edit, _ in group]

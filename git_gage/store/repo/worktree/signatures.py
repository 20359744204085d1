"""A commit travels unsigned, and is replayed so. For a user who signs, this gives the branch its signatures back."""

from __future__ import annotations

import re

from git_gage.core import paths
from git_gage.core.changeset import Authorship
from git_gage.core.errors import Unavailable
from git_gage.store.repo.git import Git, GitFailed
from git_gage.store.repo.worktree import rebase, trees
from git_gage.store.repo.worktree.rebase import Commit
from git_gage.store.repo.worktree.replay import Replayed


def kept(git: Git, head: str, tip: str, theirs: Replayed) -> str:
    """`tip` with my own commits where they came back unchanged, and signed wherever a rebase would have signed."""
    if tip == head or git.text("config", "--type=bool", "commit.gpgSign", allow=(1,)) != "true":
        return tip
    leaving = rebase.log(git, head, "--not", tip)
    arriving = rebase.log(git, tip, "--not", head, "--remotes", *theirs.changes.needs)
    try:
        return _remade(git, arriving, leaving, theirs).get(tip, tip)
    except GitFailed as failure:
        if not any(b"\ngpgsig" in git.run("cat-file", "commit", each.id).partition(b"\n\n")[0] for each in leaving):
            return tip
        hint = "Nothing was changed. Run it again where `git commit` can sign, or with `git -c commit.gpgSign=false`."
        message = "git could not sign the commits that replace your signed ones"
        raise Unavailable("cannot_sign", message, hint, failure.detail.unescaped()) from None


def _remade(git: Git, arriving: list[Commit], leaving: list[Commit], theirs: Replayed) -> dict[str, str]:
    """The commits that take the place of those arriving."""
    mine: dict[Authorship, list[Commit]] = {}
    for each in leaving:
        mine.setdefault(each.by, []).append(each)
    travelled, new = set(theirs.commits), dict[str, str]()
    for each in arriving:
        parents = [new.get(parent, parent) for parent in each.parents]
        twins = [twin for twin in mine.get(each.by, ()) if trees.same_work(git, twin.tree, each.tree)]
        if same := [twin for twin in twins if (twin.tree, twin.parents) == (each.tree, parents)]:
            new[each.id] = same[0].id
        elif twins or parents != each.parents or each.id not in travelled:
            new[each.id] = _signed(git, each, parents)
    return new


def _signed(git: Git, commit: Commit, parents: list[str]) -> str:
    name, email, date = re.split(" ?<|> ?", commit.by.author, maxsplit=2)
    git = git.with_env(GIT_AUTHOR_NAME=name, GIT_AUTHOR_EMAIL=email, GIT_AUTHOR_DATE=f"@{date}")
    above = (word for parent in parents for word in ("-p", parent))
    git = git.with_settings("i18n.commitEncoding=UTF-8")
    return git.text("commit-tree", "-S", *above, commit.tree, feed=paths.to_bytes(commit.by.message))

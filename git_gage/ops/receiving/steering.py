"""The files in a handoff's worktree that an agent host would obey at its start, and that are not the user's own."""

from __future__ import annotations

from git_gage.core import paths
from git_gage.ops.receiving.take import Landed
from git_gage.ops.workspace import Workspace
from git_gage.store.home.places import WORKTREE
from git_gage.store.repo.checkout import needs_working_tree
from git_gage.store.repo.worktree import instructions
from git_gage.store.repo.worktree.plumbing import listed

_OWN = ("main-worktree/HEAD", "refs/remotes/origin/HEAD")


def foreign(landed: Landed) -> list[str]:
    """Those that steer by their name, and those that such a file draws in."""
    with Workspace(landed.place.worktree) as ws:
        git = needs_working_tree(ws.checkout).git
        untracked = listed(git.run("ls-files", "--others", "--exclude-standard", "-z"))
        tracked = listed(git.run("ls-files", "-z"))
        changed = landed.changed
        if landed.place.kind == WORKTREE:  # It also holds earlier rounds, and any pushed branch that they build on.
            own = list(filter(None, map(git.resolve, _OWN)))
            shared = own and git.text("merge-base", "HEAD", *own, allow=(1, 128))
            others = listed(git.run("diff-index", "--name-only", "-z", shared)) if shared else tracked
            # `take` itself stages a proof in .gage, which no host reads.
            changed = [*changed, *(path for path in (*others, *untracked) if not path.startswith(".gage/"))]
    drawn_in = instructions.drawn_in(landed.place.worktree, (*tracked, *untracked), changed)
    return [path for path in dict.fromkeys(changed) if paths.steers(path) or path in drawn_in]

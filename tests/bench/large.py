"""Commands on inputs far larger than usual: a long text, a long branch, and many changed files."""

import time

from tests.bench import harness, inputs
from tests.bench.harness import IMPORTS, gage, in_turns, timed, within
from tests.bench.unfinished import APPLY, BESIDE, CAPTURE, large_world
from tests.support.people import git

COMMITS, CHANGED = 200, 5_000
IMPORTING = "importing click, pygit2 and PyNaCl"


def long_text(work):
    (alice, bob), folder = inputs.team(work), inputs.fresh(work)
    inputs.source_text(folder)
    identifier = alice.hand(bob, "--file", folder)
    last = bob.json("open", identifier)["pages"]
    asked = {
        "page 100": ("--page", 100),
        "the last page": ("--page", last),
        "`--json`, which counts pages": ("--json",),
    }
    measures = (lambda flags=flags: gage(bob, "open", identifier, *flags) for flags in asked.values())
    *ours, imports = in_turns(*measures, lambda: timed(IMPORTS), rounds=5)
    for name, seconds in zip(asked, ours, strict=True):
        yield within(f"`open` of a 50 MB text: {name}", IMPORTING, seconds, imports)


def add_commits(repository, count, word):
    script = ["reset refs/heads/main\nfrom refs/heads/main^0\n"]
    for number in range(count):
        text = f"{word} {number}\n"
        script.append(f"commit refs/heads/main\ncommitter a <a@example.invalid> {int(time.time())} +0000\n")
        script.append(f"data {len(text)}\n{text}M 100644 inline src/{number}/{word}.txt\ndata {len(text)}\n{text}\n")
    git(repository, "fast-import", "--quiet", input="".join(script).encode())


def long_branch(work):
    world, worktree = large_world(work, CHANGED), inputs.fresh(work)
    alice, bob = world.team("alice", "bob")
    add_commits(alice.repo, COMMITS, "mine"), alice.git("reset", "--quiet", "--hard")
    bob.run("take", alice.send(bob, "--wip"), "--yes", "--worktree", worktree)
    (worktree / "README.md").write_text("answered\n"), git(worktree, "commit", "--quiet", "--all", "-m", "Answer")
    answer = bob.json("reply", "--wip", "-m", "done", "--yes", cwd=worktree)["id"]
    add_commits(world.origin, 50, "upstream"), alice.git("fetch", "--quiet")
    rebased = timed(["git", "rebase", "--quiet", "origin/main"], alice.repo)
    taken = gage(alice, "take", answer, "--here", "--yes")
    yield within(f"`take --here`: {COMMITS} commits that I have rebased since", "that `git rebase`", taken, rebased)


def many_files(work):
    (alice, bob), patch = large_world(work, 2 * CHANGED).team("alice", "bob"), work / "patch"
    for number in range(CHANGED):
        alice.write(f"src/{number % 500}/{number}.txt", f"file {number}\n" * 39 + "changed\n")
    timed(["sh", "-ec", CAPTURE, "sh", patch], alice.repo)

    def take():
        folder = inputs.fresh(work)
        return gage(bob, "take", alice.send(bob, "--wip", text=folder.name), "--yes", "--worktree", folder)

    def stock():
        return timed(["sh", "-c", APPLY, "sh", patch, inputs.fresh(work)], bob.repo) + timed(IMPORTS)

    yield within(f"`take`: {CHANGED:,} changed files", BESIDE, *in_turns(take, stock, rounds=3))


def rows(work):
    for suite in (long_text, long_branch, many_files):
        yield from suite(work)


if __name__ == "__main__":
    harness.main(rows)

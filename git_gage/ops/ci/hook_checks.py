"""What the commit-msg and pre-push hooks check. With nothing to do, they import next to nothing."""

from __future__ import annotations

import os
import re

from git_gage.core import trailer
from git_gage.core.errors import Refused, Usage
from git_gage.store.repo import hook_git

ALLOW_REMOTE = "gage.allowRemote"
_OUR_REFS = "refs/gage/"
_SCISSORS = " ------------------------ >8 ------------------------"


def _as_committed(draft: str) -> str:
    """git has yet to drop the comments, and the diff that `commit --verbose` puts below the scissors."""
    configured = hook_git.ask("config", "--get-regexp", r"^core\.comment(char|string)$", allow=(1,))
    comment = configured.rpartition("\n")[2].partition(" ")[2]
    above = re.split(rf"(?m)^\S+{_SCISSORS}$", draft, maxsplit=1)[0]
    if hook_git.settings("commit.cleanup")[-1:] in (["verbatim"], ["whitespace"], ["scissors"]):
        return above  # These keep comments.
    mark = "#" if comment in ("", "auto") else comment
    return "\n".join(line for line in above.split("\n") if not line.startswith(mark))


def commit_message(path: str) -> None:
    """Refuse a message whose `Gage-Context` line names a proof that the commit would not hold."""
    with open(path, encoding="utf-8", errors="replace") as file:
        draft = file.read()
    if trailer.KEY.lower() not in draft.lower():
        return
    message = _as_committed(draft)
    for digits in trailer.broken_ids(message):
        raise Refused(
            "bad_trailer",
            f"a {trailer.KEY} line needs all 64 digits of an id, and this one has {len(digits)}",
            f"`git gage link {digits[:16]}` prints the whole line.",
        )
    listing = hook_git.ask("ls-files", "-z", "--", trailer.PROOFS).split("\0")
    held = trailer.by_id(path.removeprefix(f"{trailer.PROOFS}/") for path in listing)
    for identifier in trailer.context_ids(message):
        if identifier not in held:
            raise Refused(
                "no_proof",
                f"the message names the context {identifier[:16]}, but this commit holds no proof of it",
                f"Run `git gage link {identifier[:16]}`, or take the {trailer.KEY} line out.",
            )


def parse_updates(lines: str) -> list[list[str]]:
    """What git tells pre-push: local ref, local id, remote ref and remote id. Deletions are left out."""
    # The local ref is as the user typed it, and so may hold spaces.
    updates = [line.rsplit(" ", 3) for line in lines.split("\n") if line]
    if not all(len(each) == 4 and re.fullmatch("[0-9a-f]+ [0-9a-f]+", f"{each[1]} {each[3]}") for each in updates):
        raise Usage("usage", "pre-push expects the lines that git gives that hook", "See `git help githooks`.")
    return [update for update in updates if update[1].strip("0")]


def from_pre_commit() -> tuple[str, str, list[list[str]]] | None:
    """The pre-commit framework reads git's lines itself, and passes on the first through the environment."""
    names = ("REMOTE_NAME", "REMOTE_URL", "LOCAL_BRANCH", "REMOTE_BRANCH", "TO_REF", "FROM_REF")
    remote, url, local_ref, remote_ref, new, old = (os.environ.get(f"PRE_COMMIT_{name}", "") for name in names)
    if not remote:
        return None
    new = new or hook_git.ask("rev-parse", "--verify", "--end-of-options", local_ref)
    return remote, url, [[local_ref, new, remote_ref, old or "0"]]


def _is_allowed(remote: str, url: str) -> bool:
    return bool({remote, url} & set(hook_git.settings(ALLOW_REMOTE)))


def may_publish_unseen(remote: str, url: str) -> bool:
    """Whether the refs that pre-commit does not pass on could be ours."""
    return bool(hook_git.ask("for-each-ref", "--count=1", _OUR_REFS)) and not _is_allowed(remote, url)


def guard_refs(remote: str, url: str, updates: list[list[str]]) -> None:
    """Stop a push that carries our refs, or that would leave its LFS files behind because of our hook."""
    carried = sum(update[0].startswith(_OUR_REFS) or update[2].startswith(_OUR_REFS) for update in updates)
    if carried and not _is_allowed(remote, url):
        from shlex import quote

        name = quote(remote) if remote != url else "URL"  # A URL may hold a password.
        raise Refused(
            "would_publish",
            f"stopped a push that would publish handoffs, unsealed: it carries {carried:,} of {_OUR_REFS}*",
            f"Push branches and tags only. If this remote is to hold them: git config --add {ALLOW_REMOTE} {name}",
        )
    if updates and hook_git.settings("lfs.repositoryformatversion"):
        from git_gage.ops.ci import released_hooks

        released_hooks.upload_for_lfs(remote, url, updates)


def _brings_context(remote: str, updates: list[list[str]]) -> bool:
    """Whether a commit that the remote lacks names a context or touches a proof."""
    tips = "".join(f"{new}\n^{old}\n" if old.strip("0") else f"{new}\n" for _, new, _, old in updates)
    walk = ("rev-list", "--max-count=1", "--ignore-missing", "--stdin", "--not", f"--remotes={remote}")
    named = ("--regexp-ignore-case", "--fixed-strings", f"--grep={trailer.KEY}")
    return bool(hook_git.ask(*walk, *named, feed=tips) or hook_git.ask(*walk, "--", trailer.PROOFS, feed=tips))


def _base(remote: str, old: str) -> str | None:
    """The remote's default branch, which is where CI will take the policy from. Failing that, the branch as it is."""
    defaults = (f"refs/remotes/{name}/{branch}" for name in (remote, "origin") for branch in ("HEAD", "main", "master"))
    return next((each for each in (*defaults, old) if each.strip("0") and hook_git.has(f"{each}^{{commit}}")), None)


def _branches(updates: list[list[str]]) -> list[list[str]]:
    return [update for update in updates if not update[2].startswith((_OUR_REFS, "refs/tags/", "refs/notes/"))]


def _gated_base(remote: str, old: str) -> str | None:
    """A base with no policy has not opted in."""
    base = _base(remote, old)
    return base if base and hook_git.has(f"{base}:{trailer.POLICY}") else None


def guard_links(remote: str, updates: list[list[str]]) -> None:
    """Stop a push of taken work that has lost its link."""
    if (branches := _branches(updates)) and hook_git.has_taken_work():
        from git_gage.ops.ci import lost_links

        for _, new, _, old in branches:
            if base := _gated_base(remote, old):
                lost_links.check(base, old, new)


def ranges_to_verify(remote: str, updates: list[list[str]]) -> list[tuple[str, str]]:
    """The base and tip of each pushed branch that brings context."""
    branches = _branches(updates)
    if not branches or not _brings_context(remote, branches):
        return []
    ranges = []
    for update in branches:
        if _brings_context(remote, [update]) and (base := _gated_base(remote, update[3])):
            ranges.append((base, update[1]))
    return list(dict.fromkeys(ranges))

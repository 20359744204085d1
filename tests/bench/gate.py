"""`verify` over 1,000 linked commits, beside stock git checking one signature of each."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

from git_gage.core import objects, policy_text, sshsig, trailer
from git_gage.core.policy import Member, Require
from git_gage.core.secret_key import SecretKey
from git_gage.store.repo.repository import Repository
from tests.bench import harness
from tests.ci.support import ANN, ANN_AND_BEN, POLICY, accepted, built, signed
from tests.support.people import git

COMMITS, KEYS = 1000, 300


def _commit(branch: str, message: str, path: str, content: bytes, start: str = "") -> bytes:
    head = f"commit refs/heads/{branch}\ncommitter B <b@example.invalid> 1000 +0000\ndata {len(message)}\n{message}\n"
    return f"{head}{start}M 100644 inline {path}\ndata {len(content)}\n".encode() + content + b"\n"


def _prepare(repo: Path, policy: bytes) -> list[str]:
    """A branch in which every commit links a bundle of its own. Gives the bundles' commits."""
    git(repo.parent, "init", "--quiet", "--initial-branch=main", repo)
    stream, bundles = [_commit("main", "Add the policy", POLICY, policy)], []
    for number in range(COMMITS):
        acceptance = accepted(built(content=b"%d" % number))
        message, path = trailer.appended("Do the work", acceptance.id), trailer.proof_path(acceptance.id)
        stream.append(_commit("work", message, path, signed(acceptance), "" if number else "from refs/heads/main\n"))
        bundles.append(objects.of(objects.COMMIT, acceptance.hops[0].commit.raw))
    git(repo, "fast-import", "--quiet", input=b"".join(stream))
    Repository(str(repo / ".git")).add([], bundles)
    signers = repo / ".git" / "signers"
    signers.write_text(f"ann {sshsig.openssh_key(ANN.public)}\n")
    git(repo, "config", "gpg.ssh.allowedSignersFile", signers)
    return [bundle.oid.hex() for bundle in bundles]


def rows(work: Path) -> Iterator[tuple[str, str, str, str, bool]]:
    others = [Member(f"person {n}", SecretKey(n.to_bytes(32, "little")).public) for n in range(1, KEYS - 1)]
    large = policy_text.with_require(policy_text.with_changes(ANN_AND_BEN, others, {}), Require(("*",), (), True))
    yield _row(work / "small", ANN_AND_BEN, f"`verify` of {COMMITS:,} linked commits")
    yield _row(work / "large", large, f"… with a policy of {KEYS} keys that requires links")
    yield _why(work / "small")


def _why(repo: Path) -> tuple[str, str, str, str, bool]:
    """A handoff's later commits name it, and add no proof."""
    named = git(repo, "ls-tree", "--name-only", f"work:{trailer.PROOFS}").split()[:200]
    later = (_commit("more", trailer.appended("Go on", each), "file", each.encode()) for each in named)
    git(repo, "fast-import", "--quiet", input=b"reset refs/heads/more\nfrom refs/heads/work\n" + b"".join(later))
    measures = (lambda tip=tip: harness.timed([harness.GAGE, "why", f"main..{tip}"], repo) for tip in ("more", "work"))
    times = harness.in_turns(*measures, rounds=3)
    return harness.within(f"`why` on {COMMITS:,} links, 200 of them named again", "with none named again", *times, 1.2)


def _row(repo: Path, policy: bytes, title: str) -> tuple[str, str, str, str, bool]:
    commits = _prepare(repo, policy)
    verify = [harness.GAGE, "verify", "main..work", "--require"]
    assert f"passed: {COMMITS:,} handoffs".encode() in subprocess.check_output(verify, cwd=repo)
    loop = ["sh", "-ec", 'for commit; do git verify-commit "$commit"; done', "sh"]
    # The loop runs once in all, a tenth at a time, so that both sides meet the same noise.
    parts = [commits[start::10] for start in range(10)]
    ours, tenth = harness.in_turns(
        lambda: harness.timed(verify, repo), lambda: harness.timed([*loop, *parts.pop()], repo), rounds=len(parts)
    )
    return harness.faster(title, "a loop of `git verify-commit`", ours, tenth * 10, 40)


if __name__ == "__main__":
    harness.main(rows)

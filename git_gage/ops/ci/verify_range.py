"""The gate on a range of commits: each proof that they name, add, edit or delete."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from git_gage.core import trailer
from git_gage.core.ci import proof
from git_gage.core.ci.proof import Proof
from git_gage.core.errors import Refused, Unavailable
from git_gage.core.lazy import lazy
from git_gage.core.trailer import PROOFS, by_id
from git_gage.ops.ci.change import Change
from git_gage.ops.ci.gates import gate_for
from git_gage.ops.ci.processes import in_processes
from git_gage.ops.ci.ranges import Range
from git_gage.ops.ci.report import Report, Result, passed
from git_gage.store.repo.revisions import Revisions

_LINK = "Run `git gage link ID --amend` for the handoff behind this change."
_AGAIN = f"{_LINK} If that is this handoff once more, its receiver adds --again."
_RESTORE = f"A merged proof goes only in a whole revert of its change. Run `git checkout BASE -- {PROOFS}`, and commit."


def read_proof(raw: bytes | None, name: str) -> Proof:
    if raw is None:
        raise proof.damaged(f"it is not a plain file of at most {proof.MAX_BYTES:,} bytes")
    return proof.read(raw, name)


def missing_proof() -> Refused:
    hint = "Have its receiver run `git gage link ID` and commit the file, or take the line out."
    return Refused("missing_proof", f"a commit names it, but {PROOFS}/ holds no proof of it", hint)


def verify(revisions: Revisions, wanted: Range, *, require: bool) -> Report:
    if revisions.is_shallow():
        hint = "Run `git fetch --unshallow`, or check out with full history (fetch-depth: 0, GIT_DEPTH: 0)."
        raise Unavailable("shallow", "this clone is shallow, so commits may be missing from the range", hint)
    change = _Checked(revisions, wanted, allow_reverts=not require)
    if change.bases and change.touched and (require or change.gate.policy.require):
        revisions.begin_dropped_proofs(*change.bases)
    found = list(change.results())
    if not any(each.failure for each in found) and (lack := _lack(change, found, require)):
        old = Refused("old_link", "its proof was merged before, and this change adds none of its own", _AGAIN)
        blamed = old if lack.code == "no_link" else lack
        found = [each._replace(failure=blamed) for each in found] or [Result(None, lack)]
    return Report(found, wanted.policy_from)


def _lack(change: _Checked, found: list[Result], require: bool) -> Refused | None:
    """Why the change lacks the link that `--require` or the policy asks of it."""
    rule = change.gate.policy.require if change.bases else None
    if not (require or rule):
        return None
    added = change.own_proofs()
    own = [each for each in found if each.file in added]
    if require and not own:
        return Refused("no_link", "this change adds no proof of its context", _LINK)
    if not rule or any(each.from_another or not rule.from_another for each in own):
        return None
    from git_gage.ops.ci.requirement import needing_a_link

    paths = needing_a_link(change.revisions, rule, change.bases[0], change.forks, change.head)
    if not paths:
        return None
    shown = paths[0] + (f" and {len(paths) - 1:,} more" if paths[1:] else "")
    if own:
        hint = "Link a handoff that someone else wrote, such as their answer to yours."
        return Refused("own_link", "the policy wants a handoff from another person than its receiver for", hint, shown)
    return Refused("no_link", "this change adds no proof, and the policy wants one for", _LINK, shown)


class _Checked(Change):
    def __init__(self, revisions: Revisions, wanted: Range, *, allow_reverts: bool) -> None:
        super().__init__(revisions, wanted)
        self.allow_reverts = allow_reverts
        revisions.fetch_at_once(self.needed_blobs())
        policy = revisions.policy(wanted.policy_from)
        self.gate = gate_for(policy, revisions.checkout, self.protected, self.head, *self.bases)
        if revisions.policy_blob(self.head) != revisions.policy_blob(self.protected):
            with suppress(Unavailable):
                self.gate = self.gate._replace(proposed=revisions.policy(wanted.head))

    def results(self) -> Iterator[Result]:
        for commit in self.said.garbled:
            reason = f"a {trailer.KEY} line does not hold a full id of 64 digits"
            hint = "Reword that commit with the line that `git gage link ID` prints."
            yield Result(None, Refused("bad_trailer", reason, hint), commit=commit)
        for name in self.touched:
            if name in self.after and not trailer.linked_id(name):
                shown = name if re.fullmatch(r"[\w.-]{1,90}", name, re.ASCII) else "something"
                reason = f"{PROOFS}/ holds {shown} under a name that is no handoff's id"
                yield Result(None, Refused("stray_file", reason, "Keep only proofs in that folder."))
        if self._drops_a_revocation():
            hint = "A revocation is for good. Run `git checkout BASE -- .gage/revocations`, and commit."
            yield Result(None, Refused("revocation_removed", "this change deletes or edits a revocation list", hint))
        touched = set(self.touched)
        faults = {name: fault for name in self.names if name in touched and (fault := self._tampering(name))}
        faults |= {name: missing_proof() for name in self.names if name not in self.blobs}
        reverted = self._reverted(faults) if faults and self.allow_reverts else set()
        jobs = [(name, self.blobs[name]) for name in self.names if name not in faults]
        outcomes = iter(in_processes(partial(self._check_all, self.revisions.proofs_read_ahead()), jobs))
        for name in self.names:
            if name in faults and name not in reverted:
                yield self._failed(name, faults[name])
            elif name not in faults:
                yield next(outcomes)

    def _reverted(self, faults: dict[str, Refused]) -> set[str]:
        """The proofs that went with their work, as `git revert` takes them. History keeps them."""
        from git_gage.ops.ci.reverts import Reverts

        revisions, found = self.revisions, set()
        removed = [name for name, fault in faults.items() if fault.code == "proof_removed"]
        if removed and len(self.forks) == 1:
            reverts = Reverts(revisions, self.bases[0], self.forks[0], self.head)
            if all(reverts.explain({trailer.proof_path(name)}) for name in removed):
                found.update(removed)
        missing = [name for name in faults if name not in self.blobs]
        dropped = by_id(revisions.dropped_proofs(self.head)) if missing else {}
        for name in filter(dropped.__contains__, missing):  # The range holds both the work and its revert.
            path = trailer.proof_path(dropped[name][0])
            last = revisions.git.text(
                "rev-list", "--max-count=1", "--full-history", "--no-merges", self.head, "--", path
            )
            parents = revisions.parents(last) if last else []
            if parents and Reverts(revisions, parents[0], parents[0], last).explain({path}):
                found.add(name)
        return found

    def _drops_a_revocation(self) -> bool:
        if not self.gate.policy.delegation:
            return False
        from git_gage.store.repo import revocation_files

        return any(revocation_files.dropped(self.revisions, fork, self.head) for fork in self.forks)

    def _tampering(self, name: str) -> Refused | None:
        if name not in self.merged:
            return None if name in self.after else missing_proof()
        if name not in self.after:
            return Refused("proof_removed", "this change deletes its proof, which was merged before", _RESTORE)
        if self.merged[name] == self.after[name]:
            return None
        old, new = self.revisions.proof_files([self.merged[name], self.after[name]], proof.MAX_BYTES)
        if old and new and proof.plain(old) == proof.plain(new):
            return None
        return Refused("proof_changed", "this change edits its proof, which was merged before", _RESTORE)

    def _check_all(self, early: dict[str, bytes], jobs: list[tuple[str, str]]) -> list[Result]:
        with Revisions(self.revisions.checkout) as own:  # Processes cannot share one pipe to git.
            files = own.proof_files([blob for _, blob in jobs if blob not in early], proof.MAX_BYTES)
            return [self._check(name, early[blob] if blob in early else next(files)) for name, blob in jobs]

    def _check(self, name: str, raw: bytes | None) -> Result:
        try:
            found = read_proof(raw, name)
            self.gate.check_proof(found, merged=name in self.merged)
        except Refused as refusal:
            return self._failed(name, refusal)
        result = passed(self.gate, found.acceptance, commit=self.said.ids.get(found.acceptance.id), file=name)
        return result._replace(again=True) if name not in self.before and result.id in self._linked_before else result

    @lazy
    def _linked_before(self) -> set[str]:
        return set(by_id(self.before))

    def _failed(self, name: str, refusal: Refused) -> Result:
        identifier = trailer.linked_id(name)
        return Result(identifier, refusal, commit=self.said.ids.get(identifier or ""), file=name)

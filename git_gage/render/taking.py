"""What `take` is about to do, and what it has done. A sender's paths are only counted here."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from git_gage.core.ids import short
from git_gage.ops import names
from git_gage.ops.receiving.take import Landed, Offer, Taken
from git_gage.render import text

if TYPE_CHECKING:
    from git_gage.store.repo.worktree.saved import Later


def publicity(offer: Offer) -> str:
    """Only a proof under a grant holds a sender's words, so a yes to `take` must be a yes to that."""
    said = "Its proof puts its subject, paths and commit messages in your next commit."
    return said if offer.found.assessment.record.delegated and (offer.found.has_code or offer.may_link) else ""


def destination(offer: Offer) -> str:
    if offer.may_link:
        return "It holds no code. If the policy passes it, its proof is staged for your next commit."
    if not offer.found.has_code:
        return "It holds no code, so your files are not touched."
    if offer.here:
        return "Its code is merged into this branch and these files. They are saved first."
    if offer.into:
        return f"Its code is merged into {offer.into.worktree}, which is saved first."
    return f"Its code goes on a new branch, in {offer.folder or 'a new worktree beside this one'}."


def outcome(landed: Landed) -> Iterator[str]:
    place, merged = landed.place, landed.merged
    where = f"on {place.branch or 'a detached HEAD'} in {place.worktree}"
    if landed.deleted:
        yield f"{landed.deleted.worktree} is gone. What was committed there stays on {landed.deleted.branch}."
    if landed.new:
        yield f"Its code is {where}"
    elif not (merged and merged.saved):
        yield f"Nothing changed: its code is already {where}"
    else:
        yield f"Its code is merged {where}"
        if split := merged.history.split:
            yield f"{text.count(split, 'commit')} did not replay whole. The rest is in the files, uncommitted."
        if kept := merged.history.kept_pushed:
            yield f"They dropped or rewrote {text.count(kept, 'commit')} that you have pushed, which the branch keeps."
            yield "Their change to that work is in the files. `git status` shows it."
        if merged.unstaged:
            yield f"What you had staged of {text.count(merged.unstaged, 'file')} conflicts, so it is unstaged."
        yield f"To put back what was there, run: {names.command('undo', merged.saved)}"
        if merged.conflicts:
            yield f"Conflicts are left in {text.count(len(merged.conflicts), 'file')}. Resolve and `git add` them."


def later_work(later: Later) -> str:
    commits = text.count(later.commits, "commit") if later.commits else ""
    edits = f"changes to {text.count(len(later.paths), 'file')}" if later.paths else ""
    return f"This also undoes what was done since: {' and '.join(filter(None, (commits, edits)))}. It is saved first."


def proof(taken: Taken) -> Iterator[str]:
    staged, drop = taken.proof, names.command("link", short(taken.opened.assessment.record.id), "--drop")
    if staged and staged.obstacle:
        yield f"No proof is staged for CI: {staged.obstacle.message}. {staged.obstacle.hint}"
    elif staged:
        yield f"Its proof is staged in {staged.worktree}, for your next commit to carry. To take it out: {drop}"
        if staged.too_own:
            yield "You wrote it yourself, so it does not count where the policy wants a link from another person."
        if staged.under_grant:
            yield "It came under a grant, so its proof shows its subject, paths and commit messages."

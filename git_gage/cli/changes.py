"""diff and apply."""

from __future__ import annotations

import click

from git_gage.cli import base
from git_gage.cli.read import flag_steering, flag_unfiltered, hop_option, page_option, show
from git_gage.core.errors import Usage
from git_gage.core.ids import short
from git_gage.ops import names
from git_gage.ops.reading import changes
from git_gage.ops.trust import places
from git_gage.render import text


@click.command()
@click.argument("identifier", metavar="[ID]", required=False)
@click.option("--all", "everything", is_flag=True, help="For a reply: all of its code, not just what it changed.")
@click.option("--stat", is_flag=True, help="Count the changed lines of each file, in place of the patches.")
@base.options(page_option, hop_option, base.json_option)
def diff(
    identifier: str | None, everything: bool, stat: bool, page: int | None, hop: int | None, as_json: bool
) -> None:
    """Show the unfinished code in a handoff that you accepted or sent, step by step, inside the frame.

    For a reply, it shows what changed since you sent it. Where you took a handoff, ID can be left out.
    """
    from git_gage.ops.reading import since
    from git_gage.render import diffs

    ws = base.workspace()
    view = since.view(ws, places.or_current(ws, identifier), hop, everything=everything)
    flags = " --all" * everything + " --stat" * stat + (f" --hop {hop}" if hop else "")
    more = f"git gage diff {short(view.diff.opened.assessment.record.id)}{flags} --page"
    show(
        as_json, diffs.framed(view, "--all", stat=stat), page, more, is_diff=True, since=view.since and view.since.sent
    )


@click.command()
@click.argument("identifier", metavar="ID")
@click.option("--worktree", "folder", type=click.Path(), metavar="DIR", help="Where. The default is beside this one.")
@click.option("--branch", metavar="NAME", help="The new branch. The default is gage/<id>.")
@click.option("--here", is_flag=True, help="Merge it onto the current branch instead, which must be clean.")
@base.options(hop_option, base.json_option)
def apply(identifier: str, folder: str | None, branch: str | None, here: bool, hop: int | None, as_json: bool) -> None:
    """Recreate a handoff's commits on a new branch in a new worktree, with the uncommitted part uncommitted.

    It runs no hook, and leaves the current tree alone.
    """
    if here and (folder or branch):
        raise Usage("usage", "--here makes no worktree and no branch", "Leave out --here, or the other flags.")
    ws = base.workspace()
    done = (
        changes.apply_here(ws, identifier, hop)
        if here
        else changes.apply(ws, identifier, folder=folder, branch=branch, hop=hop)
    )
    unfiltered = sorted(done.outcome.unfiltered.items())
    value = {
        "id": done.assessment.record.id,
        "worktree": text.exact_path(done.worktree),
        "branch": done.branch,
        "changed": done.changed,
        "commits": done.outcome.commits,
        "skipped": done.skipped,
        "uncommitted": done.outcome.uncommitted,
        "interrupted": done.interrupted,
        "unfiltered": [{"path": path, "filter": name} for path, name in unfiltered],
        "flagged": done.steering,
    }
    base.result(as_json, value, *_what_was_done(done))
    flag_unfiltered(done.outcome.unfiltered)
    flag_steering(done.steering)
    if done.link_command:
        base.note(f"No proof is staged for CI. Before you commit there, run: {done.link_command}")
    if not here:
        base.note(f"To carry on, run: cd {names.quoted(done.worktree)}")


def _what_was_done(done: changes.Applied) -> list[str]:
    commits, uncommitted, _ = done.outcome
    where = f"on {done.branch or 'the current branch'} in {done.worktree}"
    earlier = [f"an earlier apply was cut short, and is now {done.interrupted}"] if done.interrupted else []
    if not (commits or uncommitted or done.branch):
        return [*earlier, f"{'' if done.changed else 'nothing changed: '}all of it is already {where}"]
    rows = [*earlier, f"applied {text.count(commits, 'commit')}{' and uncommitted changes' * uncommitted} {where}"]
    if done.skipped:
        rows.append(f"skipped {text.count(done.skipped, 'commit')} that the branch already has")
    if done.changes.steps[-1].commit is None and not uncommitted:
        rows.append("skipped the uncommitted changes, which the branch already has")
    return rows

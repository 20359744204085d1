"""status and close."""

from __future__ import annotations

import sys

import click

from git_gage.cli import base, people
from git_gage.core.errors import Refused
from git_gage.core.ids import short
from git_gage.ops import names
from git_gage.ops.receiving import collect


@click.command()
@click.option("--all", "everything", is_flag=True, help="Every row, instead of the newest of each list.")
@base.json_option
def status(everything: bool, as_json: bool) -> None:
    """Show what waits for you, what you wait for, what you are working on, drafts, and whatever is stuck.

    It covers all of your repositories. It first collects mail, for two seconds at most, and works offline.
    """
    from git_gage.ops.reading import overview
    from git_gage.render import status as showing

    ws = base.workspace()
    most = sys.maxsize if everything else overview.MOST_ROWS if as_json else showing.SCREEN_ROWS
    found = overview.of(ws, collect.briefly(ws), most)
    people.report_collected(ws)
    if as_json:
        base.say_json(showing.to_json(*found))
    else:
        base.say(showing.screen(*found, ws.now, most, "git gage status --all") or showing.NOTHING)


@click.command()
@click.argument("identifier", metavar="[ID]", required=False)
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@base.json_option
def close(identifier: str | None, yes: bool, as_json: bool) -> None:
    """End the thread of ID for everyone in it. If you began it, that withdraws your request.

    Its worktree and branch are removed only if they hold nothing unsent or unmerged. In that worktree, no ID is needed.
    """
    from git_gage.ops.receiving import close as closing
    from git_gage.render import closing as wording

    ws = base.workspace()
    collect.briefly(ws)
    people.report_collected(ws)
    plan = closing.plan(ws, identifier)
    name = short(plan.named.record.id)
    if not yes and base.at_terminal():
        base.note(*wording.intent(plan))
    if not base.approved(yes, f"Close {name}?"):
        raise Refused(
            "not_approved", "nothing was closed", f"To close it, run: {names.command('close', name, '--yes')}"
        )
    done = closing.close(ws, plan)
    base.result(as_json, wording.to_json(plan, done), *wording.outcome(plan, done))
    for remark in wording.remarks(plan, done):
        base.note(remark)
    for place in done.removed:
        if f"{ws.cwd}/".startswith(f"{place.worktree}/"):
            base.note(f"This folder is gone. Run: cd {names.quoted(place.repository.removesuffix('/.git'))}")

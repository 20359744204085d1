"""What the commands on people share: collecting statements first, and asking about a removal."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from git_gage.cli import base
from git_gage.core.errors import Refused, Usage
from git_gage.ops import names
from git_gage.ops.receiving import collect as collecting
from git_gage.ops.workspace import Workspace

if TYPE_CHECKING:
    from git_gage.ops.people.removing import Removal
    from git_gage.ops.receiving.intake import Report

removal_options = base.options(
    click.option("--compromised", is_flag=True, help="Withhold its earlier mail too, and undo what it vouched for."),
    click.option(
        "--since",
        metavar="WHEN",
        help="With --compromised: keep what arrived here before this, such as 3d or 2027-01-31.",
    ),
    click.option("--yes", "-y", is_flag=True, help="Sign and deliver without asking."),
    base.json_option,
)


def report(came: Report) -> None:
    """Its notices and refusals."""
    for notice in came.notices:
        base.note(f"Notice: {notice.effect.summary}. {notice.effect.next_step}".strip())
    for source, error, kept in came.refused:
        base.report(error, f"refused, from {source}")
        if kept:
            base.note(f"It is set aside. To try it again: {names.command('receive', kept)}")


def report_collected(ws: Workspace) -> None:
    if came := collecting.news(ws):
        report(came)


def collect(ws: Workspace, wait: float = 0) -> None:
    if collecting.collect(ws, wait):
        report_collected(ws)


def current_workspace() -> Workspace:
    """With any statements that were waiting."""
    ws = base.workspace()
    collect(ws)
    return ws


def approved_removal(
    ws: Workspace, plan: Callable[[int | None], Removal], since: str | None, *, yes: bool, as_json: bool
) -> tuple[Removal, dict[str, Any]]:
    """Show what it keeps and undoes, and get a yes. Gives it with its JSON."""
    from git_gage.core import durations
    from git_gage.render import removals

    removal = plan(durations.moment(since, ws.now) if since is not None else None)
    if since is not None and not removal.compromised:
        raise Usage("usage", "--since goes with --compromised", "A plain removal keeps all that is known.")
    if removal.falls and since is None and not yes and base.at_terminal():
        question = "Since when may it have been in the wrong hands? Such as 3d; Enter if you do not know"
        if answer := click.prompt(question, default="", show_default=False, err=True).strip():
            removal = plan(durations.moment(answer, ws.now))
    (base.note if as_json else base.say)(base.prose(removals.describe(ws, removal)))
    if not base.approved(yes, f"Remove {removal.name}?"):
        raise Refused("not_approved", "nothing was signed", "To sign and deliver it, run it again with --yes.")
    return removal, removals.to_json(ws, removal)

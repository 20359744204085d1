"""waivers."""

from __future__ import annotations

import click

from git_gage.cli import base
from git_gage.ops.sending import waivers as kept
from git_gage.render import text


@click.command()
@click.option("--forget", "marks", multiple=True, metavar="MARK", help="Have this finding stop a send again. Repeats.")
@click.option("--forget-all", is_flag=True, help="Forget every waiver.")
@base.json_option
def waivers(marks: tuple[str, ...], forget_all: bool, as_json: bool) -> None:
    """List the findings of the secret scan that you have waived with --allow-secret MARK, or forget some."""
    ws = base.workspace()
    found, forgetting = kept.listed(ws), bool(marks or forget_all)
    if forgetting:
        found = kept.forget(ws, [*marks, *(each.mark for each in found if forget_all)])
    rows = [(each.mark, text.date(each.time), each.rule, each.place, each.repository) for each in found]
    value = {"forgotten" if forgetting else "waivers": [each._asdict() for each in found]}
    base.result(as_json, value, text.table(rows, ("MARK", "SINCE", "WHAT", "WHERE", "REPOSITORY")) if rows else "")
    if forgetting:
        base.note(f"Forgot {text.count(len(found), 'waiver')}.")
    elif not found:
        base.note("No waiver is remembered.")

"""link and why."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from git_gage.cli import base
from git_gage.core import trailer
from git_gage.core.ids import short
from git_gage.render import text

if TYPE_CHECKING:
    from git_gage.ops.ci.why import Handoff


@click.command()
@click.argument("identifier", metavar="[ID]", required=False)
@click.option("--amend", is_flag=True, help="Add the proof and its line to HEAD, and nothing else that is staged.")
@click.option("--again", is_flag=True, help="Sign a further link, for a second change. Implied once main has one.")
@click.option("--drop", is_flag=True, help="Unstage its proof, and let its work be pushed without one.")
@base.json_option
def link(identifier: str | None, amend: bool, again: bool, drop: bool, as_json: bool) -> None:
    """Stage the proof of an accepted handoff, and print the line that names it in a commit message.

    The proof shows who sent it and who accepted it. It holds no subject, path or content, except that
    under a grant it holds the subject, the paths and the commit messages, so that CI can check them.
    Where you took a handoff, ID can be left out.
    """
    from git_gage.ops.ci import link as linking
    from git_gage.ops.trust import places

    if drop and (amend or again):
        raise click.UsageError("--drop goes with neither --amend nor --again")
    ws = base.workspace()
    identifier = places.or_current(ws, identifier)
    if drop:
        identifier, paths = linking.drop(ws, identifier)
        base.result(as_json, {"id": identifier, "dropped": paths}, *(f"removed {path}" for path in paths))
        base.note("A push no longer needs its proof. One that is committed stays, and CI still goes by the policy.")
        return
    linked = linking.link(ws, identifier, amend=amend, again=again)
    line = trailer.line(linked.id)
    warning = linked.warning and text.error_json(linked.warning)
    value = {"id": linked.id, "proof": linked.path, "trailer": line, "commit": linked.commit, "warning": warning}
    base.result(as_json, value, line)
    if linked.commit:
        base.note(f"HEAD, now {linked.commit[:12]}, holds the proof and this line.")
    else:
        base.note("The proof is staged. Commit it with:", f"  git commit --trailer '{line}'")
    if linked.again:
        base.note("A merged change is linked to this handoff already. CI tells reviewers so.")
    if linked.on_a_merge:
        again_later = f"git gage link {short(linked.id)} --amend"
        base.note(f"HEAD is a merge, which a rebase drops along with the proof. After a rebase, run: {again_later}")
    if linked.under_grant:
        base.note("It was sent under a grant, so its proof shows its subject, paths and commit messages.")
    if linked.pushed:
        undo = f"git reset --soft {linked.pushed[:12]}"
        base.note(f"The commit that it replaces was pushed already. If others build on it, undo this with: {undo}")
    if linked.warning:
        base.report(linked.warning, "CI will fail this")


def _described(handoff: Handoff, several: bool) -> str:
    from git_gage.render.gate import route

    lines = [short(handoff.id) + (f" in commit {handoff.commit[:12]}" if several else "")]
    if handoff.receiver and handoff.accepted_at is not None:
        way = route(list(map(text.capped, handoff.signers)), text.capped(handoff.receiver))
        lines[0] += f" {way} on {text.date(handoff.accepted_at)}"
    if handoff.subject:
        lines.append(f"subject: {text.capped(handoff.subject)}")
    if handoff.failure:
        lines.append(f"NOT VERIFIED: {text.cause(handoff.failure)} [{handoff.failure.code}]")
    lines.append(
        f"{'to read it' if handoff.held else 'its receiver can forward it, or read it with'}: {handoff.command}"
    )
    return text.joined("\n  ", lines)


@click.command()
@click.argument("revision", metavar="[REV|RANGE|FILE]", default="HEAD")
@base.json_option
def why(revision: str, as_json: bool) -> None:
    """Show which handoffs stand behind a commit (HEAD by default), a range or a file, and how to open each.

    For a file that has the name of a branch, write ./FILE.
    """
    from git_gage.ops.ci import why as asking

    commit, several, handoffs = asking.why(base.workspace(), revision)
    rows = [
        {
            "id": each.id,
            "commit": each.commit,
            "ok": not each.failure,
            "code": each.failure.code if each.failure else "ok",
            "signers": each.signers,
            "receiver": each.receiver and each.receiver,
            "accepted_at": each.accepted_at,
            "subject": each.subject and text.capped(each.subject),
            "held": each.held,
            "open": each.command,
        }
        for each in handoffs
    ]
    base.result(
        as_json,
        {"commit": commit, "handoffs": rows},
        base.prose(text.joined("\n", (_described(each, several) for each in handoffs)), 4),
    )
    if not handoffs:
        base.note(f"No handoff is linked to {revision}." if several else f"Commit {commit[:12]} names no handoff.")

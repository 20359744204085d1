"""journal, checkpoint and evidence."""

from __future__ import annotations

import click

from git_gage.cli import base
from git_gage.core.errors import Refused, Usage
from git_gage.core.ids import short
from git_gage.ops import names
from git_gage.ops.delegation import checkpoints
from git_gage.ops.trust.parties import Party
from git_gage.render import evidence as shown
from git_gage.render import parties, text

_kept_option = click.option(
    "--checkpoint",
    "kept",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False),
    metavar="FILE",
    help="Checkpoints that the other party kept, from `checkpoint --from`. Repeats.",
)


@click.group(invoke_without_command=True)
@click.option("--limit", "-n", type=click.IntRange(1), metavar="N", help="Only the latest N entries.")
@base.json_option
@click.pass_context
def journal(context: click.Context, limit: int | None, as_json: bool) -> None:
    """Show what was sent, received, accepted, rejected, confirmed, granted and revoked here."""
    context.obj = as_json
    if context.invoked_subcommand is None:
        entries = checkpoints.entries(base.workspace(), limit)
        base.result(as_json, shown.journal_json(entries), shown.journal(entries))


@journal.command("verify")
@base.options(_kept_option, base.json_option)
@click.pass_obj
def _verify_journal(outer_json: bool, kept: tuple[str, ...], as_json: bool) -> None:
    """Check each link of the journal and of the receipts, and both against your checkpoints."""
    ws = base.workspace()
    found = checkpoints.verify(ws, checkpoints.from_files(ws, kept))
    counts = f"{text.count(found.entries, 'entry', 'entries')} and {text.count(found.receipts, 'receipt')}"
    summary = f"{counts} check, against {text.count(found.checkpoints, 'checkpoint')}; head {short(found.head)}"
    base.result(as_json or outer_json, {"ok": True, **found._asdict()}, summary)


@click.command()
@click.option("--to", multiple=True, metavar="NAME", help="Also send it to this contact, who keeps it. Repeats.")
@click.option("--from", "source", metavar="NAME", help="Sign nothing; print those that this contact has sent.")
@click.option("--yes", "-y", is_flag=True, help="Deliver without asking.")
@base.json_option
def checkpoint(to: tuple[str, ...], source: str | None, yes: bool, as_json: bool) -> None:
    """Sign the length and head of the journal and the receipts. Whoever keeps a copy can tell if either is cut."""
    from git_gage.cli import delivery
    from git_gage.core.delegation.checkpoint import encode_kept

    ws = base.workspace()
    if source is not None:
        if to:
            raise Usage("usage", "checkpoint takes either --to or --from", "See `git gage checkpoint -h`.")
        return base.say(text.block(encode_kept(checkpoints.received(ws, source)).decode()))
    signed, notices = checkpoints.make(ws, to)
    if not as_json:
        base.say(shown.checkpoint(signed))
    outcomes = [each for notice, contact in notices for each in delivery.offer(ws, notice, [contact], yes=yes)]
    told = [{"id": notice, "to": contact.name} for notice, contact in notices]
    return delivery.conclude(as_json, shown.checkpoint_json(signed) | {"notices": told}, outcomes)


@click.group()
def evidence() -> None:
    """Export what was allowed and refused under grants, or check such an export."""


@evidence.command("export")
@click.argument("folder", metavar="DIR", type=click.Path())
@click.option("--yes", "-y", is_flag=True, help="Do not ask, even if it shows your work with several parties.")
@base.json_option
def _export(folder: str, yes: bool, as_json: bool) -> None:
    """Write this home's chains, proofs, receipts and revocations to DIR, with a checkpoint and no content."""
    from git_gage.ops.delegation.evidence import export

    def agrees(several: list[Party]) -> bool:
        base.note("It shows the keys, granted paths and times of your work with each of these:")
        base.note(*(text.line("  ", parties.name(each)) for each in several))
        return base.approved(yes, "May its reader know of them all?")

    done = export(base.workspace(), folder, agrees)
    value = {
        "folder": text.exact_path(done.folder),
        "claims": len(done.contents.decisions),
        "bundles": len(done.contents.bundles),
    }
    summary = f"wrote {text.count(len(done.contents.decisions), 'claim')} to {folder}"
    base.result(as_json, value | shown.checkpoint_json(done.checkpoint), summary)
    base.note(f"Anyone can check it: {names.command('evidence', 'verify', folder, '--root', 'KEY')}")


@evidence.command("verify")
@click.argument("folder", metavar="DIR", type=click.Path())
@click.option("--root", "roots", multiple=True, metavar="KEY", help="Allow only grants from this owner. Repeats.")
@click.option("--signer", metavar="KEY", help="The key that must have signed the evidence.")
@click.option("--claim", "only", metavar="N|ID", help="Only this claim, or those on this handoff.")
@base.options(_kept_option, base.json_option)
def _verify_evidence(
    folder: str, roots: tuple[str, ...], signer: str | None, only: str | None, kept: tuple[str, ...], as_json: bool
) -> None:
    """Check the evidence in DIR again, offline. It needs no identity, and changes nothing."""
    from git_gage.ops.delegation.evidence import verify

    ws = base.workspace()
    found = verify(ws, folder, roots, signer, kept, only)
    failed = next((claim for claim in found.claims if claim.failure), None)
    error = Refused(failed.failure, f"the evidence does not bear out claim {failed.number}") if failed else None
    base.finish(as_json, shown.audit_json(found), shown.audit(found, ws.now, pinned=bool(roots)), error)

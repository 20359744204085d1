"""pull and receive."""

from __future__ import annotations

import click

from git_gage.cli import base, people
from git_gage.core.ids import short
from git_gage.ops.receiving import receive as receiving
from git_gage.ops.receiving.intake import DUPLICATE
from git_gage.ops.receiving.receive import Pulled
from git_gage.render import listings, text

NO_MAILBOX = "You have no mailbox. `git gage join --remote origin` or `git gage join RELAY` opens one."


def report_side_effects(pulled: Pulled) -> None:
    """Everything that a pull did, apart from the bundles that it brought."""
    if pulled.retried:
        from git_gage.cli import delivery

        delivery.report(pulled.retried)
    people.report(pulled.report)
    for failure in pulled.failures:
        base.report(failure)


def _conclude(as_json: bool, pulled: Pulled, now: int, *, failed: bool) -> None:
    received, notices, refused = pulled.report
    value = {
        "received": list(map(listings.row_json, received)),
        "refused": [
            text.error_json(error) | {"source": text.exact_path(source), "kept": text.exact_path(kept)}
            for source, error, kept in refused
        ],
        "notices": [{"id": n.id, "type": n.type, "from": n.sender.name, "summary": n.effect.summary} for n in notices],
        "more": pulled.more,
    }
    if received and not as_json:
        base.say(listings.bundles(received, now))
    report_side_effects(pulled)
    if readable := [each for each in received if not each.withheld]:
        which = short(readable[0].record.id) if len(received) == 1 else "ID"
        base.note(f"Unread, and outside your repository. To let one in, run: git gage accept {which}")
    elif not (received or notices or refused or pulled.failures):
        base.note("No new mail.")
    if pulled.more:
        base.note("More is waiting. Run `git gage pull` again.")
    base.finish(as_json, value, "", next(iter(pulled.failures), None))
    if failed:
        raise click.exceptions.Exit(1)


@click.command()
@click.option(
    "--wait",
    is_flag=False,
    flag_value=60,
    default=0,
    type=click.IntRange(0),
    metavar="[SECONDS]",
    help="If nothing waits, wait this long for mail (60).",
)
@click.option("--retry", "again", is_flag=True, help="Also try the mail that was set aside.")
@base.json_option
def pull(wait: int, again: bool, as_json: bool) -> None:
    """Collect your mail from your remotes, relays and drop folder into quarantine, outside every repository."""
    from git_gage.ops.receiving.pull import pull_waiting

    ws = base.workspace()
    pulled = pull_waiting(ws, wait, again=again, repeat=as_json)
    # A relay may rightly offer the same envelope twice, as after a pull that was cut off.
    _conclude(as_json, pulled, ws.now, failed=any(each.error.code != DUPLICATE for each in pulled.report.refused))
    if not any(pulled.report) and not ws.home.contacts.relays():
        base.note(NO_MAILBOX)


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(readable=False))
@base.json_option
def receive(files: tuple[str, ...], as_json: bool) -> None:
    """Take files that `send --out` wrote into quarantine. FILE may be - for standard input."""
    ws = base.workspace()
    pulled = receiving.receive(ws, files)
    _conclude(as_json, pulled, ws.now, failed=bool(pulled.report.refused))

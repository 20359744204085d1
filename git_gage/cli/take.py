"""take and undo."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from git_gage.cli import base, launch, screen
from git_gage.cli.read import flag_steering, flag_unfiltered
from git_gage.cli.receive import report_side_effects
from git_gage.core.errors import Refused
from git_gage.core.ids import short
from git_gage.ops import names
from git_gage.ops.receiving import pull
from git_gage.ops.receiving import take as taking
from git_gage.ops.trust import outline
from git_gage.ops.workspace import Workspace
from git_gage.render import frame, frame_text, parties, progress, sections, text
from git_gage.render import taking as wording

if TYPE_CHECKING:
    from git_gage.store.repo.worktree.saved import Later

_MOST_LISTED = 20


def _choose(ws: Workspace, asking: bool) -> str:
    waiting = taking.waiting(ws)[::-1][:_MOST_LISTED] if asking else []
    if len(waiting) < 2:
        return taking.the_only(ws, asking=asking)
    rows = (
        (
            f"{number}",
            short(each.record.id),
            parties.name(each.sender),
            parties.label(each.verdict),
            "code" if outline.inspect(ws, each.record.id).has_code else "no code",
            text.Subject(text.capped(each.subject or "", 30)),
        )
        for number, each in enumerate(waiting, 1)
    )
    base.note(text.table(rows))
    number: int = click.prompt("Which one", type=click.IntRange(1, len(waiting)), err=True)
    return waiting[number - 1].record.id


def _question(offer: taking.Offer) -> None:
    found, mail = offer.found, offer.found.assessment
    rows: list[tuple[str, text.Piece]] = [
        ("From:", text.joined(" via ", (parties.name(party) for party in reversed(mail.parties)))),
        ("Trust:", text.line(parties.label(mail.verdict), f" ({parties.meaning(mail)})")),
        ("Subject:", "(not shown)" if mail.subject is None else text.capped(mail.subject)),
        ("Holds:", f"{sections.kinds_line(found.kinds, found.changed_paths)} ({text.size(found.size)})"),
    ]
    base.note(text.table(rows), wording.destination(offer))
    if found.elsewhere:
        base.note(text.styled("It was written beside ANOTHER repository than this one.", "yellow"))


@click.command()
@click.argument("identifier", metavar="[ID]", required=False)
@click.option("--here", is_flag=True, help="Merge its code into this branch and these files, which are saved first.")
@click.option("--worktree", "folder", type=click.Path(), metavar="DIR", help="Where. The default is beside this one.")
@click.option(
    "--in", "host", type=click.Choice(list(launch.HOSTS), False), help="Then start this agent there, to read it."
)
@click.option("--yes", "-y", is_flag=True, help="Do not ask. With no ID, only a verified handoff is taken.")
@base.json_option
def take(identifier: str | None, here: bool, folder: str | None, host: str | None, yes: bool, as_json: bool) -> None:
    """Collect your mail, accept a handoff, put its code in a worktree, and read it.

    With no ID, it is the one that is waiting. A later round of the thread is merged into the same worktree.
    It exits with 1 if conflicts are left, and then starts no agent.
    """
    ws, asking = base.workspace(), base.at_terminal() and not yes
    program = host and launch.find(host)
    pulled = pull.pull(ws, tell_later=not asking)
    report_side_effects(pulled._replace(failures=[]))
    for failure in pulled.failures:
        base.report(failure, "could not collect mail")
    if pulled.failures and identifier is None and not taking.waiting(ws):
        raise pulled.failures[0]
    offer = taking.offer(ws, _choose(ws, asking) if identifier is None else identifier, here=here, folder=folder)
    name = short(offer.found.assessment.record.id)
    if asking:
        _question(offer)
    if warning := progress.warning(offer.found.assessment):
        base.note(text.styled(f"It was {warning}.", "yellow"))
    if warning := wording.publicity(offer):
        base.note(text.styled(warning, "yellow"))
    if not base.approved(yes, f"Take {name}?"):
        flags: tuple[str, ...] = ("--here",) if here else ("--worktree", folder) if folder else ()
        flags += ("--in", host) if host else ()
        raise Refused(
            "not_approved", "nothing was taken", f"To take it, run: {names.command('take', name, *flags, '--yes')}"
        )
    ws.tick()
    taken = taking.take(ws, offer, attended=base.at_terminal())
    _report(taken, as_json, ws.cwd, reading=not host)
    if host and program:
        _check_steering(taken, host, asking)
        launch.start(host, program, name, taken.landed.place.worktree if taken.landed else ws.cwd)


def _check_steering(taken: taking.Taken, host: str, asking: bool) -> None:
    """A host gives such files to its model as the user's own words, and runs the hooks that they name."""
    from git_gage.ops.receiving import steering

    if not (taken.landed and (files := steering.foreign(taken.landed))):
        return
    flag_steering([path for path in files if path not in taken.landed.steering])
    if not (asking and click.confirm(f"Start {host} there all the same?", default=False, err=True)):
        name = short(taken.opened.assessment.record.id)
        base.note(
            f"It is taken, but {host} was not started, as it may obey those files.",
            f"Review them: {names.command('diff', name)}",
            f"Then run this at a terminal, and answer yes: {names.command('take', name, '--in', host)}",
        )
        raise click.exceptions.Exit(1)


def _report(taken: taking.Taken, as_json: bool, cwd: str, *, reading: bool) -> None:
    landed, mail = taken.landed, taken.opened.assessment
    more = f"git gage open {short(mail.record.id)} --page"
    page = frame_text.page(frame.of_handoff(taken.opened), 1, more, counted=as_json)
    saved = landed.merged.saved if landed and landed.merged else None
    value = page.to_json() | {
        "worktree": landed and text.exact_path(landed.place.worktree),
        "branch": landed and landed.place.branch,
        "conflicts": taken.conflicts,
        "proof": taken.proof and taken.proof.path,
        "undo": saved and names.command("undo", saved),
        "flagged": landed.steering if landed else [],
    }
    if as_json:
        base.say_json(value)
    elif reading and screen.is_watched(sys.stdout):
        from git_gage.cli import pager

        pager.show(frame.of_handoff(taken.opened), paged=page.pages > 1)  # A pager would hide the next step.
    elif reading or mail.withheld:
        base.say(page.text)
    for line in wording.proof(taken):
        base.note(line)
    if landed:
        flag_unfiltered(landed.unfiltered)
        flag_steering(landed.steering)
        base.note(*wording.outcome(landed), *(f"  {text.capped(path)}" for path in taken.conflicts[:_MOST_LISTED]))
        if not f"{cwd}/".startswith(f"{landed.place.worktree}/"):
            base.note(f"To carry on, run: cd {names.quoted(landed.place.worktree)}")
    if taken.conflicts or mail.withheld:
        raise click.exceptions.Exit(1)


@click.command()
@click.argument("name", metavar="[STATE]", required=False)
@click.option("--yes", "-y", is_flag=True, help="At a terminal, do not ask before it takes away later work.")
@base.json_option
def undo(name: str | None, yes: bool, as_json: bool) -> None:
    """Put the branch, the index and the files back as `take` found them. What is there now is saved first.

    With no STATE, it is the last one that was saved in this working tree.
    """
    from git_gage.ops.reading import rounds

    def agrees(later: Later) -> bool:
        base.note(wording.later_work(later), *(f"  {text.capped(path)}" for path in later.paths[:_MOST_LISTED]))
        return base.approved(yes or not base.at_terminal(), "Undo that too?")

    done = rounds.undo(base.workspace(), name, agrees)
    again = names.command("undo", done.saved)
    value = {"restored": done.restored, "worktree": text.exact_path(done.worktree), "undo": again}
    base.result(as_json, value, f"restored state {done.restored} in {done.worktree}")
    base.note(f"To put back what it replaced, run: {again}")
    for identifier in done.untaken[:1]:
        base.note(f"To merge the handoff again, run: {names.command('take', short(identifier), '--here')}")

"""send, push, reply and forward."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn

import click

from git_gage.cli import base, delivery, people
from git_gage.core.errors import Refused, Usage
from git_gage.core.ids import short
from git_gage.core.manifest import KINDS, TRANSCRIPT, TYPES
from git_gage.ops.sending import deliver, draft, export, review
from git_gage.ops.sending import send as sending
from git_gage.ops.sending.draft import Draft, Request
from git_gage.ops.sending.gather import Source
from git_gage.ops.sending.screen import SecretsFound
from git_gage.ops.trust import handoffs, places
from git_gage.ops.workspace import Workspace
from git_gage.render import preview, text

_CURRENT = "current"


def _item_option(kind: str, meaning: str) -> Callable[[Any], Any]:
    return click.option(f"--{kind}", multiple=True, type=click.Path(readable=False), help=f"{meaning} Repeats.")


_to_option = click.option(
    "--to", multiple=True, metavar="NAME", help="A contact, @TEAM, @GROUP, me or me/LABEL. Repeats."
)
_out_option = click.option(
    "--out", type=click.Path(), metavar="FILE", help="Write it sealed to FILE, and deliver nothing."
)
_yes_option = click.option("--yes", "-y", is_flag=True, help="Deliver without asking.")
_dry_run_option = click.option("--dry-run", is_flag=True, help="Show the whole preview, and store and deliver nothing.")
_cross_option = click.option("--cross-context", is_flag=True, help="Allow a --context other than the original's.")
_sending_options = base.options(
    _to_option,
    click.option("--subject", "-s", help="One line. It is all that they see before they accept."),
    click.option("--text", "-m", multiple=True, help="A message, sent as a prompt. Each one more adds a paragraph."),
    _item_option("prompt", "What you ask of them: a file, a folder, or - for standard input."),
    _item_option("decision", "What was decided, and why."),
    _item_option("file", "Any file or folder."),
    _item_option("memory", "Standing agent notes, such as AGENTS.md."),
    click.option(
        "--transcript",
        is_flag=False,
        flag_value=_CURRENT,
        type=click.Path(readable=False),
        metavar="[ID_OR_FILE]",
        help="Add your conversation with an agent, masked and without tool output: the current or latest, or this one.",
    ),
    click.option("--since", metavar="TURN|TIME", help="Start the transcript at this turn, or this time, such as 2h."),
    click.option("--wip", is_flag=True, help="Add your unpushed commits and uncommitted changes."),
    click.option("--base", "start", metavar="REV", help="Start the unfinished code after this commit. Implies --wip."),
    click.option("--only", multiple=True, metavar="PATHSPEC", help="Of --wip and folders, send just this. Repeats."),
    click.option("--exclude", multiple=True, metavar="PATHSPEC", help="Of --wip and folders, leave this out. Repeats."),
    click.option("--type", "kind", type=click.Choice(TYPES, case_sensitive=False), help="The default is handoff."),
    click.option("--grant", metavar="G", help="Send it under this grant, which must cover all of it."),
    click.option("--agent", default="", help="The agent that produced it."),
    click.option("--model", default="", help="The model that produced it."),
    click.option("--context", metavar="LABEL", help="A label that keeps clients or projects apart."),
    click.option("--ttl", callback=base.duration, metavar="SPAN", help="Withhold it after this long, such as 7d."),
    click.option(
        "--allow-secret",
        multiple=True,
        metavar="MARK|PATH",
        help="Waive one finding of the secret scan in this repository, or all in one file this once. Repeats.",
    ),
    _out_option,
    _dry_run_option,
    _yes_option,
    base.json_option,
)


def _transcript(ws: Workspace, flags: dict[str, Any]) -> str | None:
    named: str | None = flags["transcript"]
    if named == "":  # as from a shell variable that is not set
        raise Usage("empty_path", "the value of --transcript is empty", "For the current or latest one, give none.")
    if named != _CURRENT:
        return named
    if flags["yes"] or not base.at_terminal():
        return ""
    from git_gage.ops.sending import transcript

    answered = handoffs.find(ws, places.or_current(ws, flags["answers"])) if "answers" in flags else None
    if len(choices := transcript.choices(ws, answered)) < 2:
        return ""
    rows = (
        (
            f"{number}",
            each.host,
            text.ago(each.changed, ws.now),
            text.Subject(text.capped(" ".join(each.request.split()))),
        )
        for number, each in enumerate(choices, 1)
    )
    base.note(text.table(rows))
    number: int = click.prompt("Which conversation", 1, type=click.IntRange(1, len(choices)), err=True)
    return choices[number - 1].id


def _request(ws: Workspace, flags: dict[str, Any]) -> Request:
    sources = [Source(kind, path) for kind in KINDS if kind != TRANSCRIPT for path in flags[kind]]
    message = "\n\n".join(filter(None, flags["text"]))
    return Request(
        to=flags["to"],
        subject=flags["subject"],
        sources=([draft.message(message)] if message else []) + sources,
        type=flags["kind"],
        wip=flags["wip"],
        base=flags["start"],
        agent=flags["agent"],
        model=flags["model"],
        context=flags["context"],
        ttl=flags["ttl"],
        allow_secrets=flags["allow_secret"],
        grant=flags["grant"],
        only=flags["only"],
        exclude=flags["exclude"],
        transcript=_transcript(ws, flags),
        since=flags["since"],
    )


def _show(as_json: bool, yes: bool, shown: str) -> None:
    if not as_json:
        base.say(shown)
    elif not yes and base.at_terminal():
        base.note(shown)


def _refuse(refusal: SecretsFound, as_json: bool) -> NoReturn:
    base.note(preview.findings(refusal.findings))
    base.report(Refused(refusal.code, refusal.summary, refusal.hint))
    if as_json:
        base.say_json({"error": text.error_json(refusal) | {"findings": [each._asdict() for each in refusal.findings]}})
    raise click.exceptions.Exit(refusal.exit_code)


def _dispatch(prepare: Callable[[Workspace, Request], Draft], flags: dict[str, Any]) -> None:
    ws, as_json = base.workspace(), flags["as_json"]
    if not flags["dry_run"]:
        people.collect(ws)
    try:
        prepared = prepare(ws, _request(ws, flags))
    except SecretsFound as refusal:
        _refuse(refusal, as_json)
    outgoing = review.of_draft(ws, prepared)
    described = preview.as_json(outgoing, whole=flags["dry_run"]) if as_json else {}
    if flags["out"] is not None:
        export.check_out_file(ws, flags["out"])
    if flags["dry_run"]:
        sending.assemble(ws, prepared)
        nothing: dict[str, Any] = {"id": None, "commit": None, "ref": None, "delivered": []}
        base.result(as_json, nothing | described, preview.dry_run(outgoing))
        base.note("A dry run: nothing was stored or sent.")
        return
    signed = review.record(ws, prepared, approved=flags["yes"] and flags["out"] is None)
    _show(as_json, flags["yes"], text.lines(preview.of(outgoing, signed=signed.id), f"Signed:   {short(signed.id)}"))
    to = deliver.addressees(ws, handoffs.find(ws, signed.id)) if flags["out"] is None else prepared.recipients
    for notice, contact in deliver.untold_of_my_key(ws, to):
        base.note(f"{contact.name} does not know your new key. Run: git gage push {short(notice)} --yes")
    outcomes = delivery.offer(ws, signed.id, to, yes=flags["yes"], out=flags["out"])
    delivery.conclude(as_json, signed._asdict() | described, outcomes)


@click.command()
@_sending_options
def send(**flags: Any) -> None:
    """Sign a handoff, record it and preview it. It is delivered only with --yes, or a yes at the terminal."""
    _dispatch(draft.prepare, flags)


@click.command()
@click.argument("identifier", metavar="[ID]", required=False)
@click.option("--all", "everyone", is_flag=True, help="Include its other recipients.")
@_cross_option
@_sending_options
def reply(identifier: str | None, everyone: bool, cross_context: bool, **flags: Any) -> None:
    """Answer whoever signed ID, in the same thread. Where you took a handoff, ID can be left out."""
    from git_gage.ops.sending import conversation

    answer = partial(conversation.reply, everyone=everyone, cross_context=cross_context)
    _dispatch(lambda ws, request: answer(ws, identifier, request), flags | {"answers": identifier})


@click.command()
@click.argument("identifier", metavar="ID")
@_cross_option
@_sending_options
def forward(identifier: str, cross_context: bool, **flags: Any) -> None:
    """Pass ID on with its original signatures. The reader sees every hop, and the worst one governs."""
    from git_gage.ops.sending import conversation

    _dispatch(lambda ws, request: conversation.forward(ws, identifier, request, cross_context=cross_context), flags)


@click.command()
@click.argument("identifier", metavar="[ID]", required=False)
@base.options(_to_option, _out_option, _dry_run_option, _yes_option, base.json_option)
def push(identifier: str | None, to: tuple[str, ...], out: str | None, dry_run: bool, yes: bool, as_json: bool) -> None:
    """Deliver a handoff that you signed to those who do not have it yet. With no ID, try the outbox again."""
    ws = base.workspace() if dry_run else people.current_workspace()
    if identifier is None:
        if to or out or dry_run:
            raise Usage("usage", "--to, --out and --dry-run need the ID of a handoff", "`git gage sent` lists them.")
        outcomes = deliver.retry(ws, early=True)
        if not outcomes:
            base.note("The outbox is empty. `git gage sent` lists what you have signed.")
        return delivery.conclude(as_json, {}, outcomes)
    record, sent = deliver.find_sent(ws, identifier)
    chosen = deliver.addressees(ws, record, to, again=dry_run or out is not None)
    described = sending.signed(sent)._asdict()
    if not chosen:
        base.note("Every recipient has it. To deliver it once more, name them with --to.")
        return delivery.conclude(as_json, described, [])
    outgoing = review.of_signed(ws, record, chosen)
    described |= preview.as_json(outgoing, whole=dry_run) if as_json else {}
    described.pop("grant", None)  # Only a draft knows it.
    if dry_run:
        base.result(as_json, described | {"delivered": []}, preview.dry_run(outgoing, signed=record.id))
        return base.note("A dry run: nothing was sent.")
    _show(as_json, yes, preview.of(outgoing, signed=record.id, quoting=not yes))
    return delivery.conclude(as_json, described, delivery.offer(ws, record.id, chosen, yes=yes, out=out))

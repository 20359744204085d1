"""join and route."""

from __future__ import annotations

import click

from git_gage.cli import base
from git_gage.core import git_address
from git_gage.core.errors import Refused, Usage
from git_gage.core.people import invitation
from git_gage.ops.people import mailboxes
from git_gage.ops.workspace import Workspace
from git_gage.render import text
from git_gage.store.home.mail import PENDING


@click.command()
@click.argument("pasted", metavar="[INVITATION|ADDRESS]", nargs=-1)
@click.option("--words", metavar="WORDS", help="The eight words of the invitation. A terminal asks for them.")
@click.option("--remote", metavar="NAME_OR_URL", help="Let this git remote carry your mail, with no relay.")
@click.option("--send-only", is_flag=True, help="With --remote: deliver there, but collect your own mail as before.")
@click.option("--yes", "-y", is_flag=True, help="Use the remote, or leave mail behind, without asking.")
@click.option("--join-token", envvar="GIT_GAGE_JOIN_TOKEN", show_envvar=True, help="What a closed relay asks for.")
@click.option("--leave", is_flag=True, help="Collect what waits there, and stop using it.")
@base.json_option
def join(
    pasted: tuple[str, ...],
    words: str | None,
    remote: str | None,
    send_only: bool,
    yes: bool,
    join_token: str | None,
    leave: bool,
    as_json: bool,
) -> None:
    """Take up an INVITATION, or get a mailbox: on a git remote that you share, or on the relay at ADDRESS.

    An invitation makes your key if you have none, and gives you a mailbox, the inviter, and their team if it is for
    one. With it, --remote names your own way to the inviter's repository. `pull` asks all that you have joined. The
    last one carries your mail to contacts who name none.
    """
    if invitation.looks_like_one(typed := " ".join(pasted)) and not (leave or send_only):
        from git_gage.cli import invite

        return invite.join(typed, words, join_token, remote, as_json)
    if words is not None:
        raise Usage(
            "bad_invitation",
            f"--words goes with an invitation, which starts with {invitation.PREFIX}",
            "Paste all of it.",
        )
    if remote is None and git_address.is_valid(typed):  # as `whoami` shows it
        remote, pasted = typed, ()
    if bool(pasted) == (remote is not None) or (send_only and (pasted or leave)):
        forms = "INVITATION, a relay's ADDRESS, or --remote NAME_OR_URL [--send-only]"
        raise Usage("usage", f"join takes one of: {forms}", "See `git gage join -h`.")
    ws = base.workspace()
    ws.home  # noqa: B018  A missing key is said before any question.
    if leave:
        address = _leave(ws, typed, remote, yes=yes)
    elif remote is not None:
        address = _use_remote(ws, remote, yes=yes, send_only=send_only)
    elif typed == "origin" or typed.rstrip("/").endswith(".git") or typed.startswith("git@"):
        raise Usage("bad_address", "that is a git remote, not a relay", "Put --remote before it.")
    else:
        address = mailboxes.join(ws, typed, join_token)
    done = "left" if leave else "you can now send through" if send_only else "joined"
    base.result(as_json, {"relay": address, "joined": not (leave or send_only)}, f"{done} {address}")
    if send_only:
        base.note("`git gage push` delivers what was waiting for it.")
    elif not leave:
        base.note("`git gage invite NAME` brings in a colleague, and `git gage pull` collects your mail.")
    return None


def _leave(ws: Workspace, typed: str, remote: str | None, *, yes: bool) -> str:
    from git_gage.cli import people
    from git_gage.ops.people import remotes
    from git_gage.ops.receiving import leaving

    way = None if remote is None else remotes.known(ws, remote)
    address, unread = way.address if way else mailboxes.joined(ws, typed), len(ws.home.mail.received(PENDING))
    losses = leaving.prepare(ws, address)
    people.report_collected(ws)
    if (new := len(ws.home.mail.received(PENDING)) - unread) > 0:
        base.note(f"Collected {text.count(new, 'handoff')} first. See `git gage status`.")
    if losses:
        base.note(*losses)
        if not base.approved(yes, "Leave all the same?"):
            raise Refused("not_approved", f"you have not left {address}", "To leave all the same, add --yes.")
    if way is None:
        mailboxes.leave(ws, address)
    elif remotes.leave(ws, way):
        base.note("Your mail for contacts who collect it there still goes there. To stop that too, run this again.")
    return address


def _use_remote(ws: Workspace, typed: str, *, yes: bool, send_only: bool) -> str:
    from git_gage.ops.people import remotes
    from git_gage.render.remote import own_way_notice, remote_notice

    way = remotes.named(ws, typed)
    base.note(*remote_notice(way.address), *own_way_notice(typed))
    if not base.approved(yes, "Use it?"):
        raise Refused("not_approved", "the remote was not contacted", "To use it, run this again with --yes.")
    return remotes.join(ws, way, send_only=send_only)


@click.command()
@click.argument("name")
@click.argument("their_home", required=False, type=click.Path())
@click.option("--remove", is_flag=True, help="Use a relay for them again.")
@base.json_option
def route(name: str, their_home: str | None, remove: bool, as_json: bool) -> None:
    """Deliver NAME's mail into THEIR_HOME, a gage home on this machine, with no relay."""
    if remove == (their_home is not None):
        raise Usage("usage", "route takes either THEIR_HOME or --remove", "See `git gage route -h`.")
    contact = mailboxes.route(base.workspace(), name, their_home)
    shown = f"mail for {contact.name} goes {f'to {contact.route}' if contact.route else 'through a relay'}"
    base.result(as_json, {"name": contact.name, "route": text.exact_path(contact.route)}, shown)

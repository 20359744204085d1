"""init, whoami, rotate, export-identity and restore-identity."""

from __future__ import annotations

import sys
from contextlib import suppress
from typing import TextIO

import click

from git_gage.cli import base
from git_gage.core.errors import GageError, Usage
from git_gage.core.git_address import is_remote
from git_gage.core.ids import short
from git_gage.ops import names
from git_gage.ops.people import identity
from git_gage.ops.people.identity import Me
from git_gage.ops.workspace import Workspace
from git_gage.render import text

_passphrase_option = click.option(
    "--passphrase-file",
    type=click.File(encoding="utf-8", errors="surrogateescape"),
    help="Read the passphrase from this file's first line. Without it: a prompt, or standard input.",
)


def _describe(me: Me, called: str = "") -> str:
    rows = [
        ("handle", me.handle),
        ("key", me.key),
        ("fingerprint", me.words),
        ("device", me.label + f", called {called}" * (called not in ("", me.label))),
    ]
    return text.table(rows + ([("mailbox" if is_remote(me.relay) else "relay", me.relay)] if me.relay else []))


@click.command()
@click.argument("handle", required=False)
@click.option("--device", metavar="LABEL", help="Name this machine, such as laptop. Your contacts see it.")
@base.json_option
def init(handle: str | None, device: str | None, as_json: bool) -> None:
    """Make your key. HANDLE is what you call yourself; it defaults to git's user.name."""
    ws = base.workspace()
    called = "" if device is None else names.plain(device)
    me = identity.init(ws, handle)
    if called:
        from git_gage.ops.people import devices

        devices.rename(ws, called)
    base.result(as_json, me._asdict(), _describe(me, called))
    base.note(
        "", "If someone has invited you, run the line that they gave you. Otherwise:", text.table(_next_steps(ws))
    )
    base.note("", "Or swap keys by hand: give them this line, and read them your fingerprint.")
    base.note(f"  {names.command('add', me.handle, me.key)}")


def _next_steps(ws: Workspace) -> list[tuple[str, str]]:
    """With the remote and the agent hosts that are at hand."""
    import shutil

    from git_gage.cli.hook_runner import HOSTS

    remotes = []
    with suppress(GageError):  # A key needs no repository.
        remotes = ws.checkout.remotes if ws.checkout else []
    remote = "origin" if "origin" in remotes or not remotes else remotes[0]
    host = next(filter(shutil.which, HOSTS), "HOST")
    steps = (
        ("get a mailbox" + ", in a clone" * (not remotes), names.command("join", "--remote", remote)),
        ("let in a colleague", names.command("invite", "NAME")),
        ("let your agent use it", names.command("setup", host)),
    )
    return [(f"  {reason}:", command) for reason, command in steps]


@click.command()
@base.json_option
def whoami(as_json: bool) -> None:
    """Show your handle, key token, fingerprint and device label."""
    ws = base.workspace()
    me = identity.whoami(ws)
    base.result(as_json, me._asdict(), _describe(me, ws.home.db.setting(identity.CALLED) or ""))


@click.command()
@click.option("--afresh", is_flag=True, help="Leave your teams and other devices behind, as after a theft.")
@click.option("--yes", is_flag=True, help="Deliver the notices without asking.")
@base.json_option
def rotate(afresh: bool, yes: bool, as_json: bool) -> None:
    """Replace your key, and sign a notice for each contact with both keys.

    Mail sealed to the old key still opens. Your contacts must confirm the new key, unless you have a team
    or other devices: then the old key vouches for the new one, which retires it.
    """
    from git_gage.cli import delivery
    from git_gage.ops.people import rotate as rotation

    ws = base.workspace()
    tell = base.approved(yes, "Replace your key, and deliver a notice to each contact?")
    if base.at_terminal() and not tell:
        raise click.Abort
    rotated = rotation.rotate(ws, tell=tell, afresh=afresh)
    if not as_json:
        base.say(_describe(rotated.me))
    if rotated.resumed:
        base.note("This finished an earlier rotation that was cut short. For yet another key, run it again.")
    for failure in rotated.relay_failures:
        base.report(failure, "the new mailbox will be opened by your next pull")
    for identifier, contact in () if tell else rotated.notices:
        base.note(f"To tell {contact.name}, run: {names.command('push', short(identifier), '--yes')}")
    if not rotated.as_a_device:
        base.note("Read the new fingerprint to each contact, or invite them anew.")
    base.note("Make a new backup with `git gage export-identity`.")
    told = [{"id": identifier, "to": contact.name} for identifier, contact in rotated.notices]
    delivery.conclude(as_json, rotated.me._asdict() | {"notices": told, "resumed": rotated.resumed}, rotated.outcomes)


def _passphrase(file: TextIO | None, *, twice: bool) -> str:
    if file is None and sys.stdin.isatty():
        from getpass import getpass  # It asks on the terminal itself, wherever the output goes.

        typed = getpass("Passphrase: ")
        if twice and getpass("The same again: ") != typed:
            raise Usage("no_passphrase", "the two passphrases differ", "Nothing was written. Try again.")
        return typed
    passphrase = (file or sys.stdin).readline().removeprefix("\ufeff").rstrip("\r\n")
    if "\0" in passphrase:
        raise Usage("bad_passphrase", "the passphrase holds a NUL, as text saved in UTF-16 does", "Save it as UTF-8.")
    if not passphrase:
        raise Usage("no_passphrase", "no passphrase was given", "Pipe it in, or use --passphrase-file FILE.")
    return passphrase


@click.command("export-identity")
@click.argument("file", type=click.Path())
@_passphrase_option
@base.json_option
def export_identity(file: str, passphrase_file: TextIO | None, as_json: bool) -> None:
    """Write your keys and contacts to FILE, under a passphrase. Mail is not included."""
    from git_gage.ops.people import backup

    ws = base.workspace()
    identity.whoami(ws)
    backup.check_target(ws, file)
    backup.export(ws, file, _passphrase(passphrase_file, twice=True))
    base.result(as_json, {"file": text.exact_path(file)}, f"wrote {file}")
    base.note(f"If you lose this machine, run: {names.command('restore-identity', file)}")


@click.command("restore-identity")
@click.argument("file", type=click.Path(exists=True, dir_okay=False))
@_passphrase_option
@base.json_option
def restore_identity(file: str, passphrase_file: TextIO | None, as_json: bool) -> None:
    """Restore your keys and contacts from FILE, after you have lost a machine. It never overwrites a home.

    For a second machine, use `git gage invite --device LABEL`: two homes with one key take each other's mail.
    """
    from git_gage.ops.people import backup
    from git_gage.store.home.home import check_vacant

    ws = base.workspace()
    check_vacant(ws.home_path)
    backup.restore(ws, file, _passphrase(passphrase_file, twice=False))
    me = identity.whoami(ws)
    base.result(as_json, me._asdict(), _describe(me))
    base.note(
        "This is for a lost machine. If the old one is still in use, the two will take each other's mail: "
        "remove this home, and run `git gage invite --device LABEL` there instead."
    )

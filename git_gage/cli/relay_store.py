"""`relay backup`, `relay mailboxes` and `relay remove`: work on a relay's store, while it runs or not."""

from __future__ import annotations

import re
import time
from collections.abc import Awaitable, Callable, Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from git_gage.cli import base
from git_gage.core import pasted, wire
from git_gage.core.errors import Refused, Usage
from git_gage.core.keys import find_token
from git_gage.core.limits import MIB
from git_gage.render import text
from git_gage_relay.settings import Settings, is_postgres

if TYPE_CHECKING:
    from git_gage_relay.store.mailboxes import Mailbox, Mailboxes

Result = TypeVar("Result")

_SHORT = 16


def option(flag: str, *names: str, **details: Any) -> Callable[[base.Function], base.Function]:
    variable = "GIT_GAGE_RELAY_" + flag.removeprefix("--").replace("-", "_").upper()
    return click.option(flag, *names, envvar=variable, show_default=True, **details)


def checked_store(typed: str | None) -> str:
    if not typed or ("://" in typed and not is_postgres(typed)):
        raise Usage(
            "bad_store",
            "--store must name a folder or a postgresql:// URL",
            "For example: git gage relay --store ./relay",
        )
    return typed


def _settings(store: str | None) -> Settings:
    """`--store` may stand before the subcommand or after it. The environment is read before it."""
    parent = click.get_current_context().parent
    assert parent
    return Settings(**parent.params)._replace(store=checked_store(store or parent.params["store"]))


def _visit(store: str | None, work: Callable[[Mailboxes], Awaitable[Result]]) -> Result:
    import asyncio

    from git_gage_relay.node import visiting

    async def run() -> Result:
        async with visiting(_settings(store)) as held:
            return await work(held)

    return asyncio.run(run())


_store_option = click.option("--store", metavar="DIR_OR_URL", help="The relay's store.")


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--store", metavar="DIR", help="The relay's folder.")
@base.json_option
def backup(folder: Path, store: str | None, as_json: bool) -> None:
    """Copy a SQLite store into FOLDER, while the relay runs. To restore, start a relay on that folder."""
    from git_gage_relay.backup import back_up

    envelopes = back_up(_settings(store).store, folder)
    shown = f"copied the store to {folder!s}; envelopes: {envelopes:,}"
    base.result(as_json, {"backup": text.exact_path(str(folder)), "envelopes": envelopes}, shown)


@click.command()
@_store_option
@base.json_option
def mailboxes(store: str | None, as_json: bool) -> None:
    """List the mailboxes, the most recently used first. Those opened from one address have the same origin."""

    async def read(held: Mailboxes) -> tuple[list[Mailbox], list[str]]:
        return await held.listing(), await held.removed()

    listing, removed = _visit(store, read)
    head = ("MAILBOX", "LAST SEEN (UTC)", "ENVELOPES", "MB", "TOKENS", "TICKETS", "ORIGIN", "INVITED BY")
    shown = [text.table(map(_row, listing), head) if listing else "No mailbox is open."]
    shown += (f"{address[:_SHORT]}  removed" for address in removed)
    base.result(as_json, {"mailboxes": list(map(_as_json, listing)), "removed": removed}, *shown)


def _row(each: Mailbox) -> tuple[str, ...]:
    return (
        each.address[:_SHORT],
        time.strftime("%Y-%m-%d %H:%M", time.gmtime(each.seen)),
        f"{each.envelopes:,}",
        f"{each.size / MIB:,.1f}",
        f"{each.tokens:,}",
        f"{each.tickets:,}",
        f"{each.source:06x}",
        (each.invited_by or "")[:_SHORT],
    )


def _as_json(each: Mailbox) -> dict[str, object]:
    return {
        "mailbox": each.address,
        "last_seen": each.seen,
        "envelopes": each.envelopes,
        "bytes": each.size,
        "tokens": each.tokens,
        "tickets": each.tickets,
        "origin": f"{each.source:06x}",
        "invited_by": each.invited_by,
    }


@click.command()
@click.argument("typed", metavar="MAILBOX...", nargs=-1, required=True)
@click.option("--undo", is_flag=True, help="Let them join again. Their mail does not come back.")
@_store_option
@base.json_option
def remove(typed: tuple[str, ...], undo: bool, store: str | None, as_json: bool) -> None:
    """Delete each MAILBOX with its mail, tokens and tickets, and keep its key out.

    Name it as `relay mailboxes` does, or by its owner's key.
    """

    async def work(held: Mailboxes) -> tuple[list[str], list[str]]:
        listing, removed = await held.listing(), await held.removed()
        known = {*removed, *(each.address for each in listing)}
        chosen = list(dict.fromkeys(_find(each, known) for each in typed))
        for address in chosen:
            await (held.let_back if undo else held.remove)(address)
        return chosen, [each.address for each in listing if each.invited_by in chosen and each.address not in chosen]

    chosen, invited = _visit(store, work)
    names = ", ".join(address[:_SHORT] for address in chosen)
    if undo:
        return base.result(as_json, {"let_back": chosen}, f"{names} may join again")
    base.result(as_json, {"removed": chosen, "invited": invited}, f"removed {names}")
    if invited:
        others = " ".join(address[:_SHORT] for address in invited)
        base.note(f"They brought in these, which may be their own devices or agents: {others}")
    base.note("A new key can still join if the relay is open, or its owner knows the join token: set a new one.")
    return base.note("Unless the relay runs with --members-only, it also takes mail from those who have no mailbox.")


def _find(typed: str, known: Collection[str]) -> str:
    """A key needs no mailbox to be kept out, as an idle one may have expired."""
    start = pasted.bare(typed).lower()
    if not re.fullmatch("[0-9a-f]*", start):
        return wire.mailbox(find_token(typed))
    found = [address for address in known if address.startswith(start)]
    if len(start) < _SHORT // 2 or len(found) != 1:
        hint = f"Give {_SHORT // 2} or more characters of one that `git gage relay mailboxes` lists, or a key."
        raise Refused("unknown_mailbox", f"{start[:64]!r} does not name one mailbox", hint)
    return found[0]

"""`relay`: run one. Its subcommands are in relay_store."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

import click

from git_gage.cli import base
from git_gage.cli.relay_store import backup, checked_store, mailboxes, option, remove
from git_gage.core import wire
from git_gage.core.limits import MIB
from git_gage.render import text
from git_gage_relay.settings import Settings, is_postgres

if TYPE_CHECKING:
    from git_gage_relay.server import Listening

_LEAD = 11  # the width of the banner's first column
_COUNT = click.IntRange(1, 2**31)
_COUNT_OR_NONE = click.IntRange(0, 2**31)
_FILE = click.Path(exists=True, dir_okay=False)


def _host_and_port(_context: click.Context, _option: click.Parameter, typed: str | None) -> tuple[str, int] | None:
    if typed is None:
        return None
    match = re.fullmatch(r"(\[[0-9a-f:.]+\]|[a-z0-9_.-]+):([0-9]{1,5})", typed.lower())
    if not match or int(match[2]) > 65535:
        raise click.BadParameter("write it as HOST:PORT, such as 127.0.0.1:7912")
    return wire.parse_address(match[1]).host, int(match[2])


def _networks(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> tuple[str, ...]:
    from ipaddress import ip_network

    try:
        return tuple(str(ip_network(typed, strict=False)) for typed in texts)
    except ValueError:
        raise click.BadParameter("give an IP address or a network, such as 10.0.0.0/8") from None


@click.group(
    invoke_without_command=True, subcommand_metavar="[backup|mailboxes|remove]", commands=[backup, mailboxes, remove]
)
@option(
    "--bind",
    metavar="HOST:PORT",
    default="127.0.0.1:7912",
    callback=_host_and_port,
    help="Where to listen. Port 0 picks a free one.",
)
@option("--store", metavar="DIR_OR_URL", help="A folder for SQLite, or a postgresql:// URL.")
@option("--url", "urls", metavar="URL", multiple=True, help="An address that clients use; repeats. By default, --bind.")
@option(
    "--rate-per-min",
    metavar="N",
    type=_COUNT_OR_NONE,
    default=3000,
    help="Requests a minute from one address; 0 for no limit.",
)
@option("--max-mailbox-mb", metavar="N", type=_COUNT, default=64, help="The size of a mailbox.")
@option("--max-mailbox-msgs", metavar="N", type=_COUNT, default=500, help="Envelopes in a mailbox.")
@option("--max-store-mb", metavar="N", type=_COUNT, default=4096, help="The size of all mailboxes together.")
@option(
    "--stranger-percent",
    metavar="N",
    type=click.IntRange(0, 100),
    default=20,
    help="The part of a mailbox that strangers share.",
)
@option(
    "--address-percent",
    metavar="N",
    type=click.IntRange(1, 100),
    default=75,
    help="The part of the room left by others that one address may fill.",
)
@option(
    "--min-free-mb",
    metavar="N",
    type=_COUNT_OR_NONE,
    default=64,
    help="Take no mail into SQLite with less disk than this left.",
)
@option(
    "--keep-days",
    metavar="N",
    type=click.FloatRange(0, 36500, min_open=True),
    default=30,
    help="Delete mail that has waited this long.",
)
@option(
    "--idle-days",
    metavar="N",
    type=click.FloatRange(0, 36500, min_open=True),
    default=90,
    help="Delete an empty mailbox, with its tokens, once its owner has stayed away this long.",
)
@option(
    "--patience",
    metavar="SECONDS",
    type=click.FloatRange(0.1, 3600),
    default=60,
    help="How long to wait for a client's headers, or its next 512 KB.",
)
@option("--join-token", metavar="TEXT", help="Open mailboxes only for those who know this, or are invited.")
@option("--open", "open_to_all", is_flag=True, help="Let anyone open a mailbox, beyond loopback too.")
@option("--members-only", is_flag=True, help="Take mail only from those who have a mailbox here.")
@option("--tls-cert", metavar="FILE", type=_FILE, help="Serve HTTPS with this PEM certificate chain.")
@option("--tls-key", metavar="FILE", type=_FILE, help="Its PEM key.")
@option(
    "--trusted-proxy",
    "trusted_proxies",
    metavar="NETWORK",
    multiple=True,
    callback=_networks,
    help="Believe X-Forwarded-For from here; repeats.",
)
@option("--metrics-bind", metavar="HOST:PORT", callback=_host_and_port, help="Serve Prometheus metrics here.")
@click.pass_context
def relay(context: click.Context, /, **options: Any) -> None:
    """Run a relay: mailboxes of envelopes that it cannot read.

    Each option can come from the environment too: --max-store-mb from GIT_GAGE_RELAY_MAX_STORE_MB.
    """
    if context.invoked_subcommand:
        return
    settings = Settings(**options)
    settings = settings._replace(
        store=checked_store(settings.store), urls=tuple(map(wire.normalize_address, settings.urls))
    )
    if bool(settings.tls_cert) != bool(settings.tls_key):
        raise click.UsageError("--tls-cert and --tls-key go together")
    if settings.join_token == "":
        raise click.UsageError("--join-token is empty, which would let anyone join")
    if settings.open_to_all and (settings.join_token or settings.members_only):
        raise click.UsageError("--open lets anyone join, so it goes with neither --join-token nor --members-only")
    if not (settings.keep_days > 0 and settings.idle_days > 0 and settings.patience > 0):
        raise click.UsageError("--keep-days, --idle-days and --patience take numbers")
    from git_gage_relay.server import serve

    serve(settings, lambda listening: _announce(settings, listening))


def _announce(settings: Settings, listening: Listening) -> None:
    strangers, token = settings.stranger_room, listening.own_token or (settings.join_token and "TOKEN")
    rate = f"{settings.rate_per_min:,} requests a minute per address" if settings.rate_per_min else "no limit"
    rows = {
        "also as": ", ".join(listening.urls[1:]),
        "store": f"{'PostgreSQL' if is_postgres(settings.store) else settings.store}, "
        f"{settings.max_store_mb:,} MB in all, mail kept for {settings.keep_days:g} days",
        "mailbox": f"{settings.max_mailbox_mb:,} MB and {settings.max_mailbox_msgs:,} envelopes, "
        f"of which strangers share {strangers.size / MIB:,.1f} MB and {strangers.envelopes:,}",
        "rate": rate,
        "sending": "only with a mailbox here" if settings.members_only else None,
        "joining": "with the join token, or by invitation" if settings.join_token else "open to anyone",
        "": f"git gage join {listening.urls[0]}" + f" --join-token {token}" * bool(token),
        "metrics": listening.metrics,
    }
    if listening.own_token:
        rows["joining"] = "closed, unless started with --open. Join it first, and then invite the others:"
    lines = [f"  {name:<8} {said}" for name, said in rows.items() if said]
    lines = [line if line.startswith(" " * _LEAD) else base.prose(line, _LEAD) for line in lines]  # but the command
    base.say(text.joined("\n", [f"relay listening at {listening.urls[0]}", *lines]))
    if not settings.urls and settings.bind[0] in ("0.0.0.0", "::"):
        base.note("Other machines cannot join until you name this relay's address with --url.")

"""The relay's benchmarks: `python -m tests.bench.relay`. The baseline needs `ntfy` on the PATH."""

import base64
import io
import os
import random
import re
import resource
import shutil
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import uvloop

from git_gage.carriers.relay.client import RelayClient
from git_gage.core import wire
from git_gage.core.keys import digest
from git_gage.core.limits import MIB
from git_gage.core.secret_key import SecretKey
from tests.bench import harness
from tests.bench import relay_load as load
from tests.bench.relay_ntfy import TUNINGS, WRITES_FIRST, ntfy
from tests.relay import postgres
from tests.support.relay import Relay

Row = tuple[str, str, str, str, bool]

ROUNDS = 3
SENDS = 10_000
MAILBOXES = 1_000
STORED = 100_000
WAITERS = 1_000
UPLOADS = 20
TOKEN = digest("benchmark")
KEYS = [SecretKey(digest("benchmark", number.to_bytes(4))) for number in range(2 * WAITERS)]
ADDRESSES = [wire.mailbox(key.public) for key in KEYS]


@contextmanager
def _relay(folder: Path, mailboxes: int, store: str | None = None) -> Iterator[Relay]:
    """A relay with its defaults but for the rate limit, whose mailboxes know our delivery token."""
    with Relay(folder, "--rate-per-min", 0, store=store, env={}) as relay:

        def join(keys: list[SecretKey]) -> None:
            with RelayClient(relay.address) as client:
                for key in keys:
                    client.join(key)
                    client.set_senders(key, [TOKEN])

        with ThreadPoolExecutor(8) as pool:
            list(pool.map(join, (KEYS[start:mailboxes:8] for start in range(8))))
        yield relay
    shutil.rmtree(folder)


def _envelope() -> bytes:
    """2 KB of text, as ntfy takes no other kind of message."""
    return base64.b64encode(os.urandom(1536))


def _send(address: str, count: int = 1) -> bytes:
    body = wire.frame(_envelope() for _ in range(count))
    token = f"{wire.DELIVERY_HEADER}: {TOKEN.hex()}\r\n"
    return load.request("POST", f"/v1/mailboxes/{address}/envelopes", body, token)


def _targets() -> list[str]:
    return random.choices(ADDRESSES[:MAILBOXES], k=SENDS)


def _rate(port: int, requests: list[bytes]) -> float:
    os.sync()  # What the last run left unwritten must not be charged to this one.
    return uvloop.run(load.rate(port, iter(requests)))


def _send_rate(relay: Relay) -> float:
    return _rate(relay.port, [_send(address) for address in _targets()])


def _poll_rate(relay: Relay) -> float:
    keys = random.choices(KEYS[:MAILBOXES], k=SENDS)
    return _rate(relay.port, [load.signed_fetch(key, relay.address, 0) for key in keys])


def _throughput(work: Path) -> Iterator[Row]:
    """The contenders take turns, so that a busy moment on the machine falls on all of them."""
    rates = defaultdict(list)
    with _relay(work / "full", MAILBOXES) as full:
        _rate(full.port, [_send(address, STORED // MAILBOXES) for address in ADDRESSES[:MAILBOXES]])
        for _ in range(ROUNDS):
            with _relay(work / "empty", MAILBOXES) as empty:
                rates["polls"].append(_poll_rate(empty))
                rates["empty"].append(_send_rate(empty))
            rates["full"].append(_send_rate(full))
            for tuning in TUNINGS if shutil.which("ntfy") else ():
                with ntfy(work / "ntfy", tuning) as port:
                    requests = [load.request("POST", f"/{topic}", _envelope()) for topic in _targets()]
                    rates[tuning].append(_rate(port, requests))
                shutil.rmtree(work / "ntfy")
    ours, loaded = median(rates["empty"]), median(rates["full"])
    for tuning in TUNINGS:
        name, beside = "relay: durable 2 KB sends", f"ntfy, {tuning}"
        # The target is against a server that stores what it has answered for, as we do.
        target = "2x or more" if tuning == WRITES_FIRST else ""
        if rates[tuning]:
            theirs = median(rates[tuning])
            measured = f"{ours:,.0f}/s, {ours / theirs:.2f}x"
            yield name, f"{beside}: {theirs:,.0f}/s", measured, target, not target or ours >= 2 * theirs
        else:
            yield name, f"{beside}: not installed", f"{ours:,.0f}/s", target, not target
    yield (
        f"relay: the same with {STORED:,} or more stored",
        f"empty: {ours:,.0f}/s",
        f"{loaded:,.0f}/s, {ours / loaded:.2f}x",
        "within 1.2x",
        ours <= 1.2 * loaded,
    )
    yield "relay: signed polls of empty mailboxes", "", f"{median(rates['polls']):,.0f}/s", "", True


def _waiting(work: Path, kind: str, store: str | None) -> Row:
    with _relay(work / "waiting", 2 * WAITERS, store) as relay:
        before = _memory_mb(relay)
        polls = [load.signed_fetch(key, relay.address, 50_000) for key in KEYS]
        sends = [_send(address) for address in ADDRESSES[:WAITERS]]
        times = uvloop.run(load.wake_times(relay.port, polls, sends, per_second=200))
        each = (_memory_mb(relay) - before) * 1024 / len(polls)
    typical, slow = median(times) * 1000, times[len(times) * 99 // 100 - 1] * 1000
    name = f"relay, {kind}: delivery with {WAITERS:,} or more waiting"
    measured = f"99% in {slow:.0f} ms, median {typical:.0f} ms, {each:.0f} KB a waiter"
    return name, "", measured, "99% in 100 ms", slow <= 100


def _uploads(work: Path, kind: str, store: str | None) -> Row:
    envelope = os.urandom(50 * MIB)
    with _relay(work / "uploads", UPLOADS, store) as relay:

        def upload(address: str) -> None:
            with RelayClient(relay.address) as client:
                client.send(address, [io.BytesIO(envelope)], TOKEN)

        with ThreadPoolExecutor(UPLOADS) as pool:
            list(pool.map(upload, ADDRESSES[:UPLOADS]))
        peak = _memory_mb(relay)
    return f"relay, {kind}: {UPLOADS} uploads of 50 MB at once", "", f"{peak:.0f} MB", "under 250 MB", peak < 250


def _memory_mb(relay: Relay) -> float:
    """The peak of its resident memory, as Linux reports it."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{relay.process.pid}/status").read_text())[1]) / 1024


def _on_postgres(work: Path, server: postgres.Postgres) -> Iterator[Row]:
    with _relay(work / "postgres", MAILBOXES, server.new_database()) as relay:
        polls = median(_poll_rate(relay) for _ in range(3))
        sends = median(_send_rate(relay) for _ in range(3))
    yield "relay, PostgreSQL: durable 2 KB sends", "", f"{sends:,.0f}/s", "", True
    yield "relay, PostgreSQL: signed polls of empty mailboxes", "", f"{polls:,.0f}/s", "", True
    yield _waiting(work, "PostgreSQL", server.new_database())
    yield _uploads(work, "PostgreSQL", server.new_database())


def rows(work: Path) -> Iterator[Row]:
    """(work, beside, measured, target, met). A row without a target only informs."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    yield from _throughput(work)
    yield _waiting(work, "SQLite", None)
    yield _uploads(work, "SQLite", None)
    if postgres.programs():
        with postgres.Postgres() as server:
            yield from _on_postgres(work, server)


if __name__ == "__main__":
    harness.main(rows)

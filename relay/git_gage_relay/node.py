"""One running relay: its store, its waiters, and the chores that it does in the background."""

from __future__ import annotations

import asyncio
import hashlib
import logging
import secrets
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from git_gage.core import wire
from git_gage.core.errors import Unavailable
from git_gage.core.limits import MIB
from git_gage_relay import spare
from git_gage_relay.rate import RateLimit, network
from git_gage_relay.settings import Settings, is_postgres
from git_gage_relay.store.commits import Committer
from git_gage_relay.store.database import Database, StoreFailure
from git_gage_relay.store.facts import Facts
from git_gage_relay.store.ledger import UNKNOWN
from git_gage_relay.store.mail import Mail
from git_gage_relay.store.mailboxes import Mailboxes
from git_gage_relay.store.owners import Owners
from git_gage_relay.store.schema import check_current, migrate
from git_gage_relay.store.sqlite import SQLite
from git_gage_relay.store.tickets import Tickets
from git_gage_relay.store.uploads import Uploads
from git_gage_relay.telemetry import Metrics, log
from git_gage_relay.waiters import Waiters

_CHORE_SECONDS = 10.0


class Node:
    def __init__(self, settings: Settings, database: Database) -> None:
        self.settings = settings
        self.urls = {wire.relay_id(url): url for url in settings.urls}
        self.committer = Committer(database)
        self.owners = Owners(database, self.committer, settings)
        self.tickets = Tickets(database, self.committer, settings)
        self.mail = Mail(database, self.committer, settings)
        self.uploads = Uploads(database, self.committer, settings, self.mail)
        self.mailboxes = Mailboxes(database, self.committer, settings, self.mail, self.tickets)
        self.facts = Facts(database, self.committer)
        self.join_token = settings.join_token
        self.salt = b""
        self._has_spare = True
        self.waiters = Waiters()
        self.rate = RateLimit(settings.rate_per_min)
        self.metrics = Metrics(self.waiters)

    async def prepare(self) -> None:
        self.salt = bytes.fromhex(await self.facts.settle("salt", secrets.token_hex(16)))
        if self.settings.needs_own_token:
            self.join_token = await spare.own_token(self.facts, self.settings.urls[0])
        await self.keep_removals()
        await self.facts.beat()

    async def keep_removals(self) -> None:
        kept = not self.settings.urls or await spare.keep_removals(self.mailboxes, self.settings.urls[0])
        if self._has_spare and not kept:
            log("no_spare_copy")
        self._has_spare = kept

    async def chores(self) -> None:
        shortest_life = min(self.settings.keep_seconds, self.settings.idle_seconds)
        while True:
            self.rate.forget_idle(time.monotonic())
            try:
                await self.keep_removals()
                await self.owners.expire()
                await self.tickets.expire()
                if expired := await self.mail.expire():
                    self.metrics.envelopes["expired"] += expired
                    log("expired", envelopes=expired)
                if idle := await self.mailboxes.expire():
                    log("expired", mailboxes=idle)
                await self.facts.beat()
                self.metrics.store_works(await self.mail.stored_bytes())
            except StoreFailure as failure:
                self.metrics.store_failed(failure.cause)
            except Exception:
                logging.exception("chores_failed")
            await asyncio.sleep(min(_CHORE_SECONDS, self.settings.patience, shortest_life + 0.1))


@lru_cache(maxsize=4096)
def source(salt: bytes, host: str) -> int:
    """What the store keeps of a network address: so few bits that hundreds of addresses fit them."""
    return UNKNOWN + 1 + int.from_bytes(hashlib.sha256(salt + network(host).encode()).digest()[:3])


def open_database(settings: Settings, *, visiting: bool = False) -> Database:
    if not is_postgres(settings.store):
        return SQLite(Path(settings.store), settings.min_free_mb * MIB, visiting=visiting)
    try:
        from git_gage_relay.store.postgres import Postgres
    except ImportError:
        hint = "Install git-gage with its `postgres` extra: git-gage[postgres]."
        raise Unavailable("no_driver", "the PostgreSQL driver is not installed", hint) from None
    return Postgres(settings.store)


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except StoreFailure as failure:
        cause = failure.detail.partition("\n")[0]
        hint = "Check --store. If the store is damaged, restore a backup: it has not been changed."
        raise Unavailable("store", f"cannot open the store: {cause}", hint) from None


@asynccontextmanager
async def visiting(settings: Settings) -> AsyncIterator[Mailboxes]:
    """For an operator's command, beside any relay that is running."""
    with _explaining():
        database = open_database(settings, visiting=True)
        try:
            await check_current(database)
            yield Node(settings, database).mailboxes
        finally:
            await database.close()


@asynccontextmanager
async def running(settings: Settings) -> AsyncIterator[Node]:
    with _explaining():
        database = open_database(settings)
        await migrate(database)
        node = Node(settings, database)
        await node.prepare()
    tasks = [asyncio.create_task(node.chores()), asyncio.create_task(database.listen(node.waiters))]
    try:
        yield node
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        with suppress(StoreFailure):
            await node.keep_removals()
        await node.committer.finish()
        await database.close()

"""Mailboxes and what guards them: challenges, nonces and the hashes of delivery tokens."""

from __future__ import annotations

import time

from git_gage.core import wire
from git_gage_relay.refusals import Refusal
from git_gage_relay.settings import Settings
from git_gage_relay.store.commits import Committer
from git_gage_relay.store.database import Database, run_rows
from git_gage_relay.store.ledger import UNKNOWN, charge_rows

_CHALLENGE_SECONDS = 120
_SEEN_SECONDS = 3600  # A visit is noted no more often than this, to spare each poll a write.
# A larger set of tokens may fill only a part of its address's share, so that mail from there still passes.
_USUAL_TOKENS, _PART_FOR_MORE = 500, 1 / 3
# Twice the time for which a request is valid, because the nodes' clocks may differ too.
_NONCE_SECONDS = 2 * wire.SKEW_SECONDS
_REMOVED = "SELECT 1 FROM removed WHERE address = ? AND undone = 0"


class Owners:
    def __init__(self, database: Database, committer: Committer, settings: Settings) -> None:
        self._database = database
        self._committer = committer
        self._settings = settings

    async def visit(self, mailbox: str) -> bool:
        """Whether it is open. If so, it has not been idle."""
        found, now = await self._database.read("SELECT seen FROM mailboxes WHERE address = ?", (mailbox,)), time.time()
        if found and abs(now - found[0][0]) > min(_SEEN_SECONDS, self._settings.idle_seconds / 10):
            sql = "UPDATE mailboxes SET seen = ? WHERE address = ?"
            await self._committer.alone(lambda: self._database.run(sql, (int(now), mailbox)))
        return bool(found)

    async def is_removed(self, mailbox: str) -> bool:
        return bool(await self._database.read(_REMOVED, (mailbox,)))

    async def spend(self, credential: wire.Credential) -> None:
        await self._committer.together(self._spend, (credential.time + _NONCE_SECONDS, credential.nonce))

    async def _spend(self, nonces: list[tuple[int, bytes]]) -> list[Refusal | None]:
        sql = "INSERT INTO nonces VALUES {rows} ON CONFLICT DO NOTHING RETURNING expires, nonce"
        fresh = set(await run_rows(self._database, sql, nonces))
        results: list[Refusal | None] = []
        for nonce in nonces:
            results.append(None if nonce in fresh else Refusal("replayed"))
            fresh.discard(nonce)
        return results

    async def challenge(self, mailbox: str, answer: bytes, invited_by: str | None = None) -> None:
        row = (mailbox, answer, int(time.time()) + _CHALLENGE_SECONDS, invited_by)
        await self._committer.alone(lambda: self._database.run("INSERT INTO challenges VALUES (?, ?, ?, ?)", row))

    async def open(self, mailbox: str, answer: bytes, source: int = UNKNOWN) -> None:
        async def work() -> None:
            now = int(time.time())
            if await self._database.run(_REMOVED, (mailbox,)):
                raise Refusal("removed")
            sql = "DELETE FROM challenges WHERE mailbox = ? AND answer = ? AND expires > ? RETURNING invited_by"
            if not (answered := await self._database.run(sql, (mailbox, answer, now))):
                raise Refusal("bad_answer")
            if not await self._database.run("SELECT 1 FROM mailboxes WHERE address = ?", (mailbox,)):
                await charge_rows(self._database, self._settings, {source: 1})
                sql = "INSERT INTO mailboxes (address, source, seen, invited_by) VALUES (?, ?, ?, ?)"
                await self._database.run(sql, (mailbox, source, now, answered[0][0]))

        await self._committer.alone(work)

    async def set_senders(self, mailbox: str, hashes: set[bytes]) -> None:
        async def work() -> None:
            [(before,)] = await self._database.run("SELECT count(*) FROM senders WHERE mailbox = ?", (mailbox,))
            more = {await source_of(self._database, mailbox): len(hashes) - before}
            part = _PART_FOR_MORE if len(hashes) > _USUAL_TOKENS else 1
            await charge_rows(self._database, self._settings, more, part=part)
            await self._database.run("DELETE FROM senders WHERE mailbox = ?", (mailbox,))
            await run_rows(self._database, "INSERT INTO senders VALUES {rows}", [(mailbox, h) for h in hashes])

        await self._committer.alone(work)

    async def expire(self) -> None:
        async def work() -> None:
            for table in ("nonces", "challenges"):
                await self._database.run(f"DELETE FROM {table} WHERE expires < ?", (int(time.time()),), bulky=True)

        await self._committer.alone(work)


async def source_of(database: Database, mailbox: str) -> int:
    """The address that opened a mailbox is charged for its tokens and tickets."""
    for (source,) in await database.run("SELECT source FROM mailboxes WHERE address = ?", (mailbox,)):
        return int(source)
    raise Refusal("no_mailbox")

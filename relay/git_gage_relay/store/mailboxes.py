"""Mailboxes as their operator sees them: listing them, removing one, and clearing away the idle."""

from __future__ import annotations

import time
from typing import NamedTuple

from git_gage_relay.settings import Settings
from git_gage_relay.store.commits import Committer
from git_gage_relay.store.database import Database
from git_gage_relay.store.ledger import WHOLE, charge_rows
from git_gage_relay.store.mail import Mail
from git_gage_relay.store.tickets import Tickets

_EXPIRED_AT_ONCE = 20
_LISTING = """
    SELECT address, seen, envelopes, size,
        (SELECT count(*) FROM senders WHERE mailbox = address),
        (SELECT count(*) FROM tickets WHERE offered_by = address AND spent_by IS NULL),
        source, invited_by
    FROM mailboxes ORDER BY seen DESC, address
"""


class Mailbox(NamedTuple):
    address: str
    seen: int
    envelopes: int
    size: int
    tokens: int
    tickets: int
    source: int
    invited_by: str | None


class Removal(NamedTuple):
    changed: int  # in milliseconds
    undone: bool


class Mailboxes:
    def __init__(
        self, database: Database, committer: Committer, settings: Settings, mail: Mail, tickets: Tickets
    ) -> None:
        self._database = database
        self._committer = committer
        self._settings = settings
        self._mail = mail
        self._tickets = tickets

    async def listing(self) -> list[Mailbox]:
        return [Mailbox._make(row) for row in await self._database.read(_LISTING)]

    async def removed(self) -> list[str]:
        return sorted(address for address, each in (await self.removals()).items() if not each.undone)

    async def removals(self) -> dict[str, Removal]:
        """Those that were undone too, so that an older copy cannot bring them back."""
        rows = await self._database.read("SELECT address, changed, undone FROM removed")
        return {address: Removal(changed, bool(undone)) for address, changed, undone in rows}

    async def remove(self, mailbox: str) -> None:
        """Delete it with all that it holds, and keep its key out."""
        await self._change(mailbox, undone=False)

    async def let_back(self, mailbox: str) -> None:
        await self._change(mailbox, undone=True)

    async def _change(self, mailbox: str, *, undone: bool) -> None:
        last = (await self.removals()).get(mailbox, Removal(0, True))
        await self.apply(mailbox, Removal(max(time.time_ns() // 10**6, last.changed + 1), undone))

    async def apply(self, mailbox: str, removal: Removal) -> None:
        """Unless the store has a later word on that mailbox."""

        async def work() -> None:
            sql = """
                INSERT INTO removed VALUES (?, ?, ?) ON CONFLICT (address) DO UPDATE
                SET changed = excluded.changed, undone = excluded.undone WHERE excluded.changed > removed.changed
                RETURNING 1
            """
            if await self._database.run(sql, (mailbox, removal.changed, int(removal.undone))) and not removal.undone:
                await self._database.run("DELETE FROM challenges WHERE invited_by = ?", (mailbox,))
                await self._delete(mailbox)

        await self._committer.alone(work)

    async def expire(self) -> int:
        """Delete those whose owners have stayed away, once no mail waits in them. In steps, as with mail."""

        async def some() -> int:
            sql = f"SELECT address FROM mailboxes WHERE seen < ? AND envelopes = 0 LIMIT {_EXPIRED_AT_ONCE}"
            idle = await self._database.run(sql, (int(time.time() - self._settings.idle_seconds),))
            for (mailbox,) in idle:
                await self._delete(mailbox)
            await self._database.run(f"DELETE FROM usage WHERE size = 0 AND source != {WHOLE}")
            return len(idle)

        total = 0
        while count := await self._committer.alone(some):
            total += count
        return total

    async def _delete(self, mailbox: str) -> None:
        await self._mail.delete_where("mailbox = ?", mailbox)
        await self._tickets.delete_where("offered_by = ?", mailbox)
        tokens = await self._database.run("DELETE FROM senders WHERE mailbox = ? RETURNING 1", (mailbox,))
        for (source,) in await self._database.run(
            "DELETE FROM mailboxes WHERE address = ? RETURNING source", (mailbox,)
        ):
            await charge_rows(self._database, self._settings, {source: -1 - len(tokens)})

"""What I have sent, and how each delivery stands. Only a delivery that the user approved has a row."""

from __future__ import annotations

import os
from typing import NamedTuple

from git_gage.store.home.database import Database

QUEUED, FAILED, DELIVERED, EXPORTED = "queued", "failed", "delivered", "exported"
LONGEST_WAIT = 3600
_CLAIM_SECONDS = 900


class Sent(NamedTuple):
    id: str
    oid: bytes
    store: str | None


class Delivery(NamedTuple):
    id: str
    token: str
    state: str
    carrier: str = ""
    error: str = ""
    attempts: int = 0
    next_try: int = 0
    pid: int | None = None

    def is_due(self, now: int) -> bool:
        """A time beyond the longest wait was set by a wrong clock."""
        return not now < self.next_try <= now + LONGEST_WAIT

    def under_way(self, now: int) -> bool:
        """Whether another process is delivering it. A process id may be reused, so the claim also lapses."""
        if self.pid in (None, os.getpid()) or self.is_due(now):
            return False
        try:
            os.kill(self.pid or 0, 0)
        except OSError:
            return False
        return True


class Outbox:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, sent: Sent, draft: str) -> None:
        store = sent.store and os.fsencode(sent.store)
        self._db.run("INSERT INTO sent VALUES (NULL, ?, ?, ?, ?)", sent.id, sent.oid, store, draft)

    def get(self, identifier: str) -> Sent | None:
        rows = self._db.rows("SELECT oid, store FROM sent WHERE id = ?", identifier)
        return next((Sent(identifier, oid, store and os.fsdecode(store)) for oid, store in rows), None)

    def last_from(self, draft: str) -> Sent | None:
        identifier = self._db.value("SELECT id FROM sent WHERE draft = ? ORDER BY seq DESC LIMIT 1", draft)
        return self.get(identifier) if identifier else None

    def deliveries(self, identifier: str) -> dict[str, Delivery]:
        return {row[1]: Delivery(*row) for row in self._db.rows("SELECT * FROM deliveries WHERE id = ?", identifier)}

    def undelivered(self, notice_type: str) -> list[tuple[str, str]]:
        """The id and the one recipient of each such notice that has not left."""
        query = """SELECT id, recipients FROM sent JOIN bundles USING (id) LEFT JOIN deliveries USING (id)
                   WHERE type = ? AND coalesce(state, '') NOT IN (?, ?)"""
        return self._db.rows(query, notice_type, DELIVERED, EXPORTED)

    def queued(self) -> list[Delivery]:
        query = "SELECT deliveries.* FROM deliveries JOIN sent USING (id) WHERE state = ? ORDER BY sent.seq"
        return [Delivery(*row) for row in self._db.rows(query, QUEUED)]

    def stuck(self, most: int) -> list[Delivery]:
        query = "SELECT * FROM deliveries WHERE state IN (?, ?) ORDER BY rowid DESC LIMIT ?"
        return [Delivery(*row) for row in self._db.rows(query, QUEUED, FAILED, most)]

    def has_left(self, identifier: str) -> bool:
        return any(each.state in (DELIVERED, EXPORTED) for each in self.deliveries(identifier).values())

    def cancel(self, identifier: str) -> None:
        """Take back the approval of each delivery that has not left."""
        self._db.run("DELETE FROM deliveries WHERE id = ? AND +state IN (?, ?)", identifier, QUEUED, FAILED)

    def drop(self, delivery: Delivery) -> None:
        self._db.run("DELETE FROM deliveries WHERE id = ? AND token = ?", delivery.id, delivery.token)

    def claim(self, delivery: Delivery, now: int) -> None:
        """Mark it as under way in this process."""
        self.save(delivery._replace(pid=os.getpid(), next_try=now + _CLAIM_SECONDS))

    def save(self, delivery: Delivery) -> None:
        self._db.run("REPLACE INTO deliveries VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *delivery)

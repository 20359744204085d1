"""The invitations that I have made, and those that I have answered."""

from __future__ import annotations

from typing import NamedTuple

from git_gage.store.home.database import Database

OPEN, USED, CANCELLED = "open", "used", "cancelled"


class Made(NamedTuple):
    id: str
    shared: bytes
    purpose: int
    name: str
    team: str
    carrier: str
    expires: int
    state: str = OPEN
    used_by: str = ""
    used_at: int = 0


class Awaited(NamedTuple):
    id: str
    purpose: int
    inviter: str
    name: str  # the inviter's
    carrier: str
    until: int
    sealing: bytes  # the hybrid key that the invitation gives for the inviter
    needs: str | None = None  # The ids of the snapshot, once the welcome has come.


class Invitations:
    def __init__(self, db: Database) -> None:
        self._db = db

    def made(self) -> list[Made]:
        return [Made(*row) for row in self._db.rows("SELECT * FROM invitations ORDER BY rowid")]

    def save(self, made: Made) -> None:
        self._db.run("REPLACE INTO invitations VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *made)

    def awaited(self) -> list[Awaited]:
        return [Awaited(*row) for row in self._db.rows("SELECT * FROM awaited")]

    def wait_for(self, awaited: Awaited) -> None:
        self._db.run("REPLACE INTO awaited VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *awaited)

    def stop_waiting(self, awaited: Awaited) -> None:
        self._db.run("DELETE FROM awaited WHERE id = ?", awaited.id)

"""The agent keys that were made here, and where each has its mailbox."""

from __future__ import annotations

from git_gage.store.home.database import Database


class AgentKeys:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, token: str, salt: str, carrier: str) -> None:
        self._db.run("INSERT INTO agent_keys VALUES (?, ?, ?)", token, salt, carrier)

    def carrier_of(self, token: str) -> str | None:
        carrier: str | None = self._db.value("SELECT carrier FROM agent_keys WHERE token = ?", token)
        return carrier

    def salts_at(self, carrier: str) -> dict[str, str]:
        return dict(self._db.rows("SELECT token, salt FROM agent_keys WHERE carrier = ?", carrier))

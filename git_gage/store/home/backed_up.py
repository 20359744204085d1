"""The tables that an identity backup holds whole: all that must not be forgotten, and all that `revoke` needs."""

from __future__ import annotations

from typing import Any

from git_gage.store.home.database import Database

_TABLES = (
    "grants",
    "grant_requests",
    "served",
    "revocation_lists",
    "revoked",
    "challenges",
    "landmarks",
    "statements",
    "teams",
    "names",
    "remotes",
    "agent_keys",
)


def dump(db: Database) -> dict[str, list[list[Any]]]:
    with db.transaction():
        return {
            table: [
                [{"hex": cell.hex()} if isinstance(cell, bytes) else cell for cell in row]
                for row in db.rows(f"SELECT * FROM {table}")
            ]
            for table in _TABLES
        }


def load(db: Database, dumped: dict[str, list[list[Any]]]) -> None:
    for table in _TABLES:
        db.run(f"DELETE FROM {table}")  # what a restore that was cut off left
        for row in dumped.get(table, ()):  # Version 1 has fewer.
            cells = (bytes.fromhex(cell["hex"]) if isinstance(cell, dict) else cell for cell in row)
            db.run(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", *cells)

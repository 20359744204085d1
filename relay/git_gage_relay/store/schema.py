"""The tables, and the steps that bring an older store up to date."""

from __future__ import annotations

import time

from git_gage.core.errors import Unavailable
from git_gage_relay.store.database import Database, no_store

# One entry for each version. A released entry never changes.
MIGRATIONS: list[tuple[str, ...]] = [
    (
        "CREATE TABLE usage (size BIGINT NOT NULL)",
        "INSERT INTO usage VALUES (0)",
        """CREATE TABLE mailboxes (
            address TEXT PRIMARY KEY,
            size BIGINT NOT NULL DEFAULT 0,
            envelopes BIGINT NOT NULL DEFAULT 0,
            stranger_size BIGINT NOT NULL DEFAULT 0,
            stranger_envelopes BIGINT NOT NULL DEFAULT 0
        ) {keyed}""",
        "CREATE TABLE senders (mailbox TEXT, hash {bytes}, PRIMARY KEY (mailbox, hash)) {keyed}",
        # A large envelope has its bytes in `parts`. Until it is `ready`, its row only holds its room.
        """CREATE TABLE envelopes (
            id {serial},
            mailbox TEXT NOT NULL,
            hash {bytes} NOT NULL,
            size BIGINT NOT NULL,
            stranger BOOLEAN NOT NULL,
            ready BOOLEAN NOT NULL,
            expires DOUBLE PRECISION NOT NULL,
            body {sealed},
            UNIQUE (mailbox, hash)
        )""",
        "CREATE INDEX envelopes_by_expiry ON envelopes (expires)",
        """CREATE TABLE parts (
            envelope BIGINT, number BIGINT, body {sealed} NOT NULL, PRIMARY KEY (envelope, number)
        )""",
        # The time comes first, so that new rows go to the end and old ones leave from the start.
        "CREATE TABLE nonces (expires BIGINT, nonce {bytes}, PRIMARY KEY (expires, nonce)) {keyed}",
        """CREATE TABLE challenges (
            mailbox TEXT, answer {bytes}, expires BIGINT NOT NULL, PRIMARY KEY (mailbox, answer)
        ) {keyed}""",
    ),
    (
        """CREATE TABLE tickets (
            name {bytes} PRIMARY KEY, offered_by TEXT NOT NULL, expires BIGINT NOT NULL, spent_by TEXT
        ) {keyed}""",
        "CREATE INDEX tickets_by_mailbox ON tickets (offered_by)",
        "CREATE INDEX tickets_by_expiry ON tickets (expires)",
    ),
    (
        # A source stands for a network address. Source 0 has the whole store's size, and 1 all that is older.
        "ALTER TABLE usage ADD source BIGINT NOT NULL DEFAULT 0",
        "CREATE UNIQUE INDEX usage_by_source ON usage (source)",
        "INSERT INTO usage SELECT size, 1 FROM usage",
        "ALTER TABLE envelopes ADD source BIGINT NOT NULL DEFAULT 1",
        "ALTER TABLE envelopes ADD paused BOOLEAN NOT NULL DEFAULT FALSE",
        "ALTER TABLE tickets ADD source BIGINT NOT NULL DEFAULT 1",
        "ALTER TABLE mailboxes ADD source BIGINT NOT NULL DEFAULT 1",
        "ALTER TABLE mailboxes ADD seen BIGINT NOT NULL DEFAULT {now}",
        "ALTER TABLE mailboxes ADD invited_by TEXT",
        "CREATE INDEX mailboxes_by_use ON mailboxes (seen)",
        "ALTER TABLE challenges ADD invited_by TEXT",
        "CREATE TABLE removed (address TEXT PRIMARY KEY, changed BIGINT NOT NULL, undone INTEGER NOT NULL) {keyed}",
        "CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) {keyed}",
    ),
]


async def migrate(database: Database) -> None:
    async with database.transaction():
        if not await database.run(database.list_tables):
            await database.run("CREATE TABLE relay_schema (version INTEGER NOT NULL)")
            await database.run("INSERT INTO relay_schema VALUES (0)")
        version = await _version(database)
        for number, statements in enumerate(MIGRATIONS[version:], version + 1):
            for statement in statements:
                await database.run(statement.format(now=int(time.time()), **database.column_types))
            await database.run("UPDATE relay_schema SET version = ?", (number,))


async def check_current(database: Database) -> None:
    """For a visitor, who must not change the tables under a relay that is running."""
    async with database.transaction():
        if not await database.run(database.list_tables):
            raise no_store("that database")
        if await _version(database) < len(MIGRATIONS):
            hint = "Start this version's relay on it first."
            raise Unavailable("older_store", "the store was last used by an older relay", hint)


async def _version(database: Database) -> int:
    if ("relay_schema",) not in await database.run(database.list_tables):
        raise Unavailable(
            "foreign_store",
            "the store holds tables that are not a relay's",
            "Give the relay an empty folder, database or schema of its own.",
        )
    [(version,)] = await database.run("SELECT version FROM relay_schema")
    if version > len(MIGRATIONS):
        raise Unavailable(
            "newer_store",
            f"the store has schema version {version}, and this relay knows {len(MIGRATIONS)}",
            "Upgrade git-gage.",
        )
    return int(version)

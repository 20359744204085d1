"""The git remotes that I have agreed to use, and what I remember of refs there."""

from __future__ import annotations

import os
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from git_gage.core import git_address
from git_gage.store.home.database import Database


class Way(NamedTuple):
    address: str  # as others know it
    url: str  # with no credential
    typed: bool = False  # The user gave this very URL, so none of a clone's takes its place.
    clone: str = ""  # the git folder whose config has the credentials


class Mark(StrEnum):
    TAKEN = "taken"  # My mail, stored here but not yet deleted there. `until` is the next try.
    FAILING = "failing"  # My mail, which could not be fetched, and must not hold up the rest.
    CARRIED = "carried"  # a handoff that I pushed
    GONE = "gone"  # one that I then found missing


class Remotes:
    def __init__(self, db: Database) -> None:
        self._db = db

    def ways(self) -> list[Way]:
        rows = self._db.rows("SELECT address, url, typed, clone FROM remotes")
        return [Way(address, url, bool(typed), os.fsdecode(clone)) for address, url, typed, clone in rows]

    def save(self, way: Way) -> None:
        self._db.run("REPLACE INTO remotes VALUES (?, ?, ?, ?)", *way[:-1], os.fsencode(way.clone))

    def remove(self, address: str) -> None:
        for table in ("remotes", "remote_refs"):
            self._db.run(f"DELETE FROM {table} WHERE address = ?", address)

    def unanswered(self) -> list[tuple[str, str]]:
        """The remote and the recipient of each handoff that is still being offered."""
        both = "offers JOIN deliveries USING (id, token)"
        query = f"SELECT carrier, token FROM {both} WHERE offers.next_try AND carrier LIKE ?"
        return [(carrier, token) for carrier, token in self._db.rows(query, git_address.PREFIX + "%")]


class Marks:
    def __init__(self, db: Database, address: str) -> None:
        self._db, self._address = db, address

    def of(self, *marks: Mark) -> dict[str, int]:
        """Each ref with its time."""
        rows = self._db.rows("SELECT ref, mark, until FROM remote_refs WHERE address = ?", self._address)
        return {os.fsdecode(ref): until for ref, mark, until in rows if mark in marks}

    def set(self, refs: Iterable[str], mark: Mark, until: int, now: int) -> None:
        with self._db.transaction():
            self._db.run("DELETE FROM remote_refs WHERE until < ? AND mark != ?", now, Mark.TAKEN)
            for ref in map(os.fsencode, refs):
                self._db.run("REPLACE INTO remote_refs VALUES (?, ?, ?, ?)", self._address, ref, mark, until)

    def clear(self, refs: Iterable[str]) -> None:
        with self._db.transaction():
            for ref in map(os.fsencode, refs):
                self._db.run("DELETE FROM remote_refs WHERE address = ? AND ref = ?", self._address, ref)

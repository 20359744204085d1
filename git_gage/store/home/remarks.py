"""What a preview says that a manifest does not, and the findings of the secret scan that the user has waived."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from typing import NamedTuple

from git_gage.core import paths
from git_gage.store.home.database import Database

BY_MARK, BY_PATH, REMEMBERED = "mark", "path", "remembered"


class Found(NamedTuple):
    """A finding of the secret scan, and where it is. It holds nothing of the secret."""

    rule: str
    place: str  # a path, or words such as "the subject"
    line: int | None
    masked: str
    mark: str | None = None  # None if it cannot be waived by itself
    waived: str | None = None  # BY_MARK, BY_PATH or REMEMBERED

    @property
    def where(self) -> str:
        return f"{self.place}, line {self.line}" if self.line else self.place

    @property
    def what(self) -> str:
        return f"{self.rule} ({self.masked})" if self.line else self.rule


class Account(NamedTuple):
    """Of a transcript that goes."""

    host: str
    id: str  # the host's own, which does not travel
    chosen: str  # current, latest or named
    request: str  # the first one's start
    turns: int
    typed: int
    rewound: int
    calls: int
    masked: int
    stays: dict[str, int]
    unread: dict[str, int]
    elsewhere: str  # where it was held, if not in this repository


class Remarks(NamedTuple):
    untracked: Sequence[str] = ()
    left_out: Sequence[tuple[str, str]] = ()  # a path, and why
    waived: Sequence[Found] = ()
    idle_excludes: Sequence[str] = ()  # Each matched nothing, and so may be mistyped.
    transcript: Account | None = None


class Waiver(NamedTuple):
    mark: str
    rule: str
    place: str
    time: int
    repository: str  # the folder in which it was given


def save(db: Database, identifier: str, remarks: Remarks) -> None:
    db.run("REPLACE INTO remarks VALUES (?, ?)", identifier, json.dumps(remarks))


def load(db: Database, identifier: str) -> Remarks | None:
    value = db.value("SELECT value FROM remarks WHERE id = ?", identifier)
    if value is None:
        return None
    untracked, left_out, waived, idle_excludes, *told = json.loads(value)
    found, account = [Found(*each) for each in waived], Account(*told[0]) if any(told) else None
    return Remarks(untracked, list(map(tuple, left_out)), found, idle_excludes, account)


def add_waiver(db: Database, scope: bytes, waiver: Waiver) -> None:
    row = waiver.mark, waiver.rule, paths.to_bytes(waiver.place), waiver.time, os.fsencode(waiver.repository)
    db.run("INSERT OR IGNORE INTO waivers VALUES (?, ?, ?, ?, ?, ?)", scope, *row)


def waived_in(db: Database, scope: bytes) -> set[str]:
    return {mark for (mark,) in db.rows("SELECT mark FROM waivers WHERE scope = ?", scope)}


def waivers(db: Database) -> list[Waiver]:
    rows = db.rows("SELECT mark, rule, place, time, repository FROM waivers ORDER BY time, place, mark")
    return [Waiver(mark, rule, paths.to_text(place), time, os.fsdecode(at)) for mark, rule, place, time, at in rows]


def forget_waiver(db: Database, mark: str) -> None:
    db.run("DELETE FROM waivers WHERE mark = ?", mark)

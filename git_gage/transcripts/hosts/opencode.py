"""OpenCode: one SQLite database for all projects, or the JSON that `opencode export` prints."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby

from git_gage.transcripts import host, records
from git_gage.transcripts.host import Host, Session
from git_gage.transcripts.notes import IMAGE, QUESTIONS, THINKING, UNKNOWN, Notes
from git_gage.transcripts.records import Record

_BOOKKEEPING = ("step-start", "step-finish", "snapshot", "patch", "compaction", "agent", "retry")
_REASON = "The user rejected permission to use this specific tool call with the following feedback: "
_PARTS = """SELECT message.id, message.data, part.data FROM message JOIN part ON part.message_id = message.id
WHERE message.session_id = ? ORDER BY message.time_created, message.id, part.id"""
_LAST_PARTS = """SELECT data FROM part WHERE message_id =
(SELECT id FROM message WHERE session_id = ? ORDER BY time_created DESC, id DESC LIMIT 1)"""


def in_database(path: str) -> Iterator[Session]:
    with suppress(sqlite3.Error), records.database(path) as db:
        rows = db.execute("SELECT id, time_updated, directory FROM session WHERE parent_id IS NULL").fetchall()
        yield from (Session(str(name), path, (changed or 0) / 1000, str(folder)) for name, changed, folder in rows)


def _sessions(roots: Sequence[str] | None) -> Iterator[Session]:
    for file in host.listing(os.path.join(host.home("XDG_DATA_HOME", "~/.local/share"), "opencode")):
        if file.name.startswith("opencode") and file.name.endswith(".db"):  # Each release channel has its own.
            yield from in_database(file.path)


class _Reader:
    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self._undone_from: object = None
        self._undone: int | None = None

    def about(self, session: Record) -> None:
        self._notes.ran_in(session.get("directory"))
        self._notes.version = host.text_at(session, "version")
        self._undone_from = host.text_at(session, "revert", "messageID") or None

    def message(self, message: Record) -> None:
        notes, info = self._notes, message["info"]
        notes.time = (info.get("time") or {}).get("created")
        notes.model = info.get("modelID") or notes.model
        if self._undone_from and info.get("id") == self._undone_from:
            self._undone = len(notes.entries)
        typed: list[str] = []
        notes.each(message["parts"], lambda part: self._part(info, part, typed))
        notes.person("\n".join(typed))

    def _part(self, info: Record, part: Record, typed: list[str]) -> None:
        notes, kind = self._notes, part["type"]
        if kind == "text" and (part.get("synthetic") or part.get("ignored")):
            notes.context(part["text"])
        elif kind == "text" and info["role"] == "user":
            typed += filter(None, [notes.typed(part["text"], vouched=True)])
        elif kind == "text" and info["role"] == "assistant":
            (notes.summary if info.get("summary") is True else notes.agent)(part["text"])
        elif kind == "tool":
            self._call(part.get("callID"), part["tool"], part["state"])
        elif kind in ("reasoning", "file"):
            notes.stays[THINKING if kind == "reasoning" else IMAGE] += 1
        elif kind not in _BOOKKEEPING:
            notes.unread[UNKNOWN] += 1

    def _call(self, identifier: object, tool: str, state: Record) -> None:
        notes, more = self._notes, state.get("metadata") or {}
        notes.call(identifier, tool, state.get("input"))
        notes.result(identifier, state.get("output"), failed=state.get("status") == "error" or more.get("exit"))
        if tool in QUESTIONS:
            notes.answered(more.get("answers"))
        if (error := host.text_at(state, "error").removeprefix("Error: ")).startswith(_REASON):
            notes.person(error.removeprefix(_REASON))

    def finish(self) -> None:
        if self._undone is not None:
            self._notes.rewind(self._undone)


def _from_database(session: Session, reader: _Reader, notes: Notes) -> None:
    with records.database(session.path) as db:
        db.row_factory = sqlite3.Row
        about = dict(db.execute("SELECT * FROM session WHERE id = ?", (session.id,)).fetchone() or {})
        reader.about(about | {"revert": records.parsed(about.get("revert"))})
        for (identifier, data), rows in groupby(db.execute(_PARTS, (session.id,)), lambda row: tuple(row[:2])):
            info = records.parsed(data)
            info = info | {"id": identifier} if isinstance(info, dict) else None
            notes.each([{"info": info, "parts": (records.parsed(row[2]) for row in rows)}], reader.message)


def _read(session: Session, notes: Notes) -> None:
    reader = _Reader(notes)
    if session.folder is None:
        readers = {"info": reader.about, "messages": reader.message}
        notes.each(records.members(session.path, notes.unread), lambda member: readers[member[0]](member[1]))
    else:
        try:
            _from_database(session, reader, notes)
        except sqlite3.Error:
            notes.unread["table of OpenCode's"] += 1
    reader.finish()


def _under_way(session: Session) -> Iterator[str]:
    with suppress(sqlite3.Error), records.database(session.path) as db:
        for part in [records.parsed(data) for (data,) in db.execute(_LAST_PARTS, (session.id,))]:
            if host.text_at(part, "state", "status") in ("pending", "running"):
                yield json.dumps([part.get("tool"), part["state"].get("input")])


HOST = Host("OpenCode", "opencode", "OPENCODE", False, _sessions, lambda session: session.folder, _read, _under_way)

"""Gemini CLI: tmp/<project>/chats/session-*.jsonl, where a repeated id updates its message. Once it was one object."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from git_gage.transcripts import host, records, tools
from git_gage.transcripts.host import Host, Session
from git_gage.transcripts.notes import IMAGE, QUESTIONS, THINKING, UNKNOWN, Entry, Notes
from git_gage.transcripts.records import Record

_FILES = "--- Content from referenced files ---"
_SHELL = re.compile(r"I ran the following shell command:\n```sh\n(.*?)\n```\n\nThis produced", re.DOTALL)
_NOT_TYPED = (
    "System: P",
    "[System: ",
    "This is the Gemini CLI. ",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor",
)
_THANKS = "Got it. Thanks for the additional context!"  # The host writes it after a summary.
_EXIT = re.compile(r"^Exit Code: [1-9]", re.MULTILINE)


def _sessions(roots: Sequence[str] | None) -> Iterator[Session]:
    hashed = {hashlib.sha256(os.fsencode(root)).hexdigest(): root for root in roots or ()}
    for project in host.listing(os.path.join(host.home("GEMINI_CLI_HOME", "~"), ".gemini", "tmp")):
        folder = hashed.get(project.name)
        with suppress(OSError), open(os.path.join(project.path, ".project_root"), "rb") as marker:
            folder = os.fsdecode(marker.read().strip())
        for file in host.listing(os.path.join(project.path, "chats")):
            if name := re.fullmatch(r"session-(?:.*-)?(.+)\.jsonl?", file.name):
                about = next(host.head(file.path), {}) if not folder or roots is None else {}
                ran_in = folder or hashed.get(host.text_at(about, "projectHash"))
                yield from host.session(host.text_at(about, "sessionId") or name[1], file.path, ran_in)


def _parts(content: Any) -> list[Record]:
    listed = content if type(content) is list else [content] if content else []
    return [{"text": part} if type(part) is str else part for part in listed]


class _Reader:
    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self._starts: dict[object, int] = {}  # for a message, its first entry
        self._answers: dict[object, Entry] = {}
        self._finished: set[object] = set()
        self._said: set[int] = set()
        self._is_replaying = False
        self._asked: Entry | None = None

    def read(self, record: Record) -> None:
        if "$rewindTo" in record:
            self._notes.rewind(self._starts[record["$rewindTo"]])
        elif "$set" in record or "$patch" in record or "sessionId" in record:
            self._notes.each(record.get("$set", record).get("messages", ()), self._message)
            self._is_replaying = False
        else:
            self._message(record)

    def _message(self, message: Record) -> None:
        notes, kind, identifier = self._notes, message["type"], message["id"]
        notes.time, is_new = message.get("timestamp"), identifier not in self._starts
        self._starts.setdefault(identifier, len(notes.entries))
        if kind == "gemini":
            self._answer(message, is_new)
        elif kind == "user" and is_new:
            self._request(_parts(message.get("displayContent") or message["content"]))
        elif kind not in ("user", "info", "warning", "error"):
            notes.unread[UNKNOWN] += 1

    def _is_replayed(self, text: str) -> bool:
        """After a summary, the turns that it left alone are written again under new ids."""
        is_replayed = self._is_replaying and hash(text) in self._said
        self._said.add(hash(text))
        return is_replayed

    def _request(self, parts: list[Record]) -> None:
        notes = self._notes
        if any("functionResponse" in part for part in parts):
            return
        notes.stays[IMAGE] += sum("text" not in part for part in parts)
        text, referenced, files = "".join(part.get("text", "") for part in parts).partition(_FILES)
        if referenced:
            notes.context(files)
            text = text.removesuffix("\n")
        if "</state_snapshot>" in text and text.lstrip().startswith(("<state_snapshot>", "<scratchpad>", "```")):
            self._summary(text[text.find("<state_snapshot>") :])
        elif self._is_replayed(text):
            pass
        elif (command := _SHELL.match(text)) or text.startswith(_NOT_TYPED):
            notes.context(text)
            notes.person(f"! {command[1]}" if command else "")
        else:
            self._asked = notes.person(notes.typed(text))

    def _summary(self, text: str) -> None:
        self._notes.summary(text)
        self._is_replaying, self._asked = True, None

    def _answer(self, message: Record, is_new: bool) -> None:
        notes, identifier = self._notes, message["id"]
        notes.model = message.get("model") or notes.model
        notes.stays[THINKING] += is_new * len(message.get("thoughts") or ())
        text = "".join(part.get("text", "") for part in _parts(message.get("content")) if not part.get("thought"))
        earlier = self._answers.get(identifier)
        if text == _THANKS:
            if self._asked and self._asked is notes.entries[-1]:
                self._asked.gone = True
                self._summary(self._asked.text)
        elif text.strip() and not (earlier and earlier.text == text):
            if earlier:
                earlier.gone = True
            if not self._is_replayed(text) and (entry := notes.agent(text)):
                self._answers[identifier] = entry
        notes.each(message.get("toolCalls") or (), self._call)

    def _call(self, call: Record) -> None:
        notes, identifier = self._notes, call.get("id")
        notes.call(identifier, call["name"], call.get("args"))
        if call.get("status") in ("error", "cancelled"):
            notes.fail(identifier)
        if call.get("result") and identifier not in self._finished:
            self._finished.add(identifier)
            output = "\n".join(tools.strings(call["result"]))
            notes.result(identifier, output, failed=call["name"] == "run_shell_command" and _EXIT.search(output[-200:]))
            if call["name"] in QUESTIONS and call.get("status") == "success":
                notes.answered(json.loads(call["result"][0]["functionResponse"]["response"]["output"])["answers"])


def _read(session: Session, notes: Notes) -> None:
    notes.ran_in(session.folder)
    if any(name == "messages" for name, _ in records.members(session.path, Counter())):
        found = (value for name, value in records.members(session.path, notes.unread) if name == "messages")
        notes.each(found, _Reader(notes).read)
    else:
        notes.each(records.lines(session.path, notes.unread), _Reader(notes).read)


def _under_way(session: Session) -> Iterator[str]:
    """It writes a call down before it makes it, and again with its result."""
    with suppress(OSError, *records.MISSHAPEN):
        messages = (each for each in records.lines(session.path, Counter()) if each.get("type") in ("user", "gemini"))
        for call in deque(messages, 1)[0]["toolCalls"]:
            if call.get("status") not in ("success", "error", "cancelled"):
                yield json.dumps([call["name"], call.get("args")])


HOST = Host("Gemini CLI", "gemini", "GEMINI_CLI", False, _sessions, lambda session: session.folder, _read, _under_way)

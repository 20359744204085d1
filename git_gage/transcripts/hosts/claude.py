"""Claude Code: one line of JSON for each record, in projects/<folder, dashed>/<id>.jsonl."""

from __future__ import annotations

import os
import re
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from git_gage.core import limits
from git_gage.core.errors import Refused
from git_gage.transcripts import host, records, typed
from git_gage.transcripts.host import Host, Session
from git_gage.transcripts.notes import CONTEXT, IMAGE, QUESTIONS, SUB_AGENT, THINKING, UNKNOWN, Entry, Notes
from git_gage.transcripts.records import Record

_BOOKKEEPING = frozenset(
    """system summary progress file-history-snapshot file-history-delta last-prompt custom-title ai-title agent-name
    agent-color agent-setting permission-mode mode tag pr-link cost-state tools-used call-started atis-latch
    api-request api-request-blob api-request-route api-request-shape worktree-state""".split()  # noqa: SIM905
)
_TYPED_SOURCES = ("typed", "queued", "sdk")
_NOT_TYPED = ("[Request interrupted by user", "Caveat: The messages below were generated", "Tool loaded.")
_SUMMARY = "This session is being continued from a previous conversation"
_REFUSAL, _REASON, _ADVICE = "The user doesn't want to ", "the user said:\n", "\n\nNote: The user's next message"
_LOOKS = 30
_TAIL_BYTES, _MOST_AT_ONCE = 2 * limits.MIB, 20
_LONGEST_NAME = 200  # A longer one is cut there, and a hash added.


def _sessions(roots: Sequence[str] | None) -> Iterator[Session]:
    # Only letters and digits are compared, as hosts differ in how many dashes stand for another character.
    starts = tuple(re.sub("[^A-Za-z0-9]", "", root[: _LONGEST_NAME // 2]) for root in roots or ("",))
    for project in host.listing(os.path.join(host.home("CLAUDE_CONFIG_DIR", "~/.claude"), "projects")):
        if re.sub("[^A-Za-z0-9]", "", project.name).startswith(starts):
            for file in host.listing(project.path):
                if file.name.endswith(".jsonl") and not file.name.startswith("agent-"):
                    yield from host.session(file.name.removesuffix(".jsonl"), file.path)


def _folder(session: Session) -> str | None:
    return next(filter(None, (host.text_at(record, "cwd") for record in host.head(session.path))), None)


def _ends_with_call(path: str, call: str, key: str = "") -> bool:
    """With a `key`, only where the call's id stands under that."""
    pattern = (f'"{key}": ?' if key else "") + re.escape(f'"{call}"')
    with suppress(OSError), open(path, "rb") as file:
        file.seek(max(os.fstat(file.fileno()).st_size - _TAIL_BYTES, 0))
        return bool(re.search(pattern.encode(errors="replace"), file.read(_TAIL_BYTES)))
    return False


def calling(call: str) -> str:
    """The id of the conversation that made this MCP call. After /clear, a server's variable names the one before."""
    for looks_left in reversed(range(_LOOKS)):
        newest = sorted(_sessions(None), key=lambda each: -each.changed)
        making = next((each for each in newest[:_MOST_AT_ONCE] if _ends_with_call(each.path, call)), None)
        # It notes at once that a call has started. The messages up to that call follow a tenth of a second later.
        if making and (not looks_left or _ends_with_call(making.path, call, "id")):
            return making.id
        time.sleep(0.1)
    # A sub-agent's calls are in a file of its own. The variable holds as long as no later conversation is beside it.
    named = next((each for each in newest if each.id == os.environ.get(HOST.variable)), None)
    if named and named is next(each for each in newest if os.path.dirname(each.path) == os.path.dirname(named.path)):
        return named.id
    hint = "Send it from a terminal, where `git gage send --transcript` lists them."
    raise Refused("no_transcript", "it is not clear which Claude Code conversation made this call", hint)


def _blocks(content: Any) -> list[Record]:
    return [{"type": "text", "text": content}] if type(content) is str else list(content)


def _is_persons(record: Record) -> bool:
    origin = record.get("origin")
    return (
        not record.get("isMeta")
        and record.get("promptSource") != "system"
        and (not origin or origin["kind"] == "human")
    )


class _Reader:
    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self._seen: set[int] = set()
        self._asked_after: dict[str, int] = {}  # for a record, the entry of the request that follows it
        self._queued: deque[Entry] = deque(maxlen=50)
        self._new_tasks: dict[object, str] = {}

    def read(self, record: Record) -> None:
        notes, kind = self._notes, record.get("type")
        notes.time = record.get("timestamp")
        if kind in _BOOKKEEPING:
            if record.get("subtype") == "local_command" and record["content"].startswith(("<command-", "/")):
                self._request(record["content"])
        elif record.get("isSidechain"):
            notes.stays[SUB_AGENT] += 1
        elif kind == "assistant":
            self._assistant(record)
        elif kind == "user":
            self._user(record)
        elif kind == "attachment":
            self._attachment(record)
        elif kind == "queue-operation":
            self._queue(record)
        else:
            notes.unread[UNKNOWN] += 1

    def _is_new(self, record: Record, text: str) -> bool:
        """A fork or a compaction may write earlier records again."""
        mark = hash((record.get("uuid") or len(self._seen), text))
        is_new = mark not in self._seen
        self._seen.add(mark)
        return is_new

    def _assistant(self, record: Record) -> None:
        notes, message = self._notes, record["message"]
        if record.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
            notes.stays[CONTEXT] += 1
            return
        notes.model = message.get("model") or notes.model
        for block in _blocks(message["content"]):
            kind = block["type"]
            if kind == "text":
                if self._is_new(record, block["text"]):
                    notes.agent(block["text"])
            elif kind in ("tool_use", "server_tool_use"):
                self._call(block.get("id"), block["name"], block.get("input"))
            elif kind in ("thinking", "redacted_thinking"):
                notes.stays[THINKING] += 1
            elif kind.endswith("_tool_result"):
                notes.result(block.get("tool_use_id"), None)
            else:
                notes.unread[UNKNOWN] += 1

    def _call(self, identifier: object, tool: str, given: Any) -> None:
        notes = self._notes
        if identifier and notes.tool_of(identifier):
            return
        notes.call(identifier, tool, given)
        if tool == "TaskCreate":
            self._new_tasks[identifier] = f"new {len(self._new_tasks) + 1}"  # until its result gives its id
            notes.task(self._new_tasks[identifier], given["subject"], None)
        elif tool == "TaskUpdate":
            key = str(given["taskId"])
            notes.task(key if key in notes.tasks else f"new {key}", given.get("subject"), given.get("status"))

    def _user(self, record: Record) -> None:
        notes, content = self._notes, record["message"]["content"]
        parent = record.get("parentUuid")
        if type(content) is list and content and content[0]["type"] == "tool_result":
            parent = None
            for block in content:
                if block["type"] == "tool_result":
                    self._result(block, record)
            if not (content := [block for block in content if block["type"] != "tool_result"]):
                return
        notes.ran_in(record.get("cwd"))
        notes.version = record.get("version") or notes.version
        whole = "\n".join(block["text"] for block in _blocks(content) if block["type"] == "text")
        if not self._is_new(record, whole):
            return
        if record.get("isCompactSummary") or whole.startswith(_SUMMARY):
            notes.summary(whole)
        elif not _is_persons(record):
            self._delivered(whole)
            notes.context(whole)
        elif words := self._words(content, bool(record.get("origin")) or record.get("promptSource") in _TYPED_SOURCES):
            # Parallel calls also fork the chain of parents, but only a rewind gives a record two requests.
            if parent:
                if parent in self._asked_after:
                    notes.rewind(self._asked_after[parent])
                self._asked_after[parent] = len(notes.entries)
            self._delivered(words)
            notes.person(words)

    def _result(self, block: Record, record: Record) -> None:
        notes, identifier, output = self._notes, block.get("tool_use_id"), block.get("content")
        notes.result(identifier, output, failed=block.get("is_error"))
        if block.get("is_error"):
            output = output if type(output) is str else host.text_at(next(iter(output or ()), None), "text")
            if output.startswith(_REFUSAL) and self._is_new(record, output):
                notes.person(output.partition(_REASON)[2].partition(_ADVICE)[0])
        elif identifier in self._new_tasks:
            # The list of tasks can outlive a conversation, and then its numbers do not start at 1.
            guess, real = self._new_tasks[identifier], host.text_at(record, "toolUseResult", "task", "id")
            if real:
                notes.tasks = {real if key == guess else key: task for key, task in notes.tasks.items()}
        elif notes.tool_of(identifier) == "ExitPlanMode":  # The person may have edited it.
            notes.planned(host.text_at(record, "toolUseResult", "plan"))
        elif notes.tool_of(identifier) in QUESTIONS and self._is_new(record, ""):
            given = record["toolUseResult"]
            remarks = [host.text_at(each, "notes") for each in (given.get("annotations") or {}).values()]
            notes.answered([given.get("answers"), given.get("response"), *filter(None, remarks)])

    def _words(self, content: Any, vouched: bool = False) -> str:
        texts = []
        for block in _blocks(content):
            if block["type"] == "text":
                texts.append(self._typed(block["text"], vouched))
            elif block["type"] in ("image", "document"):
                self._notes.stays[IMAGE] += 1
            else:
                self._notes.unread[UNKNOWN] += 1
        return "\n".join(text for text in texts if text.strip())

    def _typed(self, text: str, vouched: bool) -> str:
        if text.startswith(("<command-name>", "<command-message>")):
            return f"{typed.inside('command-name', text)} {typed.inside('command-args', text)}".strip()
        for tag, sign in (("bash-input", "!"), ("user-memory-input", "#")):
            if text.startswith(f"<{tag}>"):
                return f"{sign} {text.removeprefix(f'<{tag}>').partition(f'</{tag}>')[0].strip()}"
        return "" if text.startswith(_NOT_TYPED) else self._notes.typed(text, vouched=vouched)

    def _request(self, content: Any, vouched: bool = False) -> None:
        words = self._words(content, vouched)
        self._delivered(words)
        self._notes.person(words)

    def _attachment(self, record: Record) -> None:
        attached = record["attachment"]
        if attached["type"] != "queued_command":
            self._notes.context(attached.get("content") if attached["type"] == "file" else None)
        elif not (_is_persons(attached) and attached.get("commandMode", "prompt") == "prompt"):
            self._delivered(self._words(attached["prompt"]))
        elif self._is_new(record, ""):
            self._request(attached["prompt"], "origin" in attached)

    def _queue(self, record: Record) -> None:
        """Of a message typed while the agent worked, some versions keep no other record."""
        if record.get("operation") == "enqueue" and record.get("content") and _is_persons(record):
            if entry := self._notes.person(self._words(record["content"])):
                self._queued.append(entry)
        elif record.get("operation") in ("popAll", "popOne") and self._queued:  # back into the prompt, to be edited
            popped = record.get("content") or self._queued[-1].text
            for entry in self._queued:
                entry.rewound = entry.rewound or entry.text == popped

    def _delivered(self, text: str) -> None:
        """Several that were queued can arrive as one."""
        rest = f"\n{text.strip()}\n".encode(errors="replace").decode() if self._queued else ""
        for entry in list(self._queued):
            if (lines := f"\n{entry.text.strip()}\n") in rest:
                rest, entry.gone = rest.replace(lines, "\n", 1), True
                self._queued.remove(entry)


def _read(session: Session, notes: Notes) -> None:
    notes.each(records.lines(session.path, notes.unread), _Reader(notes).read)


HOST = Host("Claude Code", "claude", "CLAUDE_CODE_SESSION_ID", True, _sessions, _folder, _read)

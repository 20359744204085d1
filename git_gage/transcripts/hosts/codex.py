"""Codex: sessions/Y/M/D/rollout-<time>-<id>.jsonl. Most things stand twice, as an event and as the model saw them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence

from git_gage.core.transcript import Speaker
from git_gage.transcripts import host, records, tools, typed
from git_gage.transcripts.host import Host, Session
from git_gage.transcripts.notes import IMAGE, QUESTIONS, SUB_AGENT, THINKING, UNKNOWN, Entry, Notes
from git_gage.transcripts.records import Record

_NAME = re.compile(r"rollout-(?:[\dT-]{19}-)?([^_]+)(?:_.+)?\.jsonl(\.zst)?")
_BOOKKEEPING = ("world_state", "token_usage_record", "ghost_snapshot", "compaction", "tool_search_output")
_NOT_TYPED = ("# AGENTS.md instructions", "<image", "</image>", "Warning: apply_patch was requested")
_FROM_AN_EDITOR = ("# Context from my IDE setup:", "# Files mentioned by the user:", "# In app browser:")
_REQUEST = re.compile(r"^## My request(?: for Codex)?:\n", re.MULTILINE)
_EXIT = re.compile(r'code(?: |: |": ?)-?[1-9]')  # "exited with code 1", "Exit code: 1", or in JSON
_BAD_PATCH = "apply_patch verification failed"
_MOST_BASES = 100


def _rollouts(folder: str) -> Iterator[Session]:
    for entry in host.listing(folder):
        if name := _NAME.fullmatch(entry.name):
            if not (name[2] and os.path.exists(entry.path.removesuffix(name[2]))):  # Codex writes on in the plain one.
                yield from host.session(name[1], entry.path)
        elif entry.name.isdigit():
            yield from _rollouts(entry.path)


def _sessions(roots: Sequence[str] | None) -> Iterator[Session]:
    for folder in ("sessions", "archived_sessions"):
        yield from _rollouts(os.path.join(host.home("CODEX_HOME", "~/.codex"), folder))


def _meta(path: str) -> Record:
    payload = next(host.head(path), {}).get("payload")
    return payload if isinstance(payload, dict) else {}


def _is_sub_agents(meta: Record) -> bool:
    return isinstance(meta.get("source"), dict) and "subagent" in meta["source"]


def _folder(session: Session) -> str | None:
    meta = _meta(session.path)
    return None if _is_sub_agents(meta) else host.text_at(meta, "cwd") or None


class _Reader:
    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self._unpaired: dict[Speaker, tuple[str, bool, Entry]] = {}  # the last text, and whether an event gave it
        self._doubtful: list[Entry] = []  # in the person's role, with no event or mark to say that they typed it
        self._requests: list[int] = []
        self._has_events = self._is_delegated = False

    def read(self, record: Record) -> None:
        notes, kind, payload = self._notes, record.get("type"), record.get("payload")
        notes.time = record.get("timestamp")
        if payload is None:  # The first versions wrote bare items.
            if kind:
                self._item(record)
        elif kind == "response_item":
            self._item(payload)
        elif kind == "event_msg":
            self._event(payload)
        elif kind in ("session_meta", "turn_context"):
            notes.ran_in(payload.get("cwd"))
            notes.version = payload.get("cli_version") or notes.version
            notes.model = payload.get("model") or notes.model
            self._is_delegated = self._is_delegated or _is_sub_agents(payload)
        elif kind == "compacted":
            for last in notes.entries[-1:]:  # The summary may have been recorded as an answer too.
                if last.speaker is Speaker.AGENT and last.text and f"\n{payload['message']}".endswith(f"\n{last.text}"):
                    last.gone = True
            notes.summary(payload["message"])
        elif kind not in _BOOKKEEPING:
            notes.unread[UNKNOWN] += 1

    def _said(self, speaker: Speaker, text: str, *, is_event: bool) -> Entry | None:
        """The new entry, or None if this is the second record of one."""
        notes, last = self._notes, self._unpaired.pop(speaker, None)
        if last and last[:2] == (text.strip(), not is_event):
            if self._doubtful[-1:] == [last[2]]:
                self._doubtful.pop()
            return None
        at = len(notes.entries)
        if entry := notes.person(text) if speaker is Speaker.PERSON else notes.agent(text):
            self._unpaired[speaker] = text.strip(), is_event, entry
            self._requests += [at] * (speaker is Speaker.PERSON)
        return entry

    def _request(self, texts: list[str], *, is_event: bool) -> Entry | None:
        text = "\n".join(each for each in texts if each.strip())
        if self._is_delegated:
            self._notes.stays[SUB_AGENT] += 1
            return None
        if text.lstrip().startswith(_FROM_AN_EDITOR) and (request := _REQUEST.search(text)):
            self._notes.context(text)
            text = text[request.end() :]
        return self._said(Speaker.PERSON, text, is_event=is_event) if text else None

    def _event(self, event: Record) -> None:
        notes, kind = self._notes, event["type"]
        if kind == "item_completed":
            self._completed(event["item"])
        elif kind == "user_message":
            self._has_events = True
            self._request([notes.typed(event["message"], vouched=True)], is_event=True)
        elif kind == "agent_message":
            self._said(Speaker.AGENT, event["message"], is_event=True)
        elif kind == "thread_rolled_back" and event["num_turns"] > 0:
            self._requests = [at for at in self._requests if not self._is_void(notes.entries[at])]
            notes.rewind(self._requests[-event["num_turns"] :][0])
            del self._requests[-event["num_turns"] :]
        elif kind in ("exec_command_end", "patch_apply_end") and event.get("exit_code", not event.get("success", 1)):
            notes.fail(event["call_id"])

    def _completed(self, item: Record) -> None:
        notes, kind, identifier = self._notes, item["type"], item.get("id")
        if kind == "UserMessage":
            self._has_events = True
            texts = [notes.typed(part["text"], vouched=True) for part in item["content"] if part["type"] == "text"]
            self._request(texts, is_event=True)
        elif kind == "AgentMessage":
            self._said(Speaker.AGENT, "".join(part["text"] for part in item["content"]), is_event=True)
        elif kind == "Plan":
            notes.planned(item["text"])
        elif kind in ("CommandExecution", "FileChange", "McpToolCall") and item.get("source") != "user_shell":
            if not notes.tool_of(identifier):  # A call that a script made has no other record.
                given = {"command": item.get("command"), "path": " ".join(item.get("changes") or ())}
                notes.call(
                    identifier, item.get("tool") or ("exec_command" if given["command"] else "apply_patch"), given
                )
            if item.get("exit_code") or item.get("status") in ("failed", "declined"):
                notes.fail(identifier)

    def _item(self, item: Record) -> None:
        notes, kind, identifier = self._notes, item["type"], item.get("call_id")
        if kind == "message":
            self._message(item)
        elif kind == "reasoning":
            notes.stays[THINKING] += 1
        elif kind == "function_call":
            notes.call(identifier, item["name"], records.parsed(item["arguments"]))
        elif kind == "custom_tool_call":
            notes.call(identifier, item["name"], item["input"])
        elif kind in ("local_shell_call", "web_search_call", "tool_search_call"):
            notes.call(identifier, kind.removesuffix("_call"), item.get("action"))
        elif kind in ("function_call_output", "custom_tool_call_output"):
            self._output(identifier, item["output"])
        elif kind not in _BOOKKEEPING:
            notes.unread[UNKNOWN] += 1

    def _output(self, identifier: object, output: object) -> None:
        text = output if type(output) is str else "\n".join(tools.strings(output))
        outside = text[-120:] if text.startswith('{"output"') else text[:200].partition("\nOutput:")[0]
        self._notes.result(identifier, text, failed=_EXIT.search(outside) or outside.startswith(_BAD_PATCH))
        if self._notes.tool_of(identifier) in QUESTIONS and text.startswith("{"):
            self._notes.answered(records.parsed(text)["answers"])

    def _message(self, item: Record) -> None:
        notes, parts = self._notes, item["content"]
        if item["role"] == "assistant":
            self._said(Speaker.AGENT, "".join(part.get("text", "") for part in parts), is_event=False)
            return
        kinds = (item.get("internal_chat_message_metadata_passthrough") or {}).get("content_item_kinds") or ()
        is_marked, texts = len(kinds) == len(parts), []
        for at, part in enumerate(parts):
            text = part.get("text", "")
            if part["type"] == "input_image":
                notes.stays[IMAGE] += 1
            elif item["role"] == "user" and text.startswith("<user_shell_command>"):
                notes.context(text)
                command = typed.inside("command", text.partition("<result>")[0]).strip()
                notes.person(command and f"! {command}")
            elif item["role"] != "user" or text.startswith(_NOT_TYPED) or (is_marked and kinds[at][:5] != "user."):
                notes.context(text)
            else:
                texts.append(notes.typed(text, vouched=is_marked))
        if texts and (entry := self._request(texts, is_event=False)) and not is_marked:
            self._doubtful.append(entry)

    def _is_void(self, entry: Entry) -> bool:
        return self._has_events and entry in self._doubtful

    def finish(self) -> None:
        for entry in self._doubtful if self._has_events else ():
            self._notes.context(entry.text)
            entry.gone = True


def _parts(path: str, notes: Notes) -> list[tuple[str, int | None]]:
    """A fork or a rewind starts a new file, which names the one that holds its past, and how much of that counts."""
    parts: list[tuple[str, int | None]] = [(path, None)]
    while isinstance(base := _meta(parts[0][0]).get("history_base"), dict):
        ending, end = f"{host.text_at(base, 'thread_id') or '?'}.jsonl", base.get("end_byte_offset")
        earlier = next((each.path for each in _sessions(None) if each.path.endswith((ending, f"{ending}.zst"))), None)
        if earlier is None or earlier in dict(parts) or type(end) is not int or len(parts) > _MOST_BASES:
            notes.unread["file that holds its earlier turns"] += 1
            break
        parts.insert(0, (earlier, end))
    return parts


def _read(session: Session, notes: Notes) -> None:
    reader = _Reader(notes)
    for path, end in _parts(session.path, notes):
        notes.each(records.lines(path, notes.unread, end), reader.read)
    reader.finish()


HOST = Host("Codex", "codex", "CODEX_THREAD_ID", True, _sessions, _folder, _read)

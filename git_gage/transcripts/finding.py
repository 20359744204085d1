"""Which conversation is meant: the current one, the latest of this repository, or one that is named."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from git_gage.core.errors import Refused, Usage
from git_gage.store.files import is_within
from git_gage.transcripts import host, records
from git_gage.transcripts.host import Host, Session
from git_gage.transcripts.hosts import atif, claude, codex, copilot, gemini, opencode
from git_gage.transcripts.notes import Enough, Notes

HOSTS = (claude.HOST, codex.HOST, gemini.HOST, copilot.HOST, opencode.HOST)
CURRENT, LATEST, NAMED = "current", "latest", "named"

_NAMES = "Claude Code, Codex, Gemini CLI, Copilot CLI or OpenCode"
_NAME_A_FILE = "To send another, name its file: --transcript FILE. ATIF from any other tool will do."
_SHORTEST_PREFIX = 4
_MOST_AT_ONCE = 10
_SENDS = re.compile(r"gage.{0,20}(?:send|reply|forward).*transcript")  # a command, or an MCP call


class Found(NamedTuple):
    host: Host
    session: Session
    how: str = NAMED

    def read(self, *, until_asked: bool = False) -> Notes:
        notes = Notes(until_asked=until_asked)
        notes.host = self.host.name
        with suppress(Enough):
            self.host.read(self.session, notes)
        return notes


class Caller(NamedTuple):
    """What a host says of itself in an MCP call."""

    name: str = ""
    meta: Mapping[str, object] = {}


class Project(NamedTuple):
    roots: Sequence[str]  # its working trees, the one in use first
    is_repository: bool = True

    def root_of(self, folder: str | None) -> str | None:
        """The working tree that holds it. A repository inside that is another project."""
        if not folder or not os.path.isabs(folder) or "\0" in folder or not _can_be_a_path(folder):
            return None
        folder = os.path.realpath(folder)
        if not self.is_repository or os.path.expanduser("~") in self.roots:  # Dotfiles do not make all one project.
            return folder if folder in self.roots else None
        while folder not in self.roots:
            if folder == "/" or os.path.lexists(os.path.join(folder, ".git")):
                return None
            folder = os.path.dirname(folder)
        return folder


def _can_be_a_path(text: str) -> bool:
    with suppress(UnicodeError):
        return bool(os.fsencode(text))
    return False


def _newest_first(hosts: Iterable[Host], roots: Sequence[str] | None, how: str) -> list[Found]:
    found = [Found(each, session, how) for each in hosts for session in each.sessions(roots)]
    return sorted(found, key=lambda each: (each.session.changed, each.session.path), reverse=True)


def listed(project: Project, hosts: Iterable[Host] = HOSTS) -> Iterator[tuple[Found, Notes]]:
    """Each with its start, the newest first, and those of this working tree before those of the others."""

    seen: set[str] = set()  # A host may carry one on in a new file.

    def started(candidates: Iterable[Found]) -> Iterator[tuple[Found, Notes]]:
        for found in candidates:
            with suppress(OSError):
                if found.session.id not in seen and (notes := found.read(until_asked=True)).has_begun:
                    seen.add(found.session.id)
                    yield found, notes

    elsewhere = []
    for found in _newest_first(hosts, project.roots, LATEST):
        root = project.root_of(found.host.folder(found.session))
        if root == project.roots[0]:
            yield from started([found])
        elif root:
            elsewhere.append(found)
    yield from started(elsewhere)


def around(caller: Caller) -> list[tuple[Host, str]]:
    """The hosts that this process runs in, each with its conversation's id if it gives one."""
    calling = [each for each in HOSTS if each.word in caller.name.lower()]
    if thread := host.text_at(caller.meta, "threadId"):
        return [(codex.HOST, thread)]
    if call := host.text_at(caller.meta, "claudecode/toolUseId"):
        return [(claude.HOST, claude.calling(call))]
    hosts = calling or [each for each in HOSTS if os.environ.get(each.variable)]
    return [(each, os.environ.get(each.variable, "") * each.names_session) for each in hosts]


def _of_another_project(found: Found) -> Refused:
    hint = f"If you mean to send it from here, run `git gage send` with --transcript {found.session.path}"
    if found.host is opencode.HOST:
        hint = f"If you mean to send it from here, name the output of: opencode export {found.session.id}"
    return Refused("other_project", f"that {found.host.name} conversation was not held in this repository", hint)


def _sending(project: Project, inside: Host) -> list[Found]:
    """The conversations in which a call that sends a transcript is under way."""
    recent = _newest_first([inside], project.roots, CURRENT)[:_MOST_AT_ONCE]
    return [found for found in recent if any(map(_SENDS.search, inside.under_way(found.session)))]


def _unclear(among: Sequence[Found]) -> Refused:
    ids = " or ".join(found.session.id for found in among[:3])
    hint = f"Name it with --transcript ID: the latest are {ids}. In a terminal, --transcript lists them."
    return Refused("no_transcript", f"it is not clear which {among[0].host.name} conversation this is", hint)


def _latest(project: Project) -> Found:
    """A later one that is too damaged to be listed may be the one that is meant."""
    latest = next((found for found, _ in listed(project)), None)
    for found in _newest_first([codex.HOST], project.roots, LATEST):
        if latest and (found.session.changed <= latest.session.changed or found.session == latest.session):
            break
        if records.is_compressed(found.session.path):
            folder = found.host.folder(found.session)
            if (not folder or project.root_of(folder)) and found.read(until_asked=True).unread[records.DAMAGED]:
                hint = "Remove that file, or name a conversation with --transcript ID."
                raise Refused("no_transcript", f"the latest may be {found.session.path}, which is damaged", hint)
    if latest is None:
        place = "this repository" if project.is_repository else "this folder"
        raise Refused("no_transcript", f"found no conversation with {_NAMES} in {place}", _NAME_A_FILE)
    return latest


def current(project: Project, caller: Caller) -> Found:
    """Inside a host it is that host's conversation or none, since the latest could be a private one."""
    if not (hosts := around(caller)):
        return _latest(project)
    candidates: list[list[Found]] = []  # Each list holds those that cannot be told apart.
    for each, identifier in hosts:
        if identifier:
            candidates += [[found] for found in _newest_first([each], None, CURRENT) if found.session.id == identifier]
        elif possible := _sending(project, each) or [found for found, _ in islice(listed(project, [each]), 3)]:
            candidates.append(possible)
    if not candidates:
        raise Refused("no_transcript", f"{hosts[0][0].name} has saved no file of this conversation", _NAME_A_FILE)
    # One host may have started another. The inner one wrote last.
    found, *others = max(candidates, key=lambda each: each[0].session.changed)
    if others:
        raise _unclear([found, *others])
    folder = found.host.folder(found.session)
    if not (project.root_of(folder) or (folder and any(is_within(root, folder) for root in project.roots))):
        raise _of_another_project(found)
    return found


def by_id(project: Project, typed: str) -> Found:
    wanted = typed.strip().strip("`'\".").lower()
    matches = [each for each in _newest_first(HOSTS, None, NAMED) if each.session.id.lower().startswith(wanted)]
    exact = [each for each in matches if each.session.id.lower() == wanted]
    matches = exact if exact or len(wanted) < _SHORTEST_PREFIX else matches
    here = [each for each in matches if project.root_of(each.host.folder(each.session))]
    if len({each.session.id for each in here}) > 1:
        raise Usage(
            "ambiguous_transcript", f"several conversations have an id that starts with {typed}", "Give more of it."
        )
    if here:
        return here[0]
    if matches:
        raise _of_another_project(matches[0])
    hint = "With no value, --transcript takes the current or latest one. A handoff's ID goes before it."
    raise Usage("no_transcript", f"--transcript takes a conversation's id or file, and {typed[:200]} is neither", hint)


def _of_a_line(record: records.Record) -> Host | None:
    kind = host.text_at(record, "type")
    if "payload" in record or "record_type" in record:
        return codex.HOST
    if "." in kind and "data" in record:
        return copilot.HOST
    if "projectHash" in record or "$set" in record or kind == "gemini":
        return gemini.HOST
    return claude.HOST if kind in ("user", "assistant") and "message" in record else None


def _of_a_document(path: str) -> Host | None:
    for name, value in records.members(path, Counter()):
        if name == "steps" or (name == "schema_version" and str(value).startswith("ATIF")):
            return atif.HOST
        if name == "messages":
            is_export = isinstance(value, dict) and "parts" in value
            return opencode.HOST if is_export else gemini.HOST if host.text_at(value, "type") else None
    return None


def in_file(project: Project, path: str) -> Found:
    if not os.path.isfile(path):
        raise Usage("not_a_file", f"{path} is not a file", "Name one conversation's file.")
    with open(path, "rb") as file:
        if file.read(16) == b"SQLite format 3\0":
            alone = opencode.HOST._replace(sessions=lambda roots: opencode.in_database(path))
            for found, _ in listed(project, [alone]):
                return found
            raise Refused("no_transcript", f"{path} holds no conversation of this repository", _NAME_A_FILE)
    if reader := _of_a_document(path) or next(filter(None, map(_of_a_line, host.head(path))), None):
        return Found(reader, Session("", path))
    hint = "If it is compressed or in UTF-16, save it as plain UTF-8. To send it as it is, use --file."
    raise Refused("unknown_transcript", f"{path} is neither ATIF nor a conversation with {_NAMES}", hint)

"""What is known of each host: where it keeps its conversations, and how to read one."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from git_gage.transcripts import records
from git_gage.transcripts.notes import Notes

_HEAD_RECORDS = 200


class Session(NamedTuple):
    id: str
    path: str
    changed: float = 0
    folder: str | None = None  # where it ran, if that is known without opening it


class Host(NamedTuple):
    name: str
    word: str  # in the name that it gives an MCP server
    variable: str  # is set in its shell
    names_session: bool  # whether that variable holds the conversation's id
    sessions: Callable[[Sequence[str] | None], Iterable[Session]]  # It may pass over what lies outside these folders.
    folder: Callable[[Session], str | None]  # where it ran; None for a sub-agent's
    read: Callable[[Session, Notes], None]
    # For a host that names no conversation: each call that this one has begun and not finished, as text.
    under_way: Callable[[Session], Iterable[str]] = lambda session: ()


def home(variable: str, default: str) -> str:
    return os.path.expanduser(os.environ.get(variable) or default)


def listing(folder: str) -> list[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        return list(entries)
    return []


def session(identifier: str, path: str, folder: str | None = None) -> Iterator[Session]:
    """Nothing, if the host has just removed it."""
    with suppress(OSError):
        if os.path.isfile(path):
            yield Session(identifier, path, os.path.getmtime(path), folder)


def head(path: str) -> Iterator[records.Record]:
    with suppress(OSError):
        yield from islice(records.lines(path, Counter()), _HEAD_RECORDS)


def text_at(value: object, *names: str) -> str:
    """The text down that path of keys, or nothing."""
    for name in names:
        value = value.get(name) if isinstance(value, dict) else None
    return value if isinstance(value, str) else ""

"""JSON from a file of any size, a record at a time, with whatever cannot be read counted and passed over."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import IO, TYPE_CHECKING, Any, cast

import orjson

from git_gage.core import limits

if TYPE_CHECKING:
    import sqlite3

Record = dict[str, Any]

NOT_JSON, HALF_WRITTEN, TOO_LONG = "line of broken JSON", "half-written record", "oversized record"
CROWDED = "piece of a line after its record"
DAMAGED = "place past which a compressed file is damaged"
# What a record of an unforeseen shape raises in a reader.
MISSHAPEN = (AttributeError, LookupError, OverflowError, RecursionError, TypeError, ValueError)

_CHUNK = limits.MIB
_LONGEST = 16 * limits.MIB
_BASE64 = b"+/0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
_decode = json.JSONDecoder(strict=False).raw_decode


def _long_line(file: IO[bytes], piece: bytes) -> bytes | None:
    """The line that starts with `piece`, less the bulk of its images, so that the words beside them can be read."""
    pieces, in_image = [piece], False
    while len(piece) == _CHUNK and not piece.endswith(b"\n"):
        in_image = in_image or b"base64" in piece or b"inlineData" in piece
        piece = file.readline(_CHUNK)
        if len(pieces) * _CHUNK <= _LONGEST and not (in_image and not piece.translate(None, _BASE64)):
            pieces.append(piece)
    return b"".join(pieces) if len(pieces) * _CHUNK <= _LONGEST else None


def _leniently(line: bytes) -> tuple[object, str]:
    """The first value, and what follows it.

    Hosts cut characters in half, a crash can leave NULs before a line, and an editor a byte order mark.
    """
    text = line.decode(errors="replace").lstrip("\0\ufeff \t")
    with suppress(ValueError, RecursionError):
        value, end = _decode(text)
        return value, text[end:].strip("\0, \t\r\n")
    return None, ""


def is_compressed(path: str) -> bool:
    """Codex compresses a conversation that has lain idle for a week, and keeps the file's time."""
    return path.endswith(".zst")


@contextmanager
def _inflated(path: str, unread: Counter[str]) -> Iterator[IO[bytes]]:
    from git_gage.core.secrets.zstd import ZstdError, ZstdFile

    try:
        with ZstdFile(path) as file:
            yield cast(IO[bytes], file)
    except (ZstdError, EOFError):
        unread[DAMAGED] += 1


def lines(path: str, unread: Counter[str], end: int | None = None) -> Iterator[Record]:
    """One object from each line that starts before the byte `end`."""
    with _inflated(path, unread) if is_compressed(path) else open(path, "rb", buffering=_CHUNK // 8) as file:
        while (end is None or file.tell() < end) and (line := file.readline(_CHUNK)):
            if len(line) == _CHUNK and not (line := _long_line(file, line) or b""):
                unread[TOO_LONG] += 1
                continue
            try:
                record = orjson.loads(line)
            except ValueError:
                record, rest = _leniently(line)
                if rest and type(record) is dict:
                    unread[CROWDED] += 1
            if type(record) is dict:
                yield record
            elif line.strip():
                unread[NOT_JSON if line.endswith(b"\n") else HALF_WRITTEN] += 1


def parsed(text: object) -> Any:
    """JSON that a record holds as text, or None."""
    try:
        return orjson.loads(text) if isinstance(text, str) else None
    except ValueError:
        return _leniently(str(text).encode(errors="replace"))[0]


class _Document:
    def __init__(self, file: IO[str]) -> None:
        self._file, self._text, self._at = file, "", 0

    def _more(self) -> bool:
        held = self._text[self._at :]
        more = self._file.read(max(_CHUNK, len(held))) if len(held) < _LONGEST else ""
        self._text, self._at = held + more, 0
        return bool(more)

    def sign(self) -> str:
        """The next character that is not a space or a separator. It is left unread."""
        while not (found := re.compile(r"[^\s,:]").search(self._text, self._at)):
            self._at = len(self._text)
            if not self._more():
                raise ValueError
        self._at = found.start()
        return found[0]

    def skip(self, sign: str) -> bool:
        found = self.sign() == sign
        self._at += found
        return found

    def value(self) -> Any:
        self.sign()
        while True:
            with suppress(ValueError):
                value, end = _decode(self._text, self._at)
                if end < len(self._text):  # A number at the very end may go on.
                    self._at = end
                    return value
            if not self._more():
                raise ValueError


def members(path: str, unread: Counter[str]) -> Iterator[tuple[str, Any]]:
    """The names and values of a file's one object. A list comes as its elements, each with the list's name."""
    with open(path, encoding="utf-8-sig", errors="replace", newline="") as file:
        document = _Document(file)
        try:
            if not document.skip("{"):
                raise ValueError
            while not document.skip("}"):
                name = str(document.value())
                if not document.skip("["):
                    yield name, document.value()
                    continue
                while not document.skip("]"):
                    yield name, document.value()
        except (ValueError, RecursionError):
            unread["place past which the file is not JSON, or holds too long a record"] += 1


def database(path: str) -> closing[sqlite3.Connection]:
    """A host's own, which may be in use."""
    import sqlite3

    escaped = path.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
    connection = sqlite3.connect(f"file:{escaped}?mode=ro", uri=True)
    connection.text_factory = lambda raw: raw.decode(errors="replace")
    return closing(connection)

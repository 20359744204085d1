"""Fenced sections, cut into pages of a fixed number of bytes. Only the wanted page is kept in memory."""

from __future__ import annotations

import codecs
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from git_gage.core import limits
from git_gage.render import escape
from git_gage.render.text import clipped

READ_AHEAD = limits.MIB  # so that the head can give counts, and a large handoff still starts at once
_NAME_BYTES = 240
_LEAST_BODY = 80
_ENDLESS = 1 << 62
_PART_BYTES = 16_000  # Only a part that holds something unusual is decoded.
_CONTINUED = b"\n[continued from the page before]"
_CONTINUES = b"[continues on the next page]\n"
_CONTINUES_MID_LINE = b"[continues on the next page, in the middle of a line]\n"


class Section(NamedTuple):
    title: str  # ours
    name: str  # may be the sender's, as is the body
    body: Iterable[bytes]
    patch: Iterable[bytes] | None = None  # follows the body, in git's form
    size: int = 0  # of the body, where that is known ahead


class Paged(NamedTuple):
    body: str
    pages: int
    escaped: int
    so_far: bool = False  # Reading stopped well past the wanted page, so both counts are lower bounds.


def _parts(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Cut at line ends where there are any, so that no escape depends on where a chunk ends."""
    held = b""
    for chunk in chunks:
        held, start = held + chunk, 0
        while end := held.find(b"\n", start + _PART_BYTES) + 1:
            yield held[start:end]
            start = end
        end = held.rfind(b"\n", start) + 1 or start or _whole_characters(held)
        if end > start:
            yield held[start:end]
        held = held[end:]
    yield held


def _whole_characters(data: bytes) -> int:
    """How many bytes are left without a last character that is cut short, or a carriage return before it."""
    tail = data[-4:]
    end = len(data) - len(tail) + codecs.utf_8_decode(tail, "surrogateescape")[1]
    return end - data.endswith(b"\r", 0, end)


def _cut(data: bytes, start: int, room: int) -> int:
    """Where to end a piece: after a line if one fits, else between two characters."""
    end = data.rfind(b"\n", start, start + room) + 1
    if end:
        return end
    end = start + room
    while data[end] & 0xC0 == 0x80:
        end -= 1
    return end


class Fences:
    """Escapes what goes between two marker lines, and counts the characters that it spells out."""

    def __init__(self, nonce: str) -> None:
        self.nonce, self.escaped = nonce, 0

    def escaped_text(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        for index, part in enumerate(_parts(chunks)):
            shown, escaped = escape.encoded(part if index else part.removeprefix(codecs.BOM_UTF8))
            self.escaped += escaped
            yield shown

    def around(self, section: Section) -> tuple[str, Iterator[bytes], str]:
        full_name, escaped = escape.line(section.name)
        self.escaped += escaped
        name = clipped(full_name, _NAME_BYTES)
        pieces = self.escaped_text(chain(section.body, section.patch or ()))
        if name != full_name:
            pieces = chain([f"[full name: {full_name}]\n".encode()], pieces)
        return f"\n--- BEGIN {section.title} {name} {self.nonce} ---\n", pieces, f"--- END {name} {self.nonce} ---\n"


class _Pager:
    def __init__(self, nonce: str, room: int | None, wanted: int, counted: bool) -> None:
        self.fences, self.wanted = Fences(nonce), wanted
        self.room = self.left = room or _ENDLESS
        self.page = 1
        self.last_read = _ENDLESS if counted else wanted + READ_AHEAD // self.room
        self.kept: list[bytes] = []

    def _emit(self, *pieces: bytes) -> None:
        self.left -= sum(map(len, pieces))
        if self.page == self.wanted:
            self.kept += pieces

    def _turn(self) -> None:
        self.page, self.left = self.page + 1, self.room

    def add(self, section: Section) -> None:
        opening, pieces, closing = self.fences.around(section)
        begin, end = opening.encode(), closing.encode()
        fences = len(begin) + len(end) + len(_CONTINUES_MID_LINE) + 1
        if self.left < fences + _LEAST_BODY:
            self._turn()
        data, start, least = b"", 0, self.page - 1 + section.size // self.room
        for piece in pieces:
            if self.page > self.last_read:
                self.page = max(self.page, least)
                return
            data, start = data[start:] + piece, 0
            while len(data) - start > self.left - fences:
                stop = _cut(data, start, self.left - fences)
                if self.page == self.wanted:
                    ending = (end, _CONTINUES) if data[stop - 1] == ord("\n") else (b"\n", end, _CONTINUES_MID_LINE)
                    self._emit(begin, data[start:stop], *ending)
                start = stop
                self._turn()
                self._emit(_CONTINUED)
        rest = data[start:]
        self._emit(begin, rest, b"\n" if rest and not rest.endswith(b"\n") else b"", end)


def paginate(sections: Iterable[Section], nonce: str, room: int | None, wanted: int, *, counted: bool = True) -> Paged:
    """Page `wanted`, of at most `room` bytes. With no `room`, all is on one page. Only if `counted` is all read."""
    pager = _Pager(nonce, room, wanted, counted)
    for section in sections:
        pager.add(section)
        if pager.page > pager.last_read:
            break
    return Paged(b"".join(pager.kept).decode(), pager.page, pager.fences.escaped, pager.page > pager.last_read)

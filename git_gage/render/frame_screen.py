"""The whole frame for a person at a terminal: as wide as their screen, and in colour."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping

from git_gage.render import columns, frame_text, parties, text
from git_gage.render.frame import Frame
from git_gage.render.pages import READ_AHEAD, Fences, Section
from git_gage.render.text import Shown

_GITS_COLOURS = {"meta": "\x1b[1m", "frag": "\x1b[36m", "old": "\x1b[31m", "new": "\x1b[32m"}
_MARKER = "\x1b[7;36m"  # reversed, as no line of a sender's is
_SLOTS = {"+": "new", "-": "old", "@": "frag"}
_BAR = re.compile(r"\d (\+*)(-*)$")
_NAME_COLUMNS = 13


class _Painter:
    def __init__(self, slots: Mapping[str, str] | None) -> None:
        self._colours = {} if slots is None else {**_GITS_COLOURS, **slots, "marker": _MARKER}

    def paint(self, slot: str, words: str) -> str:
        return f"{colour}{words}\x1b[m" if words and (colour := self._colours.get(slot)) else words

    def marker(self, line: str) -> str:
        return "\n".join(self.paint("marker", each) for each in line.split("\n"))

    def patch(self, pieces: Iterable[str]) -> Iterator[str]:
        """Every line of a file's text has a sign before it, so a line's first character says what it is."""
        slot, in_hunk = "", False
        for piece in pieces:
            painted = []
            for number, line in enumerate(piece.split("\n")):
                slot = "" if number else slot  # A long line may have begun in the piece before.
                if line and not slot:
                    in_hunk = line[0] == "@" or (in_hunk and line[0] != "d")
                    slot = _SLOTS.get(line[0], "context") if in_hunk else "stat" if line[0] == " " else "meta"
                if slot == "frag":  # The function's name that follows the range is the sender's.
                    numbers, end, function = line.partition(" @@")
                    painted.append(self.paint(slot, numbers + end) + self.paint(slot := "func", function))
                elif slot == "stat" and (bar := _BAR.search(line)):
                    painted.append(line[: bar.start(1)] + self.paint("new", bar[1]) + self.paint("old", bar[2]))
                else:
                    painted.append(self.paint(slot, line))
            yield "\n".join(painted)


def _indented(pieces: Iterable[str]) -> Iterator[str]:
    """A commit's message, as `git log` sets it off, so that no line of it passes for part of the patch."""
    yield "\n".join(line and f"    {line}" for line in "".join(pieces).split("\n"))


def _body(sections: Iterable[Section], fences: Fences, painter: _Painter) -> Iterator[str]:
    for section in sections:
        begin, encoded, end = fences.around(section._replace(patch=None))
        pieces: Iterator[str] = map(bytes.decode, encoded)
        yield painter.marker(begin)
        if section.patch is not None:
            yield from _indented(pieces)
            pieces = painter.patch(map(bytes.decode, fences.escaped_text(section.patch)))
        last = "\n"
        for piece in filter(None, pieces):
            yield (last := piece)
        yield "\n" * (not last.endswith("\n")) + painter.marker(end)


def whole(frame: Frame, width: int, slots: Mapping[str, str] | None) -> Iterator[Shown]:
    """`slots` are the user's own colours for a patch, as escape sequences. With None, there is no colour at all."""
    nonce = os.urandom(8).hex()
    fences, painter = Fences(nonce), _Painter(slots)
    body = _body(frame.sections, fences, painter)
    ahead, room = [], READ_AHEAD
    while room > 0 and (piece := next(body, None)) is not None:
        ahead.append(piece)
        room -= len(piece)

    def field(name: str, value: str) -> str:
        verdict = frame.assessment.verdict
        if name == "trust" and slots is not None:
            value = value.replace(verdict.label, parties.label(verdict), 1)
        return frame_text.field(name, columns.wrapped(Shown(value), width - _NAME_COLUMNS, _NAME_COLUMNS))

    def prose(words: str) -> str:
        return columns.wrapped(Shown(" ".join(words.split())), width) + "\n"

    opening, preamble, closing, last_word = frame_text.wording(frame, nonce)
    counted = fences.escaped
    head = (field(*each) for each in frame_text.fields(frame, nonce, counted, so_far=room <= 0))
    lead = prose(frame.lead) if frame.lead else ""
    yield Shown(f"{lead}{painter.marker(opening)}{prose(preamble)}\n{''.join(head)}{''.join(ahead)}")
    yield from map(Shown, body)
    if fences.escaped > counted:
        yield text.block("\n" + field(*frame_text.fields(frame, nonce, fences.escaped)[-1]))
    yield Shown(painter.marker(closing) + prose(last_word))

"""Text and tables that fit a terminal's width. Nothing is ever cut but a sender's subject."""

from __future__ import annotations

import re
from collections.abc import Iterator

from git_gage.render import text
from git_gage.render.text import Shown, Subject, Table

_GAP = 2
_FOLDED = 4  # how far a row's later lines are indented
_LEAST_ROOM = 30  # With less than this left, a long last column is easier to read on a line of its own.
_LEAST_WIDTH = 20
_CHARACTER = re.compile(r"\x1b\[[0-9;]*m|.")
# What is copied stays on one line: a command to the end of its row, anything in quotes, and every word.
_COMMAND = r"(?:(?<=[Rr]un: )|(?<=: )(?=git (?:gage|-C|add|commit|config|fetch|push) )|(?:^|(?<=  ))(?=git |fix: )).*"
_UNBROKEN = rf"{_COMMAND}|(?:`[^`]*`|(?<!\w)'[^']*'(?!\w)|[^ ])+"


def _slices(word: str, room: int) -> Iterator[str]:
    start = used = 0
    for found in _CHARACTER.finditer(word):
        wide = text.width(Shown(found[0]))
        if used + wide > room:
            yield word[start : found.start()]
            start, used = found.start(), 0
        used += wide
    yield word[start:]


def wrapped(shown: Shown, room: int, indent: int = 0) -> Shown:
    """One line as several, broken at spaces where there are any. The later ones start at column `indent`."""
    room = max(room, _LEAST_WIDTH - _FOLDED)
    lines: list[str] = []
    for word in shown.split(" "):
        if lines and text.width(Shown(f"{lines[-1]} {word}")) <= room:
            lines[-1] += f" {word}"
        else:
            lines += _slices(word, room)
    return Shown(("\n" + " " * indent).join(lines))


def prose(shown: Shown, columns: int, indent: int = _GAP) -> Shown:
    """One line as several that fit, but for what may be copied. The indent keeps a later one from passing for a row."""
    if text.width(shown) <= columns:
        return shown
    lines, end = [""], 0
    for word in re.finditer(_UNBROKEN, shown):
        longer = lines[-1] + shown[end : word.end()]
        if lines[-1] and text.width(Shown(longer)) > columns:
            lines.append(" " * indent + word[0])
        else:
            lines[-1] = longer
        end = word.end()
    return Shown("\n".join(lines))


def _cut(shown: Shown, room: int) -> str:
    return shown if text.width(shown) <= room else next(_slices(shown, room - 1)) + "…"


def _places(widths: list[int], margin: int, columns: int) -> list[tuple[int, int]]:
    """The line of its row that each column is on, and where it starts."""
    places: list[tuple[int, int]] = []
    line, start = 0, margin
    for number, wide in enumerate(widths):
        needed = min(wide, _LEAST_ROOM) if number == len(widths) - 1 else wide
        if number and start + needed > columns:
            line, start = line + 1, margin + _FOLDED
        places.append((line, start))
        start += wide + _GAP
    return places


def fitted(table: Table, columns: int) -> Shown:
    """Columns that do not fit go on to an indented line."""
    columns = max(columns, _LEAST_WIDTH)
    widths = [max(map(text.width, column)) for column in zip(*table.cells, strict=True)]
    places = _places(widths, len(table.indent), columns)
    lines: list[str] = []
    for row in table.cells:
        folded = [""] * (places[-1][0] + 1)
        for number, (cell, (line, start)) in enumerate(zip(row, places, strict=True)):
            room, shown = columns - start, str(cell)
            if isinstance(cell, Subject):  # At the start of a line, only quotes tell it from a row of ours.
                shown = _cut(cell, room) if folded[line].strip() or not cell else f'"{_cut(cell, room - 2)}"'
            elif text.width(cell) > room and (table.headed or number < len(row) - 1):
                shown = wrapped(cell, room, start)
            elif text.width(cell) > room:  # The last cell of a table without headings may hold a key or a command.
                shown = prose(Shown(" " * start + cell), columns, start)[start:]
            folded[line] += " " * (start - text.width(Shown(folded[line]))) + shown
        lines += filter(None, map(str.rstrip, folded))
    return Shown("\n".join(lines))

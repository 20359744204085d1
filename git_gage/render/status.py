"""`status` as one screen, and as JSON. The only sender's text in it is the subject, as the inbox shows that."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from git_gage.core.ids import short
from git_gage.core.verdict import Verdict
from git_gage.ops import names
from git_gage.ops.reading.problems import Problem
from git_gage.ops.reading.status import Listed, Row
from git_gage.render import columns, listings, parties, progress, text
from git_gage.render.text import Piece, Shown
from git_gage.store.home.agenda import DRAFTS, ENDED, FOR_ME, FOR_OTHERS, IN_PROGRESS

WIDTH = 80
SCREEN_ROWS = 8
NOTHING = "Nothing is waiting, under way or stuck."
_INDENT = "    "
_PROBLEMS = "problems"
_TITLES = {
    FOR_ME: "Waiting for you",
    IN_PROGRESS: "You are working on",
    FOR_OTHERS: "Waiting for others",
    DRAFTS: "Drafts",
    ENDED: "Closed or rejected this week",
    _PROBLEMS: "Stuck",
}


def to_json(lists: Mapping[str, Listed], problems: Sequence[Problem]) -> dict[str, Any]:
    def row(each: Row) -> dict[str, Any]:
        return listings.row_json(each.assessment) | {
            "to": list(dict.fromkeys(party.name for party in each.to)),
            "repository": text.exact_path(each.repository),
            "worktree": each.place and text.exact_path(each.place.worktree),
            "branch": each.place and each.place.branch,
            "command": each.command,
        }

    return {
        **{name: list(map(row, listed.rows)) for name, listed in lists.items()},
        _PROBLEMS: [each._asdict() | {"repository": text.exact_path(each.repository)} for each in problems],
        "more": {name: listed.total - len(listed.rows) for name, listed in lists.items()},
    }


def screen(lists: Mapping[str, Listed], problems: Sequence[Problem], now: int, most: int, more: str) -> Shown:
    """At most `most` rows, shared out in turn, and one from each list in any case. `more` says how to see the rest."""
    blocks = {name: [list(_row(name, each, now)) for each in listed.rows] for name, listed in lists.items()}
    blocks[_PROBLEMS] = [list(_problem(each)) for each in problems]
    totals = {name: listed.total for name, listed in lists.items()} | {_PROBLEMS: len(problems)}
    share = max(map(len, blocks.values()))
    while share > 1 and sum(min(len(each), share) for each in blocks.values()) > most:
        share = min(share - 1, most)
    rows: list[Piece] = []
    for name, title in _TITLES.items():
        if shown := blocks[name][:share]:
            rest = f" ({len(shown):,} of {totals[name]:,}; {more})" if totals[name] > len(shown) else ""
            rows += [text.line(text.styled(title, "bold"), rest), *(line for block in shown for line in block)]
    return text.lines(*rows)


def _row(name: str, row: Row, now: int) -> Iterator[Shown]:
    each, record = row.assessment, row.assessment.record
    if record.arrival:
        party, time = f"from {progress.who(each.sender)}" + " (forward)" * (len(each.parties) > 1), record.arrival.time
    else:
        party, time = f"to {progress.names(list(map(progress.who, row.to)))}", record.created
    lead = text.line("  ", _cut(party, 36), f", {text.ago(time, now)}: ")
    subject = listings.subject_of(each)
    yield text.line(lead, subject if each.subject is None else _cut(subject, WIDTH - text.width(lead)))
    doubt = parties.label(each.verdict) if record.arrival and each.verdict != Verdict.VERIFIED else ""
    plain = {IN_PROGRESS: "accepted", FOR_OTHERS: progress.NOT_DELIVERED}.get(name, "")
    unknown = "repository not known" if name == FOR_ME else ""
    where = _path("in ", row.repository) if row.repository else unknown
    worktree = row.place.worktree if row.place and row.place.worktree != row.repository else ""
    facts = [doubt, _cut(progress.brief(each) or plain, WIDTH - 5), where, worktree and _path("worktree ", worktree)]
    yield from _packed(facts, row.command)
    if name == DRAFTS:
        yield from _packed(["or, to drop it:"], names.command("forget", short(record.id)))


def _problem(problem: Problem) -> Iterator[Shown]:
    yield columns.prose(text.line("  ", problem.message), WIDTH)
    yield from _packed([problem.repository and _path("in ", problem.repository)], problem.command)


def _packed(facts: Sequence[str | None], command: str) -> Iterator[Shown]:
    """As few lines as hold them, with the command last. A command is never cut."""
    line = Shown("")
    for gap, piece in (*(("; ", fact) for fact in facts if fact), ("  ", text.styled(command, "cyan"))):
        longer = text.line(line, gap, piece) if line else text.line(_INDENT, piece)
        if line and text.width(longer) > WIDTH:
            yield line
            longer = text.line(_INDENT, piece)
        line = longer
    yield line


def _path(lead: str, path: str) -> Shown:
    """Its end says the most, so a long one loses its start."""
    home = os.path.expanduser("~").rstrip("/")
    shown = text.line("~" + path.removeprefix(home) if home and path.startswith(home + "/") else path)
    return text.line(lead, Shown(_cut(Shown(shown[::-1]), WIDTH - len(_INDENT + lead))[::-1]))


def _cut(piece: Piece, room: int) -> Shown:
    """By columns, of which a character may take two."""
    shown = text.line(piece)
    if text.width(shown) <= room:
        return shown
    kept = shown[: room - 1]
    while text.width(Shown(kept)) >= room:
        kept = kept[:-1]
    return Shown(kept + "…")

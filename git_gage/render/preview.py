"""What a sender is shown before anything leaves: likely accidents first, then what goes, and what stays."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from git_gage.core import paths
from git_gage.core.ids import short
from git_gage.core.manifest import Manifest
from git_gage.ops.sending.review import Outgoing
from git_gage.render import text
from git_gage.render.text import Shown
from git_gage.store.home.contacts import Contact
from git_gage.store.home.remarks import Found
from git_gage.store.repo.worktree.selection import IGNORED

_MOST_ROWS = 40
_LARGE_BYTES = 1_000_000
_QUOTED_BYTES = 100_000


def _recipient(devices: list[Contact]) -> Shown:
    first = devices[0]
    if not all(each.standing.confirmed for each in devices):
        trust: str = text.styled("key NOT confirmed", "yellow")
    else:
        trust = "yours" if first.is_mine and first.label else f"team {first.team}" if first.team else "key confirmed"
    several = f", {len(devices)} devices" if devices[1:] else ""
    changed = (
        text.styled("; NOT the person who had this name before", "yellow")
        if any(each.renamed for each in devices)
        else ""
    )
    return text.line(first.address, " (", trust, several, changed, ")")


def recipients(to: Iterable[Contact]) -> str:
    people: dict[str, list[Contact]] = {}
    for contact in to:
        people.setdefault(contact.address, []).append(contact)
    return text.joined(", ", map(_recipient, people.values()))


def quotation(label: str, words: str) -> str:
    """Behind a bar, so that no line of it can pass for one of the preview's."""
    shown = text.block(words.replace("\r\n", "\n").rstrip("\n")).split("\n")
    return text.joined("\n", (f"{label}:", *(Shown(f"  | {line}") for line in shown))) if words else ""


def findings(found: Iterable[Found], indent: str = "") -> Shown:
    return text.table(((each.where, each.what, f"mark {each.mark}" if each.mark else "") for each in found), (), indent)


def _listings(outgoing: Outgoing) -> list[Manifest]:
    return [outgoing.manifest, *(hop.manifest for hop in outgoing.forwarded)]


def large(outgoing: Outgoing) -> dict[str, int]:
    """The largest first."""
    entries = (entry for listing in _listings(outgoing) for entry in listing.contents if entry.size >= _LARGE_BYTES)
    return dict(reversed({each.path: each.size for each in sorted(entries, key=lambda each: each.size)}.items()))


def to_check(outgoing: Outgoing) -> str:
    counts = {
        "untracked file": len(outgoing.remarks.untracked),
        "waived secret": len(outgoing.remarks.waived),
        "large file": len(large(outgoing)),
    }
    return ", ".join(text.count(number, noun) for noun, number in counts.items() if number)


def may_have_to_upgrade(outgoing: Outgoing) -> list[str]:
    """Only a later release than 0.1.0 says what its device is called."""
    has_transcript = any(listing.transcript for listing in _listings(outgoing))
    unknown = (each.address for each in outgoing.to if not (each.label or each.is_mine))
    return list(dict.fromkeys(unknown)) if has_transcript else []


def cautions(outgoing: Outgoing) -> Iterator[str]:
    if outgoing.unwelcome:
        yield outgoing.unwelcome
    if older := may_have_to_upgrade(outgoing):
        yield f"{', '.join(older)} may have to upgrade: git-gage 0.1.0 cannot read a transcript."
    if who := ", ".join(outgoing.not_yet_hybrid):
        yield f"Sealing to {who} is not post-quantum yet: their key for that comes after their next pull."


def _lead(outgoing: Outgoing) -> Iterator[str]:
    """None of it is ever cut."""
    untracked, _, waived, idle_excludes, account = outgoing.remarks
    if untracked:
        sizes = {entry.path: entry.size for entry in outgoing.manifest.contents}
        yield text.styled("Untracked files that go:", "yellow")
        yield text.table(((f"{path} (untracked)", text.size(sizes.get(path, 0))) for path in untracked), indent="  ")
    if waived:
        yield text.styled("Secrets that go, by your waiver:", "yellow")
        yield findings(waived, "  ")
    if heavy := large(outgoing):
        yield text.styled("Large files that go:", "yellow")
        yield text.table(((path, text.size(size)) for path, size in heavy.items()), indent="  ")
    if outgoing.manifest.changes and outgoing.manifest.changes.graph:
        yield "It holds a merge, which git-gage 0.1.0 cannot read."
    if account:
        from git_gage.render import transcript_preview

        yield from transcript_preview.rows(account)
    yield from (text.styled(each, "yellow") for each in cautions(outgoing))
    yield from (text.styled(f"--exclude {each} matched nothing.", "yellow") for each in idle_excludes)


def _rows(rows: Sequence[tuple[Sequence[str], bool]], how_to_see_all: str | None) -> Iterator[str]:
    """Each row comes with whether it may be cut from a long list."""
    cut = set([number for number, (_, may) in enumerate(rows) if may][_MOST_ROWS:] if how_to_see_all else ())
    yield text.table((cells for number, (cells, _) in enumerate(rows) if number not in cut), indent="  ")
    if cut:
        yield f"  and {len(cut):,} more; `{how_to_see_all}` lists them all"


def _contents(listing: Manifest, untracked: Sequence[str], how_to_see_all: str | None) -> Iterator[str]:
    """Only a change to a file that the repository has already is ever cut."""
    yield text.table(([item.kind, item.path, text.size(item.size)] for item in listing.items), indent="  ")
    if changes := listing.changes:
        yield f"Unfinished code, on {changes.base[:12] or 'no commit'}:"
        above = set(untracked)
        rows: list[tuple[Sequence[str], bool]] = []
        for commit, edits in changes.steps:
            rest = [edit for edit in edits if commit or edit.path not in above]
            remark = f"with {text.count(len(edits) - len(rest), 'untracked file')}" if len(rest) < len(edits) else ""
            title = ("commit", text.capped(commit.message.partition("\n")[0])) if commit else ("uncommitted", remark)
            rows.append((title, False))
            rows += (((f"  {edit.action}", edit.path), edit.action != "new") for edit in rest)
        yield from _rows(rows, how_to_see_all)


def _quotations(outgoing: Outgoing) -> Iterator[str]:
    room = _QUOTED_BYTES
    for item in outgoing.manifest.items:
        if item.kind in ("prompt", "decision") and 0 < item.size <= room:
            room -= item.size
            yield quotation(item.path, paths.to_text(outgoing.content(item).read()))


def expiry(outgoing: Outgoing) -> str:
    if outgoing.expires is None:
        return "never"
    left = outgoing.expires - outgoing.now
    for unit, seconds in (("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1)):
        if left >= seconds:
            return f"{text.date(outgoing.expires)}, in {text.count(round(left / seconds), unit)}"
    return f"{text.date(outgoing.expires)}, which has passed"


def of(outgoing: Outgoing, *, whole: bool = False, signed: str = "", quoting: bool = False) -> str:
    """An agent may have signed it, so `quoting` shows its prompts and decisions to a person who has yet to say yes."""
    listing, how_to_see_all = outgoing.manifest, None if whole else f"git gage push {short(signed)} --dry-run"
    lines: list[str] = [
        text.line("To:       ", recipients(outgoing.to)),
        text.line("Subject:  ", text.capped(listing.subject or listing.type)),
        f"Expires:  {expiry(outgoing)}",
    ]
    for contact in (each for each in outgoing.to if each.key in outgoing.marked):
        state = outgoing.marked[contact.key].upper()
        lines.append(text.styled(f"This repository's policy marks a key of {contact.name} as {state}.", "red"))
    if outgoing.authority:
        from git_gage.render import grants

        lines.append(f"Grant:    {grants.summary(outgoing.authority)}")
    lines += _lead(outgoing)
    lines += ["Items:"] if listing.items else []
    lines += _contents(listing, outgoing.remarks.untracked, how_to_see_all)
    for hop in outgoing.forwarded:
        entries = hop.manifest.contents
        amount = f"{text.count(len(entries), 'item')}, {text.size(sum(entry.size for entry in entries))}"
        lines.append(f"Forwarded, with all of {short(hop.commit.id)} ({amount}) and its signatures:")
        lines += _contents(hop.manifest, (), how_to_see_all)
    if left_out := outgoing.remarks.left_out:
        lines.append("Stays here:")
        rows = sorted(((row, row[1] == IGNORED) for row in left_out), key=lambda each: each[1])
        lines += _rows(rows, how_to_see_all)
    lines += _quotations(outgoing) if quoting else ()
    shown = text.lines(*lines)
    # The top of a long preview has scrolled away by the time of the question.
    if shown.count("\n") > _MOST_ROWS // 2 and (odd := to_check(outgoing)):
        return text.lines(shown, text.styled(f"Check the top of this preview: {odd}.", "yellow"))
    return shown


def dry_run(outgoing: Outgoing, *, signed: str = "") -> str:
    """The whole preview, with every word of a transcript."""
    shown = of(outgoing, whole=True, signed=signed, quoting=bool(signed))
    if not outgoing.manifest.transcript:
        return shown
    from git_gage.render import transcript_preview

    return text.lines(shown, *(quotation(*part) for part in transcript_preview.parts(outgoing)))


def as_json(outgoing: Outgoing, *, whole: bool = False) -> dict[str, Any]:
    listing, changes = outgoing.manifest, outgoing.manifest.changes
    told = outgoing.remarks.transcript._asdict() if outgoing.remarks.transcript else None
    if told and whole:
        from git_gage.render import transcript_preview

        told["parts"] = transcript_preview.as_json(outgoing)
    return {
        "to": list(dict.fromkeys(contact.address for contact in outgoing.to)),
        "name_changed": sorted({contact.name for contact in outgoing.to if contact.renamed}),
        "marked_in_policy": [
            {"name": each.name, "state": outgoing.marked[each.key]}
            for each in outgoing.to
            if each.key in outgoing.marked
        ],
        "expires": outgoing.expires,
        "items": [{"kind": item.kind, "path": item.path, "size": item.size} for item in listing.items],
        "changes": changes and {"base": changes.base, "commits": changes.commits, "paths": changes.paths},
        "grant": outgoing.authority.chain[-1].id if outgoing.authority else None,
        "untracked": outgoing.remarks.untracked,
        "waived": [each._asdict() for each in outgoing.remarks.waived],
        "large": [{"path": path, "size": size} for path, size in large(outgoing).items()],
        "left_out": [{"path": path, "reason": why} for path, why in outgoing.remarks.left_out],
        "idle_excludes": outgoing.remarks.idle_excludes,
        "transcript": told,
        "may_have_to_upgrade": may_have_to_upgrade(outgoing),
    }

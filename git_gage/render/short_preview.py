"""The preview in a few rows, for a host's form that has no room for all of it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from git_gage.ops.sending.review import Outgoing
from git_gage.render import preview, text
from git_gage.render.text import Shown
from git_gage.store.home.contacts import Contact

_ROW_CHARS = 400


def recipients(to: Sequence[Contact]) -> Shown:
    """Those who are trusted alike share one remark, so that a team fits."""
    alike: dict[str, list[str]] = {}
    for address in dict.fromkeys(each.address for each in to):
        shown = preview.recipients(each for each in to if each.address == address)
        alike.setdefault(shown.removeprefix(text.line(address)), []).append(address)
    return text.joined(", ", (text.line(text.joined(", ", names), Shown(how)) for how, names in alike.items()))


def _listed(label: str, names: Iterable[str]) -> Shown:
    distinct = list(dict.fromkeys(names))
    return text.line(f"{label} ({len(distinct):,}): ", text.joined(", ", distinct)) if distinct else Shown()


def vital(outgoing: Outgoing) -> list[str]:
    """What nobody may approve unseen."""
    marked = (each for each in outgoing.to if each.key in outgoing.marked)
    account = outgoing.remarks.transcript
    return [
        _listed("Untracked", outgoing.remarks.untracked),
        text.line("Conversation: ", text.quoted(account.request, 40), f", {text.count(account.turns, 'turn')}")
        if account
        else "",
        _listed("Secrets that go, by your waiver", (each.where for each in outgoing.remarks.waived)),
        _listed("Keys marked in the policy", (f"{each.name} {outgoing.marked[each.key].upper()}" for each in marked)),
        _listed("Sealing is not post-quantum yet for", outgoing.not_yet_hybrid),
        outgoing.unwelcome,
    ]


def gist(outgoing: Outgoing) -> list[str]:
    """The most telling first, as later rows may find no room."""
    listing, untracked = outgoing.manifest, set(outgoing.remarks.untracked)
    edits = [edit for step in listing.changes.steps for edit in step.edits] if listing.changes else []
    written = [item for item in listing.items if item.kind in ("prompt", "decision")]
    named = [item.path for item in listing.items if item not in (*written, listing.transcript)]
    files = (*named, *(edit.path for edit in sorted(edits, key=lambda edit: edit.action != "new")))
    rows = (
        _listed("Other files" if untracked else "Files", (path for path in files if path not in untracked)),
        text.line("Subject: ", text.capped(listing.subject or listing.type)),
        *(
            text.line(f"{item.path}: ", " ".join(outgoing.content(item).read().decode(errors="replace").split()))
            for item in written
        ),
    )
    return [text.capped(row, _ROW_CHARS) for row in rows]

"""Stored packs. Only this package reads one, and only `door` hands out its content."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from git_gage.core.errors import Refused
from git_gage.core.paths import fold
from git_gage.ops.workspace import Workspace

if TYPE_CHECKING:
    from git_gage.core.verify import Bundle, Earlier

_earlier: WeakKeyDictionary[Workspace, Earlier] = WeakKeyDictionary()
_SPELLED_OTHERWISE = (b"\\u", b'"kind":"transcript"')  # in a manifest: its words, or a transcript's, are not as stored


def earlier(ws: Workspace) -> Earlier:
    """One command loads a handoff at each of its steps, and need not parse the same bytes each time."""
    return _earlier.setdefault(ws, {})


@contextmanager
def load(ws: Workspace, identifier: str) -> Iterator[Bundle]:
    """Stored bytes are checked afresh at every read."""
    from git_gage.core.verify import verify

    with ws.home.quarantine.open(identifier) as file:
        bundle = verify(file, ws.home.quarantine.memo(identifier), earlier(ws))
        if bundle.id != identifier:
            raise Refused("bad_content", "another handoff is stored under that id", "Ask for a fresh copy.")
        yield bundle


def may_hold(ws: Workspace, identifier: str, folded: str) -> bool:
    """False only if a search of it would find nothing. A miss shows nothing, so it is worth no check of signatures."""
    from git_gage.core import pack

    run = max(re.split(r'["\\\x00-\x1f]', folded), key=len)  # JSON leaves this much as it is.
    try:
        with ws.home.quarantine.open(identifier) as file:
            return any(
                blob is None
                or any(map(blob.__contains__, _SPELLED_OTHERWISE))
                or run in fold(blob.decode(errors="replace"))
                for blob in pack.small_blobs(file)
            )
    except Refused:
        return True

"""Stored packs. Only this package reads one, and only `door` hands out its content."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from git_gage.core.errors import Refused
from git_gage.ops.workspace import Workspace

if TYPE_CHECKING:
    from git_gage.core.verify import Bundle, Earlier

_earlier: WeakKeyDictionary[Workspace, Earlier] = WeakKeyDictionary()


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

"""What must outlast a store that is lost or restored. The store has it, for all nodes, and each keeps a spare copy."""

from __future__ import annotations

import json
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from git_gage.core import wire
from git_gage_relay.store.facts import Facts
from git_gage_relay.store.mailboxes import Mailboxes, Removal


def _file(url: str, suffix: str = "") -> Path:
    state = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    return Path(state, "git-gage", f"relay-{wire.relay_id(url).hex()[:16]}{suffix}")


def _write(file: Path, text: str) -> bool:
    """False where that cannot be done, as a service may have no home."""
    with suppress(OSError):
        if file.is_absolute():
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=file.parent) as folder:
                (new := Path(folder, file.name)).touch(0o600)
                new.write_text(text)
                new.replace(file)
            return True
    return False


async def own_token(facts: Facts, url: str) -> str:
    """The join token of a relay that is closed though its operator gave none."""
    file, spare = _file(url), ""
    with suppress(OSError, ValueError):
        spare = file.read_text().strip()
    token = await facts.settle("join_token", spare or secrets.token_hex(16))
    if token != spare:
        _write(file, token)
    return token


async def keep_removals(mailboxes: Mailboxes, url: str) -> bool:
    """Give the store and the copy the later word on each mailbox. False if the copy cannot be written."""
    file, spare = _file(url, "-removed.json"), {}
    with suppress(OSError, ValueError, TypeError, AttributeError):
        held = json.loads(file.read_text())
        spare = {address: Removal(int(changed), bool(undone)) for address, (changed, undone) in held.items()}
    stored = await mailboxes.removals()
    for address, removal in spare.items():
        if address not in stored or stored[address].changed < removal.changed:
            await mailboxes.apply(address, removal)
            stored[address] = removal
    return stored == spare or _write(file, json.dumps(stored))

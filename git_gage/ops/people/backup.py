"""My identity and contacts in one file under a passphrase."""

from __future__ import annotations

import json
import os

from git_gage.core.errors import Refused, Usage
from git_gage.core.paths import fold
from git_gage.core.people import backup
from git_gage.core.verdict import Standing
from git_gage.ops.people.identity import CALLED
from git_gage.ops.trust import directory, standings
from git_gage.ops.workspace import Workspace
from git_gage.store import files
from git_gage.store.home import backed_up, home, identity
from git_gage.store.home.contacts import Contact, Contacts, Membership
from git_gage.store.home.database import Database
from git_gage.store.home.home import Home

_SHORTEST = 8


def check_target(ws: Workspace, typed: str) -> None:
    """What can be known before a passphrase is asked for."""
    if os.path.lexists(ws.path_to_write(typed)):
        raise Refused("file_exists", f"{typed} exists already", "Choose another name.")


def export(ws: Workspace, typed: str, passphrase: str) -> None:
    if len(passphrase) < _SHORTEST:
        message = f"the passphrase is under {_SHORTEST} characters, and it alone protects your key"
        raise Usage("weak_passphrase", message, "Use several words.")
    directory.check_not_an_agent(ws)
    book = ws.home.book
    value = {
        "identity": ws.home.identity.json,
        "contacts": [
            {
                **each._asdict(),
                "standing": each.standing._asdict(),
                "person": (each.person or b"").hex(),
                "circle": None,
            }
            for each in book.all()
        ],
        "relays": [{"address": each.address, "join_token": each.join_token} for each in reversed(book.relays())],
        "authority": backed_up.dump(ws.home.db),
    }
    with files.atomically(ws.path(typed), replace=False) as file:
        file.write(backup.lock(json.dumps(value).encode(), passphrase))


def restore(ws: Workspace, typed: str, passphrase: str) -> None:
    home.check_vacant(ws.home_path)
    with open(ws.path(typed), "rb") as file:
        value = json.loads(backup.unlock(backup.read(file), passphrase))

    def fill(db: Database) -> None:
        book = Contacts(db, "book")
        first: dict[str, bytes] = {}  # In version 1 only the name ties a former key to its successor.
        for fields in value["contacts"]:
            contact = Contact(**{**fields, "standing": Standing(**fields["standing"])})
            person = bytes.fromhex(fields.get("person", "")) or first.setdefault(
                fold(contact.name), contact.key.signing
            )
            contact = contact._replace(person=person)
            # The order of arrival starts again here, so all that comes from a retired key comes after.
            book.save(contact if contact.standing.retired_after is None else contact.having(retired_after=0))
        for fields in value["relays"]:
            book.join(Membership(**fields))
        backed_up.load(db, value["authority"])
        ws.home = Home.being_made(ws.home_path, restored, db)
        db.set(CALLED, standings.refresh(ws).standings.positions[restored.public].label)
        del ws.home

    restored = identity.Identity(value["identity"])
    home.create(ws.home_path, restored, fill)

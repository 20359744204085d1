"""The keys that I hold, and the relays that I have joined."""

from typing import Any, NamedTuple

from git_gage.core.keys import PublicKey, stored_key
from git_gage.core.paths import fold
from git_gage.core.verdict import How, Standing
from git_gage.store.home.database import Database

_PLAIN = (
    "words",
    "relay",
    "route",
    "person",
    "circle",
    "how",
    "voucher",
    "team",
    "label",
    "expires",
    "renamed",
    "after",
)
_COLUMNS = ", ".join((*Standing._fields, "name", "folded IS NOT NULL", *_PLAIN))
CARD, CIRCLE = "card", "circle"  # settings: the version of my card, and the circle of my own keys
REMOVED = "removed"  # a setting, present once another of my devices has removed this one
FALLEN = "fallen"  # in place of a `How`: whoever vouched for the key was removed


class Contact(NamedTuple):
    """One key. The fields from `circle` on are worked out from statements."""

    name: str
    standing: Standing
    current: bool = True  # Its name leads to this key. False for a former key, another device, or a stranger
    words: str | None = None
    relay: str | None = None
    route: str | None = None
    person: bytes | None = (
        None  # shared by all keys that one person has had. None for a first key that is not saved yet
    )
    circle: bytes | None = None  # shared by the keys that are tied to each other now
    how: str = ""
    voucher: str = ""
    team: str = ""
    label: str = ""
    expires: int = 0  # of an agent key
    renamed: int = 0  # Its name was another person's.
    after: str = ""  # the ids of the statements that its confirmation sets aside

    @property
    def key(self) -> PublicKey:
        return stored_key(self.standing.token)

    @property
    def is_mine(self) -> bool:
        return self.how in (How.ME, How.MY_DEVICE, How.MY_AGENT)

    @property
    def in_a_former_team(self) -> bool:
        """Nothing vouches for it but a team that I am no longer in."""
        return bool(self.team) and self.standing.active and not self.standing.confirmed

    @property
    def address(self) -> str:
        """What `--to` takes."""
        return f"me/{self.label}" if self.is_mine and self.label else self.name

    @property
    def state(self) -> str:
        return "unvouched" if self.how == FALLEN else self.standing.state

    def having(self, **changes: Any) -> "Contact":
        return self._replace(standing=self.standing._replace(**changes))


class Membership(NamedTuple):
    address: str
    join_token: str | None
    senders: str = ""


def _contact(row: Any) -> Contact:
    token, confirmed, retired_after, compromised, blocked, name, current, *plain = row
    return Contact(
        name, Standing(token, bool(confirmed), retired_after, bool(compromised), bool(blocked)), bool(current), *plain
    )


class Contacts:
    """`book` holds what this home has decided. `contacts` holds how each key stands, and is all that readers ask."""

    def __init__(self, db: Database, table: str = "contacts") -> None:
        self._db, self._table = db, table

    def _where(self, condition: str, *values: object) -> list[Contact]:
        return list(map(_contact, self._db.rows(f"SELECT {_COLUMNS} FROM {self._table} WHERE {condition}", *values)))

    def all(self) -> list[Contact]:
        return sorted(self._where("1"), key=lambda contact: (fold(contact.name), not contact.current))

    def named(self, name: str) -> Contact | None:
        if name.encode(errors="replace").decode() != name:
            return None
        return next(iter(self._where("folded = ?", fold(name.strip()))), None)

    def holding(self, key: PublicKey) -> Contact | None:
        """The record of this signing key, whatever its encryption half."""
        return next(iter(self._where("signing = ?", key.signing)), None)

    def keys_of(self, contact: Contact) -> list[Contact]:
        """Every key that this person has had."""
        return self._where("person = ?", contact.person) or [contact]

    def unite(self, one: Contact, other: Contact) -> None:
        """Two who were held apart are one person."""
        self._db.run(f"UPDATE {self._table} SET person = ? WHERE person = ?", one.person, other.person)

    def active_tokens(self) -> list[str]:
        query = "SELECT token FROM contacts WHERE retired_after IS NULL AND NOT compromised AND NOT blocked"
        return [token for (token,) in self._db.rows(query)]

    def in_circle(self, circle: bytes | None) -> list[Contact]:
        return self._where("circle = ? ORDER BY folded IS NULL, label", circle)

    def qualifying(self, name: str) -> list[Contact]:
        """Those who would have had this name but for a clash."""
        return self._where("folded > ? AND folded < ?", fold(name) + "@", fold(name) + "A")

    def save(self, contact: Contact) -> None:
        self.remove(contact.key)
        contact = contact._replace(person=contact.person or contact.key.signing)
        self._db.insert(
            self._table,
            signing=contact.key.signing,
            name=contact.name,
            folded=fold(contact.name) if contact.current else None,
            **contact.standing._asdict(),
            **{name: getattr(contact, name) for name in _PLAIN},
        )

    def note_words(self, key: PublicKey, words: str) -> None:
        self._db.run("UPDATE contacts SET words = ? WHERE token = ?", words, key.token)

    def meanings(self) -> dict[str, bytes]:
        """For each folded name, the signing key that it led to when it was first seen or last written to."""
        return dict(self._db.rows("SELECT folded, signing FROM names"))

    def note_meaning(self, contact: Contact) -> None:
        self._db.run("REPLACE INTO names VALUES (?, ?)", fold(contact.name), contact.key.signing)
        self._db.run("UPDATE contacts SET renamed = 0 WHERE circle = ?", contact.circle)

    def remove(self, key: PublicKey) -> None:
        self._db.run(f"DELETE FROM {self._table} WHERE signing = ?", key.signing)

    def relays(self) -> list[Membership]:
        """The last one joined comes first."""
        rows = self._db.rows("SELECT address, join_token, senders FROM relays ORDER BY seq DESC")
        return [Membership(*row) for row in rows]

    def join(self, membership: Membership) -> None:
        self._db.run("REPLACE INTO relays (address, join_token, senders) VALUES (?, ?, ?)", *membership)

    def leave(self, address: str) -> None:
        self._db.run("DELETE FROM relays WHERE address = ?", address)

    def note_senders(self, address: str, senders: str) -> None:
        self._db.run("UPDATE relays SET senders = ? WHERE address = ?", senders, address)

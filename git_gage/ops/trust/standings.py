"""Working out how every key stands, and keeping the `contacts` table equal to that."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from git_gage.core.keys import PublicKey, digest, stored_key
from git_gage.core.paths import fold
from git_gage.core.people import standing
from git_gage.core.people.invitation import Purpose
from git_gage.core.people.standing import Decided, Position, Standings, State
from git_gage.core.people.statement import Decision, Kind, Statement
from git_gage.core.verdict import How, Standing
from git_gage.ops.trust import naming
from git_gage.ops.workspace import Workspace
from git_gage.store.home.contacts import CARD, CIRCLE, FALLEN, REMOVED, Contact
from git_gage.store.home.hybrid_keys import HybridKeys
from git_gage.store.home.invitations import Invitations
from git_gage.store.home.statements import Statements
from git_gage.store.home.untold import Untold

_standings = lru_cache(maxsize=1)(standing.of)  # One change asks several times, mostly about the same statements.


class View(NamedTuple):
    me: PublicKey  # this device, or the one that made this agent key
    statements: list[Statement]
    standings: Standings

    @property
    def my_keys(self) -> list[PublicKey]:
        return self.standings.devices.reach(self.me)

    def about(self, key: PublicKey) -> list[Statement]:
        """All that says which keys are this person's, and where they are reached."""
        person = self.standings.devices.person
        return [
            said
            for said in self.statements
            if said.kind in (Kind.DEVICE, Kind.ADDRESS, Kind.REMOVAL)
            and not said.team
            and person(said.signer) == person(key)
        ]


def decided(contact: Contact) -> Decided:
    held = contact.standing
    if held.blocked or not held.active:
        decision = Decision.BLOCKED if held.blocked else Decision.COMPROMISED if held.compromised else Decision.RETIRED
    elif held.confirmed:
        decision = Decision.INVITED if contact.how == How.INVITATION else Decision.CONFIRMED
    else:
        decision = Decision.ADDED
    return Decided(contact.key, decision, contact.name, contact.relay or "", frozenset(contact.after.split()))


def view(ws: Workspace, more: Sequence[Statement] = (), me: PublicKey | None = None) -> View:
    home, held = ws.home, Statements(ws.home.db)
    me = me or (stored_key(home.made_by) if home.made_by else home.identity.public)
    statements, own = (
        list({said.id: said for said in (*held.counting(), *more)}.values()),
        list(map(decided, home.book.all())),
    )
    counted, identifiers = statements, {said.id for said in statements}
    for each in Invitations(home.db).awaited():
        if each.needs is not None and identifiers.issuperset(each.needs.split()):
            continue
        if each.purpose == Purpose.DEVICE:  # A carrier could hand over an old confirmation, and keep back a removal.
            counted = []
        elif each.purpose == Purpose.TEAM:
            own.append(Decided(stored_key(each.inviter), Decision.INVITED, each.name, each.carrier))
    return View(me, statements, _standings(me, tuple(counted), tuple(own), tuple(held.teams())))


def refresh(ws: Workspace) -> View:
    """Call it in the transaction of any change to the book, the statements, the teams or my key."""
    home, seen = ws.home, view(ws)
    before = {contact.key.signing: contact for contact in home.contacts.all()}
    book = {contact.key.signing: contact for contact in home.book.all()}
    positions = {key: each for key, each in seen.standings.positions.items() if key != home.identity.public}
    names = naming.assign(seen.standings, seen.me, home.identity.handle, list(book.values()))
    people, last = _people(positions, book), home.mail.last_arrival()
    meanings, after = home.contacts.meanings(), {}
    for key, position in positions.items():
        own, earlier, name = book.get(key.signing), before.get(key.signing), names[key]
        basis, meant = position.basis, meanings.get(fold(name.text))
        anchor = basis.anchor if position.expires else key
        after[key.signing] = Contact(
            name.text,
            _standing(key, position.state, own, earlier, last),
            name.leads_here,
            words=earlier.words if earlier and earlier.key == key else None,
            relay=(own and own.relay) or position.carrier or (basis.decided and basis.decided.carrier) or None,
            route=own.route if own else None,
            person=people[key.signing],
            circle=min(seen.standings.devices.reach(anchor)).signing,
            how=FALLEN if position.state == State.FALLEN else How.MY_DEVICE if basis.how == How.ME else basis.how or "",
            voucher=("" if (by := basis.seat[1].by) in seen.my_keys or by not in names else names[by].text)
            if basis.seat
            else "",
            team=basis.seat[0].name if basis.seat else "",
            label=position.label,
            expires=position.expires,
            renamed=int(name.proposed and meant is not None and people.get(meant) != people[key.signing]),
        )
    changed = [contact for signing, contact in after.items() if before.get(signing) != contact]
    for contact in (*changed, *(contact for signing, contact in before.items() if signing not in after)):
        home.contacts.remove(contact.key)  # All go first, as a name may pass from one to another.
    for contact in changed:
        home.contacts.save(contact)
    for contact in changed:
        if contact.current and not contact.renamed and meanings.get(fold(contact.name)) != contact.key.signing:
            home.contacts.note_meaning(contact)
    _note_hybrid_keys(ws, seen)
    home.db.set(CIRCLE, min(seen.my_keys).signing.hex())
    home.db.set(CARD, _card_version(seen))
    home.db.set(REMOVED, "1" if seen.standings.devices.is_removed(home.identity.public) else None)
    return seen


def _note_hybrid_keys(ws: Workspace, seen: View) -> None:
    held, positions = HybridKeys(ws.home.db), seen.standings.positions
    known = held.tokens()
    for said in seen.statements:
        if said.hybrid and said.key.token not in known and said.key in positions:
            if said.kind == Kind.ADDRESS:
                held.add(said.key, said.hybrid)
                Untold(ws.home.db).forget_card(said.key.token)  # What they ran before may have refused mine.
            elif said.signer in seen.my_keys and seen.standings.devices.stands(said):
                held.add(said.key, said.hybrid)


def _standing(key: PublicKey, state: State, own: Contact | None, earlier: Contact | None, last: int) -> Standing:
    """The point from which a key's mail is withheld is fixed when the key leaves service, and never moves."""
    decided = own.standing if own else Standing(key.token)
    points = [
        each.standing.retired_after for each in (own, earlier) if each and each.standing.retired_after is not None
    ]
    retired = state in (State.RETIRED, State.FALLEN, State.COMPROMISED) or decided.retired_after is not None
    compromised = decided.compromised or state in (State.FALLEN, State.COMPROMISED)
    return Standing(
        key.token,
        state == State.TRUSTED,
        min([*points, last]) if retired else None,
        compromised,
        state == State.BLOCKED,
    )


def _people(positions: dict[PublicKey, Position], book: dict[bytes, Contact]) -> dict[bytes, bytes]:
    """For each signing key, its person: statements tie devices together, and the book ties a key to its successor."""
    above: dict[bytes, bytes] = {}

    def top(node: bytes) -> bytes:
        while node in above:
            node = above[node]
        return node

    for key, position in positions.items():
        own = book.get(key.signing)
        first, second = sorted((top(position.person), top((own and own.person) or position.person)))
        if first != second:
            above[second] = first
    return {key.signing: top(position.person) for key, position in positions.items()}


def _card_version(seen: View) -> str | None:
    """None until this device has stated its address."""
    mine = seen.about(seen.me)
    removals = [said for roster in seen.standings.rosters for said in roster.removals]
    if not (mine or removals):
        return None
    return digest("card", *sorted(said.id.encode() for said in (*mine, *removals))).hex()

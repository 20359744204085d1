"""The annex: what must be refused. Each attempt runs twice, dishonest and as its own control."""

from __future__ import annotations

import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from git_gage.core.changeset import FILE, SYMLINK
from git_gage.core.delegation import certificates, confine, terms
from git_gage.core.delegation.evidence import RECEIPTS
from git_gage.core.delegation.signing import Signer
from git_gage.core.errors import Refused
from git_gage.core.header import Header
from git_gage.core.manifest import Manifest
from git_gage.demo import annex_forge as forge
from git_gage.demo.annex_forge import DAY, PASSED, Owner, added, certify, change, deleted, new_key, proof_by
from git_gage.ops.delegation import checkpoints, evidence

CASES = {
    1: "a scope that was not granted",
    2: "a sub-grant wider than its parent",
    3: "a replayed proof",
    4: "an expired grant, with a backdated handoff",
    5: "a revoked grant, and the sub-grant of one",
    6: "a proof bound to another operation or other content",
    7: "a proof made for another recipient",
    8: "the same repository name under an owner whom this side does not serve",
    9: "path traversal: dots, a symlink, a rename, a reverted edit",
    10: "one delegate using another's grant or path",
    11: "a stranger's root labelled with the owner's id",
    12: "an old revocation list offered to undo a newer one",
    13: "a receipt chain cut short, against the checkpoint",
}

Play = Callable[[Owner, bool], str]  # given whether to cheat: the code of the refusal, or PASSED
ATTEMPTS: dict[int, list[tuple[str, Play]]] = {number: [] for number in CASES}


class Outcome(NamedTuple):
    expected: str
    dishonest: str
    control: str

    @property
    def ok(self) -> bool:
        return (self.dishonest, self.control) == (self.expected, PASSED)


def run_case(owner: Owner, number: int) -> list[Outcome]:
    return [Outcome(code, play(owner, True), play(owner, False)) for code, play in ATTEMPTS[number]]


def _attempt(number: int, code: str) -> Callable[[Play], None]:
    return lambda play: ATTEMPTS[number].append((code, play))


def _by_contractor(owner: Owner, listing: Manifest) -> str:
    return owner.take(owner.work(owner.contractor, owner.grant(), listing))


def _by_agent(owner: Owner, above: forge.Certificates, **changes: object) -> str:
    agent = new_key()
    return owner.take(owner.work(agent, certify(Signer(owner.contractor), agent, above, **changes)))


@_attempt(1, "scope_denied")
def _writes_with_a_grant_to_read(owner: Owner, cheat: bool) -> str:
    return owner.take(owner.work(owner.contractor, owner.grant(scopes="read" if cheat else "write")))


@_attempt(2, "wider_grant")
def _wider_path(owner: Owner, cheat: bool) -> str:
    return _by_agent(owner, owner.grant(), path="/" if cheat else "/docs")


@_attempt(2, "wider_grant")
def _more_scopes(owner: Owner, cheat: bool) -> str:
    return _by_agent(owner, owner.grant(), scopes=[terms.WRITE, terms.READ] if cheat else [terms.WRITE])


@_attempt(2, "wider_grant")
def _longer_life(owner: Owner, cheat: bool) -> str:
    above = owner.grant()
    return _by_agent(owner, above, expires=above[0].expires_at + cheat)


@_attempt(3, "replayed_proof")
def _replays(owner: Owner, cheat: bool) -> str:
    first = owner.work(owner.contractor, owner.grant())
    if cheat:
        owner.take(first)
    return owner.take(forge.signed_again(owner.contractor, first))


@_attempt(4, "grant_expired")
def _backdates(owner: Owner, cheat: bool) -> str:
    chain = owner.grant(days_ago=8 if cheat else 6)
    return owner.take(owner.work(owner.contractor, chain, moment=int(time.time()) - 5 * DAY))


@_attempt(5, "grant_revoked")
def _uses_a_revoked_grant(owner: Owner, cheat: bool) -> str:
    used, other = owner.grant(), owner.grant()
    owner.revoke(used if cheat else other)
    return owner.take(owner.work(owner.contractor, used))


@_attempt(5, "grant_revoked")
def _uses_the_sub_grant_of_one(owner: Owner, cheat: bool) -> str:
    used, other = owner.grant(), owner.grant()
    owner.revoke(used if cheat else other)
    return _by_agent(owner, used)


@_attempt(5, "grant_revoked")
def _arrives_before_the_revocation(owner: Owner, cheat: bool) -> str:
    used, other = owner.grant(), owner.grant()
    waiting = owner.work(owner.contractor, used)
    owner.receive(waiting)
    owner.revoke(used if cheat else other)
    return owner.accept(waiting)


@_attempt(6, "wrong_operation")
def _proves_another_operation(owner: Owner, cheat: bool) -> str:
    chain = owner.grant(scopes="write,read")

    def prover(header: Header, listing: Manifest) -> list[bytes]:
        action = confine.action_of(listing)._replace(scopes=(terms.READ if cheat else terms.WRITE,))
        return [proof_by(owner.contractor, chain, header, owner.key, action)]

    return owner.take(owner.work(owner.contractor, chain, prover=prover))


@_attempt(6, "wrong_content")
def _proves_other_content(owner: Owner, cheat: bool) -> str:
    chain = owner.grant()

    def prover(header: Header, listing: Manifest) -> list[bytes]:
        proved = header._replace(manifest=header.manifest[::-1]) if cheat else header
        return [proof_by(owner.contractor, chain, proved, owner.key, confine.action_of(listing))]

    return owner.take(owner.work(owner.contractor, chain, prover=prover))


@_attempt(7, "wrong_recipient")
def _swaps_two_recipients_proofs(owner: Owner, cheat: bool) -> str:
    chain, to = owner.grant(), [owner.key, new_key().public]

    def prover(header: Header, listing: Manifest) -> list[bytes]:
        order = reversed(to) if cheat else to
        return [proof_by(owner.contractor, chain, header, each, confine.action_of(listing)) for each in order]

    return owner.take(forge.bundle(owner.contractor, chain, to, change([added("docs/page.md")]), prover=prover))


def _under_root(owner: Owner, root: Signer, *, repository_of: str) -> str:
    real, agent = certificates.check(owner.grant())[0], new_key()
    repository = terms.repository_id(repository_of, real.repository_name)
    rest = {"path": real.path, "scopes": real.scopes, "issued": real.issued, "expires": real.expires}
    return owner.take(owner.work(agent, certify(root, agent, [], repository=repository, **rest)))


@_attempt(8, "unserved_authority")
def _a_confirmed_key_plays_the_owner(owner: Owner, cheat: bool) -> str:
    root = Signer(owner.contractor if cheat else owner.secret)
    return _under_root(owner, root, repository_of=root.id)


@_attempt(9, "bad_path")
def _climbs_out_with_dots(owner: Owner, cheat: bool) -> str:
    return _by_contractor(owner, change([added("docs/../src/main.py" if cheat else "docs/up/src/main.py")]))


@_attempt(9, "unsafe_change")
def _adds_a_symlink(owner: Owner, cheat: bool) -> str:
    return _by_contractor(owner, change([added("docs/link", SYMLINK if cheat else FILE)]))


@_attempt(9, "outside_grant")
def _renames_into_the_path(owner: Owner, cheat: bool) -> str:
    return _by_contractor(owner, change([deleted("src/main.py" if cheat else "docs/old.py"), added("docs/main.py")]))


@_attempt(9, "outside_grant")
def _edits_and_reverts(owner: Owner, cheat: bool) -> str:
    path = "src/hook.py" if cheat else "docs/hook.py"
    return _by_contractor(owner, change([added(path)], [deleted(path)], [added("docs/page.md")]))


@_attempt(10, "wrong_holder")
def _borrows_a_proof(owner: Owner, cheat: bool) -> str:
    """The holder lends a hand, and signs a flawless proof for another delegate's bundle."""
    above, holder, other = owner.grant(), new_key(), new_key()
    chain = certify(Signer(owner.contractor), holder, above)

    def prover(header: Header, listing: Manifest) -> list[bytes]:
        return [proof_by(holder, chain, header, owner.key, confine.action_of(listing))]

    return owner.take(owner.work(other if cheat else holder, chain, prover=prover))


@_attempt(10, "outside_grant")
def _works_in_anothers_path(owner: Owner, cheat: bool) -> str:
    above, writer, other = owner.grant(), new_key(), new_key()
    chain = certify(Signer(owner.contractor), writer, above, path="/docs/api")
    others = certify(Signer(owner.contractor), other, above, path="/docs/api-v2")
    listing = change([added("docs/api-v2/page.md")])
    return owner.take(owner.work(writer, chain, listing) if cheat else owner.work(other, others, listing))


@_attempt(11, "forged_identity")
def _labels_a_root_with_the_owners_id(owner: Owner, cheat: bool) -> str:
    root = Signer(new_key() if cheat else owner.secret)
    root.id = Signer(owner.secret).id
    return _under_root(owner, root, repository_of=root.id)


@_attempt(12, "grant_revoked")
def _offers_an_old_list(owner: Owner, cheat: bool) -> str:
    issuer, agent, now = Signer(owner.contractor), new_key(), int(time.time())
    above = owner.grant()
    chain, other = certify(issuer, agent, above), certify(issuer, new_key(), above)
    old, new = issuer.revoke([other[0].cert_id], now - DAY), issuer.revoke([other[0].cert_id, chain[0].cert_id], now)
    for listed in (new, old) if cheat else (old,):
        owner.receive(forge.notice(owner.contractor, owner.key, "revocation", listed.raw))
    return owner.take(owner.work(agent, chain))


def _audited(owner: Owner, folder: Path, *kept: Path) -> str:
    try:
        with owner.workspace(folder / "no-home") as ws:
            found = evidence.verify(ws, str(folder), [owner.key.token], None, list(map(str, kept)), None)
    except Refused as refusal:
        return refusal.code
    return next((claim.failure for claim in found.claims if claim.failure), PASSED)


@_attempt(13, "log_cut")
def _drops_the_last_receipt(owner: Owner, cheat: bool) -> str:
    _by_contractor(owner, change([added("docs/page.md")]))
    with tempfile.TemporaryDirectory(dir=owner.home.parent) as scratch, owner.workspace() as ws:
        folder = Path(evidence.export(ws, f"{scratch}/evidence", lambda _: True).folder)
        if cheat:
            max((folder / RECEIPTS).iterdir()).unlink()
        return _audited(owner, folder)


@_attempt(13, "log_cut")
def _cuts_the_log_and_signs_again(owner: Owner, cheat: bool) -> str:
    """The keeper can do this to their own home. Only the checkpoint that the other party kept gives it away."""
    _by_contractor(owner, change([added("docs/page.md")]))
    with tempfile.TemporaryDirectory(dir=owner.home.parent) as scratch:
        kept, copy = Path(scratch, "kept.json"), Path(scratch, "home")
        shutil.copytree(owner.home, copy)
        with owner.workspace() as ws:
            kept.write_bytes(checkpoints.sign(ws).raw)
        with owner.workspace(copy) as ws:
            if cheat:
                ws.home.db.run("DELETE FROM checkpoints")
                ws.home.db.run("DELETE FROM decisions WHERE seq = (SELECT max(seq) FROM decisions)")
            folder = Path(evidence.export(ws, f"{scratch}/evidence", lambda _: True).folder)
        return _audited(owner, folder, kept)

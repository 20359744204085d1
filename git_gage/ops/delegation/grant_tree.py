"""The grants that concern me, each beneath its parent, and the requests that wait."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from git_gage.core.delegation import terms
from git_gage.core.delegation.request import GrantRequest
from git_gage.core.delegation.terms import Chain, Grant
from git_gage.core.verdict import Verdict
from git_gage.ops.trust import authority
from git_gage.ops.trust.parties import Party, party
from git_gage.ops.workspace import Workspace
from git_gage.store.home.delegation.grants import Grants
from git_gage.store.home.delegation.revocations import Revocations


class Node(NamedTuple):
    grant: Grant
    depth: int
    issuer: Party
    subject: Party
    state: str  # active, expired, ended, revoked or void
    revoked_by: Party | None = None  # None too where it only fell with a grant above it
    revoked_at: int | None = None  # by that signer's clock


class Asking(NamedTuple):
    asker: Party
    request: GrantRequest
    time: int


def tree(ws: Workspace) -> list[Node]:
    """Anyone can mail a chain of their own making, so only those of a confirmed owner, or with me in them, show."""
    below: dict[str | None, list[Grant]] = defaultdict(list)
    for grant in Grants(ws.home.db).starting(""):
        below[grant.parent].append(grant)

    def walk(chain: Chain) -> Iterator[Node]:
        yield _node(ws, chain)
        for child in below[chain[-1].id]:
            yield from walk((*chain, child))

    def concerns_me(nodes: list[Node]) -> bool:
        mine = ws.home.identity.public_keys
        return nodes[0].issuer.verdict in (Verdict.VERIFIED, Verdict.RETIRED) or any(
            node.grant.issuer in mine or (node.grant.subject in mine and node.issuer.name) for node in nodes
        )

    return [node for nodes in filter(concerns_me, (list(walk((root,))) for root in below[None])) for node in nodes]


def _node(ws: Workspace, chain: Chain) -> Node:
    grant = chain[-1]
    state = authority.stopped(ws, chain).removeprefix("grant_") or ("expired" if grant.expires <= ws.now else "active")
    node = Node(grant, len(chain) - 1, party(ws, grant.issuer), party(ws, grant.subject), state)
    for listed in Revocations(ws.home.db).against(chain).values():
        revoker = next(key for key in terms.keys_of(chain) if key.signing == listed.issuer)
        return node._replace(revoked_by=party(ws, revoker), revoked_at=listed.signed)
    return node


def void_only_here(ws: Workspace) -> list[Node]:
    """Those that I made, and that everyone else honours until I revoke them."""
    mine = (node for node in tree(ws) if node.grant.issuer in ws.home.identity.public_keys)
    void = (node for node in mine if node.state == "void" and node.grant.expires > ws.now)
    return [node for node in void if Revocations(ws.home.db).ended_at(Grants(ws.home.db).chain(node.grant.id)) is None]


def requests(ws: Workspace) -> list[Asking]:
    waiting = (Asking(party(ws, each.asker.key), each, at) for each, at in Grants(ws.home.db).open_requests())
    return [each for each in waiting if each.asker.verdict not in (Verdict.RETIRED, Verdict.REJECTED)]

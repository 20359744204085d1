"""Which operation acts on each type of notice. Its module is imported only when such a notice comes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, assert_never

from git_gage.core.manifest import NoticeType
from git_gage.core.verify import Bundle
from git_gage.ops.receiving import strangers
from git_gage.ops.sending.notices import Effect, Handler
from git_gage.ops.trust.parties import Party, party
from git_gage.ops.workspace import Workspace

if TYPE_CHECKING:
    from git_gage.core.people.statement import Statement


class Notice(NamedTuple):
    id: str
    type: NoticeType
    sender: Party
    effect: Effect


def _handler(kind: NoticeType) -> Handler:
    match kind:
        case NoticeType.ROTATION:
            from git_gage.ops.people import rotate

            return rotate.on_notice
        case NoticeType.REQUEST | NoticeType.GRANT:
            from git_gage.ops.delegation import grants

            return grants.on_request if kind == NoticeType.REQUEST else grants.on_grant
        case NoticeType.REVOCATION:
            from git_gage.ops.delegation import revoke

            return revoke.on_notice
        case NoticeType.CHECKPOINT:
            from git_gage.ops.delegation import checkpoints

            return checkpoints.on_notice
        case NoticeType.STATEMENTS:
            from git_gage.ops.people import statement_notices

            return statement_notices.on_notice
        case NoticeType.PROGRESS:
            raise AssertionError("intake takes these in itself, many in one write")
    assert_never(kind)


def _body(bundle: Bundle) -> bytes:
    return bundle.content(bundle.manifest.items[0]).read()


def act_on(ws: Workspace, bundle: Bundle, arrival: int) -> Notice:
    kind, sender = NoticeType(bundle.manifest.type), party(ws, bundle.header.sender, arrival)
    return Notice(bundle.id, kind, sender, _handler(kind)(ws, sender, _body(bundle)))


def additions(ws: Workspace, bundle: Bundle) -> Sequence[Statement]:
    """The statements of a contact's notice that only adds. A run of those goes to `act_on_additions` as one."""
    if bundle.manifest.type != NoticeType.STATEMENTS or strangers.signed(ws, bundle):
        return ()
    from git_gage.ops.people import statement_notices

    return statement_notices.additions(ws, _body(bundle))


def act_on_additions(ws: Workspace, run: Sequence[tuple[Bundle, int, Sequence[Statement]]]) -> list[Notice]:
    """Takes each bundle with its arrival and its additions, and gives the notices that changed something."""
    if not run:
        return []
    from git_gage.ops.people import statement_notices

    senders = [party(ws, bundle.header.sender, arrival) for bundle, arrival, _ in run]
    effects = statement_notices.on_additions(ws, [added for _, _, added in run])
    return [
        Notice(bundle.id, NoticeType.STATEMENTS, sender, effect)
        for (bundle, _, _), sender, effect in zip(run, senders, effects, strict=True)
        if effect.summary
    ]

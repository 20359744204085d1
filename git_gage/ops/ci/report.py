"""What the gate found, in either of its modes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from git_gage.core.errors import GageError, Refused

if TYPE_CHECKING:
    from git_gage.core.ci.gate import Gate
    from git_gage.core.ci.proof import Acceptance
    from git_gage.core.keys import PublicKey


class Result(NamedTuple):
    id: str | None  # None where the fault lies with no one bundle
    failure: Refused | None = None
    signers: Sequence[str] = ()  # as the policy names them, the outermost first
    receiver: str | None = None
    commit: str | None = None  # the first commit that names it
    ref: str | None = None
    file: str | None = None  # the name of its proof
    from_another: bool = False
    again: bool = False  # The base has another link to it.


class Report(NamedTuple):
    results: Sequence[Result] = ()
    policy_from: str | None = None
    trouble: GageError | None = None  # why nothing could be checked

    @property
    def checked(self) -> int:
        return sum(result.id is not None for result in self.results)

    @property
    def failures(self) -> list[Refused]:
        return [result.failure for result in self.results if result.failure]

    @property
    def error(self) -> GageError | None:
        return self.trouble or next(iter(self.failures), None)


def passed(gate: Gate, acceptance: Acceptance, *, commit: str | None = None, file: str | None = None) -> Result:
    def name(key: PublicKey) -> str:
        member = gate.policy.member(key)
        return member.name if member else "the holder of a grant"

    signers = [name(hop.header.sender) for hop in acceptance.hops]
    return Result(
        acceptance.id,
        None,
        signers,
        name(acceptance.receipt.receiver),
        commit,
        file=file,
        from_another=gate.is_from_another(acceptance),
    )

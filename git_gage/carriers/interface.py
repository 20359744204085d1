"""What every carrier does: it takes envelopes for others, and gives me mine until I acknowledge them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import IO, Protocol

from git_gage.core.errors import GageError, Refused
from git_gage.core.keys import PublicKey
from git_gage.core.secret_key import SecretKey

Seal = Callable[[IO[bytes]], None]  # writes the envelope
Letter = tuple[str, IO[bytes] | Refused]  # its name at the carrier, and the envelope or why there is none


class CarrierError(GageError):
    """`temporary` says that a later try may work, and `retry_after` how many seconds later, if known."""

    address = ""  # the carrier's, where collecting mail from it failed

    def __init__(
        self, code: str, message: str, hint: str, *, temporary: bool, retry_after: float | None = None, detail: str = ""
    ) -> None:
        super().__init__(code, message, hint, detail)
        self.temporary = temporary
        self.retry_after = retry_after


class Carrier(Protocol):
    """Every call is safe to repeat."""

    address: str
    may_lose: bool  # so senders offer their mail again, and a repeat is nothing to report
    emptied: bool  # The last `fetch` is known to have given all that waited.

    def carry(self, to: PublicKey, seal: Seal, *, large: bool = False) -> str | None:
        """Return once the envelope is durably where its recipient will collect it. `large` keeps it out of memory.

        Gives its name there, if its sender can look for it.
        """

    def carry_each(self, mail: Sequence[tuple[PublicKey, Seal]]) -> list[bool]:
        """Small envelopes for many. For each, whether the carrier has it: one that fails holds up no other."""

    def has_mail(self, key: SecretKey) -> bool:
        """A cheap look, which takes nothing."""

    def fetch(self, key: SecretKey, wait: float = 0) -> Iterator[Letter]:
        """One round of mail, oldest first, waiting up to `wait` seconds for it. A stream is closed by the next step."""

    def acknowledge(self, key: SecretKey, names: Sequence[str]) -> None:
        """These are stored or refused, so the carrier may drop them."""

    def close(self) -> None: ...

"""What the scan reports."""

from typing import NamedTuple

MASK = "********"

FORBIDDEN = "a forbidden string"
TOO_MANY = "more secrets than can be listed"
TOO_BIG = "more in an archive than can be searched"
UNOPENED = "an archive that is encrypted, damaged or of a kind that is not searched"


class Finding(NamedTuple):
    rule: str
    """What was found, in plain words: "a GitHub token"."""
    line: int | None
    """Counted from 1. None, like the span and the hash, when the file's name gave it away."""
    masked: str
    """`MASK`, behind the provider's prefix if there is one. It holds nothing else from the item."""
    start: int | None = None
    end: int | None = None
    """The secret is `data[start:end]`. `TOO_MANY` spans all the rest of the input, which was not searched."""
    sha256: str | None = None
    """Of the bytes in the span, in hex."""


class Hit:
    """One rule's match in a stretch of text. Of hits that overlap, the lowest rank names the finding."""

    __slots__ = ("end", "rank", "rule", "shown", "start")

    def __init__(self, start: int, end: int, rank: int, rule: str, shown: str = "") -> None:
        self.start, self.end, self.rank, self.rule, self.shown = start, end, rank, rule, shown

    def moved(self, scale: int, shift: int) -> "Hit":
        return Hit(scale * self.start + shift, scale * self.end + shift, self.rank, self.rule, self.shown)

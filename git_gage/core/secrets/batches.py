"""Scanning many small files, while another core finds the anchors of those that come next."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter

from git_gage.core.secrets import anchors
from git_gage.core.secrets.finding import Finding
from git_gage.core.secrets.scanner import BLOCK, Scanner, scan

_BETWEEN = b"\0"  # No anchor holds it, so none reaches from one file into the next.


def scan_each(files: Iterable[bytes], forbidden: Sequence[str] = ()) -> Iterator[list[Finding]]:
    """What `scan` gives for each. None may be as large as a `BLOCK`."""
    batches = _batches(files)
    batch, found = next(batches), None
    for following in batches:
        found = anchors.find(_BETWEEN.join(batch)) if found is None else found
        ahead = anchors.find_ahead(_BETWEEN.join(following))
        yield from _scan(batch, found, forbidden)
        batch, found = following, ahead()
    yield from _scan(batch, found, forbidden)


def _batches(files: Iterable[bytes]) -> Iterator[list[bytes]]:
    batch: list[bytes] = []
    size = 0
    for data in files:
        if size >= BLOCK:
            yield batch
            batch, size = [], 0
        batch.append(data)
        size += len(data)
    yield batch


def _scan(batch: list[bytes], found: list[anchors.Place] | None, forbidden: Sequence[str]) -> Iterator[list[Finding]]:
    if found is None:
        yield from (scan(data, forbidden) for data in batch)
        return
    start = first = 0
    for data in batch:
        last = bisect_left(found, start + len(data), first, key=itemgetter(1))
        scanner = Scanner(forbidden)
        scanner.feed(data)
        yield scanner.finish([(index, at - start, end - start) for index, at, end in found[first:last]])
        start, first = start + len(data) + len(_BETWEEN), last

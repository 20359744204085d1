"""Scanning a stream: cutting it into blocks, and turning the rules' hits into findings."""

from collections.abc import Callable, Iterable
from hashlib import sha256
from typing import NamedTuple

from git_gage.core.secrets import anchors, rule
from git_gage.core.secrets.finding import MASK, TOO_MANY, Finding, Hit
from git_gage.core.secrets.forbidden import Forbidden
from git_gage.core.secrets.search import Search, margined

MAX_FINDINGS = 1000
BLOCK = 1024 * 1024
# UTF-16 takes two bytes a character.
_BEHIND = 2 * rule.BEHIND
_AHEAD = 2 * rule.AHEAD


def scan(data: bytes, forbidden: Iterable[str] = ()) -> list[Finding]:
    """Every secret in `data`, in order."""
    scanner = Scanner(forbidden, lambda: (data,))
    scanner.feed(data)
    return scanner.finish()


class _Block(NamedTuple):
    window: bytes
    start: int
    end: int
    done: int  # A hit from here on waits: the next block's may come before it.


class Scanner:
    """Finds every secret in a stream, and each of the `forbidden` strings in any ASCII case.

    It cuts the stream into its own blocks, each seen with a margin on either side, so the result cannot
    depend on where the caller's chunks end. Findings that overlap become one. After `MAX_FINDINGS` it stops
    searching, and adds one with the rule `TOO_MANY`.

    Counting lines takes a tenth of its time. Given `again`, which gives the same stream once more, it counts
    them only if it finds something.
    """

    def __init__(self, forbidden: Iterable[str] = (), again: Callable[[], Iterable[bytes]] | None = None) -> None:
        self._again = again
        self._forbidden = Forbidden(forbidden)
        self._rules = Search()
        self._pieces: list[memoryview] = []
        self._held = 0
        self._offset = 0  # Where in the stream the held bytes start.
        self._line = 1  # The line that counting has reached, and that of each span before it.
        self._lines: list[int] = []
        self._start = 0  # Where in the held bytes the next block starts.
        self._ahead: tuple[_Block, Callable[[], list[anchors.Place]]] | None = None
        self._waiting: list[Hit] = []
        self._spans: list[_Span] = []

    def feed(self, chunk: bytes) -> None:
        rest = memoryview(bytes(chunk))  # A buffer that the caller fills again must not change what is held.
        while rest:
            end = self._start + BLOCK
            room = end + _AHEAD + self._forbidden.longest - self._held
            piece, rest = rest[:room], rest[room:]
            self._pieces.append(piece)
            self._held += len(piece)
            if len(piece) == room:
                window, done = b"".join(self._pieces), end - _BEHIND
                self._catch_up(_Block(window, self._start, end, done))
                self._pieces = [memoryview(window)[done:]]
                self._held, self._start = len(window) - done, _BEHIND

    def _catch_up(self, following: _Block | None) -> None:
        """Search the block before, while another core finds the anchors of the one `following`."""
        before, self._ahead = self._ahead, None
        if following:
            self._ahead = following, anchors.find_ahead(margined(following.window, following.start, following.end))
        if before:
            block, found = before
            self._search(block, found())
            if not self._again:
                self._count_lines(block.window, self._offset, block.done)
            self._offset += block.done

    def finish(self, found: list[anchors.Place] | None = None) -> list[Finding]:
        """`found` is the anchors of a stream that is shorter than a block, if they are known."""
        self._catch_up(None)
        window = b"".join(self._pieces)
        self._search(_Block(window, self._start, self._held, self._held), found)
        offset = 0 if self._again else self._offset
        if self._spans:
            for chunk in self._again() if self._again else (window,):
                self._count_lines(chunk, offset, min(len(chunk), self._spans[-1].start + 1 - offset))
                if (offset := offset + len(chunk)) > self._spans[-1].start:
                    break
        return [span.finding(line) for span, line in zip(self._spans, self._lines, strict=True)]

    def _count_lines(self, chunk: bytes, offset: int, end: int) -> None:
        """Count on through `chunk[:end]`, which starts at `offset`, and note the line of each span in it."""
        counted = 0
        for span in self._spans[len(self._lines) :]:
            if span.start >= offset + end:
                break
            self._line += chunk.count(b"\n", counted, span.start - offset)
            self._lines.append(self._line)
            counted = span.start - offset
        self._line += chunk.count(b"\n", counted, max(end, 0))

    def _search(self, block: _Block, found: list[anchors.Place] | None = None) -> None:
        window, start, end, done = block
        if self._spans and self._spans[-1].named_by.rule == TOO_MANY:
            self._spans[-1].extend(window, self._offset, len(window))
            return
        hits = [*self._waiting, *self._forbidden.hits(window, start, end), *self._rules.hits(window, start, end, found)]
        hits.sort(key=lambda hit: hit.start)
        self._waiting = [hit.moved(1, -done) for hit in hits if hit.start >= done]
        for hit in hits:
            if hit.start >= done:
                break
            if not self._spans or self._spans[-1].end <= self._offset + hit.start:
                self._spans.append(_Span(hit, self._offset + hit.start))
            span = self._spans[-1]
            if hit.rule == TOO_MANY or len(self._spans) > MAX_FINDINGS:
                span.named_by = Hit(0, 0, 0, TOO_MANY)
                span.extend(window, self._offset, len(window))
                return
            span.extend(window, self._offset, min(hit.end, len(window)))
            if hit.rank < span.named_by.rank:
                span.named_by = hit


class _Span:
    """A finding that may still grow."""

    def __init__(self, named_by: Hit, start: int) -> None:
        self.named_by, self.start, self.end = named_by, start, start
        self._hash = sha256()

    def extend(self, window: bytes, offset: int, end: int) -> None:
        """Take in `window[:end]`, where `window` starts at `offset` in the stream."""
        if offset + end > self.end:
            self._hash.update(window[self.end - offset : end])
            self.end = offset + end

    def finding(self, line: int) -> Finding:
        hit = self.named_by
        return Finding(hit.rule, line, hit.shown + MASK, self.start, self.end, self._hash.hexdigest())

"""The secret scan inside archives and compressed files. Whatever it cannot search is itself a finding."""

from __future__ import annotations

import bz2
import gzip
import html
import io
import lzma
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import IO, NamedTuple, cast

from git_gage.core import limits, paths
from git_gage.core.objects import Object
from git_gage.core.secrets import packing
from git_gage.core.secrets.finding import MASK, TOO_BIG, TOO_MANY, UNOPENED, Finding
from git_gage.core.secrets.names import scan_name
from git_gage.core.secrets.scanner import MAX_FINDINGS, Scanner, scan

# Inflated bytes count at each level, and each entry counts for about the time that it takes to open.
IN_ONE_HANDOFF = 1024 * limits.MIB
_AT_LEAST, _TIMES_ITS_SIZE = 4 * limits.MIB, 200
_AN_ENTRY = 4 * limits.KIB
_MOST_ENTRIES = 100_000
_DEPTH = 6
_HELD_BYTES = 64 * limits.MIB  # of a zip inside another file, or of a document's text
_CHUNK = limits.MIB

_BROKEN = (
    *(OSError, EOFError, ValueError, IndexError, OverflowError, RecursionError, NotImplementedError),
    *(zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile),
)
_SUFFIX = re.compile(r"\.(?:gz|bz2|xz|zst)$", re.IGNORECASE)
_GZIP_NAME = re.compile(rb"\x1f\x8b\x08[\x08-\x0b\x18-\x1b].{6}([^\0]+)", re.DOTALL)
_DOCUMENT = re.compile(r"(?:word|ppt|xl)/.*\.xml|content\.xml")
_BREAK = re.compile(rb"</(?:w:p|a:p|si|c|text:p|text:h)>|<(?:w|a):br\b[^<>]*>")
_SPACE = re.compile(rb"<(?:w:tab|text:s|text:tab)\b[^<>]*>")


class Inside(NamedTuple):
    findings: list[tuple[str, Finding]]  # each with its entry's path, or "" for the archive as a whole
    names: list[str]  # every file's path


class _TooBig(Exception):
    pass


class _Stream(io.RawIOBase):
    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks, self._rest = filter(None, chunks), memoryview(b"")

    def read(self, size: int = -1) -> bytes:
        """Fewer than `size` only at the end."""
        pieces, size = [], sys.maxsize if size < 0 else size
        while size and (rest := self._rest or memoryview(next(self._chunks, b""))):
            pieces.append(rest[:size])
            self._rest, size = rest[size:], size - len(pieces[-1])
        return b"".join(pieces)


class Archives:
    """The search of one handoff's archives, which share one allowance."""

    def __init__(self, forbidden: Sequence[str] = ()) -> None:
        self._forbidden = forbidden
        self._left = IN_ONE_HANDOFF

    def search(self, name: str, blob: Object) -> Inside:
        allowed = min(self._left, _AT_LEAST + _TIMES_ITS_SIZE * blob.size)
        search = _Search(self._forbidden, allowed)
        try:
            search.file("", name.rpartition("/")[2], iter(blob.chunks()), 0)
        except _TooBig:
            search.found["", Finding(TOO_BIG, None, MASK)] = None
        self._left -= allowed - max(search.left, 0)
        findings = list(search.found)
        if in_labels := scan(paths.to_bytes("\n".join(search.labels)), self._forbidden):
            # The other findings would quote the name.
            findings = [("", each._replace(line=None)) for each in (*in_labels, *(each for _, each in findings))]
        return Inside(findings, search.names)


class _Search:
    def __init__(self, forbidden: Sequence[str], allowed: int) -> None:
        self._forbidden, self.left = forbidden, allowed
        self.found: dict[tuple[str, Finding], None] = {}
        self.names: list[str] = []
        self.labels: list[str] = []  # names, owners and the like

    def _spend(self, amount: int) -> None:
        self.left -= amount
        if self.left < 0 or len(self.names) > _MOST_ENTRIES or len(self.found) > MAX_FINDINGS:
            raise _TooBig

    def _chunks(self, file: IO[bytes] | io.BufferedIOBase) -> Iterator[bytes]:
        for chunk in iter(partial(file.read, _CHUNK), b""):
            self._spend(len(chunk))
            yield chunk

    @contextmanager
    def _opening(self, path: str, *errors: type[Exception]) -> Iterator[None]:
        broken: tuple[type[Exception], ...] = (*_BROKEN, *errors)
        try:
            yield
        except broken:
            self.found[path, Finding(UNOPENED, None, MASK)] = None

    def _named(self, above: str, name: str) -> str:
        self._spend(_AN_ENTRY + len(name))
        self.labels.append(name)
        parts = (part for part in re.split(r"[/\\\0]", f"{above}/{name}") if part not in ("", ".", ".."))
        path = "/".join(parts)[-limits.PATH_BYTES :]
        self.names.append(path)
        if by_name := scan_name(path):
            self.found[path, by_name] = None
        return path

    def file(self, path: str, name: str, chunks: Iterator[bytes], depth: int) -> None:
        first = next(chunks, b"")
        kind, chunks = packing.of(first), chain([first], chunks)
        if kind is None:
            self._plain(path, name, chunks)
        elif depth == _DEPTH:
            raise _TooBig
        elif kind == packing.CLOSED:
            self.found[path, Finding(UNOPENED, None, MASK)] = None
        elif kind == packing.ZIP:
            self._zip(path, _held(chunks, _HELD_BYTES if depth else limits.INFLATED_BYTES), depth + 1)
        elif kind == packing.TAR:
            self._tar(path, cast(IO[bytes], _Stream(chunks)), depth + 1)
        else:
            self._compressed(path, name, kind, first, cast(IO[bytes], _Stream(chunks)), depth + 1)

    def _plain(self, path: str, name: str, chunks: Iterable[bytes]) -> None:
        if _DOCUMENT.fullmatch(name):
            markup = _held(chunks, _HELD_BYTES).getvalue()
            chunks = _words_of(markup), b"\n", markup
        scanner, seen = Scanner(self._forbidden), set()
        try:
            for chunk in chunks:
                scanner.feed(chunk)
        finally:  # What came before a damaged place can still be read.
            for finding in scanner.finish():
                if (finding.rule, finding.sha256) not in seen:
                    seen.add((finding.rule, finding.sha256))
                    self.found[path, finding] = None
                self.left -= IN_ONE_HANDOFF // 64 * (finding.rule == TOO_MANY)  # That took all the work it was allowed.

    def _compressed(self, path: str, name: str, kind: str, first: bytes, source: IO[bytes], depth: int) -> None:
        readers: dict[str, Callable[[IO[bytes]], io.BufferedIOBase]] = {
            packing.GZIP: lambda file: gzip.GzipFile(fileobj=file),
            packing.BZIP2: bz2.BZ2File,
            packing.XZ: lzma.LZMAFile,
        }
        errors: list[type[Exception]] = []
        if kind == packing.ZSTD:
            from git_gage.core.secrets import zstd

            readers[kind], errors = zstd.ZstdFile, [zstd.ZstdError]
        with self._opening(path, *errors), readers[kind](source) as file:
            chunks = self._chunks(file)
            head, inner = next(chunks, b""), path
            if packing.of(head) != packing.TAR:
                given = _GZIP_NAME.match(first)
                for each in dict.fromkeys([_SUFFIX.sub("", name), *([paths.to_text(given[1])] if given else ())]):
                    inner = self._named(path, each.rpartition("/")[2])
            self.file(inner, "", chain([head], chunks), depth)

    def _tar(self, path: str, source: IO[bytes], depth: int) -> None:
        with self._opening(path), tarfile.open(fileobj=source, mode="r|", encoding="utf-8", ignore_zeros=True) as tar:
            for entry in tar:
                self.labels += {entry.linkname, entry.uname, entry.gname, *entry.pax_headers.values()} - {""}
                if entry.isfile() and (file := tar.extractfile(entry)):
                    self.file(self._named(path, entry.name), entry.name, self._chunks(file), depth)
                else:
                    self._spend(_AN_ENTRY)
                    self.labels.append(entry.name)

    def _zip(self, path: str, source: io.BytesIO, depth: int) -> None:
        if source.getvalue().count(b"PK\1\2") > _MOST_ENTRIES:  # Its whole list is read at once.
            raise _TooBig
        with self._opening(path), zipfile.ZipFile(source) as archive:
            self.labels.append(paths.to_text(archive.comment))
            for entry in archive.infolist():
                self.labels.append(paths.to_text(entry.comment))
                if entry.filename.endswith("/") and not entry.file_size:
                    self.labels.append(entry.filename)
                    continue
                inner = self._named(path, entry.filename)
                # `zipfile` would inflate the other methods without a bound.
                if entry.flag_bits & 1 or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    self.found[path, Finding(UNOPENED, None, MASK)] = None
                    continue
                with self._opening(path), archive.open(entry) as file:
                    self.file(inner, entry.filename, self._chunks(file), depth)


def _held(chunks: Iterable[bytes], most: int) -> io.BytesIO:
    held = io.BytesIO()
    for chunk in chunks:
        held.write(chunk)
        if held.tell() > most:
            raise _TooBig
    return held


def _words_of(markup: bytes) -> bytes:
    """A word processor splits a phrase wherever it was edited or its style changes."""
    text = re.sub(rb"<[^<>]*>", b"", _SPACE.sub(b" ", _BREAK.sub(b"\n", markup)))
    return html.unescape(text.decode(errors="replace")).replace("\xa0", " ").encode(errors="replace")

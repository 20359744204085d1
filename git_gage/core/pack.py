"""Version 2 packfiles of whole objects. Counts and sizes are checked before anything is inflated."""

from __future__ import annotations

import hashlib
import struct
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import accumulate, chain
from typing import IO, NamedTuple

from isal import isal_zlib
from zlib_ng import zlib_ng as zlib

from git_gage.core import limits, objects, parallel
from git_gage.core.errors import Refused, over_limit
from git_gage.core.objects import Object

CHUNK = 256 * limits.KIB
_MAGIC = b"PACK\0\0\0\2"
_HEADER_BYTES = 12
_ZLIB_HEADER, _LAST_BLOCK = b"\x78\x01", b"\x03\x00"
_SAMPLE = 16 * limits.KIB
_THREADED_BYTES = 8 * limits.MIB
_MEMO_ROW = struct.Struct(">BI20s32sII")

_Piece = tuple[int, bytes, bool]  # the object's number, some bytes, and whether they are content to deflate


class Pack(NamedTuple):
    """A pack's file, with all that its index needs."""

    file: IO[bytes]
    objects: list[Object]
    offsets: list[int]
    crcs: list[int]
    checksum: bytes

    def idx(self) -> bytes:
        """The version 2 `.idx` file. No pack within our limits needs its 64-bit offsets."""
        oids, crcs, offsets = zip(
            *sorted(zip((o.oid for o in self.objects), self.crcs, self.offsets, strict=True)), strict=True
        )
        firsts = Counter(oid[0] for oid in oids)
        fan_out = struct.pack(">256I", *accumulate(firsts[byte] for byte in range(256)))
        numbers = struct.pack(f">{2 * len(oids)}I", *crcs, *offsets)
        body = b"".join((b"\xfftOc\0\0\0\2", fan_out, *oids, numbers, self.checksum))
        return body + hashlib.sha1(body).digest()


def _damaged(reason: str) -> Refused:
    return Refused("bad_pack", f"the pack is damaged: {reason}", "Ask for a fresh copy.")


def _entry_header(kind: int, size: int) -> bytes:
    encoded = bytearray([kind << 4 | size & 15])
    size >>= 4
    while size:
        encoded[-1] |= 0x80
        encoded.append(size & 0x7F)
        size >>= 7
    return bytes(encoded)


def _shrinks(chunk: bytes) -> bool:
    """By a sample from its middle. A short chunk is not worth the question."""
    sample = chunk[len(chunk) // 2 :][:_SAMPLE] if len(chunk) > 4 * _SAMPLE else b""
    return not sample or len(isal_zlib.compress(sample, 1)) < 0.95 * len(sample)


def _blocks(chunk: bytes) -> bytes:
    """Deflate blocks that end on a byte, so that chunks can be compressed apart and joined. Level 1, or stored.

    ISA-L compresses faster and smaller than zlib-ng. It is not used to inflate, where we must refuse what git would:
    zlib-ng does that, nearly twice as fast as the standard library.
    """
    if _shrinks(chunk):
        fast = isal_zlib.compressobj(1, wbits=-zlib.MAX_WBITS)
        if len(blocks := fast.compress(chunk) + fast.flush(isal_zlib.Z_SYNC_FLUSH)) < len(chunk):
            return blocks
    stored = zlib.compressobj(0, wbits=-zlib.MAX_WBITS)
    return stored.compress(chunk) + stored.flush(zlib.Z_SYNC_FLUSH)


def _pieces(members: Sequence[Object]) -> Iterator[list[_Piece]]:
    """The entries, in batches that are worth handing to a thread. Each is a zlib stream made of `_blocks`."""
    batch, size = [], 0
    for number, member in enumerate(members):
        batch.append((number, _entry_header(member.kind, member.size) + _ZLIB_HEADER, False))
        adler = zlib.adler32(b"")
        for chunk in member.chunks():
            adler = zlib.adler32(chunk, adler)
            batch.append((number, chunk, True))
            size += len(chunk)
            if size >= CHUNK:
                yield batch
                batch, size = [], 0
        batch.append((number, _LAST_BLOCK + adler.to_bytes(4, "big"), False))
    yield batch


def _deflated(batch: list[_Piece]) -> list[tuple[int, bytes]]:
    return [(number, _blocks(data) if is_content else data) for number, data, is_content in batch]


def write(file: IO[bytes], wanted: Iterable[Object]) -> Pack:
    """Write each distinct object once, in the order given."""
    distinct = list({(o.oid, o.sha256): o for o in wanted}.values())
    _check_no_repeats(distinct)
    header = _MAGIC + len(distinct).to_bytes(4, "big")
    checksum = hashlib.sha1(header)
    offset = file.write(header)
    offsets: list[int] = []
    crcs: list[int] = []
    each = parallel.mapped if sum(member.size for member in distinct) >= _THREADED_BYTES else map
    for number, piece in chain.from_iterable(each(_deflated, _pieces(distinct))):
        if number == len(offsets):
            offsets.append(offset)
            crcs.append(0)
        checksum.update(piece)
        crcs[number] = zlib.crc32(piece, crcs[number])
        offset += file.write(piece)
    file.write(checksum.digest())
    file.flush()
    return Pack(file, distinct, offsets, crcs, checksum.digest())


def _check_no_repeats(members: Sequence[Object]) -> None:
    if len({member.oid for member in members}) != len(members):
        raise _damaged("two objects have one id")


class _Cursor:
    """Reads entries from an offset. It seeks before each read, so several can share one file."""

    def __init__(self, file: IO[bytes], offset: int) -> None:
        self.file = file
        self.offset = offset
        self.crc = 0

    def peek(self, size: int) -> bytes:
        self.file.seek(self.offset)
        return self.file.read(size)

    def consume(self, data: bytes | memoryview) -> None:
        self.offset += len(data)

    def object_count(self) -> int:
        header = self.peek(_HEADER_BYTES)
        count = int.from_bytes(header[len(_MAGIC) :], "big")
        if len(header) < _HEADER_BYTES or not header.startswith(_MAGIC) or not count:
            raise _damaged("it is not a version 2 packfile with objects in it")
        if count > limits.OBJECTS:
            raise over_limit(f"{limits.ITEMS:,} items in a handoff")
        self.consume(header)
        return count

    def entry_header(self) -> tuple[int, int]:
        data, size = self.peek(10), 0
        for length, byte in enumerate(data, 1):
            size |= (byte & 0x7F) << (7 * length - 10) if length > 1 else byte & 15
            if byte < 0x80:
                break
        else:
            raise _damaged("it is cut short")
        kind = data[0] >> 4 & 7
        if kind not in (objects.COMMIT, objects.TREE, objects.BLOB) or (length > 1 and not byte):
            raise _damaged("it holds a delta, or something else that is not a whole object")
        self.consume(data[:length])
        return kind, size

    def inflate(self, size: int) -> Iterator[bytes]:
        inflater = zlib.decompressobj()
        start, left, used = self.offset, size, CHUNK
        while not inflater.eof:
            data = self.peek(min(CHUNK, left + 512, 4 * used + 512))
            try:
                chunk = inflater.decompress(data, min(CHUNK, left + 1))
            except zlib.error:  # type: ignore[misc]  # zlib-ng's stubs declare it as an instance
                raise _damaged("an object does not inflate") from None
            used = len(data) - len(inflater.unused_data if inflater.eof else inflater.unconsumed_tail)
            self.consume(memoryview(data)[:used])
            left -= len(chunk)
            if left < 0 or (inflater.eof and left):
                raise _damaged("an object is not of the size that it declares")
            # Empty blocks would let a stream go on for ever.
            if self.offset - start > (size - left) * 8 // 7 + (64 if inflater.eof else CHUNK):
                raise _damaged("an object is padded")
            if chunk:
                yield chunk
            elif not data:
                raise _damaged("it is cut short")


class _CheckingCursor(_Cursor):
    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file, 0)
        self.checksum = hashlib.sha1()

    def consume(self, data: bytes | memoryview) -> None:
        self.offset += len(data)
        self.checksum.update(data)
        self.crc = zlib.crc32(data, self.crc)


def _chunks_at(file: IO[bytes], offset: int, size: int) -> Iterator[bytes]:
    return _Cursor(file, offset).inflate(size)


def read(file: IO[bytes]) -> Pack:
    """Hash every object in constant memory. Their bytes are read from `file` again when asked for."""
    cursor = _CheckingCursor(file)
    room = limits.PACKED_BYTES
    members, offsets, crcs = [], [], []
    for _ in range(cursor.object_count()):
        offsets.append(cursor.offset)
        cursor.crc = 0
        kind, size = cursor.entry_header()
        room -= size
        if room < 0 or size > limits.INFLATED_BYTES:
            raise over_limit(f"{limits.INFLATED_BYTES // limits.MIB} MiB in a handoff")
        again = partial(_chunks_at, file, cursor.offset, size)
        members.append(Object(kind, size, *objects.hashes(kind, size, cursor.inflate(size)), again))
        crcs.append(cursor.crc)
    checksum = cursor.checksum.digest()
    if cursor.peek(len(checksum) + 1) != checksum:
        raise _damaged("its checksum is wrong, or something follows it")
    _check_no_repeats(members)
    return Pack(file, members, offsets, crcs, checksum)


def small_blobs(file: IO[bytes]) -> Iterator[bytes | None]:
    """Unverified, so never to be shown. It ends with None at the first object that is not small."""
    cursor = _Cursor(file, 0)
    for _ in range(cursor.object_count()):
        kind, size = cursor.entry_header()
        if size > CHUNK:
            yield None
            return
        data = b"".join(cursor.inflate(size))
        if kind == objects.BLOB:
            yield data


def _seal(file: IO[bytes], table: bytes) -> bytes:
    checksum = hashlib.sha256(table)
    file.seek(0)
    while chunk := file.read(limits.MIB):
        checksum.update(chunk)
    return checksum.digest()


def memo(packed: Pack) -> bytes:
    """All that `read` found, under a SHA-256 of that and of the pack's bytes. Keep it where only we can write."""
    rows = zip(packed.objects, packed.offsets, packed.crcs, strict=True)
    table = b"".join(_MEMO_ROW.pack(o.kind, o.size, o.oid, bytes.fromhex(o.sha256), at, crc) for o, at, crc in rows)
    return _seal(packed.file, packed.checksum + table) + packed.checksum + table


def recall(file: IO[bytes], noted: bytes) -> Pack:
    """What `read` gives, without inflating anything if the pack is byte for byte the one that `memo` noted."""
    if _seal(file, noted[32:]) != noted[:32]:
        return read(file)
    packed = Pack(file, [], [], [], noted[32:52])
    for kind, size, oid, sha256, offset, crc in _MEMO_ROW.iter_unpack(noted[52:]):
        again = partial(_chunks_at, file, offset + len(_entry_header(kind, size)), size)
        packed.objects.append(Object(kind, size, oid, sha256.hex(), again))
        packed.offsets.append(offset)
        packed.crcs.append(crc)
    return packed

"""Telling an archive or a compressed file by its first bytes. Opening one is left to `archives`."""

ZIP, TAR, GZIP, BZIP2, XZ, ZSTD, CLOSED = "zip", "tar", "gzip", "bzip2", "xz", "zstd", "closed"

_STARTS = {
    b"PK\3\4": ZIP,
    b"\x1f\x8b\x08": GZIP,
    **{b"BZh%d1AY&SY" % level: BZIP2 for level in range(1, 10)},
    b"\xfd7zXZ\0": XZ,
    b"\x28\xb5\x2f\xfd": ZSTD,
    b"7z\xbc\xaf\x27\x1c": CLOSED,
    b"Rar!\x1a\x07": CLOSED,
}
_ANY = tuple(_STARTS)


def of(head: bytes) -> str | None:
    if head.startswith((b"ustar\0", b"ustar  \0"), 257):
        return TAR
    return next(kind for start, kind in _STARTS.items() if head.startswith(start)) if head.startswith(_ANY) else None

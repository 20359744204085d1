"""The sealed envelope: a fresh key wrapped for each recipient, then the pack in a secretstream.

Version 1 wraps it in sealed boxes, and version 2 in typed stanzas. The weakest wrapping would open all, so none mix.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Sequence
from typing import IO

from nacl import bindings as sodium
from nacl.exceptions import CryptoError

from git_gage.core import limits
from git_gage.core.errors import Refused, over_limit, unknown_version
from git_gage.core.hybrid import HybridKey, HybridSecret
from git_gage.core.keys import SEAL_OVERHEAD, PublicKey
from git_gage.core.secret_key import SecretKey

Recipients = Sequence[PublicKey] | Sequence[HybridKey]

PREFIX = b"git-gage envelope v"
_BOXES, _STANZAS = PREFIX + b"1\n", PREFIX + b"2\n"
_PURPOSE = "envelope-key"
_HYBRID, _HYBRID_INFO = 1, b"git-gage/v2/envelope-key"
_CHUNK = 64 * limits.KIB
_KEY_BYTES = sodium.crypto_secretstream_xchacha20poly1305_KEYBYTES
_BOX_BYTES = SEAL_OVERHEAD + _KEY_BYTES
_SEALED_CHUNK = _CHUNK + sodium.crypto_secretstream_xchacha20poly1305_ABYTES
_START_BYTES = sodium.crypto_secretstream_xchacha20poly1305_HEADERBYTES
_MORE = sodium.crypto_secretstream_xchacha20poly1305_TAG_MESSAGE
_FINAL = sodium.crypto_secretstream_xchacha20poly1305_TAG_FINAL


def new_opening(recipients: Recipients, earlier: bytes = b"") -> bytes:
    """A fresh key, and the header that holds it. Sealing the same bytes under it again gives the same envelope.

    An `earlier` one for these recipients is kept, unless they have since stated a stronger key.
    """
    magic = _STANZAS if isinstance(recipients[0], HybridKey) else _BOXES
    if earlier.startswith(magic, _KEY_BYTES):
        return earlier
    key = sodium.crypto_secretstream_xchacha20poly1305_keygen()
    state = sodium.crypto_secretstream_xchacha20poly1305_state()
    start = sodium.crypto_secretstream_xchacha20poly1305_init_push(state, key)
    return key + magic + bytes([len(recipients)]) + b"".join(_wrap(key, each) for each in recipients) + start


def _wrap(key: bytes, recipient: PublicKey | HybridKey) -> bytes:
    if isinstance(recipient, PublicKey):
        return recipient.seal(_PURPOSE, key)
    body = recipient.seal(key, _HYBRID_INFO)
    return bytes([_HYBRID]) + len(body).to_bytes(2, "big") + body


def seal(plain: IO[bytes], recipients: Recipients, out: IO[bytes], opening: bytes = b"") -> None:
    """An `opening` must never be used for other bytes than its first."""
    opening = opening or new_opening(recipients)
    key, header = opening[:_KEY_BYTES], opening[_KEY_BYTES:]
    state = sodium.crypto_secretstream_xchacha20poly1305_state()
    # Both ends of a stream start from the same state, and only this call takes a header that is given.
    sodium.crypto_secretstream_xchacha20poly1305_init_pull(state, header[-_START_BYTES:], key)
    out.write(header)
    bound = hashlib.sha256(header).digest()
    tag = _MORE
    while tag == _MORE:
        chunk = plain.read(_CHUNK)
        tag = _MORE if len(chunk) == _CHUNK else _FINAL
        out.write(sodium.crypto_secretstream_xchacha20poly1305_push(state, chunk, bound, tag))


def _damaged(reason: str) -> Refused:
    return Refused("bad_envelope", f"the envelope {reason}", "Ask for a fresh copy, carried as a binary file.")


def check_size(size: int) -> None:
    if size > limits.ENVELOPE_BYTES:
        raise over_limit(f"{limits.ENVELOPE_BYTES // limits.MIB} MiB in an envelope")


def _read_header(sealed: IO[bytes]) -> tuple[bytes, list[tuple[int | None, bytes]]]:
    """Its bytes, and each wrapping with its type. A box of version 1 has none."""
    magic = sealed.readline(len(_BOXES) + 6)
    if magic not in (_BOXES, _STANZAS):
        if other := re.fullmatch(PREFIX + rb"([0-9]+)\n", magic):
            raise unknown_version("envelope", other[1].decode())
        if re.match(PREFIX + rb"[12]\r", magic):
            raise _damaged("had its line ends converted on the way")
        raise Refused("not_an_envelope", "that is not a git-gage envelope", "`git gage send --out FILE` makes one.")
    header = bytearray(magic)

    def read(size: int) -> bytes:
        if len(part := sealed.read(size)) < size:
            raise _damaged("is cut short")
        header.extend(part)
        return part

    count = read(1)[0]
    if not 0 < count <= limits.RECIPIENTS:
        raise _damaged("has a damaged header")
    wrapped: list[tuple[int | None, bytes]] = [
        (None, read(_BOX_BYTES)) if magic == _BOXES else (read(1)[0], read(int.from_bytes(read(2), "big")))
        for _ in range(count)
    ]
    read(_START_BYTES)
    return bytes(header), wrapped


def _unwrap(
    wrapped: list[tuple[int | None, bytes]], keys: Sequence[SecretKey], invited: Iterable[HybridSecret]
) -> bytes:
    known = [(kind, body) for kind, body in wrapped if kind in (None, _HYBRID)]
    for mine in keys:
        for kind, body in known:
            key = mine.hybrid.unseal(body, _HYBRID_INFO) if kind else mine.unseal(_PURPOSE, body)
            if key and len(key) == _KEY_BYTES:
                return key
    for secret in invited if any(kind for kind, _ in known) else ():
        for _, body in known:
            if (key := secret.unseal(body, _HYBRID_INFO)) and len(key) == _KEY_BYTES:
                return key
    if len(known) < len(wrapped):
        message = "the envelope is sealed in a way that this git-gage does not know, or its header was changed"
        raise Refused("unknown_stanza", message, "Upgrade git-gage, or ask for a fresh copy.")
    raise Refused(
        "not_for_me",
        "the envelope is not sealed to your key, or its header was changed",
        "Check that the sender holds the key that `git gage whoami` shows.",
    )


def unseal(sealed: IO[bytes], keys: Sequence[SecretKey], out: IO[bytes], invited: Iterable[HybridSecret] = ()) -> None:
    """Write the plaintext to `out`. If this raises, whatever was written must be thrown away.

    The keys of my invitations are tried last.
    """
    header, wrapped = _read_header(sealed)
    key = _unwrap(wrapped, keys, invited)
    state = sodium.crypto_secretstream_xchacha20poly1305_state()
    sodium.crypto_secretstream_xchacha20poly1305_init_pull(state, header[-_START_BYTES:], key)
    bound = hashlib.sha256(header).digest()
    tag = _MORE
    while tag == _MORE:
        piece = sealed.read(_SEALED_CHUNK)
        try:
            chunk, tag = sodium.crypto_secretstream_xchacha20poly1305_pull(state, piece, bound)
        except CryptoError:
            raise _damaged("was changed or cut short on the way") from None
        if tag != (_MORE if len(chunk) == _CHUNK else _FINAL):
            raise _damaged("is not cut into chunks in the one allowed way")
        out.write(chunk)

"""Sealing that holds while either ML-KEM-768 or X25519 does: HPKE with the KEM MLKEM768-X25519.

`cryptography` is imported at the first use, as most commands seal and open nothing.
"""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from git_gage.core.errors import Refused

if TYPE_CHECKING:
    from cryptography.hazmat.primitives import hpke

_LATTICE_BYTES = 1184


class HybridKey(bytes):
    """The public ML-KEM key, then the X25519 one."""

    def with_curve(self, curve: bytes) -> HybridKey:
        return HybridKey(self[:_LATTICE_BYTES] + curve)

    def seal(self, secret: bytes, info: bytes) -> bytes:
        from cryptography.hazmat.primitives import hpke
        from cryptography.hazmat.primitives.asymmetric import mlkem, x25519

        try:
            lattice = mlkem.MLKEM768PublicKey.from_public_bytes(self[:_LATTICE_BYTES])
            curve = x25519.X25519PublicKey.from_public_bytes(self[_LATTICE_BYTES:])
            return _suite().encrypt(secret, hpke.MLKEM768X25519PublicKey(lattice, curve), info)
        except ValueError:
            message = "the recipient has stated a sealing key that cannot be used"
            raise Refused("bad_token", message, "Ask them to run `git gage rotate`.") from None


class HybridSecret:
    def __init__(self, seed: bytes, own_curve: bytes = b"") -> None:
        """`own_curve` takes the place of the X25519 key that the seed gives."""
        import hashlib

        from cryptography.hazmat.primitives import hpke
        from cryptography.hazmat.primitives.asymmetric import mlkem, x25519

        expanded = hashlib.shake_256(seed).digest(96)
        lattice = mlkem.MLKEM768PrivateKey.from_seed_bytes(expanded[:64])
        curve = x25519.X25519PrivateKey.from_private_bytes(own_curve or expanded[64:])
        self._key = hpke.MLKEM768X25519PrivateKey(lattice, curve)
        self.public = HybridKey(lattice.public_key().public_bytes_raw() + curve.public_key().public_bytes_raw())

    def unseal(self, sealed: bytes, info: bytes) -> bytes | None:
        """None if it is for another key, or was changed."""
        from cryptography.exceptions import InvalidTag

        try:
            return _suite().decrypt(sealed, self._key, info)
        except InvalidTag:
            return None


@lru_cache(maxsize=1)
def _suite() -> hpke.Suite:
    from cryptography.hazmat.primitives import hpke

    return hpke.Suite(hpke.KEM.MLKEM768_X25519, hpke.KDF.HKDF_SHA256, hpke.AEAD.CHACHA20_POLY1305)

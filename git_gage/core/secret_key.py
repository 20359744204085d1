"""The secret seed, and the keys that it derives."""

from __future__ import annotations

from nacl import bindings as sodium
from nacl.exceptions import CryptoError

from git_gage.core.hybrid import HybridSecret
from git_gage.core.keys import SIGNATURE_BYTES, PublicKey, digest, labelled, unusable
from git_gage.core.lazy import lazy

SEED_BYTES = 32


class SecretKey:
    def __init__(self, seed: bytes) -> None:
        self.seed = seed
        self._public_signing, self._signing = sodium.crypto_sign_seed_keypair(self.derive("signing-key"))
        self._encryption = self.derive("encryption-key")

    @lazy
    def public(self) -> PublicKey:
        return PublicKey(self._public_signing, sodium.crypto_scalarmult_base(self._encryption))

    @lazy
    def hybrid(self) -> HybridSecret:
        return HybridSecret(self.derive("hybrid-key"))

    def hybrid_from(self, seed: bytes) -> HybridSecret:
        """An ML-KEM key from a seed that another holds too, with my own X25519 key."""
        return HybridSecret(seed, self._encryption)

    def derive(self, purpose: str) -> bytes:
        """32 secret bytes for one purpose, which tell nothing of the seed or of any other purpose."""
        return digest(purpose, self.seed)

    def sign(self, purpose: str, *parts: bytes) -> bytes:
        return self.sign_raw(labelled(purpose, *parts))

    def sign_raw(self, message: bytes) -> bytes:
        """Sign bytes that carry a label of their own, as SSHSIG's do."""
        return sodium.crypto_sign(message, self._signing)[:SIGNATURE_BYTES]

    def unseal(self, purpose: str, box: bytes) -> bytes | None:
        """What `PublicKey.seal` put in `box`, or None if it is for another key or purpose."""
        try:
            plain = sodium.crypto_box_seal_open(box, self.public.encryption, self._encryption)
        except CryptoError:
            return None
        return plain[32:] if plain[:32] == digest(purpose) else None

    def shared(self, purpose: str, other: PublicKey, *parts: bytes) -> bytes:
        """32 bytes that only this key's holder and `other` can compute."""
        try:
            return digest(purpose, sodium.crypto_scalarmult(self._encryption, other.encryption), *parts)
        except CryptoError:
            raise unusable() from None

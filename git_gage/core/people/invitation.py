"""An invitation: a line to paste, and eight words to say aloud. Neither is of any use without the other."""

from __future__ import annotations

import base64
import hmac
import re
from enum import IntEnum
from typing import NamedTuple

from git_gage.core.errors import Refused, unknown_version
from git_gage.core.hybrid import HybridKey, HybridSecret
from git_gage.core.keys import PublicKey, digest, labelled
from git_gage.core.people import statement, words
from git_gage.core.secret_key import SecretKey

PREFIX = "gage-invite1"
SECRET_BYTES = _TAG_BYTES = 16
_CHECKSUM_BYTES = 4
_FIXED_BYTES = 1 + 64 + SECRET_BYTES + 5
_AGAIN = "Ask for the whole line again, and paste all of it."


class Purpose(IntEnum):
    CONTACT = 0
    TEAM = 1
    DEVICE = 2


class Invitation(NamedTuple):
    purpose: Purpose
    inviter: PublicKey
    secret: bytes
    expires: int
    carrier: str
    inviter_name: str
    name: str  # the newcomer's, or the new device's label

    def body(self) -> bytes:
        texts = "\n".join((self.carrier, self.inviter_name, self.name)).encode()
        return b"".join((bytes([self.purpose]), *self.inviter, self.secret, self.expires.to_bytes(5), texts))


class Shared(NamedTuple):
    """What only those have who both saw the line and heard the words."""

    key: bytes

    def _mac(self, purpose: str, *parts: bytes) -> bytes:
        return hmac.digest(self.key, labelled(purpose, *parts), "sha256")

    @property
    def id(self) -> str:
        return self._mac("invitation-id").hex()

    @property
    def ticket(self) -> bytes:
        """Admits one mailbox to the relay."""
        return self._mac("invitation-ticket")

    def sealing_key(self, inviter: PublicKey) -> HybridKey:
        """For mail to the inviter, until their own hybrid key comes. The line and the words alone do not open it."""
        return HybridSecret(self._mac("invitation-sealing")).public.with_curve(inviter.encryption)

    def unsealing_key(self, inviter: SecretKey) -> HybridSecret:
        return inviter.hybrid_from(self._mac("invitation-sealing"))

    def line_tag(self, body: bytes) -> bytes:
        return self._mac("invitation-line", body)[:_TAG_BYTES]

    def answer_tag(self, joiner: PublicKey) -> str:
        """The joiner's signature on the notice binds the rest of the answer to this key."""
        return self._mac("invitation-answer", *joiner).hex()


def shared(secret: bytes, spoken: str) -> Shared:
    return Shared(words.stretch("invitation", secret, " ".join(words.heard(spoken)).encode()))


def line(invitation: Invitation, key: Shared) -> str:
    tagged = invitation.body() + key.line_tag(invitation.body())
    framed = len(tagged).to_bytes(2) + tagged + digest("invitation-checksum", tagged)[:_CHECKSUM_BYTES]
    return PREFIX + base64.b32encode(framed + bytes(-len(framed) % 5)).decode().lower()


def looks_like_one(pasted: str) -> bool:
    return bool(re.search(r"gage[^\w./]*invite[0-9]", pasted.lower()))


def _find(pasted: str) -> bytes:
    """The words around a line may look like the start of one, so every start is tried."""
    text, found = re.sub(r"[^a-z0-9]", "", pasted.lower()), set()
    versions = re.findall("gageinvite([0-9])", text)
    if versions and "1" not in versions:
        raise unknown_version("invitation", versions[-1])
    for digits in re.findall("gageinvite(?=1([a-z2-7]*))", text):
        framed = base64.b32decode(digits[: len(digits) // 8 * 8].upper())
        end = 2 + int.from_bytes(framed[:2])
        if framed[end : end + _CHECKSUM_BYTES] == digest("invitation-checksum", framed[2:end])[:_CHECKSUM_BYTES]:
            found.add(framed[2:end])
    if len(found) > 1:
        raise Refused("bad_invitation", "that text holds more than one invitation", "Paste just yours.")
    if not found:
        raise Refused("bad_invitation", "the invitation is cut short, or a character in it is wrong", _AGAIN)
    return found.pop()


def parse(pasted: str) -> tuple[Invitation, bytes]:
    """A line as people paste it, with its tag. Nothing in it can be believed before `check`."""
    tagged = _find(pasted)
    body = tagged[:-_TAG_BYTES]
    texts = body[_FIXED_BYTES:].decode(errors="replace").split("\n")
    if (
        len(texts) != 3
        or body[0] > max(Purpose)
        or not statement.is_carrier(texts[0])
        or not all(map(statement.is_name, texts[1:]))
    ):
        raise Refused("bad_invitation", "the invitation is not in the one allowed form", _AGAIN)
    inviter, expires = PublicKey(body[1:33], body[33:65]), int.from_bytes(body[_FIXED_BYTES - 5 : _FIXED_BYTES])
    return Invitation(Purpose(body[0]), inviter, body[65 : 65 + SECRET_BYTES], expires, *texts), tagged[-_TAG_BYTES:]


def check(invitation: Invitation, tag: bytes, spoken: str) -> Shared:
    key = shared(invitation.secret, spoken)
    if not hmac.compare_digest(tag, key.line_tag(invitation.body())):
        raise Refused(
            "wrong_words",
            "those words do not go with that invitation",
            "Have them read out again. If they are right, the line was changed on its way: ask for a new one.",
        )
    return key

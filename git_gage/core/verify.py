"""From untrusted bytes to a verified bundle. Nothing else makes one, and nothing else is ever shown."""

from __future__ import annotations

from collections.abc import Iterable
from typing import IO, NamedTuple

from git_gage.core import commit, header, limits, manifest, objects, pack
from git_gage.core.changeset import Edit
from git_gage.core.commit import Commit
from git_gage.core.errors import Refused, over_limit
from git_gage.core.header import Header, SignedHeader
from git_gage.core.keys import PublicKey
from git_gage.core.manifest import Item, Manifest
from git_gage.core.objects import Object
from git_gage.core.pack import Pack

_FROM_VERIFY = object()
_MOST_EARLIER = 3  # A merge reads the answer, what it answers, and the round before.


class Hop(NamedTuple):
    commit: Commit
    header: Header
    manifest: Manifest

    @property
    def thread(self) -> str:
        return self.header.thread or self.commit.id


Earlier = dict[tuple[tuple[int, int, bytes, str], ...], tuple[Hop, ...]]


class Bundle:
    """Every signature and byte checks out. Whether to trust its signers is the verdict's business."""

    def __init__(self, maker: object, hops: tuple[Hop, ...], packed: Pack, blobs: dict[str, Object]) -> None:
        if maker is not _FROM_VERIFY:
            raise TypeError("only core.verify makes a Bundle")
        self.hops = hops  # the outermost first
        self.pack = packed
        self._blobs = blobs
        self.commit, self.header, self.manifest = hops[0]
        self.id = self.commit.id

    def content(self, listed: Item | Edit) -> Object:
        return self._blobs[listed.sha256]

    def proof_for(self, recipient: PublicKey) -> bytes | None:
        """The outermost hop's delegation proof: a grant never passes through a forward."""
        if not self.header.authority:
            return None
        return self._blobs[self.header.authority[self.header.recipients.index(recipient)]].read()

    def addressee(self, mine: Iterable[PublicKey]) -> PublicKey:
        for key in mine:
            if key in self.header.recipients:
                return key
        raise Refused(
            "misaddressed",
            "the handoff was sealed to you, but its signer did not address it to you",
            "Ask whoever passed it on to use `git gage forward`.",
        )


def _mismatch(reason: str) -> Refused:
    return Refused("bad_content", f"the handoff is not what was signed: {reason}", "Ask for a fresh copy.")


def check_notices(hops: Iterable[Hop], count: int) -> None:
    if any(hop.manifest.is_notice and (count > 1 or hop.header.authority) for hop in hops):
        raise Refused("bad_forward", "a notice cannot be forwarded or delegated", "Ask its author for it.")


def check_proofs(proofs: Iterable[Object]) -> None:
    if any(proof.size > limits.AUTHORITY_BYTES for proof in proofs):
        raise over_limit(f"{limits.AUTHORITY_BYTES:,} bytes in a delegation proof")


def _signed_headers(packed: Pack) -> list[SignedHeader]:
    commits = [member for member in packed.objects if member.kind == objects.COMMIT]
    if len(commits) > limits.HOPS:
        raise over_limit(f"{limits.HOPS} hops")
    if not commits or any(member.size > limits.COMMIT_BYTES for member in commits):
        raise commit.malformed("bundle")
    hops = [header.read(member.read()) for member in commits]
    header.check_chain(hops)
    return hops


def verify(file: IO[bytes], memo: bytes | None = None, earlier: Earlier | None = None) -> Bundle:
    """Check the pack in `file`, which must stay open while the bundle's contents are read.

    `memo` is our own `pack.memo` from an earlier check of it. That spares hashing each object again, and nothing else.
    `earlier` keeps what the last few packs' objects were found to say, under their hashes.
    """
    packed = pack.recall(file, memo) if memo else pack.read(file)
    blobs = {member.sha256: member for member in packed.objects if member.kind == objects.BLOB}
    hashes, earlier = tuple(member[:4] for member in packed.objects), {} if earlier is None else earlier
    earlier[hashes] = hops = earlier.pop(hashes, None) or _checked_hops(packed, blobs)
    if len(earlier) > _MOST_EARLIER:
        del earlier[next(iter(earlier))]
    return Bundle(_FROM_VERIFY, hops, packed, blobs)


def _checked_hops(packed: Pack, blobs: dict[str, Object]) -> tuple[Hop, ...]:
    signed = _signed_headers(packed)

    def blob(sha256: str) -> Object:
        if sha256 not in blobs:
            raise _mismatch("something that it lists is missing or changed")
        return blobs[sha256]

    manifest.check_encoded_size(sum(blob(hop.header.manifest).size for hop in signed))
    hops: list[Hop] = []
    expected: list[Object] = []
    for signed_commit, head in signed:
        listing = blob(head.manifest)
        hop = Hop(signed_commit, head, manifest.decode(listing.read()))
        hops.append(hop)
        manifest.check_totals([each.manifest for each in hops])
        check_notices(hops, len(signed))
        listed = hop.manifest.contents
        contents = [blob(entry.sha256) for entry in listed]
        if any(content.size != entry.size for content, entry in zip(contents, listed, strict=True)):
            raise _mismatch("an item is not of the size that the manifest gives")
        proofs = [blob(sha256) for sha256 in head.authority]
        check_proofs(proofs)
        trees = objects.bundle_trees(listing, contents, proofs)
        if trees[0].oid != signed_commit.tree:
            raise _mismatch("its tree is not the one that its manifest describes")
        expected += (objects.of(objects.COMMIT, signed_commit.raw), listing, *contents, *proofs, *trees)
    if {(o.oid, o.sha256) for o in expected} != {(o.oid, o.sha256) for o in packed.objects}:
        raise _mismatch("its pack does not hold exactly its own objects")
    return tuple(hops)

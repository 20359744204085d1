"""Exporting what was allowed and refused here, and checking such an export anywhere."""

from __future__ import annotations

import hashlib
import os
import shutil
import stat
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from git_gage.core import header
from git_gage.core.delegation import audit, certificates, evidence, terms
from git_gage.core.delegation.audit import Audit, Pin
from git_gage.core.delegation.checkpoint import Checkpoint
from git_gage.core.delegation.evidence import Decision, Index, name_of
from git_gage.core.errors import Refused, Usage
from git_gage.core.keys import find_token
from git_gage.ops import names
from git_gage.ops.delegation import checkpoints, grant_tree
from git_gage.ops.trust.parties import Party, party
from git_gage.ops.workspace import Workspace
from git_gage.store import files
from git_gage.store.home.delegation.decisions import Decisions
from git_gage.store.home.delegation.grants import Grants


class Exported(NamedTuple):
    folder: str
    contents: Index
    checkpoint: Checkpoint


def counterparts(ws: Workspace) -> list[Party]:
    """One for each engagement that an export shows: whom I work for, or else who holds the owner's grant."""
    mine, trees = ws.home.identity.public_keys, list[list[grant_tree.Node]]()
    for node in grant_tree.tree(ws):
        if node.depth == 0:
            trees.append([])
        trees[-1].append(node)
    found = [each[0].issuer if any(node.subject.key in mine for node in each) else each[0].subject for each in trees]
    named = {side.name for each in trees for node in each for side in (node.issuer, node.subject)}
    decisions = Decisions(ws.home.db)
    for identifier in {row.id for row in decisions.rows(decisions.head()[0])}:
        sender = party(ws, header.read(decisions.presented(identifier)[0].commit)[1].sender)
        if sender.name and sender.name not in named:  # A contact whose proof led to no grant that I know.
            found.append(sender)
    return list({each.name or each.key.token: each for each in found if each.key not in mine}.values())


def export(ws: Workspace, typed: str, agrees: Callable[[list[Party]], bool]) -> Exported:
    """The folder appears whole or not at all, and replaces nothing.

    The receipts are one linked log, so none can be left out. It shows several parties only if the person `agrees`.
    """
    folder = os.path.realpath(ws.path(typed))
    if os.path.lexists(folder) and not (os.path.isdir(folder) and not os.listdir(folder)):
        raise Refused("file_exists", f"{typed} exists, and is not an empty folder", "Choose a new folder.")
    checkpoints.verify(ws)
    if len(shown := counterparts(ws)) > 1 and not agrees(shown):
        message = f"nothing was written, as whoever got it would learn of your work with {len(shown):,} parties"
        hint = f"If its reader may know of them all, run: {names.command('evidence', 'export', typed, '--yes')}"
        raise Refused("several_parties", message, hint)
    os.makedirs(os.path.dirname(folder), exist_ok=True)
    draft = files.temporary_name(os.path.dirname(folder))
    try:
        with ws.home.db.transaction():
            index = _write_files(ws, draft)
            closing = checkpoints.sign(ws, _write(draft, evidence.INDEX, index.encode()))
        _write(draft, evidence.CHECKPOINT, closing.raw)
        os.rename(draft, folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return Exported(folder, index, closing)


def _write(folder: str, name: str, data: bytes) -> str:
    path = os.path.join(folder, name)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "xb") as file:
        file.write(data)
    return hashlib.sha256(data).hexdigest()


def _write_files(ws: Workspace, folder: str) -> Index:
    decisions, grants, lists = Decisions(ws.home.db), Grants(ws.home.db), checkpoints.consulted(ws)
    hashes: dict[str, str] = {}

    def write(kind: str, key: str | int, data: bytes) -> None:
        hashes[name_of(kind, key)] = _write(folder, name_of(kind, key), data)

    bundles, made, places = {}, [], list(lists)
    for row in decisions.rows(decisions.head()[0]):
        write(evidence.RECEIPTS, row.seq, row.receipt)
        made.append(Decision(row.id, row.stage, bisect_right(places, row.last_list)))
        if row.id not in bundles:
            bundles[row.id], proof = decisions.presented(row.id)
            if proof:
                write(evidence.PROOFS, row.id, proof)
    for node in grant_tree.tree(ws):
        write(evidence.CHAINS, node.grant.id, certificates.encode(grants.chain(node.grant.id)))
    for listed in lists.values():
        write(evidence.REVOCATIONS, listed.hash, listed.raw)
    return Index(checkpoints.my_principals(ws), bundles, made, [each.hash for each in lists.values()], hashes)


def _pin(typed: str) -> Pin:
    """A key token, as `whoami` prints it, or a whole root key, as the policy holds it."""
    text = "".join(typed.split()).strip("\"'")
    try:
        return terms.principal(text) if len(text) > terms.ML_DSA_BYTES else find_token(typed)
    except Refused as refusal:
        raise Usage(refusal.code, refusal.message, refusal.hint) from None


def _read(folder: str, name: str, most: int) -> bytes | None:
    """The folder is someone else's work: a link or a pipe in it counts as no file."""
    path = os.path.join(folder, name)
    if os.path.realpath(path) != path or not os.path.exists(path) or not stat.S_ISREG(os.stat(path).st_mode):
        return None
    with open(path, "rb") as file:
        return file.read(min(most + 1, os.fstat(file.fileno()).st_size))


def verify(
    ws: Workspace, typed: str, roots: Sequence[str], signer: str | None, kept: Sequence[str], only: str | None
) -> Audit:
    """It opens no home and no repository, and writes nothing."""
    folder = os.path.realpath(ws.path(typed))
    if not any(os.path.lexists(os.path.join(folder, name)) for name in (evidence.INDEX, evidence.CHECKPOINT)):
        raise Usage("no_evidence", f"{typed} holds no evidence", "Give a folder that `evidence export` wrote.")
    present = {
        f"{kind}/{name}"
        for kind in evidence.FOLDERS
        if os.path.isdir(os.path.join(folder, kind))
        for name in os.listdir(os.path.join(folder, kind))
        if name.endswith(".json") and not name.startswith(".")  # File managers leave their own.
    }
    return audit.audit(
        partial(_read, folder),
        present,
        roots=list(map(_pin, roots)),
        signer=None if signer is None else _pin(signer),
        kept=checkpoints.from_files(ws, kept),
        only=only,
    )

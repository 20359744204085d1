"""`doctor`'s checks of the home and the store."""

from __future__ import annotations

import os
import shlex
import shutil
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from git_gage.core import objects
from git_gage.core.errors import GageError, Refused
from git_gage.core.ids import short
from git_gage.install import checkup
from git_gage.install.diagnosis import NOTE, PROBLEM, Diagnosis, fine
from git_gage.ops import names
from git_gage.ops.trust import directory, outline, verdicts
from git_gage.ops.workspace import Workspace
from git_gage.store import files
from git_gage.store.home import journal
from git_gage.store.home.database import damaged
from git_gage.store.home.mail import ACCEPTED, PENDING
from git_gage.store.home.outbox import FAILED, QUEUED
from git_gage.store.repo import private, staging
from git_gage.store.repo.git import GitFailed

# A younger file may belong to a command that is still running.
_ABANDONED_SECONDS = 3600
_STALE_LOCK_SECONDS = 60
_FIX = "git gage doctor --fix"


def home(ws: Workspace) -> Iterator[Diagnosis]:
    for path, mode in checkup.private_paths(ws.home_path):
        if not os.path.exists(path):
            continue
        if os.stat(path).st_uid != os.geteuid():
            fix = f"sudo chown {os.geteuid()} {shlex.quote(path)}"
            yield Diagnosis(PROBLEM, "wrong_owner", f"{path} belongs to another user", fix)
        elif (held := checkup.mode_of(path)) & 0o077:
            message = f"{path} is open to other users (mode {held:o})"
            fix = f"chmod {mode:o} {shlex.quote(path)}"
            yield Diagnosis(PROBLEM, "permissions", message, fix, partial(os.chmod, path, mode))
    handle = ws.home.identity.handle
    for path in checkup.missing_folders(ws.home_path):
        yield Diagnosis(PROBLEM, "folder_missing", f"{path} is missing", _FIX, partial(os.mkdir, path, 0o700))
    with suppress(GageError):  # The next check reports a damaged database.
        if removal := directory.my_removal(ws):
            yield Diagnosis(PROBLEM, removal.code, removal.message, removal.hint)
    yield fine(f"{handle}, in {ws.home_path}")


def database(ws: Workspace) -> Iterator[Diagnosis]:
    db = ws.home.db
    if fault := checkup.integrity_fault(db):
        raise damaged(db.path, fault)
    previous = journal.START
    for entry in ws.home.journal.entries():
        if journal.link(previous, *entry[:-1]) != entry.hash:
            raise damaged(db.path, f"its journal does not link at entry {entry.seq}")
        previous = entry.hash
    identifiers = checkup.bundle_ids(db)
    for identifier in identifiers:
        if refusal := outline.damage(ws, identifier):
            state = ws.home.mail.state_of(identifier)
            fix = names.command("reject" if state == PENDING else "forget", short(identifier))
            message = f"the stored copy of {short(identifier)} no longer checks: {refusal.message}"
            if ws.home.mail.starting(identifier):  # It may have been rejected meanwhile.
                yield Diagnosis(PROBLEM, "bad_bundle", message, f"{fix}, and have it sent anew")
    yield fine(f"intact; stored handoffs checked: {len(identifiers):,}")


def _restock(ws: Workspace) -> None:
    """The home has every pack and receipt that the store should. One that is damaged there is reported apart."""
    db, store = ws.home.db, ws.store
    with db.transaction():
        sent = checkup.sent_from(db, store.path)
        for identifier in (*sent, *checkup.accepted_in(db, store.path)):
            with suppress(Refused):
                outline.restock(ws, identifier)
                if identifier in sent:
                    ref = staging.SENT + identifier
                    store.move({ref: (bytes.fromhex(sent[identifier]), store.tips([ref]).get(ref))})
        store.add([], [objects.of(objects.COMMIT, raw) for raw in checkup.receipts_in(db, store.path)])


def store(ws: Workspace) -> Iterator[Diagnosis]:
    try:
        if held := private.refs(ws.store_path):
            checkup.check_objects(ws.store_path)
    except GitFailed as failure:
        message = f"objects in the store cannot be read: {failure.detail.unescaped()}"
        yield Diagnosis(PROBLEM, "objects_missing", message, _FIX, partial(_restock, ws))
    else:
        yield fine(f"{ws.store_path}; refs: {len(held):,}")


def records(ws: Workspace) -> Iterator[Diagnosis]:
    """The records are read first: a command that runs meanwhile writes its ref before its record."""
    db, mail, store = ws.home.db, ws.home.mail, ws.store_path
    recorded = set(checkup.accepted_in(db, store))
    sent = checkup.sent_from(db, store)
    held = private.refs(ws.store_path)
    mine = tuple(staging.ref_name(key, "") for key in ws.home.identity.public_keys)
    if refs := [ref for ref in held if ref.startswith(mine)]:
        from git_gage.store.repo.reader import Reader

        repository = Reader(ws.store_path)
    for ref in refs:
        try:
            on_ref = {each.bundle for each in staging.receipts(repository, ref)}
        except Refused as refusal:
            yield Diagnosis(PROBLEM, refusal.code, refusal.message, refusal.hint)
            continue
        recorded -= on_ref
        states = {identifier: mail.state_of(identifier) for identifier in sorted(on_ref)}
        for identifier in (identifier for identifier, state in states.items() if state == PENDING):
            message = f"{short(identifier)} has a receipt here, but is recorded as waiting: an accept was cut short"
            yield Diagnosis(PROBLEM, "accept_unfinished", message, names.command("accept", short(identifier)))
        if not {PENDING, ACCEPTED} & set(states.values()):
            fix = f"If you do not want it: {names.command('git', 'update-ref', '-d', ref)}"
            yield Diagnosis(NOTE, "ref_without_record", f"{ref} holds handoffs that this home does not", fix)
    for record in (record for identifier in sorted(recorded) for record in mail.starting(identifier)):
        message = f"{short(record.id)} was accepted here, but no staging ref holds it now"
        again = (
            ""
            if verdicts.assess(ws, record).withheld
            else f"{names.command('accept', short(record.id))}, or to leave it out: "
        )
        yield Diagnosis(PROBLEM, "ref_missing", message, again + _FIX, partial(staging.unindex, db, store, record.id))
    if lost := [identifier for identifier, oid in sent.items() if held.get(staging.SENT + identifier) != oid]:
        message = f"the store lacks {len(lost):,} of the handoffs that you sent from here, such as {short(lost[0])}"
        yield Diagnosis(NOTE, "sent_ref_missing", message, _FIX, partial(_restock, ws))
    yield fine("the refs agree with the records")


def _remove(paths: list[str]) -> None:
    for path in paths:
        if os.path.isdir(path) and not os.path.islink(path):
            shutil.rmtree(path)
        else:
            files.remove(path)


def leftovers(ws: Workspace) -> Iterator[Diagnosis]:
    db = ws.home.db
    for lock in checkup.ref_locks(ws.store_path, ws.now - _STALE_LOCK_SECONDS):
        yield Diagnosis(PROBLEM, "stale_lock", f"a killed process left {lock}", _FIX, partial(files.remove, lock))
    if litter := checkup.temporaries(
        ws.home_path, {ws.store_path, *([ws.checkout.common_dir] if ws.checkout else [])}, ws.now - _ABANDONED_SECONDS
    ):
        message = f"temporary files that killed processes left: {len(litter):,}, such as {litter[0]}"
        yield Diagnosis(NOTE, "temporary_files", message, _FIX, partial(_remove, litter))
    if orphans := checkup.orphan_packs(ws.home_path, db):
        message = f"packs that no record names: {len(orphans):,}, such as {orphans[0]}"
        yield Diagnosis(NOTE, "orphan_packs", message, _FIX, ws.home.quarantine.sweep)
    if queued := checkup.count_deliveries(db, QUEUED):
        yield Diagnosis(NOTE, "undelivered", f"deliveries in the outbox: {queued:,}", "git gage pull tries them again")
    if failed := checkup.count_deliveries(db, FAILED):
        yield Diagnosis(NOTE, "delivery_failed", f"deliveries that failed: {failed:,}", "git gage sent says why")
    if not checkup.missing_folders(ws.home_path) and (aside := ws.home.quarantine.failed()):
        fix = f"git gage pull --retry, or delete them from {os.path.dirname(aside[0])}"
        yield Diagnosis(NOTE, "set_aside", f"envelopes that were set aside: {len(aside):,}", fix)
    yield fine("nothing was left unfinished")

"""Collecting mail from the drop folder, relays and git remotes."""

from __future__ import annotations

import os
import time
from contextlib import closing, suppress
from functools import partial

from git_gage.carriers.folder import Folder
from git_gage.carriers.interface import Carrier, CarrierError
from git_gage.carriers.relay.errors import RelayError
from git_gage.core import limits
from git_gage.core.errors import GageError, Refused
from git_gage.core.git_address import is_remote
from git_gage.core.secret_key import SecretKey
from git_gage.ops.people import mailboxes
from git_gage.ops.receiving import unreported
from git_gage.ops.receiving.intake import Intake, Refusal, Report
from git_gage.ops.receiving.receive import Pulled, remover
from git_gage.ops.sending import carrying, deliver, mending, offering, progress, telling, warning
from git_gage.ops.sending.deliver import Outcome
from git_gage.ops.workspace import Workspace
from git_gage.store import files
from git_gage.store.home.contacts import Membership

_POLL_SECONDS = 5  # how long mail in the drop folder can go unseen while a relay is being waited on
_SHORTEST_ROUND = 0.5
_MENDING_SECONDS = 60


def pull(
    ws: Workspace, *, wait: float = 0, again: bool = False, tell_later: bool = False, repeat: bool = False
) -> Pulled:
    """If nothing waits, each carrier is given its share of `wait` seconds. `again` tries what was set aside, too.

    With `tell_later`, senders hear from me when the workspace closes, in one notice with whatever I do next.
    With `repeat`, the report has the notices that another command has shown, too.
    """
    earlier = unreported.take(ws, repeat=repeat)
    try:
        pulled = fetch(ws, 0 if any(earlier) else wait, again, tell_later=tell_later)
    except BaseException:
        unreported.keep(ws, earlier)
        raise
    now = pulled.report
    report = Report(earlier.received + now.received, earlier.notices + now.notices, earlier.refused + now.refused)
    # The outbox comes last, so that a removal that was waiting stops a retry.
    if not (pulled.failures or pulled.more):
        if not wait or _is_time_to_mend(ws):
            if carrying.uses_a_remote(ws):
                mending.mend_remotes(ws)
            warning.repeat(ws)
        offering.offer_again(ws)
    return pulled._replace(report=report, retried=deliver.retry(ws))


def _is_time_to_mend(ws: Workspace) -> bool:
    """`watch` pulls all the time, and each look at a remote costs a fetch."""
    period = str(ws.now // _MENDING_SECONDS)
    if due := ws.home.db.setting("mended") != period:
        ws.home.db.set("mended", period)
    return due


def fetch(ws: Workspace, wait: float, again: bool, *, tell_later: bool = False) -> Pulled:
    failures: list[GageError] = []
    more = False
    with Intake(ws) as intake:
        for path in ws.home.quarantine.failed() if again else ():
            try:
                file = open(path, "rb")  # noqa: SIM115
            except FileNotFoundError:  # Another pull took it.
                continue
            with file:
                intake.take(os.path.dirname(path), file, remover(path))
        _drain(intake, Folder(ws.home.path), ws.home.identity.key, 0)
        relays = ws.home.contacts.relays()
        for membership in relays:
            try:
                from_there = _from_remote if is_remote(membership.address) else _from_relay
                more |= from_there(ws, intake, membership, wait / len(relays))
            except CarrierError as error:
                error.address = membership.address
                failures.append(error)
    if relays:
        mailboxes.say_where_once(ws)
    telling.flush(ws)
    if tell_later:
        ws.callback(progress.flush, ws)
    else:
        progress.flush(ws)
    return Pulled(intake.report, failures, (), more)


def pull_waiting(ws: Workspace, seconds: float, *, again: bool = False, repeat: bool = False) -> Pulled:
    """Pull until something arrives, something fails, or the time is up."""
    deadline = time.monotonic() + seconds
    retried: list[Outcome] = []
    while True:
        started = time.monotonic()
        pulled = pull(ws, wait=max(0, min(deadline - started, _POLL_SECONDS)), again=again, repeat=repeat)
        retried += pulled.retried
        if any(pulled.report) or pulled.failures or time.monotonic() >= deadline:
            return pulled._replace(retried=retried)
        time.sleep(max(0, started + _SHORTEST_ROUND - time.monotonic()))
        ws.tick()


def _from_remote(ws: Workspace, intake: Intake, membership: Membership, wait: float) -> bool:
    current, *former = ws.home.identity.keys
    with carrying.connect(ws, membership.address) as remote:
        for key in reversed(former):
            _drain(intake, remote, key, 0)
        return _drain(intake, remote, current, 0 if any(intake.report) else wait)


def _from_relay(ws: Workspace, intake: Intake, membership: Membership, wait: float) -> bool:
    current, *former = ws.home.identity.keys
    with closing(carrying.relay(ws, membership.address)) as relay:
        client = relay.client
        mailboxes.register_senders(ws, client, membership)
        for key in reversed(former):
            try:
                _drain(intake, relay, key, 0)
            except RelayError as error:
                if error.code != "no_mailbox":
                    raise
        try:
            more = _drain(intake, relay, current, 0 if any(intake.report) else wait)
            if mending.heed(ws, client) or intake.report.notices:  # Notices may have changed who my contacts are.
                mailboxes.register_senders(ws, client, membership._replace(senders=""))
            return more
        except RelayError as error:
            if error.code != "no_mailbox":
                raise
        # The relay has lost its store. Opening the mailbox again lets senders' outboxes through.
        mending.recall_pass(ws, client)
        client.join(current, membership.join_token)
        mending.lost(ws, membership.address)
        mailboxes.register_senders(ws, client, membership._replace(senders=""))
        return False


def _drain(intake: Intake, carrier: Carrier, key: SecretKey, wait: float) -> bool:
    """Fetch, store durably, then acknowledge. True if the cap on rounds or bytes stopped it."""
    seen: set[str] = set()
    room = limits.PULL_BYTES
    for _ in range(limits.PULL_ROUNDS):
        safe: list[str] = []
        try:
            for name, sealed in carrier.fetch(key, 0 if seen else wait):
                if name in seen:
                    continue
                seen.add(name)
                if isinstance(sealed, Refused):
                    safe.append(name)
                    if (refusal := Refusal(carrier.address, sealed)) not in intake.report.refused:
                        intake.report.refused.append(refusal)
                else:
                    room -= files.size_of(sealed)
                    intake.take(carrier.address, sealed, partial(_note_safe, safe, name), from_relay=carrier.may_lose)
        except CarrierError:
            intake.flush()
            with suppress(CarrierError):
                if safe:
                    carrier.acknowledge(key, safe)
            raise
        intake.flush()
        if safe:
            carrier.acknowledge(key, safe)
        if not safe or carrier.emptied:
            return False
        if room <= 0:
            break
    return True


def _note_safe(safe: list[str], name: str, stored: bool) -> None:
    safe.append(name)

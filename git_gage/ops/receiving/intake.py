"""The one path by which mail comes in, whatever carried it: unseal, verify, quarantine."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import IO, TYPE_CHECKING, NamedTuple

from git_gage.core import envelope, limits, pack
from git_gage.core.errors import GageError, Refused
from git_gage.core.ids import short
from git_gage.core.manifest import WARNING_TYPES, NoticeType
from git_gage.core.people import progress, words
from git_gage.core.verify import Bundle, verify
from git_gage.ops import names
from git_gage.ops.receiving import handlers, strangers, tracking
from git_gage.ops.receiving.handlers import Notice
from git_gage.ops.sending.notices import Effect
from git_gage.ops.trust import directory, sealing, verdicts
from git_gage.ops.trust.parties import party
from git_gage.ops.trust.stored import earlier
from git_gage.ops.trust.verdicts import Assessment
from git_gage.ops.workspace import Workspace
from git_gage.store import files
from git_gage.store.home import mail
from git_gage.store.home.contacts import Contact
from git_gage.store.home.outbox import Sent

if TYPE_CHECKING:
    from git_gage.core.people.statement import Statement

DUPLICATE = "duplicate"
_BATCH_COUNT = 256
_BATCH_BYTES = 16 * limits.MIB


class Refusal(NamedTuple):
    source: str
    error: GageError
    kept: str | None = None  # where the envelope was set aside


class Report(NamedTuple):
    received: list[Assessment]
    notices: list[Notice]
    refused: list[Refusal]


class _Waiting(NamedTuple):
    source: str
    bundle: Bundle
    done: Callable[[bool], None]
    from_relay: bool = False
    words: Sequence[progress.Word] = ()  # of a progress notice
    added: Sequence[Statement] = ()  # by a notice that does nothing else


def _copied_by(ws: Workspace, bundle: Bundle) -> Contact | None:
    """Which other device of mine sent it to someone else, if one did."""
    if (
        bundle.manifest.is_notice
        or ws.home.made_by
        or not set(bundle.header.recipients).isdisjoint(ws.home.identity.public_keys)
    ):
        return None
    return next(
        (each for each in directory.my_other_keys(ws) if each.key == bundle.header.sender and not each.expires), None
    )


def _from_a_removed_device(ws: Workspace, bundle: Bundle, device: Contact) -> Notice:
    # Its successor may have its label, but not its two words.
    again = names.command("devices", "remove", words.label(device.key.signing), "--compromised")
    effect = Effect(
        f"your removed device {device.label} sent a handoff to someone, and your copy was not kept",
        "" if device.standing.compromised else f"If that was not you, run: {again}",
    )
    return Notice(bundle.id, NoticeType.STATEMENTS, party(ws, device.key), effect)


class Intake(ExitStack):
    """Many envelopes share one durable write. Call `flush` at the end; a local failure raises and loses nothing."""

    def __init__(self, ws: Workspace) -> None:
        super().__init__()
        self._ws = ws
        self._waiting: list[_Waiting] = []
        self._bytes = 0
        self.report = Report([], [], [])

    def take(self, source: str, sealed: IO[bytes], done: Callable[[bool], None], *, from_relay: bool = False) -> None:
        """`done` is called once the carrier's copy is no longer needed: with False if it was only set aside."""
        home = self._ws.home
        size = files.size_of(sealed)
        try:
            envelope.check_size(size)
            with ExitStack() as stack:
                plain = stack.enter_context(home.quarantine.new(size))
                envelope.unseal(sealed, home.identity.keys, plain, sealing.invitation_keys(self._ws))
                bundle = verify(plain, earlier=earlier(self._ws))
                added = handlers.additions(self._ws, bundle)
                if self._waiting and bool(added) != bool(self._waiting[-1].added):
                    self.flush()  # What follows a run of additions is judged with them.
                if (mine := _copied_by(self._ws, bundle)) is None:
                    bundle.addressee(home.identity.public_keys)
                elif not mine.standing.active:
                    self.report.notices.append(_from_a_removed_device(self._ws, bundle, mine))
                    done(True)
                    return
                waiting = _Waiting(source, bundle, done, from_relay, added=added)
                if bundle.manifest.type == NoticeType.PROGRESS:
                    if not tracking.heeds(self._ws, bundle.header.sender):
                        done(True)  # It would count for nothing, so there is nothing to keep or to report.
                        return
                    waiting = waiting._replace(words=progress.read(bundle.content(bundle.manifest.items[0]).read()))
                elif (sender := directory.holding(self._ws, bundle.header.sender)) and sender.standing.blocked:
                    raise Refused("blocked", "it comes from a key that you have blocked", "")
                elif (bundle.manifest.is_notice and not added) or strangers.signed(self._ws, bundle):
                    # It may yet be turned away, so it is stored by itself while its envelope is at hand.
                    self.flush()
                    self._commit([waiting])
                    return
                self.enter_context(stack.pop_all())
            self._waiting.append(waiting)
            self._bytes += size + limits.KIB * len(bundle.pack.objects)
        except Refused as refusal:
            worth_keeping = size <= limits.ENVELOPE_BYTES and refusal.code != strangers.TOO_LARGE
            kept = home.quarantine.set_aside(sealed) if worth_keeping else None
            if refusal.code == strangers.NO_ROOM:
                home.quarantine.sweep()  # A large pack has a file, which no rollback removes.
            self.report.refused.append(Refusal(source, refusal, kept))
            done(False)
        if len(self._waiting) >= _BATCH_COUNT or self._bytes >= _BATCH_BYTES:
            self.flush()

    def flush(self) -> None:
        waiting, self._waiting, self._bytes = self._waiting, [], 0
        if waiting:
            self._commit(waiting)
            self.close()

    def _commit(self, waiting: list[_Waiting]) -> None:
        stored = Report([], [], [])
        self._ws.tick()  # A pull may have waited long for this mail.
        with self._ws.home.db.transaction():
            run: list[tuple[Bundle, int, Sequence[Statement]]] = []
            for each in waiting:
                self._store(each, stored, run)
            stored.notices.extend(handlers.act_on_additions(self._ws, run))
        self.report.received.extend(stored.received)
        self.report.notices.extend(stored.notices)
        self.report.refused.extend(stored.refused)
        for each in waiting:
            each.done(True)

    def _store(self, waiting: _Waiting, stored: Report, run: list[tuple[Bundle, int, Sequence[Statement]]]) -> None:
        ws, home, bundle = self._ws, self._ws.home, waiting.bundle
        from_stranger = strangers.signed(ws, bundle)
        if not (from_stranger and bundle.manifest.is_notice):
            tracking.note_reader(ws, bundle)
        if waiting.words:
            tracking.on_words(ws, bundle.header.sender, waiting.words)
            return
        if state := home.mail.state_of(bundle.id):
            if home.mail.first_repeat(bundle.id):
                ws.log(DUPLICATE, id=bundle.id)
            if state != mail.NOTICE and bundle.manifest.reads_progress:
                tracking.on_repeat(ws, bundle, state)
                if waiting.from_relay:  # Its sender offers it until they hear from me.
                    return
            if waiting.from_relay and bundle.manifest.type in WARNING_TYPES:  # Its sender cannot know that it came.
                return
            fate = "acted on" if state == mail.NOTICE else state
            stored.refused.append(
                Refusal(waiting.source, Refused(DUPLICATE, f"{short(bundle.id)} has arrived before ({fate})"))
            )
            return
        if _copied_by(ws, bundle):
            home.mail.arrive(bundle.id, ws.now, home.identity.public, mail.NOTICE)  # against a replay
            home.quarantine.keep(bundle.id, bundle.pack.file)
            home.mail.add(mail.describe(bundle.hops))
            if not home.outbox.get(bundle.id):
                home.outbox.add(Sent(bundle.id, bundle.commit.oid, None), "")
            tracking.on_handoff(ws, mail.describe(bundle.hops)._replace(sent=True), bundle)
            return
        receiver = bundle.addressee(home.identity.public_keys)
        arrival = home.mail.arrive(
            bundle.id, ws.now, receiver, mail.NOTICE if bundle.manifest.is_notice else mail.PENDING
        )
        ws.log("received", id=bundle.id, type=bundle.manifest.type, signer=bundle.header.sender.token)
        if waiting.added and not from_stranger:
            run.append((bundle, arrival.seq, waiting.added))
            return
        if bundle.manifest.is_notice:
            if from_stranger:
                strangers.check_notice(bundle)
            notice = handlers.act_on(ws, bundle, arrival.seq)
            if from_stranger and not notice.effect.needed:
                strangers.charge_notice(ws, bundle)
            if notice.effect.summary:
                stored.notices.append(notice)
            return
        record = mail.describe(bundle.hops)._replace(arrival=arrival)
        large = sum(member.size for member in bundle.pack.objects) > limits.MIB
        home.quarantine.keep(bundle.id, bundle.pack.file, pack.memo(bundle.pack) if large else None)
        home.mail.add(record)
        if record.delegated:
            from git_gage.ops.trust import admission

            admission.on_arrival(ws, record, bundle)
        tracking.on_handoff(ws, record, bundle)
        stored.received.append(verdicts.assess(ws, record))
        if from_stranger and not stored.received[-1].authority:
            strangers.charge_handoff(ws, bundle, receiver)

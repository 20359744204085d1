"""Teams of 2, 100 and 300 with three devices each. Changes to a team go through a relay on its default limits."""

import functools
import itertools
import os
import shutil
import time
from contextlib import contextmanager
from unittest import mock

from git_gage.carriers.relay.client import RelayClient
from git_gage.core.people import statement
from git_gage.core.people.invitation import Purpose
from git_gage.core.people.news import News
from git_gage.core.people.roster import Team
from git_gage.core.people.statement import Kind, Statement
from git_gage.core.secret_key import SecretKey
from git_gage.ops.people import hearing, mailboxes
from git_gage.ops.sending import telling
from git_gage.ops.workspace import Workspace
from git_gage.store.home.invitations import USED, Invitations, Made
from git_gage.store.home.statements import Statements
from tests.bench import harness, inputs
from tests.bench.harness import gage, in_turns, ms, within
from tests.support.people import World
from tests.support.relay import Relay

LABELS = ("laptop", "desk", "devbox")
SECONDS = 5
NOTICES = 50
SEND = ("send", "--to", "bob", "--subject", "bench", "--text", "hello", "--yes")


def new_key():
    return SecretKey(os.urandom(32))


def say(key, kind, about=None, **fields):
    return statement.sign(key, Statement(kind, key.public, (about or key).public, int(time.time()), **fields))


def device(first, key, label):
    return say(first, Kind.DEVICE, key, name=label, consent=statement.consent(key, first.public, agent=False))


@contextmanager
def at_home(person):
    with mock.patch.dict(os.environ, person.env), Workspace(str(person.repo)) as ws:
        yield ws


class Company:
    """Alice's team. She and Bob have homes; every other device is a key and a mailbox."""

    def __init__(self, work, relay, size):
        self.world, self.relay, self.numbers = World(inputs.fresh(work)), relay, itertools.count(2)
        self.alice, self.bob = self.world.person("alice"), self.world.person("bob")
        self.owner = self.alice.key
        firsts = {"alice": self.owner, "bob": self.bob.key} | {f"p{n}": new_key() for n in range(2, size)}
        self.people = {name: [key, new_key(), new_key()] for name, key in firsts.items()}
        self.team = Team(os.urandom(16).hex(), "acme", self.owner.public)
        said = [each for name in self.people for each in self._about(name)]
        with RelayClient(relay.address) as client:
            for key in itertools.chain(*self.people.values()):
                client.join(key)
                mailboxes.set_senders(client, key, [self.owner.public])
        for person in (self.alice, self.bob):
            person.run("join", relay.address)
            with at_home(person) as ws, ws.home.db.transaction():
                Statements(ws.home.db).pin(self.team)
                hearing.take(ws, said, expected=True)
        self._note_invitations()
        self.alice.run("pull"), self.bob.run("pull")

    def _about(self, name):
        keys = self.people[name]
        yield say(self.owner, Kind.MEMBER, keys[0], team=self.team.id, name=name)
        for key, label in zip(keys, LABELS, strict=True):
            yield say(key, Kind.ADDRESS, name=label, carrier=self.relay.address)
        for key, label in zip(keys[1:], LABELS[1:], strict=True):
            yield device(keys[0], key, label)

    def _note_invitations(self):
        """Alice let them all in yesterday, so she still passes on to each what they may have missed."""
        with at_home(self.alice) as ws, ws.home.db.transaction():
            for name, keys in list(self.people.items())[1:]:
                made = Made(os.urandom(32).hex(), b"", Purpose.TEAM, name, self.team.id, self.relay.address, ws.now)
                Invitations(ws.home.db).save(
                    made._replace(state=USED, used_by=keys[0].public.token, used_at=ws.now - 86_400)
                )

    def first_send(self):
        """The first handoff to a person also carries the sender's card."""
        with at_home(self.alice) as ws:
            ws.home.db.run("DELETE FROM told")
        return gage(self.alice, *SEND)

    def joining(self):
        name = f"new{next(self.numbers)}"
        newcomer, invited = self.world.person(name, init=False), self.alice.json("invite", name, "--team", "acme")
        seconds = gage(newcomer, "join", invited["invitation"], "--words", invited["words"])
        seconds += gage(self.alice, "pull") + gage(newcomer, "pull")
        verified = {each["key"] for each in newcomer.json("contacts")["contacts"] if each["state"] == "confirmed"}
        assert verified >= {key.public.token for keys in self.people.values() for key in keys}
        return seconds

    def removal(self):
        name, _ = self.people.popitem()
        seconds = gage(self.alice, "team", "remove", name, "--yes")
        with at_home(self.alice) as ws:
            assert not ws.home.db.value("SELECT count(*) FROM untold"), "the relay did not take every notice"
        self.bob.run("pull")
        assert {each["state"] for each in self.bob.json("contacts")["contacts"] if each["name"] == name} == {"retired"}
        return seconds

    def backlog(self):
        """Bob's pull after as many people have joined, each announced in a notice of their own."""
        self.bob.run("pull")
        with at_home(self.alice) as ws:
            for _ in range(NOTICES):
                key, name = new_key(), f"late{next(self.numbers)}"
                address = say(key, Kind.ADDRESS, name="laptop", carrier=self.relay.address)
                member = say(self.owner, Kind.MEMBER, key, team=self.team.id, name=name)
                telling.tell(ws, News([member, address]), [self.people["bob"][0].public])
                telling.flush(ws)
        seconds = gage(self.bob, "pull")
        assert name in {each["name"] for each in self.bob.json("team")["teams"][0]["members"]}
        return seconds


def everyday(company):
    alice, bob = company.alice, company.bob
    handoff = alice.hand(bob)
    alice.send(bob), bob.run("pull")
    return {
        "`inbox`": lambda: gage(bob, "inbox"),
        "`open`": lambda: gage(bob, "open", handoff),
        "`send` to one person": lambda: gage(alice, *SEND),
        "… the first to that person": company.first_send,
    }


def rows(work):
    with Relay(work / "relay", "--rate-per-min", 0) as relay:
        two, hundred, large = (Company(work, relay, size) for size in (2, 100, 300))
        few, many = everyday(two), everyday(hundred)
        for name, measure in many.items():
            times = in_turns(measure, few[name], rounds=21)
            yield within(f"{name}, in a team of 100", "the same in a team of two", *times, 1.2)

        def listed(*flags):
            shutil.rmtree(hundred.alice.repo / ".gage", ignore_errors=True), hundred.alice.run("policy", "init")
            return gage(hundred.alice, "policy", "add", *flags)

        times = in_turns(lambda: listed("@acme"), lambda: listed("--team", "acme"), rounds=3)
        yield within("`policy add @TEAM`, of 300 devices", "`policy add --team`", *times, 1.5)

        def on_defaults(measure):
            """Here everyone has one address. A restart gives each run the rate limit's whole allowance."""
            relay.stop()
            relay.extra_args = []
            relay.start()
            return measure()

        for name, measure, target in (
            ("joining: `join`, the inviter's `pull`, the newcomer's `pull`", Company.joining, SECONDS),
            ("`team remove`, until the relay holds it for every device", Company.removal, SECONDS),
            (f"a `pull` that brings {NOTICES} notices of new members", Company.backlog, None),
        ):
            measures = (functools.partial(measure, each) for each in (hundred, large))
            usual, larger = in_turns(*(functools.partial(on_defaults, each) for each in measures), rounds=3)
            goal = f"under {target} s" if target else "none"
            yield f"{name}, in a team of 100", "", ms(usual), goal, not target or usual < target
            yield within("… in a team of 300", "the same in a team of 100", larger, usual, 3)


if __name__ == "__main__":
    harness.main(rows)

"""What a newcomer reads: in its place, in plain words, and whole at 80 columns."""

import random

import pytest

from git_gage.cli import screen
from git_gage.cli.relay import _announce
from git_gage.cli.relay import relay as command
from git_gage.render import columns
from git_gage.render.text import Shown
from git_gage_relay.server import Listening
from git_gage_relay.settings import Settings
from tests.support.people import run_in_process
from tests.support.terminal import widest


@pytest.fixture
def watched(monkeypatch):
    monkeypatch.setattr(screen, "is_watched", lambda stream: True)
    monkeypatch.setenv("COLUMNS", "80")


@pytest.mark.parametrize("collecting", [("status",), ("send", "--to", "carol", "-s", "s", "-m", "m", "--yes")])
def test_a_notice_is_told_by_the_command_that_collects_it_and_only_json_repeats_it(world, collecting):
    alice, bob, carol = world.team("alice", "bob", "carol")
    bob.run("rotate", "--yes")
    assert "bob has a new key" in alice.run(*collecting).err
    assert "Notice" not in alice.run(*collecting).err + alice.run("pull").err
    assert "bob has a new key" in carol.run("status").err
    assert [each["type"] for each in carol.json("pull")["notices"]] == ["rotation"]


def test_log_sent_and_status_use_the_same_plain_words(alice, bob):
    draft = alice.json("send", "--to", "bob", "-s", "a draft", "-m", "m")["id"]
    assert f"git gage forget {draft[:16]}" in alice.run("status").out
    alice.run("push", draft, "--yes")
    for listing in ("log", "sent", "status"):
        assert "on its way" in (shown := alice.run(listing).out) and "carried" not in shown
    assert alice.json("sent")["bundles"][0]["deliveries"][0]["progress"] == "carried"


def test_the_first_device_is_named_by_its_person_and_never_unasked(world):
    alice, bob = world.person("alice", init=False), world.person("bob")
    assert alice.error("init", "--device", "a/b", code=2) == "bad_name" and not alice.home.exists()
    alice.run("init", "alice", "--device", "laptop")
    assert "called laptop" in alice.run("whoami").out and "rename" not in alice.run("devices").err
    assert "devices rename" in bob.run("devices").err and bob.json("devices")["devices"][0]["label"] == bob.me["label"]


def test_notes_wrap_between_words_at_a_terminal_and_not_in_a_pipe(world, request):
    alice = world.person("alice")
    piped = alice.run("join", "--remote", "origin", code=1).err
    request.getfixturevalue("watched")
    shown = alice.run("join", "--remote", "origin", code=1).err
    prose = "\n".join(line for line in shown.split("\n") if "file://" not in line)
    assert widest(prose) <= 80 < widest(piped) and shown.split() == piped.split()


def test_wrapping_breaks_nothing_that_is_copied():
    chance = random.Random(7)
    copied = ["`git gage join --remote origin`", "'a folder/with spaces'", "gage1" + "x" * 100]
    ends = ["run: cd my clone", "To drop it: git gage forget 0123456789abcdef --yes", "Run: pip install 'a b' -U"]
    for _ in range(200):
        words = chance.choices(["it's", "a", "colleague's", "handoff:", "git", *copied], k=chance.randrange(1, 30))
        said, width = f"So {' '.join(words)} and {(end := chance.choice(ends))}", chance.randrange(20, 100)
        shown = columns.prose(Shown(said), width)
        assert shown.replace("\n  ", " ") == said
        assert all(shown.count(each) == said.count(each) for each in (*copied, end.partition(": ")[2]))
        assert all(
            len(line) <= width or line.strip() in (*copied, end.partition(": ")[2]) for line in shown.split("\n")
        )


def test_the_relays_banner_and_its_mailboxes_fit(relayed, watched, capsys):
    *_, relay = relayed
    options = command.make_context("relay", ["--store", "relay"]).params
    _announce(Settings(**options), Listening((relay.address,), None, token := "t" * 32))
    *prose, join = capsys.readouterr().out.splitlines()
    assert widest("\n".join(prose)) <= 80 and join.strip() == f"git gage join {relay.address} --join-token {token}"
    listed = run_in_process(["relay", "mailboxes", "--store", str(relay.store)], relay.folder, {})
    assert "INVITED BY" in listed.out and widest(listed.out) <= 80


def test_the_words_of_a_fingerprint_stay_whole_and_so_does_a_key(alice, watched):
    shown, me = alice.run("whoami", env={"COLUMNS": "50"}).out, alice.me
    assert me["key"] in shown and me["words"] in " ".join(shown.split())
    assert all(len(line) <= 50 for line in shown.split("\n") if me["key"] not in line)

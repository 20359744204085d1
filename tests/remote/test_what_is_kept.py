"""What a home keeps of its remotes, and what it must not."""

from tests.support.people import Person
from tests.support.relay import MisbehavingRelay, answer


def test_a_password_in_a_url_is_neither_kept_nor_shown(world, monkeypatch):
    alice = world.person("alice")
    monkeypatch.setattr("git_gage.carriers.remote.carrier.Remote.check", lambda _: None)
    with MisbehavingRelay(answer(401, www_authenticate="Basic")) as host:
        ran = alice.run("join", "--remote", host.address.replace("//", "//me:hunter2-x@") + "/app.git", "--yes")
        shown = ran.text + alice.run("pull", code=3).text
    assert "neither used nor kept" in shown and "hunter2" not in shown
    assert not any(b"hunter2" in each.read_bytes() for each in alice.home.rglob("*") if each.is_file())
    assert host.seen and not any("Authorization" in each.headers for each in host.seen)


def test_a_restored_home_still_sends_through_its_send_only_remotes(shared, monkeypatch):
    monkeypatch.setattr("nacl.pwhash.argon2id.kdf", lambda size, *_, **__: bytes(size))  # It is slow on purpose.
    alice, bob = shared.pair
    bob.run("join", "--remote", "origin", "--leave")
    bob.run("export-identity", "backup", stdin="a long phrase")
    restored = Person("bob", shared.world.folder / "restored", bob.repo)
    restored.run("restore-identity", "backup", stdin="a long phrase")
    assert [restored.send(alice)] == [each["id"] for each in alice.json("pull")["received"]]

import hashlib

import pytest

from git_gage.core import secrets
from tests.sending.test_sending import PASSWORD, SEND, TOKEN, assert_nothing_stored

FILE = (*SEND, "--file", "config.txt")
OTHER = TOKEN[:4] + TOKEN[:3:-1]


@pytest.fixture
def marks(alice):
    alice.write("config.txt", f"DB_PASSWORD={PASSWORD}\n{TOKEN}\n")
    return [each["mark"] for each in findings(alice, *FILE)]


def findings(person, *command):
    return person.json(*command, code=1)["error"]["findings"]


def waiving(*marks):
    return [word for mark in marks for word in ("--allow-secret", mark)]


def test_the_refusal_lists_every_finding_and_its_hint_waives_each_alone(alice, marks):
    ran = alice.run(*FILE, code=1)
    assert "config.txt, line 1" in ran.err and "config.txt, line 2" in ran.err
    assert ran.err.endswith(f"add: {' '.join(waiving(*marks))}\n") and TOKEN[8:] not in ran.text
    assert [each["line"] for each in findings(alice, *FILE, *waiving(marks[0]))] == [2]
    assert_nothing_stored(alice)
    assert alice.json("waivers")["waivers"] == []


def test_no_finding_is_cut_however_many(alice):
    for number in range(60):
        alice.write(f"keys/{number}.txt", TOKEN)
    assert len(findings(alice, *SEND, "--file", "keys")) == 60
    assert alice.run(*SEND, "--file", "keys", code=1).err.count("line 1") == 60


def test_a_waiver_is_remembered_once_signed_shown_each_time_and_can_be_forgotten(alice, marks):
    alice.run(*FILE, *waiving(*marks), "--dry-run")
    assert len(findings(alice, *FILE)) == 2
    identifier = alice.json(*FILE, *waiving(*marks))["id"]
    for shown in (alice.run(*FILE).out, alice.run("push", identifier).out):
        lead = shown.partition("Items:")[0]
        assert all(mark in lead for mark in marks) and "GitHub" in lead and TOKEN[8:] not in shown
    assert sorted(each["mark"] for each in alice.json("waivers")["waivers"]) == sorted(marks)
    assert alice.error("waivers", "--forget", marks[0], "--forget", "unknown") == "unknown_waiver"
    alice.run("waivers", "--forget", marks[1])
    assert [each["line"] for each in findings(alice, *FILE)] == [2]
    alice.run("waivers", "--forget-all")
    assert len(findings(alice, *FILE)) == 2


def test_a_waiver_covers_one_value_at_one_path(alice, marks):
    alice.run(*FILE, *waiving(*marks))
    alice.write("config.txt", f"moved down\n{TOKEN}\n{OTHER}\n"), alice.write("copy.txt", TOKEN)
    found = findings(alice, *FILE, "--file", "copy.txt")
    assert [(each["place"], each["line"]) for each in found] == [("config.txt", 3), ("copy.txt", 1)]


def test_a_waived_name_does_not_cover_what_is_in_the_file_or_what_comes_later(alice):
    alice.write(".env", f"DEBUG=1\n{TOKEN}\n")
    by_name, inside = findings(alice, *SEND, "--file", ".env")
    assert findings(alice, *SEND, "--file", ".env", *waiving(by_name["mark"])) == [inside]
    alice.run(*SEND, "--file", ".env", *waiving(by_name["mark"], inside["mark"]))
    alice.write(".env", "DEBUG=2\n")
    assert alice.error(*SEND, "--file", ".env") == "secret"


def test_a_waived_private_key_does_not_cover_the_next_one_at_that_path(alice):
    def key(seed):
        body = "\n".join(hashlib.sha256(b"%d %d" % (line, seed * (line > 2))).hexdigest() for line in range(8))
        return "-----BEGIN RSA PRIVATE " + f"KEY-----\n{body}\n-----END RSA PRIVATE KEY-----\n"

    alice.write("config.txt", key(1))
    alice.run(*FILE, *waiving(findings(alice, *FILE)[0]["mark"]))
    alice.write("config.txt", key(2))
    assert alice.error(*FILE) == "secret"


def test_a_mark_differs_from_home_to_home_so_it_confirms_no_guess(bob, marks):
    bob.write("config.txt", f"DB_PASSWORD={PASSWORD}\n{TOKEN}\n")
    theirs = findings(bob, "send", "--to", "alice", "-s", "s", "--file", "config.txt")
    assert len(theirs) == 2 and not {each["mark"] for each in theirs} & set(marks)


def test_a_waiver_by_path_lists_each_finding_and_is_not_remembered(alice, marks):
    assert [each["line"] for each in alice.json(*FILE, *waiving("config.txt"))["waived"]] == [1, 2]
    assert alice.error(*FILE) == "secret"


def test_more_secrets_than_can_be_listed_cannot_hide_a_forbidden_string(alice):
    alice.write("config.txt", f"{TOKEN}\n" * (secrets.MAX_FINDINGS + 5) + "Bluebird")
    assert alice.json(*FILE, *waiving("config.txt"), "--dry-run")["waived"][-1]["rule"] == secrets.TOO_MANY
    alice.git("config", "gage.neverSend", "Bluebird")
    alice.run(*FILE, *waiving("config.txt"), code=1)


def test_a_waiver_holds_in_its_repositorys_worktrees_and_after_a_move_but_nowhere_else(world, alice, marks, tmp_path):
    alice.run(*FILE, *waiving(*marks)), alice.commit()
    alice.git("worktree", "add", "--quiet", tmp_path / "side"), alice.git("clone", "--quiet", ".", tmp_path / "clone")
    alice.run(*FILE, "--dry-run", cwd=tmp_path / "side")
    assert len(alice.json(*FILE, cwd=tmp_path / "clone", code=1)["error"]["findings"]) == 2
    assert {each["repository"] for each in alice.json("waivers")["waivers"]} == {str(alice.repo)}
    alice.repo.rename(tmp_path / "moved"), (tmp_path / "clone").rename(alice.repo)
    alice.run(*FILE, "--dry-run", cwd=tmp_path / "moved")
    assert alice.error(*FILE) == "secret"


def test_outside_a_repository_a_waiver_holds_in_its_folder(alice, marks, tmp_path):
    for folder in ("one", "two"):
        alice.write(tmp_path / folder / "config.txt", (alice.repo / "config.txt").read_text())
    alice.run(*FILE, *waiving(*marks), cwd=tmp_path / "one"), alice.run(*FILE, "--dry-run", cwd=tmp_path / "one")
    assert alice.error(*FILE, cwd=tmp_path / "two") == alice.error(*FILE) == "secret"

import pytest

from git_gage.core import policy, policy_text
from git_gage.core.errors import Unavailable
from git_gage.core.policy import State
from tests.sending.test_sending import SEND, assert_nothing_stored
from tests.support.people import git

WORD = "Project Bluebird"
TABLE = f'\n[never_send]\nstrings = ["{WORD}"]\npaths = ["customers/", "*.sql"]\n'
HEAD = f'version = 2\nrepository = "{"0" * 32}"\n'


def add_policy(person):
    person.write(policy.PATH, HEAD + TABLE)


def refused(person, *command, **options):
    ran = person.run(*command, "--json", code=1, **options)
    assert ran.json["error"]["code"] == "never_send" and "bluebird" not in ran.text.lower()
    assert "--allow-secret" not in ran.text
    return ran.json["error"]


@pytest.mark.parametrize("where", ["subject", "text", "file", "large file", "name", "an earlier step", "message"])
def test_a_forbidden_string_stops_the_send_wherever_it_is_and_no_waiver_passes_it(alice, where):
    alice.git("config", "gage.neverSend", "another"), alice.git("config", "--add", "gage.neverSend", WORD)
    said = {where: f"about {WORD.upper()}."}
    alice.write(said.get("name", "a.txt"), said.get("an earlier step", "fine"))
    commit = alice.commit(said.get("message", "fine"))
    alice.write("a.txt", said.get("file", "fine")), alice.write("big", "x\n" * 600_000 + said.get("large file", ""))
    fields = ("--subject", said.get("subject", "s"), "-m", said.get("text", "m"))
    waivers = [f"--allow-secret={each}" for each in ("a.txt", "big", "message.md", commit[:12])]
    refused(alice, "send", "--to", "bob", *fields, "--wip", *waivers)
    assert_nothing_stored(alice)


def test_a_forbidden_path_stops_the_send_by_whatever_way_it_comes(alice, tmp_path):
    add_policy(alice), alice.commit(), alice.git("push", "--quiet")
    alice.git("worktree", "add", "--quiet", tmp_path / "other"), alice.write("../other/customers/list.txt")
    refused(alice, *SEND, "--file", "../other/customers/list.txt")
    alice.write("app/Customers/list.txt"), alice.write("app/a.py"), alice.commit()
    refused(alice, *SEND, "--file", "app", "--allow-secret", "app/Customers/list.txt")
    alice.git("rm", "--quiet", "-r", "app/Customers"), alice.commit()
    hint = refused(alice, *SEND, "--wip")["hint"]
    assert alice.json(*SEND, "--wip", *hint.partition("add: ")[2].split())["changes"]["paths"] == ["app/a.py"]


def test_the_policy_itself_stays_since_it_holds_the_strings(alice):
    alice.write(policy.PATH, HEAD + TABLE.replace("Blue", "\\u0042lue")), alice.write("a.py")
    assert refused(alice, *SEND, "--wip")["hint"].endswith(f"--exclude {policy.PATH}")
    alice.run(*SEND, "--wip", "--exclude", policy.PATH)


def test_neither_an_edit_nor_an_older_branch_lifts_a_rule(alice):
    add_policy(alice), alice.commit()
    alice.write(policy.PATH, HEAD + "[never_send]\n")
    refused(alice, *SEND, "-m", WORD)
    alice.git("push", "--quiet"), alice.git("switch", "--quiet", "--force", "--detach", "HEAD~")
    refused(alice, *SEND, "-m", WORD)
    alice.git("remote", "set-head", "origin", "--delete")
    refused(alice, *SEND, "-m", WORD)


def test_rules_hold_for_forwards_earlier_drafts_and_outside_a_repository(alice, bob, tmp_path):
    identifier, draft = alice.hand(bob, text=WORD), alice.json(*SEND, "-m", WORD + "!")["id"]
    alice.write("dump.sql")
    with_file = alice.hand(bob, "--file", "dump.sql")
    git(tmp_path, "config", "--global", "gage.neverSend", WORD)
    git(tmp_path, "config", "--global", "gage.neverSendPath", "*.sql")
    for each in (identifier, with_file):
        refused(bob, "forward", each, "--to", "alice")
    refused(alice, "push", draft, "--yes")
    refused(alice, *SEND, "-m", WORD, cwd=tmp_path)


def test_a_string_is_found_in_any_case_and_normal_form(alice):
    alice.git("config", "gage.neverSend", "M\u00fcller AG")
    for spelling in ("M\u00dcLLER AG", "Mu\u0308ller AG"):
        refused(alice, *SEND, "-m", spelling)


def test_a_damaged_policy_stops_the_send(alice):
    alice.write(policy.PATH, HEAD + TABLE.replace("never_send", "never-send"))
    assert alice.error(*SEND, "-m", WORD, code=3) == "bad_policy"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (HEAD.replace("2", "1") + TABLE, "line 1: a policy with [never_send] must have version = 2"),
        (HEAD + TABLE.replace(f'["{WORD}"]', f'"{WORD}"'), "line 5: strings must be a list"),
        (HEAD + TABLE.replace('"*.sql"', '""'), "line 6: each of paths must be text"),
        (HEAD, "line 1: format version 2 is for a policy with [never_send]; write version = 1"),
        (HEAD + TABLE.replace("paths", "path"), "line 6: the only fields here are strings, paths"),
    ],
)
def test_a_mistake_in_the_table_is_named_with_its_line(text, said):
    with pytest.raises(Unavailable) as caught:
        policy.parse(text.encode())
    assert said in caught.value.message and WORD not in caught.value.message


def test_only_a_policy_with_the_table_leaves_version_1_and_edits_keep_the_table(alice):
    alice.run("policy", "init")
    first = (alice.repo / policy.PATH).read_text()
    assert "\nversion = 1\n" in first
    alice.write(policy.PATH, first.replace("version = 1", "version = 2") + TABLE), alice.run("policy", "add", "bob")
    edited = policy.parse(
        policy_text.with_state((alice.repo / policy.PATH).read_bytes(), alice.key.public, State.RETIRED)
    )
    assert len(edited.members) == 2 and edited.never_send == ((WORD,), ("customers/", "*.sql"))


@pytest.mark.parametrize("how", ["ignored", "moved", "moved in a commit", "added and moved in commits"])
def test_a_forbidden_file_does_not_go_under_another_path(alice, how):
    alice.git("config", "gage.neverSendPath", "customers/"), alice.write("customers/list", "names and addresses\n")
    if how == "ignored":
        alice.write(".git/info/exclude", "customers"), alice.write("copy", "names and addresses\n")
        refused(alice, *SEND, "--file", "copy")
    else:
        alice.commit(), "added" in how or alice.git("push", "--quiet")
        alice.git("mv", "customers/list", "copy"), "commit" in how and alice.commit()
    assert refused(alice, *SEND, "--wip", "--exclude", "customers")["hint"].endswith("--exclude copy")


def test_what_is_also_at_an_allowed_path_or_is_tiny_is_no_copy(alice):
    alice.git("config", "gage.neverSendPath", "customers/")
    alice.write("LICENSE", "the same licence\n"), alice.write("customers/LICENSE", "the same licence\n")
    alice.write("customers/a.json", "{}\n"), alice.commit(), alice.git("push", "--quiet")
    alice.write("new/LICENSE", "the same licence\n"), alice.write("new/a.json", "{}\n")
    assert alice.json(*SEND, "--wip", "--dry-run")["changes"]["paths"] == ["new/LICENSE", "new/a.json"]


def test_a_file_from_another_repository_is_held_to_that_ones_rules(alice, bob, tmp_path):
    add_policy(bob), bob.write("customers/list"), bob.write("notes/a", WORD)
    refused(alice, *SEND, "--file", bob.repo / "customers/list")
    refused(alice, *SEND, "--file", bob.repo / "notes", cwd=tmp_path)

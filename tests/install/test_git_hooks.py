"""What the three git hooks let through and what they stop."""

import subprocess

import pytest

ID = "ab" * 32


def attempt(person, *arguments):
    done = subprocess.run(["git", *arguments], cwd=person.repo, capture_output=True, text=True, input="")
    return done.returncode, done.stdout + done.stderr


@pytest.fixture
def hooked(bob, monkeypatch):
    monkeypatch.setenv("GIT_GAGE_HOME", str(bob.home))
    bob.run("setup", "git")
    return bob


def adopt_policy(person):
    person.run("policy", "init")
    person.run("policy", "add", "alice")
    person.commit("Trust alice")
    person.git("push")


def link(alice, bob):
    bob.git("switch", "--create", "work")
    bob.write("work.txt")
    bob.commit("Work")
    identifier = alice.hand(bob)
    bob.run("link", identifier, "--amend")
    return identifier


def test_a_trailer_needs_its_proof_in_the_commit_and_not_just_on_the_disk(dev):
    dev.run("setup", "git")
    message = f"Work\n\nGage-Context: {ID}"
    dev.write(f".gage/proofs/{ID}")
    code, said = attempt(dev, "commit", "--allow-empty", "-m", message)
    assert code and f"git gage link {ID[:16]}" in said
    dev.write("README.md", "changed\n")
    dev.git("add", "--all")
    assert attempt(dev, "commit", "-m", message, "--", "README.md")[0]
    assert attempt(dev, "commit", "-m", message)[0] == 0
    assert attempt(dev, "commit", "--allow-empty", "-m", message)[0] == 0


@pytest.mark.parametrize(
    ("draft", "comment", "code"),
    [
        (f"Work\r\n\r\ngage-context: {ID.upper()}\r\n", None, 1),
        (f"\ufeffGage-Context: {ID}", None, 1),
        (f"Work\n\nGage-Context: {ID[:16]}\n", None, 1),
        (f"Work\n# Gage-Context: {ID}\n", None, 0),
        (f"Work\n; Gage-Context: {ID}\n", ";", 0),
        (f"Work\n# Gage-Context: {ID}\n", ";", 1),
        (f"Work\n# {'-' * 24} >8 {'-' * 24}\n+Gage-Context: {ID}\n", None, 0),
        ("Explain the Gage-Context: line \udcff\n", None, 0),
    ],
)
def test_only_what_git_will_commit_of_a_message_counts(dev, draft, comment, code):
    if comment:
        dev.git("config", "core.commentChar", comment)
    dev.run("hook", "commit-msg", dev.write("draft", draft.encode(errors="surrogateescape")), code=code)


@pytest.mark.parametrize("how", [("--mirror",), ("refs/gage/*:refs/gage/*",), ("refs/gage/sent/*:refs/heads/x/*",)])
def test_a_push_that_carries_our_refs_is_stopped_until_the_remote_is_allowed(alice, hooked, how):
    hooked.send(alice), hooked.git("fetch", ".git/gage", "refs/gage/*:refs/gage/*")
    before = hooked.git("ls-remote", "origin")
    hooked.git("config", "gage.allowRemote", "backup")
    code, said = attempt(hooked, "push", "origin", *how)
    assert code and "git config --add gage.allowRemote origin" in said
    assert hooked.git("ls-remote", "origin") == before
    hooked.git("config", "--add", "gage.allowRemote", "origin")
    assert attempt(hooked, "push", "origin", *how)[0] == 0
    assert hooked.git("ls-remote", "origin") != before


def test_our_refs_can_be_deleted_from_a_remote_and_ordinary_pushes_are_silent(alice, hooked):
    ref = f"refs/gage/sent/{hooked.send(alice)}"
    hooked.git("fetch", ".git/gage", f"{ref}:{ref}")
    hooked.git("push", "--no-verify", "origin", ref)
    assert attempt(hooked, "push", "--quiet", "origin", f":{ref}") == (0, "")
    hooked.commit("Two words")
    hooked.git("tag", "v1")
    assert attempt(hooked, "push", "--quiet", "origin", "v1", "HEAD^{/Two words}:refs/heads/new") == (0, "")


def test_a_password_in_the_url_is_not_repeated(dev):
    url, line = "https://me:hunter2@example.invalid/x", f"refs/gage/x {'1' * 40} refs/gage/x {'0' * 40}\n"
    assert "hunter2" not in dev.run("hook", "pre-push", url, url, stdin=line, code=1).text


def test_a_linked_branch_is_verified_and_a_damaged_proof_stops_the_push(alice, hooked):
    adopt_policy(hooked)
    identifier = link(alice, hooked)
    code, said = attempt(hooked, "push", "origin", "work")
    assert code == 0 and identifier[:16] in said
    proof = hooked.repo / ".gage/proofs" / identifier
    proof.write_bytes(proof.read_bytes()[:-200])
    hooked.commit("No trailer here")
    code, said = attempt(hooked, "push", "origin", "work")
    assert code and "the push was stopped" in said


def test_the_policy_comes_from_the_default_branch_and_not_from_the_pushed_one(alice, hooked):
    hooked.run("policy", "init")
    hooked.commit("Trust only me")
    hooked.git("push")
    hooked.git("switch", "--create", "work")
    hooked.run("policy", "add", "alice")
    hooked.commit("Trust alice")
    hooked.git("push", "origin", "work")
    hooked.run("link", alice.hand(hooked), "--amend")
    code, said = attempt(hooked, "push", "--force", "origin", "work")
    assert code and "the push was stopped" in said


def test_a_repository_with_no_policy_at_the_base_is_never_blocked(hooked):
    hooked.write(f".gage/proofs/{ID}", "not a proof")
    hooked.commit(f"Work\n\nGage-Context: {ID}")
    assert attempt(hooked, "push", "--quiet") == (0, "")


def test_a_merge_says_how_many_bundles_wait_and_otherwise_nothing(alice, hooked):
    def merge():
        alice.commit()
        alice.git("push")
        return attempt(hooked, "pull", "--quiet", "--ff-only")

    assert merge() == (0, "")
    alice.send(hooked)
    hooked.run("pull")
    assert merge() == (0, "git-gage: 1 handoff waiting: 1 from alice. See `git gage inbox`.\n")


def test_through_pre_commit_a_clone_that_holds_our_refs_needs_our_own_hook(dev):
    """pre-commit passes on only the first ref of a push."""
    told = {"REMOTE_NAME": "origin", "LOCAL_BRANCH": "HEAD", "REMOTE_BRANCH": "refs/heads/main"}

    def push(code):
        env = {f"PRE_COMMIT_{name}": value for name, value in told.items()}
        return dev.run("hook", "pre-push", env=env, code=code, process=True).err

    push(0), dev.git("update-ref", "refs/gage/staging/fetched", "HEAD")
    assert "git gage setup git" in push(1)
    dev.git("config", "gage.allowRemote", "origin"), push(0), dev.git("config", "--unset", "gage.allowRemote")
    dev.run("setup", "git"), push(0)

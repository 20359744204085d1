"""`take --in`, with a program that records how it was started. tests/hosts starts the real ones."""

import json
import os
import sys

import pytest

from git_gage.cli import launch
from git_gage.store.repo.worktree import instructions
from tests.ci.support import adopt

WORDS = "the-senders-words"


@pytest.fixture
def take_in(bob, tmp_path):
    """Gives the run, and what the host saw, or None if it was not started."""
    folder, record = tmp_path / "bin", tmp_path / "started"
    folder.mkdir()
    variables = f"{{k: v for k, v in os.environ.items() if k in ('PWD', 'GIT_DIR') or '{WORDS}' in v}}"
    seen = f"{{'arguments': sys.argv[1:], 'folder': os.getcwd(), 'env': {variables}}}"
    for name in launch.HOSTS:
        (folder / name).write_text(
            f"#!{sys.executable}\nimport json, os, sys\njson.dump({seen}, open('{record}', 'w'))\nexit(7)"
        )
        (folder / name).chmod(0o755)

    def run(*flags, host="claude", code=7, env=()):
        record.unlink(missing_ok=True)
        env = {"PATH": f"{folder}:{os.environ['PATH']}", **dict(env)}
        ran = bob.run("take", "--in", host, *flags, code=code, env=env, process=True)
        return ran, json.loads(record.read_text()) if record.exists() else None

    return run


def test_each_host_starts_in_the_worktree_with_our_sentence_and_none_of_the_senders(alice, bob, take_in):
    alice.write(f"{WORDS}.py")
    identifier = alice.send(bob, "--wip", subject=WORDS, text=WORDS)
    for host, before in (
        ("claude", []),
        ("codex", []),
        ("gemini", ["-i"]),
        ("copilot", ["-i"]),
        ("opencode", ["--prompt"]),
    ):
        ran, seen = take_in(identifier, "--yes", "--json", host=host, env={"GIT_DIR": str(bob.repo / ".git")})
        assert seen["arguments"] == [*before, launch.sentence(identifier[:16])] and WORDS not in str(seen)
        assert seen["folder"] == ran.json["worktree"] == seen["env"]["PWD"] and "GIT_DIR" not in seen["env"]


def test_with_no_code_it_starts_here(alice, bob, take_in):
    alice.send(bob, text=WORDS)
    ran, seen = take_in("--yes")
    assert seen["folder"] == str(bob.repo) and WORDS not in ran.text


def test_without_a_yes_or_without_the_host_nothing_is_taken(alice, bob, take_in, tmp_path):
    identifier = alice.send(bob)
    ran, seen = take_in(code=1)
    assert seen is None and "--in claude --yes" in ran.err
    assert bob.error("take", "--in", "codex", "--yes", code=3, env={"PATH": str(tmp_path)}) == "no_such_host"
    assert bob.row(identifier)["state"] == "pending"


@pytest.mark.parametrize("path", ["AGENTS.md", "src/CLAUDE.md", ".mcp.json", "opencode.json", "AGENTS.override.md"])
def test_no_host_starts_on_the_senders_instructions(alice, bob, take_in, path):
    alice.write(path, "{}")
    alice.send(bob, "--wip")
    ran, seen = take_in("--yes", code=1)
    assert seen is None and f"  {path}\n" in ran.err and "was not started" in ran.err


@pytest.mark.parametrize(("branch", "starts"), [("main", True), ("hers", False)])
def test_instructions_on_a_pushed_branch_count_as_the_senders_unless_it_is_the_main_one(
    alice, bob, take_in, branch, starts
):
    alice.git("checkout", "--quiet", "-B", branch)
    alice.write("AGENTS.md")
    alice.commit()
    alice.git("push", "--quiet", "--set-upstream", "origin", branch)
    alice.write("new.py")
    alice.send(bob, "--wip")
    ran, seen = take_in("--yes", code=7 if starts else 1)
    assert bool(seen) == starts and ("AGENTS.md" in ran.err) != starts


def test_no_host_starts_while_conflicts_are_left(alice, bob, take_in):
    alice.write("README.md", "hers\n"), bob.write("README.md", "his\n")
    alice.send(bob, "--wip")
    assert take_in("--yes", "--here", code=1)[1] is None


def test_the_proof_that_take_stages_does_not_stop_the_host(alice, bob, take_in):
    adopt(bob, "alice")
    alice.git("pull", "--quiet")
    alice.write("new.py")
    alice.send(bob, "--wip")
    ran, seen = take_in("--yes", "--json")
    assert seen and ran.json["proof"]


def test_no_host_starts_on_a_file_that_my_own_instructions_import(alice, bob, take_in):
    alice.write("CLAUDE.md", "See @docs/rules.md.\n"), alice.write("docs/rules.md"), alice.commit(), alice.git("push")
    alice.write("docs/rules.md", "hers\n"), alice.write("docs/other.md"), alice.send(bob, "--wip")
    ran, seen = take_in("--yes", code=1)
    assert seen is None and "  docs/rules.md\n" in ran.err and "other.md" not in ran.err


@pytest.mark.parametrize(
    ("files", "drawn_in"),
    [
        ({"src/GEMINI.md": "(@../a.txt)", "a.txt": "@a.txt **@./my\\ notes.md#top**"}, "my notes.md"),
        ({"../CLAUDE.md": "@repo/Rules.md"}, "rules.md"),
        ({"AGENTS.md": "->one", "one": "->docs/two.txt"}, "one"),
        ({"AGENTS.md": "->docs/two.txt", "docs/two.txt": "@three.md"}, "docs/three.md"),
        ({".claude": "->config", "config/x": ""}, "config/skills/new.txt"),
        ({"CLAUDE.md": "@docs/rules.md", "docs": "->elsewhere"}, "docs"),
        ({".claude/settings.json": '{"command": "sh \\"$CLAUDE_PROJECT_DIR\\"/bin/start.sh"}'}, "bin/start.sh"),
        ({".gemini/settings.json": '{"context": {"fileName": "CONTEXT.md"}}', "CONTEXT.md": "@more"}, "more"),
        ({"opencode.json": '{"instructions": ["docs/**/*.md"], "permission": {"*": "ask"}}'}, "docs/new.md"),
    ],
)
def test_a_file_is_drawn_in_by_an_import_a_link_or_a_setting_and_not_by_a_mention(tmp_path, files, drawn_in):
    files = {"CLAUDE.local.md": "Edit src/main.py, under @src. Ask me@src/main.py.", "src/main.py": "", **files}
    for name, content in files.items():
        (path := tmp_path / "repo" / name).parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(content[2:]) if content.startswith("->") else path.write_text(content)
    present = [name for name in files if not name.startswith("..")]
    assert instructions.drawn_in(str(tmp_path / "repo"), present, ["src/main.py", drawn_in]) == {drawn_in}

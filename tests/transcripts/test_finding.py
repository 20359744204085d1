import os
import pty
import shutil
import subprocess

import pytest

from git_gage.core.secrets.zstd import ZstdFile
from git_gage.transcripts.hosts import claude as claude_code
from tests.mcp.hosts import Host
from tests.support.people import GAGE, git
from tests.transcripts.files import HOSTS, Claude, Codex, Copilot, Gemini, OpenCode, calling
from tests.transcripts.support import SEND, would_go

VARIABLES = {Claude: "CLAUDE_CODE_SESSION_ID", Codex: "CODEX_THREAD_ID", Copilot: "COPILOT_AGENT_SESSION_ID"}


@pytest.mark.parametrize("kind", HOSTS)
def test_in_a_terminal_it_is_the_latest_of_this_repository_and_never_another_projects(kind, alice):
    git(alice.repo, "init", "--quiet", "vendored")
    others = [
        kind(folder).ask("theirs") for folder in (f"{alice.repo}-two", alice.repo.parent, alice.repo / "vendored")
    ]
    for log in others:
        log.save()
    assert alice.error(*SEND, "--transcript") == "no_transcript"
    assert alice.error(*SEND, "--transcript", others[0].id) == "other_project"
    older = kind(alice.repo).ask("older")
    older.save(age=30), kind(alice.repo / "src").ask("latest").save(age=20), kind(alice.repo).ask("/clear").save(age=10)
    assert would_go(alice)["request"] == "latest"
    assert would_go(alice, older.id)["request"] == would_go(alice, f"`{older.id[:8]}`")["request"] == "older"


def test_a_folder_whose_dashed_name_is_the_same_is_another_project(alice):
    Claude(f"{alice.repo.parent}-{alice.repo.name}").ask("theirs").save()
    assert alice.error(*SEND, "--transcript") == "no_transcript"


def test_this_working_tree_comes_before_the_others_of_its_repository(alice, tmp_path):
    alice.git("worktree", "add", "--quiet", tmp_path / "side")
    Codex(tmp_path / "side").ask("on the side").save()
    assert would_go(alice)["request"] == "on the side"
    Claude(alice.repo).ask("here").save(age=100)
    assert would_go(alice)["request"] == "here" and would_go(alice, cwd=tmp_path / "side")["request"] == "on the side"


def test_a_sub_agents_conversation_is_never_the_latest(alice):
    log = Codex(alice.repo).ask("delegated").answer("done")
    log.records[0]["payload"]["source"] = {"subagent": "review"}
    log.save()
    assert alice.error(*SEND, "--transcript") == "no_transcript"


@pytest.mark.parametrize("kind", VARIABLES)
def test_inside_a_host_it_is_the_current_one_or_none(kind, alice, bob):
    current, elsewhere = kind(alice.repo).ask("current"), kind(bob.repo).ask("theirs")
    current.save(age=100), elsewhere.save(), kind(alice.repo).ask("private").save()
    assert would_go(alice, env={VARIABLES[kind]: current.id})["request"] == "current"
    assert alice.error(*SEND, "--transcript", env={VARIABLES[kind]: "unsaved"}) == "no_transcript"
    assert alice.error(*SEND, "--transcript", env={VARIABLES[kind]: elsewhere.id}) == "other_project"


@pytest.mark.parametrize(("kind", "variable"), [(Gemini, "GEMINI_CLI"), (OpenCode, "OPENCODE")])
def test_inside_a_host_that_names_none_it_is_that_hosts_only_one(kind, variable, alice):
    outer = Claude(alice.repo).ask("outer")
    kind(alice.repo).ask("current").save(age=100), Codex(alice.repo).ask("private").save(), outer.save(age=200)
    assert would_go(alice, env={variable: "1", VARIABLES[Claude]: outer.id})["request"] == "current"


def test_a_named_file_of_another_project_goes_with_a_warning(alice, file):
    Claude("/work/other").ask("hello").save(file)
    assert "It was held in /work/other, NOT in this repository." in alice.run(*SEND, "--transcript", file).out


@pytest.mark.parametrize(("keys", "chosen"), [(b"\n\n", "newer"), (b"2\n\n", "older")])
def test_a_terminal_offers_a_list_and_two_enters_deliver_nothing(alice, bob, keys, chosen):
    Claude(alice.repo).ask("newer\x1b[2J").save(), Codex(alice.repo).ask("older").save(age=10)
    ours, theirs = pty.openpty()
    os.write(ours, keys)
    done = subprocess.run(
        [*GAGE, *SEND, "--transcript"],
        cwd=alice.repo,
        env=os.environ | alice.env,
        stdin=theirs,
        stderr=theirs,
        stdout=-1,
    )
    os.close(theirs)
    shown = b""
    while b"Which conversation" not in shown:
        shown += os.read(ours, 1 << 16)
    os.close(ours)
    assert b"Claude Code" in shown and b"older" in shown and b"\x1b[2J" not in shown
    assert f'Transcript: "{chosen}'.encode() in done.stdout
    bob.run("pull")
    assert not bob.json("inbox")["bundles"]


def _question(agent, meta, **arguments):
    given = {"to": ["bob"], "subject": "s", "transcript": True} | arguments
    result = agent.do(agent.client.call_tool, "gage_send", given, meta=meta)
    return result.content[0].text if result.is_error else agent.question


def test_over_mcp_it_is_the_conversation_that_made_the_call(alice, file, monkeypatch):
    thread, cleared, claude = Codex(alice.repo).ask("in codex"), Claude(alice.repo), Claude(alice.repo).ask("in claude")
    call = claude.serial
    thread.save(age=30), cleared.ask("before /clear").save(age=20), claude.run("ls").save(age=10)
    Claude(alice.repo).ask("private").save()
    monkeypatch.setattr("git_gage.transcripts.hosts.claude._LOOKS", 1)
    with Host(alice) as agent:
        monkeypatch.setenv(VARIABLES[Claude], cleared.id)
        assert 'Conversation: "in codex", 1 turn' in _question(agent, {"threadId": thread.id})
        assert 'Conversation: "in claude"' in _question(agent, {"claudecode/toolUseId": call}, transcript="true")
        assert "(no_transcript)" in _question(agent, {"claudecode/toolUseId": "unsaved"})
        assert 'Conversation: "in codex"' in _question(agent, None, transcript=thread.id, since=1)
        assert "(outside_repository)" in _question(agent, None, transcript=str(thread.save(file)))
        assert "Conversation" not in _question(agent, None, transcript="false", text="hello")


@pytest.mark.parametrize(("kind", "variable"), [(Gemini, "GEMINI_CLI"), (OpenCode, "OPENCODE")])
def test_inside_a_host_that_names_none_it_is_the_one_that_is_sending_or_none(kind, variable, alice, bob):
    inside, private = {variable: "1"}, calling(kind(alice.repo).ask("private"), "make test")
    private.save(), kind(alice.repo).ask("sent before").run("git gage send --transcript").save(age=10)
    error = alice.json(*SEND, "--transcript", env=inside, code=1)["error"]
    assert error["code"] == "no_transcript" and private.id[:8] in error["hint"]
    calling(kind(alice.repo).ask("current")).save(age=100)
    assert would_go(alice, env=inside)["request"] == "current"
    kind(bob.repo).ask("private").save()
    assert alice.error(*SEND, "--transcript", env=inside, cwd=bob.repo) == "other_project"
    calling(kind(alice.repo).ask("at the same time")).save(age=50)
    assert alice.error(*SEND, "--transcript", env=inside) == "no_transcript"


def _compressed(path, cut=None):
    packed = path.with_name(f"{path.name}.zst")
    with ZstdFile(packed, "w") as file:
        file.write(path.read_bytes())
    packed.write_bytes(packed.read_bytes()[:cut]), shutil.copystat(path, packed), path.unlink()
    return packed


def test_a_compressed_codex_conversation_is_read_and_can_hold_a_forks_past(alice):
    Codex(alice.repo).ask("older").save(age=100)
    cold = Codex(alice.repo).ask("cold").answer("kept")
    end, packed = len(cold.text()), _compressed(cold.ask("rewound").save(age=50))
    assert {would_go(alice, *named)["request"] for named in ([], [cold.id], [packed])} == {"cold"}
    fork = Codex(alice.repo).ask("forked")
    fork.records[0]["payload"]["history_base"] = {"thread_id": cold.id, "end_byte_offset": end}
    fork.save()
    assert would_go(alice)["words"].split() == ["cold", "kept", "forked"]


def test_a_damaged_compressed_conversation_is_not_passed_over_for_an_older_one(alice):
    Codex(alice.repo).ask("older").save(age=100), _compressed(Codex(alice.repo).ask("cold").save(age=50), cut=40)
    assert "damaged" in alice.run(*SEND, "--transcript", code=1).err
    Claude(alice.repo).ask("newer").save()
    assert would_go(alice)["request"] == "newer"


def test_claude_codes_note_that_a_call_started_does_not_stand_for_the_messages_before_it(alice, monkeypatch):
    log = Claude(alice.repo).ask("earlier")
    written, call = list(log.records), log.ask("the latest").serial
    whole, log.records = log.run("ls").records, [*written, {"type": "call-started", "toolUseId": call}]
    file = log.save()
    log.records = whole
    monkeypatch.setattr(claude_code.time, "sleep", lambda _: log.save())
    assert claude_code.calling(call) == log.id and "the latest" in file.read_text()

"""Conversations, written as each host writes them."""

import json
import os
import re
import sqlite3
import uuid
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

START = 1_800_000_000


class Log:
    """Every host's writer has `ask`, `answer`, `think`, `run`, `plan` and `summary`. Each record takes a minute."""

    def __init__(self, folder, identifier=None):
        self.folder, self.id = str(folder), identifier or str(uuid.uuid4())
        self.records, self.now = [], START
        self.begin()

    def begin(self):
        pass

    def tick(self):
        self.now += 60
        return datetime.fromtimestamp(self.now, UTC).isoformat().replace("+00:00", ".000Z")

    @property
    def serial(self):
        return f"{self.id}-{len(self.records)}"

    def text(self):
        return "".join(json.dumps(record) + "\n" for record in self.records)

    def save(self, path=None, *, age=0):
        """Where its host would, unless given a path."""
        path = Path(path or Path.home() / self.place)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(self.text())
        os.utime(path, (START - age, START - age))
        return path


class Claude(Log):
    parent = None

    @property
    def place(self):
        return f".claude/projects/{re.sub('[^A-Za-z0-9]', '-', self.folder)}/{self.id}.jsonl"

    def add(self, kind, **fields):
        record = {"parentUuid": self.parent, "isSidechain": False, "userType": "external", "cwd": self.folder}
        record |= {"sessionId": self.id, "version": "2.1.0", "gitBranch": "main", "type": kind, "uuid": self.serial}
        self.records.append(record | {"timestamp": self.tick()} | fields)
        self.parent = record["uuid"]
        return self

    def ask(self, content, **fields):
        return self.add("user", message={"role": "user", "content": content}, **fields)

    def says(self, block, **fields):
        usage = {"input_tokens": 3, "cache_read_input_tokens": 12610, "output_tokens": 3, "service_tier": "standard"}
        message = {"model": "a-model", "id": self.serial, "role": "assistant", "content": [block], "usage": usage}
        return self.add("assistant", message=message, **fields)

    def answer(self, text, **fields):
        return self.says({"type": "text", "text": text}, **fields)

    def think(self, text):
        return self.says({"type": "thinking", "thinking": text, "signature": "c2ln"})

    def tool(self, name, given, output="", failed=False, result=None):
        identifier = self.serial
        self.says({"type": "tool_use", "id": identifier, "name": name, "input": given})
        block = {"tool_use_id": identifier, "type": "tool_result", "content": output, "is_error": failed}
        return self.ask([block], toolUseResult=result or {"stdout": output})

    def run(self, command, output="", failed=False):
        return self.tool("Bash", {"command": command, "description": "Run it"}, output, failed)

    def plan(self, **tasks):
        return self.tool("TodoWrite", {"todos": [{"content": text, "status": s} for text, s in tasks.items()]})

    def summary(self, text):
        self.add("system", subtype="compact_boundary", parentUuid=None, logicalParentUuid=self.parent)
        return self.ask(text, isCompactSummary=True)

    def queue(self, operation, content=None):
        self.records.append({"type": "queue-operation", "operation": operation, "content": content})
        return self


class Codex(Log):
    @property
    def place(self):
        return f".codex/sessions/2027/01/15/rollout-2027-01-15T08-00-00-{self.id}.jsonl"

    def begin(self):
        self.add("session_meta", id=self.id, cwd=self.folder, cli_version="0.177.4", source="cli")
        self.message("developer", "STAYS: the system prompt")
        self.message("user", "# AGENTS.md instructions for it\n\nSTAYS")
        self.message("user", "<environment_context>\n<cwd>STAYS</cwd>\n</environment_context>")

    def add(self, kind, **payload):
        self.records.append({"timestamp": self.tick(), "type": kind, "payload": payload})
        return self

    def message(self, role, text):
        return self.add("response_item", type="message", role=role, content=[{"type": "input_text", "text": text}])

    def completed(self, **item):
        return self.add("event_msg", type="item_completed", item=item)

    def ask(self, text):
        return self.message("user", text).completed(type="UserMessage", content=[{"type": "text", "text": text}])

    def answer(self, text):
        return self.completed(type="AgentMessage", content=[{"type": "Text", "text": text}]).message("assistant", text)

    def think(self, text):
        return self.add("response_item", type="reasoning", summary=[{"type": "summary_text", "text": text}])

    def tool(self, name, given, output=""):
        identifier = self.serial
        self.add("response_item", type="function_call", name=name, arguments=json.dumps(given), call_id=identifier)
        usage = dict.fromkeys(("input_tokens", "cached_input_tokens", "output_tokens", "total_tokens"), 1000)
        self.add("token_usage_record", session_id=self.id, turn_token_usage=usage, thread_token_usage=usage)
        if "cmd" in given:
            command = ["/bin/bash", "-lc", given["cmd"]]
            self.completed(type="CommandExecution", id=identifier, command=command, aggregated_output=output)
        self.add("response_item", type="function_call_output", call_id=identifier, output=output)
        return self.add("event_msg", type="token_count", info={"total_token_usage": usage, "last_token_usage": usage})

    def run(self, command, output="", failed=False):
        return self.tool("exec_command", {"cmd": command}, f"Process exited with code {int(failed)}\nOutput:\n{output}")

    def plan(self, **tasks):
        return self.tool("update_plan", {"plan": [{"step": text, "status": state} for text, state in tasks.items()]})

    def summary(self, text):
        return self.answer(text).add("compacted", message=text, replacement_history=[])


class OlderCodex(Codex):
    def ask(self, text):
        return self.message("user", text).add("event_msg", type="user_message", message=text)

    def answer(self, text):
        return self.add("event_msg", type="agent_message", message=text).message("assistant", text)


class Gemini(Log):
    @property
    def place(self):
        project = Path.home() / ".gemini/tmp" / Path(self.folder).name
        project.mkdir(parents=True, exist_ok=True)
        (project / ".project_root").write_text(self.folder)
        return project / f"chats/session-2027-01-15T08-00-{self.id[:8]}.jsonl"

    def begin(self):
        self.records.append({"sessionId": self.id, "projectHash": "0" * 64, "kind": "main"})
        self.ask("<session_context>\nSTAYS\n</session_context>")

    def add(self, kind, content, **fields):
        self.records.append({"id": self.serial, "timestamp": self.tick(), "type": kind, "content": content} | fields)
        return self

    def ask(self, *texts):
        return self.add("user", [{"text": text} for text in texts])

    def answer(self, text):
        return self.add("gemini", text)

    def think(self, text):
        return self.add("gemini", "", thoughts=[{"description": text}])

    def tool(self, name, given, output=""):
        call = {"id": self.serial, "name": name, "args": given, "status": "scheduled"}
        result = [{"functionResponse": {"name": name, "response": {"output": output}}}]
        self.add("gemini", "", toolCalls=[call])
        self.records.append(self.records[-1] | {"toolCalls": [call | {"status": "success", "result": result}]})
        return self.add("user", result)

    def run(self, command, output="", failed=False):
        return self.tool("run_shell_command", {"command": command}, f"Output: {output}" + "\nExit Code: 1" * failed)

    def plan(self, **tasks):
        return self.tool("write_todos", {"todos": [{"description": text, "status": s} for text, s in tasks.items()]})

    def summary(self, text):
        self.ask(text).answer("Got it. Thanks for the additional context!")
        self.records.append({"$patch": {"removeIds": []}})
        return self


class Copilot(Log):
    tasks = ()

    @property
    def place(self):
        return f".copilot/session-state/{self.id}/events.jsonl"

    def begin(self):
        self.add("session.start", context={"cwd": self.folder}).add("system.message", content="STAYS")

    def add(self, kind, **data):
        self.records.append({"type": kind, "data": data, "id": self.serial, "timestamp": self.tick()})
        return self

    def ask(self, text, **data):
        return self.add("user.message", content=text, transformedContent=f"STAYS {text}", **data)

    def answer(self, text):
        return self.add("assistant.message", content=text)

    def think(self, text):
        return self.add("assistant.message", content="", reasoningText=text)

    def tool(self, name, given, output="", **data):
        call = {"toolCallId": self.serial, "arguments": given}
        self.add("assistant.message", content="", toolRequests=[call | {"name": name}])
        self.add("tool.execution_start", toolName=name, **call)
        return self.add("tool.execution_complete", **call, success=True, result={"content": output}, **data)

    def run(self, command, output="", failed=False):
        return self.tool("bash", {"command": command}, output, shellExecution={"exitCode": int(failed)})

    def plan(self, **tasks):
        self.tasks = [(text, state.replace("completed", "done")) for text, state in tasks.items()]
        return self.tool("sql", {})

    def summary(self, text):
        return self.add("session.compaction_complete", summaryContent=text)

    def save(self, path=None, *, age=0):
        path = super().save(path, age=age)
        (path.parent / "workspace.yaml").touch()
        with closing(sqlite3.connect(path.parent / "session.db")) as db, db:
            db.execute("CREATE TABLE IF NOT EXISTS todos (title, status)")
            db.executemany("INSERT INTO todos VALUES (?, ?)", self.tasks)
        return path


class OpenCode(Log):
    undone = None

    def add(self, role, *parts, **info):
        self.tick()
        info |= {"id": self.serial, "role": role, "time": {"created": self.now * 1000}}
        self.records.append({"info": info, "parts": parts})
        return self

    def ask(self, text):
        return self.add("user", {"type": "text", "text": text}, {"type": "text", "text": "STAYS", "synthetic": True})

    def answer(self, text, **info):
        return self.add("assistant", {"type": "step-start"}, {"type": "text", "text": text}, **info)

    def think(self, text):
        return self.add("assistant", {"type": "reasoning", "text": text})

    def tool(self, name, given, output="", **more):
        state = {"status": "completed", "input": given, "output": output, "metadata": more}
        return self.add("assistant", {"type": "tool", "tool": name, "callID": self.serial, "state": state})

    def run(self, command, output="", failed=False):
        return self.tool("bash", {"command": command}, output, exit=int(failed))

    def plan(self, **tasks):
        return self.tool("todowrite", {"todos": [{"content": text, "status": s} for text, s in tasks.items()]})

    def summary(self, text):
        return self.add("user", {"type": "compaction"}).answer(text, summary=True)

    def text(self):
        """As `opencode export` prints it."""
        return json.dumps({"info": {"id": self.id, "directory": self.folder}, "messages": self.records}, indent=2)

    def save(self, path=None, *, age=0):
        if path:
            return super().save(path)
        path = Path.home() / ".local/share/opencode/opencode.db"
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path)) as db, db:
            db.execute("CREATE TABLE IF NOT EXISTS session (id, parent_id, directory, time_updated, revert)")
            db.execute("CREATE TABLE IF NOT EXISTS message (id, session_id, time_created, data)")
            db.execute("CREATE TABLE IF NOT EXISTS part (id INTEGER PRIMARY KEY, message_id, data)")
            about = self.id, self.folder, (START - age) * 1000, self.undone and json.dumps({"messageID": self.undone})
            db.execute("INSERT INTO session VALUES (?, NULL, ?, ?, ?)", about)
            for info, parts in (record.values() for record in self.records):
                row = info["id"], self.id, info["time"]["created"], json.dumps(info)
                db.execute("INSERT INTO message VALUES (?, ?, ?, ?)", row)
                db.executemany("INSERT INTO part VALUES (NULL, ?, ?)", ((row[0], json.dumps(p)) for p in parts))
        return path


class Atif(Log):
    def begin(self):
        self.add("system", "STAYS: the system prompt")

    def add(self, source, message, **fields):
        step = {"step_id": len(self.records) + 1, "timestamp": self.tick(), "source": source, "message": message}
        self.records.append(step | fields)
        return self

    def ask(self, text):
        return self.add("user", [{"type": "text", "text": text}, {"type": "image", "source": {"path": "STAYS"}}])

    def answer(self, text):
        return self.add("agent", text)

    def think(self, text):
        return self.add("agent", "", reasoning_content=text)

    def tool(self, name, given, output="", failed=False):
        results = [{"source_call_id": "1", "content": output, "extra": {"is_error": failed}}]
        call = {"tool_call_id": "1", "function_name": name, "arguments": given}
        return self.add("agent", "", tool_calls=[call], observation={"results": results})

    def run(self, command, output="", failed=False):
        return self.tool("bash", {"command": command}, output, failed)

    def plan(self, **tasks):
        return self.tool("TodoWrite", {"todos": [{"content": text, "status": s} for text, s in tasks.items()]})

    def summary(self, text):
        mark = {"context_management": {"type": "compaction"}}
        return self.add("system", "Compacted", extra=mark, observation={"results": [{"content": text}]})

    def text(self):
        agent = {"name": "another-tool", "version": "1", "extra": {"cwd": self.folder, "key": "STAYS"}}
        return json.dumps({"schema_version": "ATIF-v1.7", "agent": agent, "steps": self.records}, indent=1)


HOSTS = (Claude, Codex, Gemini, Copilot, OpenCode)
FORMATS = (*HOSTS, OlderCodex, Atif)


def ordinary(kind, folder):
    """All that should stay behind holds the word STAYS."""
    log = kind(folder).ask('Fix the "retry" loop\n\n  in café.py 🙂').think("STAYS").answer("I will look.")
    log.run("pytest -x", "STAYS", failed=True).run("ls", "STAYS").plan(read="completed", fix="in_progress")
    return log.answer("It fails.").summary("So far: it fails.").ask("go on").answer("Done.").ask("go on")


def calling(log, command="git gage send --to bob --transcript"):
    """As the host has it on disk while that command runs."""
    log.run(command)
    if isinstance(log, Gemini):
        del log.records[-2:]
    else:
        log.records[-1]["parts"][0]["state"]["status"] = "running"
    return log

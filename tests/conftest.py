import os
import signal
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from git_gage.cli import screen
from tests.support import seeds
from tests.support.people import World
from tests.support.relay import Relay
from tests.support.watching import Watch

# A shell starts a background job with Ctrl-C ignored, and the commands that we start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def git_config(tmp_path_factory):
    """Spares each new repository a dozen sample hooks, and each commit or push a git that finds nothing to tidy."""
    template = tmp_path_factory.mktemp("template")
    for name in ("hooks/pre-push.sample", "info/exclude"):
        (template / name).parent.mkdir()
        (template / name).touch()
    return (
        "[user]\nname = Test User\nemail = test@example.invalid\n"
        f"[init]\ntemplateDir = {template}\n[maintenance]\nauto = false\n[receive]\nautoGc = false\n"
    )


@pytest.fixture(scope="session")
def users(tmp_path_factory):
    """`mktemp` lists its whole folder each time, so thousands of homes go into another."""
    return tmp_path_factory.mktemp("users")


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, users, git_config, monkeypatch):
    """No test sees the real home, the user's git configuration, or a repository above its own folder."""
    home = Path(tempfile.mkdtemp(dir=users))
    (home / ".gitconfig").write_text(git_config)
    for name in list(os.environ):
        if name.startswith(("GIT_", "XDG_", "GITHUB_")) or name in (
            *("NO_COLOR", "COLUMNS", "PAGER", "LESS", "LV", *screen.AGENT_SHELLS),
            "SSH_AUTH_SOCK",
            "PYTHONDONTWRITEBYTECODE",
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("BROWSER", "false")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path_factory.getbasetemp()))
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"])
    seeds.use(monkeypatch)
    return home


@pytest.fixture
def later(monkeypatch):
    """Move this process's clock on by some seconds."""
    return lambda seconds: monkeypatch.setattr(time, "time", lambda real=time.time: real() + seconds)


@pytest.fixture
def world(tmp_path):
    return World(tmp_path)


@pytest.fixture
def pair(world):
    return world.team("alice", "bob")


@pytest.fixture
def alice(pair):
    return pair[0]


@pytest.fixture
def bob(pair):
    return pair[1]


@pytest.fixture
def relayed(world, tmp_path):
    """Alice and bob, who reach each other only through a real relay."""
    alice, bob = world.person("alice"), world.person("bob")
    with Relay(tmp_path / "relay") as relay:
        for one, other in ((alice, bob), (bob, alice)):
            one.knows(other, route=False)
            one.run("join", relay.address)
        yield alice, bob, relay


@pytest.fixture
def watch():
    with ExitStack() as stack:

        def start(*arguments):
            started = Watch(*arguments)
            stack.callback(started.close)
            return started

        yield start

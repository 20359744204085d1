"""People with a home and a clone each, who run the real command against real git."""

import json
import os
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path

GAGE = [sys.executable, "-P", "-m", "git_gage"]


def git(cwd, *arguments, check=True, env=None, input=None):
    done = subprocess.run(["git", *map(str, arguments)], cwd=cwd, capture_output=True, env=env, input=input)
    assert not (check and done.returncode), (done.stdout + done.stderr).decode(errors="replace")
    return os.fsdecode(done.stdout).removesuffix("\n")


class Ran:
    def __init__(self, code, out, err):
        self.code, self.out, self.err = code, out, err

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def text(self):
        return self.out + self.err


def run_in_process(arguments, cwd, env, stdin=b""):
    """The whole command line but for starting Python, which would be most of a test's time."""
    import tempfile

    import pytest

    from git_gage.cli.main import run

    with (
        tempfile.TemporaryFile("w+", encoding="utf-8") as source,
        tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as out,
        tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as err,
    ):
        source.buffer.write(stdin)
        source.seek(0)
        with (
            chdir(cwd),
            pytest.MonkeyPatch.context() as patch,
            redirect_stdout(out),
            redirect_stderr(err),
        ):
            patch.setattr(sys, "stdin", source)
            for name, value in env.items():
                patch.setenv(name, value)
            code = run(arguments)
        out.seek(0)
        err.seek(0)
        return Ran(code, out.read(), err.read())


class Person:
    def __init__(self, name, home, repo):
        self.name, self.home, self.repo = name, Path(home), Path(repo)
        self._sent = 0

    @property
    def env(self):
        return {"GIT_GAGE_HOME": str(self.home)}

    def run(self, *arguments, code=0, stdin=b"", cwd=None, env=None, process=False):
        """Run `git gage ...`, and check its exit code unless `code` is None. `process` starts a real one."""
        arguments, cwd, env = list(map(str, arguments)), cwd or self.repo, self.env | (env or {})
        stdin = stdin.encode() if isinstance(stdin, str) else stdin
        if process or arguments[:1] == ["git"]:
            done = subprocess.run([*GAGE, *arguments], cwd=cwd, env=os.environ | env, input=stdin, capture_output=True)
            ran = Ran(done.returncode, done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace"))
        else:
            ran = run_in_process(arguments, cwd, env, stdin)
        assert "Traceback" not in ran.err and "error: unexpected" not in ran.err, ran.err
        assert code in (None, ran.code), f"exit {ran.code}, not {code}:\n{ran.text}"
        return ran

    def json(self, *arguments, **options):
        return self.run(*arguments, "--json", **options).json

    def error(self, *arguments, code=1, **options):
        """The error code of a command that must fail."""
        return self.json(*arguments, code=code, **options)["error"]["code"]

    def git(self, *arguments, **options):
        return git(self.repo, *arguments, **options)

    @property
    def store(self):
        """The folder of the store in this person's clone."""
        return Path(self.git("rev-parse", "--path-format=absolute", "--git-common-dir")) / "gage"

    def in_store(self, *arguments, **options):
        return git(self.store, *arguments, **options)

    def refs(self, kind=""):
        """The names in the store under refs/gage/KIND."""
        return (
            self.in_store("for-each-ref", "--format=%(refname)", f"refs/gage/{kind}").split()
            if self.store.exists()
            else []
        )

    def write(self, path, content="content\n"):
        file = self.repo / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def commit(self, message="a commit"):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    @property
    def me(self):
        return self.json("whoami")

    @property
    def key(self):
        """The secret key, for tests that forge what the command line would never sign."""
        from git_gage.store.home import identity

        return identity.load(str(self.home / "identity")).key

    def knows(self, other, *, confirmed=True, name=None, route=True):
        """Add `other`, and as a rule confirm their key and deliver straight to their home."""
        name, card = name or other.name, other.me
        self.run("add", name, card["key"])
        if confirmed:
            self.run("confirm", name, card["words"])
        if route:
            self.run("route", name, other.home)

    def send(self, to, *flags, subject="a subject", text="a message"):
        """Send and deliver, and give the id."""
        words = ("--text", text) if text else ()
        return self.json("send", "--to", to.name, "--subject", subject, *words, *flags, "--yes")["id"]

    def envelope(self, to, *flags, subject="a subject", text="a message"):
        """Send to a file, and give the id and the file."""
        self._sent += 1
        file = self.home.parent / f"{self.name}-{self._sent}.gage"
        return self.send(to, *flags, "--out", file, subject=subject, text=text), file

    def hand(self, to, *flags, **fields):
        """Send, and have `to` pull and accept. Gives the id."""
        identifier = self.send(to, *flags, **fields)
        to.run("pull")
        to.run("accept", identifier)
        return identifier

    def row(self, identifier):
        return next(row for row in self.json("inbox", "--all")["bundles"] if row["id"] == identifier)


class World:
    """One upstream repository, and whoever has cloned it."""

    def __init__(self, folder, *init_flags):
        self.folder = Path(folder)
        self.origin = self.folder / "origin.git"
        seed = self.folder / "seed"
        seed.mkdir(parents=True)
        git(seed, "init", "--quiet", "--initial-branch=main", *init_flags)
        (seed / "README.md").write_text(f"The project in {self.folder.name}.\n")
        git(seed, "add", "--all")
        git(seed, "commit", "--quiet", "--message", "Start")
        git(self.folder, "clone", "--quiet", "--bare", seed, self.origin)

    def person(self, name, *, handle=None, init=True):
        person = Person(name, self.folder / f"{name}-home", self.folder / name)
        git(self.folder, "clone", "--quiet", self.origin, person.repo)
        if init:
            person.run("init", handle or name)
        return person

    def team(self, *names):
        """People who have all confirmed each other."""
        people = [self.person(name) for name in names]
        for one in people:
            for other in people:
                if other is not one:
                    one.knows(other)
        return people

"""How this user reaches a remote: the URL, and the settings of theirs that git needs to sign in there."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote

from git_gage.core import git_address
from git_gage.core.git_address import Place
from git_gage.core.lazy import lazy
from git_gage.store.home.remotes import Way
from git_gage.store.repo.checkout import remote_names
from git_gage.store.repo.git import Git

REMOTE = "gage"  # its name in a scratch repository

# Nothing else is passed on, so no hook runs, and no setting changes what is pushed or fetched.
_SIGNING_IN = r"(credential|http|url|ssh|protocol)\.|core\.(sshcommand|askpass|gitproxy)$"
_OF_A_REMOTE = ("proxy", "proxyauthmethod", "uploadpack", "receivepack")
_WANTED = rf"^({_SIGNING_IN}|remote\.|safe\.directory$|extensions\.objectformat$)"


class Setting(NamedTuple):
    scope: str
    name: str
    value: str


class Access(NamedTuple):
    url: str  # with no credential
    settings: list[tuple[str, str]]
    safe_folders: list[str]  # safe.directory, which a remote on this machine reads only from a file
    cwd: str | None  # Paths in a clone's settings start at its top.
    object_format: str  # a guess

    def hidden(self, said: str) -> str:
        """git's words, with no credential of ours in them."""
        for name, value in self.settings:
            secrets = re.findall(r"https?://([^/\s]+)@", f"{name} {value}")
            secrets = [part for each in secrets for part in (*each.split(":"), *unquote(each).split(":"))]
            for secret in value.split()[-1:] if name.endswith(".extraheader") else secrets:
                said = said.replace(secret, "***") if len(secret) > 5 else said
        return re.sub(r"(https?://)[^/\s]+@", r"\1", said)


class Clone:
    """The settings that git would use in a clone, or with no `git_dir` outside any."""

    def __init__(self, git_dir: str) -> None:
        self.git_dir = git_dir
        self.top = os.path.dirname(git_dir) if os.path.basename(git_dir) == ".git" else git_dir or None

    @lazy
    def settings(self) -> list[Setting]:
        asked = ("config", "-z", "--show-scope", "--get-regexp", _WANTED)
        fields = Git(self.git_dir or os.devnull).text(*asked, allow=(1,)).split("\0")
        entries = zip(fields[::2], (each.partition("\n") for each in fields[1::2]), strict=False)
        return [Setting(scope, name, value if newline else "true") for scope, (name, newline, value) in entries]

    def first(self, name: str) -> str:
        return next((each.value for each in self.settings if each.name == name), "")

    @lazy
    def remotes(self) -> dict[str, str]:
        """Each remote's name, and its URL as others may be told it."""
        names = remote_names(each.name for each in self.settings)
        return {name: self.public(self.first(f"remote.{name}.url"), self.top) for name in names}

    def expanded(self, url: str) -> str:
        """As `url.<base>.insteadOf` has it: the longest match wins."""
        rules = [each for each in self.settings if re.fullmatch(r"url\..*\.insteadof", each.name)]
        rule = max((each for each in rules if url.startswith(each.value)), key=lambda r: len(r.value), default=None)
        return rule.name[4 : -len(".insteadof")] + url.removeprefix(rule.value) if rule else url

    def public(self, url: str, start: str | None) -> str:
        url = git_address.without_credentials(self.expanded(url))
        if url.startswith("file://"):
            url = local_path(url)
        elif re.match(r"[^/]*:", url):
            return quote(url, safe=":/@[]%+=,?#", errors="surrogateescape") if "://" in url else url
        return "file://" + quote(os.fsencode(os.path.realpath(os.path.join(start or "", os.path.expanduser(url)))))

    def matching(self, url: str, fits: Callable[[Place, Place], bool]) -> str | None:
        wanted, own = git_address.place(url), self.remotes
        names = [name for name in own if wanted and (each := git_address.place(own[name])) and fits(each, wanted)]
        return min(names, key=lambda name: own[name] != url, default=None)


def local_path(url: str) -> str:
    return unquote(url.removeprefix("file://"), errors="surrogateescape")


def find(way: Way, current: Callable[[], str], *, sandboxed: bool) -> Access:
    """By a remote of the clone in which it was joined, or else of the `current` one, or else by its URL alone."""
    joined_in = Clone(way.clone if os.path.isdir(way.clone) else "")
    url = joined_in.public(way.url, None) if way.typed else way.url

    def clones() -> Iterator[Clone]:
        yield joined_in
        if not (way.typed and joined_in.git_dir) and (here := current()) not in ("", joined_in.git_dir):
            yield Clone(here)

    for clone in clones():
        name = clone.matching(url, Place.__eq__ if way.typed else Place.is_same)
        if name := name or (clone.matching(url, _is_proxy_of) if sandboxed else None):
            return _access(clone, clone.remotes[name], _of_remote(clone, name), foreign=False)
    foreign = not way.typed and not joined_in.matching(url, lambda own, wanted: own.host == wanted.host)
    return _access(joined_in, url, [("url", way.url)], foreign=foreign)


def _is_proxy_of(own: Place, wanted: Place) -> bool:
    """A sandbox often reaches its repository through a proxy, under a longer path."""
    return f"/{own.name}".endswith(f"/{wanted.name}")


def _of_remote(clone: Clone, name: str) -> list[tuple[str, str]]:
    """A `pushurl` that leads to a fork would put mail where nobody looks."""
    push = clone.first(f"remote.{name}.pushurl")
    is_same = push and git_address.is_same(clone.public(push, clone.top), clone.remotes[name])
    variables = ("url", *_OF_A_REMOTE, *(["pushurl"] if is_same else []))
    return [(each, value) for each in variables if (value := clone.first(f"remote.{name}.{each}"))]


def _goes_to_any_host(setting: Setting) -> bool:
    """A clone's own header or inline helper was meant for its remotes, not for a host that someone else names."""
    is_inline = setting.name == "credential.helper" and setting.value.startswith("!")
    return setting.scope != "global" and (is_inline or setting.name == "http.extraheader")


def _access(clone: Clone, url: str, remote: list[tuple[str, str]], *, foreign: bool) -> Access:
    theirs = [each for each in clone.settings if each.scope != "system"]  # git reads that file again.
    passed = (each for each in theirs if re.match(_SIGNING_IN, each.name) and not (foreign and _goes_to_any_host(each)))
    return Access(
        url,
        [*(each[1:] for each in passed), *((f"remote.{REMOTE}.{name}", value) for name, value in remote)],
        [each.value for each in theirs if each.name == "safe.directory" and each.scope == "global"],
        clone.top,
        clone.first("extensions.objectformat") or "sha1",
    )

"""Whether a clean filter encrypts a file, and whether git holds that file as plaintext all the same.

A filter can have any name, so it is judged by what it does to a file's words. Where it cannot be run, it is judged by
the files that the repository already holds under it.
"""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

from git_gage.core import limits, paths
from git_gage.core.changeset import EXECUTABLE, FILE
from git_gage.core.errors import Unavailable
from git_gage.core.objects import Object
from git_gage.core.secrets import packing
from git_gage.store.repo.catfile import CatFile
from git_gage.store.repo.git import OFFLINE, Git, GitFailed
from git_gage.store.repo.worktree import stored_form
from git_gage.store.repo.worktree.plumbing import Difference, listed, on_disk

_ENCRYPTING = re.compile(r"crypt|cipher|secret|sops|strongbox|vault|gpg|(?<![a-z])age(?![a-z])", re.IGNORECASE)
# These store a pointer, or strip a notebook. They are slow to run, and often not set up.
_ORDINARY = re.compile(r"lfs|annex|fat|media|.*(?:nbstrip|nb.?clean|nbdev|notebook|jupyter|ipynb).*", re.IGNORECASE)
_WORD = re.compile(rb"[\w\x80-\xff]{3,}")
_ENCODED = re.compile(rb"[A-Za-z0-9+/=]{24,}")
_COMPARED_BYTES = 4 * limits.MIB
_LEAST_CIPHERTEXT = 24  # its header and nonce
_SAMPLES = 8


class _Stored(NamedTuple):
    oid: str
    data: bytes


def _words(data: bytes) -> set[bytes]:
    text = data[:_COMPARED_BYTES].replace(b"\0", b"")  # UTF-16 has the same words as UTF-8.
    return set(_WORD.findall(text) or text.split())


def _amount(words: Collection[bytes]) -> int:
    return sum(map(len, words))


def _replaces_words(before: bytes, after: bytes) -> bool:
    """Stripping only takes words away, and formatting only moves them."""
    old, new = _words(before), _words(after)
    return bool(old - new and new - old)


def _is_opaque(data: bytes) -> bool:
    """Binary, or nearly all encoded, or one word."""
    if b"\0" in data or "\ufffd" in data.decode(errors="replace"):
        return True
    return len(data.split()) == 1 or _amount(_ENCODED.findall(data)) > len(data) / 2


class Encryption:
    """`git` must write its objects to a scratch folder. Only the filters in `runnable` are run.

    `held` is a commit whose files show what the repository makes of a filter.
    """

    def __init__(self, git: Git, runnable: Collection[str], held: str | None) -> None:
        self._git = git.with_settings("core.safecrlf=false", *(f"filter.{name}.required=true" for name in runnable))
        self._runnable, self._held = runnable, held
        self._sampled: dict[str, list[bytes]] | None = None

    def hides(self, path: str, name: str) -> bool:
        """Whether the filter `name` would keep the file on disk from being read."""
        if _ENCRYPTING.search(name) or _ORDINARY.fullmatch(name):
            return bool(_ENCRYPTING.search(name))
        if name not in self._runnable:
            return self._may_encrypt(path, name)
        if not (plain := self._on_disk(path)):
            return False
        if (cleaned := self._clean(path, plain)) is None:
            return self._may_encrypt(path, name)
        return self._is_locked(name, plain) if cleaned.data == plain else self._encrypts(path, plain, cleaned)

    def plaintext(
        self,
        changed: Iterable[Difference],
        just_cleaned: Iterable[Difference],
        filtered: Mapping[str, str],
        blobs: Mapping[str, Object],
    ) -> dict[str, str]:
        """The paths with content that their filter should have encrypted and did not, each with the reason."""
        found, fresh = {}, {(edit.path, new) for edit, new in just_cleaned}
        for path, new in dict.fromkeys((edit.path, new) for edit, new in changed if edit.mode in (FILE, EXECUTABLE)):
            name = filtered.get(path)
            if name and path not in found and self._left_plain(path, name, new, blobs[new], (path, new) in fresh):
                should = "should encrypt it" if name in self._runnable or _ENCRYPTING.search(name) else "may encrypt it"
                state = "git holds it as plaintext" if name in self._runnable else "is locked or not set up here"
                found[path] = f"{name} {should}, but {state}"
        return found

    def _left_plain(self, path: str, name: str, oid: str, blob: Object, just_cleaned: bool) -> bool:
        named = bool(_ENCRYPTING.search(name))
        if not blob.size or (_ORDINARY.fullmatch(name) and not named) or stored_form.is_git_crypt(blob):
            return False
        if name.startswith("git-crypt"):
            return True
        if name not in self._runnable:
            return named or self._may_encrypt(path, name)
        stored, plain = _Stored(oid, blob.read()), self._on_disk(path)
        cleaned = stored if just_cleaned else self._clean(path, plain) if plain else None
        is_at_work = cleaned is not None and cleaned.data != plain
        if is_at_work and cleaned == stored:
            return False
        again = cleaned if stored.data == plain else self._clean(path, stored.data)
        if again is None:
            is_suspect = named or self._may_encrypt(path, name)
        elif again.data == stored.data:
            is_suspect = not is_at_work and (named or self._is_locked(name, stored.data))
        else:
            is_suspect = named or self._encrypts(path, stored.data, again)
        return is_suspect and not self._decrypts(path, stored, plain)

    def _encrypts(self, path: str, plain: bytes, cleaned: _Stored) -> bool:
        """It put other words in the place of some, and either about as many, or it can bring them back."""
        old, new = _words(plain), _words(cleaned.data)
        lost, gained = old - new, new - old
        if not (lost and gained) or packing.of(cleaned.data):
            return False
        if _amount(gained) >= max(_amount(lost) / 2, _LEAST_CIPHERTEXT):
            return True
        return not lost.isdisjoint(_words(self._smudge(path, cleaned.oid)))

    def _decrypts(self, path: str, stored: _Stored, plain: bytes) -> bool:
        """A bare stream cipher also "decrypts" plaintext, so the result must be no further from the file on disk."""
        opened, known = self._smudge(path, stored.oid), _words(plain)
        nearer = _amount(known & _words(opened)) >= _amount(known & _words(stored.data))
        return nearer and _replaces_words(opened, stored.data)

    def _is_locked(self, name: str, passed: bytes) -> bool:
        """A filter with no key may pass a file through as it is."""
        samples = [] if _is_opaque(passed[:_COMPARED_BYTES]) else self._samples(name)
        return bool(samples) and all(map(_is_opaque, samples))

    def _may_encrypt(self, path: str, name: str) -> bool:
        """Yes, unless the repository's files under that filter can be read."""
        samples = self._samples(name)
        if path.endswith(".ipynb"):  # Its images are encoded, and nearly any filter on it only strips them.
            return not all(each.lstrip().startswith(b"{") and b"ENC[" not in each for each in samples)
        return not samples or any(_is_opaque(each) or _ENCODED.search(each) for each in samples)

    def _samples(self, name: str) -> list[bytes]:
        if self._sampled is None:
            self._sampled = self._sample() if self._held else {}
        return self._sampled.get(name, [])

    def _sample(self) -> dict[str, list[bytes]]:
        rows = (row.split(None, 2) for row in listed(self._git.run("ls-tree", "-r", "-z", self._held or "")))
        oids = dict(rest.split("\t", 1)[::-1] for mode, _, rest in rows if mode in (FILE, EXECUTABLE))
        filtered: dict[str, list[str]] = {}
        for path, name in stored_form.filters_of(self._git, oids).items():
            filtered.setdefault(name, []).append(oids[path])
        samples = {}
        for name, found in filtered.items():
            with suppress(Unavailable), CatFile(self._git.with_env(**OFFLINE)) as objects:  # A partial clone has none.
                spread = found[:: -(-len(found) // _SAMPLES)]
                samples[name] = list(filter(None, objects.small(spread, "blob", _COMPARED_BYTES)))
        return samples

    def _on_disk(self, path: str) -> bytes:
        location = on_disk(self._git, path)
        if os.path.isfile(location) and not os.path.islink(location):
            with suppress(PermissionError), open(location, "rb") as file:
                return file.read(limits.INFLATED_BYTES)
        return b""

    def _clean(self, path: str, data: bytes) -> _Stored | None:
        with suppress(GitFailed):
            oid = self._git.text("hash-object", "-w", "--stdin", _as_if_at(path), feed=data)
            return _Stored(oid, self._git.run("cat-file", "blob", oid))
        return None

    def _smudge(self, path: str, oid: str) -> bytes:
        with suppress(GitFailed):
            return self._git.run("cat-file", "--filters", _as_if_at(path), oid)
        return b""


def _as_if_at(path: str) -> str:
    return f"--path={os.fsdecode(paths.to_bytes(path))}"

"""The files of a folder that is sent, by the ignore rules of whichever repository each lies in."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice
from typing import NamedTuple

from git_gage.core import limits, paths
from git_gage.core.errors import Refused
from git_gage.ops.workspace import Workspace
from git_gage.store.files import is_within
from git_gage.store.repo.git import Git, GitFailed
from git_gage.store.repo.worktree import stored_form
from git_gage.store.repo.worktree.selection import IGNORED, NOT_A_FILE, UNREADABLE, Selection, summarised, why_not_name

_ENOUGH_TO_BLAME = 5 * limits.ITEMS
_ENCRYPTED = "the repository encrypts it, or may; name it to send it as plaintext"


class _Filtered(NamedTuple):
    git: Git
    path: str
    filter: str


class File(NamedTuple):
    name: str
    location: str
    size: int
    untracked: bool = False
    filtered: _Filtered | None = None


class _Known(NamedTuple):
    """What a repository says of the files beneath one of its folders, by their places on disk."""

    tracked: set[str]
    ignored: set[str]
    filtered: dict[str, _Filtered]


def home_refusal(shown: str) -> Refused:
    message = f"{shown} is in the gage home, which holds your secret key; nothing was stored or sent"
    return Refused("secret", message, "Name only the files that you mean to send.")


def _text(name: str) -> str:
    return name if name.isascii() else paths.to_text(os.fsencode(name))


def sweep(
    ws: Workspace, folder: str, root: str | None, selection: Selection, left_out: list[tuple[str, str]]
) -> list[File]:
    """Names start from `root`, the top of the repository at hand, or for a folder outside it from the folder."""
    walk = _Walk(ws, os.path.join(root or folder, ""), left_out)
    found = list(islice(walk.files(folder, _known(ws, folder)), None if selection else _ENOUGH_TO_BLAME))
    staying: dict[str, str] = {}
    if selection:
        top = root or (ws.cwd if is_within(folder, ws.cwd) else folder)
        names = {_text(file.location.removeprefix(os.path.join(top, ""))): file.name for file in found}
        staying = {names[name]: why for name, why in selection.unwanted(top, names).items()}
    files = [file for file in found if file.name not in staying]
    for file in files if len(files) <= limits.ITEMS else ():
        if not os.access(file.location, os.R_OK):
            staying[file.name] = UNREADABLE
    staying |= dict.fromkeys(_encrypted(ws, files), _ENCRYPTED)
    # A bad name is refused later if it is tracked, or if there is nothing else.
    odd = {file.name: why for file in files if (file.untracked or not root) and (why := why_not_name(file.name))}
    staying |= odd if len(odd) < len(files) else {}
    files = [file for file in files if file.name not in staying]
    left_out += summarised(staying, (file.name for file in files))
    return files


def _encrypted(ws: Workspace, files: list[File]) -> Iterator[str]:
    """Another repository's filters are not run, since its config need not be the user's own."""
    filtered = [(file.name, file.filtered) for file in files if file.filtered]
    if not filtered:
        return
    from git_gage.store.repo.worktree.encryption import Encryption
    from git_gage.store.repo.worktree.plumbing import scratch_objects

    with ExitStack() as stack:
        judges: dict[str, Encryption] = {}
        for name, (git, path, filter_name) in filtered:
            if git.git_dir not in judges:
                scratch, runnable = git, set()
                if ws.checkout and git is ws.checkout.git:
                    scratch, _ = stack.enter_context(scratch_objects(ws.checkout))
                    runnable = stored_form.set_up(ws.checkout)
                judges[git.git_dir] = Encryption(scratch, runnable, git.resolve("HEAD"))
            if judges[git.git_dir].hides(path, filter_name):
                yield name


def repository_above(top: str, here: str | None) -> str | None:
    """The top of the working tree that holds a file or folder. `here` is the top of the one in use."""
    while top != here and not os.path.lexists(os.path.join(top, ".git")):
        if top == (top := os.path.dirname(top)):
            return None
    return top


def _known(ws: Workspace, folder: str) -> _Known | None:
    """None outside any repository. If git ignores the folder itself, then naming it overrides that."""
    here = ws.checkout.root if ws.checkout else None
    if (top := repository_above(folder, here)) is None:
        return None
    git = ws.checkout.git if ws.checkout and top == here else Git(os.path.join(top, ".git"), top)
    name, start = os.path.relpath(folder, top), os.path.join(top, "")
    entries = git.text("ls-files", "--cached", "--others", "--exclude-standard", "-t", "-z", "--", name).split("\0")[
        :-1
    ]
    # git gives up with status 128 on a folder that lies within an ignored one.
    wanted = ("--others", "--ignored", "--exclude-standard", "--directory", "-z")
    ignored = git.text("ls-files", *wanted, "--", name, allow=(128,)).split("\0")[:-1]
    filtered = stored_form.filters_of(git, [_text(entry[2:]) for entry in entries])
    return _Known(
        {start + entry[2:] for entry in entries if entry[0] != "?"},
        {start + path.rstrip("/") for path in ignored},
        {start + os.fsdecode(paths.to_bytes(path)): _Filtered(git, path, each) for path, each in filtered.items()},
    )


class _Walk:
    def __init__(self, ws: Workspace, start: str, left_out: list[tuple[str, str]]) -> None:
        self._ws, self._start, self._left_out = ws, start, left_out
        self._home = os.path.realpath(ws.home_path)

    def files(self, folder: str, known: _Known | None) -> Iterator[File]:
        for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
            name = _text(entry.path.removeprefix(self._start))
            if why := _why_not(entry, known):
                self._left_out.append((name, why))
            elif entry.path == self._home:
                raise home_refusal(name)
            elif entry.is_dir():
                yield from self._inside(entry.path, name, known)
            else:
                untracked = bool(known and entry.path not in known.tracked)
                filtered = known.filtered.get(entry.path) if known else None
                yield File(name, entry.path, entry.stat().st_size, untracked, filtered)

    def _inside(self, folder: str, name: str, known: _Known | None) -> Iterator[File]:
        try:
            known = _known(self._ws, folder) if os.path.lexists(os.path.join(folder, ".git")) else known
        except GitFailed:
            self._left_out.append((name, "a repository whose ignore rules git cannot read"))
        else:
            yield from self.files(folder, known)


def _why_not(entry: os.DirEntry[str], known: _Known | None) -> str | None:
    if entry.name == ".git":
        return "git's own data"
    if known and entry.path in known.ignored:
        return IGNORED
    if entry.is_symlink():
        return "a symlink, not followed"
    if entry.is_dir():
        return None if os.access(entry.path, os.R_OK | os.X_OK) else UNREADABLE
    # `is_file` trusts the folder's listing, which does not show a device that is mounted over a file.
    return None if stat.S_ISREG(entry.stat().st_mode) else NOT_A_FILE

"""A team's own strings and paths that must never leave, from the repository's policy and from git config."""

from __future__ import annotations

import hashlib
import os
import subprocess
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from git_gage.core import paths
from git_gage.core.errors import Unavailable
from git_gage.ops.sending.folders import repository_above
from git_gage.ops.workspace import Workspace
from git_gage.store.repo import git
from git_gage.store.repo.checkout import Checkout

if TYPE_CHECKING:
    from git_gage.core.policy import NeverSend

_STRING, _PATH = "gage.neversend", "gage.neversendpath"
_MAIN = ("HEAD", "main", "master")
_POLICY = ".gage/policy.toml"  # Most repositories have none, and need not import its reader.


class Rules(NamedTuple):
    strings: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()

    def joined(self, other: Rules) -> Rules:
        return Rules(tuple(sorted({*self.strings, *other.strings})), self.paths + other.paths)

    @property
    def patterns(self) -> list[str]:
        """A rule that starts with `!` would let one source undo another's."""
        return [f"\\{each}" if each.startswith("!") else each for each in self.paths]

    def barred(self, places: Mapping[str, Sequence[str]]) -> set[str]:
        """The names that must not leave, given every path by which each is known."""
        if not self.paths:
            return set()
        from git_gage.store.repo.worktree.patterns import indexed

        with indexed({path for known in places.values() for path in known}) as index:
            matched = index.ignored_by(self.patterns)
        return {name for name, known in places.items() if not matched.isdisjoint(known)}


def rules(ws: Workspace) -> Rules:
    config = ws.checkout.config if ws.checkout else _outside_a_repository(ws.cwd)
    strings = [value for name, value in config if name == _STRING]
    patterns = [value for name, value in config if name == _PATH]
    for table in _tables(ws.checkout) if ws.checkout else ():
        strings += table.strings
        patterns += table.paths
        patterns += [_POLICY] if table.strings else []  # TOML may spell them with escapes, which the scan would miss.
    # The scan ignores only ASCII's case.
    cases = {case for each in map(str.strip, strings) for case in (each, each.lower(), each.upper(), each.title())}
    forms = {unicodedata.normalize(form, case) for case in cases if case for form in ("NFC", "NFD")}
    return Rules(tuple(sorted(forms)), tuple(each.strip().removeprefix("./") for each in patterns if each.strip()))


def of_other_repositories(ws: Workspace, locations: Iterable[str]) -> Rules:
    """Those of each other repository that one of these files or folders lies in, such as a submodule."""
    here, found = ws.checkout.root if ws.checkout else None, Rules()
    for top in {repository_above(location, here) for location in locations} - {here, None}:
        with Workspace(top) as there:
            found = found.joined(rules(there))
    return found


def _outside_a_repository(cwd: str) -> list[tuple[str, str]]:
    process = git.start(["config", "-z", "--get-regexp", r"^gage\.neversend"], cwd, os.environ, subprocess.DEVNULL)
    entries = os.fsdecode(git.output_of(process, "config", allow=(1,))).split("\0")
    return [entry.partition("\n")[::2] for entry in entries]


def _tables(checkout: Checkout) -> Iterator[NeverSend]:
    """The working tree's, HEAD's and each remote's main branch's: an old branch or an edit does not lift a rule."""
    on_disk = bool(checkout.root and os.path.lexists(os.path.join(checkout.root, _POLICY)))
    # Only a clone is sure to know a remote's HEAD, so the usual branches stand in for it.
    choices = [["HEAD"], *([f"refs/remotes/{remote}/{each}" for each in _MAIN] for remote in sorted(checkout.remotes))]
    asked = [name for revisions in choices for each in revisions for name in (each, f"{each}:{_POLICY}")]
    feed = paths.to_bytes("\n".join([*asked, ""]))
    answers = checkout.git.text("cat-file", "--batch-check=%(objectname)", feed=feed).split("\n")
    found = {name: oid for name, oid in zip(asked, answers, strict=True) if " " not in oid}
    revisions = [next(filter(found.__contains__, each), "") for each in choices]
    committed = {found[name]: each for each in revisions if (name := f"{each}:{_POLICY}") in found}
    if not (on_disk or committed):
        return
    from git_gage.core import policy
    from git_gage.store.repo import gage_folder

    here = gage_folder.read(checkout, _POLICY, policy.MAX_BYTES) if on_disk else None
    if here is not None:
        yield policy.parse(here).never_send
    for oid, revision in committed.items():
        if oid == _blob_id(checkout, here):
            continue
        try:
            yield policy.parse(checkout.git.run("cat-file", "blob", oid), f"{_POLICY} in {revision}").never_send
        except Unavailable as error:
            if here is None or error.code != "bad_policy":  # Otherwise it has been mended in the working tree.
                raise


def _blob_id(checkout: Checkout, data: bytes | None) -> str | None:
    return None if data is None else hashlib.new(checkout.format, b"blob %d\0%s" % (len(data), data)).hexdigest()

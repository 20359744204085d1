"""The secret scan and a team's own rules, over all that a bundle would carry, before any of it is stored."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from git_gage.core import limits, paths, secrets
from git_gage.core.changeset import Edit
from git_gage.core.errors import Refused
from git_gage.core.keys import digest
from git_gage.core.lazy import lazy
from git_gage.core.manifest import Item, Manifest
from git_gage.core.objects import Object
from git_gage.core.secrets import FORBIDDEN, TOO_BIG, TOO_MANY, Finding, packing
from git_gage.core.verify import Bundle
from git_gage.ops.sending import waivers
from git_gage.ops.sending.gather import locate
from git_gage.ops.sending.never_send import Rules
from git_gage.ops.workspace import Workspace
from git_gage.store.home.remarks import BY_MARK, BY_PATH, REMEMBERED, Found
from git_gage.store.repo.worktree import stored_form
from git_gage.store.repo.worktree.selection import Selection

if TYPE_CHECKING:
    from git_gage.core.secrets.archives import Archives

BARRED_PATH, BARRED_COPY = "a forbidden path", "a copy of a forbidden file"
_MARK_DIGITS = 10
_MOST_IN_A_MESSAGE = 50
_NOT_STORED = "nothing was stored or sent"


class SecretsFound(Refused):
    def __init__(self, code: str, findings: Sequence[Found], hint: str) -> None:
        listed = [f"{each.what} in {each.where}" for each in findings[:_MOST_IN_A_MESSAGE]]
        listed += [f"{len(findings) - len(listed):,} more"] if len(listed) < len(findings) else []
        super().__init__(code, f"found {'; '.join(listed)}; {_NOT_STORED}", hint)
        self.findings = findings
        self.summary = f"the secret scan stopped it, with {len(findings):,} found; {_NOT_STORED}"


class Screen:
    """Give it each manifest, then `conclude`. `scanned` holds the findings of contents, by their SHA-256."""

    def __init__(
        self,
        ws: Workspace,
        rules: Rules,
        selection: Selection,
        waiving: Sequence[str],
        scanned: dict[str, list[Finding]],
    ) -> None:
        self._ws, self._rules, self._selection, self._scanned = ws, rules, selection, scanned
        self._waiving = set(waiving)
        self._waived_files = {locate(ws, typed) for typed in waiving}
        self._root = ws.checkout.root if ws.checkout and ws.checkout.root else ws.cwd
        self._found: dict[Found, str] = {}  # with what `--allow-secret` would name
        self._barred_files: dict[str, None] = {}
        self._committed: dict[Found, tuple[str, str]] = {}  # the first commit that holds it, and its file
        self._unpacked: dict[tuple[str, str], list[tuple[str, Finding]]] = {}  # by path and SHA-256

    @lazy
    def _remembered(self) -> set[str]:
        return waivers.remembered(self._ws)

    @lazy
    def _archives(self) -> Archives:
        from git_gage.core.secrets.archives import Archives

        return Archives(self._rules.strings)

    def read_signed(self, bundle: Bundle) -> None:
        for hop in bundle.hops:
            if (talk := hop.manifest.transcript) and talk.sha256 not in self._scanned:
                self._scanned[talk.sha256] = self._in_transcript(bundle.content(talk))
            self.read(hop.manifest, bundle.content, (), None)

    def _in_transcript(self, blob: Object) -> list[Finding]:
        """JSON escapes quotes and backslashes, so its words are searched as well as its bytes."""
        from git_gage.core import transcript

        found = self._in_blob(blob)
        with suppress(Refused):
            spoken = secrets.scan(b"\n".join(transcript.read(blob).texts()), self._rules.strings)
            known = {(each.rule, each.sha256) for each in found}
            found += (each for each in spoken if (each.rule, each.sha256) not in known)
        return found

    def _scan_small(self, blobs: Iterable[Object]) -> None:
        new = {blob.sha256: blob for blob in blobs if blob.sha256 not in self._scanned}
        found = secrets.scan_each((blob.read() for blob in new.values()), self._rules.strings)
        self._scanned.update(zip(new, found, strict=True))

    def _in_blob(self, blob: Object) -> list[Finding]:
        scanner = secrets.Scanner(self._rules.strings, blob.chunks)
        for chunk in blob.chunks():
            scanner.feed(chunk)
        return scanner.finish()

    def read(
        self,
        listing: Manifest,
        content: Callable[[Item | Edit], Object],
        commits: Sequence[str],
        origins: Mapping[str, str] | None,
    ) -> None:
        """`origins` says where on disk the items came from. It is None for what is signed, and so cannot be changed."""
        for field, text in listing.texts.items():
            self._found |= dict.fromkeys(self._in_text(f"the {field}", text), "")
        if listing.changes:
            self._found |= dict.fromkeys(self._in_text("the branch's name", listing.changes.branch), "")
        names = [item.path for item in listing.items] + (listing.changes.paths if listing.changes else [])
        if in_names := self._in_text("a file's name", "\n".join(names)):
            self._found |= dict.fromkeys((each._replace(line=None) for each in in_names), "")
            self.conclude()  # The other findings would quote the name.
        locations = {name: (origins or {}).get(name) or os.path.join(self._root, name) for name in names}
        barred = self._rules.barred({name: self._known_as(name, location) for name, location in locations.items()})
        self._found |= {Found(BARRED_PATH, name, None, ""): "" for name in sorted(barred)}
        self._scan_small(content(entry) for entry in listing.contents if entry.size < secrets.BLOCK)
        first_commits = _first_commits(listing, commits)
        for entry in listing.contents:
            for inner, finding in self._in_file(entry, content(entry)):
                whole = entry.path in self._waiving or locations[entry.path] in self._waived_files
                place = f"{entry.path}: {inner}" if inner else entry.path
                found = self._note(finding, place, entry.path, place, entry.sha256, whole)
                if commit := first_commits.get(entry):
                    self._committed.setdefault(found, (commit, entry.path))
                barred |= {entry.path} if finding.rule in (FORBIDDEN, BARRED_PATH) else set()
        if self._rules.paths and self._ws.checkout and self._ws.checkout.root:
            from git_gage.ops.sending import barred_copies

            others = [entry for entry in listing.contents if entry.path not in barred]
            base = listing.changes.base if listing.changes and origins is not None else ""
            copies = barred_copies.among(self._ws.checkout.git, self._rules, others, base)
            self._found |= {Found(BARRED_COPY, name, None, ""): "" for name in sorted(copies)}
            barred |= copies
        if origins is not None:
            swept = origins.keys() | (listing.changes.paths if listing.changes else ())
            self._barred_files |= dict.fromkeys(locations[name] for name in sorted(barred & swept))
        for number, step in enumerate(listing.changes.steps if listing.changes else ()):
            name = commits[number][:12] if number < len(commits) else f"step-{number + 1}"
            message = paths.to_bytes("\n".join(reversed(step.commit or ())))
            for finding in secrets.scan(message, self._rules.strings):
                # With no path in its mark, a waiver outlasts a rebase.
                self._note(finding, f"the message of commit {name}", name, "", "", name in self._waiving)

    def _known_as(self, name: str, location: str) -> list[str]:
        """A file from elsewhere, such as another worktree, may have any end of its path as its path there."""
        if not self._rules.paths or location == os.path.join(self._root, name):
            return [name]
        return [name, *_ends(location[1:])]

    def _in_text(self, place: str, text: str) -> list[Found]:
        findings = secrets.scan(text.encode(errors="replace"), self._rules.strings) if text else []
        return [Found(each.rule, place, each.line, each.masked) for each in findings]

    def _in_file(self, entry: Item | Edit, blob: Object) -> list[tuple[str, Finding]]:
        """Each with its path inside the file, if that is an archive."""
        if entry.sha256 not in self._scanned:
            self._scanned[entry.sha256] = self._in_blob(blob)
        found, inside = self._scanned[entry.sha256], []
        if packing.of(next(iter(blob.chunks()), b"")):
            if (key := (entry.path, entry.sha256)) not in self._unpacked:
                self._unpacked[key] = self._in_archive(entry.path, blob)
            inside = self._unpacked[key]
            placed = {each.sha256 for _, each in inside}  # What is not compressed is found twice.
            found = [each for each in found if each.sha256 not in placed]
        by_name = secrets.scan_name(entry.path)
        if by_name and not (stored_form.is_git_crypt(blob) or stored_form.is_lfs_pointer(blob)):
            found = [by_name, *found]
        return [*(("", each) for each in found), *inside]

    def _in_archive(self, path: str, blob: Object) -> list[tuple[str, Finding]]:
        findings, names = self._archives.search(path, blob)
        barred = self._rules.barred({name: _ends(name) for name in names}) if self._rules.paths else ()
        shown = [""] if any(not inner for inner, _ in findings) else sorted(barred)  # A name may be what was found.
        return findings + [(name, Finding(BARRED_PATH, None, "")) for name in shown if barred]

    def _note(self, finding: Finding, place: str, name: str, path: str, sha256: str, whole: bool) -> Found:
        """A mark stands for one value at one path, or, where the name gave it away, for all of the file's content."""
        found = Found(finding.rule, place, finding.line, finding.masked)
        # What was not searched may hold what is forbidden.
        unsearched = {TOO_MANY: self._rules.strings, TOO_BIG: any(self._rules)}
        if finding.rule in (FORBIDDEN, BARRED_PATH) or unsearched.get(finding.rule):
            name = ""
        elif finding.rule == TOO_MANY:
            found = found._replace(waived=BY_PATH if whole else None)
        else:
            key = self._ws.home.identity.keys[-1].derive("waiver-key")  # The first key, so marks outlast a rotation.
            value = finding.sha256 or f"all of {sha256}"
            mark = digest("waiver-mark", key, paths.to_bytes(path), value.encode()).hex()[:_MARK_DIGITS]
            known = REMEMBERED if mark in self._remembered else BY_PATH if whole else None
            found, name = found._replace(mark=mark, waived=BY_MARK if mark in self._waiving else known), mark
        self._found[found] = name
        return found

    def _in_history(self, stopping: Sequence[Found]) -> str:
        """Taking it out of the file is not enough."""
        commit, path = next(filter(None, map(self._committed.get, stopping)), ("", ""))
        option = path and self._selection.option_for(os.path.join(self._root, path))
        return path and f" Commit {commit} holds {path} and goes too, so rewrite it, or use `{option}`."

    def conclude(self, *, rules_only: bool = False) -> list[Found]:
        """All that waivers let through. Anything else that was found is refused."""
        forbidden = [each for each in self._found if each.rule in (FORBIDDEN, BARRED_PATH, BARRED_COPY)]
        stopping = forbidden if rules_only else [each for each in self._found if not each.waived]
        if forbidden:
            hint = (
                "No waiver passes [never_send] in .gage/policy.toml, gage.neverSend or gage.neverSendPath. Take it out"
            )
            options = " ".join(map(self._selection.option_for, self._barred_files))
            hint += f", or for --wip and folders add: {options}" if options else "."
            raise SecretsFound("never_send", stopping, hint)
        if stopping:
            names = filter(None, dict.fromkeys(self._found[each] for each in stopping))
            flags = " ".join(
                shlex.quote(f"--allow-secret={name}") if name[0] == "-" else f"--allow-secret {shlex.quote(name)}"
                for name in names
            )
            more = f" For each one that is safe for them to have, add: {flags}" if flags else ""
            raise SecretsFound("secret", stopping, f"Take it out, then send again.{self._in_history(stopping)}{more}")
        return list(self._found)


def _first_commits(listing: Manifest, commits: Sequence[str]) -> dict[Item | Edit, str]:
    steps = list(zip(listing.changes.steps if listing.changes else (), commits, strict=False))
    return {edit: commit[:12] for step, commit in reversed(steps) if step.commit for edit in step.edits}


def _ends(path: str) -> list[str]:
    parts = path.split("/")[-limits.PATH_DEPTH :]
    return ["/".join(parts[start:]) for start in range(len(parts))]

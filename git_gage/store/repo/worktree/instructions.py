"""The files that an agent host reads or runs because its instructions and settings name them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from git_gage.core import limits, paths

_MOST_BYTES = 4 * limits.MIB
_INSTRUCTIONS = ("AGENTS.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md", ".claude/CLAUDE.md", ".gemini/GEMINI.md")
_SETTINGS = (
    *(".mcp.json", ".claude/settings.json", ".claude/settings.local.json", ".gemini/settings.json"),
    *(".codex/config.toml", ".codex/hooks.json", "opencode.json", "opencode.jsonc"),
)
_IMPORT = re.compile(r"(?<!\w)@((?:\\ |[^\s#`])+)")
_WORD = re.compile(r"[\w./*@+-]+")


def drawn_in(root: str, present: Iterable[str], changed: Iterable[str]) -> set[str]:
    """Those of `changed` that a host in `root` is led to by a symlink, an `@path` import or its settings."""
    top = Path(root).resolve()
    steering = [top / path for path in present if paths.steers(path)]
    # Hosts also read the folders above, and files that git ignores.
    steering += (folder / name for folder in (top, *top.parents, Path.home()) for name in _INSTRUCTIONS)
    steering += (top / name for name in _SETTINGS)
    words = {(name, word) for name in _SETTINGS for word in _WORD.findall(_text(top / name))}
    steering += (top / word for _, word in words if word.endswith(".md"))
    reached = {paths.fold(str(each)) for each in _reached(steering)}
    # A script is often named after a variable for the project's folder. Only OpenCode takes patterns for instructions.
    named = {paths.fold(word).split("/", cut)[-1] for _, word in words for cut in range(word.count("/") + 1)}
    patterns = [word.removeprefix("./").replace("**/", "*") for name, word in words if name.startswith("opencode")]
    patterns = [paths.fold(each) for each in patterns if "*" in each and each.strip("*/")]

    def is_drawn_in(path: str) -> bool:
        whole, folded = Path(paths.fold(str(top / path))), paths.fold(path)
        if not reached.isdisjoint(map(str, (whole, *whole.parents))):
            return True
        return folded in named or any(fnmatchcase(folded, each) for each in patterns)

    return set(filter(is_drawn_in, changed))


def _reached(steering: list[Path]) -> Iterator[Path]:
    """Each file, each link on the way to it, and each folder that a steering name is a link to."""
    yield from (Path(os.path.realpath(each)) for each in steering)
    waiting = [(each, each.suffix.lower() == ".md") for each in steering]
    seen = set()
    while waiting:
        file, imports = waiting.pop()
        yield from filter(os.path.islink, file.parents)
        file = Path(os.path.realpath(file.parent), file.name)
        if (file, imports) in seen:
            continue
        seen.add((file, imports))
        if not os.path.isdir(file):
            yield file
        if os.path.islink(file):
            waiting.append((file.parent / os.readlink(file), imports))
        for name in _IMPORT.findall(_text(file)) if imports else ():
            spellings = {name, name.rstrip(".,;:!?)]*_\"'")}
            waiting += ((file.parent / os.path.expanduser(each.replace("\\ ", " ")), True) for each in spellings)


def _text(file: Path) -> str:
    with suppress(OSError):
        if os.path.isfile(file):
            with open(file, "rb") as source:
                return paths.to_text(source.read(_MOST_BYTES)).replace("\0", " ")
    return ""

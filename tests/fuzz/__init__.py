"""Fuzzing. A target takes bytes, and may only return or raise one of our own failures."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from git_gage.core.errors import GageError

FINDS = Path(__file__).with_name("finds")  # each is named <target>.<anything>
LONGEST = 40_000


class Target(NamedTuple):
    read: Callable[[bytes], object]
    seeds: Callable[[], list[bytes]]

    def outcome(self, data):
        try:
            self.read(data)
        except GageError as failure:
            return failure.code
        return "ok"

    def corpus(self):
        seeds = [seed for seed in dict.fromkeys(self.seeds()) if len(seed) <= LONGEST]
        assert seeds, "the corpus is empty"
        assert "ok" in map(self.outcome, seeds), "no seed gets through"
        return seeds


def targets():
    """Imported late, so that atheris can instrument the product."""
    from tests.fuzz import archives, delegation, formats, people, transcripts

    return formats.TARGETS | delegation.TARGETS | people.TARGETS | transcripts.TARGETS | archives.TARGETS

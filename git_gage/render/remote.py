"""What a person is told before a git remote first carries their mail."""

from __future__ import annotations

from git_gage.core import pasted
from git_gage.core.git_address import url_of, without_credentials


def remote_notice(address: str) -> list[str]:
    return [
        f"Sealed mail will be pushed to {url_of(address)}, under refs/gage/mail/, with your git credentials.",
        "Whoever can read that repository (anyone, if it is public) "
        "can see that mail exists, its size, time and mailbox, but not what it says.",
        "Whoever can push can delete it. The host sees who pushes, and may keep it.",
    ]


def own_way_notice(typed: str) -> list[str]:
    url = pasted.bare(typed)
    said = "The sign-in in that URL is neither used nor kept. git's credential helper or your clone's remote gives it."
    return [said] if without_credentials(url) != url else []

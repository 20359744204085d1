"""Files that git stores as something other than what is on disk: Git LFS, git-crypt and other clean filters."""

from __future__ import annotations

from collections.abc import Collection

from git_gage.core import limits
from git_gage.core.objects import Object
from git_gage.store.repo.checkout import Checkout
from git_gage.store.repo.git import Git

LFS = "lfs"
LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_GIT_CRYPT = b"\0GITCRYPT\0"


def filters_of(git: Git, wanted: Collection[str]) -> dict[str, str]:
    """The filter that the attributes give each of these paths, if any."""
    from git_gage.store.repo.worktree.plumbing import joined, listed

    fields = listed(git.run("check-attr", "-z", "--stdin", "filter", feed=joined(wanted))) if wanted else []
    named = zip(fields[::3], fields[2::3], strict=True)
    return {path: name for path, name in named if name not in ("unspecified", "unset", "set")}


def set_up(checkout: Checkout) -> set[str]:
    """The filters that this clone has a clean command for. git passes over the others in silence."""
    keys = (key[7:].rpartition(".") for key, value in dict(checkout.config).items() if value and key[:7] == "filter.")
    return {name for name, _, variable in keys if variable in ("clean", "process")}


def is_lfs_pointer(blob: Object) -> bool:
    return blob.size < limits.KIB and blob.read().startswith(LFS_POINTER)


def is_git_crypt(blob: Object) -> bool:
    return next(iter(blob.chunks()), b"").startswith(_GIT_CRYPT)

"""Edits to a policy's text that keep its comments, its layout and its line ends."""

from __future__ import annotations

import codecs
from collections.abc import Callable, Mapping, Sequence
from itertools import dropwhile, takewhile
from typing import Any

import tomlkit
from tomlkit.items import AoT, Table, Whitespace

from git_gage.core import policy
from git_gage.core.keys import PublicKey
from git_gage.core.policy import Delegation, Member, Require, State

_TEMPLATE = """\
# The keys that this repository trusts. CI reads this file from the base branch,
# so a change to it counts only once it is merged.
#
# A key may carry state = "retired" (it vouches only for proofs merged before)
# or state = "compromised" (it vouches for none).
version = {version}
repository = "{repository}"

"""


def new(repository: str, first: Member) -> bytes:
    return with_member(_TEMPLATE.format(version=policy.VERSION, repository=repository).encode(), first)


def _edited(raw: bytes, change: Callable[[Any], None]) -> bytes:
    """Neither what goes in nor what comes out may be damaged."""
    policy.parse(raw)
    text = policy.decode(raw)
    document = tomlkit.parse(text.replace("\r\n", "\n").removesuffix("\n") + "\n")
    change(document)
    edited = document.as_string().replace("\n", "\r\n" if "\r\n" in text else "\n").encode()
    policy.parse(edited)
    return codecs.BOM_UTF8 + edited if raw.startswith(codecs.BOM_UTF8) else edited


def _take_tail(table: Any) -> list[Any]:
    """Remove the gap and the comments that end a table. They belong to what follows it."""
    body = table.value.body if isinstance(table, Table) else []
    tail = list(takewhile(lambda entry: entry[0] is None, reversed(body)))[::-1]
    tail = list(dropwhile(lambda entry: not isinstance(entry[1], Whitespace), tail))
    del body[len(body) - len(tail) :]
    return [item for _, item in tail]


def _append(tables: Any, fields: dict[str, str]) -> None:
    """Add to a list of tables in the style that it is written in."""
    table: Any = tomlkit.table() if isinstance(tables, AoT) else tomlkit.inline_table()
    table.update(fields)
    if isinstance(tables, AoT) and tables:
        table.trivia.indent = "\n"
        for item in _take_tail(tables[-1]):
            table.add(item)
    tables.append(table)


def with_changes(raw: bytes, new: Sequence[Member], states: Mapping[PublicKey, State]) -> bytes:
    if not (new or states):
        return raw
    numbers = {signing: number for number, signing in enumerate(policy.parse(raw).members)}

    def change(document: Any) -> None:
        if "keys" not in document:
            document["keys"] = tomlkit.aot()
        for key, state in states.items():
            table = document["keys"][numbers[key.signing]]
            tail = _take_tail(table)
            table["state"] = state.value
            for item in tail:
                table.add(item)
        for member in new:
            _append(document["keys"], {"name": member.name, "key": member.key.token})

    return _edited(raw, change)


def with_member(raw: bytes, member: Member) -> bytes:
    return with_changes(raw, [member], {})


def with_state(raw: bytes, key: PublicKey, state: State) -> bytes:
    return with_changes(raw, [], {key: state})


def with_delegation(raw: bytes, delegation: Delegation) -> bytes:
    """Set the `[delegation]` table. An owner who stays keeps their place and their comments."""

    def change(document: Any) -> None:
        table = document.setdefault("delegation", tomlkit.table())
        table["repository"] = delegation.repository
        owners = table.setdefault("owners", tomlkit.array().multiline(True))
        wanted = [owner._asdict() for owner in delegation.owners]
        for number in reversed(range(len(owners))):
            if owners[number].unwrap() not in wanted:
                del owners[number]
        for owner in wanted:
            if owner not in owners.unwrap():
                _append(owners, owner)

    return _edited(raw, change)


def with_require(raw: bytes, require: Require | None) -> bytes:
    """Set the `[require]` table or take it out, and give the policy the version that goes with that."""

    def change(document: Any) -> None:
        if require is None:
            document.pop("require", None)
        else:
            table = document.setdefault("require", tomlkit.table())
            for name, value in require._asdict().items():
                if value or name in table:
                    table[name] = value
        document["version"] = policy.version_for(document)

    return _edited(raw, change)

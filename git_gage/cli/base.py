"""What every command shares: `--json`, the two output streams, and asking a person."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, TypeVar

import click

from git_gage.cli import sandbox, screen
from git_gage.core.errors import GageError
from git_gage.render import text
from git_gage.render.text import Piece
from git_gage.store.home.location import agent_secret

if TYPE_CHECKING:
    from git_gage.ops.workspace import Workspace

_LONG_TRANSFER = 4 << 20

Function = TypeVar("Function", bound=Callable[..., Any])

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def options(*decorators: Callable[[Any], Any]) -> Callable[[Function], Function]:
    """Several click options as one decorator, listed in the order given."""

    def apply(function: Function) -> Function:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def _fitted(row: Piece, width: int, *, is_prose: bool) -> Piece:
    from git_gage.render import columns

    if isinstance(row, text.Table):
        return columns.fitted(row, width)
    if not is_prose:
        return row
    # An indented line is a command, a path or a quotation.
    lines = map(text.Shown, text.line(row).split("\n"))
    return text.joined("\n", (each if each.startswith(" ") else columns.prose(each, width) for each in lines))


def _echo(rows: tuple[Piece, ...], *, err: bool) -> None:
    stream = sys.stderr if err else sys.stdout
    if (err or any(isinstance(row, text.Table) for row in rows)) and screen.is_watched(stream):
        rows = tuple(_fitted(row, screen.width(stream), is_prose=err) for row in rows)
    click.echo(text.joined("\n", rows), err=err, color=False if os.environ.get("NO_COLOR") else None)


def prose(row: Piece, indent: int = 2) -> text.Shown:
    """For a result that is in sentences. Others may be data, so only notes are wrapped unasked."""
    from git_gage.render import columns

    if not screen.is_watched(sys.stdout):
        return text.line(row)
    lines = map(text.Shown, text.line(row).split("\n"))
    return text.joined("\n", (columns.prose(each, screen.width(sys.stdout), indent) for each in lines))


def say(*rows: Piece) -> None:
    """Print a result. Each row is escaped as one line, unless `render` has made it."""
    _echo(rows, err=False)


def note(*rows: Piece) -> None:
    """Print a remark or the next step, apart from the result."""
    _echo(rows, err=True)


def say_json(value: object) -> None:
    click.echo(text.as_json(value))


def result(as_json: bool, value: object, *rows: Piece) -> None:
    if as_json:
        say_json(value)
    elif any(rows):
        say(*filter(None, rows))


def report(error: GageError, label: str = "error") -> None:
    sandbox.advise(error)
    note(text.lines(text.line(text.styled(f"{label}:", "red"), " ", text.cause(error)), error.hint))


def at_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def approved(yes: bool, question: str) -> bool:
    """Whether the person agreed, by `--yes` or at a terminal. Without either, they did not.

    An agent key has nobody to ask, and can reach only its own person.
    """
    return (
        yes or bool(agent_secret()) or (at_terminal() and click.confirm(text.line(question), default=False, err=True))
    )


def workspace() -> Workspace:
    """This command's workspace, which is closed when the command ends."""
    from git_gage.ops.workspace import Workspace

    context = click.get_current_context()
    progress = context.with_resource(_ProgressBar()).show if sys.stderr.isatty() else None
    return context.with_resource(Workspace(progress=progress))


class _ProgressBar(ExitStack):
    def __init__(self) -> None:
        super().__init__()
        self._bar: Any = None

    def show(self, done: int, total: int) -> None:
        if total < _LONG_TRANSFER:
            return
        if self._bar is None:
            self._bar = self.enter_context(click.progressbar(length=total, label="transfer", file=sys.stderr))
        self._bar.update(done - self._bar.pos)
        if done >= total:
            self._bar = None
            self.close()


def finish(as_json: bool, value: dict[str, Any], shown: str, error: GageError | None) -> None:
    """Print a result that is there even though part of the command failed, then exit as that failure does."""
    result(as_json, value | ({"error": text.error_json(error)} if error else {}), shown)
    if error:
        raise click.exceptions.Exit(error.exit_code)


def duration(context: click.Context, parameter: click.Parameter, value: str | None) -> int | None:
    """A click callback for options like `--ttl 7d`."""
    from git_gage.core.durations import seconds

    return None if value is None else seconds(value)

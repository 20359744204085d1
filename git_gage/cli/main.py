"""Finds the command, runs it, and turns every failure into a message and an exit code."""

from __future__ import annotations

import io
import os
import sys
from contextlib import suppress
from importlib import import_module

import click

from git_gage import __version__
from git_gage.cli import base
from git_gage.cli.catalog import COMMANDS, EVERYDAY, SECTIONS
from git_gage.core.errors import GageError, Usage, explained
from git_gage.render import text


def _refuse_slips(context: click.Context, arguments: list[str]) -> None:
    """click drops the first value of an option that is given twice, and has no advice for a stray word."""
    command = context.command
    _, rest, order = command.make_parser(context).parse_args(list(arguments))
    for option in order:
        if isinstance(option, click.Option) and not (option.multiple or option.is_flag) and order.count(option) > 1:
            context.fail(f"{max(option.opts, key=len)} is given more than once, and takes one value")
    if isinstance(command, click.Group) and rest and (inner := command.get_command(context, rest[0])):
        _refuse_slips(click.Context(inner, context, rest[0]), rest[1:])
    elif rest and not (context.allow_extra_args or any(each.is_eager for each in order)):
        to = "A recipient goes after --to. " if any("--to" in each.opts for each in command.params) else ""
        hint = f"{to}A value with spaces needs quotes. See `{context.command_path} -h`."
        raise Usage("usage", f"{context.command_path} does not expect {rest[0]!r}", hint)


class _Commands(click.Group):
    """Imports a command's module only when that command runs."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"git_gage.cli.{COMMANDS[cmd_name]}")
        return next(c for c in vars(module).values() if isinstance(c, click.Command) and c.name == cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not args[0].startswith("-") and not ctx.resilient_parsing:
            from difflib import get_close_matches

            guess = "".join(f"; did you mean {name}?" for name in get_close_matches(args[0], COMMANDS, 1))
            ctx.fail(f"there is no command {args[0]!r}{guess}")
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            _refuse_slips(click.Context(command, ctx, name, **command.context_settings), rest)
        return name, command, rest

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        summaries = {name: summary for rows in SECTIONS.values() for name, _, summary in rows}
        every = {title: [name for name, _, _ in rows] for title, rows in SECTIONS.items()}
        for title, names in (every if ctx.meta.get("all commands") else EVERYDAY).items():
            with formatter.section(title):
                formatter.write_dl([(name, summaries[name]) for name in names])


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="git-gage")
def gage() -> None:
    """Hand a prompt, decisions, files and unfinished code to someone else's agent, signed and sealed."""


def run(arguments: list[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = gage.main(arguments or ["-h"], "git gage", complete_var="_GIT_GAGE_COMPLETE", standalone_mode=False)
        return status if isinstance(status, int) else 0
    except click.Abort:
        base.note("stopped")
        return 130
    except click.ClickException as mistake:
        context = getattr(mistake, "ctx", None)
        path = context.command_path if context else "git gage"
        if isinstance(mistake, click.exceptions.NoArgsIsHelpError):
            base.note(text.block(mistake.format_message()))
            return Usage.exit_code
        error: GageError = Usage("usage", mistake.format_message(), f"See `{path} -h`.")
    except Exception as exception:
        if os.environ.get("GIT_GAGE_DEBUG") and not isinstance(exception, GageError):
            sys.excepthook(type(exception), exception, exception.__traceback__)
        error = explained(exception)
    base.report(error)
    if "--json" in arguments:
        with suppress(OSError):  # The failure may be that standard output cannot be written.
            base.say_json({"error": text.error_json(error)})
    return error.exit_code

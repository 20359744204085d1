"""open, extract and git."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import click

from git_gage.cli import base, screen
from git_gage.core.ids import short
from git_gage.render import text

if TYPE_CHECKING:
    from git_gage.render.frame import Frame

_MOST_FLAGGED = 20


def _page(context: click.Context, parameter: click.Parameter, value: str | None) -> int | None:
    if value is None:
        return None if screen.is_watched(sys.stdout) and not context.params.get("as_json") else 1
    if value.lower() == "all":
        return None
    if not (value.isascii() and value.isdigit() and len(value) < 10 and int(value)):
        raise click.BadParameter("give a page number from 1, or `all`")
    return int(value)


page_option = click.option(
    "--page", callback=_page, metavar="N", help="A page number, or `all`. The default is 1, and all at a terminal."
)
hop_option = click.option(
    "--hop", type=int, metavar="N", help="In a forward, only the hop that the frame gives this number."
)


def show(as_json: bool, frame: Frame, wanted: int | None, more: str, *, is_diff: bool = False, **keys: object) -> None:
    from git_gage.render import frame_text

    if wanted is None and not as_json and screen.is_watched(sys.stdout):
        from git_gage.cli import pager

        pager.show(frame, is_diff=is_diff)
    else:
        page = frame_text.page(frame, wanted, more, counted=as_json)
        base.result(as_json, page.to_json() | keys, page.text)
    if withheld := frame.assessment.withheld:
        base.report(withheld)
        raise click.exceptions.Exit(1)


def flag_steering(paths: Sequence[str]) -> None:
    if paths:
        base.note("Agents, editors or CI take orders from these files. Review them before you run any of those there:")
        for path in paths[:_MOST_FLAGGED]:
            base.note(f"  {text.capped(path)}")
        if len(paths) > _MOST_FLAGGED:
            base.note(f"  and {len(paths) - _MOST_FLAGGED:,} more, which --json lists")


def flag_unfiltered(filters: Mapping[str, str]) -> None:
    if not (unfiltered := sorted(filters.items())):
        return
    base.note(
        f"The real content of {text.count(len(unfiltered), 'file')} did not arrive, as a filter could not make it.",
        "These are as git stores them (a Git LFS pointer, say, or ciphertext):",
        text.table([(path, f"filter {name}") for path, name in unfiltered[:_MOST_FLAGGED]], indent="  "),
    )
    if len(unfiltered) > _MOST_FLAGGED:
        base.note(f"  and {len(unfiltered) - _MOST_FLAGGED:,} more")
    if "lfs" in filters.values():
        base.note("Once the sender has pushed that content, run `git lfs pull` there.")


@click.command("open")
@click.argument("identifier", metavar="[ID]", required=False)
@click.option("--find", metavar="TEXT", help="Show only the turns of its transcript that hold this, in any case.")
@page_option
@base.json_option
def open_(identifier: str | None, find: str | None, page: int | None, as_json: bool) -> None:
    """Read a handoff that you accepted or sent, inside the frame that says whose data it is.

    Where you took a handoff, ID can be left out.
    """
    from git_gage.ops.reading import read
    from git_gage.ops.trust import places
    from git_gage.render import frame

    ws = base.workspace()
    opened = read.open_handoff(ws, places.or_current(ws, identifier))
    more = "the same command, with" if find else f"git gage open {short(opened.assessment.record.id)}"
    show(as_json, frame.of_handoff(opened, find), page, f"{more} --page")


@click.command()
@click.argument("identifier", metavar="ID")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False))
@hop_option
@base.json_option
def extract(identifier: str, folder: str, hop: int | None, as_json: bool) -> None:
    """Write each item of an accepted handoff to DIR/<its path>, byte for byte. It never overwrites."""
    from git_gage.ops.reading.extract import extract as write_out

    done = write_out(base.workspace(), identifier, folder, hop)
    value = {
        "id": done.assessment.record.id,
        "folder": text.exact_path(done.folder),
        "files": [item.path for item in done.items],
        "flagged": done.steering,
    }
    base.result(as_json, value, f"wrote {text.count(len(done.items), 'file')} to {done.folder}")
    flag_steering(done.steering)
    if done.has_changes and done.assessment.record.arrival:
        base.note(f"For its unfinished code, run: git gage apply {short(done.assessment.record.id)}")


@click.command(context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False})
@click.argument("arguments", metavar="ARGS...", nargs=-1, required=True, type=click.UNPROCESSED)
def git(arguments: tuple[str, ...]) -> None:
    """Run stock git on the store, with you and your confirmed contacts as its allowed signers.

    What it prints is not framed. Example: git gage git log --show-signature --glob=refs/gage
    """
    from git_gage.ops.reading import stock_git

    raise click.exceptions.Exit(stock_git.run(base.workspace(), arguments))

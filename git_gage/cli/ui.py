"""ui."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection

import click

from git_gage.cli import base, screen
from git_gage.core.errors import Unavailable
from git_gage.ops.workspace import current_folder


def _collect(cwd: str, reading: Connection, reports: Connection) -> None:
    """Each round, it sends what failed and the news. That ends it if the page has gone."""
    from git_gage.cli.receive import report_side_effects
    from git_gage.ops.receiving.watch import rounds

    reading.close()
    with suppress(BrokenPipeError, KeyboardInterrupt):
        for pulled, _ in rounds(cwd, sys.maxsize):
            report_side_effects(pulled._replace(failures=[]))
            news = [f"{each.effect.summary}. {each.effect.next_step}".strip() for each in pulled.report.notices]
            news += (f"mail was refused: {error.message}. {error.hint}" for _, error, _ in pulled.report.refused)
            reports.send(([(each.code, each.message) for each in pulled.failures], news))


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="The default is any free one.")
@click.option("--no-open", is_flag=True, help="Only print the address.")
def ui(port: int, no_open: bool) -> None:
    """Read handoffs, approve drafts and see your people in the browser. It collects mail until you stop it.

    It listens on 127.0.0.1 only. The address holds a secret that is new at each start: whoever has it can act as you.
    """
    cwd = current_folder()
    # Mail has a process of its own, as the outbox tells deliveries under way apart by process.
    reading, reports = multiprocessing.Pipe(duplex=False)
    collector = multiprocessing.get_context("fork").Process(target=_collect, args=(cwd, reading, reports), daemon=True)
    collector.start()
    reports.close()

    from git_gage.ui import app, html, screens, server
    from git_gage.ui.visit import Site

    site, serving = Site(cwd), server.Server(port)
    page = app.build(site, screens.ALL)
    html.compile_all()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        if not no_open and any(map(os.environ.get, screen.AGENT_SHELLS)):
            base.say(f"An agent reads this, so only your browser is given the secret for {serving.guard.origin}/")
            base.note("If no browser opens, run it in a terminal of your own.")
        else:
            base.say(f"Your page is at {serving.guard.address(page)}")
        base.note("Ctrl-C stops it.")
        if not no_open:
            server.open_browser(serving.guard.ticket(page, server.OPENING_SECONDS).address)
        import_module("pygit2")  # while the browser starts, so that the first diff does not wait for it
        while True:
            failures, news = reading.recv()
            site.failures = [Unavailable(*each) for each in failures]
            site.news.extend(news)
    except EOFError:
        raise Unavailable("not_collected", "collecting mail has stopped", "`git gage pull` says why.") from None
    except KeyboardInterrupt:
        pass
    finally:
        collector.terminate()
        serving.stop()

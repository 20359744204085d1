"""Runs a hook. `__main__` comes straight here, so nothing at the top of this file may import click or a key library.

No hook exits 2, which an agent host takes as an order to block what the user asked for.
"""

from __future__ import annotations

import sys

from git_gage.core.errors import Refused, Usage, explained

HOSTS = ("claude", "codex", "cursor", "gemini")


def _say(said: str) -> None:
    if said:
        sys.stdout.buffer.write(said.encode(errors="backslashreplace") + b"\n")
        sys.stdout.flush()


def _say_json(value: object) -> None:
    from git_gage.render import text

    _say(text.as_json(value, ascii_only=False))


def _words(arguments: list[str]) -> list[str]:
    return " ".join(arguments).replace("=", " ").split()


def _session_start(arguments: list[str]) -> int:
    from git_gage.ops.reading.waiting import waiting
    from git_gage.render import announcement

    mail = waiting()
    match _words(arguments):
        case []:
            _say(announcement.for_agent(mail))
        case ["--json"]:
            _say_json(announcement.to_json(mail))
        case ["--host", host] if host in HOSTS:
            if mail.ids:
                _say_json(announcement.for_host(host, mail))
        case _:
            raise _misused("session-start")
    return 0


def _collect(arguments: list[str]) -> int:
    from git_gage.cli import collector
    from git_gage.ops.reading.waiting import has_carrier, waiting

    match _words(arguments):
        case []:
            import gc

            gc.enable()  # This may be long work.
            return _post_merge([]) if has_carrier() and collector.collect() else 0
        case ["--host", "gemini"]:  # It waits for every hook, so `before-prompt` gives the news.
            collector.take_flag()
            if has_carrier():
                collector.start(0)
        case ["--host", host] if host in HOSTS:
            if has_carrier():
                from git_gage.render import announcement

                announced = set(waiting().ids)
                collector.start(collector.WAIT_SECONDS)
                if not announced.issuperset((mail := waiting()).ids):
                    _say_json(announcement.for_host(host, mail))
        case _:
            raise _misused("collect")
    return 0


def _before_prompt(arguments: list[str]) -> int:
    from git_gage.cli import collector

    if collector.take_flag():
        from git_gage.ops.reading.waiting import waiting
        from git_gage.render import announcement

        if (mail := waiting()).ids:
            _say_json(announcement.for_host("gemini", mail, "BeforeAgent"))
    return 0


def _post_merge(arguments: list[str]) -> int:
    from git_gage.ops.reading.waiting import waiting

    if (mail := waiting()).ids or mail.unpulled:
        from git_gage.render import announcement

        _say(announcement.summary(mail))
    return 0


def _commit_msg(arguments: list[str]) -> int:
    from git_gage.ops.ci import hook_checks

    if len(arguments) != 1:
        raise _misused("commit-msg")
    hook_checks.commit_message(arguments[0])
    return 0


def _need_own_hook() -> None:
    from git_gage.install import setup_git
    from git_gage.store.repo import checkout

    if not ((found := checkout.find(".")) and "pre-push" in setup_git.running(found)):
        message = "this clone holds handoffs in refs/gage/*, and pre-commit does not show whether a push carries them"
        raise Refused("would_publish", message, "Run `git gage setup git`, whose hook sees every ref. Then push again.")


def _pre_push(arguments: list[str]) -> int:
    from git_gage.ops.ci import hook_checks

    if len(arguments) == 2:
        remote, url = arguments
        updates = hook_checks.parse_updates(sys.stdin.buffer.read().decode(errors="surrogateescape"))
    elif not arguments and (push := hook_checks.from_pre_commit()):
        remote, url, updates = push
    else:
        raise _misused("pre-push")
    hook_checks.guard_refs(remote, url, updates)
    if not arguments and hook_checks.may_publish_unseen(remote, url):
        _need_own_hook()
    hook_checks.guard_links(remote, updates)
    for base, tip in hook_checks.ranges_to_verify(remote, updates):
        import gc

        from git_gage.cli.main import run

        gc.enable()  # This may be long work.
        if run(["verify", f"{base}..{tip}", "--policy-from", base]):
            print("git-gage: the push was stopped. `git push --no-verify` leaves this check to CI.", file=sys.stderr)
            return 1
    return 0


def _before_shell(arguments: list[str]) -> int:
    from git_gage.cli import shell_guard

    _say_json(shell_guard.answer(sys.stdin.buffer.read(), codex=_words(arguments) == ["--host", "codex"]))
    return 0


_HOOKS = {
    "session-start": _session_start,
    "collect": _collect,
    "before-prompt": _before_prompt,
    "before-shell": _before_shell,
    "commit-msg": _commit_msg,
    "pre-push": _pre_push,
    "post-merge": _post_merge,
}


def _misused(name: str) -> Usage:
    return Usage("usage", f"those are not the arguments of the {name} hook", f"See `git gage hook {name} -h`.")


def run_hook(name: str, arguments: list[str]) -> int:
    try:
        return _HOOKS[name](arguments)
    except Exception as exception:
        from git_gage.render import text

        error = explained(exception)
        print(text.lines(f"git-gage: {text.cause(error)}", error.hint), file=sys.stderr)
        if "--json" in arguments:
            _say_json({"error": text.error_json(error)})
        # A writer that holds the home for a moment is no failure to put before the user of a host.
        return 0 if error.code == "home_busy" and "--json" not in arguments else 1


def shortcut(arguments: list[str]) -> int | None:
    """The hook's exit status, or None where click is to answer: for help, or a name that is no hook's."""
    if not arguments or arguments[0] not in _HOOKS or arguments[1:] in (["-h"], ["--help"]):
        return None
    return run_hook(arguments[0], arguments[1:])

"""The gate's report, for people and for CI systems. Every line starts with words of ours."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from git_gage.core.errors import GageError
from git_gage.core.ids import short
from git_gage.core.trailer import proof_path
from git_gage.ops.ci.report import Report, Result
from git_gage.render import text
from git_gage.render.text import Shown

_SUMMARY_LINES = 500  # GitHub drops a job summary of over 1 MiB
_NAME_CHARS = 64


def _subject(result: Result) -> str:
    if result.id:
        return short(result.id)
    return result.ref or (f"commit {result.commit[:12]}" if result.commit else "the change")


def route(signers: Sequence[str], receiver: str) -> str:
    """`signers` has the outermost first."""
    author, *forwarders = reversed(signers)
    return f"from {author}" + "".join(f" via {name}" for name in forwarders) + f", accepted by {receiver}"


@lru_cache(maxsize=1024)
def _name(name: str) -> str:
    return text.capped(name, _NAME_CHARS)


def _line(result: Result) -> str:
    if result.failure:
        where = f" in commit {result.commit[:12]}" if result.id and result.commit else ""
        return f"FAILED  {_subject(result)}{where}: {text.cause(result.failure)} [{result.failure.code}]"
    *signers, receiver = map(_name, (*result.signers, result.receiver or ""))
    return f"ok      {_subject(result)} {route(signers, receiver)}" + "; an earlier change links it too" * result.again


def _conclusion(report: Report) -> str:
    checked = f"{text.count(report.checked, 'handoff')} checked"
    if report.trouble:
        return f"could not check: {text.cause(report.trouble)} [{report.trouble.code}]; {checked}"
    checked += f" against the policy at {text.capped(report.policy_from or '')}"
    return (
        f"failed: {checked}; {text.count(len(report.failures), 'fault')}" if report.failures else f"passed: {checked}"
    )


def hints(report: Report) -> list[str]:
    errors = [report.trouble] if report.trouble else report.failures
    return list(dict.fromkeys(f"{error.code}: {error.hint}" for error in errors))


def plain(report: Report) -> str:
    return text.joined("\n", (*map(_line, report.results), _conclusion(report)))


def as_json(report: Report) -> dict[str, object]:
    results = [
        {
            "id": each.id,
            "ok": not each.failure,
            "code": each.failure.code if each.failure else "ok",
            "message": text.cause(each.failure) if each.failure else None,
            "signers": each.signers,
            "receiver": each.receiver and each.receiver,
            "commit": each.commit,
            "ref": each.ref,
            "again": each.again,
        }
        for each in report.results
    ]
    return {"ok": not report.error, "checked": report.checked, "results": results, "policy_from": report.policy_from}


def _annotation(error: GageError, subject: str, file: str | None) -> str:
    message = f"{subject}: {text.cause(error)}. {text.line(error.hint)}".replace("%", "%25")
    return f"::error {f'file={file},' if file else ''}title=git-gage {error.code}::{message}"


def github(report: Report) -> str:
    """The log, with a workflow command for each fault."""
    lines = [
        _annotation(each.failure, _subject(each), each.file and proof_path(each.file))
        for each in report.results
        if each.failure
    ]
    if report.trouble:
        lines.append(_annotation(report.trouble, "could not check", None))
    # The runner also obeys its older form of command, wherever in a line that stands.
    return Shown(text.lines(*lines, plain(report)).replace("##[", "## ["))


def github_summary(report: Report) -> str:
    """Markdown does not reach inside <pre>, so a name can make no link and no image."""
    from html import escape as html

    shown = sorted(report.results, key=lambda each: not each.failure)[:_SUMMARY_LINES]
    more = [f"and {len(report.results) - len(shown):,} more in the log"] * (len(shown) < len(report.results))
    body = text.joined("\n", (_conclusion(report), *map(_line, shown), *more, *hints(report)))
    outcome = "could not check" if report.trouble else "failed" if report.failures else "passed"
    return f"### git-gage: {outcome}\n\n<pre>\n{html(body)}\n</pre>\n"


def junit(report: Report) -> str:
    from xml.etree import ElementTree

    cases: list[tuple[str, GageError | None]] = [(each.id or _subject(each), each.failure) for each in report.results]
    if report.trouble:
        cases.append(("could not check", report.trouble))
    counts = {"tests": len(cases), "failures": len(report.failures), "errors": int(bool(report.trouble))}
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", {"name": "git-gage"} | {k: str(n) for k, n in counts.items()})
    for name, error in cases:
        case = ElementTree.SubElement(suite, "testcase", classname="git-gage.verify", name=name)
        if error:
            tag = "error" if report.trouble else "failure"
            fault = ElementTree.SubElement(case, tag, type=error.code, message=text.cause(error))
            fault.text = text.line(f"{text.cause(error)}. {error.hint}")
    ElementTree.indent(root)
    return Shown(ElementTree.tostring(root, "us-ascii", xml_declaration=True).decode())

"""What came in while another command collected mail. The next pull reports whatever that command has not."""

from __future__ import annotations

import json
from typing import Any

from git_gage.core.errors import Refused
from git_gage.core.keys import stored_key
from git_gage.core.manifest import NoticeType
from git_gage.ops.receiving.handlers import Notice
from git_gage.ops.receiving.intake import DUPLICATE, Refusal, Report
from git_gage.ops.sending.notices import Effect
from git_gage.ops.trust import verdicts
from git_gage.ops.trust.parties import party
from git_gage.ops.workspace import Workspace
from git_gage.store.home.mail import PENDING

_MOST = 1_000  # reports. Older ones go; their mail is in the inbox all the same.


def keep(ws: Workspace, report: Report) -> None:
    if any(report):
        received = [each.record.id for each in report.received]
        notices = [(each.id, each.type, each.sender.key.token, each.effect[:2]) for each in report.notices]
        refused = [(source, (error.code, error.message, error.hint), kept) for source, error, kept in report.refused]
        with ws.home.db.transaction():
            ws.home.db.run("INSERT INTO unreported VALUES (NULL, ?, 0)", json.dumps([received, notices, refused]))
            ws.home.db.run("DELETE FROM unreported WHERE seq <= last_insert_rowid() - ?", _MOST)


def news(ws: Workspace) -> Report:
    """The notices and refusals that nobody has been told of, for the caller to show now."""
    report, db = Report([], [], []), ws.home.db
    with db.transaction():
        for (body,) in db.rows("SELECT body FROM unreported WHERE NOT shown ORDER BY seq"):
            _add_news(ws, report, *json.loads(body)[1:])
        db.run("UPDATE unreported SET shown = 1")
    return report._replace(refused=[each for each in report.refused if each.error.code != DUPLICATE])


def _add_news(ws: Workspace, report: Report, notices: list[Any], refused: list[Any]) -> None:
    for identifier, kind, token, effect in notices:
        report.notices.append(Notice(identifier, NoticeType(kind), party(ws, stored_key(token)), Effect(*effect)))
    report.refused.extend(Refusal(source, Refused(*error), kept) for source, error, kept in refused)


def take(ws: Workspace, *, repeat: bool = False) -> Report:
    """With `repeat`, also what `news` has given, since a script reads it from `pull`. Statements are said just once."""
    report, db = Report([], [], []), ws.home.db
    if not db.value("SELECT 1 FROM unreported"):
        return report
    with db.transaction():
        for body, shown in db.rows("SELECT body, shown FROM unreported ORDER BY seq"):
            received, notices, refused = json.loads(body)
            records = (record for identifier in received for record in ws.home.mail.starting(identifier))
            report.received.extend(verdicts.assess_all(ws, (each for each in records if each.state == PENDING)))
            if not shown:
                _add_news(ws, report, notices, refused)
            elif repeat:
                _add_news(ws, report, [each for each in notices if each[1] != NoticeType.STATEMENTS], refused)
        db.run("DELETE FROM unreported")
    return report

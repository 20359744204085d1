"""One tool call, from its arguments to its result, under either way that the protocol has of asking the host.

Up to revision 2025-11-25 the server sends a request of its own in mid-call. From 2026-07-28 it returns the request,
and the host calls again with the response.
"""

from __future__ import annotations

import secrets
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from anyio import to_thread
from mcp import MCPError, types
from mcp.server import ServerRequestContext
from mcp.shared.message import ServerMessageMetadata
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS
from pydantic import ValidationError

from git_gage.mcp import consent, failures, page, place
from git_gage.mcp.tool import Answer, Question, Tool
from git_gage.ops.workspace import Workspace, current_folder
from git_gage.render import text
from git_gage.store.home.location import agent_secret

if TYPE_CHECKING:
    from git_gage.ui.asking import Asked

Context = ServerRequestContext[Any]
Outcome = TypeVar("Outcome")

_CONSENT, _ROOTS = "consent", "roots"
_ROOTS_SECONDS = 5


async def _work(folder: Callable[[], str], job: Callable[[Workspace], Outcome]) -> Outcome | Answer:
    """A new workspace, which one thread opens, uses and closes."""

    def work() -> Outcome | Answer:
        try:
            with Workspace(folder()) as ws:
                return job(ws)
        except Exception as failure:
            return Answer(failures.describe(failure), failed=True)

    return await to_thread.run_sync(work)


def _result(answer: Answer) -> types.CallToolResult:
    content = types.TextContent(type="text", text=text.unstyled(text.line(answer.text)))
    return types.CallToolResult(content=[content], is_error=answer.failed)


async def _ask_elsewhere(
    question: Question, cause: str, asked: Asked | None = None, response: object = None
) -> types.CallToolResult:
    """On the page. `response` is the host's, if it was asked to open that."""
    asked = asked or page.put(question)
    if asked is None or (yes := await page.answer(asked, response)) is None:
        return _result(consent.unasked(question, cause))
    return await _act_if(yes, question)


async def _conclude(question: Question, response: object) -> types.CallToolResult:
    if response is None:
        return await _ask_elsewhere(question, consent.CANNOT_ASK)
    return await _act_if(consent.approves(response), question)


async def _act_if(yes: bool, question: Question) -> types.CallToolResult:
    if not yes:
        return _result(consent.unapproved(question))
    return _result(await _work(lambda: question.folder, question.act))


async def _request(context: Context, request: Any, result: type[Any], seconds: float | None = None) -> object:
    """The host's response, or None if it has none that can be used."""
    related = ServerMessageMetadata(related_request_id=context.request_id)
    try:
        return await context.session.send_request(request, result, seconds, related)
    except (MCPError, ValidationError):
        return None


class Calls:
    def __init__(self, tools: Iterable[type[Tool]], repo: str | None) -> None:
        self._tools = {tool.name: tool for tool in tools}
        self._repo = repo
        self._started_in = current_folder()
        self._known = place.Known()
        self._open = consent.OpenQuestions()

    async def handle(
        self, context: Context, call: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        if call.name not in self._tools:
            raise MCPError(types.INVALID_PARAMS, f"there is no tool {call.name[:80]!r}")
        responses = call.input_responses or {}
        if conclude := self._open.take(call):
            return await conclude(responses.get(_CONSENT))
        try:
            tool = self._tools[call.name].model_validate(call.arguments or {})
        except ValidationError as mistakes:
            return _result(Answer(failures.describe(failures.bad_arguments(mistakes)), failed=True))
        session = context.session
        host = session.client_params.client_info.name if session.client_params else ""
        tool.called_by(host, call.meta)
        mid_call = context.protocol_version in HANDSHAKE_PROTOCOL_VERSIONS
        offered = session.client_capabilities

        roots: object = None
        if tool.uses_repository and self._repo is None and offered and offered.roots is not None:
            if mid_call:
                roots = await _request(context, types.ListRootsRequest(), types.ListRootsResult, _ROOTS_SECONDS)
            elif call.request_state == _ROOTS:
                roots = responses.get(_ROOTS)
            else:
                return types.InputRequiredResult(
                    input_requests={_ROOTS: types.ListRootsRequest()}, request_state=_ROOTS
                )

        outcome = await _work(lambda: self._folder(tool, roots), partial(self._run, tool))
        if isinstance(outcome, Answer):
            return _result(outcome)
        if agent_secret():  # There is nobody to ask, and such a key deals only with its own person.
            return _result(await _work(lambda: outcome.folder, outcome.act))
        request, link_id = consent.request(outcome, offered, host), None
        conclude = partial(_conclude, outcome)
        if isinstance(request, str):
            if not (page.opens_links(offered, host) and (asked := page.put(outcome))):
                return await _ask_elsewhere(outcome, request)
            link_id = secrets.token_hex(8) if mid_call else None
            conclude, request = partial(_ask_elsewhere, outcome, request, asked), page.request(outcome, asked, link_id)
        if mid_call:
            result = await conclude(await _request(context, request, types.ElicitResult))
            if link_id:
                await session.send_elicit_complete(link_id, context.request_id)
            return result
        return types.InputRequiredResult(
            input_requests={_CONSENT: request}, request_state=self._open.add(call, conclude)
        )

    def _run(self, tool: Tool, ws: Workspace) -> Answer | Question:
        if tool.uses_repository and tool.hints.read_only_hint:
            self._known.locate(ws)
        return tool.run(ws)

    def _folder(self, tool: Tool, roots: object) -> str:
        if not tool.uses_repository:
            return self._started_in
        uris = [str(root.uri) for root in roots.roots] if isinstance(roots, types.ListRootsResult) else []
        return place.choose(self._repo, uris, self._started_in)

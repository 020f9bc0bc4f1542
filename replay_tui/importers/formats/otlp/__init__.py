"""OpenTelemetry traces with the GenAI or the OpenInference attributes. A trace is a run.

Spans are exported as they end, in any order and sometimes twice, so a trace is read whole.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from replay_tui.core.base.jsontext import Json, compact
from replay_tui.core.base.text import count_of
from replay_tui.core.base.times import EPOCH
from replay_tui.core.model.records import Record, Response, Run, TitleRank, Usage
from replay_tui.importers.formats.any_agent import UNWRAPPERS
from replay_tui.importers.formats.interface import Format
from replay_tui.importers.formats.otlp import gemini_cli
from replay_tui.importers.formats.otlp.messages import (
    answer_in,
    chain_input,
    chain_output,
    question_in,
)
from replay_tui.importers.formats.otlp.spans import Span, resources_in, scopes_in, spans_in
from replay_tui.importers.reading.conversation import Conversation
from replay_tui.importers.reading.fields import (
    content_text,
    dig,
    embedded_json,
    first_text,
    integer_at,
    objects_at,
    text_at,
)
from replay_tui.importers.reading.source import Source
from replay_tui.importers.reading.unread import warn_if_unread
from replay_tui.importers.reading.usage import inclusive_usage

NAME = "otlp"

Role = Literal["tool", "model", "agent", "chain", ""]
_ROLES: dict[str, Role] = {
    **dict.fromkeys(("execute_tool", "tool", "tool_call", "ai.toolcall"), "tool"),
    **dict.fromkeys(("chat", "generate_content", "text_completion", "completion", "llm"), "model"),
    **dict.fromkeys(("invoke_agent", "invoke_workflow", "agent"), "agent"),
    **dict.fromkeys(("chain", "workflow"), "chain"),
}
_ROLE_NAMES = (
    *("gen_ai.operation.name", "openinference.span.kind"),
    *("traceloop.span.kind", "llm.request.type", "ai.operationId"),
)
_TOOL_NAMES = ("gen_ai.tool.name", "tool.name", "ai.toolCall.name", "traceloop.entity.name")
_CALL_IDS = ("gen_ai.tool.call.id", "tool_call.id", "tool.id", "ai.toolCall.id")
_ARGUMENTS = (
    *("gen_ai.tool.call.arguments", "input.value", "gcp.vertex.agent.tool_call_args"),
    *("tool_arguments", "ai.toolCall.args", "traceloop.entity.input"),
)
_RESULTS = (
    *("gen_ai.tool.call.result", "output.value", "gcp.vertex.agent.tool_response"),
    *("tool_response", "ai.toolCall.result", "traceloop.entity.output"),
)
_TOKENS = {
    "input": ("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt"),
    "output": (
        *("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens"),
        "llm.token_count.completion",
    ),
    "cached": (
        *("gen_ai.usage.cache_read.input_tokens", "gen_ai.usage.cache_read_input_tokens"),
        "llm.token_count.prompt_details.cache_read",
    ),
    "cache_write_tokens": (
        *("gen_ai.usage.cache_creation.input_tokens", "gen_ai.usage.cache_creation_input_tokens"),
        "llm.token_count.prompt_details.cache_write",
    ),
}


def recognises(record: Json) -> bool:
    return any(scopes_in(resource) for resource in resources_in(record))


def read(source: Source) -> Iterator[Record]:
    traces: dict[str, dict[str, Span]] = {}
    conversations: dict[str, dict[str, Span]] = {}
    for export in source.records():
        # A collector may write logs and metrics to the same file.
        if not resources_in(export) and not export.keys() & {"resourceLogs", "resourceMetrics"}:
            source.warn("A record was skipped: it holds no spans.")
        for span in spans_in(export):
            if not (span.trace and span.id):
                source.warn("A span was skipped: it has no trace id or no span id.")
                continue
            if conversation := gemini_cli.conversation_of(span):
                conversations.setdefault(conversation, {}).setdefault(span.id, span)
                continue
            if not _role(span):
                warn_if_unread(source, {"type": "span", "span": span.raw})
            # Of other spans, only their place in the tree is needed.
            kept = span if _role(span) else replace(span, attributes={}, raw={})
            traces.setdefault(span.trace, {}).setdefault(span.id, kept)
    for conversation, spans in conversations.items():
        yield from gemini_cli.read(conversation, list(spans.values()))
    unrelated = 0
    for trace, spans in traces.items():
        if any(map(_role, spans.values())):
            yield from _run(trace, spans)
        else:
            unrelated += 1
    if unrelated and not source.is_live:
        source.warn(f"Skipped {count_of(unrelated, 'trace')} with no agent, model or tool span.")


def _role(span: Span) -> Role:
    roles = (_ROLES.get(span.text(name).lower()) for name in _ROLE_NAMES)
    if role := next(filter(None, roles), None):
        return role
    if span.text("gen_ai.operation.name"):
        return ""
    if span.text("gen_ai.tool.name"):
        return "tool"
    return "model" if span.text("gen_ai.request.model") else ""


def _run(trace: str, by_id: dict[str, Span]) -> Iterator[Record]:
    spans = sorted(filter(_role, by_id.values()), key=lambda span: span.start or EPOCH)
    question, asker = _question(spans)

    def fact(*names: str) -> str:
        return next(filter(None, (span.text(*names) for span in spans)), "")

    yield Run(
        id=trace,
        agent=fact("gen_ai.agent.name", "agent.name") or spans[0].service,
        model=fact("gen_ai.request.model", "gen_ai.response.model", "llm.model_name"),
        title="" if question else spans[0].name,
        title_rank=TitleRank.PLACEHOLDER,
    )
    talk = Conversation(trace, unwrappers=UNWRAPPERS)
    yield from talk.prompt("prompt", question, spans[0].start, asker.raw)
    wrappers = _wrappers(spans, by_id)
    last_answer = ""
    for span in spans:
        if _role(span) == "tool":
            yield from _call(talk, span)
        elif _role(span) == "model":
            yield _response(talk, span, is_repeat=span.id in wrappers)
            if (answer := answer_in(span)) not in ("", last_answer):
                last_answer = answer
                talk.say(span.id, answer, span.end, span.raw)
    outer = spans[0]
    if not last_answer and _role(outer) != "tool":
        talk.say(outer.id, answer_in(outer) or chain_output(outer), outer.end, outer.raw)
    yield from talk.end_turn(is_provisional=True)
    if not talk.last_key:
        talk.say(outer.id, f"{outer.name} (its content was not recorded)", outer.start, outer.raw)
        yield from talk.end_turn(is_provisional=True)


def _question(spans: list[Span]) -> tuple[str, Span]:
    """Give the outermost question and its span. Inner spans wrap it in templates."""
    for span in spans:
        role = _role(span)
        if role == "tool":
            break
        if question := question_in(span) or (chain_input(span) if role != "model" else ""):
            return question, span
    return "", spans[0]


def _wrappers(spans: list[Span], by_id: dict[str, Span]) -> set[str]:
    """Find the spans above one that counts tokens. Each layer of a framework counts them again."""
    found: set[str] = set()
    for span in spans:
        parent = span.parent if _role(span) == "model" and _usage(span).tokens else ""
        while parent in by_id and parent not in found and _role(by_id[parent]) != "tool":
            found.add(parent)
            parent = by_id[parent].parent
    return found


def _usage(span: Span) -> Usage:
    return inclusive_usage({kind: span.first(*names) for kind, names in _TOKENS.items()})


def _response(talk: Conversation, span: Span, *, is_repeat: bool) -> Response:
    """Make a model span's response. A repeat takes back what an earlier import counted for it."""
    if is_repeat:
        return Response(run=talk.run, key=span.id, usage=_usage(span), is_repeat=True)
    model = span.text("gen_ai.response.model", "gen_ai.request.model", "llm.model_name")
    return talk.spend(span.id, _usage(span), span.end, model=model)


def _call(talk: Conversation, span: Span) -> Iterator[Record]:
    tool = span.text(*_TOOL_NAMES) or span.name.removeprefix("execute_tool ")
    arguments, call_id = span.first(*_ARGUMENTS), span.text(*_CALL_IDS)
    yield talk.call(span.id, tool, arguments, span.start, span.raw, call_id=call_id)
    returned = span.first(*_RESULTS)
    answer = embedded_json(returned)
    # An MCP tool answers with blocks of content and a flag.
    text = content_text(objects_at(answer, "content")) or (
        returned if isinstance(returned, str) else "" if returned is None else compact(returned)
    )
    has_failed = span.has_failed or dig(answer, "isError") is True
    if has_failed:
        text = "\n".join(filter(None, [text, _reason(span)]))
    result = talk.result(span.id, text, span.end, None)
    code = integer_at(span.attributes, "process.exit.code") or result.exit_code
    yield replace(result, failed=has_failed or bool(code), exit_code=code)


def _reason(span: Span) -> str:
    raised = (
        first_text(event, "exception.message", "exception.type") for _, event in span.events()
    )
    stated = text_at(span.raw, "status", "message")
    return stated or next(filter(None, raised), "") or span.text("error.type")


FORMAT = Format(NAME, recognises, read)

"""The spans that Gemini CLI exports about itself, which follow the GenAI convention only in part.

Each call to the model or a tool may be a trace of its own, so a run is a conversation. The
attributes for messages hold Gemini CLI's own objects, as JSON that is cut at 10,000 characters.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pydantic_core import from_json

from replay_tui.core.base.jsontext import content_hash
from replay_tui.core.base.times import EPOCH
from replay_tui.core.model.records import Record, Run, Usage
from replay_tui.importers.formats.gemini_cli.outputs import (
    files_before,
    response_text,
    unwrap,
    workspace_in,
)
from replay_tui.importers.formats.otlp.spans import Span
from replay_tui.importers.reading.conversation import Conversation
from replay_tui.importers.reading.fields import dig, objects_at, text_at
from replay_tui.importers.reading.prompts import without_boilerplate
from replay_tui.importers.reading.usage import count_at

_STEPS = ("user_prompt", "llm_call", "tool_call")
_WRAPPERS = ("schedule_tool_calls", "agent_call", "system_prompt")
_CUT = re.compile(r"\.\.\.\[TRUNCATED: original length \d+\]\Z")


def conversation_of(span: Span) -> str:
    """Name the run of a span that is Gemini CLI's own. Any other gives nothing."""
    is_own = "gemini-cli" in (span.text("gen_ai.agent.name"), span.service)
    if not is_own or span.text("gen_ai.operation.name") not in (*_STEPS, *_WRAPPERS):
        return ""
    # Not the session's id itself, which is the run of its chat recording.
    return content_hash(span.text("gen_ai.conversation.id") or span.trace)


def read(run: str, spans: list[Span]) -> Iterator[Record]:
    spans = [span for span in spans if span.text("gen_ai.operation.name") in _STEPS]
    spans.sort(key=lambda span: span.start or EPOCH)
    yield Run(id=run, agent="gemini-cli")
    talk, last_prompt = Conversation(run, unwrappers=(unwrap,)), ""
    for span in spans:
        operation = span.text("gen_ai.operation.name")
        if operation == "tool_call":
            yield from _call(talk, span)
            continue
        sent = _text_sent(span)
        yield Run(id=run, folder=workspace_in(sent))
        if (prompt := without_boilerplate(sent)) not in ("", last_prompt):
            last_prompt = prompt
            yield from talk.prompt(f"{span.id}:prompt", prompt, span.start, span.raw)
        if operation == "llm_call":
            yield from _reply(talk, span)
    yield from talk.end_turn(is_provisional=True)


def _attribute(span: Span, name: str) -> Any:
    """Parse as much of an attribute's JSON as there is. Plain text is given back."""
    text = _CUT.sub("", span.text(name))
    try:
        return from_json(text, allow_partial="trailing-strings") if text[:1] in "[{" else text
    except (ValueError, TypeError):
        return text


def _text_sent(span: Span) -> str:
    """Give what the user has just said. A history that was cut does not reach that far."""
    sent = _attribute(span, "gen_ai.input.messages")
    if span.text("gen_ai.operation.name") == "user_prompt":
        return text_at(sent) or _words(objects_at(sent))
    is_cut = _CUT.search(span.text("gen_ai.input.messages"))
    return "" if is_cut else "".join(_words(objects_at(m, "parts")) for m in objects_at(sent)[-1:])


def _words(parts: list[Any]) -> str:
    return "".join(text_at(part, "text") for part in parts if not part.get("thought"))


def _reply(talk: Conversation, span: Span) -> Iterator[Record]:
    model = span.text("gen_ai.request.model")
    counts = {side: span.first(f"gen_ai.usage.{side}_tokens") for side in ("input", "output")}
    yield from talk.answered_by(model)
    usage = Usage(count_at(counts, "input"), count_at(counts, "output"))
    yield talk.spend(span.id, usage, span.end, model=model)
    # Only a streamed answer is a list. The others are Gemini CLI's questions to a helper model.
    chunks = objects_at(_attribute(span, "gen_ai.output.messages"))
    talk.say(span.id, "".join(_words(objects_at(c, "parts")) for c in chunks), span.end, span.raw)


def _call(talk: Conversation, span: Span) -> Iterator[Record]:
    request = _attribute(span, "gen_ai.input.messages")
    tool, call_id = span.text("gen_ai.tool.name"), span.text("gen_ai.tool.call_id")
    arguments = dig(request, "args") or span.first("gen_ai.tool.call.arguments")
    call = talk.call(span.id, tool, arguments, span.start, span.raw, call_id=call_id)
    yield call
    ended = _attribute(span, "gen_ai.output.messages")
    parts = objects_at(ended, "response", "responseParts")
    text = "\n".join(response_text(part.get("functionResponse")) for part in parts)
    result = talk.result(span.id, text or text_at(span.raw, "status", "message"), span.end, None)
    if span.has_failed or text_at(ended, "status") in ("error", "cancelled"):
        yield replace(result, failed=True)
    elif text_at(ended, "status"):
        is_cut = _CUT.search(span.text("gen_ai.output.messages"))
        display = None if is_cut else dig(ended, "response", "resultDisplay")
        yield replace(result, before=files_before(call.edits, display, text))

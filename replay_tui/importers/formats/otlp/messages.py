"""What was asked and answered in a span. Each convention records that in its own way."""

import re
from typing import Any

from replay_tui.importers.formats.otlp.spans import Span
from replay_tui.importers.reading.fields import dig, embedded_json, first_text, objects_at, text_at

_FLATTENED = re.compile(
    r"(gen_ai\.prompt|gen_ai\.completion|llm\.input_messages|llm\.output_messages)\.(\d{1,6})\."
    r"(?:message\.)?(role|content|contents\.\d+\.message_content\.text)"
)
_QUESTION_NAMES = ("input", "question", "query", "task", "prompt")
_ANSWER_NAMES = ("output", "answer", "result")

Message = tuple[str, str]


def question_in(span: Span) -> str:
    """Give the user's last message. The ones before it belong to earlier traces."""
    request = embedded_json(span.first("gcp.vertex.agent.llm_request"))
    messages = [
        *_structured(span.first("gen_ai.input.messages", "ai.prompt.messages")),
        *_structured(dig(request, "contents")),
        *_flattened(span, "gen_ai.prompt", "llm.input_messages"),
        *(("user", _words(e)) for name, e in span.events() if name == "gen_ai.user.message"),
    ]
    return next((text for role, text in reversed(messages) if role == "user" and text), "")


def answer_in(span: Span) -> str:
    response = embedded_json(span.first("gcp.vertex.agent.llm_response"))
    texts = [
        *(text for _, text in _structured(span.first("gen_ai.output.messages"))),
        *(text for _, text in _flattened(span, "gen_ai.completion", "llm.output_messages")),
        *(_words(e.get("message")) for name, e in span.events() if name == "gen_ai.choice"),
        _words(dig(response, "content")),
        span.text("ai.response.text"),
    ]
    return next(filter(None, texts), "")


def chain_input(span: Span) -> str:
    return _plain(span.first("input.value"), _QUESTION_NAMES)


def chain_output(span: Span) -> str:
    return _plain(span.first("output.value"), _ANSWER_NAMES)


def _plain(value: Any, names: tuple[str, ...]) -> str:
    value = embedded_json(value)
    return value if isinstance(value, str) else first_text(value, *names)


def _structured(messages: Any) -> list[Message]:
    return [(text_at(m, "role"), _words(m)) for m in objects_at(embedded_json(messages))]


def _flattened(span: Span, *prefixes: str) -> list[Message]:
    roles: dict[int, str] = {}
    texts: dict[int, str] = {}
    for name, value in span.attributes.items():
        if (part := _FLATTENED.fullmatch(name)) and part[1] in prefixes and isinstance(value, str):
            found, index = roles if part[3] == "role" else texts, int(part[2])
            found[index] = found.get(index, "") + value
    return [(roles.get(index, ""), texts[index]) for index in sorted(texts)]


def _words(message: Any) -> str:
    """Give a message's text, without the calls, results and reasoning among its parts."""
    if isinstance(message, str):
        parsed = embedded_json(message)
        return message if isinstance(parsed, str) else _words({"parts": parsed})
    parts = objects_at(message, "parts") or objects_at(message, "content")
    texts = (first_text(p, "content", "text") for p in parts if p.get("type", "text") == "text")
    return "\n".join(filter(None, texts)) or text_at(message, "content")

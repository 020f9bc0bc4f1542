"""Warning when a reader passes over something that looks like a call, a result or a prompt.

Agents change their formats without notice. Bookkeeping of a new type is harmless, but work that is
recorded in a new place must not go missing in silence.
"""

from typing import Any

from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.text import one_line
from replay_tui.importers.reading.fields import first_text, object_at
from replay_tui.importers.reading.source import Source

_TYPE_WIDTH = 60
_CALL_TYPES = ("tool_use", "_call", "ActionEvent")
_RESULT_TYPES = ("tool_result", "_call_output", "_call_response", "ObservationEvent")
_CALL_FIELDS = frozenset(("tool_calls", "toolCalls", "functionCall", "tool_call_metadata"))
_RESULT_FIELDS = frozenset(("functionResponse", "source_call_id", "observation"))
_TOOL_ATTRIBUTES = ("gen_ai.tool.name", "tool.name", "ai.toolCall.name")
_PROMPT_ATTRIBUTES = ("gen_ai.input.messages", "ai.prompt.messages")
_SPEAKER_FIELDS = ("role", "type", "source")
_WORD_FIELDS = ("content", "message", "parts", "text")
# An object with none of these fields is none of the three, which settles most objects at once.
_TELLING_FIELDS = frozenset(
    (*_CALL_FIELDS, *_RESULT_FIELDS, *_SPEAKER_FIELDS, "kind", "action", "key")
)


def warn_if_unread(source: Source, record: Json) -> None:
    """Warn if a record that the reader passes over holds a call, a result or a prompt.

    It may be at any depth, in the shape of any format. The wording depends only on the record's
    type and on what it holds, so that warnings can be grouped.
    """
    if held := _first_held(record):
        source.warn(f"A record of type {_type_of(record)!r} was skipped, though it holds {held}.")


def _first_held(record: Json) -> str:
    containers: list[Any] = [record]
    for container in containers:
        if isinstance(container, dict):
            if not _TELLING_FIELDS.isdisjoint(container) and (shape := _shape_of(container)):
                return shape
            container = container.values()
        containers += [value for value in container if isinstance(value, (dict, list))]
    return ""


def _shape_of(value: Json) -> str:
    kind = value.get("type") or value.get("kind")
    # A type with no other field is only a mention, as in a list of what a model supports.
    kind = kind if isinstance(kind, str) and len(value) > 1 else ""
    if (
        kind.endswith(_CALL_TYPES)
        or _has_any(value, _CALL_FIELDS)
        or ("action" in value and ("args" in value or "observation" in value))
        or value.get("key") in _TOOL_ATTRIBUTES
    ):
        return "a tool call"
    speakers = [value.get(name) for name in _SPEAKER_FIELDS]
    if kind.endswith(_RESULT_TYPES) or _has_any(value, _RESULT_FIELDS) or speakers[0] == "tool":
        return "a tool's result"
    if ("user" in speakers or kind in ("user_message", "UserMessage")) and _has_words(value):
        return "a prompt"
    return "a prompt" if value.get("key") in _PROMPT_ATTRIBUTES else ""


def _has_any(value: Json, names: frozenset[str]) -> bool:
    """Tell whether one of these fields holds something other than a count or a flag."""
    if names.isdisjoint(value):
        return False
    return any(value[name] and not isinstance(value[name], int) for name in names & value.keys())


def _has_words(message: Json) -> bool:
    """Tell whether a user's message has words. It may instead be what carries a tool's result."""
    words = next((message[name] for name in _WORD_FIELDS if message.get(name)), None)
    if isinstance(words, list):
        return any(isinstance(part, str) or first_text(part, "text") for part in words)
    return isinstance(words, str)


def _type_of(record: Json) -> str:
    """Name a record by its type, and by that of what it wraps."""
    wrapped = (object_at(record, name) for name in ("payload", "data", "attachment"))
    inner = first_text(record, "subtype") or first_text(next(filter(None, wrapped), {}), "type")
    outer = first_text(record, "type", "kind", "event", "role") or "unknown"
    return one_line(f"{outer}/{inner}" if inner else outer, _TYPE_WIDTH)

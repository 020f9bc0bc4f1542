"""OpenHands 1: an event has a `kind`, and a result names the event of its call."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from replay_tui.core.base.jsontext import Json
from replay_tui.core.model.records import Record, Response, Result
from replay_tui.importers.formats.openhands.shell import ShellConversation
from replay_tui.importers.reading.fields import (
    content_text,
    dig,
    first_text,
    object_at,
    objects_at,
    text_at,
    time_at,
)
from replay_tui.importers.reading.source import Source
from replay_tui.importers.reading.unread import warn_if_unread
from replay_tui.importers.reading.usage import inclusive_usage

_REFUSALS = ("UserRejectObservation", "AgentErrorEvent")
_RETOLD = ("SystemPromptEvent", "ConversationStateUpdateEvent", "LLMCompletionLogEvent")
_KIND_ENDINGS = ("Event", "Observation", "Condensation", "CondensationRequest")


def is_event(record: Any) -> bool:
    is_sourced = dig(record, "source") in ("agent", "user", "environment", "hook")
    return is_sourced and text_at(record, "kind").endswith(_KIND_ENDINGS)


def translate(
    events: list[Json], talk: ShellConversation, state: Json, source: Source
) -> Iterator[Record]:
    """Yield the events' records. Usage is kept apart from them, in the conversation's `state`."""
    usages = _usages_in(state)
    # A model may use one call id twice, so a call's key is its event's id.
    keys_by_call: dict[str, str] = {}
    for position, event in enumerate(events):
        kind, at = text_at(event, "kind"), time_at(event, "timestamp")
        key, call_id = text_at(event, "id") or f"#{position}", text_at(event, "tool_call_id")
        if (response_id := text_at(event, "llm_response_id")) in usages:
            yield _response(talk, usages.pop(response_id), at)
        if kind == "MessageEvent":
            speak = talk.prompt if event.get("source") == "user" else talk.note
            yield from speak(key, content_text(dig(event, "llm_message", "content")), at, event)
        elif kind == "ActionEvent":
            keys_by_call[call_id] = key
            talk.think(text_at(event, "reasoning_content"))
            talk.think(content_text(event.get("thought")))
            tool, folder = text_at(event, "tool_name"), talk.folder
            yield talk.call(key, tool, _arguments(event), at, event, call_id=call_id, folder=folder)
        elif kind == "ObservationEvent" or (kind in _REFUSALS and call_id):
            call = text_at(event, "action_id")
            call = call if call in talk.unanswered else keys_by_call.get(call_id, call_id)
            yield _result(talk, call, event)
        elif kind == "Condensation":
            yield from talk.compaction(key, text_at(event, "summary"), at, event)
        elif kind.endswith("ErrorEvent"):
            reason = first_text(event, "detail", "error", "code")
            yield from talk.note(key, f"Error: {reason}", at, event)
        elif kind not in _RETOLD:
            warn_if_unread(source, event)
    yield from (_response(talk, counts, None) for counts in usages.values())


def _usages_in(state: Json) -> dict[str, Json]:
    """Give each response's counts by its id, from a saved conversation or an evaluation."""
    metrics = [*object_at(state, "stats", "usage_to_metrics").values(), state.get("metrics")]
    listed = (counts for each in metrics for counts in objects_at(each, "token_usages"))
    return {name: counts for counts in listed if (name := text_at(counts, "response_id"))}


def _response(talk: ShellConversation, counts: Json, at: datetime | None) -> Response:
    name, model = counts["response_id"], text_at(counts, "model")
    return talk.spend(name, inclusive_usage(counts), at, model=model, response_id=name)


def _arguments(event: Json) -> Any:
    """Give a call's arguments. If they were invalid, it has no action but only the request."""
    action = {name: value for name, value in object_at(event, "action").items() if name != "kind"}
    requested = dig(event, "tool_call", "function") or event.get("tool_call")
    return action or dig(requested, "arguments")


def _result(talk: ShellConversation, key: str, event: Json) -> Result:
    if event["kind"] in _REFUSALS:
        text = text_at(event, "error") or f"Rejected: {text_at(event, 'rejection_reason')}"
        return talk.answer(key, event, text, is_error=True)
    observation = object_at(event, "observation")
    text = content_text(observation.get("content")) or first_text(observation, "output", "message")
    text = "\n".join(filter(None, [text_at(observation, "error"), text]))
    is_error = observation.get("is_error") is True or bool(observation.get("error"))
    return talk.answer(key, event, text, is_error=is_error)

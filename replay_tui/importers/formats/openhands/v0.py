"""OpenHands 0: an event has an `action` or an `observation`, which names its `cause`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from replay_tui.core.base.jsontext import Json
from replay_tui.core.model.records import Record, Step
from replay_tui.importers.formats.openhands.shell import ShellConversation
from replay_tui.importers.reading.fields import (
    dig,
    embedded_json,
    first_text,
    integer_at,
    object_at,
    objects_at,
    text_at,
    time_at,
)
from replay_tui.importers.reading.outputs import ends_in_traceback
from replay_tui.importers.reading.source import Source
from replay_tui.importers.reading.unread import warn_if_unread

# The actions that are calls even where no tool call is recorded, and the tools that they mean.
_TOOLS = {
    "run": "execute_bash",
    "run_ipython": "execute_ipython_cell",
    "read": "read",
    "write": "write",
    "edit": "edit",
    "browse": "browse",
    "browse_interactive": "browser",
    "call_tool_mcp": "mcp",
    "delegate": "delegate",
    "think": "think",
    "finish": "finish",
    "reject": "reject",
    "task_tracking": "task_tracker",
}
_BOOKKEEPING = (
    *("null", "system", "recall", "change_agent_state", "initialize", "start", "loop_recovery"),
    *("condensation_request", "condense", "loop_detection"),
)
_FAILURES = ("error", "user_rejected")


def is_event(record: Any) -> bool:
    if text_at(record, "action"):
        return "args" in record
    return bool(text_at(record, "observation")) and "content" in record and "extras" in record


def translate(events: list[Json], talk: ShellConversation, source: Source) -> Iterator[Record]:
    last_response = None
    for position, event in enumerate(events):
        number = integer_at(event, "id")
        key = f"#{position}" if number is None or number < 0 else str(number)
        at, action = time_at(event, "timestamp"), text_at(event, "action")
        is_agent = event.get("source") != "user"
        if not action:
            yield from _observation(talk, key, event, source)
        elif action == "message":
            speak = talk.note if is_agent else talk.prompt
            yield from speak(key, text_at(event, "args", "content"), at, event)
        elif "tool_call_metadata" in event or (is_agent and action in _TOOLS):
            response = object_at(event, "tool_call_metadata", "model_response")
            if response != last_response:
                yield talk.spend_on(key, response, at)
            last_response = response
            yield _call(talk, key, event)
        elif action == "run":
            yield from talk.note(key, f"User ran: {text_at(event, 'args', 'command')}", at, event)
        elif action == "condensation":
            yield from talk.compaction(key, text_at(event, "args", "summary"), at, event)
        elif action not in _BOOKKEEPING:
            warn_if_unread(source, event)


def _call(talk: ShellConversation, key: str, event: Json) -> Step:
    action, metadata = text_at(event, "action"), object_at(event, "tool_call_metadata")
    arguments = {name: v for name, v in object_at(event, "args").items() if v is not None}
    if action != "think":
        talk.think(text_at(arguments, "thought"))
        arguments.pop("thought", None)
    tool = _TOOLS.get(action, action)
    if action == "edit":
        tool, arguments = "str_replace_editor", _as_requested(metadata) or arguments
        tool = tool if "command" in arguments else "edit"
    elif action == "finish":
        arguments = {"message": first_text(arguments, "final_thought")} | arguments
    call_id, at = text_at(metadata, "tool_call_id"), time_at(event, "timestamp")
    call = talk.call(key, tool, arguments, at, event, call_id=call_id, folder=talk.folder)
    return replace(call, tool=text_at(metadata, "function_name") or action)


def _as_requested(metadata: Json) -> Json:
    """Give an edit's arguments from the model's response, where early versions keep them."""
    for choice in objects_at(metadata, "model_response", "choices"):
        for call in objects_at(choice, "message", "tool_calls"):
            if call.get("id") == metadata.get("tool_call_id"):
                return object_at(embedded_json(dig(call, "function", "arguments")))
    return {}


def _observation(
    talk: ShellConversation, key: str, event: Json, source: Source
) -> Iterator[Record]:
    kind, text = text_at(event, "observation"), text_at(event, "content")
    cause = str(integer_at(event, "cause"))
    if event.get("cause") is None and kind in _TOOLS:
        cause = talk.last_key
    if kind in ("null", "agent_state_changed"):
        return
    if cause in talk.unanswered or "tool_call_metadata" in event:
        is_error = kind in _FAILURES or dig(event, "extras", "error") is True
        is_error = is_error or (kind == "run_ipython" and ends_in_traceback(text))
        yield talk.answer(cause, event, text, is_error=is_error)
    elif kind in _FAILURES:
        # Such as a reply that could not be made into an action.
        yield from talk.note(key, f"Error: {text}", time_at(event, "timestamp"), event)
    elif kind not in _BOOKKEEPING and event.get("source") != "user":
        warn_if_unread(source, event)

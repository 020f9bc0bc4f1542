"""The events in which Codex says how a call ended.

Today they are of the type `item_completed`. Earlier versions have a type for each kind of call.
"""

from dataclasses import dataclass, replace

from replay_tui.core.base.jsontext import Json, as_text
from replay_tui.core.effects.patches import parse_patch
from replay_tui.core.model.edits import Edit
from replay_tui.core.model.records import Result, Step
from replay_tui.importers.formats.codex.line import Line
from replay_tui.importers.reading.fields import (
    content_text,
    dig,
    first_text,
    integer_at,
    object_at,
    path_of_uri,
    text_at,
    texts_at,
)
from replay_tui.importers.reading.tools import translate_call


@dataclass(frozen=True)
class Completion:
    """A call that has ended: what it was, and how it went."""

    tool: str
    arguments: Json
    id: str = ""
    failed: bool = False
    was_declined: bool = False
    output: str = ""
    exit_code: int | None = None
    duration_ms: int | None = None
    folder: str = ""
    edits: tuple[Edit, ...] = ()
    session: int | None = None
    """The number by which a command was polled."""
    started_run: str = ""

    def as_call(self) -> Step:
        """Make the call, which has no place in a run yet."""
        call = Step(run="", key=self.id, kind="other", tool=self.tool, arguments=self.arguments)
        call = translate_call(call)
        return replace(call, call_id=self.id, edits=self.edits or call.edits, folder=self.folder)

    def as_result(self, run: str, key: str, line: Line) -> Result:
        return Result(
            run=run,
            key=key,
            failed=self.failed,
            was_declined=self.was_declined,
            output=self.output,
            exit_code=self.exit_code,
            at=line.at,
            duration_ms=self.duration_ms,
            started_run=self.started_run,
            raw=line.record,
        )


def completion_in(event: Json) -> Completion | None:
    """Read an event's payload, if it tells of the end of one of the agent's calls."""
    item = object_at(event, "item") if event.get("type") == "item_completed" else event
    read = _READERS.get(text_at(item, "type"))
    if read is None or (completion := read(item)) is None:
        return None
    return replace(
        completion,
        id=first_text(item, "call_id", "event_id", "id"),
        failed=completion.failed or item.get("status") in ("failed", "declined"),
        was_declined=item.get("status") == "declined",
        duration_ms=_duration_ms(item, event),
    )


def _duration_ms(item: Json, event: Json) -> int | None:
    seconds, nanoseconds = (integer_at(item, "duration", unit) for unit in ("secs", "nanos"))
    if seconds is not None and nanoseconds is not None:
        return seconds * 1000 + nanoseconds // 10**6
    start, end = integer_at(event, "started_at_ms"), integer_at(event, "completed_at_ms")
    return end - start if start and end else None


def _printed(item: Json) -> str:
    streams = (text_at(item, "stdout"), text_at(item, "stderr"))
    return text_at(item, "aggregated_output") or "\n".join(filter(None, streams))


def _command(item: Json) -> Completion | None:
    # A message to the model tells of a command that the user ran.
    if item.get("source") == "user_shell":
        return None
    code = integer_at(item, "exit_code")
    return Completion(
        "exec_command",
        {"cmd": item.get("command")},
        failed=bool(code),
        output=_printed(item) or text_at(item, "formatted_output"),
        exit_code=None if item.get("status") == "declined" else code,
        folder=path_of_uri(text_at(item, "cwd")),
        session=integer_at(item, "process_id"),
    )


def _patch(item: Json) -> Completion:
    changes = object_at(item, "changes")
    return Completion(
        "apply_patch",
        {"changes": changes},
        failed=item.get("success") is False,
        output=_printed(item),
        edits=tuple(edit for path, change in changes.items() for edit in _edits(path, change)),
    )


def _edits(path: str, change: Json) -> list[Edit]:
    kind, content = text_at(change, "type"), text_at(change, "content")
    if kind == "add":
        return [Edit(path, new=content, action="create")]
    if kind == "delete":
        return [Edit(path, old=content, action="delete")]
    target = text_at(change, "move_path") or path
    move = [Edit(path, action="delete", moved_to=target)] if target != path else []
    hunks = parse_patch(f"--- file\n+++ file\n{text_at(change, 'unified_diff')}")
    return move + [replace(hunk, path=target) for hunk in hunks]


def _mcp_call(item: Json) -> Completion:
    call = object_at(item, "invocation") or item
    answer = object_at(item, "result", "Ok") or object_at(item, "result")
    error = text_at(item, "error", "message") or text_at(answer, "Err")
    told = content_text(answer.get("content")) or as_text(answer.get("structuredContent") or "")
    return Completion(
        f"mcp__{text_at(call, 'server')}__{text_at(call, 'tool')}",
        object_at(call, "arguments"),
        failed=bool(error) or "Err" in answer or dig(answer, "isError") is True,
        output=error or told,
    )


def _spawn(item: Json) -> Completion | None:
    is_spawn = item.get("kind") == "started" or item.get("tool") == "spawn_agent"
    receivers = texts_at(item, "receiver_thread_ids") if is_spawn else []
    if not is_spawn and "new_thread_id" not in item:
        return None
    task = text_at(item, "agent_path").rpartition("/")[2]
    return Completion(
        "spawn_agent",
        {"task_name": task} if task else {"message": text_at(item, "prompt")},
        started_run=first_text(item, "agent_thread_id", "new_thread_id") or "".join(receivers[:1]),
    )


_READERS = {
    **dict.fromkeys(("CommandExecution", "exec_command_end"), _command),
    **dict.fromkeys(("FileChange", "patch_apply_end"), _patch),
    **dict.fromkeys(("McpToolCall", "mcp_tool_call_end"), _mcp_call),
    **dict.fromkeys(("SubAgentActivity", "sub_agent_activity"), _spawn),
    **dict.fromkeys(("CollabAgentToolCall", "collab_agent_spawn_end"), _spawn),
}

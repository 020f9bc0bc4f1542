"""OpenCode 2's replies, put into the shape that version 1 gave them."""

from replay_tui.core.base.jsontext import Json
from replay_tui.importers.reading.fields import (
    content_text,
    dig,
    object_at,
    objects_at,
    text_at,
)
from replay_tui.importers.reading.usage import count_at

_COUNTS = ("input", "output", "reasoning", "cache.read", "cache.write")


def reply_info(reply: Json) -> Json:
    tokens = object_at(reply, "tokens")
    # No count includes another, which version 1 shows by a total.
    total = sum(count_at(tokens, name) for name in _COUNTS)
    info = {name: value for name, value in reply.items() if name != "content"}
    info |= {"modelID": text_at(reply, "model", "id"), "tokens": tokens | {"total": total}}
    if error := object_at(reply, "error"):
        name = "MessageAbortedError" if error.get("type") == "aborted" else error.get("type")
        info["error"] = {"name": name, "data": error}
    return info


def reply_parts(reply: Json) -> list[Json]:
    parts = objects_at(reply, "content")
    # A call's key has its place among the parts, and the upgrade to version 2 drops the first.
    return [{"type": "step-start"}, *(_call(p) if p.get("type") == "tool" else p for p in parts)]


def _call(part: Json) -> Json:
    state = object_at(part, "state")
    output, metadata = content_text(state.get("content")), dict(object_at(state, "metadata"))
    if "sessionID" in metadata:
        metadata["sessionId"] = metadata.pop("sessionID")
    if part.get("name") == "write" and output.startswith("Created file"):
        metadata["exists"] = False
    return {
        "type": "tool",
        "tool": part.get("name"),
        "callID": part.get("id"),
        "state": {
            "status": state.get("status"),
            "input": state.get("input"),
            "output": output,
            "error": dig(state, "error", "message"),
            "metadata": metadata,
            "time": {"start": dig(part, "time", "created"), "end": dig(part, "time", "completed")},
        },
    }

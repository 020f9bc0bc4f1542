"""Sub-agents' records that are nested in the `progress` records of their session.

These have the calls and results, but not what the sub-agent said. Its own file has everything.
"""

from typing import NamedTuple

from replay_tui.core.base.jsontext import Json, content_hash
from replay_tui.importers.formats.claude_code.entry import text_of
from replay_tui.importers.reading.fields import blocks_of, dig, first_text, object_at

PLAIN_PROGRESS = ("bash_progress", "hook_progress", "mcp_progress")
"""These hold no work, and are too many to search for any."""

_NESTING = ("agent_progress", "skill_progress")


class Nested(NamedTuple):
    record: Json
    agent: str
    call: str
    """The id of the call that started the agent."""
    brief: str


def nested_record(progress: Json) -> Nested | None:
    """Give the innermost record: a sub-agent's own sub-agent is wrapped once more."""
    data = object_at(progress, "data")
    inner = object_at(data, "message")
    if data.get("type") not in _NESTING or not inner:
        return None
    if inner.get("type") == "progress":
        return nested_record(inner)
    call = text_of(progress, "parentToolUseID")
    agent = text_of(data, "agentId") or content_hash(call)[:8]
    return Nested(inner, agent, call, text_of(data, "prompt"))


def is_in_own_file(record: Json, answered: frozenset[str]) -> bool:
    """Tell whether a sub-agent's own file, which has these calls, makes a record needless."""
    if not answered:
        return False
    blocks = blocks_of(dig(record, "message", "content"))
    calls = {first_text(block, "tool_use_id", "id") for block in blocks} - {""}
    return calls <= answered

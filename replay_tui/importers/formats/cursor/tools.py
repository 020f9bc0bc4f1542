"""The tools of Cursor. Its transcripts and its editor have different names for them."""

from collections.abc import Iterator
from typing import Any

from replay_tui.core.base.jsontext import Json, compact
from replay_tui.importers.reading.fields import (
    dig,
    embedded_json,
    first_text,
    integer_at,
    object_at,
    objects_at,
    text_at,
    texts_at,
)
from replay_tui.importers.reading.tools import (
    as_command,
    as_delegation,
    as_deletion,
    as_patch,
    as_poll,
    as_read,
    as_replacement,
    as_search,
    tool_table,
)

TOOLS = tool_table(
    {
        as_command: "run_terminal_command run_terminal_command_v2",
        as_poll: "await",
        as_read: "readfile read_file_v2",
        as_replacement: "strreplace search_replace editnotebook edit_file_v2",
        as_patch: "applypatch",
        as_deletion: "delete delete_file",
        as_search: "rg semanticsearch codebase_search glob_file_search ripgrep_raw_search"
        " list_dir_v2",
        as_delegation: "subagent task_v2",
    }
)


def output_of(call: Json) -> str:
    """Give the result of a call in the editor as text or, if it has no such form, as JSON."""
    error, answer = embedded_json(call.get("error")), embedded_json(call.get("result"))
    reason = text_at(error) or first_text(error, "clientVisibleErrorMessage", "message")
    text = text_at(answer) or first_text(answer, "output", "contents", "resultForModel")
    # Cursor may drop a search's result, and keep only the names of its first files.
    kept = (text_at(file, "uri") for file in objects_at(call, "additionalData", "topFiles"))
    found = "\n".join(_found(answer)) or "\n".join(kept)
    is_empty = not answer or dig(answer, "output") == ""
    return reason or text or found or ("" if is_empty else compact(answer))


def _found(answer: Any) -> Iterator[str]:
    """Give what a search found, much as grep would print it."""
    for found in object_at(answer, "success", "workspaceResults").values():
        yield from texts_at(found, "files", "files")
        for file in objects_at(found, "content", "matches"):
            for line in objects_at(file, "matches"):
                number = integer_at(line, "lineNumber")
                yield f"{text_at(file, 'file')}:{number}:{text_at(line, 'content')}"
    for found in objects_at(answer, "codeResults"):
        yield text_at(found, "codeBlock", "relativeWorkspacePath")
        yield text_at(found, "codeBlock", "contents")

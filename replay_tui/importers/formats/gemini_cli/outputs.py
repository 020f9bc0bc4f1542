"""What the tools of Gemini CLI answer. Qwen Code, a fork of it, answers alike."""

import re
from collections.abc import Iterable
from typing import Any

from replay_tui.core.model.edits import Edit
from replay_tui.core.model.nodes import Kind
from replay_tui.importers.reading.fields import content_text, dig, first_text, integer_at, text_at
from replay_tui.importers.reading.outputs import CallOutcome, exited

_FIELD = re.compile(r"(Error|Exit Code|Signal|Background PIDs|Process Group PGID): (.*)")
_WORKSPACE = re.compile(r"\*\*Workspace Directories:\*\*\s+- (.+)")
_CREATED = ("Successfully created", "Created new file")
_HOOK_CONTEXT = "\n\n<hook_context>"
_OUTPUT = re.compile(r"(?m)^(?:Output|Stdout): ")


def workspace_in(context: str) -> str:
    """Give the folder that is named in the context with which a session opens."""
    found = _WORKSPACE.search(context) if context.startswith("<session_context>") else None
    return found[1] if found else ""


def response_text(function_response: Any) -> str:
    response = dig(function_response, "response")
    return first_text(response, "error", "output") or content_text(response)


def files_before(edits: Iterable[Edit], display: Any, output: str) -> dict[str, str | None]:
    """Give each edited file as it was, from what was displayed. None is for a new file."""
    if dig(display, "isNewFile") is True or output.startswith(_CREATED):
        return {edit.path: None for edit in edits}
    is_whole = dig(display, "originalContentTruncated") is not True
    original = text_at(display, "originalContent") if is_whole else ""
    return {edit.path: original for edit in edits if original}


def unwrap(text: str, kind: Kind) -> CallOutcome | None:
    """Take off the lines that are put around what a command printed."""
    if kind not in ("command", "edit"):
        return None
    if text.endswith("</hook_context>"):
        text = text.rpartition(_HOOK_CONTEXT)[0]
    text = text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
    if not text.startswith(("Command: ", "Output: ")):
        return None
    fields: dict[str, str] = {}
    body = text.rstrip("\n")
    while (line := _FIELD.fullmatch(body.rpartition("\n")[2])) and line[1] not in fields:
        fields[line[1]], body = line[2], body.rpartition("\n")[0]
        if line[1] == "Error":
            break
    if not fields.keys() & {"Exit Code", "Process Group PGID"}:
        return None
    output = _OUTPUT.split(body, maxsplit=1)[-1].removesuffix("(empty)")
    has_error = fields.get("Error", "(none)") != "(none)"
    if has_error:
        output += f"\nError: {fields['Error']}"
    code = integer_at(fields, "Exit Code")
    if code is not None:
        return exited(output, code)
    # Newer versions leave the code out when it is zero.
    never_ran = has_error and "Exit Code" in fields
    return CallOutcome(output, failed=never_ran or fields.get("Signal", "0") not in ("0", "(none)"))

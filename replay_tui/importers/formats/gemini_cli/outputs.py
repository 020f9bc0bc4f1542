"""Taking off the lines in which Gemini CLI wraps what a command printed."""

import re

from replay_tui.core.model.nodes import Kind
from replay_tui.importers.reading.fields import integer_at
from replay_tui.importers.reading.outputs import CallOutcome, exited

_FIELD = re.compile(r"(Error|Exit Code|Signal|Background PIDs|Process Group PGID): (.*)")
_HOOK_CONTEXT = "\n\n<hook_context>"
_OUTPUT = re.compile(r"(?m)^(?:Output|Stdout): ")


def unwrap(text: str, kind: Kind) -> CallOutcome | None:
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

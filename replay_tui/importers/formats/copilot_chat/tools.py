"""The tools of Copilot Chat, and what they answer."""

import re
from collections.abc import Iterator
from typing import Any

from replay_tui.core.base.jsontext import Json
from replay_tui.core.model.edits import Edit
from replay_tui.core.model.step import Step
from replay_tui.importers.reading.fields import (
    dig,
    integer_at,
    object_at,
    objects_at,
    text_at,
    texts_at,
)
from replay_tui.importers.reading.tools import (
    as_delegation,
    as_poll,
    as_replacement,
    as_search,
    insertion,
    path_of,
    tool_table,
)

FAILURE = re.compile(
    r"\s*(?:ERROR while calling tool|String replacement failed|Applying patch failed"
    r'|ERROR: (?:Your input to the tool was invalid|The tool ".*" does not exist)'
    r"|The user (?:chose to skip|cancelled) the tool call"
    r"|The terminal command '(?s:.*)' was not executed)"
)
_ELISION = re.compile(r"(?m)^[^\w\n]*\.\.\. ?existing code ?\.\.\.[^\w\n]*$\n?")


def _as_insertions(call: Step) -> Step:
    """Translate a sketch of the new code, which a second model fitted into the file."""
    pieces = filter(str.strip, _ELISION.split(text_at(call.arguments, "code")))
    return call.changed(kind="edit", edits=tuple(insertion(path_of(call), p) for p in pieces))


def _as_cell(call: Step) -> Step:
    """Translate an edit of a notebook's cell, whose old code is not recorded."""
    code = text_at(call.arguments, "newCode") or "\n".join(texts_at(call.arguments, "newCode"))
    return call.changed(kind="edit", edits=(Edit(path_of(call), new=code),))


TOOLS = tool_table(
    {
        _as_insertions: "insert_edit_into_file",
        _as_cell: "edit_notebook_file",
        as_replacement: "multi_replace_string_in_file",
        as_search: "semantic_search",
        as_poll: "get_terminal_output",
        as_delegation: "runsubagent",
    }
)


def result_text(result: Any) -> str:
    """Give a tool's answer, which is plain text or the tree from which a prompt was rendered."""
    values = (part.get("value") for part in objects_at(result, "content"))
    return "\n".join(
        value if isinstance(value, str) else "".join(_leaves(object_at(value, "node")))
        for value in values
    )


def _leaves(node: Json) -> Iterator[str]:
    yield text_at(node, "text")
    previous = "\n"
    for child in objects_at(node, "children"):
        text = "".join(_leaves(child))
        if child.get("lineBreakBefore") is True and not previous.endswith("\n"):
            yield "\n"
        yield text
        previous = text or previous


def edits_applied(call: Step, answer: str) -> tuple[Edit, ...]:
    """Leave out the edits to files in which all of a call's replacements failed.

    The answer names the files that changed, but not the replacements that failed.
    """
    if "\nString replacement failed" not in answer:
        return call.edits
    return tuple(edit for edit in call.edits if edit.path in answer)


def commands_run(request: Json) -> dict[str, list[tuple[str, int | None]]]:
    """Map each command line that the model asked for to what ran for it each time, and its code.

    Only the displayed calls have the codes, and a line as the user edited it.
    """
    ran: dict[str, list[tuple[str, int | None]]] = {}
    for displayed in objects_at(request, "response"):
        terminal = dig(displayed, "toolSpecificData")
        asked = text_at(terminal, "commandLine", "original")
        if asked and "subAgentInvocationId" not in displayed:
            line = text_at(terminal, "commandLine", "userEdited") or asked
            code = integer_at(terminal, "terminalCommandState", "exitCode")
            ran.setdefault(asked, []).append((line, code))
    return ran

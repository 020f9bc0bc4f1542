"""The tools of Cline, in tasks and in sessions."""

import re
import shlex
from typing import Any

from replay_tui.core.model.edits import Edit
from replay_tui.core.model.step import Step
from replay_tui.importers.reading.fields import (
    dig,
    embedded_json,
    first_text,
    integer_at,
    text_at,
    texts_at,
)
from replay_tui.importers.reading.tools import (
    as_read,
    as_replacement,
    as_search,
    as_write,
    path_of,
    tool_table,
)

# Cline applies a last block that lacks its closing line.
_SEARCH_AND_REPLACE = re.compile(
    r"(?ms)^[-<]{3,} SEARCH>?\r?\n(.*?)^={3,}\r?\n(.*?)(?:^[+>]{3,} REPLACE>?\r?$|\Z)"
)


def _as_blocks(call: Step) -> Step:
    """Translate SEARCH and REPLACE blocks. An empty search stands for the whole file."""
    path, blocks = path_of(call), _SEARCH_AND_REPLACE.findall(text_at(call.arguments, "diff"))
    edits = [Edit(path, old, new, "replace" if old else "write") for old, new in blocks]
    return call.changed(kind="edit", edits=tuple(edits or [Edit(path)]))


def _as_editor(call: Step) -> Step:
    path, text = path_of(call), text_at(call.arguments, "new_text")
    if (line := integer_at(call.arguments, "insert_line")) is not None:
        # Cline ends the text with a newline even if it has one.
        return call.changed(kind="edit", edits=(Edit(path, new=f"{text}\n", line=line),))
    if text_at(call.arguments, "old_text"):
        return as_replacement(call)
    return call.changed(kind="edit", edits=(Edit(path, new=text, action="write"),))


def _items(arguments: Any, *names: str) -> list[Any]:
    """List what a call is for. Cline takes a list or one item, bare or under any of these names."""
    given = embedded_json(next(filter(None, (dig(arguments, name) for name in names)), arguments))
    return given if isinstance(given, list) else [given]


def _as_commands(call: Step) -> Step:
    lines = map(_command_line, _items(call.arguments, "commands", "cmd"))
    return call.changed(kind="command", command="\n".join(lines))


def _command_line(command: Any) -> str:
    if isinstance(command, str):
        return command
    return f"{text_at(command, 'command')} {shlex.join(texts_at(command, 'args'))}".strip()


def _as_reads(call: Step) -> Step:
    files = _items(call.arguments, "files", "file_paths", "paths")
    if len(files) == 1 and isinstance(files[0], dict):
        return as_read(call.changed(arguments=files[0])).changed(arguments=call.arguments)
    paths = (text_at(file) or first_text(file, "path", "file_path", "filePath") for file in files)
    return call.changed(kind="read", reads=tuple(paths))


def _as_searches(call: Step) -> Step:
    queries = texts_at(_items(call.arguments, "queries"))
    return call.changed(kind="search", subject=", ".join(queries))


TOOLS = tool_table(
    {
        _as_blocks: "replace_in_file",
        as_write: "new_rule",
        _as_editor: "editor",
        _as_commands: "run_commands",
        _as_reads: "read_files",
        _as_searches: "search_codebase",
        as_search: "list_files search_files list_code_definition_names",
    }
)

"""The tools of Cline, in tasks and in sessions."""

import re
import shlex
from typing import Any

from replay_tui.core.model.edits import Edit
from replay_tui.core.model.step import Step
from replay_tui.importers.reading.fields import dig, integer_at, objects_at, text_at, texts_at
from replay_tui.importers.reading.tools import (
    as_read,
    as_replacement,
    as_search,
    insertion,
    path_of,
    tool_table,
)

_SEARCH_AND_REPLACE = re.compile(
    r"(?ms)^[-<]{3,} SEARCH>?\r?\n(.*?)^={3,}\r?\n(.*?)^[+>]{3,} REPLACE>?\r?$"
)


def _as_blocks(call: Step) -> Step:
    """Translate SEARCH and REPLACE blocks. An empty search stands for the whole file."""
    path, blocks = path_of(call), _SEARCH_AND_REPLACE.findall(text_at(call.arguments, "diff"))
    edits = [Edit(path, old, new, "replace" if old else "write") for old, new in blocks]
    return call.changed(kind="edit", edits=tuple(edits or [Edit(path)]))


def _as_editor(call: Step) -> Step:
    if text_at(call.arguments, "old_text"):
        return as_replacement(call)
    path, text = path_of(call), text_at(call.arguments, "new_text")
    line = integer_at(call.arguments, "insert_line")
    edit = Edit(path, new=text, action="write") if line is None else insertion(path, text, line)
    return call.changed(kind="edit", edits=(edit,))


def _as_commands(call: Step) -> Step:
    commands = dig(call.arguments, "commands")
    lines = map(_command_line, commands if isinstance(commands, list) else [commands])
    return call.changed(kind="command", command="\n".join(lines))


def _command_line(command: Any) -> str:
    if isinstance(command, str):
        return command
    return f"{text_at(command, 'command')} {shlex.join(texts_at(command, 'args'))}".strip()


def _as_reads(call: Step) -> Step:
    files = objects_at(call.arguments, "files")
    if len(files) == 1:
        return as_read(call.changed(arguments=files[0])).changed(arguments=call.arguments)
    paths = [text_at(file, "path") for file in files] or texts_at(call.arguments, "file_paths")
    return call.changed(kind="read", reads=tuple(paths))


def _as_searches(call: Step) -> Step:
    return call.changed(kind="search", subject=", ".join(texts_at(call.arguments, "queries")))


TOOLS = tool_table(
    {
        _as_blocks: "replace_in_file",
        _as_editor: "editor",
        _as_commands: "run_commands",
        _as_reads: "read_files",
        _as_searches: "search_codebase",
        as_search: "list_files search_files list_code_definition_names",
    }
)

"""What agents' tools do, in the common form.

Agents borrow each other's tools, and some formats carry any agent's, so a call is translated by
its tool's name and arguments, whatever the format. A reader passes a table of its own for the
tools that only its agent has, or whose names (`create`, `find`) could mean anything elsewhere.
"""

import re
import shlex
from collections.abc import Callable, Mapping
from typing import Any

from replay_tui.core.effects.patches import parse_patch
from replay_tui.core.model.edits import Edit, EditAction
from replay_tui.core.model.step import Step
from replay_tui.importers.reading.fields import (
    dig,
    first_text,
    integer_at,
    objects_at,
    text_at,
    texts_at,
)
from replay_tui.importers.reading.scripts import calls_in, commands_in, patches_in

_PATH_NAMES = (
    *("file_path", "filePath", "notebook_path", "absolute_path", "path", "dir_path"),
    *("target_file", "filename", "file", "absolutePath", "targetFile", "relativeWorkspacePath"),
    *("target_directory", "targetDirectory"),
)
_PATTERN_NAMES = ("pattern", "query", "glob", "regex", "glob_pattern", "globPattern")
_OLD_NAMES = ("old_string", "old_str", "oldString", "old_text", "oldText")
_NEW_NAMES = ("new_string", "new_str", "newString", "new_text", "newText", "new_source")
_SUBJECT_NAMES = (
    *("subject", "title", "question", "url"),
    *("query", "search_term", "searchTerm", "description"),
)
_SHELL = re.compile(r"(?i)(?:.*[\\/])?(?:(?:ba|z|da)?sh|pwsh|powershell|cmd)(?:\.exe)?")
_SCRIPT_FLAGS = ("-c", "-lc", "-command", "/c")
_PATCH_COMMAND = re.compile(r"""\s*(?:cd ("[^"]*"|'[^']*'|\S+) && )?apply_?patch\s""")

Translator = Callable[[Step], Step]
Tools = Mapping[str, Translator]
"""Translators by the names of their tools, in lower case."""


def translate_call(call: Step, own_tools: Tools | None = None) -> Step:
    """Fill in the kind, and what was read, edited or run, from the tool and its arguments."""
    name = call.tool.lower()
    translator = own_tools[name] if own_tools and name in own_tools else _COMMON_TOOLS.get(name)
    return (translator or _other)(call)


def tool_table(names: Mapping[Translator, str]) -> Tools:
    """Make a table from each translator's tool names, which are separated by spaces."""
    return {name: translator for translator, listed in names.items() for name in listed.split()}


def path_of(call: Step) -> str:
    return first_text(call.arguments, *_PATH_NAMES)


def _text(arguments: Any, *names: str) -> str:
    """Give the first of these arguments that is set, or all the input of a free-text tool."""
    return arguments if isinstance(arguments, str) else first_text(arguments, *names)


def _number(arguments: Any, *names: str) -> int | None:
    return next(filter(None, (integer_at(arguments, name) for name in names)), None)


def as_command(call: Step) -> Step:
    arguments = call.arguments
    command = _text(arguments, "command", "cmd", "keystrokes") or _command_line(
        texts_at(arguments, "command") or texts_at(arguments, "cmd")
    )
    folder = first_text(arguments, "workdir", "working_directory", "cwd", "dir_path", "directory")
    if folder:
        call = call.changed(folder=folder)
    if (patching := _PATCH_COMMAND.match(command)) and (edits := parse_patch(command)):
        inside = (patching[1] or "").strip("\"'")
        if call.folder and not inside.startswith("/"):
            inside = f"{call.folder}/{inside}"
        return call.changed(kind="edit", edits=tuple(edits), folder=inside)
    if dig(arguments, "is_input") in (True, "true") or dig(arguments, "command") == "":
        return as_typing(call, command)
    return call.changed(kind="command", command=command)


def _command_line(words: list[str]) -> str:
    if len(words) > 2 and _SHELL.fullmatch(words[0]) and words[-2].lower() in _SCRIPT_FLAGS:
        return words[-1]
    if words[:1] in (["apply_patch"], ["applypatch"]):
        # Quoting would change the patch.
        return "\n".join(words)
    return shlex.join(words)


def as_poll(call: Step) -> Step:
    return as_typing(call, text_at(call.arguments, "chars"))


def as_typing(call: Step, keys: str) -> Step:
    """Translate input for a command that is still running. It is no command line of its own."""
    return call.changed(
        kind="command", subject=f"Send {keys!r}" if keys else "Wait", is_poll=not keys
    )


def _python(call: Step) -> Step:
    return call.changed(kind="command", subject=f"Python: {_text(call.arguments, 'code')}")


def _script(call: Step) -> Step:
    script = _text(call.arguments, "input", "code")
    if not script:
        return as_command(call)
    command = "\n".join(commands_in(script))
    if edits := [edit for patch in patches_in(script) for edit in parse_patch(patch)]:
        return call.changed(kind="edit", edits=tuple(edits), command=command)
    if not command and not calls_in(script):
        return _other(call)
    return call.changed(kind="command", command=command)


def as_patch(call: Step) -> Step:
    patch = _text(call.arguments, "input", "patch", "patchText", "patch_text", "diff")
    return call.changed(kind="edit", edits=tuple(parse_patch(patch)))


def as_read(call: Step) -> Step:
    arguments = call.arguments
    paths = texts_at(arguments, "paths") or texts_at(arguments, "include") or [path_of(call)]
    first = _number(arguments, "offset", "start_line", "startLine") or 1
    last = _number(arguments, "end_line", "endLine")
    if count := integer_at(arguments, "limit"):
        last = first + count - 1
    match dig(arguments, "view_range"):
        case [int(first), int(last)]:
            pass
    lines = f"({first}–{last})" if last and last > 0 else ""
    return call.changed(kind="read", reads=tuple(paths), subject=lines)


def as_replacement(call: Step) -> Step:
    arguments = call.arguments
    changes = objects_at(arguments, "edits") or objects_at(arguments, "replacements") or [arguments]
    edits = (_replacement(first_text(c, *_PATH_NAMES) or path_of(call), c) for c in changes)
    return call.changed(kind="edit", edits=tuple(edits))


def _replacement(path: str, change: Any) -> Edit:
    # With nothing to replace, these tools create the file.
    is_new = "" in (dig(change, "old_string"), dig(change, "oldString"))
    action: EditAction = "create" if is_new else "replace"
    everywhere = (integer_at(change, "expected_replacements") or 1) > 1 or any(
        dig(change, name) is True for name in ("replace_all", "replaceAll", "allow_multiple")
    )
    old, new = first_text(change, *_OLD_NAMES), first_text(change, *_NEW_NAMES)
    return Edit(path, old, new, action, everywhere, integer_at(change, "line"))


def as_write(call: Step) -> Step:
    content = first_text(call.arguments, "content", "file_text", "contents")
    return call.changed(kind="edit", edits=(Edit(path_of(call), new=content, action="write"),))


def as_deletion(call: Step) -> Step:
    return call.changed(kind="edit", edits=(Edit(path_of(call), action="delete"),))


def insertion(path: str, text: str, line: int | None = None) -> Edit:
    """Make the edit that puts whole lines before a line, or at a place that is not known."""
    return Edit(path, new=text.removesuffix("\n") + "\n", line=line)


def _editor(call: Step) -> Step:
    """Translate a call of an editor tool, whose `command` says whether it reads or edits."""
    match text_at(call.arguments, "command"):
        case "view":
            return as_read(call)
        case "create":
            return as_write(call)
        case "str_replace" | "undo_edit":
            return as_replacement(call)
        case "insert":
            text = first_text(call.arguments, "new_str", "insert_text")
            after = integer_at(call.arguments, "insert_line")
            edit = insertion(path_of(call), text, None if after is None else after + 1)
            return call.changed(kind="edit", edits=(edit,))
    return _other(call)


def as_search(call: Step) -> Step:
    pattern = _text(call.arguments, *_PATTERN_NAMES)
    return call.changed(kind="search", reads=(path_of(call),), subject=pattern)


def as_delegation(call: Step) -> Step:
    arguments = call.arguments
    brief = _text(arguments, "prompt", "message", "objective", "task", "query")
    brief = brief or text_at(arguments, "inputs", "task") or text_at(arguments, "task_name")
    return call.changed(kind="agent", text=brief, subject=text_at(arguments, "description"))


def _other(call: Step) -> Step:
    return call.changed(kind="other", subject=_subject(call))


def _subject(call: Step) -> str:
    arguments = call.arguments
    for name in ("todos", "plan", "task_list", "todoList"):
        if todos := objects_at(arguments, name):
            return _progress(todos)
    if call.tool == "TaskUpdate":
        return f"#{text_at(arguments, 'taskId')} {text_at(arguments, 'status').replace('_', ' ')}"
    if questions := objects_at(arguments, "questions"):
        return first_text(questions[0], "question", "prompt")
    return first_text(arguments, *_SUBJECT_NAMES)


def _progress(todos: list[dict[str, Any]]) -> str:
    done = sum(todo.get("status") in ("completed", "done") for todo in todos)
    current = [
        first_text(todo, "content", "step", "description", "title")
        for todo in todos
        if todo.get("status") == "in_progress"
    ]
    return f"{done} of {len(todos)} done" + "".join(f", now: {text}" for text in current[:1])


_COMMON_TOOLS = tool_table(
    {
        as_command: "bash powershell shell shell_command exec_command local_shell terminal"
        " container.exec execute_bash bash_command run_shell_command run_in_terminal"
        " run_terminal_cmd run_command execute_command",
        as_poll: "write_stdin",
        _python: "execute_ipython_cell",
        _script: "exec",
        as_patch: "apply_patch",
        as_read: "read notebookread read_file read_many_files view_image",
        as_replacement: "edit multiedit notebookedit replace edit_file str_replace"
        " replace_string_in_file",
        as_write: "write write_file create_file write_to_file",
        _editor: "str_replace_editor str_replace_based_edit_tool file_editor planning_file_editor",
        as_search: "grep glob ls list_directory list_dir search_file_content grep_search grep_files"
        " file_search",
        as_delegation: "task agent spawn_agent delegate delegate_to_agent invoke_agent"
        " codebase_investigator",
    }
)

"""What Claude Code's tools do, in the common form."""

from dataclasses import replace

from replay_tui.core.edits import Action, Edit
from replay_tui.core.jsontext import Json
from replay_tui.importers.fields import dig, first_text, integer_at, objects_at, text_at
from replay_tui.importers.records import Step


def translate_call(call: Step) -> Step:
    """Fill in the kind, and what was read, edited or run, from the tool and its arguments."""
    arguments = call.arguments
    path = first_text(arguments, "file_path", "notebook_path", "path")
    match call.tool:
        case "Bash" | "PowerShell":
            return replace(call, kind="command", command=text_at(arguments, "command"))
        case "Read" | "NotebookRead":
            return replace(call, kind="read", reads=(path,), subject=_line_range(arguments))
        case "Edit" | "MultiEdit":
            changes = objects_at(arguments, "edits") or [arguments]
            return replace(call, kind="edit", edits=tuple(_edit(path, c) for c in changes))
        case "Write":
            edit = Edit(path, new=text_at(arguments, "content"), action="write")
            return replace(call, kind="edit", edits=(edit,))
        case "NotebookEdit":
            return replace(
                call, kind="edit", edits=(Edit(path, new=text_at(arguments, "new_source")),)
            )
        case "Grep" | "Glob" | "LS":
            return replace(
                call, kind="search", reads=(path,), subject=text_at(arguments, "pattern")
            )
        case "Task" | "Agent":
            brief, subject = text_at(arguments, "prompt"), text_at(arguments, "description")
            return replace(call, kind="agent", text=brief, subject=subject)
    return replace(call, kind="other", subject=_subject(call))


def files_before(result: Json) -> dict[str, str | None]:
    """From a record's `toolUseResult`."""
    path = text_at(result, "filePath")
    if result.get("type") == "create":
        return {path: None}
    before = first_text(result, "originalFile", "originalFileContents")
    return {path: before} if before else {}


def _edit(path: str, change: Json) -> Edit:
    old, new = text_at(change, "old_string"), text_at(change, "new_string")
    # With nothing to replace, the tool creates the file.
    action: Action = "create" if dig(change, "old_string") == "" else "replace"
    return Edit(path, old, new, action, everywhere=dig(change, "replace_all") is True)


def _line_range(arguments: Json) -> str:
    start, count = integer_at(arguments, "offset") or 1, integer_at(arguments, "limit")
    return f"({start}–{start + count - 1})" if count else ""


def _subject(call: Step) -> str:
    arguments = call.arguments
    if todos := objects_at(arguments, "todos"):
        done = sum(todo.get("status") == "completed" for todo in todos)
        current = [
            text_at(todo, "content") for todo in todos if todo.get("status") == "in_progress"
        ]
        return f"{done} of {len(todos)} done" + "".join(f", now: {text}" for text in current[:1])
    if call.tool == "TaskUpdate":
        return f"#{text_at(arguments, 'taskId')} {text_at(arguments, 'status').replace('_', ' ')}"
    if questions := objects_at(arguments, "questions"):
        return text_at(questions[0], "question")
    return first_text(arguments, "subject", "title", "url", "query", "description")

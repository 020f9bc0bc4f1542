"""SWE-agent's own commands, as the common tools that do the same."""

import re
import shlex

from replay_tui.core.base.jsontext import Json

_LINE_EDIT = re.compile(r"(?s)edit (\d{1,9}):(\d{1,9})[^\n]*\n(.*?)(?:end_of_edit|EOF\w*)?\Z")
_WINDOW = re.compile(r"(?m)^\[File: .* \(\d+ lines total\)\]")
_NUMBERED_LINE = re.compile(r"(?m)^(\d{1,9}):(.*?)\r?$")
_COMMANDS = {
    *("open", "goto", "scroll_up", "scroll_down", "filemap", "create", "edit", "insert"),
    *("find_file", "search_dir", "search_file", "str_replace_editor", "submit"),
}


class Window:
    """The numbered lines last shown, which are the only record of what `edit 3:5` replaced."""

    def __init__(self) -> None:
        self._lines: dict[int, str] = {}

    def update(self, observation: str) -> None:
        if _WINDOW.search(observation):
            self._lines = {int(n): text for n, text in _NUMBERED_LINE.findall(observation)}

    def text(self, first: int, last: int) -> str:
        """Give the text of these lines, or nothing unless all of them were shown."""
        if last - first >= len(self._lines):
            return ""
        lines = [self._lines.get(number) for number in range(first, last + 1)]
        return "" if None in lines else "".join(f"{line}\n" for line in lines)


def translate_action(action: str, open_file: str, window: Window) -> tuple[str, Json]:
    """Translate a command line into the name of a common tool, and its arguments."""
    path = "" if open_file == "n/a" else open_file
    if lines := _LINE_EDIT.match(action):
        first, new = int(lines[1]), lines[3]
        old = window.text(first, int(lines[2]))
        if old.strip():
            return "edit", {"path": path, "old_str": old, "new_str": new, "line": first}
        return _insertion(path, new, first - 1)
    try:
        words = shlex.split(action) if action.split()[0] in _COMMANDS else []
    except ValueError:
        words = []
    match words:
        case ["open" | "filemap", file, *_]:
            return "read", {"path": file}
        case ["goto" | "scroll_up" | "scroll_down", *_]:
            return "read", {"path": path}
        case ["create", file]:
            return "write", {"path": file}
        case ["edit", old, new, *everywhere]:
            is_all = [word.lower() for word in everywhere] == ["true"]
            return "edit", {"path": path, "old_str": old, "new_str": new, "replace_all": is_all}
        case ["edit", text]:
            return "edit", {"path": path, "new_str": text}
        case ["insert", text, *line]:
            return _insertion(path, text, line[0] if line else None)
        case ["search_file", pattern]:
            return "grep", {"pattern": pattern, "path": path}
        case ["find_file" | "search_dir" | "search_file", pattern, *place]:
            return "grep", {"pattern": pattern, "path": "".join(place[:1])}
        case ["str_replace_editor", command, file, *options]:
            return "str_replace_editor", {"command": command, "path": file} | _options(options)
        case ["submit", *_]:
            return "submit", {}
    return "bash", {"command": action}


def _insertion(path: str, text: str, after: int | str | None) -> tuple[str, Json]:
    arguments = {"command": "insert", "path": path, "new_str": text, "insert_line": after}
    return "str_replace_editor", arguments


def _options(words: list[str]) -> Json:
    options: Json = {}
    remaining = iter(words)
    for word in remaining:
        if word == "--view_range":
            ends = (next(remaining, ""), next(remaining, ""))
            options["view_range"] = [int(n) for n in ends if re.fullmatch(r"-?\d{1,9}", n)]
        elif word.startswith("--"):
            name, has_value, value = word[2:].partition("=")
            options[name] = value if has_value else next(remaining, "")
    return options

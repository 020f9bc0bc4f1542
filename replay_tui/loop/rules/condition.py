"""The `match` or the `unless` of a rule."""

import re
from fnmatch import fnmatchcase
from functools import cached_property
from typing import TYPE_CHECKING, Any

from replay_tui.core.base.pattern import Pattern
from replay_tui.core.effects.shell.glance import looks_like_a_change
from replay_tui.loop.policy.parsing import (
    invalid_config,
    parse_pattern,
    reject_unknown,
    require_table,
)
from replay_tui.loop.rules.call import Call, Part

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

KEYS = ("kind", "tool", "path", "added", "removed", "command", "error")
KINDS = ("edit", "command", "read", "search", "agent", "other")


class Condition:
    """Keys that must all hold for one part of a call. `place` names it in an error."""

    def __init__(self, table: Any, place: str) -> None:
        reject_unknown(require_table(table, place), KEYS, f"{place} key")
        for key, value in table.items():
            if not (isinstance(value, str) and value):
                raise invalid_config(f"{place}.{key} must be some text.")
        self.table: dict[str, str] = table
        self._place = place
        self.kind, self.tool, self.path = (self.table.get(key, "") for key in KEYS[:3])
        self.added, self.removed, self.command, self.error = (
            parse_pattern(table[key], f"{place}.{key}") if key in table else None
            for key in KEYS[3:]
        )
        reject_unknown([self.kind] if self.kind else [], KINDS, f"{place}.kind")
        self._is_about_files = bool(self.path or self.added or self.removed)

    def validate_path(self) -> None:
        """Raise if `path` is no pattern. Matching puts that off until a call names a file."""
        if self.path and not any(pattern.include for pattern in self._paths.patterns):
            raise invalid_config(f"{self._place}.path, {self.path!r}, can match no file.")

    def may_hold(self, kind: str, tool: str) -> bool:
        """Tell from a call's kind and tool alone whether it is worth a closer look."""
        if self.tool and not fnmatchcase(tool, self.tool):
            return False
        if self._is_about_files and self.kind == "read":
            return kind in ("read", "search", "command", "")
        if self._is_about_files and self.kind in ("edit", ""):
            return kind in ("edit", "command", "")
        if self.command and self.kind in ("command", ""):
            # A step from `add` has no kind, and a script may both edit and run commands.
            return kind in ("command", "edit", "")
        return self.kind in (kind, "")

    def parts_of(self, call: Call, *, reads: bool) -> list[Part]:
        """List the parts of a call for which this holds."""
        if not self.may_hold(call.kind, call.tool):
            return []
        has_commands = call.command and self.may_be_in(call.command)
        parts = call.tool_parts + (call.shell_parts if has_commands else [])
        return [part for part in parts or [Part()] if self.holds(call, part, reads=reads)]

    def holds(self, call: Call, part: Part, *, reads: bool) -> bool:
        """Tell whether all keys hold. With `reads`, `path` is of a file that is read."""
        return (
            self.may_hold(call.kind, call.tool)
            and (not self.error or self.error.is_in(call.error))
            and (not self.command or any(map(self.command.starts, part.spellings)))
            and (not self.added or _adds(part, self.added))
            and (not self.removed or _removes(part, self.removed))
            and (not self.path or self._covers(part.read if reads else part.changed))
        )

    def may_be_in(self, command: str) -> bool:
        """Tell at a glance whether a command line is worth parsing, which is slow."""
        if self.command and not all(word in command for word in self.command.first_words):
            return False
        is_about_changes = self._is_about_files and self.kind in ("edit", "command", "")
        return not is_about_changes or looks_like_a_change(command)

    def _covers(self, path: str) -> bool:
        # Importing pathspec is slow for a hook, and few paths hold a pattern's words at all.
        if not any(all(word in path for word in words) for words in self._path_words):
            return False
        # A command such as `rm -r tests` names a folder, with nothing to say that it is one.
        return bool(path) and any(map(self._paths.match_file, (path, f"{path}/")))

    @cached_property
    def _path_words(self) -> list[list[str]]:
        """List, for each line of `path`, plain texts that every path which it matches holds."""
        starts = (re.split(r"[\[\\]", line)[0] for line in self.path.splitlines())
        return [re.findall(r"[^*?/\s]+", start) for start in starts]

    @cached_property
    def _paths(self) -> "GitIgnoreSpec":
        from pathspec import GitIgnoreSpec

        try:
            return GitIgnoreSpec.from_lines(self.path.splitlines(), backend="simple")
        except ValueError as error:
            raise invalid_config(f"{self._place}.path is not a valid pattern: {error}.") from None


def _adds(part: Part, pattern: Pattern) -> bool:
    # Comparing an edit's two sides is slow, and few edits hold the pattern at all.
    is_there = any(pattern.is_in(edit.new) for edit in part.edits)
    return is_there and pattern.is_in("\n".join(part.added))


def _removes(part: Part, pattern: Pattern) -> bool:
    was_there = any(pattern.is_in(edit.old) for edit in part.edits)
    return was_there and pattern.is_in("\n".join(part.removed))

"""A change to one file, in the form that all agents' edits share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby
from typing import Literal, NamedTuple

from replay_tui.core.base.redaction import MARK
from replay_tui.core.base.text import split_lines
from replay_tui.core.model.opcodes import opcodes

EditAction = Literal["replace", "write", "create", "delete"]
_CONTEXT_LINES = 3
# Several rules in turn ask what one edit changed, and each answer compares two whole files.
_RECENT_EDITS = 16


@dataclass(frozen=True)
class Edit:
    """A change to one file.

    `replace` swaps `old` for `new`; with no `old`, it inserts `new`, at `line` if that is known.
    `write` makes `new` the whole file, and `create` does so for a file known to be new. A
    `delete` with `moved_to` is a move.
    """

    path: str
    old: str = ""
    new: str = ""
    action: EditAction = "replace"
    everywhere: bool = False
    line: int | None = None
    before: str | None = None
    moved_to: str = ""

    @property
    def is_redacted(self) -> bool:
        """Tell whether a secret in its text was replaced, so that it is not known exactly."""
        return MARK in self.old or MARK in self.new

    def applied_to(self, content: str) -> str | None:
        """Give the file after this edit, or None if the edit does not apply to it."""
        if self.action != "replace":
            return self.new
        if not self.old:
            lines = split_lines(content, keep_ends=True)
            index = len(lines) if self.line is None else max(self.line - 1, 0)
            return "".join([*lines[:index], self.new, *lines[index:]])
        if self.old not in content:
            return None
        return content.replace(self.old, self.new, -1 if self.everywhere else 1)


class DiffLine(NamedTuple):
    sign: Literal[" ", "+", "-"]
    number: int | None
    text: str


@dataclass(frozen=True)
class ChangedLines:
    """The lines that an edit adds and removes, and those around them."""

    added: list[str]
    removed: list[str]
    context: list[str]

    @staticmethod
    @lru_cache(_RECENT_EDITS)
    def of(edit: Edit) -> "ChangedLines":
        lines = [line for hunk in hunks_of(edit) for line in hunk]
        return ChangedLines(*([line.text for line in lines if line.sign == sign] for sign in "+- "))


def hunks_of(edit: Edit) -> list[list[DiffLine]]:
    """Give the edit as a diff, with context and line numbers if the file before it is known."""
    old, new, is_whole_file = _sides(edit)
    if is_whole_file:
        return _group(diff_lines(old, new, margin=_CONTEXT_LINES + 1))
    lines = diff_lines(old, new)
    if edit.action == "replace":
        lines = [line._replace(number=None) for line in lines]
    return [lines] if lines else []


def diff_text(edits: Iterable[Edit]) -> str:
    """Write edits as a diff for a person to read. A hunk names its first line, if that is known."""
    lines = []
    for path, of_file in groupby(edits, key=lambda edit: edit.path):
        hunks, target = [], path
        for edit in of_file:
            hunks += hunks_of(edit)
            target = (edit.moved_to or "/dev/null") if edit.action == "delete" else path
        lines += [f"--- {path}", f"+++ {target}"]
        for hunk in hunks:
            lines.append(f"@@ line {hunk[0].number} @@" if hunk[0].number else "@@")
            lines += [line.sign + line.text for line in hunk]
    return "\n".join(lines)


def count_changes(edit: Edit) -> tuple[int, int]:
    """Count the lines that an edit adds, and those that it removes."""
    old, new, _ = _sides(_narrowed(edit))
    kept = sum(end - start for tag, start, end, _, _ in opcodes(old, new) if tag == "equal")
    return len(new) - kept, len(old) - kept


def _narrowed(edit: Edit) -> Edit:
    """Cut the file before a replacement down to the lines around it."""
    if edit.action != "replace" or edit.everywhere or not (edit.before and edit.old):
        return edit
    if (position := edit.before.find(edit.old)) < 0:
        return edit
    start = edit.before.rfind("\n", 0, position) + 1
    end = edit.before.find("\n", position + len(edit.old)) + 1 or len(edit.before)
    return replace(edit, before=edit.before[start:end])


def _sides(edit: Edit) -> tuple[list[str], list[str], bool]:
    """Give the lines before and after an edit, and whether they are those of the whole file."""
    after = None if edit.before is None else edit.applied_to(edit.before)
    if edit.before is not None and after is not None:
        return split_lines(edit.before), split_lines(after), True
    return split_lines(edit.old), split_lines(edit.new), False


def diff_lines(old: list[str], new: list[str], *, margin: int | None = None) -> list[DiffLine]:
    """Compare two lists of lines. A removed line has its old number, and any other its new one.

    With a `margin`, only that many lines at each end of an unchanged stretch are given.
    """
    lines: list[DiffLine] = []
    for tag, old_start, old_end, new_start, new_end in opcodes(old, new):
        indexes: Sequence[int] = range(new_start, new_end)
        if tag != "equal":
            lines += [DiffLine("-", i + 1, old[i]) for i in range(old_start, old_end)]
        elif margin is not None and len(indexes) > 2 * margin:
            indexes = [*indexes[:margin], *indexes[len(indexes) - margin :]]
        sign: Literal[" ", "+"] = " " if tag == "equal" else "+"
        lines += [DiffLine(sign, i + 1, new[i]) for i in indexes]
    return lines


def _group(lines: list[DiffLine]) -> list[list[DiffLine]]:
    """Split a diff into hunks, each with a few lines of context around its changes."""
    spans: list[list[int]] = []
    for index, line in enumerate(lines):
        if line.sign == " ":
            continue
        if spans and index - _CONTEXT_LINES <= spans[-1][1]:
            spans[-1][1] = index + _CONTEXT_LINES + 1
        else:
            spans.append([max(index - _CONTEXT_LINES, 0), index + _CONTEXT_LINES + 1])
    return [lines[start:end] for start, end in spans]

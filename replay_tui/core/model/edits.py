"""A change to one file, in the form that all agents' edits share."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import compress, count, groupby
from operator import ne
from typing import Literal, NamedTuple

from replay_tui.core.base.redaction import MARK

EditAction = Literal["replace", "write", "create", "delete"]
Opcode = tuple[str, int, int, int, int]
_CONTEXT_LINES = 3
# difflib is quadratic at worst: longer texts are first split at lines that both have once.
_MOST_LINES_COMPARED = 4000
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


def split_lines(text: str, keep_ends: bool = False) -> list[str]:
    """Split a text at LF alone: `str.splitlines` also splits at form feeds and U+2028."""
    lines = text.split("\n")
    last = lines.pop()
    return ([line + "\n" for line in lines] if keep_ends else lines) + ([last] if last else [])


def lines_without_ends(text: str) -> list[str]:
    """Split a text into lines, whether they end in LF or in CRLF."""
    return [line.removesuffix("\r") for line in split_lines(text)]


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


def opcodes(old: list[str], new: list[str]) -> list[Opcode]:
    """Give difflib's opcodes, but quickly for a small change to a large file."""
    head = _equal_at_start(old, new)
    tail = _equal_at_start(old[head:][::-1], new[head:][::-1])
    old_end, new_end = len(old) - tail, len(new) - tail
    middle = _shifted(_compared(old[head:old_end], new[head:new_end]), head, head)
    return [("equal", 0, head, 0, head), *middle, ("equal", old_end, len(old), new_end, len(new))]


def _equal_at_start(old: list[str], new: list[str]) -> int:
    differences = compress(count(), map(ne, old, new))
    return next(differences, min(len(old), len(new)))


def _compared(old: list[str], new: list[str]) -> list[Opcode]:
    from difflib import SequenceMatcher  # Not at the top, since a hook rarely compares.

    if len(old) + len(new) <= _MOST_LINES_COMPARED:
        return list(SequenceMatcher(None, old, new).get_opcodes())
    if (anchor := _anchor(old, new)) is None:
        return [("replace", 0, len(old), 0, len(new))]
    i, j = anchor
    return opcodes(old[:i], new[:j]) + _shifted(opcodes(old[i:], new[j:]), i, j)


def _anchor(old: list[str], new: list[str]) -> tuple[int, int] | None:
    """Find a line near the middle that each side has once, and that has not been moved far."""
    counts = Counter(old) + Counter(new)
    places = {line: j for j, line in enumerate(new) if counts[line] == 2}
    pairs = [(i, places[line]) for i, line in enumerate(old) if line in places]
    central = pairs[len(pairs) // 3 : len(pairs) - len(pairs) // 3]
    return sorted(central, key=lambda p: p[1] - p[0])[len(central) // 2] if central else None


def _shifted(codes: list[Opcode], old: int, new: int) -> list[Opcode]:
    return [(tag, a + old, b + old, c + new, d + new) for tag, a, b, c, d in codes]


def _group(lines: list[DiffLine]) -> list[list[DiffLine]]:
    spans: list[list[int]] = []
    for index, line in enumerate(lines):
        if line.sign == " ":
            continue
        if spans and index - _CONTEXT_LINES <= spans[-1][1]:
            spans[-1][1] = index + _CONTEXT_LINES + 1
        else:
            spans.append([max(index - _CONTEXT_LINES, 0), index + _CONTEXT_LINES + 1])
    return [lines[start:end] for start, end in spans]

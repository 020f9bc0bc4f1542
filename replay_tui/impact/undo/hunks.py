"""An edit as hunks: the lines that it changed, each among those that stood around it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from replay_tui.blame.tracing.keys import SHORTEST_PART, keys_of
from replay_tui.core.base.text import split_lines
from replay_tui.core.model.edits import Edit
from replay_tui.core.model.opcodes import opcodes
from replay_tui.impact.undo.matching import EDGE, KeyedText

_CONTINUATIONS = (")", "]", "}", "{", "</", "else", "elif", "except", "finally")


@dataclass(frozen=True)
class EditHunk:
    """The lines `old` of the text `before` became the lines `new` of the text `after`."""

    before: KeyedText
    after: KeyedText
    old: range
    new: range

    @property
    def removed(self) -> list[str]:
        return self.before.lines[self.old.start : self.old.stop]

    @property
    def added(self) -> list[str]:
        return self.after.lines[self.new.start : self.new.stop]

    @property
    def new_keys(self) -> set[str]:
        """Give the keys of the added lines that the text did not have before."""
        added = self.after.line_keys[self.new.start : self.new.stop]
        return set(added).difference(self.before.line_keys)

    def split(self) -> list["EditHunk"]:
        """Give a hunk for each block that it added. The first has the removed lines."""
        bounds = [self.new.start + index for index in block_starts(self.added)]
        blocks = [range(*pair) for pair in pairwise([self.new.start, *bounds[1:], self.new.stop])]
        nothing = range(self.old.stop, self.old.stop)
        return [
            replace(self, old=nothing if index else self.old, new=block)
            for index, block in enumerate(blocks)
        ]


def hunks_in(edit: Edit, current: str, with_layout: bool) -> list[EditHunk]:
    """Compare the two sides of an edit. `current` completes the lines that it gives in part.

    Unless `with_layout`, a change of white space alone is no change.
    """
    before, after = _sides(edit, current)
    old, new = (before.lines, after.lines) if with_layout else (before.line_keys, after.line_keys)
    spans: list[tuple[range, range]] = []
    for tag, start, end, new_start, new_end in opcodes(old, new):
        if tag == "equal":
            continue
        if spans and not any(before.line_keys[spans[-1][0].stop : start]):
            start, new_start = (side.start for side in spans.pop())
        spans.append((range(start, end), range(new_start, new_end)))
    hunks = [EditHunk(before, after, *span) for span in spans]
    return [_at_a_blank_line(hunks[0])] if len(hunks) == 1 else hunks


def whole_file(content: str) -> KeyedText:
    """Split a file into lines, with an `EDGE` at each end."""
    return KeyedText([EDGE, *split_lines(content.removeprefix("\ufeff"), keep_ends=True), EDGE])


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def least_indent(lines: list[str]) -> int:
    return min((len(indent_of(line)) for line in lines if line.strip()), default=0)


def block_starts(lines: list[str]) -> Iterator[int]:
    """Give the index of each line that starts an outermost statement or definition."""
    outermost = least_indent(lines)
    for index, line in enumerate(lines):
        is_outermost = line.strip() and len(indent_of(line)) == outermost
        if is_outermost and not line.lstrip().startswith(_CONTINUATIONS):
            yield index


def _sides(edit: Edit, current: str) -> tuple[KeyedText, KeyedText]:
    before = "" if edit.action == "create" else edit.before
    if before is not None and (after := edit.applied_to(before)) is not None:
        return whole_file(before), whole_file(after)
    head, tail = _rest_of_lines(edit.new, current)
    old, new = (split_lines(head + side + tail, keep_ends=True) for side in (edit.old, edit.new))
    return KeyedText(old), KeyedText(new)


def _rest_of_lines(part: str, current: str) -> tuple[str, str]:
    """Find what stands before a text on its first line, and after it on its last."""
    first, last = part.partition("\n")[0], part.rpartition("\n")[2]
    whole_lines = set(keys_of(current))

    def around(line: str) -> tuple[str, str]:
        # If the whole text is no longer there, its line may be, unless that is a whole line.
        pieces = [part] if keys_of(line)[0] in whole_lines else [part, line]
        for piece in pieces:
            if len(piece.strip()) >= SHORTEST_PART and current.count(piece) == 1:
                above, _, below = current.partition(piece)
                return above.rpartition("\n")[2], below.partition("\n")[0].removesuffix("\r")
        return "", ""

    head, _ = around(first)
    _, tail = around(last)
    return head, (tail + "\n" if last else "")


def _at_a_blank_line(hunk: EditHunk) -> EditHunk:
    """Shift an insertion that a diff could place in several ways, so that it holds whole blocks."""
    lines, new = hunk.after.lines, hunk.new
    for shift in range(new.start if new and not hunk.old else 0):
        start, stop = new.start - shift, new.stop - shift
        if not (lines[start].strip() and lines[stop - 1].strip()):
            gap = hunk.old.start - shift
            return replace(hunk, old=range(gap, gap), new=range(start, stop))
        if lines[start - 1] != lines[stop - 1]:
            break
    return hunk

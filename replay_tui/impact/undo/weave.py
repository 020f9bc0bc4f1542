"""A weave, as in SCCS: every line that some files have had, with who added and who removed it.

It starts as today's lines. Edits are *unwound* from the newest to the oldest: an edit's added lines
are found and marked, and its removed lines are put back beside them. Any set of hunks can then be
undone by choosing which lines to keep. An edit whose lines are not found leaves no mark.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import groupby

from replay_tui.blame.tracing.keys import is_distinctive
from replay_tui.core.base.text import split_lines
from replay_tui.core.model.edits import Edit
from replay_tui.impact.undo.hunks import EditHunk, block_starts, hunks_in, indent_of, least_indent
from replay_tui.impact.undo.matching import EDGE, KeyedText, find_lines

_BOM = "\ufeff"


@dataclass(eq=False)
class WovenHunk:
    """A hunk that was found in the weave."""

    woven_edit: "WovenEdit"
    added: list["Line"] = field(default_factory=list)
    removed: list["Line"] = field(default_factory=list)
    anchors: list["Line"] = field(default_factory=list)
    """What shows its place: the lines that it added or, if it only removed, those on each side."""
    inside: list["WovenHunk"] = field(default_factory=list)
    """The later changes that put lines into a block that this one added."""


@dataclass(eq=False)
class WovenEdit:
    """An edit, and what was found of it."""

    step: str
    edit: Edit
    is_own: bool
    """Whether it is to be undone for its own sake, and not only if it is in the way."""
    changes: list[WovenHunk] = field(default_factory=list)
    lost: list[EditHunk] = field(default_factory=list)
    """The hunks whose lines have been changed since."""
    absent: list[EditHunk] = field(default_factory=list)
    """The hunks where the file reads as it did before the edit."""
    left_no_trace: bool = False
    """Whether no hunk was found, and the text has none of the distinctive lines that it wrote."""


@dataclass(eq=False)
class Line:
    """A line of the weave. Today's files are the lines that nothing has removed."""

    path: str
    text: str
    added_by: WovenHunk | None = None
    removed_by: WovenHunk | None = None


class Weave:
    def __init__(self, files: Mapping[str, str]) -> None:
        self.edits: list[WovenEdit] = []
        """Those woven so far, newest first."""
        self._files = files
        self._lines = [
            Line(path, text)
            for path, content in files.items()
            for text in (EDGE, *split_lines(content.removeprefix(_BOM), keep_ends=True), EDGE)
        ]

    @property
    def own(self) -> list[WovenEdit]:
        return [each for each in self.edits if each.is_own]

    def unwind(self, step: str, edit: Edit, is_own: bool) -> None:
        """Note which lines an edit added, and put in those that it removed."""
        shown = [line for line in self._lines if line.added_by is None]
        current, woven = KeyedText([line.text for line in shown]), WovenEdit(step, edit, is_own)
        found: list[tuple[EditHunk, range]] = []
        for hunk in hunks_in(edit, "".join(current.lines), with_layout=is_own):
            places = _places(hunk, current)
            if places and not any(_overlap(a, b) for _, a in places for _, b in found):
                found += places
            elif is_own and _is_absent(hunk, current):
                woven.absent.append(hunk)
            elif "".join(hunk.added + hunk.removed).strip():
                woven.lost.append(hunk)
        for hunk, place in found:
            woven.changes.append(self._mark(WovenHunk(woven), hunk, shown, place))
        if woven.lost and not found:
            written = {key for hunk in woven.lost for key in hunk.new_keys if is_distinctive(key)}
            woven.left_no_trace = bool(written) and written.isdisjoint(current.row_keys)
        self.edits.append(woven)

    def without(self, changes: Collection[WovenHunk]) -> dict[str, str]:
        """Give each file as it is with these changes undone."""
        kept = (
            line
            for line in self._lines
            if line.added_by not in changes
            and (line.removed_by is None or line.removed_by in changes)
        )
        return {
            path: _joined([line.text for line in lines if line.text != EDGE], self._files[path])
            for path, lines in groupby(kept, lambda line: line.path)
        }

    def numbers_left(self, path: str, changes: Collection[WovenHunk]) -> list[int]:
        """Give today's numbers of a file's lines that none of these changes added."""
        today = [line for line in self._lines if line.path == path and line.removed_by is None]
        return [number for number, line in enumerate(today) if line.added_by not in changes]

    def _mark(
        self, change: WovenHunk, hunk: EditHunk, shown: list[Line], place: range
    ) -> WovenHunk:
        """Mark the lines at `place` as added by a hunk, and insert its removed lines there."""
        change.added = shown[place.start : place.stop]
        sides = reversed(shown[: place.start]), shown[place.stop :]
        neighbours = [next(line for line in side if line.text.strip()) for side in sides]
        change.anchors = [line for line in change.added if line.text.strip()] or neighbours
        first = self._lines.index(shown[place.start])
        between = self._lines[first : self._lines.index(shown[place.stop])]
        change.inside = _inside(change.added, between, is_insertion=not hunk.old)
        texts = _reindented(hunk, [line.text for line in change.added])
        change.removed = [Line(shown[place.start].path, text, removed_by=change) for text in texts]
        for line in change.added:
            line.added_by = change
        self._lines[first:first] = change.removed
        return change


def _places(hunk: EditHunk, current: KeyedText) -> list[tuple[EditHunk, range]]:
    """Find a hunk in one piece or, if other lines have come between its blocks, block by block."""
    if (place := _place(hunk, current)) is not None:
        return [(hunk, place)]
    blocks = hunk.split()
    found = [(b, place) for b in blocks if len(blocks) > 1 and (place := _place(b, current))]
    lines = [index for _, place in found for index in place]
    return found if len(found) == len(blocks) and len(lines) == len(set(lines)) else []


def _place(hunk: EditHunk, current: KeyedText) -> range | None:
    """Find a hunk's added lines, unless they read as before or later work extends their block."""
    place = find_lines(hunk.after, hunk.new, current, hunk.before)
    if place is None or place.start == 0 or place.stop == len(current.lines):
        return None
    lines = current.lines[place.start : place.stop]
    has_grown = _block_continues(current, place) and not _block_continues(hunk.after, hunk.new)
    return None if lines == hunk.removed or (has_grown and not hunk.old) else place


def _block_continues(text: KeyedText, lines: range) -> bool:
    """Tell whether the next line is indented further, and so belongs to the same block."""
    rows = text.rows_in(lines)
    if not rows or rows.stop == len(text.row_keys):
        return False
    following = text.lines[text.line_of_row[rows.stop]]
    return len(indent_of(following)) > least_indent(text.lines[lines.start : lines.stop])


def _is_absent(hunk: EditHunk, current: KeyedText) -> bool:
    """Tell whether the file has the hunk's old lines, and none of those that only it wrote."""
    is_as_before = find_lines(hunk.before, hunk.old, current, hunk.after) is not None
    return is_as_before and hunk.new_keys.isdisjoint(current.row_keys)


def _overlap(one: range, other: range) -> bool:
    return one.start < other.stop and other.start < one.stop


def _inside(own: list[Line], between: Iterable[Line], is_insertion: bool) -> list[WovenHunk]:
    """List the changes whose lines are within a block of `own`, and not between two blocks."""
    texts = [line.text for line in own]
    starts, outermost = {own[index] for index in block_starts(texts)}, least_indent(texts)
    inside: list[WovenHunk] = []
    waiting: list[Line] = []

    def deeper() -> list[Line]:
        return waiting if waiting and len(indent_of(waiting[0].text)) > outermost else []

    for line in (line for line in between if line.text.strip()):
        if line.added_by:
            waiting.append(line)
            continue
        inside += filter(None, (e.added_by for e in (deeper() if line in starts else waiting)))
        waiting = []
    return inside + [e.added_by for e in deeper() if e.added_by and is_insertion and own]


def _reindented(hunk: EditHunk, now: list[str]) -> list[str]:
    """Indent a hunk's old lines as its new ones have been indented since."""
    then, now = ([indent_of(x) for x in lines if x.strip()] for lines in (hunk.added, now))
    pairs = zip(then, now if len(then) == len(now) else now[:1], strict=False)
    indents = dict(reversed(list(pairs)))

    def moved(line: str) -> str:
        known = max((each for each in indents if line.startswith(each)), key=len, default=None)
        return line if known is None or not line.strip() else indents[known] + line[len(known) :]

    return list(map(moved, hunk.removed))


def _joined(lines: list[str], original: str) -> str:
    """Join lines with the original's byte order mark and line ends."""
    is_crlf = 0 < original.count("\r\n") == original.count("\n")
    ended = [line if line.endswith("\n") else line + "\n" for line in lines[:-1]] + lines[-1:]
    text = (_BOM if original.startswith(_BOM) else "") + "".join(ended)
    return text.replace("\r\n", "\n").replace("\n", "\r\n") if is_crlf else text

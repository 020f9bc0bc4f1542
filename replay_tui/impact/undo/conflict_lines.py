"""Naming the lines of today's file that keep an edit from being undone."""

from collections.abc import Container, Iterator

from replay_tui.blame.ranges import contiguous_ranges, format_range
from replay_tui.blame.tracing.keys import DISTINCTIVE_SIZE, size_of
from replay_tui.core.base.text import one_line
from replay_tui.core.model.opcodes import opcodes
from replay_tui.impact.undo.hunks import EditHunk, whole_file
from replay_tui.impact.undo.matching import KeyedText

_MOST_PLACES = 6
_LONGEST_QUOTE = 60


def place_of_lost(hunks: list[EditHunk], content: str) -> str:
    """Name the lines that differ from what some hunks left, or else quote what is missing."""
    today = whole_file(content)
    numbers = {today.line_of_row[row] for hunk in hunks for row in _rows_in_place_of(hunk, today)}
    first = next(line for line in hunks[0].added + hunks[0].removed if line.strip())
    return place_of(numbers, content) or f"nothing is like `{one_line(first, _LONGEST_QUOTE)}`"


def place_of(numbers: Container[int], content: str) -> str:
    """Word some lines of a file as `line 4` or `lines 4-6, 9`. Blank lines do not end a range."""
    # With an edge before the first line, a line's index is its number.
    filled = whole_file(content).line_of_row[1:-1]
    ranges = contiguous_ranges(row for row, number in enumerate(filled) if number in numbers)
    places = [format_range(filled[rows[0]], filled[rows[-1]]) for rows in ranges]
    text = ", ".join(places[:_MOST_PLACES]) + (" and more" if places[_MOST_PLACES:] else "")
    return text and f"{'line' if text.isdigit() else 'lines'} {text}"


def _rows_in_place_of(hunk: EditHunk, today: KeyedText) -> list[int]:
    """Find the differences within a hunk or, if it has none, those that touch it."""
    own, differences = hunk.after.rows_in(hunk.new), list(_differences(hunk.after, today))
    within = [now for then, now in differences if then.start < own.stop and own.start < then.stop]
    beside = [now for then, now in differences if then.start <= own.stop and own.start <= then.stop]
    return [row for now in within or beside for row in now if row in range(len(today.row_keys))]


def _differences(then: KeyedText, today: KeyedText) -> Iterator[tuple[range, range]]:
    """Pair the rows that differ with today's. For deleted rows, those are the two around the gap.

    Texts that share too little to place one in the other give nothing.
    """
    codes, edge = opcodes(then.row_keys, today.row_keys), today.row_keys[0]
    shared = (key for tag, a, b, _, _ in codes if tag == "equal" for key in then.row_keys[a:b])
    if sum(size_of(key) for key in shared if key != edge) < DISTINCTIVE_SIZE:
        return
    for tag, start, end, first, stop in codes:
        if tag == "equal":
            continue
        # An edit may be recorded without its file, whose other rows are then no difference.
        if start == 0:
            first = max(first, stop - end)
        elif end == len(then.row_keys):
            stop = min(stop, first + end - start)
        now = range(first - 1, first + 1) if tag == "delete" else range(first, stop)
        yield range(start, end), now

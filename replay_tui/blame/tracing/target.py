"""The file whose lines are being traced, prepared for matching."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import cached_property
from itertools import accumulate, groupby

from replay_tui.core.model.nodes import Node

_QUOTES, _LAYOUT = bytes.maketrans(b"'", b'"'), b" \t\r\f\v,;"
_LONG_LINE = 40
# Git cuts a commit's time down to whole seconds.
_CLOCK_SLACK = timedelta(seconds=1)

DISTINCTIVE = 12
"""The weight from which some lines are unlikely to be the same by chance."""


def keys_of(text: str) -> list[str]:
    """Give each line of a text without what formatters change: spaces, commas and quote marks."""
    # As bytes, since one character outside ASCII makes `str.translate` many times slower.
    bare = text.encode("utf-8", "surrogatepass").translate(_QUOTES, _LAYOUT)
    return bare.decode("utf-8", "surrogatepass").split("\n")


def size_of(key: str) -> int:
    """Say how much a line tells. Brackets alone tell next to nothing."""
    return min(len(key), _LONG_LINE) if key.strip("()[]{}") else 1


def stretches(numbers: list[int]) -> Iterator[list[int]]:
    """Split rising numbers where they skip one."""
    for _, group in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        yield [number for _, number in group]


def is_in_time(step: Node, deadline: datetime | None) -> bool:
    """Tell whether a step may have run before a commit of this time."""
    return deadline is None or not step.is_dated or step.created_at < deadline + _CLOCK_SLACK


class Target:
    """A file's lines, each with the time by which it must have been written, if that is known.

    Blank lines are left out of matching, so a *row* is an index among the other lines.
    """

    def __init__(self, path: str, lines: list[str], deadlines: Sequence[datetime | None]) -> None:
        self.path, self.lines, self.deadlines = path, lines, deadlines
        self.text = "".join(line + "\n" for line in lines)
        self.line_keys = keys_of(self.text)[:-1]
        self.line_of_row = [index for index, key in enumerate(self.line_keys) if key]
        self.keys = [self.line_keys[index] for index in self.line_of_row]
        self.rows_of: dict[str, list[int]] = defaultdict(list)
        for row, key in enumerate(self.keys):
            self.rows_of[key].append(row)
        self.weights = [size_of(key) / len(self.rows_of[key]) for key in self.keys]
        """For each row: how surely the same text elsewhere is this line, and not a twin of it."""
        self._sums = [0, *accumulate(self.weights)]

    def weight(self, first_row: int, count: int) -> float:
        return round(self._sums[first_row + count] - self._sums[first_row], 6)

    def allows(self, step: Node, line: int) -> bool:
        """Tell whether a step ran early enough to have written the line with this index."""
        return is_in_time(step, self.deadlines[line])

    def rows_spelling(self, key: str) -> range:
        """Find the one run of whole rows that reads as this key when joined, if there is one."""
        joined, row_at = self._joined
        start = joined.find(key)
        if start in row_at and start + len(key) in row_at and joined.rfind(key) == start:
            return range(row_at[start], row_at[start + len(key)])
        return range(0)

    @cached_property
    def _joined(self) -> tuple[str, dict[int, int]]:
        offsets = accumulate(map(len, self.keys), initial=0)
        return "".join(self.keys), {offset: row for row, offset in enumerate(offsets)}

"""Comparing lines regardless of their formatting.

A line's *key* is its text without what formatters change. Blank lines have an empty key and are
left out of matching, so a *row* is an index among the lines that are not blank.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

_QUOTES, _LAYOUT = bytes.maketrans(b"'", b'"'), b" \t\r\f\v,;"
_LONG_LINE = 40

DISTINCTIVE_SIZE = 12
"""Lines of at least this size, alone or together, are unlikely to be equal by chance."""
SHORTEST_PART = 6
"""A part of a line that is shorter than this is too common to be looked for in a file."""


def keys_of(text: str) -> list[str]:
    """Give each line's key: it has no spaces, commas or semicolons, and one kind of quote."""
    # As bytes, since one character outside ASCII makes `str.translate` many times slower.
    bare = text.encode("utf-8", "surrogatepass").translate(_QUOTES, _LAYOUT)
    return bare.decode("utf-8", "surrogatepass").split("\n")


def size_of(key: str) -> int:
    """Measure a key by its length, up to a limit. A line of only brackets counts as 1."""
    return min(len(key), _LONG_LINE) if key.strip("()[]{}") else 1


def is_distinctive(key: str) -> bool:
    return size_of(key) >= DISTINCTIVE_SIZE


class KeyedLines:
    """Lines with their keys, both by line and by row."""

    def __init__(self, lines: list[str], line_keys: list[str]) -> None:
        self.lines, self.line_keys = lines, line_keys
        self.line_of_row = [index for index, key in enumerate(line_keys) if key]
        self.row_keys = [key for key in line_keys if key]

    def rows_matching(self, key: str) -> Iterator[range]:
        """Find each range of rows whose keys, when joined, equal `key`.

        This finds a text again after a formatter has split or joined its lines.
        """
        joined, row_at = self._joined
        start = joined.find(key)
        while start >= 0:
            if start in row_at and start + len(key) in row_at:
                yield range(row_at[start], row_at[start + len(key)])
            start = joined.find(key, start + 1)

    @cached_property
    def _joined(self) -> tuple[str, dict[int, int]]:
        """Give all keys as one string, and the row that starts at each offset in it."""
        offsets = accumulate(map(len, self.row_keys), initial=0)
        return "".join(self.row_keys), {offset: row for row, offset in enumerate(offsets)}

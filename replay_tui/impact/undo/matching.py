"""Finding some lines of one version of a file in another, however a formatter has laid them out."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import accumulate, takewhile
from typing import NamedTuple

from replay_tui.blame.tracing.target import DISTINCTIVE, keys_of, size_of

EDGE = "\0the edge of a file\n"
"""A line that stands for the start or the end of a file, so that these match like any other."""
_NEARBY_ROWS = 8
_MOST_EQUAL_ROWS = 60
# Text of this size is known by itself, wherever it has been moved to.
_SIZE_OF_A_BLOCK = 40


# The versions of a file share nearly all their lines.
@lru_cache(maxsize=20_000)
def _key_of(line: str) -> str:
    return keys_of(line)[0]


class Text:
    """Lines, with their keys. A *row* is an index among the lines that are not blank."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.keys = list(map(_key_of, lines))
        self.line_of_row = [index for index, key in enumerate(self.keys) if key]
        self.rows = [key for key in self.keys if key]

    def rows_in(self, lines: range) -> range:
        return range(*(bisect_left(self.line_of_row, end) for end in (lines.start, lines.stop)))

    def spelling(self, key: str) -> Iterator[range]:
        """Give each run of whole rows that reads as this key, wherever its lines are broken."""
        joined, row_at = self._joined
        start = joined.find(key)
        while start >= 0:
            if start in row_at and start + len(key) in row_at:
                yield range(row_at[start], row_at[start + len(key)])
            start = joined.find(key, start + 1)

    @cached_property
    def _joined(self) -> tuple[str, dict[int, int]]:
        offsets = accumulate(map(len, self.rows), initial=0)
        return "".join(self.rows), {offset: row for row, offset in enumerate(offsets)}


class _Place(NamedTuple):
    """Some rows of a text, or the gap between two."""

    text: Text
    rows: range

    @property
    def keys(self) -> list[str]:
        return self.text.rows[self.rows.start : self.rows.stop]

    @property
    def sides(self) -> tuple[list[str], list[str]]:
        """Give the rows above it and those below it, nearest first."""
        rows, start, stop = self.text.rows, self.rows.start, self.rows.stop
        above = rows[max(start - _MOST_EQUAL_ROWS, 0) : start]
        return above[::-1], rows[stop : stop + _MOST_EQUAL_ROWS]

    def twins_in(self, text: Text) -> list["_Place"]:
        """List the places with the same rows or, for a gap, with one of the same neighbours."""
        if self.rows:
            return [_Place(text, rows) for rows in text.spelling("".join(self.keys))]
        above, below = (side[:1] for side in self.sides)
        gaps = {row + 1 for row, key in enumerate(text.rows) if key in above}
        gaps |= {row for row, key in enumerate(text.rows) if key in below}
        return [_Place(text, range(gap, gap)) for gap in sorted(gaps)]

    def unchanged(self, other: "_Place") -> list[int]:
        """Measure, for each side, the rows that are the same up to the first difference."""
        pairs = (zip(*sides, strict=False) for sides in zip(self.sides, other.sides, strict=True))
        same = (takewhile(lambda pair: pair[0] == pair[1], side) for side in pairs)
        return [sum(size_of(key) for key, _ in side) for side in same]

    def likeness(self, other: "_Place") -> int:
        """Measure how alike the surroundings of two places are."""
        nearby = (
            set(ours[:_NEARBY_ROWS]).intersection(theirs[:_NEARBY_ROWS])
            for ours, theirs in zip(self.sides, other.sides, strict=True)
        )
        return sum(self.unchanged(other)) + sum(size_of(key) for side in nearby for key in side)


def find_lines(source: Text, lines: range, current: Text, other: Text) -> range | None:
    """Find where some lines of `source`, or a gap between two, are in `current`, if that is sure.

    `other` is the other side of the same edit. A place that looks more like another one in
    either side is a twin of the lines, and not the lines.
    """
    wanted = _Place(source, source.rows_in(lines))
    ranked = sorted(wanted.twins_in(current), key=wanted.likeness, reverse=True)
    if not ranked:
        return None
    found, likeness = ranked[0], wanted.likeness(ranked[0])
    own_twins = wanted.twins_in(source)
    if len(ranked) > 1 and wanted.likeness(ranked[1]) == likeness:
        return None
    if any(found.likeness(twin) > likeness for twin in own_twins + wanted.twins_in(other)):
        return None
    return _lines_at(found, source, lines) if _is_enough(wanted, found) else None


def _is_enough(wanted: _Place, found: _Place) -> bool:
    """Tell whether a match is too large to be chance, or else is all that was recorded."""
    if not wanted.rows:
        above, below = wanted.unchanged(found)
        return bool(above and below) or max(above, below) >= _SIZE_OF_A_BLOCK
    is_block = sum(map(size_of, wanted.keys)) >= _SIZE_OF_A_BLOCK
    return is_block or wanted.likeness(found) >= min(DISTINCTIVE, wanted.likeness(wanted))


def _lines_at(found: _Place, source: Text, lines: range) -> range:
    """Turn rows into lines, with as many blank ones at each end as the source's lines have."""
    text, rows, keys = found.text, found.rows, source.keys[lines.start : lines.stop]
    if rows:
        start, stop = text.line_of_row[rows.start], text.line_of_row[rows[-1]] + 1
        start -= min(_blanks(keys), _blanks(text.keys[:start][::-1]))
    else:
        start = text.line_of_row[rows.start - 1] + 1 if rows.start else 0
        start += min(_blanks(source.keys[: lines.start][::-1]), _blanks(text.keys[start:]))
        stop = start
    return range(start, stop + min(_blanks(keys[::-1]), _blanks(text.keys[stop:])))


def _blanks(keys: list[str]) -> int:
    return next((index for index, key in enumerate(keys) if key), len(keys))

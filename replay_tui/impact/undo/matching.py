"""Finding some lines of one version of a file in another, however a formatter has laid them out."""

from bisect import bisect_left
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from replay_tui.blame.tracing.keys import DISTINCTIVE_SIZE, KeyedLines, keys_of, size_of

EDGE = "\0the edge of a file\n"
"""A line that stands for the start or the end of a file, so that these match like any other."""
_NEARBY_ROWS = 8
_MOST_EQUAL_ROWS = 60
# KeyedText of this size is recognised without its surroundings, wherever it has moved.
_SIZE_OF_A_BLOCK = 40


# The versions of a file share nearly all their lines.
@lru_cache(maxsize=20_000)
def _key_of(line: str) -> str:
    return keys_of(line)[0]


class KeyedText(KeyedLines):
    """One version of a file, or a part of one. Its lines keep their line ends."""

    def __init__(self, lines: list[str]) -> None:
        super().__init__(lines, list(map(_key_of, lines)))

    def rows_in(self, lines: range) -> range:
        return range(*(bisect_left(self.line_of_row, end) for end in (lines.start, lines.stop)))


class _Place(NamedTuple):
    """Some rows of a text, or the gap between two."""

    text: KeyedText
    rows: range

    @property
    def row_keys(self) -> list[str]:
        return self.text.row_keys[self.rows.start : self.rows.stop]

    @property
    def sides(self) -> tuple[list[str], list[str]]:
        """Give the rows above it and those below it, nearest first."""
        rows, start, stop = self.text.row_keys, self.rows.start, self.rows.stop
        above = rows[max(start - _MOST_EQUAL_ROWS, 0) : start]
        return above[::-1], rows[stop : stop + _MOST_EQUAL_ROWS]

    def matches_in(self, text: KeyedText) -> list["_Place"]:
        """List the places with the same rows or, for a gap, with one of the same neighbours."""
        if self.rows:
            return [_Place(text, rows) for rows in text.rows_matching("".join(self.row_keys))]
        above, below = (side[:1] for side in self.sides)
        gaps = {row + 1 for row, key in enumerate(text.row_keys) if key in above}
        gaps |= {row for row, key in enumerate(text.row_keys) if key in below}
        return [_Place(text, range(gap, gap)) for gap in sorted(gaps)]

    def unchanged(self, other: "_Place") -> list[int]:
        """Measure, for each side, the rows that are the same up to the first difference."""
        pairs = (zip(*sides, strict=False) for sides in zip(self.sides, other.sides, strict=True))
        same = (takewhile(lambda pair: pair[0] == pair[1], side) for side in pairs)
        return [sum(size_of(key) for key, _ in side) for side in same]

    def similarity(self, other: "_Place") -> int:
        """Measure how alike the surroundings of two places are."""
        nearby = (
            set(ours[:_NEARBY_ROWS]).intersection(theirs[:_NEARBY_ROWS])
            for ours, theirs in zip(self.sides, other.sides, strict=True)
        )
        return sum(self.unchanged(other)) + sum(size_of(key) for side in nearby for key in side)


def find_lines(
    source: KeyedText, lines: range, current: KeyedText, other: KeyedText
) -> range | None:
    """Find where some lines of `source`, or a gap between two, are in `current`, if that is sure.

    `other` is the other side of the same edit. A match whose surroundings are more like those of
    an equal text elsewhere, in either side, is that other text and is refused.
    """
    wanted = _Place(source, source.rows_in(lines))
    ranked = sorted(wanted.matches_in(current), key=wanted.similarity, reverse=True)
    if not ranked:
        return None
    found, similarity = ranked[0], wanted.similarity(ranked[0])
    own_matches = wanted.matches_in(source)
    if len(ranked) > 1 and wanted.similarity(ranked[1]) == similarity:
        return None
    if any(
        found.similarity(match) > similarity for match in own_matches + wanted.matches_in(other)
    ):
        return None
    return _lines_at(found, source, lines) if _is_enough(wanted, found) else None


def _is_enough(wanted: _Place, found: _Place) -> bool:
    """Tell whether a match is too large to be chance, or else is all that was recorded."""
    if not wanted.rows:
        above, below = wanted.unchanged(found)
        return bool(above and below) or max(above, below) >= _SIZE_OF_A_BLOCK
    is_block = sum(map(size_of, wanted.row_keys)) >= _SIZE_OF_A_BLOCK
    return is_block or wanted.similarity(found) >= min(DISTINCTIVE_SIZE, wanted.similarity(wanted))


def _lines_at(found: _Place, source: KeyedText, lines: range) -> range:
    """Turn rows into lines, with as many blank ones at each end as the source's lines have."""
    text, rows, keys = found.text, found.rows, source.line_keys[lines.start : lines.stop]
    if rows:
        start, stop = text.line_of_row[rows.start], text.line_of_row[rows[-1]] + 1
        start -= min(_blanks(keys), _blanks(text.line_keys[:start][::-1]))
    else:
        start = text.line_of_row[rows.start - 1] + 1 if rows.start else 0
        start += min(
            _blanks(source.line_keys[: lines.start][::-1]), _blanks(text.line_keys[start:])
        )
        stop = start
    return range(start, stop + min(_blanks(keys[::-1]), _blanks(text.line_keys[stop:])))


def _blanks(keys: list[str]) -> int:
    return next((index for index, key in enumerate(keys) if key), len(keys))

"""Claims that a step wrote a line: as it stands, before a formatter ran, or before a rewording."""

from collections.abc import Callable, Iterable, Iterator
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from replay_tui.blame.ranges import contiguous_ranges
from replay_tui.blame.tracing.alignment import Alignment, Gap
from replay_tui.blame.tracing.keys import DISTINCTIVE_SIZE
from replay_tui.blame.tracing.passages import WRITTEN, Passage, Role
from replay_tui.blame.tracing.target import Target

LineMatch = Literal["exact", "reformatted", "moved", "reworded"]
IsOpen = Callable[[int], bool]
"""Tells whether a row of the target has no writer yet."""

_LEAST_SIMILARITY = 0.75
_LONGEST_COMPARED = 200


class Claim(NamedTuple):
    """A line of the target, and the line of a passage that it may have come from."""

    target_line: int
    passage: Passage
    line: int
    match: LineMatch
    alignment: Alignment | None = None
    """Set only for a line that was paired as equal."""
    target_row: int = -1
    """With `alignment`: the line's row or, for a blank line, that of its neighbour."""

    @property
    def is_sure(self) -> bool:
        """Tell whether the step certainly added the line, and cannot merely have kept it."""
        return self.passage.roles[self.line] is Role.ADDED

    @property
    def is_whole(self) -> bool:
        return self.alignment is not None and self.alignment.is_whole

    def support(self) -> float:
        return self.alignment.support(self.target_row) if self.alignment else 0


def match_of(target: Target, line: int, passage: Passage, own: int) -> LineMatch:
    """Say how a line differs from the one that a step wrote."""
    now, written = target.lines[line], passage.lines[own]
    if passage.path != target.path and passage.line_keys[own] == target.line_keys[line]:
        return "moved"
    if written == now:
        return "exact"
    return "reformatted" if "".join(written.split()) == "".join(now.split()) else "reworded"


def equal_lines(alignment: Alignment) -> Iterator[Claim]:
    """Claim the paired lines that the step wrote, and the blank ones that it wrote beside any."""
    target, passage = alignment.target, alignment.passage
    written = {own for own, role in enumerate(passage.roles) if role in WRITTEN}
    claimed: set[int] = set()
    # Written rows come first, so that a blank line goes with them and not with the context.
    pairs = sorted(alignment.pairs.items(), key=lambda p: passage.row_roles[p[1]] not in WRITTEN)
    for target_row, row in pairs:
        here, there = target.line_of_row[target_row], passage.line_of_row[row]
        if written.isdisjoint((there - 1, there, there + 1)):
            continue
        for line, own in _with_blank_neighbours(target, here, passage, there):
            if own in written and line not in claimed:
                written.remove(own)
                claimed.add(line)
                match = match_of(target, line, passage, own)
                yield Claim(line, passage, own, match, alignment, target_row)


def rewrapped_lines(alignment: Alignment, is_open: IsOpen) -> Iterator[Claim]:
    """Claim the lines that a formatter has split or joined."""
    target, passage = alignment.target, alignment.passage
    paired = set(alignment.pairs.values())
    lost = [r for r, role in enumerate(passage.row_roles) if role in WRITTEN and r not in paired]
    for rows in contiguous_ranges(lost):
        key = "".join(passage.row_keys[row] for row in rows)
        found = list(target.rows_matching(key)) if len(key) >= 2 * DISTINCTIVE_SIZE else []
        if len(found) == 1 and len(found[0]) != len(rows):
            yield from _claims_on(found[0], alignment, rows[0])
    for gap in _open_gaps(alignment, is_open):
        yield from _rewrapped_in(gap, alignment)


def reworded_lines(alignment: Alignment, is_open: IsOpen) -> Iterator[Claim]:
    """Claim the lines that stand where a step's line stood, and are much like it."""
    target, passage = alignment.target, alignment.passage
    for gap in _open_gaps(alignment, is_open):
        rows = list(gap.rows)
        for target_row in filter(is_open, gap.target_rows):
            key = target.row_keys[target_row]
            added = (row for row in rows if passage.row_roles[row] is Role.ADDED)
            similarity, row = _most_similar(key, passage, added)
            kept = (row for row in rows if passage.row_roles[row] is not Role.ADDED)
            if similarity and similarity > _most_similar(key, passage, kept)[0]:
                rows.remove(row)
                line, own = target.line_of_row[target_row], passage.line_of_row[row]
                yield Claim(line, passage, own, match_of(target, line, passage, own))


def _open_gaps(alignment: Alignment, is_open: IsOpen) -> Iterator[Gap]:
    """Give the gaps in which the step wrote a line and the target has one without a writer."""
    roles = alignment.passage.row_roles
    for gap in alignment.gaps():
        if any(roles[row] in WRITTEN for row in gap.rows) and any(map(is_open, gap.target_rows)):
            yield gap


def _rewrapped_in(gap: Gap, alignment: Alignment) -> Iterator[Claim]:
    """Claim the rows of a gap that are one of the step's lines split, or several joined."""
    keys, target_keys = alignment.passage.row_keys, alignment.target.row_keys
    roles = alignment.passage.row_roles
    for row in (row for row in gap.rows if roles[row] in WRITTEN):
        yield from _claims_on(_split_into(keys[row], target_keys, gap.target_rows), alignment, row)
    for target_row in gap.target_rows:
        written = [
            r for r in _split_into(target_keys[target_row], keys, gap.rows) if roles[r] in WRITTEN
        ]
        if written:
            yield from _claims_on([target_row], alignment, written[0])


def _split_into(key: str, keys: list[str], rows: range) -> range:
    """Find two or more consecutive rows whose keys, when joined, equal `key`."""
    for first in rows:
        rest, last = key, first
        while last < rows.stop and rest.startswith(keys[last]):
            rest, last = rest.removeprefix(keys[last]), last + 1
        if not rest and last - first > 1:
            return range(first, last)
    return range(0)


def _claims_on(target_rows: Iterable[int], alignment: Alignment, row: int) -> Iterator[Claim]:
    target, passage = alignment.target, alignment.passage
    match: LineMatch = "reformatted" if passage.path == target.path else "moved"
    for target_row in target_rows:
        yield Claim(target.line_of_row[target_row], passage, passage.line_of_row[row], match)


def _with_blank_neighbours(
    target: Target, line: int, passage: Passage, own: int
) -> Iterator[tuple[int, int]]:
    """Give a pair of lines, and the blank lines above and below them that both sides have."""
    yield line, own
    for direction in (-1, 1):
        here, there = line + direction, own + direction
        while _is_blank(target.line_keys, here) and _is_blank(passage.line_keys, there):
            yield here, there
            here, there = here + direction, there + direction


def _is_blank(keys: list[str], index: int) -> bool:
    return 0 <= index < len(keys) and not keys[index]


def _most_similar(key: str, passage: Passage, rows: Iterable[int]) -> tuple[float, int]:
    """Find the row most similar to a key. Give its similarity, 0 if none is close, and the row."""
    matcher = SequenceMatcher(None, "", key[:_LONGEST_COMPARED], autojunk=False)
    best = 0.0, -1
    for row in rows:
        matcher.set_seq1(passage.row_keys[row][:_LONGEST_COMPARED])
        least = max(best[0], _LEAST_SIMILARITY)
        may_reach = matcher.real_quick_ratio() >= least and matcher.quick_ratio() >= least
        if may_reach and (similarity := matcher.ratio()) >= least and similarity > best[0]:
            best = similarity, row
    return best

"""Locating a passage in a file, even if lines have since been added, removed or moved."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

from replay_tui.blame.ranges import contiguous_ranges
from replay_tui.blame.tracing.keys import DISTINCTIVE_SIZE, size_of
from replay_tui.blame.tracing.passages import WRITTEN, Passage
from replay_tui.blame.tracing.target import Target
from replay_tui.core.model.opcodes import opcodes

# A line that the file has more often than this can extend a match, but not begin one.
_MOST_DUPLICATES = 24
_WIDEST_GAP = 40
_NEARBY_ROWS = 6


class _Block(NamedTuple):
    """A range of rows that is equal in the passage and the target. The heaviest sorts first."""

    negative_weight: float
    start: int
    size: int
    target_start: int


class Gap(NamedTuple):
    """Rows of the passage that were not found, and the target's rows that stand in their place."""

    rows: range
    target_rows: range


@dataclass(eq=False)
class Alignment:
    """The rows that a passage and a target share. No row of either is paired twice."""

    passage: Passage
    target: Target
    pairs: dict[int, int] = field(default_factory=dict)
    """The passage's row for each of the target's."""
    doubtful: set[int] = field(default_factory=set)
    """The target's rows left unpaired since lines that the step added fit in several places."""

    def support(self, target_row: int) -> float:
        """Sum the weights of the paired rows near a row: how well the passage fits around it."""
        nearby = range(target_row - _NEARBY_ROWS, target_row + _NEARBY_ROWS + 1)
        return sum(self.target.weights[row] for row in nearby if row in self.pairs)

    @cached_property
    def pieces(self) -> dict[int, range]:
        """Map each paired row of the target to the range around it with no gap on either side."""
        rows_by_shift = defaultdict(list)
        for target_row, row in sorted(self.pairs.items()):
            rows_by_shift[target_row - row].append(target_row)
        pieces = (piece for rows in rows_by_shift.values() for piece in contiguous_ranges(rows))
        return {target_row: piece for piece in pieces for target_row in piece}

    @cached_property
    def is_whole(self) -> bool:
        """Tell whether all of the passage stands in one piece, as it was written."""
        rows = len(self.passage.row_keys)
        return len(self.pairs) == rows and len(next(iter(self.pieces.values()))) == rows

    def gaps(self) -> Iterator[Gap]:
        """Give the gaps between the parts that were found in order, and at both ends."""
        if not self.pairs:
            return
        found = sorted((row, target_row) for target_row, row in self.pairs.items())
        (first, target_first), (last, target_last) = found[0], found[-1]
        size, target_size = len(self.passage.row_keys), len(self.target.row_keys)
        # At an end, a formatter may have made several lines of one.
        start = -1, max(target_first - 3 * first, 0) - 1
        end = size, min(target_last + 1 + 3 * (size - last - 1), target_size)
        for (above, target_above), (below, target_below) in pairwise([start, *found, end]):
            gap = Gap(range(above + 1, below), range(target_above + 1, target_below))
            if all(0 < len(rows) <= _WIDEST_GAP for rows in gap):
                yield gap


def align(passage: Passage, target: Target, least_weight: float) -> Alignment:
    """Locate a passage: pair the heaviest blocks of equal rows first, then fill the gaps between.

    A block lighter than `least_weight` is ignored, unless it is the whole passage.
    """
    alignment, paired = Alignment(passage, target), set[int]()
    least_weight = min(least_weight, sum(map(size_of, passage.row_keys)))
    blocks = list(_blocks(passage, target))
    heapq.heapify(blocks)
    while blocks:
        best = heapq.heappop(blocks)
        if best.size < len(passage.row_keys) and -best.negative_weight < least_weight:
            continue
        # The same rows of the passage may fit equally well in several places.
        tied = [best]
        while blocks and blocks[0][:3] == best[:3]:
            tied.append(heapq.heappop(blocks))
        fitting = []
        for block in tied:
            parts = list(_free_parts(block, alignment, paired))
            if parts != [block]:
                for part in parts:
                    heapq.heappush(blocks, part)
            elif _fits_deadlines(block, alignment):
                fitting.append(block)
        if len(fitting) == 1:
            alignment.pairs.update(_pairs_of(fitting[0]))
            paired.update(row for _, row in _pairs_of(fitting[0]))
        else:
            pairs = (pair for block in fitting for pair in _pairs_of(block))
            alignment.doubtful.update(t for t, row in pairs if _is_written(passage, row))
    _reattach_closing_lines(alignment)
    for gap in list(alignment.gaps()):
        _fill(gap, alignment)
    return alignment


def _blocks(passage: Passage, target: Target) -> Iterator[_Block]:
    """Find each longest block of equal rows that has a line which is rare in the target."""
    keys, target_keys = passage.row_keys, target.row_keys
    ends: dict[int, int] = {}
    for row, key in enumerate(keys):
        duplicates = target.rows_of.get(key, ())
        for target_row in duplicates if len(duplicates) <= _MOST_DUPLICATES else ():
            shift = target_row - row
            if ends.get(shift, 0) > row:
                continue
            start, end = row, row + 1
            while min(start, start + shift) and keys[start - 1] == target_keys[start - 1 + shift]:
                start -= 1
            last = min(len(keys), len(target_keys) - shift)
            while end < last and keys[end] == target_keys[end + shift]:
                end += 1
            ends[shift] = end
            yield _block(target, start, end - start, start + shift)


def _block(target: Target, start: int, size: int, target_start: int) -> _Block:
    return _Block(-target.weight(target_start, size), start, size, target_start)


def _pairs_of(block: _Block) -> list[tuple[int, int]]:
    return [(block.target_start + offset, block.start + offset) for offset in range(block.size)]


def _free_parts(block: _Block, alignment: Alignment, paired: set[int]) -> Iterator[_Block]:
    """Split a block into its parts in which neither side is paired yet."""

    def is_taken(pair: tuple[int, int]) -> bool:
        return pair[0] in alignment.pairs or pair[1] in paired

    for are_taken, pairs in groupby(_pairs_of(block), is_taken):
        if not are_taken:
            (target_start, start), *rest = pairs
            yield _block(alignment.target, start, 1 + len(rest), target_start)


def _is_written(passage: Passage, row: int) -> bool:
    return passage.row_roles[row] in WRITTEN


def _fits_deadlines(block: _Block, alignment: Alignment) -> bool:
    """Tell whether the step ran early enough for at least one of the lines that it adds here."""
    passage, target = alignment.passage, alignment.target
    lines = [target.line_of_row[t] for t, row in _pairs_of(block) if _is_written(passage, row)]
    return not lines or any(target.allows(passage.step, line) for line in lines)


def _reattach_closing_lines(alignment: Alignment) -> None:
    """Move a short written row, such as a closing brace, back below the written row before it.

    If a block was later inserted after the step's lines, the first pass pairs the step's closing
    brace with that block's, since it joins the heavier context below.
    """
    passage, target, pairs = alignment.passage, alignment.target, alignment.pairs
    places = {row: target_row for target_row, row in pairs.items()}
    for row in sorted(places):
        below = places.get(row - 1, len(target.row_keys)) + 1
        is_free = below < len(target.row_keys) and below not in pairs
        is_ending = _is_written(passage, row) and _is_written(passage, row - 1)
        is_equal = is_free and target.row_keys[below] == passage.row_keys[row]
        if is_equal and is_ending and target.weights[below] < DISTINCTIVE_SIZE:
            del pairs[places[row]]
            pairs[below], places[row] = row, below


def _fill(gap: Gap, alignment: Alignment) -> None:
    """Pair the equal rows inside a gap. Short ones count too, since both its ends are paired."""
    keys, target_keys, pairs = (
        alignment.passage.row_keys,
        alignment.target.row_keys,
        alignment.pairs,
    )
    if gap.target_rows.start - 1 not in pairs or gap.target_rows.stop not in pairs:
        return
    old, new = [keys[row] for row in gap.rows], [target_keys[row] for row in gap.target_rows]
    if set(old).isdisjoint(new):
        return
    for tag, start, end, new_start, new_end in opcodes(old, new):
        if tag == "equal":
            equal = zip(gap.target_rows[new_start:new_end], gap.rows[start:end], strict=True)
            pairs.update(pair for pair in equal if pair[0] not in pairs)

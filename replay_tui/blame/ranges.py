"""Ranges of line numbers."""

from collections.abc import Iterable, Iterator
from itertools import groupby


def contiguous_ranges(numbers: Iterable[int]) -> Iterator[range]:
    """Group ascending numbers into ranges without gaps: 1, 2, 5 gives 1-2 and 5."""
    for _, group in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        members = [number for _, number in group]
        yield range(members[0], members[-1] + 1)


def format_range(first: int, last: int) -> str:
    """Write a range of lines as `4-9`, or as `4` if it has no more than one."""
    return f"{first}-{last}" if last > first else str(first)

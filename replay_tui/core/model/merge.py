"""A three-way merge of texts that tolerates reformatted and reworded lines."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from replay_tui.core.base.text import split_lines
from replay_tui.core.model.opcodes import opcodes

_SAME_LINE_REWORDED = 0.6


class MergeResult(NamedTuple):
    text: str
    is_exact: bool
    """False if some lines to be replaced were changed, split up or gone."""


def three_way_merge(base: str, wanted: str, current: str) -> MergeResult:
    """Change `current` as `base` would have to be changed to become `wanted`.

    `base` may be only a part of the file. Lines are matched without their spaces, so that the
    work of a formatter does not hide them.
    """
    if base and current.count(base) == 1:
        return MergeResult(current.replace(base, wanted), True)
    old, new, lines = (split_lines(text, keep_ends=True) for text in (base, wanted, current))
    places = dict(_places(old, lines))
    is_exact = True
    for tag, start, end, new_start, new_end in reversed(opcodes(old, new)):
        if tag == "equal" or (start, new_start) == (end, new_end):
            continue
        found = [places[index] for index in range(start, end) if index in places]
        is_exact &= _is_intact(old[start:end], found, lines)
        at = _insertion_point(start, len(old), places) if start == end else _start_of(found, lines)
        if at is None:
            is_exact = False
            continue
        for index in reversed(found):
            del lines[index]
        lines[at:at] = new[new_start:new_end]
    return MergeResult("".join(lines), is_exact)


def _bare(lines: list[str]) -> list[str]:
    """Remove all white space from each line."""
    return ["".join(line.split()) for line in lines]


def _places(old: list[str], lines: list[str]) -> Iterator[tuple[int, int]]:
    """Map each old line to its index now, if it is still there, reworded or not."""
    before, after = _bare(old), _bare(lines)
    for tag, start, end, new_start, new_end in opcodes(before, after):
        if end - start == new_end - new_start:
            for one, other in zip(range(start, end), range(new_start, new_end), strict=True):
                if tag == "equal" or is_rewording(before[one], after[other]):
                    yield one, other


def is_rewording(one: str, other: str) -> bool:
    return SequenceMatcher(None, one[:300], other[:300]).ratio() >= _SAME_LINE_REWORDED


def _is_intact(old: list[str], found: list[int], lines: list[str]) -> bool:
    """Tell whether the old lines are all still there, unchanged and side by side."""
    span = lines[found[0] : found[-1] + 1] if found else []
    return _bare(span) == _bare(old)


def _start_of(found: list[int], lines: list[str]) -> int | None:
    """Give where the found lines start, unless they are only scattered braces and blank lines."""
    has_substance = any(character.isalnum() for index in found for character in lines[index])
    is_one_piece = bool(found) and found[-1] - found[0] == len(found) - 1
    return found[0] if has_substance or is_one_piece else None


def _insertion_point(index: int, size: int, places: dict[int, int]) -> int | None:
    """Find where to insert before an old line, or None if its neighbours have changed."""
    above, below = places.get(index - 1), places.get(index)
    if above is not None and (index == size or below == above + 1):
        return above + 1
    return below if index == 0 else None

"""Comparing two lists of lines as difflib does, but quickly when they are long."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import compress, count
from operator import ne

Opcode = tuple[str, int, int, int, int]


# difflib is quadratic at worst: longer texts are first split at lines that both have once.
_MOST_LINES_COMPARED = 4000
# From this length on, difflib ignores frequent lines, and calls all that lies among them replaced.
_FEWEST_LINES_WITH_JUNK = 200
# The shortest diff takes a bit of memory for each pair of lines.
_MOST_PAIRS_REFINED = 20_000**2


def opcodes(old: list[str], new: list[str]) -> list[Opcode]:
    """Give difflib's opcodes, but quickly for a small change to a large file."""
    head = _equal_at_start(old, new)
    tail = _equal_at_start(old[head:][::-1], new[head:][::-1])
    old_end, new_end = len(old) - tail, len(new) - tail
    middle = _shifted(_compared(old[head:old_end], new[head:new_end]), head, head)
    return [("equal", 0, head, 0, head), *middle, ("equal", old_end, len(old), new_end, len(new))]


def _equal_at_start(old: list[str], new: list[str]) -> int:
    differences = compress(count(), map(ne, old, new))
    return next(differences, min(len(old), len(new)))


def _compared(old: list[str], new: list[str]) -> list[Opcode]:
    from difflib import SequenceMatcher  # Not at the top, since a hook rarely compares.

    if len(old) + len(new) <= _MOST_LINES_COMPARED:
        codes: list[Opcode] = list(SequenceMatcher(None, old, new).get_opcodes())
        return codes if len(new) < _FEWEST_LINES_WITH_JUNK else _refined(codes, old, new)
    if (anchor := _anchor(old, new)) is None:
        return _refined([("replace", 0, len(old), 0, len(new))], old, new)
    i, j = anchor
    return opcodes(old[:i], new[:j]) + _shifted(opcodes(old[i:], new[j:]), i, j)


def _refined(codes: list[Opcode], old: list[str], new: list[str]) -> list[Opcode]:
    """Find the lines that each replaced stretch still has in common with what replaces it."""
    refined: list[Opcode] = []
    for code in codes:
        tag, a, b, c, d = code
        if tag == "replace" and (b - a) * (d - c) <= _MOST_PAIRS_REFINED:
            refined += _shifted(_shortest_diff(old[a:b], new[c:d]), a, c)
        else:
            refined.append(code)
    return refined


def _shortest_diff(old: list[str], new: list[str]) -> Iterator[Opcode]:
    from rapidfuzz.distance import LCSseq

    i = j = 0
    for a, c, size in LCSseq.opcodes(old, new).as_matching_blocks():
        if i < a or j < c:
            yield "insert" if i == a else "delete" if j == c else "replace", i, a, j, c
        i, j = a + size, c + size
        if size:
            yield "equal", a, i, c, j


def _anchor(old: list[str], new: list[str]) -> tuple[int, int] | None:
    """Find a line near the middle that each side has once, and that has not been moved far."""
    counts = Counter(old) + Counter(new)
    places = {line: j for j, line in enumerate(new) if counts[line] == 2}
    pairs = [(i, places[line]) for i, line in enumerate(old) if line in places]
    central = pairs[len(pairs) // 3 : len(pairs) - len(pairs) // 3]
    return sorted(central, key=lambda p: p[1] - p[0])[len(central) // 2] if central else None


def _shifted(codes: Iterable[Opcode], old: int, new: int) -> list[Opcode]:
    return [(tag, a + old, b + old, c + new, d + new) for tag, a, b, c, d in codes]

"""Comparing two lists of lines as difflib does, but quickly when they are long."""

from collections import Counter
from itertools import compress, count
from operator import ne

Opcode = tuple[str, int, int, int, int]


# difflib is quadratic at worst: longer texts are first split at lines that both have once.
_MOST_LINES_COMPARED = 4000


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
        return list(SequenceMatcher(None, old, new).get_opcodes())
    if (anchor := _anchor(old, new)) is None:
        return [("replace", 0, len(old), 0, len(new))]
    i, j = anchor
    return opcodes(old[:i], new[:j]) + _shifted(opcodes(old[i:], new[j:]), i, j)


def _anchor(old: list[str], new: list[str]) -> tuple[int, int] | None:
    """Find a line near the middle that each side has once, and that has not been moved far."""
    counts = Counter(old) + Counter(new)
    places = {line: j for j, line in enumerate(new) if counts[line] == 2}
    pairs = [(i, places[line]) for i, line in enumerate(old) if line in places]
    central = pairs[len(pairs) // 3 : len(pairs) - len(pairs) // 3]
    return sorted(central, key=lambda p: p[1] - p[0])[len(central) // 2] if central else None


def _shifted(codes: list[Opcode], old: int, new: int) -> list[Opcode]:
    return [(tag, a + old, b + old, c + new, d + new) for tag, a, b, c, d in codes]

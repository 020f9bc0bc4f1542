"""Choosing, for each line of a file, the step that wrote it among those that could have."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from difflib import SequenceMatcher
from itertools import groupby
from typing import Literal, NamedTuple

from replay_tui.blame.alignment import Alignment, Gap, align
from replay_tui.blame.passages import Passage, Role
from replay_tui.blame.target import DISTINCTIVE, Target, size_of

LineMatch = Literal["exact", "reformatted", "moved", "reworded"]

# A claim stays in the running if it has this share of the best claim's support.
_ENOUGH_SUPPORT = 0.6
_LEAST_WEIGHT_MOVED = 30
_LEAST_LIKENESS = 0.75


class Claim(NamedTuple):
    """A line of a passage that may have become a line of the target."""

    passage: Passage
    line: int
    match: LineMatch
    support: float = 0
    is_whole: bool = False

    @property
    def is_sure(self) -> bool:
        return self.passage.roles[self.line] is Role.ADDED


Claims = dict[int, list[Claim]]
"""By the index of the target's line."""


class Attribution:
    """Settles a target's lines in rounds, from the best evidence to the weakest.

    `passages` are those written to this file, oldest first. `find_elsewhere` is asked for
    those in other files that hold some keys, oldest first too.
    """

    def __init__(
        self,
        target: Target,
        passages: Iterable[Passage],
        find_elsewhere: Callable[[set[str]], Iterable[Passage]],
    ) -> None:
        self.writers: dict[int, Claim] = {}
        self.candidates: dict[int, dict[str, None]] = defaultdict(dict)
        """For a line with no writer: the steps of which one may have written it."""
        self._target = target
        self._first_seen: dict[int, datetime] = {}
        own = [align(passage, target, DISTINCTIVE) for passage in passages]
        self._note_sightings(own)
        self._settle(self._equal_lines(own), trusts_additions=True)
        self._settle(self._rewrapped_lines(own))
        if keys := self._open_keys():
            moved = [align(each, target, _LEAST_WEIGHT_MOVED) for each in find_elsewhere(keys)]
            self._settle(self._equal_lines(moved))
        self._settle(self._reworded_lines(own))
        self._follow_neighbours()

    def _note_sightings(self, alignments: list[Alignment]) -> None:
        """Note when each line is first known to have been there, and where places are in doubt."""
        lines = self._target.line_of_row
        for each in alignments:
            step = each.passage.step
            for target_row, row in each.pairs.items():
                if each.passage.role_of_row(row) is Role.KEPT:
                    self._first_seen.setdefault(lines[target_row], step.created_at)
            for target_row in each.doubtful:
                self.candidates[lines[target_row]][step.id] = None

    def _settle(self, claims: Iterable[tuple[int, Claim]], trusts_additions: bool = False) -> None:
        """Give each open line to its best claim.

        A line that was there before a step is not that step's, unless it surely added it again.
        """
        by_line: Claims = defaultdict(list)
        for line, claim in claims:
            step = claim.passage.step
            is_older = self._first_seen.get(line, step.created_at) < step.created_at
            if is_older and not (trusts_additions and claim.is_sure):
                continue
            if line not in self.writers and self._target.allows(step, line):
                by_line[line].append(claim)
        self.writers.update((line, _best(rivals)) for line, rivals in by_line.items())

    def _equal_lines(self, alignments: list[Alignment]) -> Iterator[tuple[int, Claim]]:
        target = self._target
        for each in filter(lambda alignment: alignment.pairs, alignments):
            passage, is_whole = each.passage, each.is_whole
            for target_row, row in each.pairs.items():
                here, there = target.line_of_row[target_row], passage.line_of_row[row]
                for line, own in _with_blank_neighbours(target, here, passage, there):
                    if passage.roles[own] is not Role.KEPT and line not in self.writers:
                        match = self._match(line, passage, passage.lines[own])
                        yield line, Claim(passage, own, match, each.support(target_row), is_whole)

    def _rewrapped_lines(self, alignments: list[Alignment]) -> Iterator[tuple[int, Claim]]:
        """Find the lines that a formatter has split or joined."""
        target = self._target
        for each in alignments:
            passage, paired = each.passage, set(each.pairs.values())
            lost = [
                row
                for row in range(len(passage.keys))
                if row not in paired and passage.role_of_row(row) is not Role.KEPT
            ]
            for rows in _stretches(lost):
                key = "".join(passage.keys[row] for row in rows)
                found = target.rows_spelling(key) if len(key) >= 2 * DISTINCTIVE else range(0)
                if len(found) != len(rows):
                    yield from self._claims_on(found, passage, rows)
            for gap in self._open_gaps(each):
                joined = "".join(passage.keys[row] for row in gap.rows)
                inside = [row for row in gap.target_rows if target.keys[row] in joined]
                for rows in _stretches(inside):
                    yield from self._rewrapped_in(gap, rows, passage)

    def _rewrapped_in(
        self, gap: Gap, target_rows: list[int], passage: Passage
    ) -> Iterator[tuple[int, Claim]]:
        """Claim the target's rows if they spell whole lines of the gap that the step added."""
        key = "".join(self._target.keys[row] for row in target_rows)
        for first in gap.rows:
            rest = ""
            for last in range(first, gap.rows.stop):
                rest += passage.keys[last]
                rows = list(range(first, last + 1))
                if rest == key and len(rows) != len(target_rows):
                    written = [row for row in rows if passage.role_of_row(row) is not Role.KEPT]
                    yield from self._claims_on(target_rows if written else (), passage, written)
                if not key.startswith(rest):
                    break

    def _claims_on(
        self, target_rows: Iterable[int], passage: Passage, rows: list[int]
    ) -> Iterator[tuple[int, Claim]]:
        match: LineMatch = "reformatted" if passage.path == self._target.path else "moved"
        for row in target_rows:
            yield self._target.line_of_row[row], Claim(passage, passage.line_of_row[rows[0]], match)

    def _reworded_lines(self, alignments: list[Alignment]) -> Iterator[tuple[int, Claim]]:
        """Find the lines that stand where a step's line stood, and are much like it."""
        target = self._target
        for each in alignments:
            passage = each.passage
            for gap in self._open_gaps(each):
                rows = list(gap.rows)
                for target_row in filter(self._is_open, gap.target_rows):
                    key = target.keys[target_row]
                    likeness, row = max((_likeness(key, passage.keys[r]), r) for r in rows)
                    if likeness >= _LEAST_LIKENESS and passage.role_of_row(row) is Role.ADDED:
                        claim = Claim(passage, passage.line_of_row[row], "reworded", likeness)
                        yield target.line_of_row[target_row], claim
                        rows.remove(row)
                        if not rows:
                            break

    def _follow_neighbours(self) -> None:
        """Give a short or repeated line to a step that wrote such a line, and wrote beside it."""
        target = self._target
        telling = {target.line_of_row[row] for row in range(len(target.keys)) if self._tells(row)}
        plain = [i for i in range(len(target.lines)) if i not in self.writers and i not in telling]
        for lines in _stretches(plain):
            beside = [i for i in (lines[0] - 1, lines[-1] + 1) if i in self.writers]
            for line in lines:
                claims = {c.passage.step.id: c for i in beside if (c := self._as_beside(line, i))}
                if len(claims) == 1 and len(beside) == 2:
                    [self.writers[line]] = claims.values()
                else:
                    self.candidates[line].update(dict.fromkeys(claims))

    def _as_beside(self, line: int, neighbour: int) -> Claim | None:
        """Claim a line for its neighbour's writer, if both came in one commit."""
        target, passage = self._target, self.writers[neighbour].passage
        step_time = passage.step.created_at
        is_older = self._first_seen.get(line, step_time) < step_time
        if is_older or target.deadlines[line] != target.deadlines[neighbour]:
            return None
        for own, key in enumerate(passage.line_keys):
            if key == target.line_keys[line] and passage.roles[own] is not Role.KEPT:
                return Claim(passage, own, self._match(line, passage, passage.lines[own]))
        return None

    def _match(self, line: int, passage: Passage, written: str) -> LineMatch:
        now = self._target.lines[line]
        if passage.path != self._target.path:
            return "moved"
        if written == now:
            return "exact"
        return "reformatted" if "".join(written.split()) == "".join(now.split()) else "reworded"

    def _tells(self, row: int) -> bool:
        return self._target.weights[row] >= DISTINCTIVE

    def _is_open(self, row: int) -> bool:
        return self._target.line_of_row[row] not in self.writers

    def _open_keys(self) -> set[str]:
        keys = (key for row, key in enumerate(self._target.keys) if self._is_open(row))
        return {key for key in keys if size_of(key) >= DISTINCTIVE}

    def _open_gaps(self, alignment: Alignment) -> Iterator[Gap]:
        return (gap for gap in alignment.gaps() if any(map(self._is_open, gap.target_rows)))


def _best(rivals: list[Claim]) -> Claim:
    """Choose the last step that surely added the line there, or else the first that may have.

    A step whose text does not fit around the line wrote a twin of it, somewhere else.
    """
    enough = _ENOUGH_SUPPORT * max(claim.support for claim in rivals)
    fitting = [claim for claim in rivals if claim.is_whole or claim.support >= enough]
    return next((claim for claim in reversed(fitting) if claim.is_sure), fitting[0])


def _with_blank_neighbours(
    target: Target, line: int, passage: Passage, own: int
) -> Iterator[tuple[int, int]]:
    """Give a pair of lines, and the blank lines above and below them that both sides have."""
    yield line, own
    for step in (-1, 1):
        here, there = line + step, own + step
        while _is_blank(target.line_keys, here) and _is_blank(passage.line_keys, there):
            yield here, there
            here, there = here + step, there + step


def _is_blank(keys: list[str], index: int) -> bool:
    return 0 <= index < len(keys) and not keys[index]


def _stretches(numbers: list[int]) -> Iterator[list[int]]:
    """Split rising numbers where they skip one."""
    for _, group in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        yield [number for _, number in group]


def _likeness(one: str, other: str) -> float:
    matcher = SequenceMatcher(None, one[:300], other[:300], autojunk=False)
    is_hopeless = min(matcher.real_quick_ratio(), matcher.quick_ratio()) < _LEAST_LIKENESS
    return 0 if is_hopeless else matcher.ratio()

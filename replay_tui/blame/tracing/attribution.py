"""Choosing, for each line of a file, the step that wrote it among those that could have."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from functools import cache

from replay_tui.blame.tracing.alignment import Alignment, align
from replay_tui.blame.tracing.changes import FoundElsewhere
from replay_tui.blame.tracing.claims import (
    Claim,
    equal_lines,
    match_of,
    reworded_lines,
    rewrapped_lines,
)
from replay_tui.blame.tracing.passages import WRITTEN, Passage, Role
from replay_tui.blame.tracing.removals import IsEarlier, Removals
from replay_tui.blame.tracing.target import DISTINCTIVE, Target, size_of, stretches
from replay_tui.core.model.nodes import Node

# A claim stays in the running if it has this share of the best claim's support.
_ENOUGH_SUPPORT = 0.6
_LEAST_WEIGHT_MOVED = 30


class Attribution:
    """Settles a target's lines in rounds, from the best evidence to the weakest.

    `passages` are those written to this file, oldest first. `find_elsewhere` is asked for
    others that hold some keys. Lines are known by their index. The slow rounds are only for
    those that are `wanted`, which by default all are.
    """

    def __init__(
        self,
        target: Target,
        passages: list[Passage],
        find_elsewhere: Callable[[set[str]], FoundElsewhere],
        is_earlier: IsEarlier,
        wanted: Container[int] | None = None,
    ) -> None:
        self.writers: dict[int, Claim] = {}
        self.candidates: dict[int, dict[str, None]] = defaultdict(dict)
        """For a line with no writer: the steps of which one may have written it."""
        self.rearrangers: dict[int, Node] = {}
        """The last step that moved a line, or changed its white space, after it was written."""
        self._target, self._is_earlier = target, is_earlier
        self._wanted = range(len(target.lines)) if wanted is None else wanted
        self._first_seen: dict[int, Node] = {}
        self._removals = Removals(target, passages, is_earlier)
        own = [align(passage, target, DISTINCTIVE) for passage in passages]
        self._note_sightings(own)
        self._settle((c for each in own for c in equal_lines(each)), trusts_additions=True)
        self._settle(c for each in own for c in rewrapped_lines(each, self._is_open))
        if keys := self._open_keys():
            self._settle(self._found_lines(find_elsewhere(keys)))
        self._settle(c for each in own for c in reworded_lines(each, self._is_open))
        self._follow_neighbours()
        self._note_rearrangers(own)

    def _found_lines(self, found: FoundElsewhere) -> Iterator[Claim]:
        """Claim lines for passages that were found by their text alone.

        Text from another file must be rare enough not to be the same by habit.
        """
        target = self._target

        @cache
        def rarity(rows: range) -> float:
            return sum(target.weights[r] / found.writer_counts.get(target.keys[r], 1) for r in rows)

        for passage in found.passages:
            alignment = align(passage, target, DISTINCTIVE)
            for claim in equal_lines(alignment):
                piece = alignment.stretches[claim.target_row]
                if passage.path == target.path or rarity(piece) >= _LEAST_WEIGHT_MOVED:
                    yield claim

    def _note_sightings(self, alignments: list[Alignment]) -> None:
        """Note when each line is first known to have been there, and where places are in doubt."""
        lines = self._target.line_of_row
        for each in alignments:
            step, roles = each.passage.step, each.passage.row_roles
            for target_row, row in each.pairs.items():
                if roles[row] not in WRITTEN:
                    self._first_seen.setdefault(lines[target_row], step)
            for target_row in each.doubtful:
                self.candidates[lines[target_row]][step.id] = None

    def _settle(self, claims: Iterable[Claim], trusts_additions: bool = False) -> None:
        """Give each open line to its best claim.

        A line that was there before a step is not that step's, unless it surely added it again.
        """
        rivals: dict[int, list[Claim]] = defaultdict(list)
        for claim in claims:
            line, step = claim.target_line, claim.passage.step
            if line in self.writers or not self._target.allows(step, line):
                continue
            if (trusts_additions and claim.is_sure) or not self._is_older(line, step):
                rivals[line] += [] if self._was_removed(claim) else [claim]
        self.writers.update((line, _best(each)) for line, each in rivals.items() if each)

    def _was_removed(self, claim: Claim) -> bool:
        return claim.alignment is not None and self._removals.end(claim.alignment, claim.target_row)

    def _follow_neighbours(self) -> None:
        """Give a short or repeated line to a step that wrote such a line, and wrote beside it."""
        target = self._target
        weights = dict(zip(target.line_of_row, target.weights, strict=True))
        is_plain = (weights.get(line, 0) < DISTINCTIVE for line in range(len(target.lines)))
        plain = [line for line, holds in enumerate(is_plain) if holds and line not in self.writers]
        for lines in stretches(plain):
            beside = [line for line in (lines[0] - 1, lines[-1] + 1) if line in self.writers]
            for line in lines:
                claims = {c.passage.step.id: c for i in beside if (c := self._as_beside(line, i))}
                if len(claims) == 1 and len(beside) == 2:
                    [self.writers[line]] = claims.values()
                else:
                    self.candidates[line].update(dict.fromkeys(claims))

    def _as_beside(self, line: int, neighbour: int) -> Claim | None:
        """Claim a line for its neighbour's writer, if both came in one commit."""
        target, passage = self._target, self.writers[neighbour].passage
        is_same_commit = target.deadlines[line] == target.deadlines[neighbour]
        if not is_same_commit or self._is_older(line, passage.step):
            return None
        for own, key in enumerate(passage.line_keys):
            if key == target.line_keys[line] and passage.roles[own] in WRITTEN:
                return Claim(line, passage, own, match_of(target, line, passage, own))
        return None

    def _note_rearrangers(self, alignments: list[Alignment]) -> None:
        target = self._target
        for each in alignments:
            step, roles = each.passage.step, each.passage.row_roles
            for target_row in (t for t, row in each.pairs.items() if roles[row] is Role.REARRANGED):
                line = target.line_of_row[target_row]
                writer = self.writers.get(line)
                is_later = writer is None or self._is_earlier(writer.passage.step, step)
                if is_later and target.allows(step, line):
                    self.rearrangers[line] = step

    def _is_older(self, line: int, step: Node) -> bool:
        return line in self._first_seen and self._is_earlier(self._first_seen[line], step)

    def _is_open(self, row: int) -> bool:
        line = self._target.line_of_row[row]
        return line in self._wanted and line not in self.writers

    def _open_keys(self) -> set[str]:
        keys = (key for row, key in enumerate(self._target.keys) if self._is_open(row))
        return {key for key in keys if size_of(key) >= DISTINCTIVE}


def _best(rivals: list[Claim]) -> Claim:
    """Choose the last step that surely added the line there, or else the first that may have.

    A step whose text does not fit around the line wrote a twin of it, somewhere else.
    """
    if len(rivals) > 1:
        supports = [claim.support() for claim in rivals]
        enough = _ENOUGH_SUPPORT * max(supports)
        rivals = [c for c, s in zip(rivals, supports, strict=True) if s >= enough or c.is_whole]
    return next((claim for claim in reversed(rivals) if claim.is_sure), rivals[0])

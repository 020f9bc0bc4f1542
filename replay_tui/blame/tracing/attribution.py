"""Choosing, for each line of a file, the step that wrote it among those that could have."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from functools import cache

from replay_tui.blame.ranges import contiguous_ranges
from replay_tui.blame.tracing.alignment import Alignment, align
from replay_tui.blame.tracing.changes import FoundElsewhere
from replay_tui.blame.tracing.claims import (
    Claim,
    equal_lines,
    match_of,
    reworded_lines,
    rewrapped_lines,
)
from replay_tui.blame.tracing.keys import DISTINCTIVE_SIZE, is_distinctive
from replay_tui.blame.tracing.passages import WRITTEN, Passage, Role
from replay_tui.blame.tracing.removals import IsEarlier, Removals
from replay_tui.blame.tracing.target import Target
from replay_tui.core.model.nodes import Node

# A claim with less than this share of the best claim's support is dropped.
_ENOUGH_SUPPORT = 0.6
_LEAST_WEIGHT_MOVED = 30


class Attribution:
    """Assigns a target's lines to steps in rounds, from the strongest evidence to the weakest.

    The rounds are: equal lines, rewrapped lines, lines from other files or scripts, reworded lines,
    and short lines between two attributed ones. A line is *open* until it has a writer.

    `passages` are those written to this file, oldest first. `find_elsewhere` looks up passages by
    the keys of open lines. The slow rounds cover only the `wanted` line indexes, by default all.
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
        own = [align(passage, target, DISTINCTIVE_SIZE) for passage in passages]
        self._note_first_seen(own)
        self._assign((c for each in own for c in equal_lines(each)), trusts_additions=True)
        self._assign(c for each in own for c in rewrapped_lines(each, self._is_open))
        if keys := self._open_keys():
            self._assign(self._claims_from_elsewhere(find_elsewhere(keys)))
        self._assign(c for each in own for c in reworded_lines(each, self._is_open))
        self._follow_neighbours()
        self._note_rearrangers(own)

    def _claims_from_elsewhere(self, found: FoundElsewhere) -> Iterator[Claim]:
        """Claim lines for passages that were found by their text alone.

        Text from another file counts only if few steps wrote it: common lines are just boilerplate.
        """
        target = self._target

        @cache
        def rarity(rows: range) -> float:
            return sum(
                target.weights[r] / found.writer_counts.get(target.row_keys[r], 1) for r in rows
            )

        for passage in found.passages:
            alignment = align(passage, target, DISTINCTIVE_SIZE)
            for claim in equal_lines(alignment):
                piece = alignment.pieces[claim.target_row]
                if passage.path == target.path or rarity(piece) >= _LEAST_WEIGHT_MOVED:
                    yield claim

    def _note_first_seen(self, alignments: list[Alignment]) -> None:
        """Note the first step that had each line as context, and the steps with no sure place."""
        lines = self._target.line_of_row
        for each in alignments:
            step, roles = each.passage.step, each.passage.row_roles
            for target_row, row in each.pairs.items():
                if roles[row] not in WRITTEN:
                    self._first_seen.setdefault(lines[target_row], step)
            for target_row in each.doubtful:
                self.candidates[lines[target_row]][step.id] = None

    def _assign(self, claims: Iterable[Claim], trusts_additions: bool = False) -> None:
        """Give each open line to its best claim.

        A step cannot claim a line that an earlier step saw, unless `trusts_additions` is set and
        the step certainly added the line again.
        """
        rivals: dict[int, list[Claim]] = defaultdict(list)
        for claim in claims:
            line, step = claim.target_line, claim.passage.step
            if line in self.writers or not self._target.allows(step, line):
                continue
            is_new = (trusts_additions and claim.is_sure) or not self._predates(line, step)
            if is_new and not self._was_removed(claim):
                rivals[line].append(claim)
        self.writers.update((line, _best(each)) for line, each in rivals.items())

    def _was_removed(self, claim: Claim) -> bool:
        return claim.alignment is not None and self._removals.removed_later(
            claim.alignment, claim.target_row
        )

    def _follow_neighbours(self) -> None:
        """Give a short or repeated line to the writer of a neighbour, if it wrote such a line too.

        If that leaves a doubt, the steps are only noted as candidates.
        """
        target = self._target
        weights = dict(zip(target.line_of_row, target.weights, strict=True))
        unassigned = (line for line in range(len(target.lines)) if line not in self.writers)
        light = [line for line in unassigned if weights.get(line, 0) < DISTINCTIVE_SIZE]
        for lines in contiguous_ranges(light):
            beside = [line for line in (lines[0] - 1, lines[-1] + 1) if line in self.writers]
            for line in lines:
                claims = {
                    c.passage.step.id: c
                    for i in beside
                    if (c := self._claim_for_neighbour(line, i))
                }
                if len(claims) == 1 and len(beside) == 2:
                    [self.writers[line]] = claims.values()
                else:
                    self.candidates[line].update(dict.fromkeys(claims))

    def _claim_for_neighbour(self, line: int, neighbour: int) -> Claim | None:
        """Claim a line for its neighbour's writer, if both came in one commit."""
        target, passage = self._target, self.writers[neighbour].passage
        is_same_commit = target.deadlines[line] == target.deadlines[neighbour]
        if not is_same_commit or self._predates(line, passage.step):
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

    def _predates(self, line: int, step: Node) -> bool:
        """Tell whether a line is known to have been in the file before a step."""
        return line in self._first_seen and self._is_earlier(self._first_seen[line], step)

    def _is_open(self, row: int) -> bool:
        line = self._target.line_of_row[row]
        return line in self._wanted and line not in self.writers

    def _open_keys(self) -> set[str]:
        keys = (key for row, key in enumerate(self._target.row_keys) if self._is_open(row))
        return {key for key in keys if is_distinctive(key)}


def _best(rivals: list[Claim]) -> Claim:
    """Choose the last step that surely added the line there, or else the first that may have.

    A step whose text does not fit around the line wrote an equal line somewhere else.
    """
    if len(rivals) > 1:
        supports = [claim.support() for claim in rivals]
        enough = _ENOUGH_SUPPORT * max(supports)
        rivals = [c for c, s in zip(rivals, supports, strict=True) if s >= enough or c.is_whole]
    return next((claim for claim in reversed(rivals) if claim.is_sure), rivals[0])

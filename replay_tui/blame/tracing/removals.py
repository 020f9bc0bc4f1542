"""Lines that one step wrote and a later one removed, and that someone has since typed again."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from replay_tui.blame.tracing.alignment import Alignment, align
from replay_tui.blame.tracing.keys import DISTINCTIVE_SIZE, keys_of
from replay_tui.blame.tracing.passages import Passage, Role
from replay_tui.blame.tracing.target import Target
from replay_tui.core.model.nodes import Node

IsEarlier = Callable[[Node, Node], bool]
"""Tells whether one step came before another. Their times cannot: some runs record none."""


class Removals:
    """Finds where a target has lines that a step removed, now with other lines around them.

    Those were typed again, so the step that first wrote them is not their writer. If the lines
    around them are unchanged, the removal was instead undone or never merged, and is ignored.
    """

    def __init__(self, target: Target, passages: Iterable[Passage], is_earlier: IsEarlier) -> None:
        self._target, self._is_earlier = target, is_earlier
        self._at_row: dict[int, list[tuple[Passage, range]]] = defaultdict(list)
        for passage in filter(self._has_lines_of, passages):
            found = align(passage.removal(), target, DISTINCTIVE_SIZE)
            if found.is_whole:
                continue
            for rows in set(found.pieces.values()):
                kept = (r for r in rows if found.passage.row_roles[found.pairs[r]] is Role.KEPT)
                if sum(target.weights[row] for row in kept) < DISTINCTIVE_SIZE:
                    self._note(passage, rows)

    def removed_later(self, alignment: Alignment, target_row: int) -> bool:
        """Tell whether a later step removed the piece of a passage that stands around this row."""
        if not self._at_row:
            return False
        piece, writer = alignment.pieces[target_row], alignment.passage.step
        return any(
            self._is_earlier(writer, removal.step)
            and self._target.weight(piece.start, len(piece)) - self._shared(piece, rows)
            < DISTINCTIVE_SIZE
            for row in (piece.start, target_row, piece[-1])
            for removal, rows in self._at_row.get(row, ())
        )

    def _shared(self, one: range, other: range) -> float:
        start = max(one.start, other.start)
        return self._target.weight(start, min(one.stop, other.stop) - start)

    def _note(self, passage: Passage, rows: range) -> None:
        target = self._target
        # Lines that were committed before the step ran cannot have been typed again after it.
        if all(target.allows(passage.step, target.line_of_row[row]) for row in rows):
            for row in rows:
                self._at_row[row].append((passage, rows))

    def _has_lines_of(self, passage: Passage) -> bool:
        keys = keys_of("\n".join(passage.before[index] for index in passage.removed))
        return any(key in self._target.rows_of for key in keys if len(key) >= DISTINCTIVE_SIZE)

"""Which rows of the outline are in view."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator

from replay_tui.core.outline import Row


class Folding:
    """`visible` holds indexes into `rows`, in order. A fold is remembered across snapshots."""

    def __init__(self) -> None:
        self.rows: list[Row] = []
        self.visible: list[int] = []
        self.index_of: dict[tuple[str, str], int] = {}
        self._folded: dict[tuple[str, str], bool] = {}
        self._kept: set[int] | None = None
        # While rows are hidden, all that is kept starts unfolded, and the real folds wait.
        self._folded_among_kept: dict[tuple[str, str], bool] = {}

    def load(self, rows: list[Row], starts_folded: Callable[[int], bool]) -> None:
        self.rows, self._kept = rows, None
        self.index_of = {(row.kind, row.id): index for index, row in enumerate(rows)}
        for index, row in enumerate(rows):
            if row.end > index + 1 and (row.kind, row.id) not in self._folded:
                self._folded[row.kind, row.id] = starts_folded(index)
        self._rebuild()

    @property
    def _folds(self) -> dict[tuple[str, str], bool]:
        return self._folded if self._kept is None else self._folded_among_kept

    def is_folded(self, index: int) -> bool:
        row = self.rows[index]
        return self._folds.get((row.kind, row.id), False)

    def set_folded(self, index: int, folded: bool) -> None:
        """The row must be in view."""
        row = self.rows[index]
        if row.end > index + 1:
            self._folds[row.kind, row.id] = folded
            start, end = bisect_left(self.visible, index), bisect_left(self.visible, row.end)
            self.visible[start:end] = self._walk(index, row.end)

    def fold_runs(self, folded: bool) -> None:
        self._folds.update({(row.kind, row.id): folded for row in self.rows if row.kind == "run"})
        self._rebuild()

    def reveal(self, indexes: Iterable[int]) -> None:
        for ancestor in sorted(self._ancestors(indexes)):
            if self.is_folded(ancestor):
                self.set_folded(ancestor, False)

    def keep_only(self, indexes: Iterable[int] | None) -> None:
        """Hide every row but these and those above them. None hides nothing."""
        wanted = None if indexes is None else set(indexes)
        self._folded_among_kept = {}
        self._kept = None if wanted is None else wanted | self._ancestors(wanted)
        self._rebuild()

    def is_kept(self, index: int) -> bool:
        return self._kept is None or index in self._kept

    def position_of(self, index: int) -> int:
        """Where the row is in view, or else the nearest one before it."""
        return max(bisect_right(self.visible, index) - 1, 0)

    def _ancestors(self, indexes: Iterable[int]) -> set[int]:
        ancestors: set[int] = set()
        for index in indexes:
            parent = self.rows[index].parent
            while parent is not None and parent not in ancestors:
                ancestors.add(parent)
                parent = self.rows[parent].parent
        return ancestors

    def _rebuild(self) -> None:
        self.visible = list(self._walk(0, len(self.rows)))

    def _walk(self, index: int, end: int) -> Iterator[int]:
        while index < end:
            is_kept = self.is_kept(index)
            if is_kept:
                yield index
            index = index + 1 if is_kept and not self.is_folded(index) else self.rows[index].end

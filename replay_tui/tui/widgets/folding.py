"""Which rows of the outline are in view."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator

from replay_tui.api.results.history import Outline, Place, Row


class Folding:
    """The folds of an outline, remembered from one to the next, and its `visible` rows."""

    def __init__(self, outline: Outline, starts_folded: Callable[[Row], bool]) -> None:
        """`starts_folded` decides for rows inside a run. A run starts open only if it is alone."""
        self.outline = outline
        self.visible: list[Place] = []
        self._starts_folded = starts_folded
        self._folded: dict[tuple[str, str], bool] = {}
        self._due: set[tuple[str, str]] = set()
        self._kept: set[Place] | None = None
        # While rows are hidden, all that is kept starts unfolded, and the real folds wait.
        self._folded_among_kept: dict[tuple[str, str], bool] = {}

    def load(self, outline: Outline, only: Iterable[Place] | None) -> None:
        self.outline = outline
        for place in outline.runs():
            self._folded.setdefault(self._key(place), outline.is_grouped)
        self.keep_only(only)

    def _key(self, place: Place) -> tuple[str, str]:
        row = self.outline[place]
        return row.kind, row.id

    @property
    def _folds(self) -> dict[tuple[str, str], bool]:
        return self._folded if self._kept is None else self._folded_among_kept

    def is_folded(self, place: Place) -> bool:
        if not self.outline.has_children(place):
            return False
        folded = self._folds.get(self._key(place))
        if folded is None:
            return self._kept is None and self._starts_folded(self.outline[place])
        return folded

    def set_folded(self, place: Place, folded: bool) -> None:
        """Fold or unfold a row, which must be in view."""
        if self.outline.has_children(place):
            self._folds[self._key(place)] = folded
            if self._kept is None:
                self._due.discard(self._key(place))
            end = self.outline.after(place, skip_children=True)
            span = slice(bisect_left(self.visible, place), bisect_left(self.visible, end))
            self.visible[span] = self._walk(place, end)

    def fold_runs(self, folded: bool) -> None:
        """Fold or unfold every run.

        Laying out a whole history takes long, so a folded run only becomes due to be unfolded.
        """
        runs = set(map(self._key, self.outline.runs()))
        if folded or self._kept is not None:
            self._due = set()
            self._folds.update(dict.fromkeys(runs, folded))
            self._rebuild()
        else:
            self._due = set(filter(self._folded.__getitem__, runs))

    def is_due(self, place: Place) -> bool:
        return self._kept is None and self._key(place) in self._due

    def reveal(self, places: Iterable[Place]) -> None:
        for ancestor in sorted(self._ancestors(places)):
            if self.is_folded(ancestor):
                self.set_folded(ancestor, False)

    def keep_only(self, places: Iterable[Place] | None) -> None:
        """Hide every row but these and those above them. None hides nothing."""
        wanted = None if places is None else set(places)
        self._folded_among_kept = {}
        self._kept = None if wanted is None else wanted | self._ancestors(wanted)
        self._rebuild()

    def is_kept(self, place: Place) -> bool:
        return self._kept is None or place in self._kept

    def is_visible(self, place: Place) -> bool:
        return bool(self.visible) and self.visible[self.position_of(place)] == place

    def position_of(self, place: Place) -> int:
        """Give a row's index in `visible`, or else that of the nearest row before it."""
        return max(bisect_right(self.visible, place) - 1, 0)

    def _ancestors(self, places: Iterable[Place]) -> set[Place]:
        ancestors: set[Place] = set()
        for place in places:
            parent = self.outline.parent(place)
            while parent is not None and parent not in ancestors:
                ancestors.add(parent)
                parent = self.outline.parent(parent)
        return ancestors

    def _rebuild(self) -> None:
        self.visible = list(self._walk(self.outline.start, self.outline.end))

    def _walk(self, place: Place, end: Place) -> Iterator[Place]:
        while place < end:
            is_kept = self.is_kept(place)
            if is_kept:
                yield place
            place = self.outline.after(place, skip_children=not is_kept or self.is_folded(place))

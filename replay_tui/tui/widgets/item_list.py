"""A list of things, with headings among them that the cursor passes over."""

from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

from rich.text import Text

from replay_tui.tui.render.parts import fitted
from replay_tui.tui.themes import BOLD, Palette
from replay_tui.tui.widgets.row_list import RowList

T = TypeVar("T")


class ItemList(RowList, Generic[T]):
    """A list of items, in which a row that is a string is a heading.

    `key` says which item is the same one after a change.
    """

    def __init__(
        self, id: str, draw: Callable[[T, Palette, int], Text], key: Callable[[T], Hashable]
    ) -> None:
        super().__init__(id=id)
        self._draw, self._key = draw, key
        self.rows: Sequence[T | str] = ()

    @property
    def item(self) -> T | None:
        row = self.rows[self.cursor] if self.rows else None
        return None if isinstance(row, str) else row

    def show(self, rows: Sequence[T | str]) -> None:
        """Replace the rows. The cursor goes with its item or, if that has gone, stays put."""
        current, self.rows = self.item, rows
        keys = [None if isinstance(row, str) else self._key(row) for row in rows]
        key = self._key(current) if current is not None else None
        self.set_count(len(rows), keys.index(key) if key is not None and key in keys else None)

    def move_to(self, index: int, *, scroll: bool = True) -> None:
        index = max(min(index, self.count - 1), 0)
        if self.rows and isinstance(self.rows[index], str):
            index += -1 if 0 < index < self.cursor else 1
        super().move_to(index, scroll=scroll)

    def seek(self, wanted: Callable[[T], bool], start: int) -> bool:
        """Go to the first wanted item from `start` on, wrapping around."""
        for index in (*range(start, self.count), *range(min(start, self.count))):
            row = self.rows[index]
            if not isinstance(row, str) and wanted(row):
                self.move_to(index)
                return True
        return False

    def draw_row(self, index: int, width: int, palette: Palette) -> Text:
        row = self.rows[index]
        if isinstance(row, str):
            return fitted(Text(f" {row}", palette.primary + BOLD), width)
        return self._draw(row, palette, width)

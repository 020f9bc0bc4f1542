"""A list with a cursor that draws only the rows in view, so its length costs nothing."""

from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from replay_tui.tui.themes import Palette, palette_of

_MARGIN_ROWS = 2
CURSOR_WIDTH = 1


class RowList(ScrollView, can_focus=True):
    """A scrolling list of rows, which a subclass draws.

    The scroll position is worked out afresh from the preferred top row, the cursor and the size.
    A new screen passes through several sizes, in an order that depends on timing, and scrolling
    on from wherever the last size had left it would keep a trace of them.
    """

    COMPONENT_CLASSES: ClassVar[set[str]] = {"row-list--cursor"}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)", "up", show=False),
        Binding("down,j", "move(1)", "down", show=False),
        Binding("pageup,ctrl+u", "page(-1)", "page up", show=False),
        Binding("pagedown,ctrl+d", "page(1)", "page down", show=False),
        Binding("home,g", "first", "first row", show=False),
        Binding("end,G", "last", "last row", show=False),
    ]

    class Moved(Message):
        """Sent when the cursor is on another row, or its row has changed."""

    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id, classes="pane")
        self.cursor = 0
        self.count = 0
        self.placeholder = ""
        self._preferred_top = 0
        self._drawn_top = 0

    def draw_row(self, index: int, width: int, palette: Palette) -> Text:
        raise NotImplementedError

    def set_count(self, count: int, cursor: int | None = None, *, scroll: bool = True) -> None:
        """Say that the rows have changed."""
        self.count = count
        self.virtual_size = Size(0, count)
        self.move_to(self.cursor if cursor is None else cursor, scroll=scroll)

    def move_to(self, index: int, *, scroll: bool = True) -> None:
        index = max(min(index, self.count - 1), 0)
        if index != self.cursor:
            self.cursor, self._preferred_top = index, self._drawn_top
        if scroll:
            self._show_cursor()
        self.refresh()
        self.post_message(self.Moved())

    def prefer_top(self, index: int) -> None:
        """Scroll this row to the top, as far as the cursor stays in view."""
        self._preferred_top = index
        self._show_cursor()

    def shift_rows(self, count: int, cursor: int) -> None:
        """Say that the rows have changed, and keep the cursor's row where it is on the screen."""
        shift = cursor - self.cursor
        self.cursor = cursor
        self._preferred_top += shift
        self._drawn_top += shift
        self.set_count(count, scroll=False)
        self._scroll(self.scroll_offset.y + shift)

    def on_resize(self) -> None:
        self._show_cursor()

    def _show_cursor(self) -> None:
        self._scroll_to_cursor()
        # A list that has just grown can scroll that far only after the next layout.
        self.call_after_refresh(self._scroll_to_cursor)

    def _scroll_to_cursor(self) -> None:
        if height := self.scrollable_content_region.height:
            margin = min(_MARGIN_ROWS, (height - 1) // 2)
            lowest, highest = self.cursor + margin + 1 - height, self.cursor - margin
            self._scroll(min(max(self._preferred_top, lowest), highest))

    def _scroll(self, top: int) -> None:
        self.scroll_to(y=max(top, 0), animate=False, immediate=True, force=True)

    def render_line(self, y: int) -> Strip:
        self._drawn_top = self.scroll_offset.y
        index, width = self.scroll_offset.y + y, self.scrollable_content_region.width
        palette, style = palette_of(self.app), self.rich_style
        text = Text(f" {self.placeholder}" if index == 0 else "", palette.muted)
        if index < self.count:
            is_current = index == self.cursor
            cursor = Text(
                "▌" if is_current else " ", palette.primary if self.has_focus else palette.muted
            )
            text = Text.assemble(cursor, self.draw_row(index, width - CURSOR_WIDTH - 1, palette))
            if is_current:
                style += self.get_component_rich_style("row-list--cursor")
        strip = Strip(text.render(self.app.console))
        return strip.adjust_cell_length(width).apply_style(style)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and self.scroll_offset.y + offset.y < self.count:
            self._preferred_top = self.scroll_offset.y
            self.move_to(self.scroll_offset.y + offset.y, scroll=False)
            self.clicked(offset.x - CURSOR_WIDTH, is_double=event.chain == 2)

    def clicked(self, column: int, is_double: bool) -> None:
        """Respond to a click on the row under the cursor."""

    def action_move(self, rows: int) -> None:
        self.move_to(self.cursor + rows)

    def action_page(self, pages: int) -> None:
        self.move_to(self.cursor + pages * max(self.scrollable_content_region.height - 2, 1))

    def action_first(self) -> None:
        self.move_to(0)

    def action_last(self) -> None:
        self.move_to(self.count - 1)

"""A list with a cursor that draws only the rows in view, so its length costs nothing."""

from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from replay_tui.tui.themes import Palette, palette_of

_MARGIN_ROWS = 2
_FAR_ROWS = 100
CURSOR_WIDTH = 1


class RowList(ScrollView, can_focus=True):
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
        """The cursor is on another row, or its row has changed."""

    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id, classes="pane")
        self.cursor = 0
        self.count = 0
        self.placeholder = ""

    def draw_row(self, index: int, width: int, palette: Palette) -> Text:
        raise NotImplementedError

    def set_count(self, count: int, cursor: int | None = None, *, scroll: bool = True) -> None:
        """Say that the rows have changed."""
        self.count = count
        self.virtual_size = Size(0, count)
        self.move_to(self.cursor if cursor is None else cursor, scroll=scroll)

    def move_to(self, index: int, *, scroll: bool = True) -> None:
        self.cursor = max(min(index, self.count - 1), 0)
        if scroll:
            self._scroll_to_cursor()
            # A list that has just grown can scroll that far only after the next layout.
            self.call_after_refresh(self._scroll_to_cursor)
        self.refresh()
        self.post_message(self.Moved())

    def _scroll_to_cursor(self) -> None:
        height = self.scrollable_content_region.height
        if height:
            margin = min(_MARGIN_ROWS, (height - 1) // 2)
            around = Region(0, max(self.cursor - margin, 0), 1, 2 * margin + 1)
            self.scroll_to_region(around, animate=False, immediate=True, x_axis=False)

    def on_resize(self) -> None:
        # At launch, this spares drawing the top of a long list. The size may yet change.
        if self.cursor > self.scroll_offset.y + _FAR_ROWS:
            self._scroll_to_cursor()
        self.call_after_refresh(self._scroll_to_cursor)

    def render_line(self, y: int) -> Strip:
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
            self.move_to(self.scroll_offset.y + offset.y, scroll=False)
            self.clicked(offset.x - CURSOR_WIDTH, is_double=event.chain == 2)

    def clicked(self, column: int, is_double: bool) -> None:
        """The row under the cursor was clicked."""

    def action_move(self, rows: int) -> None:
        self.move_to(self.cursor + rows)

    def action_page(self, pages: int) -> None:
        self.move_to(self.cursor + pages * max(self.scrollable_content_region.height - 2, 1))

    def action_first(self) -> None:
        self.move_to(0)

    def action_last(self) -> None:
        self.move_to(self.count - 1)

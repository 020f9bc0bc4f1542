"""A pane of rendered text. It renders only as far as it has been scrolled."""

import asyncio
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.worker import WorkType

from replay_tui.tui.render.parts import underline
from replay_tui.tui.themes import Palette, palette_of
from replay_tui.tui.widgets.page_lines import PageLines, Seeking

DrawPage = Callable[[Palette], Iterable[RenderableType]]
_LINES_AHEAD = 100
_SECONDS_AT_ONCE, _SECONDS_FOR_KEYS = 0.02, 0.003


async def _repeat(advance: Callable[[], bool]) -> None:
    while advance():
        await asyncio.sleep(_SECONDS_FOR_KEYS)


class PagePane(ScrollView, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("k", "scroll_up", "up", show=False),
        Binding("j", "scroll_down", "down", show=False),
        Binding("g", "scroll_home", "top", show=False),
        Binding("end,G", "bottom", "bottom", show=False),
    ]

    def __init__(self, *, id: str | None = None, classes: str = "pane") -> None:
        super().__init__(id=id, classes=classes)
        self._content: DrawPage = lambda palette: ()
        self._page: PageLines | None = None
        # This replaces `_page` once it has been rendered as far as the view.
        self._newest: PageLines | None = None
        self._sought: Sequence[str] = ()
        self.underlined: tuple[str, ...] = ()

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self._redraw())

    def on_resize(self) -> None:
        if self._newest is None or self._newest.width != self.scrollable_content_region.width:
            self._redraw()
        else:
            self._render_ahead(self.scroll_y)

    def show(
        self, content: DrawPage, *, keep_place: bool = False, sought: Sequence[str] = ()
    ) -> None:
        """Show a page from its top, from the place that is in view, or where it has some words."""
        self._content = content
        if not keep_place:
            self._page, self._sought = None, sought
            self.scroll_to(y=0, animate=False, immediate=True)
        self._redraw()

    @property
    def _lines(self) -> list[Strip]:
        return self._page.lines if self._page else []

    @property
    def text(self) -> str:
        """Give what has been rendered so far."""
        return "\n".join(line.text.rstrip() for line in self._lines)

    def _redraw(self) -> None:
        """Render the page anew. What is in view stays until the new lines have got that far."""
        region, before, top = self.scrollable_content_region, self._page, self.scroll_offset.y
        page = PageLines(self._content(palette_of(self.app)), self.app.console, region.width)
        self._newest = page
        if before and top:
            self._seek(page, page.seek_same_place(before, top))
        else:
            self._open(page, 0)
            self._seek(page, page.seek_words(self._sought, region.height))

    def _seek(self, page: PageLines, seeking: Seeking) -> None:
        """Open a page at the line that `seeking` finds, handling keys while it searches."""
        start = self.scroll_offset.y

        def advance() -> bool:
            deadline = time.monotonic() + _SECONDS_AT_ONCE
            try:
                while time.monotonic() < deadline:
                    next(seeking)
            except StopIteration as arrival:
                has_scrolled = self.scroll_offset.y != start
                self._open(page, self.scroll_offset.y if has_scrolled else arrival.value)
                return False
            return True

        self.workers.cancel_group(self, "seek")
        if advance():
            rest: WorkType[None] = partial(_repeat, advance)
            self.run_worker(rest, group="seek")

    def _open(self, page: PageLines, top: int) -> None:
        self._page = page
        self._render_ahead(top)
        self.scroll_to(y=top, animate=False, immediate=True, force=True)
        self.refresh()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        if new_value:
            self._sought = ()
        self._render_ahead(new_value)

    def _render_ahead(self, top: float) -> None:
        if self._page:
            self._page.render_to(int(top) + self.size.height + _LINES_AHEAD)
        self.virtual_size = Size(0, len(self._lines))

    def render_line(self, y: int) -> Strip:
        index = self.scroll_offset.y + y
        line = self._marked(index) if index < len(self._lines) else Strip([])
        return line.adjust_cell_length(self.scrollable_content_region.width).apply_style(
            self.rich_style
        )

    def _marked(self, index: int) -> Strip:
        """Underline the searched words in a line. A phrase may run on from or to its neighbours."""
        line, lines = self._lines[index], self._lines
        if not self.underlined:
            return line
        above = lines[index - 1].text + "\n" if index else ""
        below = "\n" + lines[index + 1].text if index + 1 < len(lines) else ""
        text = Text.assemble(above, *((piece.text, piece.style or "") for piece in line), below)
        underline(text, self.underlined, palette_of(self.app))
        return Strip(text[len(above) : len(above) + len(line.text)].render(self.app.console))

    def action_bottom(self) -> None:
        if self._newest:
            self._seek(self._newest, self._newest.seek_end())

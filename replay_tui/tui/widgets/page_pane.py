"""A pane of rendered text. It renders only as far as it has been scrolled."""

from collections.abc import Callable, Iterable, Iterator
from typing import ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from replay_tui.tui.render.parts import underline
from replay_tui.tui.themes import Palette, palette_of

DrawPage = Callable[[Palette], Iterable[RenderableType]]
_LINES_AHEAD = 100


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
        self._unrendered: Iterator[RenderableType] = iter(())
        self._lines: list[Strip] = []
        self.underlined: tuple[str, ...] = ()

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self._restart())

    def on_resize(self) -> None:
        self._restart()

    def show(self, content: DrawPage, *, keep_place: bool = False) -> None:
        self._content = content
        if not keep_place:
            self.scroll_to(y=0, animate=False, immediate=True)
        self._restart()

    @property
    def text(self) -> str:
        """Give what has been rendered so far."""
        return "\n".join(line.text.rstrip() for line in self._lines)

    def _restart(self) -> None:
        self._lines = []
        self._unrendered = iter(self._content(palette_of(self.app)))
        self._render_ahead(self.scroll_y)
        self.refresh()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._render_ahead(new_value)

    def _render_ahead(self, top: float) -> None:
        width = self.scrollable_content_region.width
        if width <= 0:
            return
        console = self.app.console
        options = console.options.update(width=width, height=None, highlight=False, markup=False)
        while len(self._lines) < top + self.size.height + _LINES_AHEAD:
            renderable = next(self._unrendered, None)
            if renderable is None:
                break
            self._lines += map(Strip, console.render_lines(renderable, options, pad=False))
        self.virtual_size = Size(0, len(self._lines))

    def render_line(self, y: int) -> Strip:
        index = self.scroll_offset.y + y
        line = self._lines[index] if index < len(self._lines) else Strip([])
        if any(word in line.text.lower() for word in self.underlined):
            text = Text.assemble(*((piece.text, piece.style or "") for piece in line))
            line = Strip(
                underline(text, self.underlined, palette_of(self.app)).render(self.app.console)
            )
        return line.adjust_cell_length(self.scrollable_content_region.width).apply_style(
            self.rich_style
        )

    def action_bottom(self) -> None:
        self._render_ahead(float("inf"))
        self.scroll_end(animate=False, x_axis=False)

"""A field with a few fixed values, on one line."""

from collections.abc import Sequence
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from replay_tui.api.text import one_line


class Choice(Widget, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space,right", "turn(1)", "next value"),
        Binding("left", "turn(-1)", "previous value"),
    ]

    class Changed(Message):
        pass

    def __init__(self, options: Sequence[str], value: str, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._options = [*options, *([] if value in options else [value])]
        self.value = value

    def render(self) -> Content:
        return Content(f"‹ {one_line(self.value)} ›")

    def on_click(self) -> None:
        self.action_turn(1)

    def action_turn(self, step: int) -> None:
        self.value = self._options[(self._options.index(self.value) + step) % len(self._options)]
        self.refresh()
        self.post_message(self.Changed())

"""The frame of every dialog."""

from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static

from replay_tui.api.text import one_line, printable

T = TypeVar("T")


class Dialog(ModalScreen[T | None]):
    """A framed dialog with a line for errors. It gives None if the person backs out."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "cancel", "cancel")]

    def __init__(self, title: str, keys: str) -> None:
        super().__init__()
        self._heading, self._keys = title, keys

    def compose(self) -> ComposeResult:
        with Vertical(id="dialog") as frame:
            frame.border_title = Content(one_line(self._heading))
            frame.border_subtitle = Content(self._keys)
            yield from self.compose_body()
            yield Static(id="complaint")

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    def show_error(self, message: str) -> None:
        complaint = self.query_one("#complaint", Static)
        complaint.update(Content(printable(message)))
        complaint.display = bool(message)

    def action_cancel(self) -> None:
        self.dismiss(None)

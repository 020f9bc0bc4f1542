"""The frame of every dialog."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static

from replay_tui.api.text import one_line, printable
from replay_tui.tui.background import OnError, in_background

T = TypeVar("T")
R = TypeVar("R")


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
            yield Static(id="error")

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    @property
    def is_open(self) -> bool:
        """Tell whether it is still shown. Its workers outlive its widgets by a moment."""
        return self in self.app.screen_stack

    def in_background(
        self,
        group: str,
        job: Callable[[], R],
        then: Callable[[R], object],
        otherwise: OnError | None = None,
    ) -> None:
        """Run `job` off the UI thread, and drop its answer if the dialog has closed by then."""

        def if_open(act: Callable[..., object], answer: object) -> None:
            if self.is_open:
                act(answer)

        failed = partial(if_open, otherwise or self.show_error)
        in_background(self, group, job, partial(if_open, then), failed)

    def show_error(self, message: str) -> None:
        line = self.query_one("#error", Static)
        line.update(Content(printable(message)))
        line.display = bool(message)

    def action_cancel(self) -> None:
        self.dismiss(None)

"""A line under the tree in which the user types, and which is hidden until it is opened."""

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Input, Static

from replay_tui.api.text import one_line


class InputBar(Horizontal):
    def __init__(self, prompt: str, hint: str, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._prompt = prompt
        self.field = Input(placeholder=hint, compact=True)
        self.field.can_focus = False

    def compose(self) -> ComposeResult:
        yield Static(self._prompt, id="prompt")
        yield self.field
        yield Static(id="fault")

    def open(self) -> None:
        self.display = self.field.can_focus = True
        self.field.focus()

    def close(self) -> None:
        with self.field.prevent(Input.Changed):
            self.field.value = ""
        self.show_error("")
        self.display = self.field.can_focus = False

    def show_error(self, message: str) -> None:
        self.query_one("#fault", Static).update(Content(one_line(message)))

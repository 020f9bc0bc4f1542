"""The line under the tree in which a search is typed."""

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Input, Static

from replay_tui.api.results.history import FILTERS
from replay_tui.api.text import one_line


class SearchBar(Horizontal):
    def compose(self) -> ComposeResult:
        hint = "words, and filters: " + " ".join(f"{name}:" for name in FILTERS)
        self.field = Input(placeholder=hint, compact=True)
        self.field.can_focus = False
        yield Static("/", id="slash")
        yield self.field
        yield Static(id="fault")

    def open(self) -> None:
        self.display = self.field.can_focus = True
        self.field.focus()

    def close(self) -> None:
        with self.field.prevent(Input.Changed):
            self.field.value = ""
        self.display = self.field.can_focus = False

    def show_error(self, message: str) -> None:
        self.query_one("#fault", Static).update(Content(one_line(message)))

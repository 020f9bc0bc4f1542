"""A dialog that asks for one line of text."""

from rich.console import RenderableType
from textual import on
from textual.app import ComposeResult
from textual.widgets import Input, Static

from replay_tui.api.text import one_line
from replay_tui.tui.dialogs.dialog import Dialog


class InputDialog(Dialog[str]):
    def __init__(
        self, title: str, about: RenderableType, hint: str, verb: str, answer: str = ""
    ) -> None:
        super().__init__(title, f"enter {verb} · esc cancel")
        self._about, self._hint, self._answer = about, hint, one_line(answer, 1000)

    def compose_body(self) -> ComposeResult:
        yield Static(self._about, id="about", markup=False)
        yield Input(self._answer, self._hint, compact=True, select_on_focus=False)

    @on(Input.Submitted)
    def _submit(self, event: Input.Submitted) -> None:
        self.dismiss(event.value.strip())

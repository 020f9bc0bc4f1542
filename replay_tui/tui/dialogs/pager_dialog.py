"""A dialog with a page to read, which may ask for a yes."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from replay_tui.tui.dialogs.dialog import Dialog
from replay_tui.tui.widgets.page_pane import DrawPage, PagePane


class PagerDialog(Dialog[bool]):
    """Shows a page. With a `verb`, `y` answers yes: enter is too easily pressed twice."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("y", "agree", "yes")]

    def __init__(self, title: str, content: DrawPage, verb: str = "") -> None:
        super().__init__(
            title, f"y {verb} · ↑↓ scroll · esc cancel" if verb else "↑↓ scroll · esc close"
        )
        self._page, self._verb = content, verb

    def compose_body(self) -> ComposeResult:
        yield PagePane(classes="")

    def on_mount(self) -> None:
        self.query_one(PagePane).show(self._page)

    def action_agree(self) -> None:
        if self._verb:
            self.dismiss(True)

"""The candidates that the reviews so far suggest, of which one can be opened."""

from functools import partial
from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from replay_tui.api.loop import Loop
from replay_tui.api.results.loop import Suggestion
from replay_tui.api.text import one_line
from replay_tui.tui.background import stop_if_cancelled
from replay_tui.tui.dialogs.dialog import Dialog
from replay_tui.tui.render.adoption import change_lines
from replay_tui.tui.render.parts import spread
from replay_tui.tui.render.report import verdict_word
from replay_tui.tui.themes import Palette
from replay_tui.tui.widgets.item_list import ItemList
from replay_tui.tui.widgets.row_list import RowList

_NONE = (
    "Suggestions come from your reviews: a threshold that would have spared you the findings "
    "that you rejected, and a guard for one that you approved. A rule needs no review: "
    "g on a step or a finding drafts one."
)


class SuggestedCandidates(Dialog[Suggestion]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "open", "open")]

    def __init__(self, loop: Loop) -> None:
        super().__init__("Suggestions", "enter open beside the current policy · esc close")
        self._api = loop

    def compose_body(self) -> ComposeResult:
        self.suggestions = ItemList[Suggestion]("candidates", _row, lambda each: each.why)
        self.suggestions.placeholder = "Replaying what your reviews suggest…"
        yield self.suggestions
        yield Static(id="why")

    def on_mount(self) -> None:
        suggest = partial(self._api.suggest, on_step=stop_if_cancelled)
        self.in_background("candidates", suggest, self._show, self._fail)

    def _show(self, suggestions: list[Suggestion]) -> None:
        self.suggestions.placeholder = "Nothing to suggest."
        self.suggestions.show(suggestions)

    def _fail(self, message: str) -> None:
        self.suggestions.display = False
        self.show_error(message)

    @on(RowList.Moved)
    def _describe(self) -> None:
        suggestion = self.suggestions.item
        why = one_line(suggestion.why, 600) if suggestion else _NONE
        self.query_one("#why", Static).update(Text(why))

    def action_open(self) -> None:
        if self.suggestions.item:
            self.dismiss(self.suggestions.item)


def _row(suggestion: Suggestion, palette: Palette, width: int) -> Text:
    change = Text(", ").join(change_lines(suggestion.report, palette))
    return spread(change, verdict_word(suggestion.report, palette), width)

"""The keys of the current screen, read from its bindings so that they cannot drift."""

from collections.abc import Iterable, Iterator
from typing import ClassVar

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text
from textual.binding import Binding, BindingType

from replay_tui.tui.dialogs.pager_dialog import PagerDialog
from replay_tui.tui.screens.view import View
from replay_tui.tui.themes import BOLD, Palette

_MOVING = (
    ("↑ ↓ k j", "up and down"),
    ("pgup pgdn", "a page at a time"),
    ("home end", "first and last row; also G, and g where it drafts no rule"),
    ("tab", "next pane"),
    ("z", "zoom the pane"),
    ("ctrl+p", "command palette and themes"),
)


class HelpDialog(PagerDialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark,q", "cancel", "close")]

    def __init__(self, view: View) -> None:
        super().__init__(f"Help: {view.NAME}", self._draw)
        self._view = view

    def _draw(self, palette: Palette) -> Iterator[RenderableType]:
        view = self._view
        panes = view.query("HistoryTree, SourcePane")
        own = [*view.BINDINGS, *(binding for pane in panes for binding in pane.BINDINGS)]
        sections = {
            view.NAME: self._listed(own),
            "Signs": view.LEGEND,
            "Everywhere": [*_MOVING, *self._listed(self.app.BINDINGS)],
        }
        for title, rows in sections.items():
            table = Table.grid(padding=(0, 2))
            table.add_column(width=11)
            for key, meaning in rows:
                table.add_row(Text(key, palette.primary), Text(meaning))
            if rows:
                yield from (Text(title, BOLD), table, Text())

    def _listed(self, bindings: Iterable[BindingType]) -> list[tuple[str, str]]:
        keys: dict[str, list[str]] = {}
        for binding in Binding.make_bindings(bindings):
            meaning = binding.tooltip or binding.description
            keys.setdefault(meaning, []).append(self.app.get_key_display(binding))
        return [(" ".join(names), meaning) for meaning, names in keys.items()]

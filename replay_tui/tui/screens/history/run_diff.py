"""Two runs side by side, opened from History."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.content import Content

from replay_tui.api.glyphs import RELATION_GLYPHS
from replay_tui.api.results.evidence import MEANINGS, Alignment
from replay_tui.api.results.history import Row
from replay_tui.api.snapshot import Snapshot
from replay_tui.api.text import one_line
from replay_tui.tui.render.parts import fitted, step_text
from replay_tui.tui.screens.view import View
from replay_tui.tui.state import State
from replay_tui.tui.themes import BOLD, Palette
from replay_tui.tui.widgets.detail_pane import DetailPane
from replay_tui.tui.widgets.row_list import RowList


class _AlignedRuns(RowList):
    def __init__(self, snapshot: Snapshot, alignment: Alignment) -> None:
        super().__init__(id="aligned")
        self._snapshot, self._pairs = snapshot, alignment.pairs
        self.placeholder = "Neither run makes a call."

    def draw_row(self, index: int, width: int, palette: Palette) -> Text:
        pair, room = self._pairs[index], (width - 3) // 2
        left, right = (self._cell(node_id, room, palette) for node_id in (pair.left, pair.right))
        if pair.relation == "same":
            return Text(f"{left.plain} {RELATION_GLYPHS['same']} {right.plain}", palette.muted)
        return Text.assemble(
            left, (f" {RELATION_GLYPHS[pair.relation]} ", palette.warning + BOLD), right
        )

    def _cell(self, node_id: str | None, width: int, palette: Palette) -> Text:
        if node_id is None:
            return Text(" " * width)
        number = (f"{self._snapshot.number(node_id):>3} ", palette.muted)
        step = step_text(self._snapshot[node_id], palette, width - len(number[0]), aligned=True)
        return fitted(Text.assemble(number, step), width, pad=True)


class RunDiffScreen(View):
    NAME = "History"
    LEGEND = tuple((sign, MEANINGS[relation]) for relation, sign in RELATION_GLYPHS.items())
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("n", "difference(1)", "next difference", id="next_difference"),
        Binding("N", "difference(-1)", "previous difference", show=False, id="previous_difference"),
        Binding("p", "parting", "where they part", id="parting"),
        Binding("o", "output", "output", tooltip="switch between output and detail", id="output"),
        Binding("escape", "app.pop_screen", "back", id="back"),
    ]

    def __init__(self, compared: Snapshot, alignment: Alignment, titles: Sequence[str]) -> None:
        super().__init__()
        self._compared, self._alignment, self._titles = compared, alignment, titles

    def compose_body(self) -> ComposeResult:
        self.pairs = _AlignedRuns(self._compared, self._alignment)
        self._sides = DetailPane(id="left"), DetailPane(id="right")
        yield self.pairs
        yield Horizontal(*self._sides, id="sides")

    def on_mount(self) -> None:
        alignment, compared = self._alignment, self._compared
        self.pairs.border_title = Content(compared.parting_sentence(alignment))
        for pane, title in zip(self._sides, self._titles, strict=True):
            pane.border_subtitle = Content(one_line(title))
        self.pairs.set_count(len(alignment.pairs), alignment.parted_at or 0)

    def show(self, state: State) -> None:
        """Keep the comparison as it was made, even if the runs go on."""
        self.show_panes()

    @on(RowList.Moved)
    def _describe(self) -> None:
        for pair in self._alignment.pairs[self.pairs.cursor : self.pairs.cursor + 1]:
            for pane, node_id in zip(self._sides, (pair.left, pair.right), strict=True):
                row = Row("node", node_id, 0) if node_id else None
                pane.describe(self._compared, row)

    def action_difference(self, step: int) -> None:
        pairs = self._alignment.pairs
        onward = range(self.pairs.cursor + step, len(pairs) if step > 0 else -1, step)
        index = next((i for i in onward if pairs[i].relation != "same"), None)
        if index is None:
            self.tell("There is no further difference.")
        else:
            self.pairs.move_to(index)

    def action_parting(self) -> None:
        self.pairs.move_to(self._alignment.parted_at or 0)

    def action_output(self) -> None:
        for pane in self._sides:
            pane.toggle_output()

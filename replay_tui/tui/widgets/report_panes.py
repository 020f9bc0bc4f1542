"""The widgets that draw a replay report."""

from collections.abc import Sequence

from rich.text import Text
from textual.geometry import Size
from textual.widget import Widget

from replay_tui.loop.comparison import Pair
from replay_tui.loop.report import Report
from replay_tui.tui.render.report import arm_lines, pair_row
from replay_tui.tui.themes import Palette, palette_of
from replay_tui.tui.widgets.row_list import RowList


class ArmPane(Widget):
    def __init__(self, *, is_candidate: bool) -> None:
        super().__init__(classes="pane")
        self._is_candidate = is_candidate
        self._report: Report | None = None
        self.border_title = "Candidate" if is_candidate else "Incumbent"

    def show(self, report: Report) -> None:
        self._report = report
        self.refresh(layout=True)

    def _lines(self, width: int) -> list[Text]:
        if self._report is None:
            return []
        is_brief, palette = self.screen.has_class("-short"), palette_of(self.app)
        return list(arm_lines(self._report, self._is_candidate, is_brief, palette, width))

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width))

    def render(self) -> Text:
        return Text("\n", no_wrap=True).join(self._lines(self.content_size.width))


class PairList(RowList):
    """Both arms' findings in one list, so that they scroll together."""

    def __init__(self) -> None:
        super().__init__(id="pairs")
        self._pairs: Sequence[Pair] = ()
        self.placeholder = "Neither arm raises a finding in this window."

    @property
    def pair(self) -> Pair | None:
        return self._pairs[self.cursor] if self._pairs else None

    def show(self, pairs: Sequence[Pair]) -> None:
        current, self._pairs = self.pair, pairs
        ids = [pair.finding.id for pair in pairs]
        is_there = current is not None and current.finding.id in ids
        self.set_count(len(pairs), ids.index(current.finding.id) if current and is_there else 0)

    def draw_row(self, index: int, width: int, palette: Palette) -> Text:
        return pair_row(self._pairs[index], palette, width)

"""One arm of a replay: its settings, its tallies and its queue."""

from rich.text import Text
from textual.geometry import Size
from textual.widget import Widget

from replay_tui.api.results.loop import Report, wording
from replay_tui.tui.render.report import arm_lines
from replay_tui.tui.themes import palette_of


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
        # Where guards differ, their calls need the room more than the other analyzers' tallies.
        is_brief = self.screen.has_class("-short") or any(wording.guards_of(self._report))
        palette = palette_of(self.app)
        return list(arm_lines(self._report, self._is_candidate, is_brief, palette, width))

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width))

    def render(self) -> Text:
        return Text("\n", no_wrap=True).join(self._lines(self.content_size.width))

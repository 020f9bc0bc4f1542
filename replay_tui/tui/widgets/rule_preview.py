"""What a rule matches in the history: the count, and the latest calls."""

from rich.text import Text
from textual.widget import Widget

from replay_tui.api.results.loop import Guard, wording
from replay_tui.tui.render.rules import call_line
from replay_tui.tui.themes import BOLD, palette_of


class RulePreview(Widget):
    def __init__(self) -> None:
        super().__init__()
        self._guard: Guard | None = None

    def show(self, guard: Guard | None, status: str = "") -> None:
        self._guard, self.border_title = guard, status or "In the past"
        self.remove_class("-stale")
        self.refresh()

    def show_counting(self) -> None:
        """Keep the last count in view, dimmed, until the next one comes."""
        self.border_title = "Counting…"
        self.add_class("-stale")

    def render(self) -> Text:
        if self._guard is None:
            return Text()
        (width, height), palette = self.content_size, palette_of(self.app)
        summary = Text(f"It {wording.guard_summary(self._guard)}.", BOLD)
        lines = list(summary.wrap(self.app.console, max(width, 1)))
        latest = self._guard.calls[::-1][: max(height - len(lines), 0)]
        return Text("\n").join([*lines, *(call_line(call, palette, width) for call in latest)])

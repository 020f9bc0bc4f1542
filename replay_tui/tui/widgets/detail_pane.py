"""The tabs beside the tree."""

from collections.abc import Callable
from functools import partial

from textual.content import Content

from replay_tui.api.results.history import Row
from replay_tui.api.snapshot import Snapshot
from replay_tui.tui.background import in_background
from replay_tui.tui.highlight import Highlight
from replay_tui.tui.render.detail import TABS, GroupPage, RunPage, StepPage, read_page
from replay_tui.tui.render.safe import plain
from replay_tui.tui.widgets.page_pane import PagePane


class DetailPane(PagePane):
    """Shows one row in full. The page before stays until the next has been read from disk."""

    def __init__(self, id: str = "detail", tab: str = TABS[0]) -> None:
        super().__init__(id=id)
        self.tab = tab
        self._read: Callable[[str], GroupPage | RunPage | StepPage] | None = None
        self._row_id = ""
        self._shown = ("", tab)

    def describe(
        self, snapshot: Snapshot, row: Row | None, highlight: Highlight | None = None
    ) -> None:
        self.underlined = highlight.words if highlight else ()
        self._row_id = row.id if row else ""
        self._read = partial(read_page, snapshot, row, highlight) if row else None
        self._update()

    def action_tab(self, name: str) -> None:
        self.tab = name
        self._update()

    def toggle_output(self) -> None:
        self.action_tab("Detail" if self.tab == "Output" else "Output")

    def turn(self, tabs: int) -> None:
        self.action_tab(TABS[(TABS.index(self.tab) + tabs) % len(TABS)])

    def copier(self) -> Callable[[], tuple[str, str]] | None:
        """Give a job that reads the text which `y` copies here, and what to call it."""
        read, tab = self._read, self.tab
        return (lambda: read(tab).copyable()) if read else None

    def _update(self) -> None:
        titles = (
            f"[b $primary]\\[{name}][/]"
            if name == self.tab
            else f"[@click=tab('{name}')] {name} [/]"
            for name in TABS
        )
        self.border_title = Content.from_markup("".join(titles))
        if self._read:
            in_background(self, "page", partial(self._read, self.tab), self._take, self._fail)
        else:
            self.workers.cancel_group(self, "page")
            self.show(lambda palette: ())

    def _take(self, page: GroupPage | RunPage | StepPage) -> None:
        before, self._shown = self._shown, (self._row_id, self.tab)
        self.show(page.draw, keep_place=before == self._shown)

    def _fail(self, message: str) -> None:
        self.show(lambda palette: [plain(message, palette.error)])

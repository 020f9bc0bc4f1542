"""The tabs beside the tree."""

import asyncio
from collections.abc import Callable
from functools import partial

from textual.content import Content
from textual.worker import WorkType

from replay_tui.api.results.history import Row
from replay_tui.api.snapshot import Snapshot
from replay_tui.tui.background import in_background, stop_if_cancelled
from replay_tui.tui.highlight import Highlight
from replay_tui.tui.render.conversation import ConversationPage, FactsPage
from replay_tui.tui.render.detail import (
    TABS,
    DetailPage,
    StepPage,
    commits_reader,
    read_page,
    tab_titles,
)
from replay_tui.tui.render.safe import plain
from replay_tui.tui.widgets.page_pane import PagePane

_SECONDS_BEFORE_COMMITS = 0.15


class DetailPane(PagePane):
    """Shows one row in full. The page before stays until the next has been read from disk."""

    def __init__(self, id: str = "detail", tab: str = TABS[0]) -> None:
        super().__init__(id=id)
        self.tab = tab
        self._titles = {name: name for name in TABS}
        self._read: Callable[[str], DetailPage] | None = None
        self._read_commits: Callable[[], DetailPage] | None = None
        self._row_id = ""
        self._shown: tuple[str, str, tuple[str, ...]] = ("", tab, ())

    def describe(
        self, snapshot: Snapshot, row: Row | None, highlight: Highlight | None = None
    ) -> None:
        self.underlined = highlight.words if highlight else ()
        self._row_id = row.id if row else ""
        self._titles = tab_titles(snapshot, row)
        self._read = (
            partial(read_page, snapshot, row, highlight, stop_if_cancelled) if row else None
        )
        self._update()

    @property
    def _open_tab(self) -> str:
        """Give the chosen tab, or the first on a row that lacks it."""
        return self.tab if self.tab in self._titles else TABS[0]

    def action_tab(self, name: str) -> None:
        self.tab = name
        self._update()

    def toggle_output(self) -> None:
        self.action_tab("Detail" if self.tab == "Output" else "Output")

    def turn(self, tabs: int) -> None:
        names = list(self._titles)
        self.action_tab(names[(names.index(self._open_tab) + tabs) % len(names)])

    def copier(self) -> Callable[[], tuple[str, str]] | None:
        """Give a job that reads the text which `y` copies here, and what to call it."""
        read, tab = self._read, self._open_tab
        return (lambda: read(tab).copyable()) if read else None

    def _update(self) -> None:
        tab, self._read_commits = self._open_tab, None
        titles = (
            f"[b $primary]\\[{title}][/]" if name == tab else f"[@click=tab('{name}')] {title} [/]"
            for name, title in self._titles.items()
        )
        self.border_title = Content.from_markup("".join(titles))
        if self._read:
            in_background(self, "page", partial(self._read, tab), self._take, self._fail)
        else:
            self.workers.cancel_group(self, "page")
            self.show(lambda palette: ())

    def _take(self, page: DetailPage) -> None:
        before, self._shown = self._shown, (self._row_id, self._open_tab, self.underlined)
        # Clearing a search leaves the reader where it led.
        if before == self._shown or (before[:2] == self._shown[:2] and not self.underlined):
            self.show(page.draw, keep_place=True)
        else:
            sought = page.sought if isinstance(page, StepPage | ConversationPage) else ()
            self.show(page.draw, sought=sought)
        if read := commits_reader(page, stop_if_cancelled):
            self._read_commits = read
            look_up: WorkType[None] = self._look_up_commits
            self.run_worker(look_up, group="page")

    async def _look_up_commits(self) -> None:
        """Ask git once the cursor has come to rest, so that moving it costs nothing."""
        await asyncio.sleep(_SECONDS_BEFORE_COMMITS)
        read, self._read_commits = self._read_commits, None
        if read:
            in_background(self, "page", read, self._show_commits, self._fail_commits)

    def _show_commits(self, page: DetailPage) -> None:
        if isinstance(page, StepPage | FactsPage) and page.commits:
            self.show(page.draw, keep_place=True)

    def _fail_commits(self, message: str) -> None:
        page, note = self._content, f"\nIts commits are not known. {message}"
        self.show(lambda palette: (*page(palette), plain(note, palette.muted)), keep_place=True)

    def _fail(self, message: str) -> None:
        self.show(lambda palette: [plain(message, palette.error)])

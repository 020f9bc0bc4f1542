"""The keys of History that search."""

import time

from textual import on
from textual.widgets import Input

from replay_tui.tui import highlight
from replay_tui.tui.background import stop_if_cancelled
from replay_tui.tui.highlight import Highlight
from replay_tui.tui.screens.history_impact import ImpactActions, laid_out
from replay_tui.tui.widgets.detail_pane import DetailPane
from replay_tui.tui.widgets.search_bar import SearchBar

_NODES_TO_A_SECONDS_WAIT, _LONGEST_WAIT_SECONDS = 200_000, 0.3


class SearchActions(ImpactActions):
    """The part of the History screen that searches as the user types, off the UI thread."""

    detail: DetailPane
    search_bar: SearchBar

    def set_highlight(self, marked: Highlight | None) -> None:
        """Show a highlight, in place of any search and of any that is still being worked out."""
        self.workers.cancel_group(self, "highlight")
        self.search_bar.close()
        self._show_highlight(marked, only=bool(marked and marked.short))

    def _show_highlight(self, marked: Highlight | None, *, only: bool = False) -> None:
        is_impact = bool(marked and marked.is_impact)
        if is_impact or self.has_class("-graded"):
            self.detail.action_tab("Impact" if is_impact else "Detail")
        self.set_class(is_impact, "-graded")
        self.set_class(bool(marked and marked.short), "-answered")
        self.steps.set_highlight(marked, only=only)

    def action_search(self) -> None:
        self.minimize()
        self.search_bar.open()

    @on(Input.Changed, "SearchBar Input")
    def _search_as_typed(self) -> None:
        self._search(jump=True)

    def _search(self, *, jump: bool) -> None:
        text, snapshot = self.search_bar.field.value, self.snapshot

        def find() -> tuple[Highlight | None, str]:
            if not text.strip():
                return None, ""
            # In a large history, the first letters of a word match so much that it pays to wait.
            time.sleep(min(snapshot.counts.nodes / _NODES_TO_A_SECONDS_WAIT, _LONGEST_WAIT_SECONDS))
            stop_if_cancelled()
            result = snapshot.search(
                text, limit=highlight.MOST_MATCHES, sort="relevance", on_step=stop_if_cancelled
            )
            return laid_out(snapshot, highlight.of_matches(snapshot, result)), result.hint

        def found(outcome: tuple[Highlight | None, str]) -> None:
            marked, hint = outcome
            self.search_bar.show_error(hint)
            self._show_highlight(marked, only=jump or self.steps.hides_rows)
            if jump and marked and marked.marks:
                self.steps.go_to(next(iter(marked.marks)))

        self.in_background("highlight", find, found, self.search_bar.show_error)

    @on(Input.Submitted, "SearchBar Input")
    def _leave_search_bar(self) -> None:
        self.steps.focus()

    def action_marked(self, forward: bool) -> None:
        marked = self.steps.highlight or Highlight("")
        shows_every_match = marked.words and not self.steps.hides_rows
        ids = set(marked.marks if shows_every_match else marked.major_ids)
        if not self.steps.seek(ids.__contains__, forward):
            self.tell("No step is marked. / searches, and i shows an impact.")

    def action_only_marked(self) -> None:
        self.steps.set_highlight(self.steps.highlight, only=not self.steps.hides_rows)

"""The keys of History that search, as the person types."""

import time

from textual import on
from textual.widgets import Input

from replay_tui.tui import highlight
from replay_tui.tui.background import stop_if_cancelled
from replay_tui.tui.highlight import Highlight
from replay_tui.tui.screens.history.panes import HistoryPanes, laid_out

_NODES_PER_SECOND_OF_WAIT = 200_000
_LONGEST_WAIT_SECONDS = 0.3


class SearchActions(HistoryPanes):
    def action_search(self) -> None:
        self.minimize()
        self.search_bar.open()

    @on(Input.Changed, "#search Input")
    def _search_as_typed(self) -> None:
        self._search(jump=True)

    def _search(self, *, jump: bool) -> None:
        text, snapshot = self.search_bar.field.value, self.snapshot

        def find() -> tuple[Highlight | None, str]:
            if not text.strip():
                return None, ""
            # In a large history, the first letters of a word match so much that it pays to wait.
            seconds = snapshot.counts.nodes / _NODES_PER_SECOND_OF_WAIT
            time.sleep(min(seconds, _LONGEST_WAIT_SECONDS))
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

    @on(Input.Submitted, "#search Input")
    def _leave_search_bar(self) -> None:
        self.steps.focus()

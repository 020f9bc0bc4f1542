"""History's widgets, and the highlight on its tree, which all its keys share."""

from textual.app import ComposeResult
from textual.containers import Container

from replay_tui.api.results.history import FILTERS
from replay_tui.api.results.nodes import Node
from replay_tui.api.snapshot import Snapshot
from replay_tui.tui.background import stop_if_cancelled
from replay_tui.tui.highlight import Highlight
from replay_tui.tui.screens.view import View
from replay_tui.tui.widgets.detail_pane import DetailPane
from replay_tui.tui.widgets.history_tree import HistoryTree
from replay_tui.tui.widgets.input_bar import InputBar

_FILTER_HINT = "words of a title, and branch: agent: since: until:"
_SEARCH_HINT = "words, and filters: " + " ".join(f"{name}:" for name in FILTERS)


def laid_out(snapshot: Snapshot, marked: Highlight) -> Highlight:
    """Lay out the runs of a highlight's steps in a worker, so that the UI thread need not."""
    for node_id in marked.major_ids:
        stop_if_cancelled()
        snapshot.outline.find("node", node_id)
    return marked


class HistoryPanes(View):
    def compose_body(self) -> ComposeResult:
        self.steps = HistoryTree(self.state)
        self.detail = DetailPane()
        self.filter_bar = InputBar("Runs", _FILTER_HINT, id="filter")
        self.search_bar = InputBar("/", _SEARCH_HINT, id="search")
        yield Container(self.steps, self.detail, id="panes")
        yield self.filter_bar
        yield self.search_bar

    def _step(self) -> Node | None:
        """Give the step under the cursor, or ask the person to move to one."""
        if self.steps.node is None:
            self.tell("Move to a step first.")
        return self.steps.node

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

    def action_marked(self, forward: bool) -> None:
        marked = self.steps.highlight or Highlight("")
        shows_every_match = marked.words and not self.steps.hides_rows
        ids = set(marked.marks if shows_every_match else marked.major_ids)
        if not self.steps.seek(ids.__contains__, forward):
            self.tell("No step is marked. / searches, and i shows an impact.")

    def action_only_marked(self) -> None:
        self.steps.set_highlight(self.steps.highlight, only=not self.steps.hides_rows)

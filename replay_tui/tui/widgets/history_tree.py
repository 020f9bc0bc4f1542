"""The tree of runs, prompts and steps."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.content import Content

from replay_tui.api.errors import ReplayError
from replay_tui.api.results.history import Place, Row
from replay_tui.api.results.nodes import Node
from replay_tui.api.snapshot import Snapshot
from replay_tui.api.text import one_line
from replay_tui.tui.background import in_background, stop_if_cancelled
from replay_tui.tui.highlight import Highlight
from replay_tui.tui.render.tree import tree_row
from replay_tui.tui.state import Preparation, State
from replay_tui.tui.themes import Palette
from replay_tui.tui.widgets.folding import Folding
from replay_tui.tui.widgets.row_list import RowList


def summarise(
    snapshot: Snapshot, runs: Iterable[str], on_step: Callable[[], None] = lambda: None
) -> None:
    """Fill the snapshot's cache of summaries. The detail pane says why one cannot be made."""
    for run in filter(snapshot.has_run, runs):
        on_step()
        with suppress(ReplayError):
            snapshot.summary(run)


class HistoryTree(RowList):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left,h", "fold", "fold, or go to the parent", show=False),
        Binding("right,l", "unfold", "unfold", show=False),
        Binding("space", "toggle_fold", "fold or unfold", show=False),
        Binding("H", "fold_runs(True)", "fold every run", show=False),
        Binding("L", "fold_runs(False)", "unfold every run", show=False),
    ]

    def __init__(self, state: State) -> None:
        super().__init__(id="tree")
        self._state = state
        self._asked_summaries: set[str] = set()
        self._folding = Folding(state.snapshot.outline, self._is_sub_agent)
        self.highlight: Highlight | None = None
        self._only: list[str] | None = None
        self.placeholder = "No step matches."

    @property
    def _snapshot(self) -> Snapshot:
        return self._state.snapshot

    @property
    def _place(self) -> Place | None:
        return self._folding.visible[self.cursor] if self.count else None

    @property
    def row(self) -> Row | None:
        return None if self._place is None else self._snapshot.outline[self._place]

    @property
    def node(self) -> Node | None:
        row = self.row
        return self._snapshot[row.id] if row and row.kind != "run" else None

    @property
    def run(self) -> str:
        """Give the run that the cursor is on or in."""
        node, row = self.node, self.row
        if node is not None and node.fix_of in self._snapshot:
            node = self._snapshot[node.fix_of]
        return node.run if node else row.id if row else ""

    def show(self, state: State) -> None:
        """Draw another state. The cursor keeps its row or, from the last, follows what is new."""
        before, outline = self.row, state.snapshot.outline
        is_at_end = self.cursor == self.count - 1 and not self.hides_rows
        has_new_steps = state.snapshot.counts.steps > self._snapshot.counts.steps
        if state.snapshot is not self._snapshot:
            self._asked_summaries = set()
        self._state = state
        self.retitle()
        self._folding.load(outline, self._kept_places())
        place = outline.find(before.kind, before.id) if before else None
        if place is None:
            self._settle_on(max(outline.runs(), default=None))
        elif is_at_end and has_new_steps:
            self._folding.reveal([outline.last()])
            self._settle_on(outline.last())
        else:
            self.shift_rows(len(self._folding.visible), self._folding.position_of(place))

    def preparation(self) -> Preparation:
        outline, visible = self._snapshot.outline, self._folding.visible
        runs = self._runs_near(self.scroll_offset.y)
        one_of_each_open_run = {place.section: place for place in visible if place.row}
        node_ids = [outline[place].id for place in one_of_each_open_run.values()]

        def prepare(snapshot: Snapshot) -> None:
            snapshot.outline.find_nodes(node_ids)
            summarise(snapshot, runs)

        return prepare

    def _runs_near(self, index: int) -> list[str]:
        """List the runs whose rows are within a screenful of this one."""
        reach = self.size.height
        places = self._folding.visible[max(index - reach, 0) : index + reach + 1]
        rows = map(self._snapshot.outline.__getitem__, places)
        return [row.id for row in rows if row.kind == "run"]

    def _ask_for_summaries(self, index: int) -> None:
        """Have the runs around a row summarised, since that reads the disk, and then redraw."""
        runs = self._runs_near(index)
        self._asked_summaries = set(runs)
        job = partial(summarise, self._snapshot, runs, stop_if_cancelled)
        in_background(self, "summaries", job, lambda _: self.refresh(), lambda _: None)

    def _is_sub_agent(self, row: Row) -> bool:
        return row.kind == "node" and self._snapshot[row.id].kind == "agent"

    def _kept_places(self) -> list[Place] | None:
        return None if self._only is None else self._snapshot.outline.find_nodes(self._only)

    def _settle_on(self, place: Place | None, scroll: bool = True) -> None:
        position = 0 if place is None else self._folding.position_of(place)
        self.set_count(len(self._folding.visible), position, scroll=scroll)

    def draw_row(self, index: int, width: int, palette: Palette) -> Text:
        place = self._folding.visible[index]
        is_folded = self._folding.is_folded(place)
        row = self._snapshot.outline[place]
        is_unasked = row.kind == "run" and row.id not in self._asked_summaries
        if is_unasked and self._snapshot.cached_summary(row.id) is None:
            self._ask_for_summaries(index)
        return tree_row(self._state, place, is_folded, self.highlight, palette, width)

    def go_to(self, node_id: str) -> None:
        if place := self._snapshot.outline.find("node", node_id):
            if not self._folding.is_kept(place):
                self.set_highlight(self.highlight)
            self._folding.reveal([place])
            self._settle_on(place)

    def set_highlight(
        self, highlight: Highlight | None, *, only: bool = False, scroll: bool = True
    ) -> None:
        """Make some rows stand out. With `only`, the others are hidden."""
        current, self.highlight = self._place, highlight
        major = highlight.major_ids if highlight else []
        self._only = major if highlight and only else None
        self._folding.keep_only(self._kept_places())
        if not (highlight and highlight.words):
            self._folding.reveal(self._snapshot.outline.find_nodes(major))
        if current is not None and self._folding.is_kept(current):
            self._folding.reveal([current])
        self._settle_on(current)
        if scroll and highlight and highlight.is_impact and not highlight.is_upstream:
            self.prefer_top(self.cursor)
        self.set_class(
            any(m.reason for m in highlight.marks.values()) if highlight else False, "-annotated"
        )
        self.retitle()

    @property
    def hides_rows(self) -> bool:
        return self._only is not None

    def retitle(self) -> None:
        plain_title = "Runs" if self._snapshot.run_totals.count else "Steps"
        self.border_title = Content(
            one_line(self.highlight.title) if self.highlight else plain_title
        )
        hint = ". shows every row" if self.hides_rows else ". hides the rest"
        self.border_subtitle = Content(f"n next · {hint} · esc clears" if self.highlight else "")

    def seek(self, wanted: Callable[[str], bool], forward: bool) -> bool:
        """Go to the next node whose id is wanted, round the end."""
        outline = self._snapshot.outline
        node_id = outline.seek(wanted, self._place or outline.start, forward)
        if node_id is not None:
            self.go_to(node_id)
        return node_id is not None

    def _fold(self, folded: bool) -> None:
        if place := self._place:
            self._folding.set_folded(place, folded)
            self._settle_on(place)

    def action_fold(self) -> None:
        place, outline = self._place, self._snapshot.outline
        if place is None:
            return
        if outline.has_children(place) and not self._folding.is_folded(place):
            self._fold(True)
        elif parent := outline.parent(place):
            self._settle_on(parent)

    def action_unfold(self) -> None:
        self._fold(False)

    def action_toggle_fold(self) -> None:
        self._fold(self._place is not None and not self._folding.is_folded(self._place))

    def action_fold_runs(self, folded: bool) -> None:
        def fold(_: None = None) -> None:
            current = self._place
            self._folding.fold_runs(folded)
            self._settle_on(current)

        self.workers.cancel_group(self, "unfold")
        if folded:
            fold()
        else:
            in_background(self, "unfold", self._snapshot.outline.lay_out_all, fold, lambda _: None)

    def clicked(self, column: int, is_double: bool) -> None:
        is_on_arrow = self.row is not None and column - 2 * self.row.depth in (0, 1)
        if is_on_arrow or is_double:
            self.action_toggle_fold()

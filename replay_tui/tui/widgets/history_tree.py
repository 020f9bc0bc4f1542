"""The run list, in which each run unfolds into its prompts and steps."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message

from replay_tui.api.results.history import GROUPINGS, Outline, Place, Row
from replay_tui.api.results.nodes import Node
from replay_tui.api.snapshot import Snapshot
from replay_tui.api.text import one_line
from replay_tui.tui.background import in_background
from replay_tui.tui.highlight import Highlight
from replay_tui.tui.render.run_rows import RunColumns
from replay_tui.tui.render.tree import Tree, tree_row
from replay_tui.tui.state import Preparation, State
from replay_tui.tui.themes import Palette
from replay_tui.tui.widgets.folding import Folding
from replay_tui.tui.widgets.row_list import RowList


class HistoryTree(RowList):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left,h", "fold", "fold, or go to the parent", show=False),
        Binding("right,l", "unfold", "unfold", show=False),
        Binding("space", "toggle_fold", "fold or unfold", show=False),
        Binding("H", "fold_runs(True)", "fold every run", show=False),
        Binding("L", "fold_runs(False)", "unfold every run", show=False),
    ]

    class FilterLifted(Message):
        """Sent when every run is listed again, to show a step of one that was filtered out."""

    def __init__(self, state: State) -> None:
        super().__init__(id="tree")
        self._state = state
        self.grouping = GROUPINGS[0]
        self._only_runs: list[str] | None = None
        self._columns = RunColumns((), self.grouping)
        self._is_unfolding = False
        self._folding = Folding(state.snapshot.outline, self._is_sub_agent)
        self.highlight: Highlight | None = None
        self._only: list[str] | None = None
        self._row_before_hiding: Row | None = None
        self.placeholder = "No step matches."

    @property
    def _snapshot(self) -> Snapshot:
        return self._state.snapshot

    @property
    def _outline(self) -> Outline:
        return self._folding.outline

    @property
    def _place(self) -> Place | None:
        return self._folding.visible[self.cursor] if self.count else None

    @property
    def row(self) -> Row | None:
        return None if self._place is None else self._outline[self._place]

    @property
    def node(self) -> Node | None:
        row = self.row
        return self._snapshot[row.id] if row and row.kind not in ("group", "run") else None

    @property
    def run(self) -> str:
        """Give the run that the cursor is on or in."""
        node, row = self.node, self.row
        if node is not None and node.fix_of in self._snapshot:
            node = self._snapshot[node.fix_of]
        return node.run if node else row.id if row and row.kind == "run" else ""

    @property
    def listed_run(self) -> str:
        """Give the run under whose row the cursor is, also from inside a sub-agent."""
        return self._outline.run_at(self._place) if self._place else ""

    @property
    def is_filtered(self) -> bool:
        return self._only_runs is not None

    def show(self, state: State) -> None:
        """Draw another state. The cursor keeps its row or, on the latest step, follows new ones."""
        before, is_following = self.row, self._is_on_latest_row()
        has_new_steps = state.snapshot.counts.steps > self._snapshot.counts.steps
        self._state = state
        self._list_runs()
        place = self._outline.find(before.kind, before.id) if before else None
        if place is None:
            only_run = min(self._outline.runs(), default=None)
            self._settle_on(None if self._outline.is_grouped else only_run)
        elif is_following and has_new_steps and (latest := self._outline.latest()):
            last = self._outline.last_in_section(latest)
            self._folding.reveal([last])
            self._settle_on(last)
        else:
            self.shift_rows(len(self._folding.visible), self._folding.position_of(place))

    def _is_on_latest_row(self) -> bool:
        place, latest = self._place, self._outline.latest()
        if place is None or latest is None or self.hides_rows or place.section != latest.section:
            return False
        below = self._folding.visible[self.cursor + 1 : self.cursor + 2]
        is_last = not below or below[0].section != place.section
        return is_last and (place != latest or not self._outline.is_grouped)

    @property
    def _ranked_runs(self) -> tuple[str, ...]:
        """Give the runs that a search lists in its own order, in place of the groups."""
        is_ranked = self.hides_rows and not self.is_filtered
        return self.highlight.ranked_runs if self.highlight and is_ranked else ()

    def _list_runs(self) -> None:
        every_run = list(self._snapshot.listed_runs.values())
        if self._ranked_runs:
            outline = self._snapshot.ranked_list(self._ranked_runs)
            self._columns = RunColumns(every_run, None)
        else:
            outline = self._snapshot.run_list(self.grouping, self._only_runs)
            project = outline.group("project")
            runs = project.runs if project else ()
            self._columns = RunColumns(runs if len(runs) > 1 else every_run, self.grouping)
        self._folding.load(outline, None if self._only is None else outline.find_nodes(self._only))
        self.retitle()

    def regroup(self) -> bool:
        """Group the runs in the next way, if they are in groups."""
        if self._outline.is_grouped:
            self.grouping = GROUPINGS[(GROUPINGS.index(self.grouping) + 1) % len(GROUPINGS)]
            self._rearrange()
        return self._outline.is_grouped

    def list_only(self, runs: list[str] | None) -> None:
        """List only these runs, or all of them."""
        if runs != self._only_runs:
            self._only_runs = runs
            self._rearrange()

    def _rearrange(self) -> None:
        before = self.row
        self._list_runs()
        place = self._outline.find(before.kind, before.id) if before else None
        self._folding.reveal([place] if place else [])
        self._settle_on(place)

    def _lift_filter_for(self, node_ids: list[str]) -> None:
        if self.is_filtered and len(self._outline.find_nodes(node_ids)) < len(node_ids):
            self.list_only(None)
            self.post_message(self.FilterLifted())

    def preparation(self) -> Preparation:
        outline, is_following = self._outline, self._is_on_latest_row()
        one_of_each_open_run = {
            place.section: place for place in self._folding.visible if place.row
        }
        node_ids = [outline[place].id for place in one_of_each_open_run.values()]

        def prepare(snapshot: Snapshot) -> None:
            fresh = snapshot.run_list(self.grouping)
            fresh.find_nodes(node_ids)
            if is_following and (latest := fresh.latest()):
                fresh.lay_out(latest)

        return prepare

    def _unfold_what_is_due(self) -> None:
        """Lay out the run in view that is due and nearest the cursor, and then unfold it."""
        top, visible, outline = self.scroll_offset.y, self._folding.visible, self._outline
        in_view = range(top, min(top + self.size.height, len(visible)))
        due = [index for index in in_view if self._folding.is_due(visible[index])]
        if self._is_unfolding or not due:
            return
        place = visible[min(due, key=lambda index: abs(index - self.cursor))]

        def unfold(_: object) -> None:
            self._is_unfolding, current = False, self._place
            is_in_view = outline is self._outline and self._folding.is_visible(place)
            if current and is_in_view and self._folding.is_due(place):
                self._folding.set_folded(place, False)
                self.shift_rows(len(self._folding.visible), self._folding.position_of(current))
            self.refresh()

        self._is_unfolding = True
        in_background(self, "unfold", partial(outline.lay_out, place), unfold, lambda _: None)

    def _is_sub_agent(self, row: Row) -> bool:
        return row.kind == "node" and self._snapshot[row.id].kind == "agent"

    def _kept_places(self) -> list[Place] | None:
        return None if self._only is None else self._outline.find_nodes(self._only)

    def _settle_on(self, place: Place | None, scroll: bool = True) -> None:
        position = 0 if place is None else self._folding.position_of(place)
        self.set_count(len(self._folding.visible), position, scroll=scroll)

    def draw_row(self, index: int, width: int, palette: Palette) -> Text:
        place = self._folding.visible[index]
        if self._folding.is_due(place):
            self._unfold_what_is_due()
        tree = Tree(self._state, self._outline, self._columns, self.highlight)
        return tree_row(tree, place, self._folding.is_folded(place), palette, width)

    def go_to(self, node_id: str) -> None:
        self._lift_filter_for([node_id])
        if self._only is not None and node_id not in self._only:
            self.set_highlight(self.highlight)
        if place := self._outline.find("node", node_id):
            self._folding.reveal([place])
            self._settle_on(place)

    def set_highlight(
        self, highlight: Highlight | None, *, only: bool = False, scroll: bool = True
    ) -> None:
        """Make some rows stand out. With `only`, the others are hidden."""
        major = highlight.major_ids if highlight else []
        self._lift_filter_for(major)
        if not self.hides_rows:
            self._row_before_hiding = self.row
        row, ranked_before = self.row or self._row_before_hiding, self._ranked_runs
        self.highlight, self._only = highlight, major if highlight and only else None
        if self._ranked_runs == ranked_before:
            self._folding.keep_only(self._kept_places())
        else:
            self._list_runs()
        current = self._outline.find(row.kind, row.id) if row else None
        if not (highlight and highlight.words):
            self._folding.reveal(self._outline.find_nodes(major))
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
        plain_title = "Runs" if self._snapshot.run_count else "Steps"
        if self._outline.is_grouped:
            plain_title = f"Runs by {self.grouping}"
        self.border_title = Content(
            one_line(self.highlight.title) if self.highlight else plain_title
        )
        hint = ". shows every row" if self.hides_rows else ". hides the rest"
        hint += " · A grades all" if self.highlight and self.highlight.short else ""
        self.border_subtitle = Content(f"n next · {hint} · esc clears" if self.highlight else "")

    def seek(self, wanted: Callable[[str], bool], forward: bool) -> bool:
        """Go to the next node whose id is wanted, wrapping around."""
        outline = self._outline
        node_id = outline.seek(wanted, self._place or outline.start, forward)
        if node_id is not None:
            self.go_to(node_id)
        return node_id is not None

    def _fold(self, folded: bool) -> None:
        if place := self._place:
            self._folding.set_folded(place, folded)
            self._settle_on(place)

    def action_fold(self) -> None:
        place, outline = self._place, self._outline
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
        current = self._place
        self._folding.fold_runs(folded)
        self._settle_on(current)

    def clicked(self, column: int, is_double: bool) -> None:
        is_on_arrow = self.row is not None and column - 2 * self.row.depth in (0, 1)
        if is_on_arrow or is_double:
            self.action_toggle_fold()

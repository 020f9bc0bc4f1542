"""The tree of runs, prompts and steps."""

from collections.abc import Callable, Iterable
from itertools import chain
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.content import Content

from replay_tui.core.nodes import Node
from replay_tui.core.outline import Row
from replay_tui.core.text import one_line
from replay_tui.tui.highlight import Highlight
from replay_tui.tui.render.tree import tree_row
from replay_tui.tui.snapshot import Snapshot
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

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(id="tree")
        self._snapshot = snapshot
        self._folding = Folding()
        self.highlight: Highlight | None = None
        self._only: list[str] | None = None
        self.placeholder = "No step matches."

    @property
    def _index(self) -> int | None:
        return self._folding.visible[self.cursor] if self.count else None

    @property
    def row(self) -> Row | None:
        return None if self._index is None else self._folding.rows[self._index]

    @property
    def node(self) -> Node | None:
        row = self.row
        return self._snapshot.graph[row.id] if row and row.kind != "run" else None

    @property
    def run(self) -> str:
        """The run that the cursor is on or in."""
        node, row = self.node, self.row
        if node is not None and node.fix_of in self._snapshot.graph:
            node = self._snapshot.graph[node.fix_of]
        return node.run if node else row.id if row else ""

    def show(self, snapshot: Snapshot) -> None:
        """The cursor stays on its row, unless that was the last: then it follows what is new."""
        before, screen_row = self.row, self.cursor - self.scroll_offset.y
        is_at_end = self.cursor == self.count - 1 and not self.hides_rows
        has_new_steps = snapshot.graph.counts.steps > self._snapshot.graph.counts.steps
        self._snapshot = snapshot
        self.retitle()
        runs = [index for index, row in enumerate(snapshot.rows) if row.kind == "run"]
        latest = runs[-1] if runs else 0
        self._folding.load(snapshot.rows, lambda index: self._starts_folded(index, latest))
        if self._only is not None:
            self._folding.keep_only(self._indexes(self._only))
        index = self._folding.index_of.get((before.kind, before.id)) if before else None
        if index is None:
            self._settle_on(latest)
        elif is_at_end and has_new_steps:
            self._folding.reveal([len(snapshot.rows) - 1])
            self._settle_on(len(snapshot.rows) - 1)
        else:
            self.virtual_size = self.virtual_size.with_height(len(self._folding.visible))
            top = self._folding.position_of(index) - screen_row
            self.scroll_to(y=top, animate=False, immediate=True)
            self._settle_on(index, scroll=False)

    def _starts_folded(self, index: int, latest_run: int) -> bool:
        row = self._snapshot.rows[index]
        if row.kind == "run":
            return index != latest_run
        return row.kind == "node" and self._snapshot.graph[row.id].kind == "agent"

    def _settle_on(self, index: int | None, scroll: bool = True) -> None:
        position = self._folding.position_of(index or 0)
        self.set_count(len(self._folding.visible), position, scroll=scroll)

    def _indexes(self, node_ids: Iterable[str]) -> list[int]:
        found = (self._folding.index_of.get(("node", node_id)) for node_id in node_ids)
        return [index for index in found if index is not None]

    def draw_row(self, index: int, width: int, palette: Palette) -> Text:
        row_index = self._folding.visible[index]
        is_folded = self._folding.is_folded(row_index)
        return tree_row(self._snapshot, row_index, is_folded, self.highlight, palette, width)

    def go_to(self, node_id: str) -> None:
        for index in self._indexes([node_id]):
            if not self._folding.is_kept(index):
                self.set_highlight(self.highlight)
            self._folding.reveal([index])
            self._settle_on(index)

    def set_highlight(
        self, highlight: Highlight | None, *, only: bool = False, scroll: bool = True
    ) -> None:
        """With `only`, the rows that do not stand out are hidden."""
        current, self.highlight = self._index, highlight
        major = highlight.major_ids if highlight else []
        self._only = major if highlight and only else None
        self._folding.keep_only(None if self._only is None else self._indexes(major))
        if not (highlight and highlight.words):
            self._folding.reveal(self._indexes(major))
        if current is not None and self._folding.is_kept(current):
            self._folding.reveal([current])
        self._settle_on(current)
        if scroll and highlight and highlight.is_impact and not highlight.is_upstream:
            self.call_after_refresh(self._scroll_to_what_follows)
        self.set_class(
            any(m.reason for m in highlight.marks.values()) if highlight else False, "-annotated"
        )
        self.retitle()

    def _scroll_to_what_follows(self) -> None:
        self.scroll_to(y=max(self.cursor - 2, 0), animate=False, immediate=True)

    @property
    def hides_rows(self) -> bool:
        return self._only is not None

    def retitle(self) -> None:
        plain_title = "Runs" if self._snapshot.runs else "Steps"
        self.border_title = Content(
            one_line(self.highlight.title) if self.highlight else plain_title
        )
        hint = ". shows every row" if self.hides_rows else ". hides the rest"
        self.border_subtitle = Content(f"n next · {hint} · esc clears" if self.highlight else "")

    def seek(self, wanted: Callable[[Node], bool], forward: bool, *, stay: bool = False) -> bool:
        """Go to the next step that is wanted, round the end. With `stay`, this one counts."""
        rows, here = self._folding.rows, self._index or 0
        if forward:
            start = here + (not stay)
            order = chain(range(start, len(rows)), range(start))
        else:
            order = chain(range(here - 1, -1, -1), range(len(rows) - 1, here - 1, -1))
        for index in order:
            if rows[index].kind == "node" and wanted(self._snapshot.graph[rows[index].id]):
                self.go_to(rows[index].id)
                return True
        return False

    def _fold(self, folded: bool) -> None:
        if (index := self._index) is not None:
            self._folding.set_folded(index, folded)
            self._settle_on(index)

    def action_fold(self) -> None:
        index, row = self._index, self.row
        if index is None or row is None:
            return
        if row.end > index + 1 and not self._folding.is_folded(index):
            self._fold(True)
        elif row.parent is not None:
            self._settle_on(row.parent)

    def action_unfold(self) -> None:
        self._fold(False)

    def action_toggle_fold(self) -> None:
        self._fold(self._index is not None and not self._folding.is_folded(self._index))

    def action_fold_runs(self, folded: bool) -> None:
        current = self._index
        self._folding.fold_runs(folded)
        self._settle_on(current)

    def clicked(self, column: int, is_double: bool) -> None:
        is_on_arrow = self.row is not None and column - 2 * self.row.depth in (0, 1)
        if is_on_arrow or is_double:
            self.action_toggle_fold()

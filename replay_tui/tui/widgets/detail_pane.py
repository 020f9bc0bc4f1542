"""The tabs beside the tree."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from rich.console import RenderableType
from rich.text import Text
from textual.content import Content

from replay_tui.core.base.errors import ReplayError
from replay_tui.core.base.jsontext import compact
from replay_tui.core.base.text import strip_escapes
from replay_tui.core.effects.actions import Action, read_actions
from replay_tui.core.graph.graph import Graph
from replay_tui.core.model.edits import hunks_of
from replay_tui.core.model.nodes import Node
from replay_tui.core.store.detail import Detail
from replay_tui.core.store.store import Store
from replay_tui.history.rows import Row
from replay_tui.tui.highlight import Highlight
from replay_tui.tui.render import step as pages
from replay_tui.tui.render.reasons import reasons_page, summary_page
from replay_tui.tui.render.safe import plain
from replay_tui.tui.snapshot import Snapshot
from replay_tui.tui.themes import Palette
from replay_tui.tui.widgets.page_pane import PagePane

TABS = ("Detail", "Output", "Impact", "Raw")


class DetailPane(PagePane):
    def __init__(self, id: str = "detail", tab: str = TABS[0]) -> None:
        super().__init__(id=id)
        self._highlight: Highlight | None = None
        self.tab = tab
        self._subject: tuple[Store, Snapshot, Row] | None = None

    def describe(
        self, store: Store, snapshot: Snapshot, row: Row | None, highlight: Highlight | None = None
    ) -> None:
        self._highlight, self.underlined = highlight, highlight.words if highlight else ()
        is_same = bool(row and self._subject and self._subject[2].id == row.id)
        self._subject = None if row is None else (store, snapshot, row)
        self._update(keep_place=is_same)

    def action_tab(self, name: str) -> None:
        self.tab = name
        self._update()

    def toggle_output(self) -> None:
        self.action_tab("Detail" if self.tab == "Output" else "Output")

    def turn(self, tabs: int) -> None:
        self.action_tab(TABS[(TABS.index(self.tab) + tabs) % len(TABS)])

    def _update(self, keep_place: bool = False) -> None:
        titles = (
            f"[b $primary]\\[{name}][/]"
            if name == self.tab
            else f"[@click=tab('{name}')] {name} [/]"
            for name in TABS
        )
        self.border_title = Content.from_markup("".join(titles))
        self.show(self._page, keep_place=keep_place)

    def _page(self, palette: Palette) -> Iterator[RenderableType]:
        if self._subject is None:
            return
        store, snapshot, row = self._subject
        graph = snapshot.graph
        if row.kind == "run":
            yield from pages.run_page(graph, snapshot.runs.of(row.id), palette)
            return
        node = graph[row.id]
        try:
            detail, records = self._evidence_of(store, snapshot.graph, node)
        except ReplayError as error:
            yield plain(error.message + "\n", palette.error)
            detail, records = Detail(command=node.command), []
        if self.tab == "Detail":
            mark = self._highlight.marks.get(node.id) if self._highlight else None
            if mark and mark.reason.strip():
                yield pages.mark_line(mark, palette)
            yield from pages.detail_page(graph, node, detail, palette)
        elif self.tab == "Output":
            yield from pages.output_page(node, detail, palette)
        elif self.tab == "Impact":
            yield from self._impact_page(store, graph, node, palette)
        else:
            yield from pages.raw_page(node, records, palette)

    def _impact_page(
        self, store: Store, graph: Graph, node: Node, palette: Palette
    ) -> Iterator[RenderableType]:
        def action_of(step: Node) -> Action:
            with suppress(ReplayError), read_actions(store, graph) as actions:
                return actions.of(step)
            return Action(step, Detail(), ())

        marked = self._highlight
        if marked is None or not marked.is_impact:
            yield Text(
                "In History, i grades what this step affects, and u what it rested on.",
                palette.muted,
            )
        elif node.id in marked.graded:
            yield from reasons_page(graph, marked.graded[node.id], marked, action_of, palette)
        else:
            yield from summary_page(graph, marked, palette)

    def _evidence_of(self, store: Store, graph: Graph, node: Node) -> tuple[Detail, list[str]]:
        with read_actions(store, graph) as actions:
            evidence = actions.evidence
            action = actions.of(node)
            # An edit that a shell command made is shown as a diff too.
            detail = replace(action.detail, edits=action.detail.edits or tuple(action.edits))
            bodies = map(evidence.get, detail.raw_refs if self.tab == "Raw" else ())
            return detail, [body for body in bodies if body]

    def copyable(self) -> tuple[str, str]:
        """What `y` copies here, and its name."""
        if self._subject is None:
            return "", ""
        store, snapshot, row = self._subject
        if row.kind == "run":
            return row.id, "the run's id"
        node = snapshot.graph[row.id]
        with suppress(ReplayError):
            detail, records = self._evidence_of(store, snapshot.graph, node)
            diff = (f"{d.sign}{d.text}" for e in detail.edits for hunk in hunks_of(e) for d in hunk)
            choices = {
                "Detail": [
                    ("\n".join(diff), "the diff"),
                    (detail.command, "the command"),
                    (detail.text, "the text"),
                ],
                "Output": [(strip_escapes(detail.output or ""), "the output")],
                "Raw": [("\n".join(records) or compact(node.to_json()), "the record")],
            }
            for text, name in choices.get(self.tab, ()):
                if text:
                    return text, name
        return node.id, "the id"

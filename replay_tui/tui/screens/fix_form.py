"""Recording a fix, with a preview of what it will impact."""

from dataclasses import dataclass

from textual import on
from textual.app import ComposeResult
from textual.widgets import Input, Static

from replay_tui.core.graph import Graph
from replay_tui.core.nodes import Node
from replay_tui.core.text import count_of
from replay_tui.tui.render.parts import step_text
from replay_tui.tui.screens.dialog import Dialog
from replay_tui.tui.themes import palette_of
from replay_tui.tui.widgets.document import Document


@dataclass(frozen=True)
class FixRequest:
    label: str
    summary: str


class FixForm(Dialog[FixRequest]):
    def __init__(self, graph: Graph, target: Node) -> None:
        super().__init__("Record a fix", "enter record · esc cancel")
        self._graph, self._target = graph, target

    def compose_body(self) -> ComposeResult:
        yield Static(step_text(self._target, palette_of(self.app)), id="target")
        yield Input(placeholder="What should it have done?", id="label", compact=True)
        yield Input(placeholder="Why, or how (optional)", id="summary", compact=True)
        yield Document(id="preview")

    def on_mount(self) -> None:
        steps = [self._graph[node_id] for node_id in self._graph.downstream(self._target.id)]
        preview = self.query_one(Document)
        preview.border_title = f"Impacts {count_of(len(steps), 'step')}"
        preview.show(lambda palette: (step_text(step, palette) for step in steps))

    @on(Input.Submitted)
    def _submit(self) -> None:
        label, summary = (field.value.strip() for field in self.query(Input))
        if label:
            self.dismiss(FixRequest(label, summary))
        else:
            self.complain("A fix needs a label.")

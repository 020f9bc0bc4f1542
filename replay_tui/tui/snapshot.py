"""The store at one moment, as the screens need it. Once built, it never changes."""

import os
from dataclasses import dataclass, field
from functools import cached_property

from replay_tui.api.project import Project, store_of
from replay_tui.core.errors import ReplayError
from replay_tui.core.graph import Graph
from replay_tui.core.graph_file import Document
from replay_tui.core.outline import Row, outline
from replay_tui.core.runs import RunSummary, summarise_runs
from replay_tui.sample import is_sample


@dataclass(frozen=True, eq=False)
class Snapshot:
    name: str
    is_sample: bool
    version: object
    graph: Graph = field(default_factory=lambda: Graph(Document()))
    rows: list[Row] = field(default_factory=list)
    runs: dict[str, RunSummary] = field(default_factory=dict)
    error: str = ""

    @cached_property
    def has_several_agents(self) -> bool:
        return len({run.agent for run in self.runs.values()}) > 1


def version_of(project: Project) -> object:
    try:
        return store_of(project).version()
    except OSError as error:
        return str(error)


def take_snapshot(project: Project) -> Snapshot:
    identity = project.root.name, is_sample(project.root), version_of(project)
    try:
        graph = store_of(project).graph()
        runs = {run.id: run for run in summarise_runs(graph)}
        return Snapshot(*identity, graph, outline(graph), runs)
    except ReplayError as error:
        return Snapshot(*identity, error=error.message.replace(f"{project.root}{os.sep}", ""))

"""The store at one moment, as the screens need it. What it says never changes."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from replay_tui.api.project import Project, store_of
from replay_tui.core.base.errors import ReplayError
from replay_tui.core.graph.document import Document
from replay_tui.core.graph.graph import Graph, graph_of
from replay_tui.core.graph.runs import first_step_of, run_fact, top_level_runs
from replay_tui.history.outline import Outline
from replay_tui.history.run_summary import RunSummaries
from replay_tui.impact.triage.lists import Triage, standing_verdicts, triage_of
from replay_tui.loop.findings import Finding
from replay_tui.loop.replay.report import JudgedFinding
from replay_tui.sample import is_sample


@dataclass(frozen=True, eq=False)
class Snapshot:
    name: str
    is_sample: bool
    version: Sequence[object]
    graph: Graph
    outline: Outline
    runs: RunSummaries
    triage: dict[str, Triage] = field(default_factory=dict)
    """By fix. Grading takes time, so this is that of an earlier snapshot until it is done."""
    queue: Sequence[Finding] = ()
    decided: Sequence[JudgedFinding] = ()
    error: str = ""
    ledger_error: str = ""
    """Without the ledger, the graph can still be shown."""

    @property
    def judged_as_of(self) -> object:
        """Changes with the ledger and the policy, but not with the graph."""
        return self.version[1:]

    @cached_property
    def has_several_agents(self) -> bool:
        return len({run_fact(self.graph, run, "agent") for run in self.graph.run_ids()}) > 1

    @cached_property
    def latest_year(self) -> int:
        starts = (first_step_of(self.graph, run) for run in self.graph.run_ids())
        return max((step.created_at.year for step in starts), default=0)

    @cached_property
    def is_grading(self) -> bool:
        return len(self.triage) < self.graph.counts.fixes and not self.ledger_error

    @cached_property
    def run_count(self) -> int:
        return len(top_level_runs(self.graph))


Preparation = Callable[[Snapshot], None]
"""Works out, off the UI thread, the parts of a snapshot that a screen is about to need."""


def version_of(project: Project) -> Sequence[object]:
    try:
        return store_of(project).version()
    except OSError as error:
        return (str(error),)


def take_snapshot(project: Project, earlier: Iterable[Triage] = ()) -> Snapshot:
    """The `earlier` lists keep their grades, and get today's verdicts."""
    identity = project.root.name, is_sample(project.root), version_of(project)
    try:
        graph, fault = store_of(project).graph(), ""
    except ReplayError as error:
        graph, fault = graph_of(Document()), _briefly(error, project)
    snapshot = Snapshot(
        *identity, graph, Outline(graph), RunSummaries(store_of(project), graph), error=fault
    )
    if fault:
        return snapshot
    try:
        snapshot = replace(snapshot, queue=project.loop.queue(), decided=project.loop.decided())
        verdicts = standing_verdicts(store_of(project).ledger())
    except ReplayError as error:
        return replace(snapshot, ledger_error=_briefly(error, project))
    rejudged = (
        triage_of(graph, old.fix, [item.step for item in old.items], verdicts[old.fix.id])
        for old in earlier
        if _fits(old, graph)
    )
    return with_triage(snapshot, rejudged)


def _briefly(error: ReplayError, project: Project) -> str:
    return error.message.replace(f"{project.root}{os.sep}", "")


def with_triage(snapshot: Snapshot, lists: Iterable[Triage]) -> Snapshot:
    graph = snapshot.graph
    by_fix = snapshot.triage | {each.fix.id: each for each in lists if _fits(each, graph)}
    return replace(snapshot, triage={i: by_fix[i] for i in sorted(by_fix, key=graph.position)})


def _fits(triage: Triage, graph: Graph) -> bool:
    """A list that names a step which the graph lacks is from another moment."""
    return triage.fix.id in graph and all(item.step.id in graph for item in triage.items)

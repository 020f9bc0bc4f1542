"""A history at one moment, and the questions that surfaces ask of it, with a module per topic.

It is for this package's own surfaces, and is not public. A feature is imported when it is first
used, to keep `add` and `show` quick.
"""

from replay_tui.api.snapshot.base import OnStep
from replay_tui.api.snapshot.code import CodeQueries
from replay_tui.api.snapshot.impact import ImpactQueries
from replay_tui.api.snapshot.runs import RunQueries
from replay_tui.api.snapshot.steps import SearchResult, StepQueries
from replay_tui.api.snapshot.tree import TreeQueries

__all__ = ["OnStep", "SearchResult", "Snapshot"]


class Snapshot(TreeQueries, StepQueries, RunQueries, CodeQueries, ImpactQueries):
    """A read-only view of the history, which later writes do not change.

    Every id in one of its answers is one of its own nodes. A parameter called `name` takes any of
    the ways in which a person names a node or a run.

    Its methods are of two sorts. After `load`, a *lookup* works in memory, so the UI thread may
    call it. A *query* walks much of the history, reads the disk or asks git, and needs a worker.
    """

    def load(self) -> None:
        """Do the disk and bulk work that the lookups would otherwise do at their first use."""
        self._graph.load()
        _ = self.outline, self.run_count, self.listed_runs, self.failure_ids

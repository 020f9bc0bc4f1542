"""The history laid out as a tree of runs and steps."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from replay_tui.api.snapshot.base import SnapshotBase
from replay_tui.history import views

if TYPE_CHECKING:
    from replay_tui.history.runs.summary import RunSummary
    from replay_tui.history.tree.groups import Grouping
    from replay_tui.history.tree.outline import Outline
    from replay_tui.history.tree.rows import Row


class TreeQueries(SnapshotBase):
    # Lookups

    @cached_property
    def outline(self) -> Outline:
        """Give the whole history as one tree, oldest first."""
        from replay_tui.history.tree.outline import Outline

        return Outline(self._sections)

    @cached_property
    def listed_runs(self) -> dict[str, RunSummary]:
        """Give the runs that have a row of their own, by id. The others hang from a step."""
        runs = self._run_summaries.oldest_first()
        return {run.id: run for run in runs if run.id in self._sections.by_run}

    def run_list(self, by: Grouping, only: Iterable[str] | None = None) -> Outline:
        """Give the tree with its runs in groups, newest first. One run alone needs no groups."""
        from replay_tui.history.tree.groups import group_runs
        from replay_tui.history.tree.outline import Outline

        runs, sections = self.listed_runs, self._sections
        if only is not None:
            wanted = {sections.of_run(run).run for run in only if self._graph.first_step(run)}
            groups = group_runs((runs[run] for run in runs if run in wanted), by, "Matching runs")
            return Outline(sections, groups, only_runs=True)
        return Outline(sections, group_runs(runs.values(), by, "All runs") if len(runs) > 1 else ())

    def ranked_list(self, runs: Iterable[str]) -> Outline:
        """Give the tree of only these listed runs, in this order, and of the steps of no run."""
        from replay_tui.history.tree.groups import Group
        from replay_tui.history.tree.outline import Outline

        listed = tuple(self.listed_runs[run] for run in runs if run in self.listed_runs)
        return Outline(self._sections, [Group("ranked", "rest", "Best matches first", listed)])

    # Queries

    def overview(self, limit: int = 10) -> views.Overview:
        return views.overview(self._graph, limit)

    def rows_from(self, node_id: str) -> list[Row]:
        """Lay out one node and all that is downstream of it as a tree."""
        from replay_tui.history.tree.rows import rows_from

        return rows_from(self._graph, node_id)

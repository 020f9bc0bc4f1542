"""What every part of a snapshot shares: its nodes, and the readers of evidence and git."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING

from replay_tui.core.graph import naming
from replay_tui.core.graph.graph import Counts, Graph
from replay_tui.core.model.nodes import Node
from replay_tui.core.store.store import Store

if TYPE_CHECKING:
    from replay_tui.api.commits import Commits
    from replay_tui.blame.lines import Blamer
    from replay_tui.core.effects.actions import ActionReader
    from replay_tui.history.runs.summaries import RunSummaries
    from replay_tui.history.tree.sections import Sections

OnStep = Callable[[], None]
"""A callback that long work calls regularly. It may raise to cancel the work."""


class SnapshotBase:
    def __init__(self, store: Store, graph: Graph, now: Callable[[], datetime]) -> None:
        self._store, self._graph, self._now = store, graph, now

    def __contains__(self, node_id: object) -> bool:
        return node_id in self._graph

    def __getitem__(self, node_id: str) -> Node:
        return self._graph[node_id]

    def get(self, node_id: str) -> Node | None:
        return self._graph.get(node_id)

    @cached_property
    def counts(self) -> Counts:
        return self._graph.counts

    def _find(self, name: str) -> Node:
        return naming.find_node(self._graph, name)

    @cached_property
    def _sections(self) -> Sections:
        from replay_tui.history.tree.sections import Sections

        return Sections(self._graph)

    @cached_property
    def _run_summaries(self) -> RunSummaries:
        from replay_tui.history.runs.summaries import RunSummaries

        return RunSummaries(self._store, self._graph)

    @contextmanager
    def _actions(self) -> Iterator[ActionReader]:
        from replay_tui.core.effects.actions import read_actions

        with read_actions(self._store, self._graph) as actions:
            yield actions

    @contextmanager
    def _blamer(self) -> Iterator[Blamer]:
        from replay_tui.blame.lines import Blamer

        with self._actions() as actions:
            yield Blamer(self._store, actions)

    @contextmanager
    def _commits(self, on_step: OnStep = lambda: None) -> Iterator[Commits]:
        from replay_tui.api.commits import Commits

        with self._blamer() as blamer:
            yield Commits(blamer, on_step)

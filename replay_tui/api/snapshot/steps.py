"""Single steps: their names, their evidence, and searching for them."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from replay_tui.api.snapshot.base import OnStep, SnapshotBase
from replay_tui.core.base.errors import ReplayError
from replay_tui.core.graph import naming
from replay_tui.core.model.nodes import Node
from replay_tui.history import views

if TYPE_CHECKING:
    from replay_tui.core.effects.actions import Action
    from replay_tui.core.store.detail import Detail
    from replay_tui.history.search.matches import Match
    from replay_tui.loop.remedies import Remedy


@dataclass(frozen=True)
class SearchResult:
    """The matches of a query, and the words and phrases that it looked for."""

    matches: list[Match]
    words: tuple[str, ...]
    has_more: bool
    hint: str
    """Points out a word that was probably meant as a filter."""


class StepQueries(SnapshotBase):
    # Lookups

    def short_name(self, node_id: str) -> str:
        """Give a name for the node that is quick to type, such as `d817:3`."""
        return naming.short_name(self._graph, node_id)

    def number(self, node_id: str) -> int | None:
        """Give a call's number in its run. Prompts, messages and fixes have none."""
        return self._graph.number(node_id)

    def number_beside(self, node_id: str, other_id: str) -> str:
        """Give a call's number, with a sign of its run if the other node is in another."""
        return naming.number_beside(self._graph, node_id, other_id)

    def facts_of(self, node: Node) -> list[tuple[str, str]]:
        return views.facts_of(self._graph, node)

    @cached_property
    def failure_ids(self) -> frozenset[str]:
        """Give the steps that failed, or whose check did."""
        return frozenset(self._graph.ids_that_went_wrong())

    # Queries

    def nodes(self) -> list[Node]:
        return self._graph.without_late_results()

    def show(self, name: str) -> views.NodeView:
        from replay_tui.history.step_context import StepContext, context_of

        node, context = self._find(name), StepContext()
        # A node is shown even if evidence is damaged, which `check` then reports.
        with suppress(ReplayError), self._store.evidence() as evidence:
            # Reading a shell command is slow to start, and only one that names files has a diff.
            may_edit = node.command and node.files
            detail = self.action(node.id).detail if may_edit else self.detail(node.id)
            context = context_of(self._graph, evidence, node, detail)
        return views.view_node(self._graph, node, context)

    def prompt_of(self, step: Node) -> Node | None:
        from replay_tui.core.graph.runs import prompt_of

        return prompt_of(self._graph, step)

    def detail(self, name: str) -> Detail:
        """Read a step's bodies as they were recorded."""
        from replay_tui.core.store.detail import load_detail

        with self._store.evidence() as evidence:
            return load_detail(evidence, self._find(name))

    def action(self, node_id: str) -> Action:
        """Work out what a step did. An edit that a shell command made is in its detail too."""
        with self._actions() as actions:
            action = actions.of(self[node_id])
        edits = action.detail.edits or tuple(action.edits)
        return replace(action, detail=replace(action.detail, edits=edits))

    def raw_records(self, detail: Detail) -> list[str]:
        """Read the transcript's own records of a step."""
        with self._store.evidence() as evidence:
            return [body for body in map(evidence.get, detail.raw_refs) if body]

    def search(
        self,
        text: str,
        *,
        limit: int | None = None,
        sort: str = "newest",
        on_step: OnStep = lambda: None,
    ) -> SearchResult:
        from replay_tui.history.search.matches import search
        from replay_tui.history.search.query import parse_query

        with self._store.evidence() as evidence:
            query = parse_query(text, self._graph, evidence, self._now(), self._runs_behind)
            found = search(self._graph, evidence, query, sort, on_step)
            matches = list(islice(found, limit))
            has_more = next(found, None) is not None
        return SearchResult(matches, query.words, has_more, query.hint(has_matches=bool(matches)))

    def matches_by_run(self, found: SearchResult) -> dict[str, list[Match]]:
        """Group matches in their order, by the run under whose row they stand, if any."""
        groups: dict[str, list[Match]] = {}
        for match in found.matches:
            section = self._sections.of_node(match.id)
            groups.setdefault(section.run if section else "", []).append(match)
        return groups

    def remedies(self, error: str) -> list[Remedy]:
        from replay_tui.loop.remedies import remedies_for

        with self._store.evidence() as evidence:
            return remedies_for(self._graph, evidence, error)

    def _runs_behind(self, revision: str) -> set[str]:
        with self._commits() as commits:
            return commits.runs_behind(revision)

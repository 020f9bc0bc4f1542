"""What depends on a step: impact, undo patches and triage."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from replay_tui.api.snapshot.base import OnStep, SnapshotBase
from replay_tui.core.graph import naming
from replay_tui.core.model.nodes import Node

if TYPE_CHECKING:
    from replay_tui.impact.result import Impact
    from replay_tui.impact.triage.lists import Triage
    from replay_tui.impact.triage.suggestions import Suggester
    from replay_tui.impact.undo.result import Undo


class ImpactQueries(SnapshotBase):
    # Lookups

    def fixes(self) -> list[Node]:
        """List the fixes in the order recorded."""
        return self._graph.fixes()

    def fixes_of(self, node_id: str) -> list[Node]:
        return self._graph.fixes_of(node_id)

    def holds(self, triage: Triage) -> bool:
        """Tell whether every node is here that a list, perhaps of another moment, names."""
        named = (node_id for item in triage.items for node_id in item.step.node_ids)
        return triage.fix.id in self and all(node_id in self for node_id in named)

    # Queries

    def downstream(self, node_id: str) -> list[str]:
        return self._graph.downstream(node_id)

    def impact(
        self, name: str, *, upstream: bool = False, on_step: OnStep = lambda: None
    ) -> Impact:
        if upstream:
            from replay_tui.impact.grading.upstream import upstream_of

            with self._actions() as actions:
                return upstream_of(actions, self._find(name), on_step)
        from replay_tui.impact.answering import impact_with_short_answer

        with self._blamer() as blamer:
            return impact_with_short_answer(blamer, self._find(name), on_step)

    def grades(self, name: str, on_step: OnStep = lambda: None) -> Impact:
        """Grade the later steps, without the work of the short answer."""
        from replay_tui.impact.grading.downstream import impact_of

        with self._actions() as actions:
            return impact_of(actions, self._find(name), on_step)

    def standing_lines(self, step_id: str) -> dict[str, list[range]]:
        """Find a step's lines in the working tree, by file."""
        from replay_tui.impact.working_tree import WorkingTree

        found: dict[str, list[range]] = {}
        with self._blamer() as blamer:
            for span in WorkingTree(blamer).spans_of([step_id])[step_id]:
                found.setdefault(span.path, []).append(range(span.start, span.end + 1))
        return found

    def undo_patch(self, name: str, check: str | None = None) -> Undo:
        from replay_tui.impact.undo.undoing import undo_step

        with self._blamer() as blamer:
            return undo_step(blamer, self._find(name), check)

    def undo_run(self, name: str, check: str | None = None) -> Undo:
        from replay_tui.impact.undo.undoing import undo_run

        with self._blamer() as blamer:
            return undo_run(blamer, naming.find_run(self._graph, name), check)

    def brief(self, triage: Triage, on_step: OnStep = lambda: None) -> str:
        from replay_tui.impact.triage.brief import Brief

        # If the fixed step is missing, the brief still has the list.
        target = triage.fix.fix_of
        answer = self.impact(target, on_step=on_step).short_answer if target in self else None
        with self._blamer() as blamer:
            return Brief(blamer, triage, answer).text()

    @contextmanager
    def suggester(self, on_step: OnStep = lambda: None) -> Iterator[Suggester]:
        from replay_tui.impact.triage.suggestions import Suggester

        with self._blamer() as blamer:
            yield Suggester(blamer, on_step)

    def with_current_verdicts(self, lists: list[Triage]) -> list[Triage]:
        """Bring the verdicts of earlier lists up to date, without grading their steps again.

        A list that names a node which is no longer here is dropped.
        """
        from replay_tui.impact.triage.lists import standing_verdicts, triage_of

        verdicts = standing_verdicts(self._store.ledger())
        return [
            triage_of(self._graph, old.fix, [item.step for item in old.items], verdicts[old.fix.id])
            for old in filter(self.holds, lists)
        ]

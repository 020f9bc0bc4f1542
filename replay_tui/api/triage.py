"""`project.triage`: working through what a fix impacts."""

from collections.abc import Callable, Iterable
from datetime import datetime
from itertools import islice

from replay_tui.api.snapshot import Snapshot
from replay_tui.core.base.errors import InputError
from replay_tui.core.base.text import one_line
from replay_tui.core.effects.actions import read_actions
from replay_tui.core.graph.graph import Graph
from replay_tui.core.graph.naming import ambiguous, find_node
from replay_tui.core.model.events import Event
from replay_tui.core.model.nodes import Node
from replay_tui.core.store.operations import Fix
from replay_tui.core.store.store import Store
from replay_tui.impact.grading.grades import Grade, Graded
from replay_tui.impact.triage.dependents import Dependent, FixOrigin, changes_of
from replay_tui.impact.triage.dismissals import dismiss_commit, restore_commit
from replay_tui.impact.triage.lists import (
    VERDICTS,
    Triage,
    TriageVerdict,
    brought_by,
    standing_verdicts,
    steps_to_triage,
    triage_of,
)
from replay_tui.impact.triage.suggestions import DEFAULT_LIMIT, Suggestions
from replay_tui.impact.triage.verdicts import record_verdicts, undo_verdicts


class TriageLists:
    """The fixes' lists of impacted steps, and the verdicts on them.

    A fix is named like any node, or by the step that it fixes if that has only one.
    """

    def __init__(self, store: Store, now: Callable[[], datetime], fix: Callable[..., Fix]) -> None:
        self._store, self._now, self._fix = store, now, fix
        self._graded: tuple[Graph | None, dict[str, list[Graded]]] = (None, {})

    def all(self) -> list[Triage]:
        """Give every fix's list, oldest fix first."""
        graph = self._store.graph()
        return self._lists(graph, graph.fixes(), lambda: None)

    def show(self, fix: str, *, on_step: Callable[[], None] = lambda: None) -> Triage:
        """Give one fix's list. `on_step` is called during grading, and may raise to cancel."""
        graph = self._store.graph()
        return self._lists(graph, [_find_fix(graph, fix)], on_step)[0]

    def brief(self, fix: str) -> str:
        """Say in Markdown what was wrong, where that code is now, what to redo, and the checks."""
        triage = self.show(fix)
        return self._snapshot().brief(triage)

    def record(
        self,
        fix: str,
        verdict: TriageVerdict,
        steps: Iterable[str] = (),
        *,
        grade: Grade | None = None,
        note: str = "",
    ) -> list[Event]:
        """Judge `steps`, and those of `grade` that have no verdict or, for `done`, are open."""
        if verdict not in VERDICTS:
            raise InputError(f"A verdict is one of {', '.join(VERDICTS)}, not {verdict!r}.")
        triage = self.show(fix)
        step_ids = self._items_named(triage, steps) + [
            item.step.id
            for item in triage.items
            if item.step.grade == grade
            and (item.is_open if verdict == "done" else not item.verdict)
        ]
        if not step_ids and grade is None:
            raise InputError("Name the steps that the verdict is for, or a grade.")
        ids = list(dict.fromkeys(step_ids))
        brings = self._to_bring(triage, ids) if verdict == "redo" and triage.is_from_changes else {}
        return record_verdicts(self._store, triage.fix.id, ids, verdict, note, brings, self._now())

    def undo(self, fix: str, steps: Iterable[str] = ()) -> list[Event]:
        """Undo the steps' verdicts or, with no step, those that were given last."""
        triage = self.show(fix)
        return undo_verdicts(
            self._store, triage.fix.id, self._items_named(triage, steps), self._now()
        )

    def suggest(self, range: str | None = None, *, limit: int | None = None) -> Suggestions:
        """Find commits that look like bug fixes and change a step's lines, newest first.

        `range` is `A..B` or one commit. With neither it nor a `limit`, the search stops at 20.
        """
        if limit is not None and limit < 1:
            raise InputError(f"A limit is at least 1, not {limit}.")
        limit = limit or (None if range else DEFAULT_LIMIT)
        with self._snapshot().suggester() as suggester:
            found = tuple(islice(suggester.waiting(range), limit))
            return Suggestions(found, limit, suggester.has_more, tuple(suggester.unread))

    def record_commit(self, commit: str) -> Fix:
        """Record a commit as a fix, from `changes`, of the first step that is suggested for it."""
        with self._snapshot().suggester() as suggester:
            suggestion = suggester.to_record(commit)
        step, label = suggestion.steps[0], suggestion.label
        return self._fix(step, label, impact_from="changes", commit=suggestion.commit.id)

    def dismiss_commit(self, commit: str) -> Event:
        """Stop suggesting a commit."""
        return dismiss_commit(self._store, self._snapshot().commit_id(commit), self._now())

    def restore_commit(self, commit: str) -> Event:
        """Undo the dismissal of a commit."""
        return restore_commit(self._store, self._snapshot().commit_id(commit), self._now())

    def _to_bring(self, triage: Triage, step_ids: list[str]) -> dict[str, tuple[Dependent, ...]]:
        """Find the `changes` of each step that has not brought them in before."""
        snapshot, own = self._snapshot(), FixOrigin.of(triage.fix).commit_steps
        verdicts = standing_verdicts(self._store.ledger())[triage.fix.id]
        return {
            step_id: tuple(changes_of(snapshot.impact(step_id), without=own))
            for step_id in step_ids
            if brought_by(verdicts[step_id]) is None
        }

    def _snapshot(self) -> Snapshot:
        return Snapshot(self._store, self._store.graph(), self._now)

    def _lists(self, graph: Graph, fixes: list[Node], on_step: Callable[[], None]) -> list[Triage]:
        # Read once, since another thread may be grading another graph.
        graded_graph, graded = self._graded
        if graded_graph is not graph:
            graded = {}
            self._graded = (graph, graded)
        verdicts = standing_verdicts(self._store.ledger())
        with read_actions(self._store, graph) as actions:
            for fix in fixes:
                if fix.id not in graded:
                    graded[fix.id] = steps_to_triage(actions, fix, on_step)
        return [triage_of(graph, fix, graded[fix.id], verdicts[fix.id]) for fix in fixes]

    def _items_named(self, triage: Triage, names: Iterable[str]) -> list[str]:
        graph, listed = self._store.graph(), {item.step.id for item in triage.items}
        steps = [find_node(graph, name) for name in ([names] if isinstance(names, str) else names)]
        for step in steps:
            if step.id not in listed:
                raise InputError(f"{one_line(step.label, 60)!r} is not on this fix's list.")
        return list(dict.fromkeys(step.id for step in steps))


def _find_fix(graph: Graph, name: str) -> Node:
    node = find_node(graph, name)
    fixes = [node] if node.is_fix else graph.fixes_of(node.id)
    if len(fixes) > 1:
        raise ambiguous(name, "fixes", [fix.short_id for fix in fixes])
    if not fixes:
        raise InputError(
            f"{name!r} is not a fix, and has none. `replay-tui triage` lists the fixes."
        )
    return fixes[0]

"""Hanging a sub-agent's steps from the call that started it, and leading them back.

This works from the graph alone, so parent and sub-agent can be imported in either order.
"""

from collections.abc import Iterable, Sequence

from replay_tui.core.base.times import format_time
from replay_tui.core.graph.runs import (
    first_step_of,
    is_fork,
    run_fact,
    starting_call,
    sub_runs,
    with_descendants,
)
from replay_tui.core.graph.transaction import GraphTransaction
from replay_tui.core.model.nodes import Edge, Node
from replay_tui.importers.reading.fields import texts_at
from replay_tui.importers.writing.corrections import awaits_outcome, correct


def link_subagents(graph: GraphTransaction, touched_runs: Iterable[str]) -> None:
    touched, children = set(touched_runs), sub_runs(graph)
    for parent in children:
        family = with_descendants(parent, children)
        if not touched.isdisjoint(family):
            _link_family(graph, family, children[parent])


def _link_family(graph: GraphTransaction, family: Sequence[str], children: Sequence[str]) -> None:
    """Link the children of a family's first run, though any run of it may have started them."""
    steps: list[Node] = []
    for child in children:
        call_id = starting_call(graph, child)
        if call_id is None:
            steps = steps or [step for run in family for step in graph.run_steps(run)]
            call_id = _find_call(graph, steps, child)
        if call_id is not None:
            _link(graph, graph[call_id], child)


def _link(graph: GraphTransaction, call: Node, child: str) -> None:
    steps = graph.run_step_ids(child)
    if call.run != run_fact(graph, child, "parent"):
        if _descends_from(graph, call.run, child):
            return
        _set_parent(graph, child, call.run)
    _add_unless_cycle(graph, Edge(call.id, steps[0], "next"))
    onward = [target for target in graph.targets(call.id) if graph[target].run == call.run]
    if onward and not awaits_outcome(call) and not is_fork(graph, child):
        _add_unless_cycle(graph, Edge(steps[-1], onward[0], "next"))


def _descends_from(graph: GraphTransaction, run: str, ancestor: str) -> bool:
    return run in with_descendants(ancestor, sub_runs(graph))


def _set_parent(graph: GraphTransaction, child: str, parent: str) -> None:
    """Put a sub-agent under the one that started it. Its own records name only the session."""
    first = first_step_of(graph, child)
    changes = {"runInfo": first.meta["runInfo"] | {"parent": parent}}
    correct(graph, first, first.label, changes, format_time(first.created_at))


def _find_call(graph: GraphTransaction, steps: Sequence[Node], child: str) -> str | None:
    started_by = run_fact(graph, child, "startedBy")
    if started_by in graph:
        return started_by
    steps = [step for step in steps if step.run != child]
    began = first_step_of(graph, child).created_at
    if is_fork(graph, child):
        parent = run_fact(graph, child, "parent")
        earlier = [step for step in steps if step.run == parent and step.created_at < began]
        return earlier[-1].id if earlier else None
    if origin := run_fact(graph, child, "origin"):
        named = [s for s in steps if origin in (s.text("callId"), s.text("startedRun"))]
        # A workflow that is resumed keeps its id.
        if named := [step for step in named if step.created_at <= began] or named:
            return named[-1].id
    for step in steps:
        if child in (step.text("startedRun"), *texts_at(step.meta.get("startedRuns"))):
            return step.id
    brief = run_fact(graph, child, "brief")
    alike = [s for s in steps if brief and s.text("brief") == brief and _is_unclaimed(graph, s)]
    # A call that failed at once and was made again started nothing.
    return min(alike, key=lambda step: step.failed).id if alike else None


def _is_unclaimed(graph: GraphTransaction, call: Node) -> bool:
    has_child = any(graph[target].run != call.run for target in graph.targets(call.id))
    return not has_child and not call.text("startedRun")


def _add_unless_cycle(graph: GraphTransaction, edge: Edge) -> None:
    if not graph.has_edge(edge) and not graph.reaches(edge.target, edge.source):
        graph.add_edge(edge)

"""Hanging a sub-agent's steps from the call that started it, and leading them back.

This works from the graph alone, so parent and sub-agent can be imported in either order.
"""

from collections.abc import Iterable

from replay_tui.core.graph.runs import (
    first_step_of,
    is_fork,
    parent_of,
    run_fact,
    starting_call,
    sub_runs,
)
from replay_tui.core.graph.transaction import GraphTransaction
from replay_tui.core.model.nodes import Edge, Node
from replay_tui.importers.reading.fields import texts_at


def link_subagents(graph: GraphTransaction, touched_runs: Iterable[str]) -> None:
    families = {family for run in touched_runs for family in (run, parent_of(graph, run))}
    for parent, children in sub_runs(graph).items():
        if parent in families:
            for child in children:
                _link(graph, parent, child)


def _link(graph: GraphTransaction, parent: str, child: str) -> None:
    steps = graph.run_step_ids(child)
    call_id = starting_call(graph, child) or _find_call(graph, parent, child)
    if call_id is None:
        return
    _add_unless_cycle(graph, Edge(call_id, steps[0], "next"))
    call = graph[call_id]
    has_returned = not call.tool or bool(call.text("output"))
    onward = [target for target in graph.targets(call_id) if graph[target].run == parent]
    if has_returned and onward and not is_fork(graph, child):
        _add_unless_cycle(graph, Edge(steps[-1], onward[0], "next"))


def _find_call(graph: GraphTransaction, parent: str, child: str) -> str | None:
    started_by = run_fact(graph, child, "startedBy")
    if started_by in graph:
        return started_by
    steps = graph.run_steps(parent)
    if is_fork(graph, child):
        forked_at = first_step_of(graph, child).created_at
        return next((step.id for step in reversed(steps) if step.created_at < forked_at), None)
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

"""Steps as the rows of a tree: run, then prompt, then step.

A chain stays flat however long it is. Only a side branch, a sub-agent or a fix indents. A node
with two parents is drawn once, and the other parent refers to it.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from replay_tui.core.graph.graph import Graph
from replay_tui.core.graph.runs import runs_started_by_calls

if TYPE_CHECKING:
    from replay_tui.history.tree.groups import Group


@dataclass(slots=True)
class Row:
    """One line of the tree.

    `id` is a group's or a run's own, the first step's for a branch, and otherwise a node's.
    The rows below it, up to `end`, are its children.
    """

    kind: Literal["group", "run", "node", "branch", "reference"]
    id: str
    depth: int
    parent: int | None = None
    end: int = 0
    group: "Group | None" = None


class _Visit(NamedTuple):
    node_id: str
    depth: int
    under_prompt: bool = False
    is_branch: bool = False


# Rows, and the iterators of nested rows. `_flatten` stands in for recursion.
_Nested = Iterator["Row | _Nested"]


RunsByCall = Mapping[str, Sequence[str]]
"""The sub-agents and forks that each call started."""


def rows_of_run(graph: Graph, runs_by_call: RunsByCall, run: str) -> list[Row]:
    return _flatten(_Layout(graph, runs_by_call).run(run))


def rows_of_chains(
    graph: Graph, runs_by_call: RunsByCall, chains: Iterable[Sequence[str]]
) -> list[Row]:
    """Lay out chains of steps that are linked to each other and belong to no run."""
    layout = _Layout(graph, runs_by_call)
    return _flatten(layout.steps(chain, 0) for chain in chains)


def rows_of_strays(graph: Graph, runs_by_call: RunsByCall, node_ids: Iterable[str]) -> list[Row]:
    return _flatten(_Layout(graph, runs_by_call).strays(node_ids))


def rows_from(graph: Graph, node_id: str) -> list[Row]:
    """Lay out one node and what lies downstream of it, whatever run that is in."""
    members = [node_id, *graph.downstream(node_id)]
    layout = _Layout(graph, runs_started_by_calls(graph), set(members))
    return _flatten(layout.starting_at(node_id, members))


class _Layout:
    def __init__(
        self, graph: Graph, runs_by_call: RunsByCall, only: set[str] | None = None
    ) -> None:
        self._graph = graph
        self._runs_by_call = runs_by_call
        self._only = only
        self._drawn: set[str] = set()
        self._nested_runs = {run for runs in runs_by_call.values() for run in runs}

    def starting_at(self, node_id: str, members: list[str]) -> _Nested:
        graph = self._graph
        own_run = graph[node_id].run
        flat = [
            member
            for member in members
            if graph[member].run == own_run or graph[member].run not in self._nested_runs
        ]
        yield self.steps(flat, 0)
        yield self.steps([member for member in members if member not in self._drawn], 0)

    def strays(self, node_ids: Iterable[str]) -> _Nested:
        for node_id in node_ids:
            if node_id not in self._drawn:
                yield self._node(node_id, 0)

    def run(self, run: str) -> _Nested:
        yield Row("run", run, 0)
        yield self.steps(self._graph.run_step_ids(run), 1)

    def steps(self, node_ids: Sequence[str], depth: int, nest_prompts: bool = True) -> _Nested:
        graph, members = self._graph, set(node_ids)
        latest = self._latest_reached(node_ids)
        waiting = {node: sum(s in members for s in graph.sources(node)) for node in node_ids}
        roots = [node for node in node_ids if not waiting[node]]
        under_prompt = False
        # After the roots, whatever a cycle kept from being reached.
        for root in (*roots, *node_ids):
            if root in self._drawn:
                continue
            waiting[root] = 1
            stack = [_Visit(root, depth, under_prompt)]
            while stack:
                node_id, base, under_prompt, is_branch = stack.pop()
                is_prompt = nest_prompts and graph[node_id].kind == "prompt"
                waiting[node_id] -= 1
                if waiting[node_id] or node_id in self._drawn:
                    yield Row("reference", node_id, base + 1 if under_prompt else base)
                    continue
                level = base + 1 if under_prompt and not is_prompt else base
                if is_branch:
                    yield Row("branch", node_id, level)
                    base = level = level + 1
                    under_prompt = False
                yield self._node(node_id, level, members)
                under_prompt = under_prompt or is_prompt
                # The branch that reaches the latest step stays flat, and is drawn last.
                onward = [target for target in graph.targets(node_id) if target in members]
                onward.sort(key=lambda target: (-latest[target], graph.position(target)))
                stack += [
                    _Visit(target, base, under_prompt, is_branch=index > 0)
                    for index, target in enumerate(onward)
                ]

    def _latest_reached(self, node_ids: Sequence[str]) -> dict[str, int]:
        graph = self._graph
        latest = {node_id: graph.position(node_id) for node_id in node_ids}
        if any(len(graph.targets(node_id)) > 1 for node_id in node_ids):
            for node_id in reversed(graph.in_order(node_ids)):
                for target in graph.targets(node_id):
                    latest[node_id] = max(latest[node_id], latest.get(target, -1))
        return latest

    def _node(self, node_id: str, depth: int, siblings: set[str] | None = None) -> _Nested:
        graph = self._graph
        self._drawn.add(node_id)
        yield Row("node", node_id, depth)
        for fix in graph.fixes_of(node_id):
            if fix.id not in self._drawn:
                yield self._node(fix.id, depth + 1)
        children = self._runs_by_call.get(node_id, ())
        for run in children:
            steps = [s for s in graph.run_step_ids(run) if self._only is None or s in self._only]
            yield self.steps(steps, depth + 1, nest_prompts=False)
        if graph[node_id].run not in self._nested_runs:
            for target in graph.targets(node_id):
                if target not in (siblings or ()) and graph[target].run not in children:
                    yield Row("reference", target, depth + 1)


def _flatten(nested: _Nested) -> list[Row]:
    rows: list[Row] = []
    ancestors: list[int] = []
    stack = [nested]
    while stack:
        item = next(stack[-1], None)
        if item is None:
            stack.pop()
        elif isinstance(item, Row):
            while ancestors and rows[ancestors[-1]].depth >= item.depth:
                rows[ancestors.pop()].end = len(rows)
            item.parent = ancestors[-1] if ancestors else None
            ancestors.append(len(rows))
            rows.append(item)
        else:
            stack.append(item)
    for index in ancestors:
        rows[index].end = len(rows)
    return rows

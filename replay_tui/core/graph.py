"""The questions that can be asked of a history, and the appends that a write makes to it."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from replay_tui.core import limits
from replay_tui.core.errors import InputError
from replay_tui.core.graph_file import Document
from replay_tui.core.jsontext import Json
from replay_tui.core.nodes import Edge, Node, fold_result


class Counts(NamedTuple):
    nodes: int
    edges: int
    steps: int
    fixes: int


class Graph:
    """A history at one moment. A call is always given with its late result folded in.

    Repeated edges count once, and an edge whose end is absent is passed over; `check` reports it.
    """

    def __init__(self, document: Document) -> None:
        self._document = document
        self._nodes: dict[str, Node] = {}
        self._positions: dict[str, int] = {}
        self._numbers: dict[str, int] = {}
        self._runs: dict[str, list[str]] = {}
        self._actions_in_run: Counter[str] = Counter()
        self._fixes: dict[str, list[str]] = {}
        self._results: dict[str, str] = {}
        self._targets: dict[str, dict[str, list[str]]] = {}
        self._sources: dict[str, list[str]] = {}
        self._edges: set[tuple[str, str, str]] = set()
        for position, fields in enumerate(document.nodes):
            self._index_node(fields, position)
        for fields in document.edges:
            self._index_edge(fields["from"], fields["to"], fields["kind"])

    def _index_node(self, fields: Json, position: int) -> None:
        node = Node(fields)
        node_id = node.id
        if node_id in self._nodes:
            return
        self._nodes[node_id] = node
        self._positions[node_id] = position
        if node.is_fix:
            self._fixes.setdefault(node.fix_of, []).append(node_id)
        elif (call_id := node.text("resultOf")) in self._nodes:
            self._results[call_id] = node_id
            self._nodes[call_id] = fold_result(self._nodes[call_id], node)
        else:
            run = node.run
            self._runs.setdefault(run, []).append(node_id)
            if node.is_action:
                self._actions_in_run[run] += 1
                self._numbers[node_id] = self._actions_in_run[run]

    def _index_edge(self, source: str, target: str, kind: str) -> None:
        edge = (source, target, kind)
        if edge in self._edges or source not in self._nodes or target not in self._nodes:
            return
        self._edges.add(edge)
        self._targets.setdefault(kind, {}).setdefault(source, []).append(target)
        if kind == "next":
            self._sources.setdefault(target, []).append(source)

    def __contains__(self, node_id: object) -> bool:
        return node_id in self._nodes

    def __len__(self) -> int:
        return len(self._nodes)

    def __getitem__(self, node_id: str) -> Node:
        return self._nodes[node_id]

    def get(self, node_id: str) -> Node | None:
        return self._nodes.get(node_id)

    def __iter__(self) -> Iterator[Node]:
        """Every node, in the order recorded."""
        return iter(self._nodes.values())

    def __reversed__(self) -> Iterator[Node]:
        return reversed(self._nodes.values())

    @property
    def counts(self) -> Counts:
        nodes = len(self._document.nodes)
        fixes = sum(len(ids) for ids in self._fixes.values())
        return Counts(nodes, len(self._document.edges), nodes - fixes, fixes)

    @property
    def last_id(self) -> str | None:
        return next(reversed(self._nodes), None)

    def position(self, node_id: str) -> int:
        return self._positions[node_id]

    def number(self, node_id: str) -> int | None:
        """The step's number in its run. Prompts, messages and fixes have none."""
        return self._numbers.get(node_id)

    def as_recorded(self, node_id: str) -> Node:
        """The node without its late result."""
        return Node(self._document.nodes[self._positions[node_id]])

    def late_result(self, call_id: str) -> Node | None:
        return self._nodes[self._results[call_id]] if call_id in self._results else None

    def is_folded(self, node: Node) -> bool:
        """Whether this is a late result, which readers see as part of its call."""
        return node.text("resultOf") in self._results

    def run_ids(self) -> list[str]:
        return [run for run in self._runs if run]

    def run_step_ids(self, run: str) -> Sequence[str]:
        """A run's steps in the order recorded. The empty name gives the steps of no run."""
        return self._runs.get(run, ())

    def run_steps(self, run: str) -> list[Node]:
        return [self._nodes[node_id] for node_id in self.run_step_ids(run)]

    def fixes(self) -> list[Node]:
        ids = [fix_id for ids in self._fixes.values() for fix_id in ids]
        return [self._nodes[fix_id] for fix_id in sorted(ids, key=self.position)]

    def fixes_of(self, node_id: str) -> list[Node]:
        return [self._nodes[fix_id] for fix_id in self._fixes.get(node_id, ())]

    def has_edge(self, edge: Edge) -> bool:
        return edge in self._edges

    def targets(self, node_id: str, kind: str = "next") -> Sequence[str]:
        return self._targets.get(kind, {}).get(node_id, ())

    def sources(self, node_id: str) -> Sequence[str]:
        """The nodes with a `next` edge to this one."""
        return self._sources.get(node_id, ())

    def reaches(self, source: str, target: str) -> bool:
        return source == target or target in _reachable(source, self.targets)

    def downstream(self, node_id: str) -> list[str]:
        """Everything reachable by `next`, in topological order."""
        return self.in_order(_reachable(node_id, self.targets))

    def upstream(self, node_id: str) -> list[str]:
        return self.in_order(_reachable(node_id, self.sources))

    def in_order(self, node_ids: Iterable[str]) -> list[str]:
        """Topological order, and else the order recorded. What a cycle holds up comes last."""
        ordered, stuck = self.sort_topologically(node_ids)
        return ordered + stuck

    def sort_topologically(self, node_ids: Iterable[str]) -> tuple[list[str], list[str]]:
        """The nodes that can be ordered, and those on or behind a cycle."""
        members = set(node_ids)
        waiting = {node: sum(s in members for s in self.sources(node)) for node in members}
        ready = sorted((self._positions[node], node) for node in members if not waiting[node])
        ordered = []
        while ready:
            _, node = heapq.heappop(ready)
            ordered.append(node)
            for target in self.targets(node):
                if target in members:
                    waiting[target] -= 1
                    if not waiting[target]:
                        heapq.heappush(ready, (self._positions[target], target))
        return ordered, sorted(members.difference(ordered), key=self.position)


class Draft(Graph):
    """A graph inside a write. It can only grow."""

    def __init__(self, document: Document) -> None:
        super().__init__(document.copy())
        self.has_grown = False

    @property
    def document(self) -> Document:
        return self._document

    def add_node(self, fields: Json) -> Node:
        if len(self._document.nodes) >= limits.NODES_IN_STORE:
            raise InputError(f"The limit of nodes in one store is {limits.NODES_IN_STORE:,}.")
        self._index_node(fields, len(self._document.nodes))
        self._document.nodes.append(fields)
        self.has_grown = True
        return self[fields["id"]]

    def add_edge(self, edge: Edge, fields: Json | None = None) -> None:
        """`fields` is the whole of an edge that another tool gave more of them."""
        if not self.has_edge(edge):
            self._index_edge(*edge)
            self._document.edges.append(fields or edge.to_json())
            self.has_grown = True


def _reachable(start: str, neighbours: Callable[[str], Sequence[str]]) -> set[str]:
    seen = {start}
    stack = [start]
    while stack:
        for node_id in neighbours(stack.pop()):
            if node_id not in seen:
                seen.add(node_id)
                stack.append(node_id)
    return seen - {start}

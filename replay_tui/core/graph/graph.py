"""The questions that can be asked of a history, and the appends that a write makes to it."""

import heapq
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, filterfalse
from typing import NamedTuple

from replay_tui.core.base import limits
from replay_tui.core.base.errors import InputError
from replay_tui.core.base.jsontext import Json
from replay_tui.core.graph.document import Document
from replay_tui.core.graph.index import Index, Sieve
from replay_tui.core.graph.text import GraphText, text_of
from replay_tui.core.model.nodes import Edge, Node, fold_result

RUN_PREFIX = 8
_MOST_READ_AHEAD = 200


class Counts(NamedTuple):
    nodes: int
    edges: int
    steps: int
    fixes: int


class Graph:
    """A history at one moment. A call is always given with its late result folded in.

    Repeated edges count once, and an edge whose end is absent is passed over; `check` reports it.
    """

    def __init__(self, text: GraphText, index: Index, parsed: Iterable[Json] = ()) -> None:
        """`parsed` is every node's fields, if they are at hand."""
        self.text, self.index = text, index
        self._parsed = dict(enumerate(parsed))
        self._nodes: dict[str, Node] = {}
        self._last_read = range(-2, -1)

    def __contains__(self, node_id: object) -> bool:
        return node_id in self.index.positions

    def __len__(self) -> int:
        return len(self.index.positions)

    def __getitem__(self, node_id: str) -> Node:
        node = self._nodes.get(node_id)
        if node is None:
            node = self.as_recorded(node_id)
            for result_id in self.index.results.get(node_id, ()):
                node = fold_result(node, self.as_recorded(result_id))
            self._nodes[node_id] = node
        return node

    def get(self, node_id: str) -> Node | None:
        return self[node_id] if node_id in self.index.positions else None

    def __iter__(self) -> Iterator[Node]:
        """Every node, in the order recorded. This parses the whole graph."""
        return map(self.__getitem__, self.ids())

    def __reversed__(self) -> Iterator[Node]:
        return map(self.__getitem__, reversed(self.index.positions))

    def ids(self) -> Iterator[str]:
        return iter(self.index.positions)

    def without_late_results(self) -> list[Node]:
        """What a reader sees, in the order recorded."""
        return [node for node in self if not self.is_folded(node)]

    def labelled(self, label: str) -> list[Node]:
        ids = sorted(self._ids_at(self.index.may_have_label(label)), key=self.position)
        return [self[node_id] for node_id in ids if self[node_id].label == label]

    def candidates_for(self, word: str, bodies: Collection[str]) -> set[str] | None:
        """A superset of the nodes that have the word in their own fields, or one of the bodies.
        None if only reading them all can tell."""
        # JSON writes these characters as they are.
        plain = max(re.findall(r"[a-z0-9_.-]+", word), key=len, default="")
        if not plain:
            return None
        in_fields = self.text.positions_with(plain.encode())
        return self._ids_at(chain(in_fields, self.index.may_have_body(bodies)))

    def _ids_at(self, positions: Iterable[int]) -> set[str]:
        """With a late result's call in its place."""
        ids = set(map(self.index.ids.__getitem__, positions))
        results = self.index.results
        calls = {call for call, late in results.items() if not ids.isdisjoint(late)}
        return (ids | calls).difference(*results.values())

    @property
    def counts(self) -> Counts:
        nodes = self.text.node_count
        fixes = sum(len(ids) for ids in self.index.fixes.values())
        return Counts(nodes, self.text.edge_count, nodes - fixes, fixes)

    @property
    def has_evidence(self) -> bool:
        """Whether any node names a body."""
        return any(self.index.input_marks)

    @property
    def last_id(self) -> str | None:
        return next(reversed(self.index.positions), None)

    def position(self, node_id: str) -> int:
        return self.index.positions[node_id]

    def number(self, node_id: str) -> int | None:
        """The step's number in its run. Prompts, messages and fixes have none."""
        position = self.index.positions.get(node_id)
        return None if position is None else (self.index.numbers[position] or None)

    def last_number(self, run: str) -> int:
        return self.index.actions_in_run.get(run, 0)

    def as_recorded(self, node_id: str) -> Node:
        """The node without its late result."""
        position = self.index.positions[node_id]
        if position not in self._parsed:
            span = self._last_read = self._span_to_read(position)
            self._parsed.update(enumerate(self.text.nodes(span.start, span.stop), span.start))
        return Node(self._parsed[position])

    def _span_to_read(self, position: int) -> range:
        """Who reads nodes in a row will want the next ones too, and many parse faster at once."""
        last = self._last_read
        count = min(2 * len(last), _MOST_READ_AHEAD)
        if position == last.start - 1:
            return range(max(last.start - count, 0), last.start)
        stop = position + (count if position == last.stop else 1)
        return range(position, min(stop, self.text.node_count))

    def late_result(self, call_id: str) -> Node | None:
        return self[self.index.results[call_id][-1]] if call_id in self.index.results else None

    def is_folded(self, node: Node) -> bool:
        """Whether this is a late result, which readers see as part of its call."""
        return node.id in self.index.results.get(node.text("resultOf"), ())

    def run_ids(self) -> list[str]:
        return [run for run in self.index.runs if run]

    def runs_that_start_like(self, run: str) -> Sequence[str]:
        """With the same first `RUN_PREFIX` characters."""
        return self._runs_by_prefix.get(run[:RUN_PREFIX], ())

    @cached_property
    def _runs_by_prefix(self) -> dict[str, list[str]]:
        by_prefix: dict[str, list[str]] = {}
        for run in self.run_ids():
            by_prefix.setdefault(run[:RUN_PREFIX], []).append(run)
        return by_prefix

    def run_step_ids(self, run: str) -> Sequence[str]:
        """A run's steps in the order recorded. The empty name gives the steps of no run."""
        return self.index.runs.get(run, ())

    def run_steps(self, run: str) -> list[Node]:
        return [self[node_id] for node_id in self.run_step_ids(run)]

    def files_of_run(self, run: str) -> list[str]:
        """List the distinct files that a run's steps name."""
        return list(dict.fromkeys(path for step in self.run_steps(run) for path in step.files))

    def moment(self, node_id: str) -> tuple[int, int]:
        """Orders nodes by their time, and else as recorded, without parsing them."""
        position = self.index.positions[node_id]
        return self.index.times[position], position

    def oldest_first(self, node_ids: Iterable[str]) -> list[str]:
        """As by `moment`, and far quicker for many."""
        positions = sorted(map(self.index.positions.__getitem__, node_ids))
        return list(map(self.index.ids.__getitem__, self._in_time(positions)))

    def newest_first(self) -> Iterator[str]:
        """Every node but the late results."""
        late = set(chain.from_iterable(self.index.results.values()))
        positions = reversed(self._in_time(self.index.positions.values()))
        return filterfalse(late.__contains__, map(self.index.ids.__getitem__, positions))

    def _in_time(self, ascending: Iterable[int]) -> list[int]:
        return sorted(ascending, key=self.index.times.__getitem__)

    def sieve(self) -> Sieve:
        return Sieve(self.index)

    def fixes(self) -> list[Node]:
        ids = [fix_id for ids in self.index.fixes.values() for fix_id in ids]
        return [self[fix_id] for fix_id in sorted(ids, key=self.position)]

    def fixes_of(self, node_id: str) -> list[Node]:
        return [self[fix_id] for fix_id in self.index.fixes.get(node_id, ())]

    def has_edge(self, edge: Edge) -> bool:
        return self.index.has_edge(edge)

    def targets(self, node_id: str, kind: str = "next") -> Sequence[str]:
        return self.index.targets(node_id, kind)

    def sources(self, node_id: str) -> Sequence[str]:
        """The nodes with a `next` edge to this one."""
        return self.index.sources(node_id, "next")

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
        ready = sorted((self.index.positions[node], node) for node in members if not waiting[node])
        ordered = []
        while ready:
            _, node = heapq.heappop(ready)
            ordered.append(node)
            for target in self.targets(node):
                if target in members:
                    waiting[target] -= 1
                    if not waiting[target]:
                        heapq.heappush(ready, (self.index.positions[target], target))
        return ordered, sorted(members.difference(ordered), key=self.position)


class GraphTransaction(Graph):
    """A graph inside a write. It can only grow."""

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph.text.copy(), graph.index.copy())
        self._parsed = graph._parsed.copy()
        self.has_grown = False

    def add_node(self, fields: Json) -> Node:
        if self.text.node_count >= limits.NODES_IN_STORE:
            raise InputError(f"The limit of nodes in one store is {limits.NODES_IN_STORE:,}.")
        node = Node(fields)
        self._parsed[self.text.node_count] = fields
        self.text.add_node(fields)
        self.index.add_node(node)
        self._nodes.pop(node.text("resultOf"), None)
        vars(self).pop("_runs_by_prefix", None)
        self.has_grown = True
        return self[node.id]

    def add_edge(self, edge: Edge, fields: Json | None = None) -> None:
        """`fields` is the whole of an edge that another tool gave more of them."""
        if not self.has_edge(edge):
            self.text.add_edge(fields or edge.to_json())
            self.index.add_edge(*edge)
            self.has_grown = True


def graph_of(document: Document, text: GraphText | None = None) -> Graph:
    """`text` is what the document was parsed from, if that can be appended to."""
    index = Index()
    for fields in document.nodes:
        index.add_node(Node(fields))
    for edge in dict.fromkeys((edge["from"], edge["to"], edge["kind"]) for edge in document.edges):
        index.add_edge(*edge)
    return Graph(text or text_of(document), index, document.nodes)


def _reachable(start: str, neighbours: Callable[[str], Sequence[str]]) -> set[str]:
    seen = {start}
    stack = [start]
    while stack:
        for node_id in neighbours(stack.pop()):
            if node_id not in seen:
                seen.add(node_id)
                stack.append(node_id)
    return seen - {start}

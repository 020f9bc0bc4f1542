"""Appending to a graph, which is also how a whole document is indexed."""

from functools import partial
from pathlib import Path

from replay_tui.core.base import limits
from replay_tui.core.base.errors import InputError
from replay_tui.core.base.jsontext import Json
from replay_tui.core.graph.document import Document, parse_document
from replay_tui.core.graph.graph import Graph
from replay_tui.core.graph.index import Index
from replay_tui.core.graph.text import GraphText, text_of
from replay_tui.core.model.nodes import Edge, Node, fold_result


class GraphTransaction(Graph):
    """A graph inside a write. It can only grow."""

    def __init__(self, text: GraphText, index: Index, *, is_indexed: bool = True) -> None:
        super().__init__(text, rebuilt_on_damage(index, text), is_indexed=is_indexed)
        self.has_grown = False
        self._last_numbers: dict[str, int] = {}
        sql = "SELECT printf('[%d,%d]', source, target) AS item FROM bypassed"
        self._bypassed = {(source, target) for source, target in index.column(sql)}
        # These are kept up to date from here on, so they must be read before the first append.
        _ = self._results, self._fixes, self._run_keys

    def add_node(self, fields: Json) -> Node:
        if self.text.node_count >= limits.NODES_IN_STORE:
            raise InputError(f"The limit of nodes in one store is {limits.NODES_IN_STORE:,}.")
        self._index_node(self.text.node_count, fields)
        self.text.add_node(fields)
        self.has_grown = True
        return self[fields["id"]]

    def add_edge(self, edge: Edge, fields: Json | None = None) -> None:
        """Add an edge unless it is there. `fields` is all of one that another tool wrote."""
        if not self.has_edge(edge):
            self._index_edge(self.text.edge_count, edge)
            self.text.add_edge(fields or edge.to_json())
            self.has_grown = True

    def _index_node(self, position: int, fields: Json) -> None:
        node = Node(fields)
        self._parsed[position] = fields
        if node.id in self:
            return
        if node.is_fix:
            self._fixes.setdefault(node.fix_of, []).append(node.id)
            self.index.add_node(position, node, "fix", 0, 0)
            self.index.describe(position, node)
        elif node.text("resultOf") and node.text("resultOf") in self:
            self._index_result(position, node)
        else:
            self._index_step(position, node)
        self._lookup.positions[node.id] = position

    def _index_result(self, position: int, result: Node) -> None:
        step = self[result.text("resultOf")]
        step_position = self.position(step.id)
        self._results.setdefault(step.id, []).append(result.id)
        folded = self._nodes[step.id] = fold_result(step, result)
        if folded.is_withdrawn and step.id in self.run_step_ids(step.run):
            self.index.withdraw(step_position)
            self._forget_order(step.run)
        if folded.files != step.files:
            self.index.remove_files(step_position)
        self.index.add_node(position, result, "result", 0, 0)
        self.index.describe(step_position, folded)

    def _index_step(self, position: int, step: Node) -> None:
        run = step.run
        if run not in self._last_numbers:
            self._last_numbers[run] = self.last_number(run)
        if run not in self._run_keys:
            self._run_keys[run] = len(self._run_keys) + 1
            self.index.add_run(self._run_keys[run], run)
        if run in self._steps_of_run:
            self._steps_of_run[run].append(step.id)
        number = 0
        if step.is_action:
            number = self._last_numbers[run] = self._last_numbers[run] + 1
        self.index.add_node(position, step, "step", self._run_keys[run], number)
        self.index.describe(position, step)
        if step.text("input"):
            self.index.add_reader(self._run_keys[run], step.number("reader") or 0)
        self._forget_runs(run)
        if following := step.text("insertedBefore"):
            self._move_before(step, position, following)

    def _move_before(self, step: Node, position: int, following: str) -> None:
        steps = self.run_step_ids(step.run)
        if following in steps and following != step.id:
            self.index.move_before(position, self.position(following))
            if place := steps.index(following):
                self._bypassed.add((self.position(steps[place - 1]), self.position(following)))
            self._forget_order(step.run)

    def _forget_order(self, run: str) -> None:
        """Drop what was remembered about the order of a run's steps, which has changed."""
        self._lookup.forget_numbers_and_edges()
        self._steps_of_run.pop(run, None)
        self._last_numbers.pop(run, None)
        self._forget_runs(run)

    def _forget_runs(self, changed: str) -> None:
        """Drop what was remembered about the list of runs, and about the ends of one."""
        for end in (0, -1):
            self._ends_of_runs.pop((changed, end), None)
        for name in ("_run_ids", "_runs_by_prefix"):
            vars(self).pop(name, None)

    def _index_edge(self, sequence: int, edge: Edge) -> None:
        source, target = self._lookup.position(edge.source), self._lookup.position(edge.target)
        if source is None or target is None:
            self.index.add_absent(edge.source if source is None else edge.target)
        elif edge.kind != "next" or self._is_in_force(edge, source, target):
            self.index.add_edge(source, target, edge.kind, sequence)
            self._lookup.add_neighbour(source, "source", edge.kind, edge.target)
            self._lookup.add_neighbour(target, "target", edge.kind, edge.source)

    def _is_in_force(self, edge: Edge, source: int, target: int) -> bool:
        """Tell whether a `next` edge holds: no end is withdrawn, and no step was put between."""
        for end in (edge.source, edge.target):
            if end in self._results and self[end].is_withdrawn:
                return False
        return (source, target) not in self._bypassed


def graph_of(document: Document, text: GraphText | None = None) -> Graph:
    """Index a whole document. `text` is what it was parsed from, if that can be appended to."""
    graph = GraphTransaction(text or text_of(document), Index(), is_indexed=False)
    for position, fields in enumerate(document.nodes):
        graph._index_node(position, fields)
    edges = dict.fromkeys(Edge(edge["from"], edge["to"], edge["kind"]) for edge in document.edges)
    for sequence, edge in enumerate(edges):
        graph._index_edge(sequence, edge)
    return graph


def rebuilt_on_damage(index: Index, text: GraphText) -> Index:
    """Have an index rebuild itself from the graph's text, should it turn out to be damaged."""
    index.rebuild = partial(_index_of, text)
    return index


def _index_of(text: GraphText) -> Index:
    return graph_of(parse_document(Path("replay.json"), b"".join(text.pieces()))).index

"""The graph of steps and fixes, and the queries on it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Literal, NamedTuple

from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.times import epoch_us
from replay_tui.core.graph import algorithms
from replay_tui.core.graph.document import Document, parse_document
from replay_tui.core.graph.index import Index, Role, connect
from replay_tui.core.graph.later_steps import LaterSteps
from replay_tui.core.graph.lookup import Direction, Lookup
from replay_tui.core.graph.selection import Selection, select
from replay_tui.core.graph.sql import as_list, as_words, naming_any, one_of, quoted
from replay_tui.core.graph.text import GraphText
from replay_tui.core.model.nodes import Edge, Node, fold_result

RUN_PREFIX = 8
_MOST_READ_AHEAD = 200
_NEXT = quoted("next")


class Counts(NamedTuple):
    nodes: int
    edges: int
    steps: int
    fixes: int


class Graph:
    """A history at one moment, safe for any thread. Late results are folded into their calls.

    Repeated edges count once. An edge to an absent node is skipped, and `check` reports it.
    """

    def __init__(self, text: GraphText, index: Index, *, is_indexed: bool = True) -> None:
        self.text, self.index = text, index
        self._lookup = Lookup(index, is_empty=not is_indexed)
        self._parsed: dict[int, Json] = {}
        self._nodes: dict[str, Node] = {}
        self._steps_of_run: dict[str, list[str]] = {}
        self._ends_of_runs: dict[tuple[str, int], list[str]] = {}
        self._last_read = range(-2, -1)
        self._is_loaded = False

    def load(self) -> None:
        """Bring the graph into memory, so that no later question touches the disk."""
        if not self._is_loaded:
            self.text.load()
            self.index.connection = self.index.copy_to(connect()).connection
            self._is_loaded = True

    def document(self, path: Path) -> Document:
        """Give all that the file at `path` holds, with the nodes and edges that the graph skips."""
        count = self.text.node_count
        if len(self._parsed) == count:
            return replace(self.text.without_nodes(), nodes=[self._parsed[n] for n in range(count)])
        document = parse_document(path, b"".join(self.text.pieces()))
        self._parsed.update(enumerate(document.nodes))
        return document

    # Nodes

    def __contains__(self, node_id: object) -> bool:
        return isinstance(node_id, str) and self._lookup.position(node_id) is not None

    def __len__(self) -> int:
        count: int = self.index.value("SELECT count(*) FROM nodes")
        return count

    def __getitem__(self, node_id: str) -> Node:
        node = self._nodes.get(node_id)
        if node is None:
            node = self.as_recorded(node_id)
            for result_id in self._results.get(node_id, ()):
                node = fold_result(node, self.as_recorded(result_id))
            self._nodes[node_id] = node
        return node

    def get(self, node_id: str) -> Node | None:
        return None if self._lookup.position(node_id) is None else self[node_id]

    def __iter__(self) -> Iterator[Node]:
        """Give every node, in the order recorded. This parses the whole graph."""
        return map(self.__getitem__, self.ids())

    def ids(self) -> Iterator[str]:
        return iter(self._lookup.every_id())

    def without_late_results(self) -> list[Node]:
        """List the steps and fixes that a reader sees, in the order recorded."""
        return self._nodes_where("role IN ('step', 'fix')")

    def latest(self, count: int) -> list[Node]:
        """List the last steps and fixes that were recorded, oldest first."""
        shown = "SELECT position FROM nodes WHERE role IN ('step', 'fix')"
        return self._nodes_where(f"position IN ({shown} ORDER BY position DESC LIMIT ?)", count)

    def labelled(self, label: str) -> list[Node]:
        starts_so = "SELECT position FROM fields WHERE instr(words, ?) = 1"
        alike = self._nodes_where(f"position IN ({starts_so})", as_words(f"{label}\n"))
        return [node for node in alike if node.label == label]

    def steps_at(self, time: datetime) -> list[Node]:
        return self._nodes_where("time = ? AND +role = 'step'", epoch_us(time))

    def ids_containing(self, text: str) -> list[str]:
        return self._lookup.ids_where("instr(id, ?)", quoted(text)[1:-1])

    def ids_that_went_wrong(self) -> list[str]:
        """List the nodes that failed, or whose check did, without parsing any."""
        wrong = "SELECT position FROM fields WHERE status = ? OR check_outcome = ?"
        return self._lookup.ids_where(f"position IN ({wrong})", quoted("error"), quoted("failed"))

    def select(self, selection: Selection) -> Iterator[Node]:
        """Give the selected steps and fixes, newest first."""
        for node_id, position in select(self.index, selection):
            self._lookup.positions[node_id] = position
            yield self[node_id]

    def select_ids(self, selection: Selection) -> list[str]:
        """Give the ids of the selected steps and fixes, newest first, without parsing any."""
        return [node_id for node_id, _ in select(self.index, selection)]

    def ids_naming(self, paths: Iterable[str]) -> list[str]:
        """List the nodes that name a file with the same base name as one of these."""
        return self._lookup.ids_where(*naming_any(paths))

    def files(self) -> list[str]:
        """List the distinct files that any node names."""
        return self.index.column("SELECT DISTINCT path AS item FROM files")

    def later_steps(self, node_id: str, runs: Iterable[str]) -> LaterSteps:
        """Start an empty queue for these runs' steps that come after a node."""
        keys = {run: self._run_keys[run] for run in runs if run in self._run_keys}
        return LaterSteps(self.index, self._lookup, self.moment(node_id), keys, self._commands)

    def commands_with(self, *texts: str) -> list[Node]:
        """List the steps whose command holds one of these texts, oldest first."""
        found = {at for text in texts for at, command in self._commands if text in command}
        condition = f"{one_of('position')} AND +role = 'step'"
        ids = self._lookup.ids_where(condition, as_list(found), order="+time, position")
        return list(map(self.__getitem__, ids))

    @cached_property
    def _commands(self) -> list[tuple[int, str]]:
        item = "printf('[%d,%s]', position, command)"
        return self.index.column(f"SELECT {item} AS item FROM fields WHERE length(command) > 2")

    def _nodes_where(self, condition: str, *parameters: object) -> list[Node]:
        return [self[node_id] for node_id in self._lookup.ids_where(condition, *parameters)]

    @property
    def counts(self) -> Counts:
        """Count the file's nodes and edges, and the steps and fixes that a reader sees."""
        nodes, fixes = self.text.node_count, sum(map(len, self._fixes.values()))
        others = self.index.value("SELECT count(*) FROM nodes WHERE role != 'step'")
        return Counts(nodes, self.text.edge_count, nodes - others, fixes)

    @property
    def has_evidence(self) -> bool:
        """Tell whether any node names a body."""
        return bool(self.index.value("SELECT 1 FROM bodies"))

    @property
    def is_fully_indexed(self) -> bool:
        """Tell whether the index has every edge. It lacks one that came before one of its nodes."""
        return not self.index.value("SELECT 1 FROM absent CROSS JOIN nodes USING (id)")

    @property
    def last_id(self) -> str | None:
        return next(
            iter(self._lookup.ids_where("position = (SELECT max(position) FROM nodes)")), None
        )

    def position(self, node_id: str) -> int:
        """Give a node's index in `replay.json`, or raise KeyError."""
        position = self._lookup.position(node_id)
        if position is None:
            raise KeyError(node_id)
        return position

    def number(self, node_id: str) -> int | None:
        """Give the step's number in its run. Prompts, messages and fixes have none."""
        position = self._lookup.position(node_id)
        return None if position is None else (self._lookup.number_and_time(position).number or None)

    def moment(self, node_id: str) -> tuple[int, int]:
        """Give a key that orders nodes by time, and then as recorded. It parses no node."""
        position = self.position(node_id)
        return self._lookup.number_and_time(position).time, position

    def as_recorded(self, node_id: str) -> Node:
        """Give the node without its late result."""
        position = self.position(node_id)
        if position not in self._parsed:
            span = self._last_read = self._span_to_read(position)
            self._parsed.update(enumerate(self.text.nodes(span.start, span.stop), span.start))
        return Node(self._parsed[position])

    def _span_to_read(self, position: int) -> range:
        """Choose the nodes to parse. While they are read in sequence, the span doubles."""
        last = self._last_read
        count = min(2 * len(last), _MOST_READ_AHEAD)
        if position == last.start - 1:
            return range(max(last.start - count, 0), last.start)
        stop = position + (count if position == last.stop else 1)
        return range(position, min(stop, self.text.node_count))

    # Late results and fixes

    def late_result(self, call_id: str) -> Node | None:
        """Give a call's newest late result or correction, if it has one."""
        return self[self._results[call_id][-1]] if call_id in self._results else None

    def is_folded(self, node: Node) -> bool:
        """Tell whether this is a late result or a correction, which is seen as part of its step."""
        return node.id in self._results.get(node.text("resultOf"), ())

    def fixes(self) -> list[Node]:
        return self._nodes_where("role != 'step' AND role = 'fix'")

    def fixes_of(self, node_id: str) -> list[Node]:
        return [self[fix_id] for fix_id in self._fixes.get(node_id, ())]

    @cached_property
    def _results(self) -> dict[str, list[str]]:
        return self._by_subject("result")

    @cached_property
    def _fixes(self) -> dict[str, list[str]]:
        return self._by_subject("fix")

    def _by_subject(self, role: Role) -> dict[str, list[str]]:
        """Group the ids of the nodes of one role by the node that each is about."""
        groups: dict[str, list[str]] = {}
        sql = """SELECT printf('[%s,%s]', about, id) AS item FROM nodes
            WHERE role != 'step' AND role = ? ORDER BY position"""
        for subject, node_id in self.index.column(sql, role):
            groups.setdefault(subject, []).append(node_id)
        return groups

    # Runs

    def run_ids(self) -> list[str]:
        return list(self._run_ids)

    @cached_property
    def _run_ids(self) -> list[str]:
        steps = "SELECT 1 FROM nodes WHERE role = 'step' AND run = key"
        names = self.index.column(f"SELECT name AS item FROM runs WHERE EXISTS ({steps})")
        return list(filter(None, names))

    @cached_property
    def _run_keys(self) -> dict[str, int]:
        return dict(self.index.column("SELECT printf('[%s,%d]', name, key) AS item FROM runs"))

    def run_checksums(self) -> dict[str, int]:
        """Give each run a number that changes when any of its steps does. It parses no node."""
        return dict(self._run_checksums)

    @cached_property
    def _run_checksums(self) -> dict[str, int]:
        its_step = "SELECT run FROM nodes AS step WHERE step.id = this.about"
        owner = f"CASE role WHEN 'result' THEN coalesce(({its_step}), run) ELSE run END"
        sql = f"SELECT {owner} AS item FROM nodes AS this ORDER BY position"
        checksums: dict[int, int] = {}
        start = 0
        for key, nodes in groupby(self.index.column(sql)):
            stop = start + len(list(nodes))
            checksums[key], start = self.text.checksum(start, stop, checksums.get(key, 0)), stop
        return {run: checksums[self._run_keys[run]] for run in self._run_ids}

    def runs_with_steps_read_before(self, version: int) -> list[str]:
        """List the runs with a step that an older reader than this imported."""
        older = "SELECT run FROM readers WHERE version < ?"
        return self.index.column(f"SELECT name AS item FROM runs WHERE key IN ({older})", version)

    def runs_that_start_like(self, run: str) -> Sequence[str]:
        """List the runs with the same first `RUN_PREFIX` characters."""
        return self._runs_by_prefix.get(run[:RUN_PREFIX], ())

    @cached_property
    def _runs_by_prefix(self) -> dict[str, list[str]]:
        by_prefix: dict[str, list[str]] = {}
        for run in self._run_ids:
            by_prefix.setdefault(run[:RUN_PREFIX], []).append(run)
        return by_prefix

    def run_step_ids(self, run: str) -> Sequence[str]:
        """List a run's steps in their order. The empty name gives the steps of no run."""
        if run not in self._steps_of_run:
            self._steps_of_run[run] = self._steps_in_order(run, "rank")
        return self._steps_of_run[run]

    def _steps_in_order(self, run: str, order: str) -> list[str]:
        key = self._run_keys.get(run)
        return self._lookup.ids_where("role = 'step' AND run = ?", key, order=order) if key else []

    def run_steps(self, run: str) -> list[Node]:
        return [self[node_id] for node_id in self.run_step_ids(run)]

    def has_inserted_steps(self, run: str) -> bool:
        """Tell whether a run's steps are in another order than that in which they were recorded."""
        sql = "SELECT 1 FROM nodes WHERE role = 'step' AND run = ? AND rank != position"
        return bool(self.index.value(sql, self._run_keys.get(run)))

    def first_step(self, run: str) -> Node | None:
        return self._end_of_run(run, 0)

    def last_step(self, run: str) -> Node | None:
        return self._end_of_run(run, -1)

    def _end_of_run(self, run: str, end: Literal[0, -1]) -> Node | None:
        """Give a run's first or last step without listing those between."""
        steps = self._steps_of_run.get(run, self._ends_of_runs.get((run, end)))
        if steps is None:
            steps = self._steps_in_order(run, "rank DESC LIMIT 1" if end else "rank LIMIT 1")
            self._ends_of_runs[run, end] = steps
        return self[steps[end]] if steps else None

    def last_number(self, run: str) -> int:
        """Give the number of a run's last action, or 0."""
        sql = "SELECT max(number) FROM nodes WHERE role = 'step' AND run = ?"
        if run not in self._run_keys:
            return 0
        return self.index.value(sql, self._run_keys[run]) or 0

    def files_of_run(self, run: str) -> list[str]:
        """List the distinct files that a run's steps name."""
        sql = """SELECT DISTINCT path AS item FROM nodes JOIN files USING (position)
            WHERE role = 'step' AND run = ?"""
        return self.index.column(sql, self._run_keys.get(run))

    def opening_files(self, run: str, steps: int) -> list[str]:
        """List the distinct files that a run's first steps name, without parsing any."""
        first = "SELECT position FROM nodes WHERE role = 'step' AND run = ? ORDER BY rank LIMIT ?"
        sql = f"SELECT DISTINCT path AS item FROM files WHERE position IN ({first})"
        return self.index.column(sql, self._run_keys.get(run), steps)

    # Edges

    def has_edge(self, edge: Edge) -> bool:
        return edge.source in self._neighbours(edge.target, "target", edge.kind)

    def targets(self, node_id: str, kind: str = "next") -> Sequence[str]:
        """List the nodes to which this one has an edge of a kind."""
        return self._neighbours(node_id, "source", kind)

    def sources(self, node_id: str) -> Sequence[str]:
        """List the nodes with a `next` edge to this one."""
        return self._neighbours(node_id, "target", "next")

    def _neighbours(self, node_id: str, end: Direction, kind: str) -> list[str]:
        position = self._lookup.position(node_id)
        return [] if position is None else self._lookup.neighbours(position, end, kind)

    def reaches(self, source: str, target: str) -> bool:
        """Tell whether `next` edges lead from one node to another."""
        sql = f"SELECT 1 FROM ({_reached('source', 'target')}) WHERE node = ? LIMIT 1"
        return bool(self.index.value(sql, self.position(source), self.position(target)))

    def downstream(self, node_id: str) -> list[str]:
        """List everything reachable by `next` edges, in topological order."""
        return self.in_order(self._reachable(node_id, _reached("source", "target")))

    def upstream(self, node_id: str) -> list[str]:
        """List everything that leads to a node by `next` edges, in topological order."""
        return self.in_order(self.ancestors(node_id))

    def ancestors(self, node_id: str) -> Iterable[str]:
        """Give the same nodes as `upstream`, but unordered, which is faster."""
        return self._reachable(node_id, _reached("target", "source"))

    def _reachable(self, node_id: str, reached: str) -> Iterable[str]:
        start = self._lookup.position(node_id)
        return self._lookup.ids_where(f"position IN ({reached}) AND position != ?", start, start)

    def in_order(self, node_ids: Iterable[str]) -> list[str]:
        """Sort topologically, with ties as recorded. Nodes on or after a cycle come last."""
        ordered, stuck = self._on_subgraph(algorithms.topological_order, node_ids)
        return ordered + stuck

    def cycles(self) -> list[list[str]]:
        """List each largest group of nodes that all lead to each other by `next` edges."""
        return self._on_subgraph(algorithms.cycles, self.ids())

    def components(self, node_ids: Iterable[str]) -> list[list[str]]:
        """Group these nodes by the `next` edges among them, in the order recorded."""
        return self._on_subgraph(algorithms.components, node_ids)

    def _on_subgraph(
        self,
        algorithm: Callable[[list[int], algorithms.Edges], Iterable[list[int]]],
        node_ids: Iterable[str],
    ) -> list[list[str]]:
        """Run an algorithm on these nodes and the `next` edges among them."""
        id_at = {self.position(node_id): node_id for node_id in node_ids}
        sql = f"""SELECT printf('[%d,%d]', source, target) AS item FROM edges
            WHERE {one_of("source")} AND kind = '{_NEXT}'"""
        edges = [edge for edge in self.index.column(sql, as_list(id_at)) if edge[1] in id_at]
        return [[id_at[position] for position in group] for group in algorithm([*id_at], edges)]


def _reached(near: Direction, far: Direction) -> str:
    """Write the query for all that `next` edges lead to from one position, itself included."""
    return f"""WITH RECURSIVE reached (node) AS (
            VALUES (?) UNION SELECT {far} FROM reached JOIN edges ON {near} = node
            WHERE kind = '{_NEXT}'
        ) SELECT node FROM reached"""

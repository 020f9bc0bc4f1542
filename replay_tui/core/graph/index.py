"""All that can be known of a graph without parsing a node, in a form that loads at once."""

from array import array
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import compress, count
from posixpath import basename
from typing import Any
from zlib import crc32

from replay_tui.core.base.times import EPOCH
from replay_tui.core.model.nodes import Edge, Node

_NONE = -1
# In place of a file's mark, for a node that has a command or several files.
_ANY_FILE = -1
_MICROSECOND = timedelta(microseconds=1)


def _column() -> "array[int]":
    return array("i")


@dataclass
class Index:
    """A node is known by its position in the file, and an edge by the order in which it came.

    The edges at a node are a chain through the columns, newest first: lists for 100,000 nodes
    would take longer to load than all the rest.
    """

    positions: dict[str, int] = field(default_factory=dict)
    runs: dict[str, list[str]] = field(default_factory=dict)
    actions_in_run: dict[str, int] = field(default_factory=dict)
    fixes: dict[str, list[str]] = field(default_factory=dict)
    results: dict[str, list[str]] = field(default_factory=dict)
    kinds: dict[str, int] = field(default_factory=dict)
    absent: set[str] = field(default_factory=set)
    """Ids that an edge names and no node had."""

    # By node.
    ids: list[str] = field(default_factory=list)
    numbers: "array[int]" = field(default_factory=_column)
    times: "array[int]" = field(default_factory=lambda: array("q"))
    file_marks: "array[int]" = field(default_factory=_column)
    label_marks: "array[int]" = field(default_factory=_column)
    input_marks: "array[int]" = field(default_factory=_column)
    output_marks: "array[int]" = field(default_factory=_column)
    last_out: "array[int]" = field(default_factory=_column)
    last_in: "array[int]" = field(default_factory=_column)

    # By edge.
    edge_sources: "array[int]" = field(default_factory=_column)
    edge_targets: "array[int]" = field(default_factory=_column)
    edge_kinds: "array[int]" = field(default_factory=_column)
    earlier_out: "array[int]" = field(default_factory=_column)
    earlier_in: "array[int]" = field(default_factory=_column)

    def copy(self) -> "Index":
        parts = {name: _copied(part) for name, part in vars(self).items()}
        for name in ("runs", "fixes", "results"):
            parts[name] = {key: ids[:] for key, ids in parts[name].items()}
        return Index(**parts)

    @property
    def is_complete(self) -> bool:
        """False once a node has come that an earlier edge was passed over for."""
        return self.positions.keys().isdisjoint(self.absent)

    def add_node(self, node: Node) -> None:
        self.numbers.append(0 if node.id in self.positions else self._place(node))
        self.ids.append(node.id)
        self.times.append((node.created_at - EPOCH) // _MICROSECOND)
        files = node.files
        self.file_marks.append(
            _ANY_FILE if node.command or files[1:] else _mark(basename("".join(files)))
        )
        self.label_marks.append(_mark(node.label))
        self.input_marks.append(_mark(node.text("input")))
        self.output_marks.append(_mark(node.text("output")))
        self.last_out.append(_NONE)
        self.last_in.append(_NONE)

    def _place(self, node: Node) -> int:
        """Gives its number in its run, or 0."""
        node_id = node.id
        self.positions[node_id] = len(self.ids)
        if node.is_fix:
            self.fixes.setdefault(node.fix_of, []).append(node_id)
        elif (call_id := node.text("resultOf")) in self.positions:
            self.results.setdefault(call_id, []).append(node_id)
        else:
            run = node.run
            self.runs.setdefault(run, []).append(node_id)
            if node.is_action:
                self.actions_in_run[run] = self.actions_in_run.get(run, 0) + 1
                return self.actions_in_run[run]
        return 0

    def add_edge(self, source_id: str, target_id: str, kind: str) -> None:
        source, target = self.positions.get(source_id), self.positions.get(target_id)
        if source is None or target is None:
            self.absent.add(source_id if source is None else target_id)
            return
        self.earlier_out.append(self.last_out[source])
        self.earlier_in.append(self.last_in[target])
        self.last_out[source] = self.last_in[target] = len(self.edge_kinds)
        self.edge_sources.append(source)
        self.edge_targets.append(target)
        self.edge_kinds.append(self.kinds.setdefault(kind, len(self.kinds)))

    def has_edge(self, edge: Edge) -> bool:
        return edge.source in self.sources(edge.target, edge.kind)

    def targets(self, node_id: str, kind: str) -> list[str]:
        return self._follow(node_id, kind, self.last_out, self.earlier_out, self.edge_targets)

    def sources(self, node_id: str, kind: str) -> list[str]:
        return self._follow(node_id, kind, self.last_in, self.earlier_in, self.edge_sources)

    def _follow(
        self, node_id: str, kind: str, last: "array[int]", earlier: "array[int]", ends: "array[int]"
    ) -> list[str]:
        found, wanted = [], self.kinds.get(kind)
        position = self.positions.get(node_id)
        edge = _NONE if position is None else last[position]
        while edge != _NONE:
            if self.edge_kinds[edge] == wanted:
                found.append(self.ids[ends[edge]])
            edge = earlier[edge]
        found.reverse()
        return found

    def may_have_label(self, label: str) -> Iterator[int]:
        return _marked([label], self.label_marks)

    def may_have_body(self, references: Collection[str]) -> Iterator[int]:
        return _marked(references, self.input_marks, self.output_marks)


class Sieve:
    """Rules out, without parsing them, steps that cannot concern some files or inputs."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._files: set[int] = {_ANY_FILE}
        self._inputs: set[int] = set()

    def add_files(self, paths: Iterable[str]) -> None:
        self._files.update(_mark(basename(path)) for path in paths)

    def add_inputs(self, references: Iterable[str]) -> None:
        self._inputs.update(map(_mark, references))

    def passes(self, node_id: str) -> bool:
        """Always, for a step with a command."""
        index, position = self._index, self._index.positions[node_id]
        return (
            index.file_marks[position] in self._files
            or index.input_marks[position] in self._inputs
            or node_id in index.results
        )


def _copied(part: Any) -> Any:
    return part[:] if isinstance(part, array) else part.copy()


def _mark(text: str) -> int:
    """Stands for the text, so that the index holds none of the user's words. Two may share one."""
    return crc32(text.encode("utf-8", "surrogatepass")) >> 1


def _marked(texts: Iterable[str], *columns: "array[int]") -> Iterator[int]:
    marks = set(map(_mark, texts))
    for column in columns if marks else ():
        yield from compress(count(), map(marks.__contains__, column))

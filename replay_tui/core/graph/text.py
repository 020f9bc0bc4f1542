"""`replay.json` as bytes: a read parses only the nodes it needs, and a write copies the rest."""

import json
import re
from array import array
from collections.abc import Iterator
from copy import copy
from typing import NamedTuple
from zlib import crc32

from replay_tui.core.base.jsontext import Json, compact, encode
from replay_tui.core.graph.document import Document
from replay_tui.core.graph.open_file import OpenFile

_COPIED_AT_ONCE = 256 * 1024
_BETWEEN_VALUES = re.compile(r"[ \t\r\n,:]*")


class Layout(NamedTuple):
    node_bounds: "array[int]"
    """Node n, with the comma before it, lies between the offsets n and n + 1."""
    edges_end: int
    edge_count: int


class GraphText:
    """The bytes of `replay.json`, and the nodes and edges that have been appended since.

    The bytes must be valid JSON in UTF-8, with the nodes before the edges.
    """

    def __init__(self, data: bytes | OpenFile, layout: Layout) -> None:
        self._data = data
        self._bounds, self._edges_end, self.edge_count = layout
        self._nodes_in_data = len(self._bounds) - 1
        self._new_nodes: list[bytes] = []
        self._new_edges: list[bytes] = []

    def copy(self) -> "GraphText":
        other = copy(self)
        other._bounds = self._bounds[:]
        other._new_nodes, other._new_edges = self._new_nodes[:], self._new_edges[:]
        return other

    @property
    def node_count(self) -> int:
        return len(self._bounds) - 1

    def nodes(self, start: int, stop: int) -> list[Json]:
        nodes: list[Json] = json.loads(b"[%b]" % self._span(start, stop).lstrip(b" \t\r\n,"))
        return nodes

    def edges(self) -> list[Json]:
        """Parse the edges, and no node."""
        return self.without_nodes().edges

    def without_nodes(self) -> Document:
        """Parse all of the file but its nodes."""
        after_nodes = self._data[self._bounds[self._nodes_in_data] : self._edges_end]
        before, after = self._data[: self._bounds[0]], self._data[self._edges_end :]
        return Document.of(json.loads(b"".join((before, after_nodes, *self._new_edges, after))))

    def checksum(self, start: int, stop: int, so_far: int = 0) -> int:
        """Continue a checksum over these nodes' bytes."""
        return crc32(self._span(start, stop), so_far)

    def add_node(self, fields: Json) -> None:
        self._new_nodes.append(_line(fields, is_first=not self.node_count))
        self._bounds.append(self._bounds[-1] + len(self._new_nodes[-1]))

    def add_edge(self, fields: Json) -> None:
        self._new_edges.append(_line(fields, is_first=not self.edge_count))
        self.edge_count += 1

    def load(self) -> None:
        """Bring the file into memory."""
        self._data = self._data[:]

    def pieces(self) -> Iterator[bytes]:
        """Give the whole file, with what has been appended."""
        nodes_end = self._bounds[self._nodes_in_data]
        yield from self._copied(0, nodes_end)
        yield from self._new_nodes
        yield from self._copied(nodes_end, self._edges_end)
        yield from self._new_edges
        yield from self._copied(self._edges_end, len(self._data))

    def _copied(self, start: int, stop: int) -> Iterator[bytes]:
        for offset in range(start, stop, _COPIED_AT_ONCE):
            yield self._data[offset : min(offset + _COPIED_AT_ONCE, stop)]

    def layout(self) -> Layout:
        """Give the layout of the file which `pieces` make."""
        added = sum(map(len, (*self._new_nodes, *self._new_edges)))
        return Layout(self._bounds, self._edges_end + added, self.edge_count)

    def _span(self, start: int, stop: int) -> bytes:
        old = self._nodes_in_data
        in_data = self._data[self._bounds[min(start, old)] : self._bounds[min(stop, old)]]
        return b"".join((in_data, *self._new_nodes[max(start - old, 0) : max(stop - old, 0)]))


def text_of(document: Document) -> GraphText:
    """Write a document anew, with one node or edge on each line."""
    header = "".join(
        f"{compact(key)}:{compact(value)},\n" for key, value in document.header.items()
    )
    data = encode(f'{{{header}"nodes":[\n],\n"edges":[\n]}}\n')
    text = GraphText(data, _find_layout(data))
    for fields in document.nodes:
        text.add_node(fields)
    for fields in document.edges:
        text.add_edge(fields)
    return text


def text_as_found(data: bytes) -> GraphText | None:
    """Locate the nodes in a valid file. None if it must be rewritten before it can grow."""
    if not re.match(rb"[ \t\r\n]*\{[^\0]", data):
        return None
    layout = _find_layout(data)
    return GraphText(data, layout) if layout.node_bounds[0] < layout.edges_end else None


def _find_layout(data: bytes) -> Layout:
    # In Latin-1 a character is a byte, and the structure reads the same.
    text, value_at = data.decode("latin-1"), json.JSONDecoder().raw_decode

    def next_value(offset: int) -> int:
        gap = _BETWEEN_VALUES.match(text, offset)
        return gap.end() if gap else offset

    bounds: dict[str, array[int]] = {}
    offset = text.index("{") + 1
    while text[offset := next_value(offset)] != "}":
        key, offset = value_at(text, offset)
        offset = next_value(offset)
        if text[offset] != "[":
            offset = value_at(text, offset)[1]
            continue
        ends = bounds[key] = array("q", [offset + 1])
        while text[offset := next_value(ends[-1])] != "]":
            ends.append(value_at(text, offset)[1])
        offset += 1
    nodes, edges = bounds["nodes"], bounds["edges"]
    return Layout(nodes, edges[-1], len(edges) - 1)


def _line(fields: Json, is_first: bool) -> bytes:
    """Write one node or edge a line, so that a shared graph has small diffs."""
    return (b"\n" if is_first else b",\n") + encode(compact(fields))

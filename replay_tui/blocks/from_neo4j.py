"""Extracting a block from Neo4j: one source, or the bridge between two.

The graph need not be ours. All that a node needs is a `_source` and an id.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from replay_tui.blocks.model import Block, BlockEdge, BlockNode, Ref, standard_header
from replay_tui.blocks.neo4j_values import as_node, as_properties
from replay_tui.core.base.errors import InputError
from replay_tui.core.base.jsontext import Json
from replay_tui.core.graph.naming import not_found

if TYPE_CHECKING:
    from neo4j import Session

_HEADER = (
    "MATCH (n {_source: $source}) RETURN n._header ORDER BY n._header IS NULL, n.stableId LIMIT 1"
)
_NODES = "MATCH (n {_source: $source}) RETURN labels(n), properties(n)"
_EDGES = (
    "MATCH (a {_source: $a})-[r]->(b {_source: $b}) "
    "RETURN type(r), properties(r), [a[$a_key], a.stableId], [b[$b_key], b.stableId]"
)
_BRIDGES = (
    "MATCH ({_source: $source})-[r]-(other) WHERE other._source <> $source "
    "RETURN toString(other._source) AS name, count(r) ORDER BY name"
)


@dataclass(frozen=True)
class StableIdCoverage:
    """How many nodes a source has, how many of them have an id, and how many ids are distinct."""

    property: str
    total: int
    present: int
    distinct: int

    def to_json(self) -> Json:
        return vars(self) | {"unique": self.distinct == self.present}


class Neo4jExtraction:
    """Reads one block. `coverage` and `skipped_edges` are known once its items have been read."""

    def __init__(self, session: "Session", id_property: str | None) -> None:
        self._session, self._id_property = session, id_property
        self.coverage: StableIdCoverage | None = None
        self.skipped_edges = 0

    def standard(self, source: str) -> Block:
        """Give a source's nodes, and the edges between two of them."""
        header = self._header_of(source)

        def items() -> Iterator[BlockNode | BlockEdge]:
            yield from self._nodes(source, header)
            yield from self._edges((source, header), (source, header))

        return Block(header, items())

    def bridge(self, source: str, other: str) -> Block:
        """Give the edges between two sources, in either direction."""
        ours, theirs = self._header_of(source), self._header_of(other)
        header = {name: ours[name] for name in ours if name not in ("standardKey", "version")}
        header |= {
            "blockType": "bridge",
            "pairA": {"standardKey": source, "version": ours.get("version", "1")},
            "pairB": {"standardKey": other, "version": theirs.get("version", "1")},
        }

        def items() -> Iterator[BlockEdge]:
            yield from self._edges((source, ours), (other, theirs))
            yield from self._edges((other, theirs), (source, ours))

        return Block(header, items())

    def bridges_of(self, source: str) -> dict[str, int]:
        """Count the edges between a source and each other one."""
        return dict(self._session.run(_BRIDGES, source=source).values())

    def _header_of(self, source: str) -> Json:
        """Give the header that a replay left, or else a standard one."""
        rows = self._session.run(_HEADER, source=source).value()
        if not rows:
            raise not_found(f"No node is from the source {source!r}.")
        header = standard_header(source, "uri")
        # In a graph that is not ours, `_header` may hold anything.
        with suppress(TypeError, ValueError, LookupError):
            if (stored := json.loads(rows[0]))["blockType"]:
                header = stored
        return header | ({"stableUriPropertyName": self._id_property} if self._id_property else {})

    def _nodes(self, source: str, header: Json) -> Iterator[BlockNode]:
        """Give the nodes that have an id, and then set the header's `embeddingDims` to theirs."""
        key, total, ids, dims = _id_property_of(header), 0, [], set()
        for labels, stored in self._session.run(_NODES, source=source):
            total += 1
            if node_id := _id_among(stored.get(key), stored.get("stableId")):
                node = as_node(Ref(source, node_id), labels, stored, key)
                ids.append(node_id)
                if node.dims:
                    dims.add(node.dims)
                yield node
        if not ids:
            raise InputError(
                f"No node of {source!r} has an id in {key} or stableId. "
                "Name the property that holds it with --id-property."
            )
        self.coverage = StableIdCoverage(key, total, len(ids), len(set(ids)))
        if len(dims) > 1:
            header.pop("embeddingDims", None)
        elif dims and header.get("embeddingDims"):
            header["embeddingDims"] = dims.pop()

    def _edges(self, start: tuple[str, Json], end: tuple[str, Json]) -> Iterator[BlockEdge]:
        """Give the edges from one source to another. Each source comes with its header."""
        (a, a_header), (b, b_header) = start, end
        rows = self._session.run(
            _EDGES, a=a, b=b, a_key=_id_property_of(a_header), b_key=_id_property_of(b_header)
        )
        for edge_type, stored, a_ids, b_ids in rows:
            if (a_id := _id_among(*a_ids)) and (b_id := _id_among(*b_ids)):
                yield BlockEdge(edge_type, Ref(a, a_id), Ref(b, b_id), as_properties(stored))
            else:
                self.skipped_edges += 1


def _id_property_of(header: Json) -> str:
    return str(header.get("stableUriPropertyName") or "stableId")


def _id_among(*values: Any) -> str | None:
    """Give the first value that is text or, failing that, the first whole number as text."""
    texts = [value for value in values if isinstance(value, str) and value]
    numbers = [str(value) for value in values if type(value) is int]
    return next(iter(texts + numbers), None)

"""Replaying blocks into Neo4j. Values are parameters, and names are quoted."""

import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from replay_tui.blocks.engine import Merged
from replay_tui.blocks.model import INDEXED_LABEL, BlockEdge
from replay_tui.blocks.neo4j_session import database_of
from replay_tui.blocks.neo4j_values import (
    quoted,
    require_storable,
    stored_node,
    stored_properties,
)
from replay_tui.blocks.spool import Spool
from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.limits import MIB

if TYPE_CHECKING:
    from neo4j import Session

ID_INDEX = "replay_reskey"
_ROWS_AT_ONCE, _BYTES_AT_ONCE = 2000, 4 * MIB
_FIRST_WITH_VECTORS, _FIRST_WITH_VECTOR_SYNTAX = (5, 13), (5, 15)

FIND = (
    "UNWIND $rows AS id MATCH (n:ForgedNode {stableId: id}) USING "
    "INDEX n:ForgedNode(stableId) RETURN id"
)
MERGE_NODES = "UNWIND $rows AS row MERGE (n:ForgedNode {stableId: row.stableId}) SET n += row, n%s"
MERGE_EDGES = (
    "UNWIND $rows AS row "
    "MATCH (a:ForgedNode {stableId: row.source}) USING INDEX a:ForgedNode(stableId) "
    "MATCH (b:ForgedNode {stableId: row.target}) USING INDEX b:ForgedNode(stableId) "
    "MERGE (a)-[r:%s]->(b) SET r += row.properties"
)
_OLD_VECTOR_INDEX = (
    "CALL db.index.vector.createNodeIndex($name, 'ForgedNode', 'embedding', $dims, 'cosine')"
)


class Neo4jTarget:
    def __init__(self, session: "Session", graph_name: str) -> None:
        self._session, self._vector_index = session, f"{graph_name}_vector"
        self._dims: int | None = None

    def _query(self, query: str, **parameters: Any) -> list[Any]:
        return list(self._session.run(query, parameters))

    def _write(self, rows: Iterable[tuple[str, Json]]) -> None:
        """Send rows, each with its query, in batches of a bounded size."""
        for batch in _batches(rows):
            for query, its_rows in batch.items():
                self._query(query, rows=its_rows)
                # The driver keeps the rows in a reference cycle, which is collected much later.
                its_rows.clear()

    def prepare(self, spool: Spool) -> None:
        # Converting every item once finds what Neo4j cannot hold before anything is written.
        for node in spool.merged_nodes():
            stored_node(node, None)
            if node.dims:
                if self._dims not in (None, node.dims):
                    cause = f"has another length than the {self._dims} before it"
                    raise node.location.invalid(
                        "embedding", f"{cause}, and one index holds them all"
                    )
                self._dims = node.dims
        for _, edge in spool.edges():
            _edge_row(edge)
        self._query(f"CREATE INDEX {ID_INDEX} IF NOT EXISTS FOR (n:ForgedNode) ON (n.stableId)")
        self._query("CALL db.awaitIndexes(600)")

    def present(self, ids: Collection[str]) -> set[str]:
        return {found["id"] for found in self._query(FIND, rows=sorted(ids))}

    def merge(self, spool: Spool, edges: Iterable[BlockEdge]) -> Merged:
        self._write(_node_rows(spool))
        self._write((MERGE_EDGES % quoted(edge.type), _edge_row(edge)) for edge in edges)
        vector_index = [self._build_vector_index(self._dims)] if self._dims else []
        return Merged((ID_INDEX, *vector_index), database=database_of(self._session))

    def version(self) -> tuple[int, ...]:
        text = self._query("CALL dbms.components() YIELD versions RETURN versions")[0][0][0]
        return tuple(map(int, re.findall(r"\d+", text)[:2]))

    def _build_vector_index(self, dims: int) -> str:
        """Build the vector index, and give its name, with the reason if it was skipped.

        This comes last, since keeping it up while nodes are written is slower than building it
        once.
        """
        name, version = self._vector_index, self.version()
        if version < _FIRST_WITH_VECTORS:
            return f"{name}:skipped(the server is older than 5.13)"
        for index in self._query(
            "SHOW VECTOR INDEXES YIELD name, labelsOrTypes, properties, options"
        ):
            if (index["labelsOrTypes"], index["properties"]) == ([INDEXED_LABEL], ["embedding"]):
                has = index["options"]["indexConfig"].get("vector.dimensions", dims)
                is_ours = (index["name"], has) == (name, dims)
                return (
                    name
                    if is_ours
                    else f"{name}:skipped({index['name']} covers it, with {has} dimensions)"
                )
        if version < _FIRST_WITH_VECTOR_SYNTAX:
            self._query(_OLD_VECTOR_INDEX, name=name, dims=dims)
        else:
            self._query(
                f"CREATE VECTOR INDEX {quoted(name)} FOR (n:ForgedNode) ON "
                f"n.embedding OPTIONS {{indexConfig: "
                f"{{`vector.dimensions`: {dims:d}, `vector.similarity_function`: 'cosine'}}}}"
            )
        self._query("CALL db.awaitIndexes(600)")
        return name


def _batches(rows: Iterable[tuple[str, Json]]) -> Iterator[dict[str, list[Json]]]:
    """Cut rows into batches, and group each batch's by their query."""
    batch, count, size = defaultdict(list), 0, 0
    for query, row in rows:
        batch[query].append(row)
        count, size = count + 1, size + sum(map(sys.getsizeof, row.values()))
        if count >= _ROWS_AT_ONCE or size >= _BYTES_AT_ONCE:
            yield batch
            batch, count, size = defaultdict(list), 0, 0
    yield batch


def _node_rows(spool: Spool) -> Iterator[tuple[str, Json]]:
    """Give each node's query and row. A source's first node takes the header of its last block."""
    headers = {node.ref.source: spool.headers[block] for block, node in spool.nodes()}
    # Copies of a node are merged here. Rows are sent grouped by label, so in the server an
    # earlier copy could overwrite a later one.
    for node in spool.merged_nodes():
        names = "".join(f":{quoted(label)}" for label in sorted({*node.labels, INDEXED_LABEL}))
        yield MERGE_NODES % names, stored_node(node, headers.pop(node.ref.source, None))


def _edge_row(edge: BlockEdge) -> Json:
    require_storable("fromRef or toRef", edge.location, texts=(edge.source.id, edge.target.id))
    properties = stored_properties(edge.properties, edge.location)
    return {"source": edge.source.id, "target": edge.target.id, "properties": properties}

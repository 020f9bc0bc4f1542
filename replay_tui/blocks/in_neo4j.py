"""Neo4j, as a block's source and as its target. Values are parameters, and names are quoted."""

import json
import logging
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from replay_tui.blocks.engine import Merged
from replay_tui.blocks.in_memory import MemoryGraph
from replay_tui.blocks.model import Block, BlockEdge, Ref
from replay_tui.blocks.neo4j_values import (
    as_node,
    as_properties,
    quoted,
    require_storable,
    stored_node,
    stored_properties,
)
from replay_tui.core.base.errors import InputError, ReplayError, how_to_install
from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.text import one_line

if TYPE_CHECKING:
    from neo4j import Session

ID_INDEX = "replay_reskey"
_ROWS_AT_ONCE = 2000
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
_OF_SOURCE = "MATCH (n:ForgedNode {_source: $source}) WHERE n.stableId IS NOT NULL "


@contextmanager
def connected(uri: str, graph_name: str) -> Iterator["Neo4jGraph"]:
    """Connect to Neo4j, and turn the driver's errors into ours."""
    try:
        import neo4j
    except ImportError:
        raise ReplayError(f"Neo4j needs its driver. {how_to_install('neo4j')}") from None
    # The driver logs what it then raises, and we report that ourselves.
    logging.getLogger("neo4j").addHandler(logging.NullHandler())
    password = os.environ.get("NEO4J_PASSWORD")
    auth = None if password is None else (os.environ.get("NEO4J_USERNAME", "neo4j"), password)
    server = re.sub(r"//.*@", "//", uri)
    try:
        driver = neo4j.GraphDatabase.driver(uri, auth=auth, connection_timeout=15)
    except (neo4j.exceptions.ConfigurationError, ValueError):
        raise InputError(
            f"{server!r} is not like bolt://host:7687. The user and password come "
            f"from NEO4J_USERNAME and NEO4J_PASSWORD."
        ) from None
    try:
        with driver, driver.session() as session:
            yield Neo4jGraph(session, graph_name)
    except neo4j.exceptions.AuthError as error:
        raise ReplayError(f"{server} refused NEO4J_USERNAME and NEO4J_PASSWORD.") from error
    except neo4j.exceptions.Neo4jError as error:
        raise ReplayError(
            f"{server} answered: {one_line(error.message or str(error), 400)}"
        ) from error
    except (neo4j.exceptions.DriverError, OSError) as error:
        raise ReplayError(
            f"There is no connection to {server}, or it was lost ({one_line(str(error), 150)}). "
            "Running the same command again completes the job."
        ) from error


class Neo4jGraph:
    def __init__(self, session: "Session", graph_name: str) -> None:
        self._session, self._vector_index = session, f"{graph_name}_vector"
        self._nodes: dict[frozenset[str], list[Json]] = defaultdict(list)
        self._dims: int | None = None

    def _query(self, query: str, **parameters: Any) -> list[Any]:
        return list(self._session.run(query, parameters))

    def _in_batches(self, query: str, rows: Sequence[Any]) -> list[Any]:
        starts = range(0, len(rows), _ROWS_AT_ONCE)
        return [
            found for i in starts for found in self._query(query, rows=rows[i : i + _ROWS_AT_ONCE])
        ]

    def prepare(self, blocks: Sequence[Block]) -> None:
        # Merged here first: rows go out grouped by label, and so not in the manifest's order.
        graph = MemoryGraph()
        graph.merge(blocks, ())
        header_holders = {node.ref.source: node.stable_id for node in graph.nodes.values()}
        for node in graph.nodes.values():
            header = (
                graph.headers[node.ref.source]
                if header_holders[node.ref.source] == node.stable_id
                else None
            )
            self._nodes[node.labels].append(stored_node(node, header))
            if node.embedding:
                dims = len(node.embedding) // 4
                if self._dims not in (None, dims):
                    cause = f"has another length than the {self._dims} before it"
                    raise node.origin.invalid("embedding", f"{cause}, and one index holds them all")
                self._dims = dims
        for edge in (edge for block in blocks for edge in block.edges):
            _edge_row(edge)
        self._query(f"CREATE INDEX {ID_INDEX} IF NOT EXISTS FOR (n:ForgedNode) ON (n.stableId)")
        self._query("CALL db.awaitIndexes(600)")

    def present(self, ids: Collection[str]) -> set[str]:
        return {found["id"] for found in self._in_batches(FIND, sorted(ids))}

    def merge(self, blocks: Sequence[Block], edges: Sequence[BlockEdge]) -> Merged:
        for labels, rows in self._nodes.items():
            names = "".join(f":{quoted(label)}" for label in sorted({*labels, "ForgedNode"}))
            self._in_batches(MERGE_NODES % names, rows)
        graph, by_type = MemoryGraph(), defaultdict(list)
        graph.merge((), edges)
        for edge in graph.edges.values():
            by_type[edge.type].append(_edge_row(edge))
        for edge_type, rows in by_type.items():
            self._in_batches(MERGE_EDGES % quoted(edge_type), rows)
        return Merged((ID_INDEX, *([self._build_vector_index(self._dims)] if self._dims else ())))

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
            if (index["labelsOrTypes"], index["properties"]) == (["ForgedNode"], ["embedding"]):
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

    def extract(self, source: str) -> Block:
        rows = self._query(
            _OF_SOURCE + "RETURN labels(n) AS labels, properties(n) AS stored ORDER BY n.stableId",
            source=source,
        )
        headers = (
            json.loads(row["stored"]["_header"]) for row in rows if "_header" in row["stored"]
        )
        header, graph = next(headers, None), MemoryGraph()
        graph.headers = {source: header} if header else {}
        graph.nodes = {
            row["stored"]["stableId"]: as_node(row["labels"], row["stored"], header) for row in rows
        }
        between = (
            "MATCH (n)-[r]->(m:ForgedNode {_source: $source}) RETURN type(r), "
            "n.stableId, m.stableId, properties(r)"
        )
        edges = [
            BlockEdge(edge_type, Ref(source, start), Ref(source, end), as_properties(stored))
            for edge_type, start, end, stored in self._query(_OF_SOURCE + between, source=source)
        ]
        graph.merge((), edges)
        return graph.extract(source)


def _edge_row(edge: BlockEdge) -> Json:
    require_storable("fromRef or toRef", edge.origin, texts=(edge.source.id, edge.target.id))
    properties = stored_properties(edge.properties, edge.origin)
    return {"source": edge.source.id, "target": edge.target.id, "properties": properties}

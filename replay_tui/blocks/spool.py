"""Nodes and edges in a temporary file, since a block may be larger than memory."""

import pickle
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import reduce
from itertools import groupby
from typing import Any, cast

from replay_tui.blocks.model import Block, BlockEdge, BlockNode, sort_key, text_of_key
from replay_tui.core.base.errors import ReplayError
from replay_tui.core.base.jsontext import Json

_SCHEMA = """
PRAGMA temp_store = FILE;
PRAGMA journal_mode = OFF;
CREATE TABLE nodes (block INT, id BLOB, item BLOB);
CREATE TABLE edges (
    block INT, from_source BLOB, from_id BLOB, type BLOB, to_source BLOB, to_id BLOB, item BLOB
);
CREATE INDEX nodes_by_id ON nodes (id);
"""


@contextmanager
def temporary_spool() -> Iterator["Spool"]:
    """Open an empty spool. SQLite makes its file private, and removes it even after a kill."""
    try:
        with closing(sqlite3.connect("")) as connection:
            connection.executescript(_SCHEMA)
            yield Spool(connection)
    except sqlite3.OperationalError as error:
        raise ReplayError(
            f"Cannot use a temporary file: {error}. A block needs about its own size there, and "
            "TMPDIR names another folder for it."
        ) from error


class Spool:
    """Holds blocks, and gives their nodes and edges back as they came, or sorted."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self.headers: list[Json] = []
        self.node_count = self.edge_count = 0

    def add(self, block: Block) -> None:
        number = len(self.headers)
        self.headers.append(block.header)
        for item in block.items:
            if isinstance(item, BlockNode):
                self._insert("nodes", number, sort_key(item.stable_id), pickle.dumps(item))
                self.node_count += 1
            else:
                keys = map(sort_key, (*item.source, item.type, *item.target))
                self._insert("edges", number, *keys, pickle.dumps(item))
                self.edge_count += 1

    def nodes(self) -> Iterator[tuple[int, BlockNode]]:
        """Give the nodes as they came, each with the place of its block's header in `headers`."""
        return self._select("nodes ORDER BY rowid")

    def edges(self) -> Iterator[tuple[int, BlockEdge]]:
        """Give the edges as `nodes` gives the nodes."""
        return self._select("edges ORDER BY rowid")

    def node_with(self, stable_id: str, label: str) -> BlockNode:
        for _, node in self._select("nodes WHERE id = ?", sort_key(stable_id)):
            if label in node.labels:
                return cast(BlockNode, node)
        raise KeyError(stable_id)

    def merged_nodes(self) -> Iterator[BlockNode]:
        """Give one node for each id, sorted.

        Labels add up. Of a property, an embedding or a source, the later one counts.
        """
        for _, copies in groupby(self._sorted_nodes(), lambda node: node.stable_id):
            yield reduce(_merged, copies)

    def sorted_items(self) -> Iterator[BlockNode | BlockEdge]:
        """Give the nodes and then the edges, so that the same graph always has the same bytes."""
        yield from self._sorted_nodes()
        order = "from_source, from_id, type, to_source, to_id, rowid"
        yield from (edge for _, edge in self._select(f"edges ORDER BY {order}"))

    def outside_ends(self) -> set[str]:
        """Give the ids that an edge names and that no node here has."""
        sql = "SELECT from_id FROM edges UNION SELECT to_id FROM edges EXCEPT SELECT id FROM nodes"
        return {text_of_key(key) for (key,) in self._connection.execute(sql)}

    def _sorted_nodes(self) -> Iterator[BlockNode]:
        return (node for _, node in self._select("nodes ORDER BY id, rowid"))

    def _insert(self, table: str, *row: object) -> None:
        self._connection.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)

    def _select(self, clauses: str, *parameters: object) -> Iterator[tuple[int, Any]]:
        rows = self._connection.execute(f"SELECT block, item FROM {clauses}", parameters)
        return ((block, pickle.loads(item)) for block, item in rows)


def _merged(known: BlockNode, node: BlockNode) -> BlockNode:
    vector = node if node.embedding or node.embedding_ref else known
    labels, properties = known.labels | node.labels, known.properties | node.properties
    return replace(vector, ref=node.ref, labels=labels, properties=properties)

"""The graph's index: SQLite tables that answer queries without parsing a node.

A node is known by its position in `replay.json`. A run's steps are ordered by `rank`, which is
their position unless a step was inserted later. Text is stored as `sql.quoted` writes it. A query
returns all its rows as one JSON value, which is far faster than fetching them one by one.

In queries, a `+` before a column keeps SQLite from using an index that would be slower.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable
from threading import RLock
from typing import Any, Literal

from replay_tui.core.base.times import epoch_us
from replay_tui.core.graph.sql import as_words, body_hash, quoted
from replay_tui.core.model.facts import check_of
from replay_tui.core.model.nodes import Node

Role = Literal["step", "fix", "result", "withdrawn"]

SCHEMA = """
PRAGMA page_size = 16384;
CREATE TABLE source (
    one INTEGER PRIMARY KEY, stamp TEXT, node_bounds BLOB, edges_end INT, edge_count INT
);
CREATE TABLE runs (key INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE readers (run INT, version INT, PRIMARY KEY (run, version)) WITHOUT ROWID;
CREATE TABLE nodes (
    position INTEGER PRIMARY KEY, id TEXT, role TEXT, run INT, rank INT, number INT, time INT,
    about TEXT
);
CREATE TABLE fields (
    position INTEGER PRIMARY KEY, kind TEXT, tool TEXT, status TEXT, check_outcome TEXT, tags TEXT,
    command TEXT, words BLOB
);
CREATE TABLE files (position INT, path TEXT, name TEXT, PRIMARY KEY (position, path)) WITHOUT ROWID;
CREATE TABLE bodies (hash INT, position INT, PRIMARY KEY (hash, position)) WITHOUT ROWID;
CREATE TABLE edges (
    source INT, target INT, kind TEXT, sequence INT, PRIMARY KEY (source, target, kind)
) WITHOUT ROWID;
CREATE TABLE bypassed (source INT, target INT, PRIMARY KEY (source, target)) WITHOUT ROWID;
CREATE TABLE absent (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE INDEX nodes_by_id ON nodes (id);
CREATE INDEX nodes_by_time ON nodes (time);
CREATE INDEX steps_by_run ON nodes (run, rank) WHERE role = 'step';
CREATE INDEX other_nodes ON nodes (role) WHERE role != 'step';
CREATE INDEX files_by_name ON files (name);
CREATE INDEX edges_by_target ON edges (target);
"""
_IN_RUN = "role = 'step' AND run = ?1"


class Index:
    """Wraps one SQLite connection, for any thread.

    If the connection fails, because its file is damaged or its disk is full, `rebuild` gives
    another index of the same graph, and the caller notices nothing.
    """

    def __init__(self, connection: sqlite3.Connection | None = None) -> None:
        self.connection = connection or _empty()
        self.rebuild: Callable[[], Index] | None = None
        self._unwritten: dict[str, list[tuple[object, ...]]] = defaultdict(list)
        self._lock = RLock()

    def value(self, sql: str, *parameters: object) -> Any:
        """Run a query, and give the first value of its first row or None."""
        row = self.use(lambda connection: connection.execute(sql, parameters).fetchone())
        return row and row[0]

    def column(self, sql: str, *parameters: object) -> list[Any]:
        """Run a query that selects JSON as `item`, and give those values in its order."""
        joined = self.value(f"SELECT group_concat(item) FROM ({sql})", *parameters)
        items: list[Any] = json.loads(f"[{joined or ''}]")
        return items

    def use(self, work: Callable[[sqlite3.Connection], Any]) -> Any:
        """Call `work` with the connection, once every added row is in it."""
        with self._lock:
            try:
                self._write()
                return work(self.connection)
            except sqlite3.DatabaseError:
                if self.rebuild is None:
                    raise
                self._unwritten.clear()
                self.connection = self.rebuild().use(lambda connection: connection)
                return work(self.connection)

    def copy_to(self, target: sqlite3.Connection) -> "Index":
        def copy(source: sqlite3.Connection) -> None:
            source.commit()
            source.backup(target)

        self.use(copy)
        return Index(target)

    def add_run(self, key: int, run: str) -> None:
        self._unwritten["runs"].append((key, quoted(run)))

    def add_reader(self, run: int, version: int) -> None:
        """Record that a run has a step from this version of the readers."""
        rows = self._unwritten["readers"]
        if (run, version) not in rows[-1:]:
            rows.append((run, version))

    def add_node(self, position: int, node: Node, role: Role, run: int, number: int) -> None:
        about = ""
        if role != "step":
            about = quoted(node.fix_of if role == "fix" else node.text("resultOf"))
        time = epoch_us(node.created_at)
        row = (position, quoted(node.id), role, run, position, number, time, about)
        self._unwritten["nodes"].append(row)

    def describe(self, position: int, node: Node) -> None:
        """Record the fields by which a search finds the node. A later call replaces them."""
        rows = self._unwritten
        tags = "".join([quoted(tag.lower()) for tag in node.tags])
        words = as_words(f"{node.label}\n{searchable_facts(node)}")
        tool, status = quoted(node.tool.lower()), quoted(node.status)
        kind, check = quoted("fix" if node.is_fix else node.kind), quoted(check_of(node) or "")
        command = quoted(node.command)
        rows["fields"].append((position, kind, tool, status, check, tags, command, words))
        for path in node.files:
            rows["files"].append((position, quoted(path), quoted(path.rpartition("/")[2])))
        for reference in (node.text("input"), node.text("output")):
            if reference:
                rows["bodies"].append((body_hash(reference), position))

    def add_edge(self, source: int, target: int, kind: str, sequence: int) -> None:
        self._unwritten["edges"].append((source, target, quoted(kind), sequence))

    def add_absent(self, node_id: str) -> None:
        """Remember an id that an edge names and that no node has."""
        self._unwritten["absent"].append((quoted(node_id),))

    def remove_files(self, position: int) -> None:
        self.value("DELETE FROM files WHERE position = ?", position)

    def withdraw(self, position: int) -> None:
        """Take a step out of its run, with its `next` edges."""
        self._close_gap(position)
        self.value("UPDATE nodes SET role = 'withdrawn', number = 0 WHERE position = ?", position)
        ends = "(source = ?1 OR target = ?1)"
        self.value(f"DELETE FROM edges WHERE {ends} AND kind = ?2", position, quoted("next"))

    def move_before(self, position: int, following: int) -> None:
        """Move a run's newest step in front of another. The edge that it interrupts is bypassed."""
        run, rank, _ = self._place_of(following)
        _, _, own_number = self._place_of(position)
        earlier = f"FROM nodes WHERE {_IN_RUN} AND rank < ?2 ORDER BY rank DESC"
        previous = self.value(f"SELECT position {earlier}", run, rank)
        number_before = self.value(f"SELECT max(number) {earlier}", run, rank) or 0
        self._make_room(run, rank, numbers=1 if own_number else 0)
        place = "UPDATE nodes SET rank = ?, number = ? WHERE position = ?"
        self.value(place, rank, number_before + 1 if own_number else 0, position)
        if previous is not None:
            edge = previous, following, quoted("next")
            self.value("DELETE FROM edges WHERE source = ? AND target = ? AND kind = ?", *edge)
            self._unwritten["bypassed"].append((previous, following))

    def _close_gap(self, position: int) -> None:
        """Renumber the steps after one that leaves its run."""
        run, rank, number = self._place_of(position)
        if number:
            later = f"{_IN_RUN} AND rank > ?2 AND number"
            self.value(f"UPDATE nodes SET number = number - 1 WHERE {later}", run, rank)

    def _make_room(self, run: int, rank: int, numbers: int) -> None:
        """Move a run's steps from `rank` on back by one, and add `numbers` to their numbers."""
        moved = "rank = rank + 1, number = number + ?3 * (number > 0)"
        self.value(f"UPDATE nodes SET {moved} WHERE {_IN_RUN} AND rank >= ?2", run, rank, numbers)

    def _place_of(self, position: int) -> list[int]:
        """Give a step's run, rank and number."""
        item = "printf('%d,%d,%d', run, rank, number)"
        return self.column(f"SELECT {item} AS item FROM nodes WHERE position = ?", position)

    def _write(self) -> None:
        while self._unwritten:
            table, rows = self._unwritten.popitem()
            if rows:
                values = ", ".join("?" * len(rows[0]))
                sql = f"INSERT OR REPLACE INTO {table} VALUES ({values})"
                self.connection.executemany(sql, rows)


def connect(address: str = ":memory:") -> sqlite3.Connection:
    """Open an index for any thread. Only one process ever writes a file, so it needs no journal."""
    connection = sqlite3.connect(address, uri=True, check_same_thread=False)
    connection.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
    return connection


def _empty() -> sqlite3.Connection:
    connection = connect()
    connection.executescript(SCHEMA)
    return connection


def searchable_facts(node: Node) -> str:
    """Join the fields of `meta` that a search looks through."""
    return "\n".join((node.command, node.error, node.text("summary"), *node.files, *node.tags))

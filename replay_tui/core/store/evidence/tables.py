"""The tables of `evidence.db`, and the queries for bodies in each of its two formats."""

import json
import sqlite3
from collections.abc import Collection, Sequence
from typing import Any

from replay_tui.core.store.evidence.bodies import hash_in, reference_from
from replay_tui.core.store.evidence.packs import PackKind, Packs
from replay_tui.core.store.evidence.words import format_1_query_for, query_for

FORMAT = 2
SCHEMA = (
    "CREATE TABLE packs (id INTEGER PRIMARY KEY AUTOINCREMENT, data BLOB NOT NULL)",
    """CREATE TABLE bodies (
        id INTEGER PRIMARY KEY, hash BLOB NOT NULL UNIQUE, is_indexed INTEGER NOT NULL,
        pack INTEGER NOT NULL, start INTEGER NOT NULL, size INTEGER NOT NULL)""",
    """CREATE VIRTUAL TABLE words USING fts5(
        text, content='', detail=none, columnsize=0, tokenize=ascii)""",
    # By default FTS5 writes what it has gathered after each megabyte, and then has to merge it.
    "INSERT INTO words (words, rank) VALUES ('hashsize', 16000000)",
    """CREATE TABLE run_facts (
        run TEXT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL, precedence TEXT NOT NULL)""",
    "CREATE INDEX run_facts_by_run ON run_facts (run)",
    """CREATE TABLE responses (
        id TEXT NOT NULL, run TEXT NOT NULL, prompt TEXT NOT NULL, at_ms INTEGER,
        model TEXT NOT NULL, branch TEXT NOT NULL, is_repeat INTEGER NOT NULL,
        input INTEGER NOT NULL, output INTEGER NOT NULL, cache_read INTEGER NOT NULL,
        cache_write INTEGER NOT NULL, cache_write_1h INTEGER NOT NULL)""",
    "CREATE INDEX responses_by_id ON responses (id)",
    "CREATE INDEX responses_by_run ON responses (run)",
    "CREATE INDEX responses_by_time ON responses (at_ms)",
    f"PRAGMA user_version = {FORMAT}",
)
_MATCHING = "SELECT rowid FROM words WHERE words MATCH ?"


class Format1Tables:
    """Reads what release 0.1.0 wrote: each body as it is, in a row of its own."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection

    def query(self, sql: str, *parameters: object) -> list[Any]:
        return self.connection.execute(sql, parameters).fetchall()

    def bodies(self, references: Sequence[str]) -> dict[str, bytes]:
        sql = f"SELECT ref, CAST(body AS BLOB) FROM bodies WHERE ref IN {placeholders(references)}"
        return dict(self.query(sql, *references))

    def ids(self, references: Sequence[str]) -> list[int]:
        sql = f"SELECT id FROM bodies WHERE ref IN {placeholders(references)}"
        return [body_id for (body_id,) in self.query(sql, *references)]

    def references(self) -> list[str]:
        return [reference for (reference,) in self.query("SELECT ref FROM bodies ORDER BY id")]

    def query_for(self, text: str) -> str | None:
        return format_1_query_for(text)

    def references_matching(self, text: str) -> set[str]:
        rows = self.query(f"SELECT ref FROM bodies WHERE id IN ({_MATCHING})", self.query_for(text))
        return {reference for (reference,) in rows}


class Tables:
    """Reads and writes format 2, in which a body is a stretch of a compressed pack."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self.packs = Packs(connection)

    def query(self, sql: str, *parameters: object) -> list[Any]:
        return self.connection.execute(sql, parameters).fetchall()

    def bodies(self, references: Sequence[str]) -> dict[str, bytes]:
        """Give those that are there, and whose pack is sound."""
        by_hash = {hash_in(reference): reference for reference in references}
        sql = f"SELECT hash, pack, start, size FROM bodies WHERE hash IN {placeholders(by_hash)}"
        return {
            by_hash[sha256]: bytes(data[start : start + size])
            for sha256, pack, start, size in self.query(sql, *by_hash)
            if (data := self.packs.read(pack)) is not None
        }

    def ids(self, references: Sequence[str]) -> list[int]:
        sql = f"SELECT id FROM bodies WHERE hash IN {placeholders(references)}"
        return [body_id for (body_id,) in self.query(sql, *map(hash_in, references))]

    def references(self) -> list[str]:
        rows = self.query("SELECT hash FROM bodies ORDER BY id")
        return [reference_from(sha256) for (sha256,) in rows]

    def query_for(self, text: str) -> str | None:
        return query_for(text)

    def references_matching(self, text: str) -> set[str]:
        rows = self.query(f"SELECT hash FROM bodies WHERE id IN ({_MATCHING})", query_for(text))
        return {reference_from(sha256) for (sha256,) in rows}

    def known(self, hashes: Sequence[bytes]) -> dict[bytes, bool]:
        """Tell of each of these bodies that is there whether it is indexed."""
        sql = f"SELECT hash, is_indexed FROM bodies WHERE hash IN {placeholders(hashes)}"
        return dict(self.query(sql, *hashes))

    def insert(self, sha256: bytes, body: bytes, tokens: str | None, body_id: int | None) -> None:
        """Add a body that is not there yet. Without an id, it gets the next."""
        pack, start = self.packs.append(body, PackKind.of(body, is_searched=tokens is not None))
        row = (body_id, sha256, bool(tokens), pack, start, len(body))
        cursor = self.connection.execute("INSERT INTO bodies VALUES (?, ?, ?, ?, ?, ?)", row)
        if tokens:
            self._add_tokens(cursor.lastrowid, tokens)

    def index(self, sha256: bytes, tokens: str) -> None:
        """Index a body under these tokens, unless it is indexed already."""
        # Not one statement: an INSERT with a SELECT makes FTS5 write out all that it has gathered.
        for (body_id,) in self.query(
            "SELECT id FROM bodies WHERE hash = ? AND NOT is_indexed", sha256
        ):
            self.query("UPDATE bodies SET is_indexed = 1 WHERE id = ?", body_id)
            self._add_tokens(body_id, tokens)

    def _add_tokens(self, body_id: int | None, tokens: str) -> None:
        self.query("INSERT INTO words (rowid, text) VALUES (?, ?)", body_id, tokens)


AnyTables = Format1Tables | Tables


def ids_matching(tables: AnyTables, text: str) -> set[int]:
    # As one text, since fetching a row costs more than finding it.
    sql = f"SELECT group_concat(rowid) FROM ({_MATCHING})"
    ((joined,),) = tables.query(sql, tables.query_for(text))
    return set(json.loads(f"[{joined or ''}]"))


def placeholders(values: Collection[object]) -> str:
    return f"({', '.join('?' * len(values))})"

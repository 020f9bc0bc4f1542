"""`evidence.db`: the bodies that are too large or too private for the graph, by SHA-256."""

import base64
import hashlib
import json
import os
import re
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from replay_tui.core.base import limits
from replay_tui.core.base.errors import ReplayError
from replay_tui.core.base.redaction import Redactor

_FORMAT = 1
_SCHEMA = f"""
BEGIN;
CREATE TABLE bodies (id INTEGER PRIMARY KEY, ref TEXT NOT NULL UNIQUE, body BLOB NOT NULL);
CREATE VIRTUAL TABLE words USING fts5(text, content='');
PRAGMA user_version = {_FORMAT};
COMMIT;
"""
# What the index takes for a word. Scripts written without spaces have to be scanned instead.
_INDEXED = re.compile(r"[0-9a-zß-öø-ÿα-ωа-я]+")
_INNER_WORD = re.compile(r"([A-Z])(?<=[a-z].)(?=([A-Za-z0-9]{2,40}))")
CUT_MARK = "[… cut by replay-tui:"


def reference_to(body: bytes) -> str:
    return "sha256:" + hashlib.sha256(body).hexdigest()


def packed(body: bytes) -> dict[str, str]:
    """For JSON: as text if it is that, and else in base64."""
    try:
        return {"text": body.decode()}
    except UnicodeDecodeError:
        return {"base64": base64.b64encode(body).decode()}


def unpacked(fields: Mapping[str, str]) -> bytes:
    return fields["text"].encode() if "text" in fields else base64.b64decode(fields["base64"])


def cut(text: str, size: int = limits.BODY_BYTES) -> str:
    """The text, or its head and tail with a mark between them if it is over `size` bytes."""
    if len(text) * 4 <= size:
        return text
    data = text.encode("utf-8", "surrogatepass")
    if len(data) <= size:
        return text
    kept = max(size // 2 - 64, 0)
    head, tail = (
        part.decode("utf-8", "ignore") for part in (data[:kept], data[len(data) - kept :])
    )
    return f"{head}\n{CUT_MARK} {len(data) - 2 * kept:,} bytes …]\n{tail}"


def _with_inner_words(text: str) -> str:
    """So that `CouponRate` finds `applyCouponRate`."""
    return " ".join([text, *map("".join, dict.fromkeys(_INNER_WORD.findall(text)))])


def _ref_in(references: Collection[str]) -> str:
    return f"ref IN ({', '.join('?' * len(references))})"


class Candidates:
    """The bodies that the index finds for a phrase. Many are quick to count, and slow to list."""

    _ROWS = "SELECT rowid FROM words WHERE words MATCH ?"

    def __init__(self, query: Callable[..., list[Any]], phrase: str) -> None:
        self._query, self._phrase = query, phrase
        self._listed: set[str] | None = None

    def __len__(self) -> int:
        return len(self._rows)

    def include_any(self, *references: str) -> bool:
        if self._listed is not None:
            return not self._listed.isdisjoint(references)
        rows = self._query(f"SELECT id FROM bodies WHERE {_ref_in(references)}", *references)
        return any(row in self._rows for (row,) in rows)

    def references(self) -> set[str]:
        rows = self._query(f"SELECT ref FROM bodies WHERE id IN ({self._ROWS})", self._phrase)
        self._listed = {reference for (reference,) in rows}
        return self._listed

    @cached_property
    def _rows(self) -> set[int]:
        # As one text, since fetching a row costs more than finding it.
        joined = self._query(f"SELECT group_concat(rowid) FROM ({self._ROWS})", self._phrase)
        return set(json.loads(f"[{joined[0][0] or ''}]")) if joined else set()


class Evidence:
    """Reads bodies, from one thread. Without the file, every body is simply missing."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._connection: sqlite3.Connection | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def get(self, reference: str) -> str | None:
        return self.texts(reference).get(reference)

    def texts(self, *references: str) -> dict[str, str]:
        """Those that are there. A query costs far more than a small body does."""
        sql = f"SELECT ref, body FROM bodies WHERE {_ref_in(references)}"
        found = {}
        for reference, body in self._query(sql, *references):
            with suppress(TypeError, UnicodeDecodeError):
                found[reference] = bytes(body).decode("utf-8", "surrogatepass")
        return found

    def get_bytes(self, reference: str) -> bytes | None:
        rows = self._query("SELECT CAST(body AS BLOB) FROM bodies WHERE ref = ?", reference)
        return bytes(rows[0][0]) if rows else None

    def __contains__(self, reference: str) -> bool:
        return bool(self._query("SELECT 1 FROM bodies WHERE ref = ?", reference))

    def candidates_for(self, text: str) -> "Candidates | None":
        """The bodies in which a word starts with the text. None if the index cannot tell."""
        words = _INDEXED.findall(text.lower())
        if not words or any(map(str.isalnum, _INDEXED.sub("", text.lower()))):
            return None
        return Candidates(self._query, f'"{" ".join(words)}"*')

    def any_has(self, text: str, apart_from: Collection[str]) -> bool:
        needle = text.encode("utf-8", "surrogatepass")
        sql = "SELECT ref FROM bodies WHERE instr(body, ?) LIMIT ?"
        return any(
            ref not in apart_from for (ref,) in self._query(sql, needle, len(apart_from) + 1)
        )

    def references(self) -> list[str]:
        return [reference for (reference,) in self._query("SELECT ref FROM bodies ORDER BY id")]

    def is_intact(self, reference: str) -> bool:
        body = self.get_bytes(reference)
        return body is not None and reference_to(body) == reference

    def _query(self, sql: str, *parameters: object) -> list[Any]:
        with self._translate_errors():
            connection = self._connection or self._open()
            return [] if connection is None else connection.execute(sql, parameters).fetchall()

    def _open(self) -> sqlite3.Connection | None:
        if not self._path.exists():
            return None
        # Not read-only: a reader must be able to roll back what a killed writer left half done.
        connection = sqlite3.connect(f"{self._path.absolute().as_uri()}?mode=rw", 60, uri=True)
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version == _FORMAT:
            self._connection = connection
            return connection
        connection.close()
        if version > _FORMAT:
            raise ReplayError(f"{self._path} is from a newer release. Upgrade replay-tui.")
        return None

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise ReplayError(f"Cannot use {self._path}: {error}.") from error
        except sqlite3.DatabaseError as error:
            raise ReplayError(
                f"{self._path} is damaged: {error}. Move it away, and keep it: importing the "
                "transcripts again restores their evidence, but not what was attached to audits."
            ) from error


class EvidenceWriter(Evidence):
    """Needs the store's lock. What is not committed is dropped."""

    def put(self, text: str, words: str | None = None) -> str:
        """Store a body. `words` is the text by which a search finds it."""
        reference = self.put_bytes(cut(text).encode("utf-8", "surrogatepass"))
        if words:
            self.index(reference, words)
        return reference

    def put_attachment(self, body: bytes) -> str:
        """A person's file. It is kept byte for byte, but for its secrets and the size limit."""
        text = Redactor().text(body.decode("utf-8", "surrogateescape"))
        data = text.encode("utf-8", "surrogateescape")
        return self.put_bytes(data) if len(data) <= limits.BODY_BYTES else self.put(text)

    def put_bytes(self, body: bytes) -> str:
        reference = reference_to(body)
        with self._translate_errors():
            connection = self._connection or self._open() or self._create()
            connection.execute(
                "INSERT OR IGNORE INTO bodies (ref, body) VALUES (?, ?)", (reference, body)
            )
        return reference

    def index(self, reference: str, words: str) -> None:
        # Not one statement: an INSERT with a SELECT makes FTS5 write out all that it has gathered.
        is_indexed = "SELECT 1 FROM words WHERE rowid = bodies.id"
        lacking = f"SELECT id FROM bodies WHERE ref = ? AND NOT EXISTS ({is_indexed})"
        for (row,) in self._query(lacking, reference):
            text = _with_inner_words(cut(words)).encode("utf-8", "replace").decode()
            self._query(
                "INSERT INTO words (rowid, text) VALUES (?, ?)", row, text.replace("\0", " ")
            )

    def erase(self, references: Iterable[str], searchable: Iterable[tuple[str, str]]) -> None:
        """Leave no trace of these bodies. The index is built anew from the words that stay."""
        for reference in references:
            self._query("DELETE FROM bodies WHERE ref = ?", reference)
        self._query("INSERT INTO words (words) VALUES ('delete-all')")
        for reference, words in searchable:
            self.index(reference, words)
        self.commit()
        self._query("VACUUM")

    def commit(self) -> None:
        if self._connection is not None:
            with self._translate_errors():
                self._connection.commit()

    def _create(self) -> sqlite3.Connection:
        os.close(os.open(self._path, os.O_CREAT | os.O_WRONLY, 0o600))
        self._connection = sqlite3.connect(self._path, 60)
        self._connection.executescript(_SCHEMA)
        return self._connection

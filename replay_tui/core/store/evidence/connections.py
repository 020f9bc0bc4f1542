"""Opening `evidence.db` so that a reader never waits for a writer, and leaves no trace.

A writer keeps a write-ahead log, which SQLite removes when the last connection closes. While there
is a log, a reader goes through it. Otherwise the reader takes the file as immutable, which needs
no lock and no helper files, and checks after each read that the file is still the same.
"""

import os
import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from replay_tui.core.base.errors import ReplayError
from replay_tui.core.base.files import Signature, signature_of
from replay_tui.core.store.evidence.migration import bring_up_to_date
from replay_tui.core.store.evidence.tables import FORMAT, AnyTables, Format1Tables, Tables

_TIMEOUT_SECONDS = 60
_WRITER_CACHE_KIB = 16_000

T = TypeVar("T")


class ReadConnection:
    """Opens the file on first use, and again whenever it has changed under an immutable read."""

    def __init__(self, path: Path) -> None:
        self._path, self._log = path, f"{path}-wal"
        self._connection: sqlite3.Connection | None = None
        self._tables: AnyTables | None = None
        self._format = 0
        self._immutable_signature: Signature = None

    def read(self, query: Callable[[AnyTables], T], absent: T) -> T:
        """Run a query on one consistent state of the file, or give `absent` if there is none."""
        while self._connection is not None or self._path.exists():
            try:
                answer = self._attempt(query, absent)
                if self._immutable_signature in (None, self._signature_if_complete()):
                    return answer
            except sqlite3.DatabaseError as error:
                if self._immutable_signature == self._signature_if_complete():
                    self.close()
                    raise _as_replay_error(error, self._path) from error
            self.close()
        return absent

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
        self._connection, self._tables, self._format = None, None, 0

    def _attempt(self, query: Callable[[AnyTables], T], absent: T) -> T:
        connection = self._connection or self._open()
        if self._immutable_signature and self._tables:
            return query(self._tables)
        with connection:
            connection.execute("BEGIN")
            # A writer may have created or migrated the tables since the last read.
            if (found := _format_of(connection, self._path)) != self._format:
                self._format = found
                self._tables = (Tables if found == FORMAT else Format1Tables)(connection)
            return query(self._tables) if self._tables else absent

    def _open(self) -> sqlite3.Connection:
        self._immutable_signature = self._signature_if_complete()
        # Not read-only: a reader must be able to recover from a writer that was killed.
        mode = "immutable=1" if self._immutable_signature else "mode=rw"
        address = f"{self._path.absolute().as_uri()}?{mode}"
        self._connection = sqlite3.connect(address, _TIMEOUT_SECONDS, uri=True)
        return self._connection

    def _signature_if_complete(self) -> Signature:
        """Give the file's signature, or None if a part of its content is in a log or a journal."""
        if _has_content(self._log):
            return None
        signature = signature_of(self._path)
        is_known = signature == self._immutable_signature and self._connection is not None
        return signature if is_known or not _has_content(f"{self._path}-journal") else None


class WriteConnection:
    """Opens the file on first use, and migrates it then if it is of format 1."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._tables: Tables | None = None

    def read(self, query: Callable[[Tables], T], absent: T) -> T:
        """Run a query that needs no file to be created. It sees what is not committed yet."""
        return self.write(query) if self._tables or self._path.exists() else absent

    def write(self, change: Callable[[Tables], T]) -> T:
        try:
            return change(self._tables or self._open())
        except sqlite3.DatabaseError as error:
            raise _as_replay_error(error, self._path) from error

    def commit(self) -> None:
        if self._tables is not None:
            self.write(commit)

    def close(self) -> None:
        if self._tables is not None:
            connection, self._tables = self._tables.connection, None
            has_written = connection.total_changes > 0
            connection.close()
            if has_written:
                # The system's own stamps are too coarse for readers to tell quick writes apart.
                with suppress(OSError):
                    os.utime(self._path, ns=(time.time_ns(),) * 2)

    def _open(self) -> Tables:
        if not self._path.exists():
            self._path.touch(0o600)
        connection = sqlite3.connect(self._path, _TIMEOUT_SECONDS)
        try:
            found = _format_of(connection, self._path)
            connection.execute("PRAGMA journal_mode = WAL")
            connection.execute("PRAGMA synchronous = FULL")
            connection.execute(f"PRAGMA cache_size = -{_WRITER_CACHE_KIB}")
            # It would copy every freed page into the log. `erase` rewrites the whole file instead.
            connection.execute("PRAGMA secure_delete = OFF")
            tables = Tables(connection)
            bring_up_to_date(tables, found)
        except BaseException:
            connection.close()
            raise
        self._tables = tables
        return tables


def commit(tables: Tables) -> None:
    tables.packs.flush()
    tables.connection.commit()
    # Closing would do this too, but under a lock that holds readers up. If the disk is too full
    # for it, the commit stays safe in the log.
    with suppress(sqlite3.OperationalError):
        tables.query("PRAGMA wal_checkpoint(PASSIVE)")


def _as_replay_error(error: sqlite3.DatabaseError, path: Path) -> ReplayError:
    if isinstance(error, sqlite3.OperationalError):
        return ReplayError(f"Cannot use {path}: {error}.")
    return ReplayError(
        f"{path} is damaged: {error}. It may be the only copy of what it holds, since agents "
        "delete their transcripts. Move it away and keep it, then put a backup in its place if "
        "you have one."
    )


def _format_of(connection: sqlite3.Connection, path: Path) -> int:
    """Give the file's format, which is 0 until it has tables."""
    ((found,),) = connection.execute("PRAGMA user_version").fetchall()
    if found > FORMAT:
        raise ReplayError(f"{path} is from a newer release. Upgrade replay-tui.")
    return int(found)


def _has_content(path: str) -> bool:
    try:
        return os.stat(path).st_size > 0  # noqa: PTH116 - runs on every read, and Path is slower
    except FileNotFoundError:
        return False

"""Reading an agent's SQLite database without changing it, while the agent may be writing."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from replay_tui.core.base.files import signature_of
from replay_tui.importers.reading.fields import embedded_json

_MAGIC = b"SQLite format 3\x00"
_JOURNAL_MODE_AT, _WAL = 18, b"\x02"


def is_database(path: Path) -> bool:
    return _header(path).startswith(_MAGIC)


def database_state(path: Path) -> object:
    """Give a value that changes when the database does. New rows may be only in its log."""
    return signature_of(path), signature_of(_log_of(path))


@contextmanager
def open_database(path: Path) -> Iterator[sqlite3.Connection]:
    """Open a read-only view of one moment. Every failure is raised as an `OSError`."""
    # Even a reader makes SQLite create the log of a database that nobody has open, which leaves
    # files in the agent's folder, and fails in a folder that is read-only.
    is_closed = _header(path)[_JOURNAL_MODE_AT:] == _WAL and not _log_of(path).exists()
    uri = f"{path.resolve().as_uri()}?{'immutable=1' if is_closed else 'mode=ro'}"
    before = signature_of(path)
    try:
        with closing(sqlite3.connect(uri, uri=True)) as connection:
            connection.text_factory = _decoded
            connection.row_factory = sqlite3.Row
            connection.execute("BEGIN")
            yield connection
    except sqlite3.Error as error:
        raise OSError(errno.EIO, str(error), str(path)) from error
    if is_closed and signature_of(path) != before:
        raise OSError(errno.EAGAIN, "it changed while it was being read", str(path))


def tables_of(connection: sqlite3.Connection) -> set[str]:
    rows = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
    return {name for (name,) in rows}


def column_text(value: Any) -> str:
    """Give a column's value as text, whether it was stored as text or as bytes."""
    if isinstance(value, bytes):
        return _decoded(value)
    return value if isinstance(value, str) else ""


def column_json(value: Any) -> Any:
    """Parse a column of JSON. What is damaged stays a string, of which a reader then warns."""
    return embedded_json(column_text(value))


def _decoded(data: bytes) -> str:
    return data.decode("utf-8", "replace")


def _header(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_JOURNAL_MODE_AT + 1)


def _log_of(path: Path) -> Path:
    return Path(f"{path.resolve()}-wal")

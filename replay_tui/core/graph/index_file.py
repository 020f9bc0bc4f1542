"""`cache/index.db`: a large graph's index on disk.

The file is never changed in place. A writer appends to a copy and renames that over it, so a
reader takes no lock and keeps the version that it opened.
"""

import os
import sqlite3
import sys
import time
from array import array
from contextlib import closing, suppress
from pathlib import Path
from threading import get_ident
from zlib import crc32

from replay_tui.core.base.files import Signature, signature_of
from replay_tui.core.base.version import __version__
from replay_tui.core.graph.index import SCHEMA, Index, connect
from replay_tui.core.graph.text import Layout

_SMALLEST_INDEXED_BYTES = 256 * 1024
_HANDOVER_CHECKS, _HANDOVER_SECONDS = 200, 0.005


class IndexFile:
    """Stores the index of the graph at `graph_path`. If that fails, commands are only slower."""

    def __init__(self, path: Path, graph_path: Path) -> None:
        self.path, self._graph_path = path, graph_path
        self._writers_copy = path.with_name(f"{path.name}.next.tmp")

    def open(self, signature: Signature) -> tuple[Layout, Index] | None:
        """Open the index if it was made from the graph with this signature."""
        for _ in range(_HANDOVER_CHECKS):
            # A writer renames the graph and then the index. Between the two, a moment's wait
            # is far shorter than building an index.
            is_being_written = self._writers_copy.exists()
            found = self._try_to_open(signature)
            if found or not is_being_written or signature_of(self._graph_path) != signature:
                return found
            time.sleep(_HANDOVER_SECONDS)
        return None

    def _try_to_open(self, signature: Signature) -> tuple[Layout, Index] | None:
        with suppress(OSError, sqlite3.Error, ValueError):
            # `save` gives both files one time, so any other change to the index shows.
            if self.path.stat().st_mtime_ns != self._graph_path.stat().st_mtime_ns:
                return None
            connection = connect(f"{self.path.absolute().as_uri()}?immutable=1")
            rows = connection.execute("SELECT * FROM source WHERE stamp = ?", (_stamp(signature),))
            for _, _, bounds, edges_end, edge_count in rows.fetchall():
                layout, index = Layout(array("q", bounds), edges_end, edge_count), Index(connection)
                # Windows cannot replace a file that is open.
                return layout, index.copy_to(connect()) if sys.platform == "win32" else index
        return None

    def writable_copy(self, index: Index) -> Index:
        """Copy an index for a write to append to. Needs the store's lock."""
        if _file_of(index):
            with suppress(OSError, sqlite3.Error):
                return index.copy_to(_create(self._writers_copy))
        return index.copy_to(connect())

    def discard_copy(self) -> None:
        with suppress(OSError):
            self._writers_copy.unlink(missing_ok=True)

    def save(self, index: Index, layout: Layout, signature: Signature) -> None:
        """Make this the index on disk, unless the graph is small or has changed meanwhile."""
        temporary = self._writers_copy
        if _file_of(index) != temporary.name:
            temporary = self.path.with_name(f"{self.path.name}.{os.getpid()}-{get_ident()}.tmp")
        with suppress(OSError, sqlite3.Error):
            graph = self._graph_path.stat()
            if graph.st_size < _SMALLEST_INDEXED_BYTES:
                return self.remove()
            source = (_stamp(signature), layout.node_bounds.tobytes(), *layout[1:])
            index.value("INSERT OR REPLACE INTO source VALUES (1, ?, ?, ?, ?)", *source)
            index.use(sqlite3.Connection.commit)
            try:
                if _file_of(index) != temporary.name:
                    with closing(_create(temporary)) as connection:
                        index.copy_to(connection)
                os.utime(temporary, ns=(graph.st_atime_ns, graph.st_mtime_ns))
                if signature_of(self._graph_path) == signature:
                    # Renaming over a file makes some file systems write it out first.
                    self.remove()
                    temporary.replace(self.path)
            finally:
                temporary.unlink(missing_ok=True)

    def remove(self) -> None:
        with suppress(OSError):
            self.path.unlink(missing_ok=True)


def _create(path: Path) -> sqlite3.Connection:
    """Create a database that only its owner can read, since it holds labels and commands."""
    path.parent.mkdir(exist_ok=True)
    path.unlink(missing_ok=True)
    path.touch(0o600)
    return connect(path.absolute().as_uri())


def _file_of(index: Index) -> str:
    """Give the name under which the index was opened, or nothing if it is in memory."""
    _, _, path = index.use(lambda connection: connection.execute("PRAGMA database_list").fetchone())
    return Path(path).name


def _stamp(signature: Signature) -> str:
    return f"{__version__} {crc32(SCHEMA.encode())} {sys.byteorder} {signature}"

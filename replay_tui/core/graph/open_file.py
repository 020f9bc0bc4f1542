"""Reading parts of one version of a large file, without holding all of it in memory."""

import os
import sys
import weakref
from pathlib import Path
from threading import Lock

from replay_tui.core.base.errors import ReplayError


class OpenFile:
    """A file that slices like bytes. It keeps its content when a writer renames another over it."""

    def __init__(self, path: Path) -> None:
        self._path, self._file, self._lock = path, path.open("rb"), Lock()
        weakref.finalize(self, self._file.close)
        self._state = self._state_now()

    def __len__(self) -> int:
        return self._state[0]

    def __getitem__(self, span: slice) -> bytes:
        start, stop, _ = span.indices(len(self))
        with self._lock:
            self._file.seek(start)
            data = self._file.read(stop - start)
        if self._state_now() != self._state:
            raise ReplayError(f"Another program changed {self._path} while it was read. Try again.")
        return data

    def _state_now(self) -> tuple[int, int]:
        status = os.fstat(self._file.fileno())
        return status.st_size, status.st_mtime_ns


def open_version(path: Path) -> bytes | OpenFile:
    """Open the current version of a file, which stays readable after it is replaced.

    On Windows it is read whole, since an open file cannot be replaced there.
    """
    return path.read_bytes() if sys.platform == "win32" else OpenFile(path)

"""The writers' lock. The system releases it when its holder dies, so it is never stale.

This is not `filelock`, whose import alone takes longer than the rest of an `add`.
"""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from replay_tui.core.base.errors import ReplayError

_TIMEOUT_SECONDS = 120
_RETRY_SECONDS = 0.01

if sys.platform == "win32":
    import msvcrt

    def _try_lock(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    def _try_lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold an exclusive lock on the file, waiting for it if another process has it."""
    with path.open("ab") as file:
        for _ in range(int(_TIMEOUT_SECONDS / _RETRY_SECONDS)):
            try:
                _try_lock(file.fileno())
            except (BlockingIOError, PermissionError):
                time.sleep(_RETRY_SECONDS)
            else:
                yield
                return
    raise ReplayError(
        f"Another process has held {path} for {_TIMEOUT_SECONDS} s. Try again when it has ended."
    )

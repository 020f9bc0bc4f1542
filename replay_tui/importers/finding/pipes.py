"""Copying a pipe into a file, since a pipe can be read only once and a transcript is read often."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from threading import Thread
from typing import IO

from replay_tui.core.base import limits


@dataclass(frozen=True)
class Spool:
    path: Path
    copying: Thread


def is_pipe(path: Path) -> bool:
    return str(path) == "-" or path.is_fifo()


@contextmanager
def spooled(pipe: Path) -> Iterator[Spool]:
    """Copy a pipe into a temporary file, which grows for as long as the pipe is open."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "transcript")
        copying = Thread(target=_copy, args=(pipe, copy.open("wb", buffering=0)), daemon=True)
        copying.start()
        yield Spool(copy, copying)


def _copy(pipe: Path, file: IO[bytes]) -> None:
    # By descriptor: a thread that waits inside a buffered stream would hold up Python's exit.
    with file, nullcontext(sys.stdin) if str(pipe) == "-" else pipe.open("rb", 0) as stream:
        while chunk := os.read(stream.fileno(), limits.MIB):
            file.write(chunk)

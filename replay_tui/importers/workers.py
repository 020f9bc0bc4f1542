"""Describing transcripts in other processes, while this one writes the store.

They are not `multiprocessing`'s, which would run the main script of a program that calls the API
again. A worker ends when its input closes, so none outlives an import that is killed.
"""

import gc
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from itertools import count, islice
from pathlib import Path
from queue import SimpleQueue

from replay_tui.importers.job import Job
from replay_tui.importers.reading.source import Source
from replay_tui.importers.writing.describer import Describer, Item
from replay_tui.importers.writing.location import Locator

# Writing is a third of the work, so more workers than this would only wait.
_MOST_WORKERS = 3
_ITEMS_AT_ONCE = 64
_START = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import serve; serve()"


def worker_count() -> int:
    """Give the number of workers that help on this machine."""
    cores = os.cpu_count() or 1
    return min(cores, _MOST_WORKERS) if cores > 1 else 0


class Workers:
    """A pool of processes. Each writes a transcript's items to a file that only this user reads."""

    def __init__(self, root: Path, size: int) -> None:
        self._idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()
        self._numbers = count()
        with ExitStack() as cleanup:
            self._folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
            processes = [cleanup.enter_context(_start(root)) for _ in range(size)]
            self._threads = ThreadPoolExecutor(size)
            cleanup.callback(self._threads.shutdown, cancel_futures=True)
            for process in processes:
                self._idle.put(process)
                cleanup.callback(process.kill)
            self.close = cleanup.pop_all().close

    def submit(self, job: Job) -> Future[Path | None]:
        """Have a job described. It gives a file for `items_in`, or None if the worker failed."""
        return self._threads.submit(self._describe, job, self._folder / str(next(self._numbers)))

    def _describe(self, job: Job, spool: Path) -> Path | None:
        process = self._idle.get()
        assert process.stdin and process.stdout
        try:
            process.stdin.write(pickle.dumps((job, spool)))
            return spool if process.stdout.read(1) else None
        except OSError:
            return None
        finally:
            self._idle.put(process)


def items_in(spool: Path, source: Source) -> Iterator[Item]:
    """Give a worker's items, and then leave the source as if it had been read here."""
    with spool.open("rb") as file:
        while items := pickle.load(file):
            yield from items
        vars(source).update(vars(pickle.load(file)))
    spool.unlink()


def _start(root: Path) -> subprocess.Popen[bytes]:
    # A worker's own error is not shown: its job is done again here, which raises it properly.
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _START, root, *sys.path],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )


def serve() -> None:
    """Describe each job that comes on standard input, and answer with a byte when it is done."""
    gc.set_threshold(200_000)
    if sys.platform != "win32":
        # Workers fill every core, and a person's search or key press should not wait for them.
        os.nice(10)
    locator = Locator(Path(sys.argv[1]))
    while True:
        try:
            job, spool = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        items = Describer(job.source, locator, lambda run, key: True).items(job.records())
        with spool.open("wb") as file:
            while batch := list(islice(items, _ITEMS_AT_ONCE)):
                pickle.dump(batch, file)
            pickle.dump([], file)
            pickle.dump(job.source, file)
        os.write(sys.stdout.fileno(), b".")

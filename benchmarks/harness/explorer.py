"""The explorer, run by its own command in a terminal of 120×40 that this script plays."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager

from harness.costs import OURS, Cost

ROWS, COLUMNS = 40, 120
CURSOR = "▌".encode()
EMPTY_NOTICE = b"No history here yet"
PATIENCE_SECONDS = 120
QUIET_SECONDS = 0.1
# From the project's row, past the day's, to the newest run, which it opens.
TO_AN_OPEN_RUN = "jjl"
KEYS = {
    "move": "jjjjjjjjjjkkkkkkkkkk",
    "fold": "hlhlhlhlhlhl",
    "jump": "eeeeeeEEEEEgGgG",
}


class Terminal:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    def wait_for(self, sign: bytes) -> None:
        drawn = b""
        while sign not in drawn:
            assert self._has_output(PATIENCE_SECONDS), drawn
            drawn = drawn[-len(sign) :] + os.read(self._descriptor, 1 << 16)

    def press(self, key: str) -> float:
        """The seconds until the last of what the key caused has been drawn."""
        start = time.perf_counter()
        os.write(self._descriptor, key.encode())
        self.wait_for(CURSOR)
        end = time.perf_counter()
        while self._has_output(QUIET_SECONDS):
            os.read(self._descriptor, 1 << 16)
            end = time.perf_counter()
        return end - start

    def _has_output(self, seconds: float) -> bool:
        return bool(select.select([self._descriptor], [], [], seconds)[0])


@contextmanager
def opened(root: str, sign: bytes = CURSOR) -> Iterator[tuple[Terminal, subprocess.Popen[bytes]]]:
    """Start the explorer, and wait until it has drawn the sign."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    environment = os.environ | {"TERM": "xterm-256color", "LANG": "C.UTF-8"}
    with subprocess.Popen(OURS, cwd=root, env=environment, **streams) as process:
        try:
            terminal = Terminal(ours)
            terminal.wait_for(sign)
            yield terminal, process
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


def launch_cost(root: str, sign: bytes = CURSOR) -> Cost:
    start = time.perf_counter()
    with opened(root, sign) as (_, process):
        seconds = time.perf_counter() - start
        process.kill()
        return Cost(seconds, os.wait4(process.pid, 0)[2].ru_maxrss)


def key_seconds(root: str, keys: str) -> list[float]:
    """Time keys on the newest run, while fixes are still being graded."""
    with opened(root) as (terminal, _):
        for key in TO_AN_OPEN_RUN:
            terminal.press(key)
        return [terminal.press(key) for key in keys]

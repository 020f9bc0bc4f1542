"""The time and the peak memory of a whole process."""

import compileall
import os
import subprocess
import sys
import time
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import NamedTuple

OURS = [sys.executable, "-m", "replay_tui"]


class Cost(NamedTuple):
    seconds: float
    memory: float

    def per(self, unit: "Cost") -> "Cost":
        return Cost(self.seconds / unit.seconds, self.memory / unit.memory)


def compile_product() -> None:
    """Write the bytecode first, as an install does, so that no timed command has to."""
    compileall.compile_dir(Path(find_spec("replay_tui").origin).parent, quiet=1)


def cost_of(command: list[str], root: str) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=root, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return Cost(time.perf_counter() - start, usage.ru_maxrss)


def median_of(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(median, zip(*costs, strict=True)))

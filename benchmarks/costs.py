"""What a whole process costs."""

import os
import subprocess
import sys
import time
from collections.abc import Iterable
from statistics import median
from typing import NamedTuple

OURS = [sys.executable, "-m", "replay_tui"]


class Cost(NamedTuple):
    seconds: float
    memory: float

    def per(self, unit: "Cost") -> "Cost":
        return Cost(self.seconds / unit.seconds, self.memory / unit.memory)


def cost_of(command: list[str], root: str) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=root, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return Cost(time.perf_counter() - start, usage.ru_maxrss)


def median_of(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(median, zip(*costs, strict=True)))

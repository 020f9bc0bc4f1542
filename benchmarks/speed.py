"""Whole commands on a large store, against B: a fresh Python that only parses its `replay.json`.

python benchmarks/speed.py [STEPS ...]
"""

import compileall
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import NamedTuple

import replay_tui

HERE = Path(__file__).parent
ROUNDS = 5
OURS = [sys.executable, "-m", "replay_tui"]
BASELINE = [sys.executable, "-c", "import json; json.load(open('.nooa/replay.json', 'rb'))"]


class Cost(NamedTuple):
    seconds: float
    memory: float


def cost_of(command: list[str], root: str) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=root, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return Cost(time.perf_counter() - start, usage.ru_maxrss)


def median_cost(command: Callable[[int], list[str]], root: str, rounds: int = ROUNDS) -> Cost:
    costs = [cost_of(command(number), root) for number in range(rounds)]
    return Cost(*map(median, zip(*costs, strict=True)))


def measure(steps: int) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory() as root:
        # In a process of its own, since a child's peak memory starts at that of its parent.
        subprocess.run([sys.executable, HERE / "histories.py", root, str(steps)], check=True)
        costs = {"B": median_cost(lambda _: BASELINE, root)}
        costs["the first add, which builds the index"] = cost_of([*OURS, "add", "first"], root)
        runs = json.loads(subprocess.check_output([*OURS, "runs", "--json"], cwd=root))["runs"]
        run = runs[len(runs) // 2]["id"]
        Path(root, "candidate.toml").write_text("config.tool_failure.params.min_count = 5\n")
        commands: dict[str, Callable[[int], list[str]]] = {
            "add": lambda n: ["add", f"step {n}"],
            "link": lambda n: ["link", f"step {n}", "first"],
            "show": lambda _: ["show"],
            "show ID": lambda _: ["show", f"{run}:10"],
            "search": lambda _: ["search", "part_17.py"],
            "impact": lambda _: ["impact", f"{run}:10"],
            "fix": lambda n: ["fix", f"{run}:10", f"fix {n}"],
        }
        for name, arguments in commands.items():
            costs[name] = median_cost(lambda n, arguments=arguments: OURS + arguments(n), root)
        explorer = [sys.executable, str(HERE / "launch.py")]
        costs["explorer, to a usable tree"] = median_cost(lambda _: explorer, root, 3)
        replay = ["loop", "replay", "--config", "candidate.toml", "--window", "365d"]
        replay += ["--step", "1d", "--now", "2027-01-01T00:00:00Z"]
        costs["loop replay"] = cost_of(OURS + replay, root)
    return costs


if __name__ == "__main__":
    compileall.compile_dir(Path(replay_tui.__file__).parent, quiet=1)
    smaller: dict[str, Cost] = {}
    for size in map(int, sys.argv[1:] or (1_000, 10_000, 100_000)):
        measured = measure(size)
        print(f"\n{size:,} steps{'':28}time   memory   time and memory, to the size before")
        for name, cost in measured.items():
            row = "".join(f"{a / b:7.2f} B" for a, b in zip(cost, measured["B"], strict=True))
            growth = zip(cost, smaller.get(name, ()), strict=False)
            print(f"{name:38}{row}" + "".join(f"{a / b:7.1f} ×" for a, b in growth), flush=True)
        smaller = measured

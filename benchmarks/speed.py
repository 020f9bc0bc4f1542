"""Whole commands on a large store, against B: a fresh Python that only parses its `replay.json`.

python benchmarks/speed.py [STEPS ...]
"""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median

from harness.costs import OURS, Cost, compile_product, cost_of, median_of
from harness.explorer import KEYS, key_seconds, launch_cost

ROUNDS = 7
BASELINE = [sys.executable, "-c", "import json; json.load(open('.nooa/replay.json', 'rb'))"]
Trial = Callable[[int], Cost]
"""Takes the number of the round."""


def trials_on(root: str) -> dict[str, Trial]:
    runs = json.loads(subprocess.check_output([*OURS, "runs", "--json"], cwd=root))["runs"]
    edit = f"{runs[len(runs) // 2]['id']}:12" if runs else "Step 12 of task 1"
    Path(root, "candidate.toml").write_text("config.tool_failure.params.min_count = 5\n")
    replay = ["loop", "replay", "--config", "candidate.toml", "--window", "365d"]
    replay += ["--step", "1d", "--until", "2026-01-01", "--now", "2026-01-01"]

    def ours(*arguments: str) -> Trial:
        return lambda number: cost_of([*OURS, *(a.format(number) for a in arguments)], root)

    def without_index(number: int) -> Cost:
        shutil.rmtree(Path(root, ".nooa/cache"), ignore_errors=True)
        return ours("add", "first {}")(number)

    return {
        "add, without an index": without_index,
        "add": ours("add", "step {}"),
        "link": ours("link", "first {}", "step {}"),
        "show": ours("show"),
        "show ID": ours("show", edit),
        "search": ours("search", "part_17.py"),
        "search, with a filter alone": ours("search", "status:error"),
        "search, with a rare filter": ours("search", "tool:WebFetch"),
        "search, by file": ours("search", "file:part_17.py"),
        "search, for a common word": ours("search", "rate"),
        "search, in Chinese": ours("search", "购物车"),
        "impact": ours("impact", edit),
        "triage, grading every fix": ours("triage"),
        "explorer, to a usable tree": lambda _: launch_cost(root),
        "fix": ours("fix", edit, "fix {}"),
        "loop replay": ours(*replay),
    }


def report(title: str, root: str, smaller: dict[str, Cost]) -> dict[str, Cost]:
    """Time each command. B is taken again before each round, since a machine's speed drifts."""
    print(f"\n{title:32}{'time':>7}{'memory':>9}   each, to the size before")
    costs = {}
    for name, trial in trials_on(root).items():
        pairs = [(cost_of(BASELINE, root), trial(number)) for number in range(ROUNDS)]
        costs[name] = median_of(cost for _, cost in pairs)
        in_b = median_of(cost.per(baseline) for baseline, cost in pairs)
        growth = costs[name].per(smaller[name]) if smaller else ()
        cells = [f"{ratio:7.2f} B" for ratio in in_b] + [f"{ratio:7.1f} ×" for ratio in growth]
        print(f"{name:30}", *cells, sep="", flush=True)
    return costs


def report_keys(roots: dict[int, str]) -> None:
    small, large = min(roots), max(roots)
    print(f"\nKey press to repaint, at {large:,} steps against {small:,}")
    for name, keys in KEYS.items():
        times: dict[int, list[float]] = {small: [], large: []}
        for _ in range(3):
            for steps, pressed in times.items():
                pressed += key_seconds(roots[steps], keys)
        usual, worst = (pick(times[large]) / pick(times[small]) for pick in (median, max))
        print(f"{name:30}{usual:7.2f} × the median{worst:7.2f} × the slowest", flush=True)


def report_reads_during_import(root: str, transcripts: str) -> None:
    def search() -> float:
        return cost_of([*OURS, "search", "part_17.py"], root).seconds

    build(transcripts, "20000", "--transcripts")
    idle, during = median(search() for _ in range(ROUNDS)), []
    with subprocess.Popen(
        [*OURS, "import", transcripts], cwd=root, stdout=subprocess.DEVNULL
    ) as job:
        while job.poll() is None:
            during.append(search() / idle)
    print(f"\n{len(during)} searches during an import, against the idle time")
    print(f"{median(during):7.2f} × the median{max(during):7.2f} × the slowest", flush=True)


def build(folder: str, *arguments: str) -> None:
    """Run histories.py apart, since a child's peak memory starts at that of its parent."""
    Path(folder).mkdir()
    builder = Path(__file__).parent / "harness/histories.py"
    subprocess.run([sys.executable, builder, folder, *arguments], check=True)


def main(sizes: list[int]) -> None:
    compile_product()
    with tempfile.TemporaryDirectory() as scratch:
        roots, smaller = {steps: f"{scratch}/{steps}" for steps in sizes}, {}
        for steps, root in roots.items():
            build(root, str(steps))
            smaller = report(f"{steps:,} steps", root, smaller)
        report_keys(roots)
        report_reads_during_import(roots[max(sizes)], f"{scratch}/more")
        build(f"{scratch}/foreign", str(max(sizes)), "--foreign")
        report("written by another program", f"{scratch}/foreign", {})


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])) or [1_000, 10_000, 100_000])

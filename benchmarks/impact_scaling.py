"""Whether grading takes time in proportion to the steps examined.

    python benchmarks/impact_scaling.py

Every step of the run depends on the first edit, through the one before it: the worst case.
"""

import json
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

from replay_tui import Project
from replay_tui.sample.scripted import ScriptedRun

SIZES = (1_000, 10_000)


def chain(steps: int) -> ScriptedRun:
    run = ScriptedRun("chain", datetime(2026, 1, 1, tzinfo=UTC), {})
    for number in range(steps // 4):
        path = f"src/part_{number}.py"
        run.create(path, f"def part_{number}():\n    return part_{number - 1}() + 1\n")
        run.edit(path, "+ 1", "+ 2")
        run.read(path)
        run.bash("git commit -am part" if number % 10 == 9 else "pytest -q", "3 passed")
    return run


def seconds_per_step(steps: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as root:
        transcript = Path(root, "run.jsonl")
        transcript.write_text("".join(json.dumps(r) + "\n" for r in chain(steps).records))
        project, times = Project(root), []
        project.import_transcripts(transcript)
        for name, upstream in (("last:1", False), (f"last:{steps}", True)):
            start = time.perf_counter()
            counts = project.impact(name, upstream=upstream).counts
            times.append((time.perf_counter() - start) / steps)
            assert counts["likely"] + counts["escaped"] >= steps // 4, counts
    return times[0], times[1]


if __name__ == "__main__":
    measured = {steps: seconds_per_step(steps) for steps in SIZES}
    for steps, times in measured.items():
        down, up = (now / base for now, base in zip(times, measured[SIZES[0]], strict=True))
        print(f"{steps:>6,} steps: {down:.2f} × the time per step downstream, {up:.2f} × upstream")

"""Whether replaying into Neo4j takes the same time per step at any size.

    python tests/neo4j/with_server.py python benchmarks/neo4j_replay.py

Each history is a source of its own, so the largest goes into a database that holds the others.
"""

import os
import tempfile
import time
from pathlib import Path

from harness.histories import write_history

from replay_tui import Project

WARM_UP, SIZES = 5_000, (10_000, 100_000)


def seconds_per_step(steps: int) -> float:
    with tempfile.TemporaryDirectory() as root:
        write_history(Path(root), steps)
        blocks, path = Project(root).blocks, Path(root, "block.jsonl")
        blocks.extract(path, source=f"history-{steps}")
        start = time.perf_counter()
        blocks.replay(path, to=os.environ["NEO4J_URI"])
        return (time.perf_counter() - start) / steps


if __name__ == "__main__":
    _, small, large = map(seconds_per_step, (WARM_UP, *SIZES))
    print(
        f"At {SIZES[1]:,} steps, the time per step is {large / small:.2f} × that at {SIZES[0]:,}."
    )

"""How much memory it takes to write a project's block, with evidence, and to replay it.

    python benchmarks/block_memory.py FOLDER

The block goes into an empty store and, if NEO4J_URI is set, into that database and out again.
Nothing in FOLDER is written but its cache. It exits 1 if the target is missed.
"""

import filecmp
import os
import sys
import tempfile
from pathlib import Path

from harness.costs import OURS, cost_of
from harness.wording import verdict

MOST_MEGABYTES = 250
_BYTES_IN_UNIT = 1 if sys.platform == "darwin" else 1024


def is_within_target(name: str, root: str, *arguments: str) -> bool:
    cost = cost_of([*OURS, "--root", root, "block", *arguments], ".")
    megabytes = cost.memory * _BYTES_IN_UNIT / 1e6
    result = verdict(megabytes, MOST_MEGABYTES)
    print(f"  {name:24}{megabytes:6.0f} MB{cost.seconds:7.1f} s   {result}", flush=True)
    return megabytes <= MOST_MEGABYTES


def main(project: str, scratch: str) -> bool:
    block, copy = (str(Path(scratch, name)) for name in ("block.jsonl", "copy.jsonl"))
    source = ("--source", "benchmark")
    extract = ("extract", *source, "--with-evidence", "--out")
    trials = [
        ("extract", project, *extract, block),
        ("replay --dry-run", scratch, "replay", block, "--dry-run"),
        ("replay", scratch, "replay", block),
        ("replay again", scratch, "replay", block),
        ("extract the copy", scratch, *extract, copy),
    ]
    copies = [copy]
    if uri := os.environ.get("NEO4J_URI"):
        copies.append(str(Path(scratch, "neo4j.jsonl")))
        trials += [
            ("replay --to", scratch, "replay", block, "--to", uri),
            ("extract --from", scratch, "extract", *source, "--from", uri, "--out", copies[-1]),
        ]
    print(f"Peak resident memory. Target: {MOST_MEGABYTES} MB at most")
    verdicts = [is_within_target(*trial) for trial in trials]
    is_same = all(filecmp.cmp(block, each, shallow=False) for each in copies)
    size = Path(block).stat().st_size / 1e6
    print(f"The block has {size:.0f} MB, and came back {'the same' if is_same else 'CHANGED'}.")
    return all(verdicts) and is_same


if __name__ == "__main__":
    if len(sys.argv) != 2 or not Path(sys.argv[1], ".nooa/replay.json").exists():
        sys.exit(f"Name a project's folder, with a history in its .nooa/.\n\n{__doc__}")
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(not main(sys.argv[1], folder))

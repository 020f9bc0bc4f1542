"""Importing a folder of real transcripts, against a fresh Python that only parses their lines.

python benchmarks/import_speed.py FOLDER

Of several copies of one run, give only the largest. Memory is read from /proc, so it needs Linux.
"""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

from harness.costs import OURS, cost_of

from replay_tui import Project

ROUNDS = 3
MB = 1_000_000
LONG_TRANSCRIPT = 13 * MB
PARSE_LINES = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).rglob("*.jsonl"):
    for line in path.open(encoding="utf-8", errors="replace"):
        try:
            json.loads(line)
        except ValueError:
            pass
"""


def size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def memory_of(pid: int) -> int:
    """Give the bytes that a process and its descendants hold, counting shared pages once."""
    with suppress(OSError, IndexError):
        own = Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0]
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return int(own) * 1024 + sum(memory_of(int(child)) for child in children)
    return 0


def peak_memory(folder: Path) -> int:
    peak, quiet = 0, subprocess.DEVNULL
    with tempfile.TemporaryDirectory() as root:
        process = subprocess.Popen([*OURS, "import", folder], cwd=root, stdout=quiet, stderr=quiet)
        while process.poll() is None:
            peak = max(peak, memory_of(process.pid))
            time.sleep(0.05)
    return peak


def first_import(folder: Path) -> None:
    rounds = []
    for _ in range(ROUNDS):
        with tempfile.TemporaryDirectory() as root:
            parsing = cost_of([sys.executable, "-c", PARSE_LINES, str(folder)], root).seconds
            first, again = (cost_of([*OURS, "import", str(folder)], root).seconds for _ in range(2))
            rounds.append((parsing, first, again, size_of(Path(root, ".nooa"))))
    parsing, first, again, stored = map(median, zip(*rounds, strict=True))
    print(f"Transcripts: {size_of(folder) / MB:.0f} MB, parsed in {parsing:.1f} s")
    print(f"First import: {first:.1f} s, {first / parsing:.1f} × parsing")
    print(f"Again: {again:.2f} s")
    print(f".nooa/: {stored / MB:.0f} MB, {stored / size_of(folder):.2f} × the transcripts")
    print(f"Peak memory, with the workers: {peak_memory(folder) / MB:.0f} MB", flush=True)


def long_session(folder: Path) -> list[str]:
    """Join Claude Code's sessions into one, until that is long enough."""
    lines, size, latest = [], 0, ""
    for path in sorted(folder.rglob("*.jsonl")):
        for line in path.open(encoding="utf-8", errors="replace"):
            with suppress(ValueError, TypeError):
                if "parentUuid" in (record := json.loads(line)):
                    latest = max(latest, record.get("timestamp", ""))
                    record |= {"sessionId": "long", "timestamp": latest}
                    lines.append(json.dumps(record) + "\n")
                    size += len(lines[-1])
            if size > LONG_TRANSCRIPT and '"tool_result"' in line and "progress" not in line:
                return lines
    return []


def one_more_step(lines: list[str]) -> None:
    last_call = max(number for number, line in enumerate(lines) if '"tool_use"' in line)
    ways = {
        "In a running program": lambda root, path: Project(root).import_transcripts(path),
        "As a command": lambda root, path: cost_of([*OURS, "import", str(path)], root),
    }
    for way, load in ways.items():
        rounds = []
        for _ in range(ROUNDS):
            with tempfile.TemporaryDirectory() as root:
                path, times = Path(root, "long.jsonl"), []
                for part in (lines[:last_call], lines[last_call:]):
                    with path.open("a") as file:
                        file.writelines(part)
                    start = time.perf_counter()
                    load(root, path)
                    times.append(time.perf_counter() - start)
                rounds.append(times)
        whole, step = map(median, zip(*rounds, strict=True))
        print(f"{way}: 13 MB in {whole:.2f} s, one more step in {step:.2f} s, {step / whole:.2f} ×")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    transcripts = Path(sys.argv[1]).resolve()
    first_import(transcripts)
    if session := long_session(transcripts):
        one_more_step(session)

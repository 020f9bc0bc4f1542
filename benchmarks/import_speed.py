"""Importing transcripts, against a fresh Python that only parses their lines.

python benchmarks/import_speed.py
"""

import random
import subprocess
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from costs import OURS, Cost, cost_of, median_of

from replay_tui.sample.scripted import ScriptedRun

PARSE_LINES = """
import json, pathlib
for path in pathlib.Path("transcripts").iterdir():
    for line in path.open():
        json.loads(line)
"""


def write_transcripts(folder: Path, megabytes: int, file_lines: int) -> None:
    """Runs of 240 calls that read, edit and test files. No two files or outputs are alike."""
    chance, written, number = random.Random(1), 0, 0

    def lines(count: int) -> str:
        values = (chance.randrange(10_000) for _ in range(count))
        return "".join(f"    total_{n} = price_of(items[{n % 7}], rate={n})\n" for n in values)

    folder.mkdir()
    while written < megabytes * 1_000_000:
        files = {f"src/part_{part}.py": f"def part():\n{lines(file_lines)}" for part in range(80)}
        run = ScriptedRun(
            str(number), datetime(2026, 1, 1, tzinfo=UTC) + timedelta(number), dict(files)
        )
        for path in files:
            run.read(path)
            run.edit(path, "def part():\n", f"def part():\n{lines(5)}")
            run.bash("pytest -q", lines(30))
        written += (folder / f"{number}.jsonl").write_text(run.transcript())
        number += 1


def report(megabytes: int, file_lines: int, first_case: Cost | None) -> Cost:
    with tempfile.TemporaryDirectory() as root:
        # In a process of its own, since a child's peak memory starts at that of its parent.
        sizes = [str(megabytes), str(file_lines)]
        subprocess.run([sys.executable, __file__, root, *sizes], check=True)
        parsing = [cost_of([sys.executable, "-c", PARSE_LINES], root) for _ in range(2)]
        first, again = (cost_of([*OURS, "import", "transcripts"], root) for _ in range(2))
        parsing += [cost_of([sys.executable, "-c", PARSE_LINES], root) for _ in range(2)]
    growth = first.per(first_case or first)
    print(
        f"{megabytes} MB, files of {file_lines:,} lines: "
        f"{first.per(median_of(parsing)).seconds:.0f} × the time of parsing. "
        f"Again: 1/{first.per(again).seconds:.0f} of that. "
        f"To the first case: {growth.seconds:.1f} × the time, {growth.memory:.1f} × the memory.",
        flush=True,
    )
    return first


if __name__ == "__main__":
    if sys.argv[1:]:
        write_transcripts(Path(sys.argv[1], "transcripts"), *map(int, sys.argv[2:]))
    else:
        small = report(20, 150, None)
        # Ten times the bytes: first in more steps, then in larger bodies.
        report(200, 150, small)
        report(200, 1800, small)

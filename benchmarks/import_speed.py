"""Importing transcripts, against a fresh Python that only parses their lines.

python benchmarks/import_speed.py [MEGABYTES ...]
"""

import json
import random
import subprocess
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from speed import OURS, cost_of

from replay_tui.sample.session import Session

PARSE_LINES = """
import json, pathlib
for path in pathlib.Path("transcripts").iterdir():
    for line in path.open():
        json.loads(line)
"""


def write_transcripts(folder: Path, megabytes: int) -> None:
    """Runs of 240 calls that read, edit and test files of 150 lines. No two bodies are alike."""
    chance, written, number = random.Random(1), 0, 0

    def lines(count: int) -> str:
        values = (chance.randrange(10_000) for _ in range(count))
        return "".join(f"    total_{n} = price_of(items[{n % 7}], rate={n})\n" for n in values)

    folder.mkdir()
    while written < megabytes * 1_000_000:
        files = {f"src/part_{part}.py": f"def part():\n{lines(150)}" for part in range(80)}
        run = Session(
            str(number), datetime(2026, 1, 1, tzinfo=UTC) + timedelta(number), dict(files)
        )
        for path in files:
            run.read(path)
            run.edit(path, "def part():\n", f"def part():\n{lines(5)}")
            run.bash("pytest -q", lines(30))
        text = "".join(json.dumps(record) + "\n" for record in run.records)
        written += (folder / f"{number}.jsonl").write_text(text)
        number += 1


def report(megabytes: str) -> None:
    with tempfile.TemporaryDirectory() as root:
        subprocess.run([sys.executable, __file__, "--write", root, megabytes], check=True)
        parsing = cost_of([sys.executable, "-c", PARSE_LINES], root)
        first, again = (cost_of([*OURS, "import", "transcripts"], root) for _ in range(2))
    print(
        f"{megabytes} MB: {first.seconds / parsing.seconds:.0f} × the time of parsing, and "
        f"{first.memory / parsing.memory:.1f} × its memory. "
        f"Again: 1/{first.seconds / again.seconds:.0f} of the time."
    )


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--write", root, size]:
            write_transcripts(Path(root, "transcripts"), int(size))
        case sizes:
            for size in sizes or ("20", "200"):
                report(size)

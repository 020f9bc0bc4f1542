"""What tests in several folders build their inputs with."""

import csv
import json
import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from replay_tui.sample.scripted import ScriptedRun

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ZSTD_FRAME = re.escape(b"\x28\xb5\x2f\xfd")
NOW = "2026-03-01T12:00:00Z"
START = datetime(2026, 2, 1, 9, tzinfo=UTC)
COMMAND = [sys.executable, "-m", "replay_tui"]


def day(number, hour=9, minute=0):
    """A time on that day of February 2026."""
    return START + timedelta(days=number - 1, hours=hour - 9, minutes=minute)


def session(name="one", start=START, **files):
    return ScriptedRun(name, start, {f"{stem}.py": content for stem, content in files.items()})


def write_lines(path, records):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def import_session(project, scripted):
    path = write_lines(project.root.parent / f"{scripted.id}.jsonl", scripted.records)
    return project.import_transcripts(path)


def calls(project):
    return [node for node in project.nodes() if node.tool]


def stored(root):
    return json.loads((root / ".nooa/replay.json").read_text(encoding="utf-8"))


def store_graph(root, nodes, edges=()):
    """Write `replay.json` as another tool might. A node is an id or its fields."""
    base = {"type": "step", "createdAt": NOW}
    content = {
        "version": "1.0.0",
        "nodes": [base | ({"id": n, "label": n} if isinstance(n, str) else n) for n in nodes],
        "edges": [{"from": source, "to": target, "kind": "next"} for source, target in edges],
    }
    (root / ".nooa").mkdir(exist_ok=True)
    (root / ".nooa/replay.json").write_text(json.dumps(content))


def every_byte(folder):
    files = (path for path in sorted(Path(folder).rglob("*")) if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def unpacked_store(root):
    """Each file of the store, followed by all that is compressed in it."""
    files = {name: data + _unpacked(data) for name, data in every_byte(root / ".nooa").items()}
    with closing(sqlite3.connect(root / ".nooa/evidence.db")) as database:
        packs = database.execute("SELECT data FROM packs").fetchall()
    files["evidence.db"] += b"".join(zstd.decompress(data) for (data,) in packs)
    return files


def _unpacked(data):
    """What can be decompressed from anywhere in a file, such as a freed page or an old log."""
    found = b""
    for frame in re.finditer(ZSTD_FRAME, data):
        with suppress(zstd.ZstdError):
            found += zstd.ZstdDecompressor().decompress(data[frame.start() :])
    return found


def process(*arguments, env=None, **options):
    command = [*COMMAND, *map(str, arguments)]
    environment = os.environ | (env or {})
    return subprocess.run(command, capture_output=True, text=True, env=environment, **options)


def git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    done = subprocess.run(["git", *identity, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def shared_table(name):
    """The rows of a table that comes with the real transcripts, or none without them."""
    folder = os.environ.get("REPLAY_TUI_SHARED")
    if not folder:
        return []
    with Path(folder, name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))

"""A year of believable history, as a graph without evidence.

python benchmarks/histories.py FOLDER STEPS
"""

import hashlib
import json
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

STEPS_IN_A_RUN = 250
FILES = 300


def _call(number: int) -> tuple[str, dict[str, Any]]:
    """Reads, edits and test runs in turn. One test run in five fails."""
    path = f"src/part_{number // 5 % FILES}.py"
    if number % 5 == 0:
        return f"Read {path}", {"kind": "read", "tool": "Read", "files": [path]}
    if number % 5 < 4:
        return f"Edit {path} +3 −1", {"kind": "edit", "tool": "Edit", "files": [path]}
    meta = {"kind": "command", "tool": "Bash", "command": "pytest -q"}
    if number % 25 == 4:
        return "pytest -q: 1 failed", meta | {"status": "error", "error": f"KeyError: {path}"}
    return "pytest -q: 40 passed", meta


def write_history(root: Path, steps: int) -> None:
    def hashed(*parts: object) -> str:
        return hashlib.sha256(repr((steps, *parts)).encode()).hexdigest()

    nodes, edges = [], []
    for number in range(steps):
        at = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=365) * number / steps
        label, facts = _call(number)
        meta = {"run": hashed("run", number // STEPS_IN_A_RUN)[:32], "status": "ok"} | facts
        meta["callId"] = f"toolu_{hashed(number)[:24]}"
        meta |= {side: f"sha256:{hashed(side, number)}" for side in ("input", "output")}
        fields = {"id": f"node_{hashed(number)[:32]}", "label": label, "type": "step"}
        nodes.append(fields | {"createdAt": f"{at:%Y-%m-%dT%H:%M:%SZ}", "meta": meta})
        if number % STEPS_IN_A_RUN:
            edges.append({"from": nodes[-2]["id"], "to": fields["id"], "kind": "next"})
    (root / ".nooa").mkdir()
    graph = {"version": "1.0.0", "nodes": nodes, "edges": edges}
    (root / ".nooa/replay.json").write_text(json.dumps(graph))


if __name__ == "__main__":
    write_history(Path(sys.argv[1]), int(sys.argv[2]))

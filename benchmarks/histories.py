"""A year of believable history, as a graph without evidence."""

import hashlib
import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

STEPS_IN_A_RUN = 250


def write_history(root: Path, steps: int) -> None:
    def hashed(*parts: object) -> str:
        return hashlib.sha256(repr((steps, *parts)).encode()).hexdigest()

    nodes, edges = [], []
    for number in range(steps):
        at = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=365) * number / steps
        path = f"src/part_{number % 300}.py"
        meta = {"run": hashed("run", number // STEPS_IN_A_RUN)[:32], "kind": "edit", "tool": "Edit"}
        meta |= {"callId": f"toolu_{hashed(number)[:24]}", "files": [path], "status": "ok"}
        meta |= {side: f"sha256:{hashed(side, number)}" for side in ("input", "output")}
        fields = {
            "id": f"node_{hashed(number)[:32]}",
            "label": f"Edit {path} +3 −1",
            "type": "step",
        }
        nodes.append(fields | {"createdAt": f"{at:%Y-%m-%dT%H:%M:%SZ}", "meta": meta})
        if number % STEPS_IN_A_RUN:
            edges.append({"from": nodes[-2]["id"], "to": fields["id"], "kind": "next"})
    (root / ".nooa").mkdir()
    graph = {"version": "1.0.0", "nodes": nodes, "edges": edges}
    (root / ".nooa/replay.json").write_text(json.dumps(graph))

"""How well `breaks` agrees with playing the edits both ways, on Claude Code transcripts.

    python benchmarks/impact_accuracy.py FOLDER

The reference reads the transcripts itself and shares no code with the product, which is called
only through its public API. Each `.jsonl` file under FOLDER is imported on its own.
"""

import json
import statistics
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from replay_tui import InputError, Project

OUTCOMES = {
    (True, True): "hit",
    (True, False): "false alarm",
    (False, True): "miss",
    (False, False): "rightly passed",
}
"""By whether the product says that an edit breaks, and whether the reference does."""


@dataclass
class Change:
    call_id: str
    path: str
    swaps: list[tuple[str, str, bool]]
    whole: str | None
    before: str | None
    creates: bool

    def on(self, text: str) -> str | None:
        if self.whole is not None:
            return self.whole
        for old, new, everywhere in self.swaps:
            if old not in text:
                return None
            text = text.replace(old, new, -1 if everywhere else 1)
        return text


def records_of(path: Path) -> Iterator[dict]:
    decoder = json.JSONDecoder()
    for line in path.read_text(encoding="utf-8").split("\n"):
        while line := line.strip():
            record, end = decoder.raw_decode(line)
            line = line[end:]
            yield record


def changes_of(path: Path) -> Iterator[Change]:
    calls = {}
    for record in records_of(path):
        content = record.get("message", {}).get("content")
        for block in content if isinstance(content, list) else ():
            if block["type"] == "tool_use" and block["name"] in ("Edit", "MultiEdit", "Write"):
                calls[block["id"]] = block["input"]
            elif block.get("tool_use_id") in calls and not block.get("is_error"):
                given, facts = calls.pop(block["tool_use_id"]), record.get("toolUseResult") or {}
                swaps = [
                    (edit["old_string"], edit["new_string"], edit.get("replace_all", False))
                    for edit in given.get("edits", [given])
                    if "old_string" in edit
                ]
                yield Change(
                    block["tool_use_id"],
                    given["file_path"],
                    swaps,
                    given.get("content"),
                    facts.get("originalFile") or facts.get("originalFileContents"),
                    facts.get("type") == "create",
                )


def reference(target: Change, later: list[Change]) -> Iterator[tuple[str, bool]]:
    """Whether each later edit of the file breaks. One that does not apply anyway is not judged."""
    without = target.before or ""
    played = target.on(without) or ""
    for change in later:
        if target.creates:
            yield change.call_id, True
        elif (after := change.on(played)) is not None:
            played, alone = after, change.on(without)
            without = without if alone is None else alone
            yield change.call_id, alone is None


def measure(path: Path, tally: Counter[str], shares: list[float]) -> None:
    changes = list(changes_of(path))
    with tempfile.TemporaryDirectory() as root:
        project = Project(root)
        project.import_transcripts(path)
        steps = {node.meta["callId"]: node.id for node in project.nodes() if "callId" in node.meta}
        for index, target in enumerate(changes):
            grades = {s.id: s.grade for s in project.impact(steps[target.call_id]).steps}
            if later_calls := [grades[i] for i in steps.values() if i in grades]:
                shares.append(sum(grade != "order" for grade in later_calls) / len(later_calls))
            later = [change for change in changes[index + 1 :] if change.path == target.path]
            if target.before is None and not target.creates:
                continue
            tally["targets"] += 1
            verdicts = dict(reference(target, later))
            tally["not judged"] += len(later) - len(verdicts)
            for call_id, breaks in verdicts.items():
                said = grades.get(steps[call_id]) == "breaks"
                tally[OUTCOMES[said, breaks]] += 1
                if said != breaks:
                    print(f"{path.name}: {target.call_id} then {call_id}: breaks is {breaks}")


def main(folder: Path) -> int:
    tally: Counter[str] = Counter()
    shares: list[float] = []
    for path in sorted(folder.rglob("*.jsonl")):
        try:
            measure(path, tally, shares)
        except InputError as error:
            print(error.message)
    hits, false_alarms, misses = tally["hit"], tally["false alarm"], tally["miss"]
    pairs = hits + false_alarms + misses + tally["rightly passed"]
    precision, recall = (hits / max(hits + wrong, 1) for wrong in (false_alarms, misses))
    print(f"{tally['targets']} edits, {pairs} later edits of their files, {hits + misses} break")
    print(f"{tally['not judged']} more pairs not judged: the file had changed outside the edits")
    print(f"precision {precision:.1%}, recall {recall:.1%}")
    print(
        f"later calls above order: median {statistics.median(shares):.0%}, over {len(shares)} edits"
    )
    return 0 if min(precision, recall) >= 0.95 else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))

"""A year of believable history: scripted transcripts, imported with their evidence.

python benchmarks/harness/histories.py FOLDER STEPS [--transcripts | --foreign]
"""

import json
import random
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from replay_tui import Project
from replay_tui.sample.scripted import ScriptedRun

STEPS_IN_A_RUN = 250
FILES, FILES_IN_A_RUN, FUNCTIONS_IN_A_FILE = 300, 10, 20
RUNS_TO_A_FIX = 10
START, YEAR = datetime(2025, 1, 1, tzinfo=UTC), timedelta(days=365)


def _module(part: int) -> str:
    return "".join(
        f"def price_{part}_{number}(items):\n    return total(items, rate={number})\n\n"
        for number in range(FUNCTIONS_IN_A_FILE)
    )


def _work(run: ScriptedRun, chance: random.Random) -> None:
    """Five steps at a time: a read, three edits and a test run, of which one in five fails."""
    paths = chance.sample(sorted(run.files), FILES_IN_A_RUN)
    run.prompt(f"Bring the rates in {paths[0]} up to date.")
    for number in range(STEPS_IN_A_RUN // 5 - 1):
        path = paths[number * FILES_IN_A_RUN * 5 // STEPS_IN_A_RUN]
        run.read(path)
        for old in chance.sample(run.files[path].split("\n\n")[:-1], 3):
            new = f"{old.rpartition('=')[0]}={chance.randrange(10**6)})"
            run.edit(path, old, new, "This rate is out of date.")
        if number % 5 == 4:
            run.bash("pytest -q", f"E   KeyError: {number}\nFAILED {path}\n1 failed", code=1)
        else:
            run.bash("pytest -q", f"40 passed in {chance.random():.2f}s")
    for command in ("git add -A", "git commit -m 'Update rates'", "git push"):
        run.bash(command)
    run.say("The rates are up to date.")


def write_transcripts(folder: Path, steps: int, prefix: str = "more") -> None:
    chance, count = random.Random(1), steps // STEPS_IN_A_RUN
    files = {f"src/part_{part}.py": _module(part) for part in range(FILES)}
    for number in range(count):
        run = ScriptedRun(f"{prefix}{number}", START + YEAR * number / count, files)
        _work(run, chance)
        Path(folder, f"{number:05}.jsonl").write_text(run.transcript())


def write_history(root: Path, steps: int) -> None:
    project = Project(root, now=START + YEAR)
    with tempfile.TemporaryDirectory() as folder:
        write_transcripts(Path(folder), steps, prefix="")
        project.import_transcripts(folder)
    for summary in project.runs()[::RUNS_TO_A_FIX]:
        project.fix(f"{summary.id}:200", "Take the rate from the settings")
    project.loop.run()


def write_foreign_graph(root: Path, steps: int) -> None:
    """Write a graph as the `nooa` tool does: indented, with no runs and no evidence."""
    chance, nodes, edges = random.Random(1), [], []
    for position in range(steps):
        task, number = divmod(position, STEPS_IN_A_RUN)
        path = f"src/part_{chance.randrange(FILES)}.py"
        meta = {"command": f"pytest {path}", "files": [path], "summary": "Checked the rate."}
        if chance.random() < 0.04:
            meta |= {"tool": "Bash", "status": "error", "error": f"KeyError: {number}"}
        nodes.append(
            {
                "id": f"node_{chance.getrandbits(128):032x}",
                "label": f"Step {number} of task {task}",
                "type": "step",
                "createdAt": (START + YEAR * position / steps).isoformat(),
                "meta": meta,
            }
        )
        if number:
            edges.append({"from": nodes[-2]["id"], "to": nodes[-1]["id"], "kind": "next"})
    (root / ".nooa").mkdir()
    content = {"version": "1.0.0", "nodes": nodes, "edges": edges}
    (root / ".nooa/replay.json").write_text(json.dumps(content, indent=2))


if __name__ == "__main__":
    writers = {"--transcripts": write_transcripts, "--foreign": write_foreign_graph}
    write = writers[sys.argv[3]] if sys.argv[3:] else write_history
    write(Path(sys.argv[1]), int(sys.argv[2]))

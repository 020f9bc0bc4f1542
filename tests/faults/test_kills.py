"""`kill -9` at random moments of a write. `make soak` does it 200 times."""

import random
import subprocess
import time

import pytest

from tests.faults.support import KILLS
from tests.loop.support import candidate, eight_days, fail
from tests.support import (
    COMMAND,
    NOW,
    calls,
    day,
    process,
    session,
    store_graph,
    stored,
    write_lines,
)

CALLS_IN_A_RUN = 300


def adding(project, number):
    return ["add", f"killed {number}"]


def importing(project, number):
    run = session(f"run {number}")
    for call in range(CALLS_IN_A_RUN):
        run.bash(f"echo {number} {call}", f"output {number} {call}\n" * 20)
    return ["import", write_lines(project.root.parent / f"{number}.jsonl", run.records)]


def passing(project, number):
    fail(project, day(20), tool=f"new{number}")
    return ["loop", "run"]


def adopting(project, number):
    current = project.loop.replay(candidate()).incumbent.config["tool_failure"]["params"]
    project.loop.replay(candidate(min_count=current["min_count"] + 1)).save("report.json")
    return ["loop", "adopt", "report.json", "--by", "dev"]


def state_of(folder):
    try:
        return {path.name: path.stat().st_mtime_ns for path in folder.iterdir()}
    except FileNotFoundError:
        return None


def kill_while_writing(arguments, folder, delay):
    """Most of a command's time is its start, so the delay counts from its first change on disk."""
    before = state_of(folder)
    command = [*COMMAND, *map(str, arguments), "--now", NOW]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as writer:
        while writer.poll() is None and state_of(folder) == before:
            pass
        time.sleep(delay)
        writer.kill()
    assert writer.returncode in (0, -9)


@pytest.mark.slow
@pytest.mark.parametrize("prepare", [adding, importing, passing, adopting])
def test_a_killed_writer_loses_nothing_and_blocks_nobody(project, root, prepare):
    store_graph(
        root, [{"id": f"old{n}", "label": "large enough for an index " * 40} for n in range(300)]
    )
    eight_days(project)
    chance, ledger = random.Random(9), root / ".nooa/ledger.jsonl"
    for number in range(KILLS):
        arguments = prepare(project, number)
        graph, events = stored(root), ledger.read_bytes()
        kill_while_writing(arguments, root / ".nooa", chance.random() ** 4 * 0.05)
        for part in ("nodes", "edges"):
            assert stored(root)[part][: len(graph[part])] == graph[part]
        assert ledger.read_bytes().startswith(events)
        assert process("check", timeout=60).returncode == 0
        assert process("add", f"after {number}", timeout=60).returncode == 0
        assert not list((root / ".nooa").rglob("*.tmp"))
        if prepare is importing:
            project.import_transcripts(arguments[1])
            imported = [call for call in calls(project) if call.run]
            assert len(imported) == CALLS_IN_A_RUN * (number + 1)

"""A large import is described in other processes, and gives what this one would."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.importers.formats.support import fresh_project
from tests.support import day, session, stored, write_lines


@pytest.fixture
def paths(tmp_path):
    """Three transcripts that together are worth workers. One has a line that is no record."""
    paths = []
    for number in range(3):
        run = session(str(number), day(number + 1))
        run.prompt(f"Read log {number}")
        run.bash("cat log", "a line of the log\n" * 200_000)
        run.bash("env", "API_KEY=Xk93mQ27vLp81Zr64Tn05Wb")
        records = [*run.records, "stray"] if number == 1 else run.records
        paths.append(write_lines(tmp_path / f"transcripts/{number}.jsonl", records))
    return paths


@pytest.fixture
def started(monkeypatch):
    """Collect the workers that are started, as on a machine with two cores."""
    processes, popen = [], subprocess.Popen

    def noting(command, **options):
        process = popen(command, **options)
        processes.extend([process] if command[0] == sys.executable else [])
        return process

    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(subprocess, "Popen", noting)
    return processes


def one_by_one(root, paths):
    project = fresh_project(root)
    for path in paths:
        project.import_transcripts(path)
    return stored(project.root)


def test_workers_give_the_same_store_and_end_with_the_import(project, root, paths, started):
    expected = one_by_one(root, paths)
    assert started == []
    report = project.import_transcripts(*paths)
    assert [process.poll() is None for process in started] == [False, False]
    assert stored(root) == expected
    assert [(warning.file, warning.line) for warning in report.warnings] == [(str(paths[1]), 6)]


def test_the_work_of_a_worker_that_dies_is_done_here(project, root, paths, started, monkeypatch):
    monkeypatch.setattr(sys, "executable", shutil.which("false"))
    project.import_transcripts(*paths)
    assert (len(started), stored(root)) == (2, one_by_one(root, paths))


def test_a_script_without_a_main_guard_runs_once(root, paths):
    (root / "pickle.py").write_text("raise SystemExit('a file of the project was imported')")
    script = paths[0].parent.parent / "load.py"
    script.write_text(
        "import sys\nfrom replay_tui import Project\n"
        "print(Project('.').import_transcripts(*sys.argv[1:]).steps)"
    )
    done = subprocess.run([sys.executable, script, *paths], cwd=root, capture_output=True)
    assert (done.stdout, done.stderr) == (b"9\n", b"")

import json
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from replay_tui.core.base.decoding import open_text
from tests.support import COMMAND, calls, session, write_lines


def lines_of(run):
    return [json.dumps(record) + "\n" for record in run.records]


def two_calls():
    run = session()
    run.bash("make")
    run.bash("make test", "boom", 2)
    return run


def rollout(name, folder):
    call = {"type": "function_call", "name": "shell_command", "call_id": "c"}
    payloads = {
        "session_meta": {"id": name, "cwd": str(folder)},
        "response_item": call | {"arguments": json.dumps({"command": f"echo {name}"})},
    }
    time = "2026-02-01T09:00:00Z"
    return [{"timestamp": time, "type": kind, "payload": body} for kind, body in payloads.items()]


def test_with_no_path_only_this_projects_transcripts_are_found(project, root):
    neighbour = root.with_name(root.name + "-2")
    for name, folder in (("ours", root), ("below", root / "src"), ("theirs", neighbour)):
        run = session(name)
        run.bash(f"make {name}")
        dashed = re.sub(r"[^A-Za-z0-9]", "-", str(folder))
        path = Path(os.environ["CLAUDE_CONFIG_DIR"], "projects", dashed, "s.jsonl")
        write_lines(path, [record | {"cwd": str(folder)} for record in run.records])
        path = Path(os.environ["CODEX_HOME"], "sessions/2026/02/01", f"rollout-{name}.jsonl")
        write_lines(path, rollout(name, folder))
    project.import_transcripts()
    expected = {f"{verb} {name}" for verb in ("make", "echo") for name in ("ours", "below")}
    assert {call.command for call in calls(project)} == expected


def test_an_unchanged_file_is_not_read_again(project, tmp_path, monkeypatch):
    path = write_lines(tmp_path / "s.jsonl", two_calls().records)
    project.import_transcripts(path)
    opened = []
    monkeypatch.setattr(
        "replay_tui.importers.reading.source.open_text",
        lambda file, *a, **k: opened.append(file) or open_text(file, *a, **k),
    )
    project.import_transcripts(path)
    assert path not in opened
    os.utime(path, (1, 1))
    project.import_transcripts(path)
    assert path in opened


@pytest.mark.parametrize("lost", ["replay.json", "evidence.db", "cache/transcripts.memo"])
def test_the_cache_never_changes_the_result(project, root, tmp_path, lost):
    path = tmp_path / "s.jsonl"
    path.write_text("".join(lines_of(two_calls())) + "{torn\n")
    first, nodes = project.import_transcripts(path), project.nodes()
    assert project.import_transcripts(path).warnings == first.warnings != ()
    (root / ".nooa" / lost).unlink()
    assert project.import_transcripts(path).warnings == first.warnings
    assert (project.nodes(), project.check()) == (nodes, [])
    (root / ".nooa/cache/transcripts.memo").write_text('["x", {"a": 1}]')
    assert project.import_transcripts(path).warnings == first.warnings


def test_an_interrupted_import_leaves_a_sound_store_and_resumes(project, tmp_path, monkeypatch):
    monkeypatch.setattr("replay_tui.importers.importing._BATCH_BYTES", 1)
    for name in "abc":
        run = session(name)
        run.bash("make")
        write_lines(tmp_path / "many" / f"{name}.jsonl", run.records)

    def interrupt(done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        project.import_transcripts(tmp_path / "many", progress=interrupt)
    assert (len(project.runs()), project.check()) == (1, [])
    assert project.import_transcripts(tmp_path / "many").runs == 2


def test_following_waits_for_half_a_line_and_for_a_result(project, tmp_path):
    path, text = tmp_path / "s.jsonl", "".join(lines_of(two_calls()))
    path.touch()
    looks = project.follow_transcripts(path)
    seen = []
    for end in (0, 30, text.index("make test"), len(text) - 30, len(text)):
        path.write_text(text[:end])
        assert next(looks).warnings == ()
        seen.append([call.status for call in project.nodes()])
    assert seen == [[], [], ["ok"], ["ok"], ["ok", "error"]]
    assert project.overview().summary.nodes == 2


def test_a_call_that_stays_silent_is_shown_and_its_result_is_folded_in(project, tmp_path):
    path, lines = tmp_path / "s.jsonl", lines_of(two_calls())
    path.write_text("".join(lines[:-1]))
    os.utime(path, (0, 0))
    looks = project.follow_transcripts(path)
    next(looks)
    assert calls(project)[-1].status == "unknown"
    path.write_text("".join(lines))
    next(looks)
    assert [call.status for call in calls(project)] == ["ok", "error"]


def follower(path):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([*COMMAND, "import", path, "--follow", "--json"], text=True, **pipes)


def wait_for_calls(project, count):
    for _ in range(600):
        if len(calls(project)) == count:
            return
        time.sleep(0.05)
    raise AssertionError(f"The store never had {count} calls.")


def test_following_a_pipe_ends_with_it(project):
    lines = lines_of(two_calls())
    with follower("-") as process:
        print("".join(lines[:2]), end="", file=process.stdin, flush=True)
        wait_for_calls(project, 1)
        out, _ = process.communicate("".join(lines[2:]), timeout=60)
    assert (process.returncode, json.loads(out)["tool_calls"]) == (0, 2)


def test_ctrl_c_ends_following_with_the_totals(project, tmp_path):
    with follower(write_lines(tmp_path / "s.jsonl", two_calls().records)) as process:
        process.stderr.readline()
        process.send_signal(signal.SIGINT)
        out, _ = process.communicate(timeout=60)
    assert (process.returncode, json.loads(out)["tool_calls"]) == (130, 2)

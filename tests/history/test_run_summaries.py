"""What is said of one run: its title, time, lines and resume command. And finding it by those."""

import json
import os
import subprocess
from datetime import timedelta
from pathlib import Path

import pytest

from replay_tui.core.base.times import format_time
from tests.support import day, import_session, session, write_lines

PLAN = "Implement the following plan:\n\n# Plan: Round **before** the discount\n\n## Context\nText"


def talk(*prompts, name="one", start=None):
    run = session(name, start or day(1))
    for prompt in prompts:
        run.prompt(prompt)
        run.say("Done")
    return run


def summary_of(project, run):
    import_session(project, run)
    return next(each for each in project.runs() if each.id == run.id)


@pytest.mark.parametrize(
    ("prompts", "title"),
    [
        ([PLAN], "Round before the discount"),
        (["# Move receipts to PDF\nAll of them"], "Move receipts to PDF"),
        (["why does this fail\n# a comment"], "why does this fail a comment"),
        (["hi", "go on", "add a price list"], "add a price list"),
        (["/review 167", "do both please"], "/review 167"),
        (["修复购物车的测试", "and push it too"], "修复购物车的测试"),
        (["hi", "bye"], "hi"),
        (["ok, can you please round the total?"], "Round the total?"),
        (["Please review cart.py"], "Review cart.py"),
        (["can you iOS-proof the page"], "iOS-proof the page"),
        (["❯ git rebase main fails"], "git rebase main fails"),
        (["can it be that we round twice"], "can it be that we round twice"),
    ],
)
def test_a_title_is_a_plans_heading_or_the_first_real_request(project, prompts, title):
    assert summary_of(project, talk(*prompts)).title == title


def test_the_agents_own_title_wins(project):
    run = talk(PLAN)
    run.records.append({"type": "ai-title", "aiTitle": "Rounding", "sessionId": run.id})
    assert summary_of(project, run).title == "Rounding"


def test_active_time_leaves_out_pauses_but_not_a_slow_command(project):
    run = session()
    run.prompt("run the slow tests")
    run.bash("pytest", "1 passed in 600s")
    run.prompt("thank you, and push")
    run.say("Done")
    for record, minutes in zip(run.records, (0, 1, 11, 300, 302), strict=True):
        record["timestamp"] = format_time(day(1) + timedelta(minutes=minutes))
    summary = summary_of(project, run)
    assert (summary.active_ms, summary.duration_ms) == (13 * 60_000, 302 * 60_000)
    assert summary.ended_at == day(1) + timedelta(minutes=302)


def test_lines_are_those_of_edits_that_took_place_in_the_project(project):
    run = session(cart="a = 1\nb = 2\n")
    run.prompt("change the cart")
    run.edit("cart.py", "a = 1", "refused = 1")
    run.read("cart.py")
    run.edit("cart.py", "a = 1", "a = 3\nc = 4")
    run.result(run.call("Write", {"file_path": "/tmp/notes.md", "content": "x\ny\n"}), "Written")
    with run.agent("add a test", "Test the cart", "Added"):
        run.create("test_cart.py", "import cart\n")
    summary = summary_of(project, run)
    assert (summary.lines_added, summary.lines_removed) == (3, 1)


def test_a_run_without_times_never_poses_as_the_latest(project, tmp_path, cli):
    dated = summary_of(project, talk("add a price list"))
    steps = [{"action": "ls", "observation": "cart.py", "thought": "Look"}]
    (tmp_path / "undated.traj").write_text(json.dumps({"trajectory": steps, "environment": "x"}))
    project.import_transcripts(tmp_path / "undated.traj")
    undated, latest = project.runs()
    assert (undated.is_dated, undated.active_ms, undated.ended_at) == (False, None, None)
    assert latest == dated
    assert project.runs(since="2026-01-01") == project.spending(run="last").runs == [dated]
    assert [group["day"] for group in cli.json("runs", "--by", "day")["groups"]] == [
        None,
        "2026-02-01",
    ]


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("RECEIPT print", ["Print receipts"]),
        ("branch:rece agent:codex", ["Show prices on the receipt"]),
        ("since:2026-02-11 until:2026-02-13", ["Make the linter pass", "Print receipts"]),
        ("refund branch:", ["Refund returned items"]),
    ],
)
def test_runs_are_found_by_words_branch_agent_and_time(sample, text, titles):
    assert [run.title for run in sample.snapshot().find_runs(text)] == titles


def started_in(folder):
    run = talk("add a price list")
    for record in run.records:
        record["cwd"] = str(folder)
    return run


def test_the_resume_command_reaches_a_folder_with_any_printable_name(project, root):
    (folder := root / "it's $(touch x); `a` b").mkdir()
    run = started_in(folder)
    script = f'claude() {{ echo "$PWD" "$@"; }}; {summary_of(project, run).resume}'
    done = subprocess.run(["sh", "-c", script], capture_output=True, text=True)
    assert done.stdout == f"{folder} --resume {run.id}\n"
    assert not (root / "x").exists()


def test_a_folder_or_an_id_that_cannot_be_quoted_stays_out_of_the_command(project):
    run = started_in("/home/dev/a\x1b[201~b")
    assert summary_of(project, run).resume == f"claude --resume {run.id}"
    run = talk("add a price list", name="two")
    run.id = "--help"
    for record in run.records:
        record["sessionId"] = run.id
    assert summary_of(project, run).resume is None


def test_a_note_says_when_the_agents_file_or_the_folder_is_gone(project, root):
    (folder := root / "src").mkdir()
    run = started_in(folder)
    own_file = Path(os.environ["CLAUDE_CONFIG_DIR"], "projects/-shop", f"{run.id}.jsonl")
    project.import_transcripts(write_lines(own_file, run.records))
    assert project.snapshot().resume_note(run.id) == ""
    folder.rmdir()
    assert "Its folder" in project.snapshot().resume_note(run.id)
    own_file.unlink()
    assert "own file is gone" in project.snapshot().resume_note(run.id)


def test_codex_is_resumed_from_its_rollout_and_a_sub_agent_is_not(sample):
    run = sample.runs(agent="codex")[0]
    assert run.resume == f"cd {run.folder} && codex resume {run.id}"
    assert "own file is gone" in sample.snapshot().resume_note(run.id)
    rollout = f"sessions/2026/02/16/rollout-2026-02-16T09-00-00-{run.id}.jsonl"
    write_lines(Path(os.environ["CODEX_HOME"], rollout), [])
    assert "own file" not in sample.snapshot().resume_note(run.id)
    sub_agent = next(run for run in sample.runs() if run.parent)
    assert sub_agent.resume is None
    assert sample.snapshot().resume_note(sub_agent.id) == "A sub-agent cannot be resumed."


def test_gemini_cli_is_resumed_from_its_chat(project):
    session_id = "5f1c2a9e-0000-4000-8000-000000000000"
    header = {"sessionId": session_id, "projectHash": "a" * 64, "startTime": "2026-02-01T09:00:00Z"}
    prompt = {"id": "1", "timestamp": header["startTime"], "type": "user", "content": "add tax"}
    chats = Path(os.environ["GEMINI_CLI_HOME"], ".gemini/tmp/shop/chats")
    chat = write_lines(chats / "session-2026-02-01T09-00-5f1c2a9e.jsonl", [header, prompt])
    project.import_transcripts(chat)
    assert project.runs()[0].resume == f"gemini --resume {session_id}"
    assert project.snapshot().resume_note(session_id) == ""
    chat.unlink()
    assert "own file is gone" in project.snapshot().resume_note(session_id)

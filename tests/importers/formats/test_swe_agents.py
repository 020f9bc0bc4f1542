import json

import pytest

from tests.importers.formats.examples import mini_swe_agent, mini_turn, swe_trajectory
from tests.importers.formats.support import load, outcomes, story
from tests.support import calls


def swe_run(*commands):
    return swe_trajectory(*((command, "") for command in commands))


def mini_run(*commands):
    return mini_swe_agent()[:2] + [m for command in commands for m in mini_turn(command, 0)]


@pytest.mark.parametrize("run_of", [swe_run, mini_run])
def test_two_runs_of_one_task_stay_apart_however_alike_they_begin(project, run_of):
    load(project, run_of("ls", "make"))
    assert load(project, run_of("ls", "pwd")).runs == 1
    for commands in (("ls", "pwd", "end"), ("ls", "make", "end")):
        report = load(project, run_of(*commands))
        assert (report.runs, report.tool_calls) == (0, 1)
    assert [run.tool_calls for run in project.runs()] == [3, 3]


def test_swe_agents_commands_become_reads_searches_and_edits(project):
    traceback = 'Traceback (most recent call last):\n  File "x.py", line 1\n    y\nNameError: y\n'
    entries = [
        ("str_replace_editor view a.py --view_range 2 9", ""),
        ("str_replace_editor create b.py --file_text 'one\ntwo'", ""),
        (
            "str_replace_editor str_replace b.py --old_str one --new_str ''",
            "No replacement was performed",
        ),
        ("edit 'sum' 'fsum'", "Text replaced."),
        ("insert 'import math' 0", ""),
        ("search_dir 'total' src", ""),
        ("open absent.py", "File absent.py not found"),
        ("python x.py", traceback),
        ("echo 'unclosed", ""),
        ("", "", "Out of budget."),
    ]
    load(project, swe_trajectory(*entries))
    assert outcomes(project) == [
        ("Read a.py (2–9)", "ok"),
        ("Write b.py +2", "ok"),
        ("Edit b.py: No replacement was performed", "error"),
        ("Edit cart.py +1 −1", "ok"),
        ("Edit cart.py +1", "ok"),
        ("Search total in src", "ok"),
        ("Read absent.py: File absent.py not found", "error"),
        ("python x.py: NameError: y", "error"),
        ("echo 'unclosed", "unknown"),
    ]
    assert story(project)[-1] == ("message", "Out of budget.")
    assert all(node.meta["timeUnknown"] for node in project.nodes())


def test_a_malformed_reply_ran_nothing_and_submitting_counts(project):
    load(project, mini_swe_agent())
    kinds = [kind for kind, _ in story(project)]
    assert kinds == ["prompt", "command", "message", "message", "command", "command"]
    assert calls(project)[-1].status == "ok"


def test_minis_tool_calls_are_answered_by_id(project):
    def call(name):
        return {"id": name, "function": {"arguments": json.dumps({"command": name})}}

    timed_out = {"returncode": -1, "exception_info": "It timed out after 60 seconds"}
    messages = [
        {"role": "assistant", "content": None, "tool_calls": [call("slow"), call("quick")]},
        {"role": "tool", "tool_call_id": "quick", "content": "", "extra": {"returncode": 0}},
        {"role": "tool", "tool_call_id": "slow", "content": "", "extra": timed_out},
        {"output": [], "extra": {"actions": [{"command": "make", "tool_call_id": "r"}]}},
        {"type": "function_call_output", "call_id": "r", "output": "", "extra": {"returncode": 2}},
    ]
    load(project, {"trajectory_format": "mini-swe-agent-1.1", "messages": messages})
    assert outcomes(project) == [
        ("slow: timed out", "error"),
        ("quick", "ok"),
        ("make: exit 2", "error"),
    ]

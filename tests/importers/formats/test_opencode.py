import json

import pytest

from tests.importers.formats.agents import (
    opencode,
    opencode_call,
    opencode_export,
    opencode_message,
    text,
)
from tests.importers.formats.basics import TASK
from tests.importers.formats.support import (
    following,
    load,
    outcomes,
    story,
)


def reply(second, *parts, **info):
    return opencode_message(second, "assistant", *parts, **info)


def test_a_call_ends_as_its_state_and_its_exit_code_say(project):
    declined = "The user rejected permission to use this specific tool call."
    parts = [
        opencode_call("bash", {"command": "./killed"}, "Exit code 0", exit=None),
        opencode_call("bash", {"command": "./push"}, declined, "error"),
        opencode_call("write", {"filePath": "a.py", "content": "a\n"}, "Wrote.", exists=False),
        opencode_call("bash", {"command": "./serve"}, status="running"),
    ]
    load(project, opencode_export(reply(1, *parts)))
    assert outcomes(project) == [
        ("./killed", "unknown"),
        ("./push: refused by the user", "error"),
        ("Write a.py +1", "ok"),
        ("./serve", "unknown"),
    ]
    assert project.detail("Write a.py +1").edits[0].action == "create"


def test_a_compaction_and_an_interruption_are_messages(project):
    export = opencode_export(
        opencode_message(0, "user", text(TASK)),
        reply(1, error={"name": "MessageAbortedError"}),
        opencode_message(2, "user", {"type": "compaction"}),
        reply(3, text("So far, nothing."), summary=True),
        reply(4, opencode_call("bash", {"command": "./a"}, exit=0)),
    )
    load(project, export)
    assert story(project) == [
        ("prompt", TASK),
        ("message", "[Request interrupted by user]"),
        ("message", "Context compacted. So far, nothing."),
        ("command", "./a"),
    ]


@pytest.mark.parametrize(("total", "output"), [(115, 15), (110, 10), (None, 10)])
def test_reasoning_is_output_once(project, total, output):
    tokens = {"total": total, "input": 100, "output": 10, "reasoning": 5}
    finish = {"type": "step-finish", "tokens": tokens}
    load(project, opencode_export(reply(1, text("Done."), finish, tokens=tokens)))
    usage = project.runs()[0].to_json()["usage"]
    assert (usage["input"], usage["output"]) == (100, output)


def test_a_sub_agent_hangs_from_its_call_in_either_order(project):
    task = opencode_call("task", {"description": "Look", "prompt": "Look."}, sessionId="ses_2")
    child = opencode_message(2, "user", text("Look around."))
    load(project, opencode_export(child, name="ses_2", parentID="ses_1"), "child.json")
    load(project, opencode_export(reply(1, task)))
    assert following(project, "Agent Look") == ["Look around."]


def test_a_fork_repeats_no_step(project):
    fork = opencode(name="ses_fork")
    fork["messages"].append(opencode_message(9, "user", text("Try again.")))
    load(project, opencode())
    report = load(project, fork, "fork.json")
    assert (report.steps, following(project, "Done.")) == (1, ["Try again."])


def test_an_export_that_begins_with_the_programs_own_line_is_read(project):
    export = opencode_export(opencode_message(0, "user", text(TASK)))
    report = load(project, f"Exporting session: ses_1\n{json.dumps(export, indent=2)}\n")
    assert story(project) == [("prompt", TASK)]
    assert [warning.line for warning in report.warnings] == [1]

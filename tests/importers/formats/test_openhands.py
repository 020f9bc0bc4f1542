from tests.importers.formats.examples import CART, FOLDER, REPLACE, at, openhands, openhands_call
from tests.importers.formats.support import load, outcomes, story
from tests.support import calls, write_lines


def events(*pairs, start=0):
    """Version 0 events. Each pair is an action and, unless it is None, its observation."""
    listed = []
    for action, observation in pairs:
        listed.append({"id": len(listed), "source": "agent"} | action)
        if observation is not None:
            answer = {"id": len(listed), "cause": len(listed) - 1, "source": "agent"}
            listed.append(answer | {"content": "", "extras": {}} | observation)
    return [event | {"timestamp": at(start + event["id"])} for event in listed]


def shell(command, code):
    seen = {
        "observation": "run",
        "extras": {"metadata": {"exit_code": code, "working_dir": FOLDER}},
    }
    return {"action": "run", "args": {"command": command}}, seen


def test_only_tool_actions_are_calls_and_an_editor_fails_in_its_text(project):
    edit = {"action": "edit", "args": REPLACE, "tool_call_metadata": {"function_name": "editor"}}
    undo = {"action": "edit", "args": {"command": "undo_edit", "path": "cart.py"}}
    history = events(
        ({"action": "change_agent_state", "args": {}}, {"observation": "null"}),
        ({"action": "message", "source": "user", "args": {"content": "go"}}, None),
        shell("serve", -1),
        (edit, {"observation": "edit", "content": "ERROR:\nNot found.", "extras": {}}),
        (undo, {"observation": "edit", "extras": {"old_content": CART, "new_content": ""}}),
    )
    load(project, history)
    assert story(project)[0] == ("prompt", "go")
    assert outcomes(project) == [
        ("serve: exit code -1", "error"),
        ("Edit cart.py: Not found", "error"),
        ("Write cart.py −2", "ok"),
    ]


def test_an_insertion_does_not_create_the_file_whatever_its_result_claims(project):
    insert = {"command": "insert", "path": "cart.py", "new_str": "import math", "insert_line": 2}
    claims = {"prev_exist": False, "old_content": None, "new_content": "import math"}
    answer = {"observation": "edit", "extras": claims}
    load(project, events(({"action": "edit", "args": insert}, answer)))
    (edit,) = project.detail("Edit cart.py +1").edits
    assert edit.applied_to(CART) == CART + "import math\n"


def test_runs_that_reuse_ids_stay_apart(project):
    runs = [events(shell("make", code), start=60 * code) for code in (0, 1)]
    report = load(project, [{"instance_id": "task", "history": history} for history in runs])
    assert (report.runs, report.tool_calls, report.failed) == (2, 2, 1)


def test_a_folder_of_events_is_one_run_that_can_grow(project, root):
    state = {"id": "c", "agent": {"llm": {"model": "model-1"}}}
    write_lines(root / "talk/base_state.json", [state])
    for number, event in enumerate(openhands(), 8):
        write_lines(root / f"talk/events/event-{number}-{event['id']}.json", [event])
        report = project.import_transcripts(root / "talk")
        assert (report.files, report.passed_over, report.warnings) == (1, 0, ())
    assert [call.status for call in calls(project)] == ["error", "ok", "ok"]
    assert [run.model for run in project.runs()] == ["model-1"]
    assert load(project, openhands()).steps == 0


def test_a_refused_call_fails_and_a_stray_result_is_reported(project):
    call, answer = openhands_call("a", "terminal", {"command": "rm x"}, {})
    refusal = answer | {"kind": "UserRejectObservation", "rejection_reason": "No"}
    stray = answer | {"action_id": "absent", "tool_call_id": "absent"}
    report = load(project, [call, refusal, stray])
    assert outcomes(project) == [("rm x: Rejected: No", "error")]
    assert ["no call" in warning.message for warning in report.warnings] == [True]

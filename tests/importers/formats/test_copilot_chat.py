import pytest

from replay_tui.core.model.facts import call_facts
from tests.importers.formats.agents import chat_request, chat_result, copilot_chat
from tests.importers.formats.basics import TASK
from tests.importers.formats.support import load, outcomes, story
from tests.support import calls


def export(*requests):
    return {"responderUsername": "GitHub Copilot", "requests": list(requests)}


def test_an_export_is_the_same_run_as_the_log(project):
    log = copilot_chat()
    load(project, log)
    request = chat_request(1, TASK) | {"response": log[3]["v"], "result": log[4]["v"]}
    assert load(project, export(request), "export.json").steps == 0


def test_a_log_is_replayed_and_a_change_that_does_not_fit_is_told(project):
    report = load(
        project,
        [
            {"kind": 0, "v": export(chat_request(1, "Kept."), chat_request(2, "Undone."))},
            {"kind": 2, "k": ["requests"], "v": [chat_request(3, "Retyped.")], "i": 1},
            {"kind": 1, "k": ["customTitle"], "v": "A title"},
            {"kind": 3, "k": ["customTitle"]},
            {"kind": 1, "k": ["requests", 7, "result"], "v": {}},
        ],
    )
    assert story(project) == [("prompt", "Kept."), ("prompt", "Retyped.")]
    assert project.runs()[0].title == "Kept."
    assert [warning.line for warning in report.warnings] == [5]


def test_calls_end_as_their_text_says_and_have_no_time(project):
    sketch = {"filePath": "a.py", "code": "first = 1\n# ...existing code...\nlast = 2"}
    several = {"replacements": [{"filePath": p, "oldString": "a", "newString": "b"} for p in "xy"]}
    result = chat_result(
        ("", "read_file", {"filePath": "gone.py"}, "ERROR while calling tool: No such file"),
        ("", "run_in_terminal", {"command": "./silent"}, "done"),
        ("", "run_in_terminal", {"command": "./told"}, "no\nCommand exited with code 2"),
        ("", "insert_edit_into_file", sketch, "Edited."),
        ("", "multi_replace_string_in_file", several, "Edited."),
    )
    load(project, export(chat_request(1, TASK) | {"result": result}))
    assert outcomes(project) == [
        ("Read gone.py: ERROR while calling tool: No such file", "error"),
        ("./silent", "unknown"),
        ("./told: exit 2", "error"),
        ("Edit a.py +2", "ok"),
        ("Edit x and 1 more +2 −2", "ok"),
    ]
    assert all(c.meta["timeUnknown"] and "durationMs" not in c.meta for c in calls(project))
    assert project.runs()[0].to_json()["usage"] is None


def test_a_request_without_rounds_has_its_displayed_words_and_its_error(project):
    shown = [{"value": "Let me "}, {"value": "see."}, {"kind": "toolInvocationSerialized"}]
    result = {"errorDetails": {"message": "No network."}}
    report = load(project, export(chat_request(1, TASK) | {"response": shown, "result": result}))
    assert story(project)[1:] == [
        ("message", "Let me see."),
        ("message", "The reply failed. No network."),
    ]
    assert "arguments were not recorded" in report.warnings[0].message


def test_a_command_is_the_one_that_ran_and_not_a_sub_agents(project):
    def displayed(code, **line):
        terminal = {"commandLine": {"original": "rm -r build", **line}}
        return {"toolSpecificData": terminal | {"terminalCommandState": {"exitCode": code}}}

    shown = [displayed(2) | {"subAgentInvocationId": "a"}, displayed(0, userEdited="ls build")]
    result = chat_result(("", "run_in_terminal", {"command": "rm -r build"}, "main.js"))
    report = load(project, export(chat_request(1, TASK) | {"response": shown, "result": result}))
    assert outcomes(project) == [("ls build", "ok")]
    assert "sub-agent" in report.warnings[0].message


def test_an_answer_that_never_ended_is_kept_once_the_chat_has_gone_on(project):
    unended = chat_request(1, TASK) | {"response": [{"value": "Let me"}]}
    assert load(project, export(unended)).steps == 1
    load(project, export(unended, chat_request(2, "Go on.")))
    assert [label for _, label in story(project)] == [TASK, "Let me", "Go on."]


@pytest.mark.parametrize(
    "answer",
    [
        "The user cancelled the tool call.",
        "ERROR: Your input to the tool was invalid (no explanation)",
        'ERROR: The tool "apply_patch" does not exist',
    ],
)
def test_a_patch_that_was_not_carried_out_failed(project, answer):
    patch = {"input": "*** Begin Patch\n*** Add File: a.py\n+a = 1\n*** End Patch"}
    result = chat_result(("", "apply_patch", patch, answer))
    load(project, export(chat_request(1, TASK) | {"result": result}))
    assert calls(project)[0].status == "error"


@pytest.mark.parametrize("verb", ["chose to skip", "cancelled"])
def test_a_call_that_was_skipped_or_cancelled_was_refused(project, verb):
    answer = f"The user {verb} the tool call."
    result = chat_result(("", "run_in_terminal", {"command": "./a"}, answer))
    load(project, export(chat_request(1, TASK) | {"result": result}))
    assert call_facts(calls(project)[0]).refused_by == "user"


def test_a_command_that_was_not_run_failed_but_one_that_prints_an_error_may_not_have(project):
    result = chat_result(
        ("", "run_in_terminal", {"command": "./a"}, "The terminal command './a' was not executed."),
        ("", "run_in_terminal", {"command": "./b"}, "ERROR: retrying"),
    )
    load(project, export(chat_request(1, TASK) | {"result": result}))
    assert [call.status for call in calls(project)] == ["error", "unknown"]


def test_a_file_whose_replacements_all_failed_was_not_edited(project):
    changes = [{"filePath": path, "oldString": "a", "newString": "b"} for path in ("x.py", "y.py")]
    answer = "The following files were successfully edited:\ny.py\nString replacement failed: no."
    result = chat_result(("", "multi_replace_string_in_file", {"replacements": changes}, answer))
    load(project, export(chat_request(1, TASK) | {"result": result}))
    assert outcomes(project) == [("Edit y.py +1 −1", "ok")]


@pytest.mark.parametrize("code", ["a = 1\nb = 2", ["a = 1", "b = 2"]])
def test_a_change_to_a_notebooks_cell_is_an_edit(project, code):
    cell = {"filePath": "sums.ipynb", "editType": "edit", "newCode": code}
    result = chat_result(("", "edit_notebook_file", cell, "Edited."))
    load(project, export(chat_request(1, TASK) | {"result": result}))
    assert outcomes(project) == [("Edit sums.ipynb +2", "ok")]


def test_pressing_continue_is_no_prompt(project):
    pressed = chat_request(2, "@agent Continue") | {"confirmation": "Continue"}
    load(project, export(chat_request(1, TASK), pressed))
    assert story(project) == [("prompt", TASK), ("message", "@agent Continue")]


def test_a_request_has_the_model_that_auto_chose_and_the_output_of_all_rounds(project):
    result = chat_result(("Done.",))
    result["metadata"] |= {"resolvedModel": "model-2", "promptTokens": 900, "outputTokens": 20}
    about = {"modelId": "copilot/auto", "completionTokens": 70, "result": result}
    load(project, export(chat_request(1, TASK) | about))
    run = project.runs()[0].to_json()
    assert (run["model"], run["usage"]["input"], run["usage"]["output"]) == ("model-2", 900, 70)

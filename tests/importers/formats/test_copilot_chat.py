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

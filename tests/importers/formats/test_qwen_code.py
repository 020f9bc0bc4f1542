from tests.importers.formats.agents import qwen_call, qwen_chat, qwen_code
from tests.importers.formats.basics import CART, FOLDER, NEW, TASK, at
from tests.importers.formats.support import following, load, outcomes, story
from tests.support import calls


def test_a_file_that_opens_with_bookkeeping_is_not_claude_codes(project):
    title = {"subtype": "custom_title", "systemPayload": {"customTitle": "A title"}}
    load(project, qwen_chat(("system", [], title), ("user", [{"text": TASK}], {})))
    (run,) = project.runs()
    assert (run.agent, run.title) == ("qwen-code", "A title")
    assert run.resume == f"cd {FOLDER} && qwen --resume qwen-1"


def test_a_cancelled_call_failed_and_a_notification_is_no_prompt(project):
    denied = "[Operation Cancelled] Reason: User did not allow tool call"
    chat = qwen_chat(
        *qwen_call("run_shell_command", {"command": "./push"}, denied, status="cancelled"),
        ("user", [{"text": "A task ended."}], {"subtype": "notification"}),
    )
    load(project, chat)
    assert story(project) == [
        ("command", "./push: refused by the user"),
        ("message", "A task ended."),
    ]


def test_a_file_that_was_cut_for_display_is_not_the_file_before(project):
    shown = {"originalContent": CART, "originalContentTruncated": True}
    written = {"file_path": "cart.py", "content": NEW}
    load(project, qwen_chat(*qwen_call("write_file", written, "Overwrote.", resultDisplay=shown)))
    assert project.detail(calls(project)[0].id).edits[0].before is None


def test_a_rewind_forks_the_run(project):
    again = qwen_chat(("user", [{"text": "Instead."}], {}))[0]
    again |= {"uuid": "again", "parentUuid": "record-number-3", "timestamp": at(30)}
    load(project, [*qwen_code(), again])
    assert sorted(following(project, calls(project)[0].id)) == ["Edit cart.py +1 −1", "Instead."]


def test_a_hint_after_the_footer_does_not_hide_the_exit_code(project):
    told = "Command: ./build\nOutput: no\nExit Code: 2\nProcess Group PGID: 7\n\nNote: it was slow."
    load(project, qwen_chat(*qwen_call("run_shell_command", {"command": "./build"}, told)))
    assert outcomes(project) == [("./build: exit 2", "error")]


def test_a_failure_that_is_recorded_as_a_success_is_a_failure(project):
    edit = {"file_path": "cart.py", "old_string": "a", "new_string": "b"}
    chat = qwen_chat(
        *qwen_call("edit", edit, "No match.", resultDisplay="Error: no match."),
        *qwen_call("read_file", {"file_path": "a.py"}, "None.", resultDisplay="File not found."),
        *qwen_call("read_file", {"file_path": "log"}, "Error: disk full", resultDisplay=""),
    )
    load(project, chat)
    assert [call.status for call in calls(project)] == ["error", "error", "ok"]


def test_a_call_that_only_telemetry_tells_as_declined_failed(project):
    written = {"file_path": "cart.py", "content": NEW}
    event = {"function_name": "write_file", "function_args": written}
    event["error"] = 'Tool "write_file" was canceled by the user.'
    told = ("system", [], {"subtype": "ui_telemetry", "systemPayload": {"uiEvent": event}})
    load(project, qwen_chat(qwen_call("write_file", written, "")[0], told))
    assert outcomes(project) == [("Write cart.py: refused by the user", "error")]


def test_an_edit_that_matched_loosely_has_the_text_that_was_written(project):
    edit = {"file_path": "a.py", "old_string": "b = 1 \n", "new_string": "b = 2 \n"}
    shown = {"originalContent": "a = 1\nb = 1\n", "newContent": "a = 1\nb = 2\n"}
    load(project, qwen_chat(*qwen_call("edit", edit, "Updated.", resultDisplay=shown)))
    (call,) = calls(project)
    (applied,) = project.detail(call.id).edits
    assert applied.applied_to(applied.before) == shown["newContent"]
    assert call.label == "Edit a.py +1 −1"

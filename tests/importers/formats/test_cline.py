import pytest

from tests.importers.formats.agents import (
    cline_call,
    cline_session,
    cline_user,
    text,
    tool_use,
)
from tests.importers.formats.basics import TASK, document, ms
from tests.importers.formats.support import (
    following,
    load,
    outcomes,
    story,
)
from tests.support import calls


def reply(*blocks):
    return {"role": "assistant", "content": list(blocks)}


def test_a_result_that_quotes_the_harness_is_only_output(project):
    quoted = "Command failed with exit code 9.\n<feedback>Not typed.</feedback>"
    succeeded = "Command executed successfully (exit code 0).\nOutput:\n"
    messages = [
        cline_user(f"<task>{TASK}</task>"),
        reply(*(tool_use("execute_command", {"command": c}) for c in ("./cat", "./old", "./no"))),
        cline_user(
            f"[execute_command for './cat'] Result:\n{succeeded}{quoted}",
            "[execute_command for './old'] Result:\nCommand executed.\nOutput:\nfine",
            "[execute_command for './no'] Result:\nThe user denied this operation.\n"
            "<feedback>\nNot that.\n</feedback>",
        ),
        reply(tool_use("attempt_completion", {"result": "All done."})),
    ]
    load(project, messages)
    assert [status for _, status in outcomes(project)] == ["ok", "unknown", "error", "unknown"]
    assert [step for step in story(project) if step[0] in ("prompt", "message")] == [
        ("prompt", TASK),
        ("prompt", "Not that."),
        ("message", "All done."),
    ]
    assert calls(project)[2].label == "./no: refused by the user"


def test_a_file_in_a_call_as_xml_may_hold_tags(project):
    page = "<content>\n<path>x</path>\n</content>\n"
    call = f"<write_to_file>\n<path>a.html</path>\n<content>\n{page}</content>\n</write_to_file>"
    load(project, [cline_user(), reply(text(f"<thinking>A page.</thinking>\n{call}"))])
    detail = project.detail("Write a.html +3")
    assert (detail.edits[0].new, detail.said) == (page, "A page.")


@pytest.mark.parametrize(
    ("when", "is_known"), [("2/1/2026, 1:00:00 AM", True), ("01/02/2026, 1:00:00 am", False)]
)
def test_a_date_is_read_only_if_its_month_is_certain(project, when, is_known):
    load(project, [cline_user(f"<task>{TASK}</task>", when=when)])
    (prompt,) = project.nodes()
    assert (prompt.created_at.timestamp() == ms(0) / 1000) == is_known
    assert ("timeUnknown" in prompt.meta) != is_known
    assert project.runs()[0].resume is None


def test_a_call_of_several_commands_fails_if_one_does(project):
    commands = {"commands": ["./a", {"command": "./b", "args": ["two words"]}]}
    results = [{"error": "Command exited with code 3", "success": False}, {"success": True}]
    load(project, cline_session(*cline_call("run_commands", commands, results)))
    (call,) = calls(project)
    assert (call.command, call.meta["exitCode"]) == ("./a\n./b 'two words'", 3)


def test_naming_a_sessions_manifest_imports_it_with_its_sub_agents(project, root):
    spawn = cline_call("spawn_agent", {"task": "Look here."}, "Seen.")
    child = cline_session(("user", text("Look here.")), name="s1__helper")
    (root / "s1").mkdir()
    (root / "s1/s1.messages.json").write_text(document(cline_session(*spawn, name="s1")))
    (root / "s1/helper.messages.json").write_text(document(child))
    manifest = {"session_id": "s1", "messages_path": "", "metadata": {"title": "A title"}}
    assert load(project, manifest, "s1/s1.json").sub_agents == 1
    assert {run.title for run in project.runs()} == {"A title", "Look here."}
    assert following(project, "Agent Look here.") == ["Look here."]


def test_a_task_that_moved_has_its_last_folder_and_a_skipped_call_failed(project):
    write = {"path": "/home/dev/moved/a.py", "content": "a"}
    question = {"options": '["Yes"]', "question": "Apply it?"}
    messages = [
        cline_user(),
        reply(tool_use("ask_followup_question", question), tool_use("write_to_file", write)),
        cline_user("Tool [write_to_file] was not executed because a tool has already been used."),
        cline_user(folder="/home/dev/moved"),
    ]
    load(project, messages)
    assert [label for _, label in story(project)][:2] == [
        "ask_followup_question Apply it?",
        "Apply it?",
    ]
    assert (calls(project)[1].status, list(calls(project)[1].files)) == ("error", ["a.py"])

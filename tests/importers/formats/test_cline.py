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


def edits(project):
    return [edit for call in calls(project) for edit in project.detail(call.id).edits]


@pytest.mark.parametrize(
    "arguments", [{"command": "./a"}, {"cmd": "./a"}, {"commands": '["./a"]'}, ["./a"], "./a"]
)
def test_a_command_is_read_in_each_form_that_cline_takes(project, arguments):
    load(project, cline_session(*cline_call("run_commands", arguments, [{"success": True}])))
    assert outcomes(project) == [("./a", "ok")]


@pytest.mark.parametrize(
    "arguments", [{"path": "a.py"}, {"files": ["a.py"]}, {"paths": "a.py"}, [{"path": "a.py"}]]
)
def test_a_read_is_read_in_each_form_that_cline_takes(project, arguments):
    load(project, cline_session(*cline_call("read_files", arguments, [{"success": True}])))
    assert outcomes(project) == [("Read a.py", "ok")]


def test_the_editor_inserts_or_creates_whatever_it_was_told_to_replace(project):
    change = {"path": "a.py", "old_text": "gone", "new_text": "a = 1\n"}
    created = {"result": "File created successfully at: a.py", "success": True}
    session = cline_session(
        *cline_call("editor", change, [created]),
        *cline_call("editor", change | {"insert_line": 1}, [{"success": True}]),
    )
    load(project, session)
    assert [(edit.action, edit.old, edit.new) for edit in edits(project)] == [
        ("create", "", "a = 1\n"),
        ("replace", "", "a = 1\n\n"),
    ]


def test_a_call_that_cline_rejected_has_the_reason_as_its_output(project):
    made, (role, answer) = cline_call("nonesuch", {}, '{"error": "Unknown tool"}')
    load(project, cline_session(made, (role, answer | {"is_error": True})))
    (call,) = calls(project)
    assert (call.status, project.detail(call.id).output) == ("error", "Unknown tool")


def test_what_cline_adds_in_the_users_name_is_no_prompt(project):
    typed = f'<user_input mode="act"><mode_notice>Now acting.</mode_notice>\n{TASK}</user_input>'
    said = (typed, "[SYSTEM] Finish with a tool.", "From a hook.")
    session = cline_session(*(("user", text(words)) for words in said))
    session["messages"][2]["metadata"] = {"displayRole": "system"}
    load(project, session)
    assert story(project) == [("prompt", TASK), ("message", said[1]), ("message", said[2])]


@pytest.mark.parametrize(
    ("opening", "written"),
    [
        ("The content was successfully saved to a.py.", "a = 1\n"),
        ("The user made the following updates to your content:", "```\na=1\n```\n"),
    ],
)
def test_a_written_file_is_what_was_saved_unless_the_user_changed_it(project, opening, written):
    call = "<write_to_file><path>a.py</path><content>\n```\na=1\n```\n</content></write_to_file>"
    saved = '<final_file_content path="a.py">\na = 1\r\n\n</final_file_content>'
    answer = cline_user(f"[write_to_file for 'a.py'] Result:\n{opening}\n\n{saved}")
    load(project, [cline_user(), reply(text(call)), answer])
    assert [edit.new for edit in edits(project)] == [written]


def test_a_last_block_needs_no_closing_line(project):
    diff = "------- SEARCH\na\n=======\nb\n+++++++ REPLACE\n------- SEARCH\nc\n=======\nd\n"
    change = tool_use("replace_in_file", {"path": "a.py", "diff": diff})
    load(project, [cline_user(), reply(change)])
    assert [(edit.old, edit.new) for edit in edits(project)] == [("a\n", "b\n"), ("c\n", "d\n")]


def test_a_call_as_xml_may_have_an_old_name_or_no_parameters(project):
    plan = "<plan_mode_response>\n<response>A plan.</response>\n</plan_mode_response>"
    bare = "<load_mcp_documentation>\n</load_mcp_documentation>"
    load(project, [cline_user(), reply(text(bare)), cline_user(), reply(text(plan))])
    assert [label for _, label in story(project)] == [
        "load_mcp_documentation",
        "plan_mode_response A plan.",
        "A plan.",
    ]


def test_a_result_whose_call_was_not_recognised_is_told(project):
    call = reply(text("<reshape>\n<path>a.py</path>\n</reshape>"))
    answers = (f"[{tool} for 'a.py'] Result:\nDone." for tool in ("reshape", "replace_in_file"))
    (warning,) = load(project, [cline_user(), call, cline_user(*answers)]).warnings
    assert "reshape was skipped" in warning.message

import json
import os

import pytest

from tests.importers.formats.agents import (
    cursor,
    cursor_says,
    text,
    tool_bubble,
    tool_use,
)
from tests.importers.formats.basics import CART, FOLDER, NEW, OLD, at, lines, ms
from tests.importers.formats.support import (
    following,
    load,
    outcomes,
    story,
)
from tests.support import calls

HEADER = {"composerId": "chat-1", "folder": FOLDER, "originalFileStates": {}}


def test_what_a_transcript_lacks_is_unknown(project):
    load(project, cursor())
    prompt, *others = project.nodes()
    assert (prompt.to_json()["createdAt"][:16], "timeUnknown" in prompt.meta) == (at(0)[:16], False)
    assert all(step.meta["timeUnknown"] for step in others)
    assert {call.status for call in calls(project)} == {"unknown"}
    assert project.runs()[0].to_json()["usage"] is None


def test_a_transcript_with_no_time_is_as_old_as_its_file(project, root):
    (root / "old.jsonl").write_text(lines(cursor()[1:]))
    os.utime("old.jsonl", (ms(0) / 1000,) * 2)
    project.import_transcripts("old.jsonl")
    assert {step.created_at.timestamp() for step in project.nodes()} == {ms(0) / 1000}


def test_two_runs_that_begin_alike_stay_two(project):
    for command in ("./a", "./b"):
        ran = cursor_says("assistant", tool_use("Shell", {"command": command}))
        load(project, [cursor_says("user", text("Go on.")), ran], f"{command}.jsonl")
    assert len(project.runs()) == 2


def test_a_sub_agent_comes_with_its_parent(project, root):
    task = tool_use("Task", {"description": "Look", "prompt": "Look here."})
    child = root / "one/subagents/two.jsonl"
    child.parent.mkdir(parents=True)
    child.write_text(lines([cursor_says("user", text("<user_query>Look here.</user_query>"))]))
    assert load(project, [cursor_says("assistant", task)], "one/one.jsonl").sub_agents == 1
    assert following(project, "Agent Look") == ["Look here."]


def test_a_call_in_the_editor_ends_as_any_of_its_fields_says(project):
    def ran(number, command, result, **fields):
        return tool_bubble(
            number, "run_terminal_command_v2", {"command": command}, result, **fields
        )

    missing = json.dumps({"clientVisibleErrorMessage": "File not found"})
    messages = [
        ran(1, "./silent", {"output": ""}),
        ran(2, "./worked", {"output": ""}, additionalData={"status": "success"}),
        ran(3, "./refused", {"rejected": True}),
        ran(4, "./running", {}, status="loading"),
        tool_bubble(5, "read_file_v2", {"targetFile": "x"}, {}, status="error", error=missing),
    ]
    load(project, [HEADER, *messages])
    assert outcomes(project) == [
        ("./silent", "unknown"),
        ("./worked", "ok"),
        ("./refused: refused by the user", "error"),
        ("./running", "unknown"),
        ("Read x: File not found", "error"),
    ]


def test_an_edit_that_its_arguments_do_not_tell_comes_from_its_diff(project):
    diff = {"chunks": [{"diffString": f"  def total(items):\n- {OLD}+ {NEW}", "newStart": 1}]}
    sketch = {"target_file": "cart.py", "code_edit": "// ..."}
    load(project, [HEADER, tool_bubble(1, "edit_file", sketch, {"diff": diff})])
    (edit,) = project.detail("Edit cart.py +1 −1").edits
    assert edit.applied_to(CART) == CART.replace(OLD, NEW)


def test_a_search_reads_like_grep_and_a_listing_names_its_folder_once(project):
    matches = [{"file": "cart.py", "matches": [{"lineNumber": 1, "content": "def total"}]}]
    found = {"success": {"workspaceResults": {FOLDER: {"content": {"matches": matches}}}}}
    listing = tool_bubble(2, "list_dir", {"target_directory": f"{FOLDER}/src"}, {})
    load(project, [HEADER, tool_bubble(1, "grep", {"pattern": "total"}, found), listing])
    assert [call.label for call in calls(project)] == ["Search total", "Search src"]
    assert project.detail("Search total").output == "cart.py:1:def total"


def test_a_search_whose_result_was_dropped_names_the_files_that_were_kept(project):
    kept = {"isPruned": True, "topFiles": [{"uri": "./cart.py", "matchCount": 1}]}
    search = tool_bubble(1, "ripgrep_raw_search", {"pattern": "total"}, {}, additionalData=kept)
    load(project, [HEADER, search])
    assert project.detail("Search total").output == "./cart.py"


def test_the_older_terminal_tool_needs_an_exit_code_to_be_ok(project):
    started = {"additionalData": {"status": "success"}}
    answers = [{"isRunningInBackground": True}, {"exitCodeV2": 0}, {"exitCodeV2": 1}]
    ran = [
        tool_bubble(number, "run_terminal_cmd", {"command": "./serve"}, answer, **started)
        for number, answer in enumerate(answers)
    ]
    load(project, [HEADER, *ran])
    assert [call.status for call in calls(project)] == ["unknown", "ok", "error"]


def test_a_diff_that_reaches_the_end_of_its_file_applies_to_it(project):
    diff = {"chunks": [{"diffString": "  a = 1\n+ b = 2\n  ", "newStart": 1}]}
    sketch = {"target_file": "a.py", "code_edit": "// ..."}
    load(project, [HEADER, tool_bubble(1, "edit_file", sketch, {"diff": diff})])
    (edit,) = project.detail(calls(project)[0].id).edits
    assert edit.applied_to("a = 1\n") == "a = 1\nb = 2\n"


@pytest.mark.parametrize(
    "diff", [{"chunks": [{"diffString": "- \n+ a = 1\n+ ", "newStart": 1}]}, {"hitTimeout": True}]
)
def test_a_sketch_for_a_new_file_creates_it(project, diff):
    header = HEADER | {"originalFileStates": {f"file://{FOLDER}/a.py": {"isNewlyCreated": True}}}
    sketch = {"target_file": "a.py", "code_edit": "a = 1\n"}
    answer = {"diff": diff, "numLinesInFile": 0}
    load(project, [header, tool_bubble(1, "edit_file", sketch, answer)])
    (edit,) = project.detail(calls(project)[0].id).edits
    assert (edit.action, edit.old, edit.new) == ("create", "", "a = 1\n")


def test_an_image_with_no_words_is_a_prompt_and_await_is_a_wait(project):
    pasted = "[Image]\n<image_files>\n1. a.png\n</image_files>\n<user_query>\n\n</user_query>"
    wait = tool_use("Await", {"task_id": "7"})
    load(project, [cursor_says("user", text(pasted)), cursor_says("assistant", wait)])
    assert story(project) == [("prompt", "[image]"), ("command", "Wait")]


@pytest.mark.parametrize("name", ["search_term", "searchTerm"])
def test_a_web_search_names_what_it_looked_for(project, name):
    load(project, [HEADER, tool_bubble(1, "web_search", {name: "rounding rules"}, {})])
    assert calls(project)[0].label.endswith("rounding rules")

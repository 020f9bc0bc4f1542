import os
from hashlib import sha256
from pathlib import Path

import pytest

from tests.importers.formats.examples import (
    FOLDER,
    GEMINI_HEADER,
    at,
    gemini_call,
    gemini_message,
    gemini_shell,
)
from tests.importers.formats.support import assert_same_in_pieces, following, load, outcomes, story
from tests.support import calls, write_lines


def chat(*made, **facts):
    return GEMINI_HEADER | facts | {"messages": [gemini_message(1, "gemini", "", *made)]}


def test_a_command_fails_by_its_footer_and_a_tool_by_its_status(project):
    footer = "Error: (none)\nExit Code: {}\nSignal: 0\nProcess Group PGID: 9"
    told = "Command: x\nDirectory: (root)\nOutput: Exit Code: 5\n" + footer
    made = [
        gemini_call("a", "run_shell_command", {"command": "cat log"}, told.format(0)),
        gemini_call("b", "run_shell_command", {"command": "make"}, told.format(2)),
        gemini_call("c", "read_file", {"absolute_path": "x"}, "File not found", status="error"),
    ]
    load(project, chat(*made))
    assert outcomes(project) == [
        ("cat log", "ok"),
        ("make: exit 2", "error"),
        ("Read x: File not found", "error"),
    ]
    assert project.detail("cat log").output == "Exit Code: 5"


def test_the_folder_is_found_from_its_hash(project):
    read = gemini_call("a", "read_file", {"absolute_path": f"{FOLDER}/web/app.js"}, "")
    load(project, chat(read, projectHash=sha256(FOLDER.encode()).hexdigest()))
    assert (project.runs()[0].folder, calls(project)[0].files) == (FOLDER, ("web/app.js",))


def test_a_rewind_forks_and_a_shortened_history_loses_nothing(project):
    first = gemini_message(2, "gemini", "", gemini_shell("a", "make", 2))
    records = [
        GEMINI_HEADER,
        gemini_message(1, "user", "go"),
        first,
        gemini_message(3, "user", "one way"),
        gemini_message(4, "gemini", "", gemini_shell("b", "rm x", 0)),
        {"$rewindTo": "m3"},
        gemini_message(5, "user", "another way"),
        {"$set": {"messages": [first | {"toolCalls": [gemini_shell("a", "make", 0)]}]}},
        {"$set": {"summary": "Two ways"}},
    ]
    load(project, records)
    assert outcomes(project) == [("make: exit 2", "error"), ("rm x", "ok")]
    assert following(project, "make: exit 2") == ["one way", "another way"]
    assert project.runs()[0].title == "Two ways"


def test_a_sub_agents_recording_hangs_from_its_call(project):
    load(project, chat(gemini_call("a", "invoke_agent", {"prompt": "look"}, "", agentId="sub")))
    load(project, chat(gemini_shell("b", "ls", 0), sessionId="sub", kind="subagent"), "chat-1/s")
    assert following(project, "Agent look") == ["ls"]


def rebuilt(number, kind, text):
    """A message as it is written again when the history is rebuilt."""
    return {"id": f"m{number}", "timestamp": at(30), "type": kind, "content": [{"text": text}]}


CONTEXT = "<session_context>It is Sunday.</session_context>"
COMPRESSED = [
    GEMINI_HEADER,
    gemini_message(0, "user", CONTEXT),
    gemini_message(1, "user", "again"),
    gemini_message(2, "gemini", "Once.", gemini_shell("a", "./a", 1)),
    rebuilt(3, "user", "<state_snapshot>So far.</state_snapshot>"),
    rebuilt(4, "gemini", "Got it. Thanks for the additional context!"),
    rebuilt(5, "user", "again"),
    rebuilt(6, "gemini", "Once.\n"),
    gemini_message(50, "user", "again"),
    gemini_message(51, "gemini", "Twice."),
]
MASKED = [*COMPRESSED[:4], rebuilt(4, "user", CONTEXT), *COMPRESSED[6:]]


@pytest.mark.parametrize("records", [COMPRESSED, MASKED], ids=["compressed", "masked"])
def test_a_rebuilt_history_counts_once_and_a_prompt_typed_again_twice(project, root, records):
    load(project, records)
    assert [step for step in story(project) if "compacted" not in step[1]] == [
        ("prompt", "again"),
        ("command", "./a: exit 1"),
        ("prompt", "again"),
        ("message", "Twice."),
    ]
    assert_same_in_pieces(root, records)


def test_a_refused_command_changed_no_file(project):
    refused = gemini_call("a", "run_shell_command", {"command": "touch x"}, "", status="error")
    refused["result"][0]["functionResponse"]["response"] = {"error": "Tool execution blocked: No"}
    load(project, chat(refused, gemini_shell("b", "touch y", 0)))
    assert list(project.runs()[0].files_changed) == ["y"]


@pytest.mark.parametrize("layout", ["named", "named without a mark", "hashed"])
def test_with_no_path_this_projects_chats_are_found(project, root, layout):
    for name, folder in (("ours", root), ("theirs", root.with_name("shop-2"))):
        hashed = sha256(str(folder).encode()).hexdigest()
        place = Path(os.environ["GEMINI_CLI_HOME"], ".gemini/tmp")
        place /= hashed if layout == "hashed" else folder.name
        main = chat(gemini_shell("a", f"./{name}", 0), sessionId=name, projectHash=hashed)
        write_lines(place / "chats/session-1.jsonl", [main])
        helper = chat(gemini_shell("b", f"./{name} helper", 0), projectHash=hashed, kind="subagent")
        write_lines(place / "chats" / name / "helper.jsonl", [helper])
        if layout == "named":
            (place / ".project_root").write_text(str(folder))
    project.import_transcripts()
    assert {run.id: run.to_json()["parent"] for run in project.runs()} == {
        "ours": None,
        "chat-1": "ours",
    }

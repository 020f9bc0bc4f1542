from hashlib import sha256

from tests.importers.formats.examples import (
    FOLDER,
    GEMINI_HEADER,
    gemini_call,
    gemini_message,
    gemini_shell,
)
from tests.importers.formats.support import following, load, outcomes
from tests.support import calls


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

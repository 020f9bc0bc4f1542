import json
import sqlite3
from contextlib import closing

import pytest

from tests.importers.formats.agents import (
    opencode2_call,
    opencode2_export,
    opencode2_message,
    opencode_call,
    opencode_export,
    opencode_message,
    text,
)
from tests.importers.formats.basics import FOLDER, TASK, ms
from tests.importers.formats.support import following, load, outcomes, story

VERSION_1 = """
    CREATE TABLE session (id, parent_id, directory, title, time_created, time_updated);
    CREATE TABLE message (id, session_id, time_created, time_updated, data);
    CREATE TABLE part (id, message_id, session_id, time_updated, data);
    CREATE TABLE session_message (id, session_id, type, seq, time_created, time_updated, data);
"""
UPGRADE = """
    CREATE TABLE session_v2 AS SELECT * FROM session;
    CREATE TABLE session_part (message_id, session_id, ordinal, time_updated, data);
"""


@pytest.fixture
def database(root):
    with closing(sqlite3.connect(root / "opencode.db", isolation_level=None)) as database:
        database.executescript(VERSION_1)
        insert(database, "session", "ses_1", None, FOLDER, "A title", 0, 0)
        yield database


def insert(database, table, *row):
    values = [json.dumps(value) if isinstance(value, dict) else value for value in row]
    database.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", values)


def save_old(database, second, role, words):
    name, at = f"msg_{second}", ms(second)
    insert(database, "message", name, "ses_1", at, at, {"role": role, "time": {"created": at}})
    insert(database, "part", f"prt_{second}", name, "ses_1", at, {"type": "text", "text": words})


def save_new(database, second, kind, **data):
    at = ms(second)
    data["time"] = {"created": at}
    insert(database, "session_message", f"msg_{second}", "ses_1", kind, second, at, at, data)


def warnings(project):
    return [warning.message for warning in project.import_transcripts("opencode.db").warnings]


def test_replies_that_are_only_in_the_newer_table_give_a_warning(project, database):
    save_old(database, 0, "user", TASK)
    save_new(database, 1, "model-switched")
    assert warnings(project) == []
    save_new(database, 2, "assistant")
    assert warnings(project) == [
        "Replies were skipped: only 'session_message' has them, in a form that is not read."
    ]


def test_a_reply_that_is_in_both_tables_gives_no_warning_but_a_later_one_does(project, database):
    save_old(database, 1, "assistant", "Done.")
    save_new(database, 2, "assistant")
    assert warnings(project) == []
    save_new(database, 600, "assistant")
    assert len(warnings(project)) == 1


def test_a_session_goes_on_after_the_upgrade_to_version_2(project, database):
    save_old(database, 0, "user", TASK)
    save_old(database, 1, "assistant", "Done.")
    warnings(project)
    database.executescript(UPGRADE)
    save_new(database, 0, "user", text=f"{TASK} As copied.")
    save_new(database, 1, "assistant", content=[text("Done.")])
    save_new(database, 600, "user", text="Go on.")
    save_new(database, 601, "assistant", content=[])
    insert(
        database,
        "session_part",
        "msg_601",
        "ses_1",
        0,
        0,
        opencode2_call("shell", {"command": "./a"}),
    )
    assert warnings(project) == []
    assert [label for _, label in story(project)] == [TASK, "Done.", "Go on.", "./a"]


def test_a_session_of_version_2_alone_is_read_but_for_a_damaged_row(project, database):
    database.executescript(f"{UPGRADE} DROP TABLE session; DROP TABLE message; DROP TABLE part;")
    save_new(database, 0, "user", text=TASK)
    insert(database, "session_message", "msg_1", "ses_1", "assistant", 1, 0, 0, "{torn")
    save_new(database, 2, "assistant", content=[])
    insert(database, "session_part", "msg_2", "ses_1", 0, 0, "{torn")
    assert len(warnings(project)) == 2
    assert story(project) == [("prompt", TASK)]


def test_a_call_of_version_2_ends_as_its_state_and_its_exit_code_say(project):
    missed = opencode2_call("edit", {"path": "b.py", "oldString": "a", "newString": "b"})
    missed["state"] |= {"status": "error", "error": {"message": "No match."}}
    content = [
        opencode2_call("shell", {"command": "./fails"}, exit=3),
        opencode2_call("shell", {"command": "./slow"}, timeout=True),
        opencode2_call(
            "write", {"path": "a.py", "content": "a\n"}, "Created file successfully: a.py"
        ),
        missed,
    ]
    tokens = {"input": 100, "output": 10, "reasoning": 5, "cache": {"read": 50}}
    reply = opencode2_message(
        1, "assistant", content=content, tokens=tokens, model={"id": "model-1"}
    )
    load(project, opencode2_export(reply))
    assert outcomes(project) == [
        ("./fails: exit 3", "error"),
        ("./slow", "unknown"),
        ("Write a.py +1", "ok"),
        ("Edit b.py: No match", "error"),
    ]
    assert project.detail("Write a.py +1").edits[0].action == "create"
    run = project.runs()[0].to_json()
    assert (run["folder"], run["model"], run["usage"]["output"]) == (FOLDER, "model-1", 15)


def test_what_the_harness_of_version_2_tells_is_no_prompt(project):
    told = opencode2_export(
        opencode2_message(0, "synthetic", text="A file was attached."),
        opencode2_message(1, "assistant", content=[], error={"type": "aborted"}),
        opencode2_message(
            2, "assistant", content=[], error={"type": "provider.auth", "message": "No key."}
        ),
        opencode2_message(3, "shell", command="ls"),
        opencode2_message(4, "compaction", status="completed", summary="So far, nothing."),
    )
    assert not load(project, told).warnings
    assert story(project) == [
        ("message", "[Request interrupted by user]"),
        ("message", "The reply failed. No key."),
        ("message", "User shell command: ls"),
        ("message", "Context compacted. So far, nothing."),
    ]


def test_a_sub_agent_of_version_2_hangs_from_its_call(project):
    start = opencode2_call(
        "subagent", {"description": "Look", "prompt": "Look."}, sessionID="ses_2"
    )
    load(project, opencode2_export(opencode2_message(1, "assistant", content=[start])))
    child = opencode2_export(
        opencode2_message(2, "user", text="Look around."), name="ses_2", parentID="ses_1"
    )
    load(project, child, "child.json")
    assert following(project, "Agent Look") == ["Look around."]


def test_exports_from_before_and_after_the_upgrade_repeat_no_call(project):
    parts = [{"type": "step-start"}, opencode_call("bash", {"command": "./a"}, exit=0)]
    load(project, opencode_export(opencode_message(1, "assistant", *parts)))
    copied = opencode2_message(
        1, "assistant", content=[opencode2_call("bash", {"command": "./a"}, exit=0)]
    )
    assert load(project, opencode2_export(copied), "upgraded.json").steps == 0

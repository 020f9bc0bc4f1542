"""The SQLite databases of OpenCode and Cursor, which hold other projects and credentials too."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from replay_tui import InputError
from tests.importers.finding.test_agents_folders import dashed, put
from tests.importers.formats import agents
from tests.importers.formats.basics import CART, NEW, OLD
from tests.importers.formats.support import load, outcomes
from tests.support import calls

SECRET = "the agent's own credential"
OPENCODE = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE credential (value);
    CREATE TABLE session (id PRIMARY KEY, parent_id, directory, title, time_created, time_updated);
    CREATE TABLE message (id PRIMARY KEY, session_id, time_created, time_updated, data);
    CREATE TABLE part (id PRIMARY KEY, message_id, session_id, time_updated, data);
"""
CURSOR = """
    CREATE TABLE ItemTable (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
    CREATE TABLE cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
"""


@pytest.fixture
def create():
    """Create databases under the home folder, and keep them open as their agent would."""
    connections = []

    def create(path, schema):
        path = Path.home() / path
        path.parent.mkdir(parents=True, exist_ok=True)
        connections.append(sqlite3.connect(path, isolation_level=None))
        connections[-1].executescript(schema)
        return connections[-1]

    yield create
    for connection in connections:
        connection.close()


@pytest.fixture
def opencode(create):
    database = create(".local/share/opencode/opencode.db", OPENCODE)
    database.execute("INSERT INTO credential VALUES (?)", [SECRET])
    return database


def file_of(database):
    return Path(database.execute("PRAGMA database_list").fetchone()[2])


def save(database, export, count=None):
    about = export["info"]
    row = [about["id"], about.get("parentID"), about["directory"], about["title"]]
    database.execute("REPLACE INTO session VALUES (?, ?, ?, ?, 0, 0)", row)
    for number, message in enumerate(export["messages"][:count]):
        name = f"{about['id']}_{number}"
        row = [name, about["id"], number, json.dumps(message["info"])]
        database.execute("REPLACE INTO message VALUES (?, ?, ?, 0, ?)", row)
        for index, part in enumerate(message["parts"]):
            row = [f"{name}_{index}", name, about["id"], json.dumps(part)]
            database.execute("REPLACE INTO part VALUES (?, ?, ?, 0, ?)", row)


def of_another_project(name="ses_other", folder="/home/dev/other"):
    prompt = agents.opencode_message(50, "user", agents.text("Of another project."))
    return agents.opencode_export(prompt, name=name, folder=folder)


def test_only_this_projects_sessions_are_read_while_the_agent_writes(project, root, opencode):
    save(opencode, of_another_project())
    save(opencode, agents.opencode(str(root)), count=2)
    assert project.import_transcripts().tool_calls == 1
    opencode.execute("BEGIN IMMEDIATE")
    save(opencode, agents.opencode(str(root)))
    assert project.import_transcripts().steps == 0
    opencode.execute("COMMIT")
    assert project.import_transcripts().tool_calls == 2
    assert project.import_transcripts(file_of(opencode)).steps == 0
    assert [run.id for run in project.runs()] == ["ses_1"]
    assert project.search("credential") == project.search("another project") == []
    assert load(project, agents.opencode(str(root))).steps == 0


def test_a_closed_database_is_left_as_it_was(project, root, opencode):
    save(opencode, agents.opencode(str(root)))
    path = file_of(opencode)
    opencode.close()
    before = path.read_bytes()
    assert project.import_transcripts().tool_calls == 3
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], before)


def test_a_database_from_elsewhere_is_read_only_if_it_is_of_one_project(project, create):
    database = create("brought #1?.db", OPENCODE)
    save(database, of_another_project())
    save(database, of_another_project("ses_third", "/home/dev"))
    report = project.import_transcripts(file_of(database))
    assert (report.steps, report.warnings[0].message[:17]) == (
        0,
        "It has 2 sessions",
    )
    database.execute("DELETE FROM session WHERE id = 'ses_third'")
    assert project.import_transcripts(file_of(database)).runs == 1


def test_naming_the_agents_own_database_brings_in_no_other_project(project, opencode):
    save(opencode, of_another_project())
    assert project.import_transcripts(file_of(opencode)).steps == 0


def test_a_variable_names_another_database(project, root, create, monkeypatch):
    database = create("elsewhere/mine.sqlite", OPENCODE)
    save(database, agents.opencode(str(root)))
    monkeypatch.setenv("OPENCODE_DB", str(file_of(database)))
    assert project.import_transcripts().tool_calls == 3


def test_a_damaged_row_costs_only_itself(project, root, opencode):
    save(opencode, agents.opencode(str(root)))
    opencode.execute("UPDATE part SET data = '{torn' WHERE id = 'ses_1_1_0'")
    opencode.execute("UPDATE message SET data = x'ff' WHERE id = 'ses_1_4'")
    report = project.import_transcripts()
    assert (report.tool_calls, len(report.warnings)) == (2, 2)


def test_a_damaged_database_is_told_and_stops_no_other_agent(project, root, opencode):
    path = file_of(opencode)
    opencode.close()
    path.write_bytes(path.read_bytes()[:200])
    put(".copilot/session-state/1/events.jsonl", agents.copilot_cli(str(root)))
    report = project.import_transcripts()
    assert (report.tool_calls, report.warnings[0].file) == (3, str(path))
    with pytest.raises(InputError, match=r"opencode\.db.*malformed"):
        project.import_transcripts(path)


def test_a_database_of_something_else_is_no_transcript(project):
    with closing(sqlite3.connect("shop.db")) as database:
        database.execute("CREATE TABLE orders (id)")
    with pytest.raises(InputError, match="an SQLite database of something else"):
        project.import_transcripts("shop.db")
    assert project.import_transcripts(".").passed_over == 1


@pytest.fixture
def cursor(create):
    database = create(".config/Cursor/User/globalStorage/state.vscdb", CURSOR)
    database.execute("INSERT INTO ItemTable VALUES ('cursorAuth/accessToken', ?)", [SECRET])
    return database


def keep(database, key, value, table="cursorDiskKV"):
    text = value if isinstance(value, str) else json.dumps(value)
    database.execute(f"INSERT INTO {table} VALUES (?, ?)", [key, text.encode()])


def keep_chat(database, name, messages, **fields):
    headers = [{"bubbleId": message["bubbleId"]} for message in messages]
    keep(database, f"composerData:{name}", {"fullConversationHeadersOnly": headers, **fields})
    for message in messages:
        keep(database, f"bubbleId:{name}:{message['bubbleId']}", message)


def stating(folder):
    return {"workspaceIdentifier": {"uri": {"fsPath": str(folder)}}}


def test_a_chat_is_this_projects_if_it_or_its_window_says_so(project, root, cursor, create):
    for number, name in enumerate(["stated", "listed", "in-a-pane", "child", "other", "unknown"]):
        fields = {
            "stated": stating(root),
            "child": {"subagentInfo": {"parentComposerId": "listed"}},
            "other": stating("/home/dev/other"),
        }.get(name, {})
        keep_chat(cursor, name, [agents.bubble(number, name, kind=1)], createdAt=number, **fields)
    keep(cursor, "composerData:damaged", "{torn")
    window = ".config/Cursor/User/workspaceStorage/1"
    put(f"{window}/workspace.json", {"folder": root.as_uri()})
    own = create(f"{window}/state.vscdb", CURSOR)
    keep(own, "composer.composerData", {"allComposers": [{"composerId": "listed"}]}, "ItemTable")
    pane = {"workbench.panel.aichat.view.in-a-pane": {}}
    keep(own, "workbench.panel.composerChatViewPane.1", pane, "ItemTable")
    project.import_transcripts()
    assert {run.id for run in project.runs()} == {"stated", "listed", "in-a-pane", "child"}


@pytest.mark.parametrize("is_transcript_first", [False, True])
def test_a_chat_and_its_transcript_are_one_run(project, root, cursor, is_transcript_first):
    chat = "0a1b2c3d-0000-4000-8000-000000000001"
    transcripts = f".cursor/projects/{dashed(root)[1:]}/agent-transcripts"
    put(f"{transcripts}/{chat}/{chat}.jsonl", agents.cursor(str(root)))
    if is_transcript_first:
        assert project.import_transcripts().tool_calls == 3
    keep_chat(cursor, chat, agents.cursor_chat()[1:], **stating(root))
    project.import_transcripts()
    (run,) = project.runs()
    assert [status for _, status in outcomes(project)] == ["error", "ok", "ok"]
    assert (run.id, run.agent, project.check()) == (chat, "cursor", [])
    assert load(project, agents.cursor(str(root)), f"{chat}.jsonl").steps == 0
    project.forget(chat, confirm=True)
    cursor.execute("DELETE FROM cursorDiskKV")
    assert project.import_transcripts().steps == 0


def test_steps_that_the_chat_replaces_in_the_same_import_are_not_counted(project, root, cursor):
    chat = "0a1b2c3d-0000-4000-8000-000000000001"
    put(f"{chat}.jsonl", agents.cursor(str(root)))
    keep_chat(cursor, chat, agents.cursor_chat()[1:], **stating(root))
    database = Path.home() / ".config/Cursor/User/globalStorage/state.vscdb"
    report = project.import_transcripts(Path.home() / f"{chat}.jsonl", database)
    (run,) = project.runs()
    assert (report.runs, report.corrected) == (1, 0)
    assert (report.steps, report.tool_calls, report.failed) == (run.steps, 3, 1)


def test_an_edit_comes_from_the_rows_that_hold_its_file(project, root, cursor):
    sides = {"before": CART, "after": CART.replace(OLD, NEW)}
    for side, content in sides.items():
        keep(cursor, f"composer.content.{side}", content)
    result = {f"{side}ContentId": f"composer.content.{side}" for side in sides}
    edit = agents.tool_bubble(1, "edit_file_v2", {"relativeWorkspacePath": "cart.py"}, result)
    keep_chat(cursor, "chat-1", [edit], **stating(root))
    project.import_transcripts()
    assert outcomes(project) == [("Write cart.py +1 −1", "ok")]
    assert project.detail(calls(project)[0].id).edits[0].before == CART

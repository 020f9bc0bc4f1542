"""An import with no path finds each agent's transcripts of this project, and no others."""

import json
import re
from pathlib import Path

import pytest

from tests.importers.formats import agents
from tests.importers.formats.basics import lines

SETTINGS = {
    "linux": ".config",
    "macOS": "Library/Application Support",
    "Windows": "AppData/Roaming",
}


def put(path, records):
    path = Path.home() / path
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(lines(records) if isinstance(records, list) else json.dumps(records))


def dashed(folder):
    return re.sub(r"[^A-Za-z0-9]", "-", str(folder))


def copilot_chat(folder, n, settings=".config", editor="Code"):
    workspace = f"{settings}/{editor}/User/workspaceStorage/{n}"
    put(f"{workspace}/workspace.json", {"folder": folder.as_uri()})
    put(f"{workspace}/chatSessions/chat.jsonl", agents.copilot_chat())


def cline(folder, n):
    put(f".cline/data/sessions/{n}/{n}.json", {"cwd": str(folder)})
    put(f".cline/data/sessions/{n}/{n}.messages.json", agents.cline(str(folder)))


def cline_task(folder, n):
    tasks = ".config/Code/User/globalStorage/saoudrizwan.claude-dev/tasks"
    put(f"{tasks}/{n}/api_conversation_history.json", agents.cline_task(str(folder)))


def copilot_cli(folder, n):
    put(f".copilot/session-state/{n}/events.jsonl", agents.copilot_cli(str(folder)))


def cursor(folder, n):
    transcripts = f".cursor/projects/{dashed(folder)[1:]}/agent-transcripts"
    put(f"{transcripts}/{n}/{n}.jsonl", agents.cursor(str(folder)))


def pi(folder, n):
    put(f".pi/agent/sessions/-{dashed(folder)}--/{n}_pi-1.jsonl", agents.pi(str(folder)))


def qwen_code(folder, n):
    put(f".qwen/projects/{dashed(folder)}/chats/qwen-1.jsonl", agents.qwen_code(str(folder)))


WRITERS = [copilot_chat, copilot_cli, cline, cline_task, cursor, pi, qwen_code]


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize("started_in", [".", "src/ü 2"])
def test_only_this_projects_transcript_is_found(project, root, write, started_in):
    folder = root / started_in
    folder.mkdir(parents=True, exist_ok=True)
    write(root.with_name("shop-2"), 1)
    assert project.import_transcripts().files == 0
    write(folder, 2)
    report = project.import_transcripts()
    assert (report.files, report.tool_calls, report.warnings) == (1, 3, ())


@pytest.mark.parametrize("system", SETTINGS)
def test_an_editor_is_found_on_any_system(project, root, system):
    copilot_chat(root, 1, SETTINGS[system], "Code - Insiders")
    assert project.import_transcripts().tool_calls == 3


@pytest.mark.parametrize(
    ("write", "variable", "default"),
    [
        (copilot_chat, "XDG_CONFIG_HOME", ".config"),
        (copilot_chat, "APPDATA", ".config"),
        (copilot_cli, "COPILOT_HOME", ".copilot"),
        (cline, "CLINE_DIR", ".cline"),
        (cline, "CLINE_DATA_DIR", ".cline/data"),
        (cline, "CLINE_SESSION_DATA_DIR", ".cline/data/sessions"),
        (pi, "PI_CODING_AGENT_DIR", ".pi/agent"),
        (qwen_code, "QWEN_RUNTIME_DIR", ".qwen"),
    ],
)
def test_a_variable_moves_a_folder(project, root, tmp_path, monkeypatch, write, variable, default):
    write(root, 1)
    monkeypatch.setenv(variable, str((Path.home() / default).rename(tmp_path / "moved")))
    assert project.import_transcripts().tool_calls == 3


def test_the_list_says_what_is_where_and_imports_nothing(cli, root):
    pi(root, 1)
    sessions = str(Path.home() / ".pi/agent/sessions")
    places = cli.json("import", "--list")["places"]
    assert [place for place in places if place["exists"]] == [
        {"agent": "pi", "path": sessions, "exists": True, "transcripts": 1}
    ]
    shown = cli("import", "--list").out
    assert f"pi: 1 transcript\n       1  {sessions}\n" in shown
    assert "qwen-code: none\n  absent  " in shown
    assert list(root.iterdir()) == []
    assert cli("import", "--list", "a.jsonl").code == 2


def test_a_folder_in_which_nothing_is_recognised_says_so(cli, root):
    (root / "notes.json").write_text("{}")
    assert cli("import", root).out.splitlines() == [
        "No transcript was recognised.",
        "Skipped 1 file in no known format.",
    ]

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from replay_tui import InputError
from tests.support import every_byte

BIN = Path(sys.executable).parent
CLAUDE, CODEX, GEMINI = ".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json"
CLAUDE_SERVERS, CODEX_SERVERS = ".mcp.json", ".codex/config.toml"
THEIRS = {
    "permissions": {"allow": ["Bash(make test)"], "note": "für alle"},
    "hooks": {
        "PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "./check"}]}],
        "Stop": [{"hooks": [{"type": "command", "command": "replay-tui import && make report"}]}],
    },
}


def write(path, text):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_bytes(text.encode())


def commands(path):
    hooks = json.loads(Path(path).read_text(encoding="utf-8"))["hooks"]
    return {
        event: [handler["command"] for group in groups for handler in group["hooks"]]
        for event, groups in hooks.items()
    }


@pytest.fixture
def linked(tmp_path, monkeypatch):
    """The program as pipx installs it: a link in a folder that is on PATH."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/replay-tui").symlink_to(BIN / "replay-tui")
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.defpath}")
    return tmp_path / "bin/replay-tui"


def test_it_shows_the_change_and_makes_none(cli, root):
    shown = cli("setup").out
    assert f"Create {CODEX}" in shown
    assert "hook --agent codex" in shown
    assert "Add --yes to change 5 files" in shown
    assert "each hook in /hooks" in shown
    assert list(root.iterdir()) == []


def test_each_agent_gets_its_own_events(cli, linked):
    answer = cli.json("setup", "--yes")
    assert [(c["path"], c["action"]) for c in answer["changes"]] == [
        (path, "create") for path in (CLAUDE, CLAUDE_SERVERS, CODEX, CODEX_SERVERS, GEMINI)
    ]
    importing = ["replay-tui import >/dev/null || exit 1"]
    claude, codex, gemini = (
        [f"replay-tui hook --agent {name} || exit 1"]
        for name in ("claude-code", "codex", "gemini-cli")
    )
    assert commands(CLAUDE) == {"PreToolUse": claude, "Stop": importing}
    assert commands(CODEX) == {"PreToolUse": codex, "Stop": importing}
    assert commands(GEMINI) == {"BeforeTool": gemini, "AfterTool": gemini, "AfterAgent": importing}


@pytest.mark.parametrize(("indent", "end"), [(2, "\n"), (4, "\r\n"), ("\t", "\n")])
def test_other_settings_stay_and_removing_gives_the_file_back(project, root, indent, end):
    write(CLAUDE, (json.dumps(THEIRS, indent=indent, ensure_ascii=False) + "\n").replace("\n", end))
    before = every_byte(root)
    changes = project.setup(confirm=True).changes
    assert [line for line in changes[0].diff.split("\n")[2:] if line[0] == "-"] == []
    assert [len(each) for each in commands(CLAUDE).values()] == [2, 2]
    assert project.setup(confirm=True).changes == []
    project.setup(remove=True, confirm=True)
    assert every_byte(root) == before
    assert [path.name for path in root.iterdir()] == [".claude"]
    assert project.setup(remove=True, confirm=True).changes == []


def test_the_mcp_server_is_registered_for_each_agent(project, linked):
    project.setup(confirm=True)
    servers = [
        json.loads(Path(CLAUDE_SERVERS).read_text())["mcpServers"],
        tomllib.loads(Path(CODEX_SERVERS).read_text())["mcp_servers"],
        json.loads(Path(GEMINI).read_text())["mcpServers"],
    ]
    started = [(each["replay-tui"]["command"], each["replay-tui"]["args"]) for each in servers]
    assert started == [("replay-tui", ["mcp"])] * 3


@pytest.mark.parametrize(
    "text",
    [
        '# Ours\nmodel = "m"\n',
        'model = "m"\r\n\r\n[mcp_servers.db]\r\ncommand = "db"  # Ours\r\n',
        '[mcp_servers.db]\ncommand = "db"\n\n[features]\napps = false\n',
        'mcp_servers = { db = { command = "db" } }\n',
    ],
)
def test_codex_keeps_its_other_settings_and_comments(project, text):
    write(CODEX_SERVERS, text)
    project.setup("codex", confirm=True)
    settings = tomllib.loads(Path(CODEX_SERVERS).read_text())
    assert settings["mcp_servers"].pop("replay-tui")["required"] is True
    assert settings == {"mcp_servers": {}} | tomllib.loads(text)
    assert project.setup("codex").changes == []
    project.setup(remove=True, confirm=True)
    assert Path(CODEX_SERVERS).read_bytes().decode().split() == text.split()


def test_codex_settings_that_would_change_their_meaning_are_left_alone(cli, root):
    write(CODEX_SERVERS, 'mcp_servers.db.command = "db"\nmodel = "m"\n')
    before = every_byte(root)
    assert "dotted keys" in cli.error("setup", "--yes")[2]
    assert every_byte(root) == before


def test_a_server_that_a_person_starts_in_their_own_way_stays(project):
    text = json.dumps({"mcpServers": {"replay-tui": {"command": "uvx", "args": ["x", "mcp"]}}})
    write(CLAUDE_SERVERS, text)
    for remove in (False, True):
        project.setup(remove=remove, confirm=True)
        assert Path(CLAUDE_SERVERS).read_text() == text


def test_only_the_named_agents_are_changed(cli, root):
    cli.json("setup", "--agent", "codex", "--agent", "gemini-cli", "--yes")
    cli.json("setup", "--agent", "gemini-cli", "--remove", "--yes")
    assert set(every_byte(root)) == {CODEX, CODEX_SERVERS}


def test_a_program_that_has_moved_is_followed_and_a_persons_edits_stay(project, request):
    assert str(BIN / "replay-tui") in project.setup("codex", confirm=True).notes[-1]
    settings = json.loads(Path(CODEX).read_text())
    ours = settings["hooks"]["PreToolUse"][0]["hooks"]
    ours[0]["timeout"] = 3
    ours.append({"type": "command", "command": "./check"})
    write(CODEX, json.dumps(settings))
    request.getfixturevalue("linked")
    project.setup("codex", confirm=True)
    assert commands(CODEX)["PreToolUse"] == ["replay-tui hook --agent codex || exit 1", "./check"]
    assert '"timeout": 3' in Path(CODEX).read_text()
    project.setup(remove=True, confirm=True)
    assert commands(CODEX) == {"PreToolUse": ["./check"]}


def test_a_program_that_is_not_installed_refuses_no_call(project, linked):
    project.setup("gemini-cli", confirm=True)
    linked.unlink()
    (command,) = commands(GEMINI)["BeforeTool"]
    assert subprocess.run(command, shell=True, capture_output=True).returncode == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"theme": ', "it is not JSON"),
        ('{\n  // ours\n  "theme": "dark"\n}', "the comment in line 2 would be lost"),
        ("[]", "it is not a JSON object"),
        ('{"hooks": []}', "`hooks` is not an object"),
        ('{"hooks": {"AfterAgent": {}}}', "`AfterAgent` is not a list"),
    ],
)
def test_a_file_that_it_cannot_keep_whole_stops_every_change(cli, root, text, cause):
    write(GEMINI, text)
    code, _, message = cli.error("setup", "--yes")
    assert (code, GEMINI in message, cause in message) == (2, True, True)
    assert cli.json("setup", "--remove", "--yes")["changes"] == []
    assert every_byte(root) == {GEMINI: text.encode()}


def test_an_unknown_agent_is_an_error(project):
    with pytest.raises(InputError, match="one of claude-code, codex, gemini-cli"):
        project.setup("cursor")

"""The package, installed as a user would and run from outside the checkout."""

import json
import os
import pty
import select
import subprocess
import sys
from pathlib import Path

import pytest

from replay_tui import __version__

pytestmark = pytest.mark.installs
TOP = Path(__file__).resolve().parents[1]
PATIENCE_SECONDS = 60


def output_of(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module", params=["wheel", "git"])
def programs(request, tmp_path_factory):
    """The `bin` folder of a new environment. From git, it is the last commit that is installed."""
    folder = tmp_path_factory.mktemp(request.param)
    output_of(sys.executable, "-m", "venv", folder)
    pip, source = folder / "bin/pip", f"git+{TOP.as_uri()}"
    if request.param == "wheel":
        output_of(pip, "wheel", "--no-deps", "--wheel-dir", folder, TOP)
        (source,) = folder.glob("*.whl")
    output_of(pip, "install", "--constraint", TOP / "constraints.txt", source)
    return folder / "bin"


def test_both_commands_run(programs):
    assert output_of(programs / "replay-tui", "--version") == f"replay-tui, version {__version__}\n"
    node_id = output_of(programs / "nooa", "replay", "add", "A").strip()
    assert node_id in output_of(programs / "replay-tui", "show", "A")


def test_without_their_extra_the_servers_say_how_to_install_it(programs):
    for command in ("mcp", "serve"):
        done = subprocess.run([programs / "replay-tui", command], capture_output=True, text=True)
        assert (done.returncode, "'.[server]'" in done.stderr) == (1, True)
    shown = output_of(programs / "replay-tui", "setup")
    assert ("'.[server]'" in shown, ".mcp.json" in shown) == (True, False)


def play(command, *scenes):
    """Run a program in a terminal. Each scene has texts to wait for, and keys to press then."""
    ours, theirs = pty.openpty()
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    environment = os.environ | {"TERM": "xterm-256color", "COLUMNS": "120", "LINES": "36"}
    program = subprocess.Popen(command, env=environment, **streams)
    try:
        for texts, keys in scenes:
            drawn = b""
            while not all(text.encode() in drawn for text in texts):
                assert select.select([ours], [], [], PATIENCE_SECONDS)[0], (texts, drawn[-2000:])
                drawn += os.read(ours, 1 << 16)
            os.write(ours, keys.encode())
        while program.poll() is None:
            if select.select([ours], [], [], 0.1)[0]:
                os.read(ours, 1 << 16)
        assert program.returncode == 0
    finally:
        program.kill()
        os.close(ours)
        os.close(theirs)


def test_the_demo_opens_with_its_styles(programs):
    # Only the stylesheets give the panes their round corners.
    play([programs / "replay-tui", "demo"], (["╭", "SAMPLE", "Runs"], "q"))


def test_the_readmes_path_leads_from_a_line_to_a_stopped_edit(programs, monkeypatch):
    program = programs / "replay-tui"
    output_of(program, "demo", "--out", "sample")
    monkeypatch.chdir("sample")
    play(
        [program, "ui", "src/cart.py:22"],
        (["Asked"], "i"),
        (["lines still stand"], "g"),
        (["no_type_ignore"], "\r"),
        (["what came next"], "A"),
        (["Adopt"], "\r"),
        (["Adopted"], "q"),
    )
    output_of(program, "setup", "--yes")
    edit = {"file_path": "src/api.py", "old_string": "x", "new_string": "x  # type: ignore"}
    event = {"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": edit}
    answer = output_of(program, "hook", "--agent", "claude-code", input=json.dumps(event))
    assert json.loads(answer)["hookSpecificOutput"]["permissionDecision"] == "ask"


def test_bash_completes_commands_and_flags(programs):
    script = """
        eval "$(_REPLAY_TUI_COMPLETE=bash_source replay-tui)"
        COMP_WORDS=(replay-tui "$@"); COMP_CWORD=$#
        _replay_tui_completion replay-tui; echo "${COMPREPLY[@]}"
    """
    environment = os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
    offers = {"imp": "import impact", "loop replay --w": "--window", "import --format cod": "codex"}
    for words, offered in offers.items():
        assert (
            output_of("bash", "-c", script, "-", *words.split(), env=environment) == f"{offered}\n"
        )


def test_a_program_is_type_checked_against_it(programs):
    Path("program.py").write_text("from replay_tui import Project\nreveal_type(Project().add('A'))")
    checker = [sys.executable, "-m", "mypy", "--python-executable", programs / "python"]
    assert "nodes.Node" in output_of(*checker, "program.py")


def test_the_extras_are_left_out_and_are_asked_for_by_name(programs):
    installed = output_of(programs / "pip", "freeze").lower()
    assert ("textual" in installed, "langchain" in installed, "neo4j" in installed) == (
        True,
        False,
        False,
    )
    from_neo4j = ["block", "extract", "--from", "bolt://localhost:1", "--source", "a", "--out", "b"]
    for extra, arguments in (("rescue", ["rescue"]), ("neo4j", from_neo4j)):
        done = subprocess.run([programs / "replay-tui", *arguments], capture_output=True, text=True)
        assert (done.returncode, f".[{extra}]" in done.stderr) == (1, True)

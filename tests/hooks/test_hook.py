import json
import os
import subprocess

import pytest

from tests.hooks.support import POLICY, SKIP, adopt_guards
from tests.loop.support import set_policy
from tests.support import COMMAND, calls, every_byte, git, import_session, process, session

AGENTS = ("claude-code", "codex", "gemini-cli")
DENIED = "replay-tui guard `keep_migrations`: Add a new migration."


@pytest.fixture(autouse=True)
def guarded(project, monkeypatch):
    for name in ("CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR"):
        monkeypatch.delenv(name, raising=False)
    git("init", "-q")
    adopt_guards(project)


def event(agent, tool, arguments, cwd=None, after=False):
    names = ("BeforeTool", "AfterTool") if agent == "gemini-cli" else ("PreToolUse", "PostToolUse")
    call = {"tool_name": tool, "tool_input": arguments}
    return {"hook_event_name": names[after], "cwd": str(cwd or os.getcwd()), **call}  # noqa: PTH109


def command(agent, line, **options):
    tool = "run_shell_command" if agent == "gemini-cli" else "Bash"
    return event(agent, tool, {"command": line}, **options)


def write(agent, path, line, **options):
    if agent == "codex":
        patch = f"*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch\n"
        return event(agent, "apply_patch", {"command": patch}, **options)
    tool = "write_file" if agent == "gemini-cli" else "Write"
    return event(agent, tool, {"file_path": str(path), "content": f"{line}\n"}, **options)


def decision(answer):
    """The action and its reason, in whichever agent's form."""
    if answer and "decision" in answer:
        return answer["decision"], answer["reason"]
    fields = (answer or {}).get("hookSpecificOutput", {})
    return fields.get("permissionDecision"), fields.get("permissionDecisionReason")


def hook(content, *arguments, **options):
    text = content if isinstance(content, str) else json.dumps(content)
    done = process("hook", *arguments, input=text, **options)
    assert done.returncode == 0
    return json.loads(done.stdout) if done.stdout else None, done.stderr


@pytest.mark.parametrize("agent", AGENTS)
def test_a_denial_is_in_the_agents_own_form(agent):
    fields = {"permissionDecision": "deny", "permissionDecisionReason": DENIED}
    expected = {"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}}
    if agent == "gemini-cli":
        expected = {"decision": "deny", "reason": DENIED}
    assert hook(command(agent, "rm db/migrations/1.sql"), "--agent", agent) == (expected, "")


@pytest.mark.parametrize("agent", AGENTS)
def test_an_edit_is_denied_by_its_file_and_its_lines(project, root, agent):
    def action(path, line):
        return decision(project.hook(agent, write(agent, path, line)))[0]

    assert action(root / "tests/test_a.py", SKIP) == action("tests/test_a.py", SKIP) == "deny"
    assert action("src/a.py", SKIP) is action("tests/test_a.py", f"{SKIP}(reason='x')") is None


@pytest.mark.parametrize("agent", AGENTS)
def test_with_no_objection_it_prints_nothing(agent):
    assert hook(command(agent, "ls db/migrations"), "--agent", agent) == (None, "")


def test_only_claude_code_asks_and_the_others_deny_and_say_why(project):
    claude, *others = (decision(project.hook(a, command(a, "touch RELEASE"))) for a in AGENTS)
    assert claude == ("ask", "replay-tui guard `releases`: A person makes releases.")
    for action, reason in others:
        assert (action, reason.split("\n")[0]) == ("deny", claude[1])
        assert "cannot ask" in reason


@pytest.mark.parametrize(
    ("agent", "name"), list(zip(AGENTS, ("PreToolUse", "PreToolUse", "AfterTool"), strict=True))
)
def test_a_warning_comes_once_where_the_model_will_read_it(project, agent, name):
    events = (write(agent, "a.py", "print(1)", after=after) for after in (False, True))
    (answer,) = filter(None, (project.hook(agent, each) for each in events))
    assert (
        answer["hookSpecificOutput"]
        .pop("additionalContext")
        .startswith("replay-tui guard `no_prints`: Use the logger.")
    )
    assert answer == {"hookSpecificOutput": {"hookEventName": name}}


def test_the_strictest_guard_decides_and_every_reason_is_given(project):
    line = "echo 'print(1)' > a.py; touch RELEASE db/migrations/2.sql"
    action, reason = decision(project.hook("claude-code", command("claude-code", line)))
    assert (action, reason.split("`")[1::2]) == (
        "deny",
        ["keep_migrations", "releases", "no_prints"],
    )


def test_paths_start_at_the_project_wherever_the_call_runs(root, tmp_path):
    (root / "db").mkdir()

    def action(agent, line, folder, **options):
        return decision(hook(command(agent, line, cwd=folder), "--agent", agent, **options)[0])[0]

    assert action("codex", "rm -r migrations", root / "db", cwd=tmp_path) == "deny"
    assert action("codex", "rm -r shop/db/migrations", tmp_path) == "deny"
    assert action("codex", "rm -r db/migrations", tmp_path) is None
    away = {"cwd": tmp_path, "env": {"CLAUDE_PROJECT_DIR": str(root)}}
    assert action("claude-code", "rm -r shop/db/migrations", tmp_path, **away) == "deny"


@pytest.mark.parametrize("place", ["../feature", ".claude/worktrees/feature"])
def test_a_worktree_has_the_guards_of_its_main_checkout(root, place):
    git("commit", "-q", "--allow-empty", "-m", "Start")
    git("worktree", "add", "-q", place)
    top = (root / place).resolve()
    call = write("claude-code", top / "db/migrations/1.sql", "x", cwd=top)
    assert decision(hook(call, "--agent", "claude-code", cwd=top)[0]) == ("deny", DENIED)


def test_the_shared_options_may_come_first(root, tmp_path):
    call = json.dumps(command("codex", "rm -r db/migrations", cwd="/home/dev/shop"))
    done = process("--root", root, "--json", "hook", "--agent=codex", input=call, cwd=tmp_path)
    assert decision(json.loads(done.stdout)) == ("deny", DENIED)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "--agent is missing"),
        (["--agent"], "requires argument"),
        (["--agent", "cursor"], "not 'cursor'"),
        (["--agent", "codex", "--loud"], "--loud not recognized"),
        (["--agent", "codex", "now"], "unexpected 'now'"),
        (["--agent", "codex", "--root", "missing"], "is not a folder"),
    ],
)
def test_bad_arguments_let_the_call_through_with_a_warning(arguments, cause):
    answer, warning = hook(command("codex", "rm -r db/migrations"), *arguments)
    assert list(answer) == ["systemMessage"]
    assert cause in answer["systemMessage"] in warning


@pytest.mark.parametrize(
    "text", ["", "{", "[]", "{}", "[" * 100_000], ids=lambda text: repr(text[:3])
)
def test_input_that_is_no_event_gets_a_warning_and_no_answer(text):
    answer, warning = hook(text, "--agent", "claude-code")
    assert (answer, "The event" in warning) == (None, True)


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize("arguments", [{}, [], 7, "", {"command": 7, "file_path": [], "edits": 1}])
def test_arguments_of_any_shape_meet_no_guard(project, agent, arguments):
    for tool in ("Bash", "Edit", "Write", "Read", "apply_patch", "replace", "mcp__db__query"):
        assert project.hook(agent, event(agent, tool, arguments)) is None


def test_other_events_are_passed_over(project):
    assert project.hook("codex", {"hook_event_name": "Stop"}) is None


@pytest.mark.parametrize("fault", ["[config", "[config.x]\nmatch = { added = '(' }"])
def test_a_broken_policy_blocks_nothing_and_tells_the_person(project, fault):
    set_policy(project, POLICY + fault)
    answer, _ = hook(command("codex", "rm -r db/migrations"), "--agent", "codex")
    assert list(answer) == ["systemMessage"]
    assert "valid" in answer["systemMessage"]


def test_with_no_store_it_says_nothing_and_makes_none(tmp_path):
    (tmp_path / "bare").mkdir()
    call = command("codex", "rm -r db/migrations", cwd=tmp_path / "bare")
    assert hook(call, "--agent", "codex", cwd=tmp_path / "bare") == (None, "")
    assert list((tmp_path / "bare").iterdir()) == []


def test_an_agent_that_has_gone_gets_exit_code_0():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "hook", "--agent", "codex"], **pipes) as running:
        running.stdout.close()
        running.stdin.write(json.dumps(command("codex", "rm -r db/migrations")).encode())
    assert running.returncode == 0


def test_it_opens_no_graph_runs_no_analyzer_and_imports_little(project, root):
    set_policy(project, POLICY + '[config.ours]\ncommand = ["touch", "ran"]')
    (root / ".nooa/replay.json").write_text("damaged")
    before = every_byte(root)
    call = command("codex", "rm -r db/migrations")
    answer, imports = hook(call, "--agent", "codex", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert decision(answer) == ("deny", DENIED)
    assert every_byte(root) == before
    imported = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "tomllib" in imported
    assert not imported & {"click", "pydantic", "sqlite3", "replay_tui.core.graph"}


def test_a_call_that_it_stopped_is_imported_as_such(project):
    arguments = {"command": "rm -r db/migrations"}
    _, reason = decision(project.hook("claude-code", event("claude-code", "Bash", arguments)))
    run = session()
    run.result(run.call("Bash", arguments), f"PreToolUse:Bash hook error: {reason}", failed=True)
    import_session(project, run)
    (step,) = calls(project)
    assert step.label == "rm -r db/migrations: stopped by the guard keep_migrations"
    assert (step.meta["refused"], step.meta["guard"], step.files) == ("hook", "keep_migrations", ())


def test_help_is_as_for_any_command(cli):
    assert "--agent [claude-code|codex|gemini-cli]" in cli("hook", "--help").out

"""Checks and refusals, from a transcript to what the commands show."""

import json

import pytest

from replay_tui.api.glyphs import glyph_of
from replay_tui.core.base.errors import InputError
from replay_tui.core.model.facts import call_facts, check_of
from tests.support import calls, import_session, session, stored

GO_FAIL = "--- FAIL: TestTotal (0.00s)\nFAIL\nFAIL\tshop/cart\t0.004s\nFAIL"
USER, HOOK, SETTINGS = "refused by the user", "refused by a hook", "refused by the agent's settings"
GUARD = "stopped by the guard no_pipes"
CANCELLED = "cancelled, as another call failed"


def found(project, query):
    return [project.snapshot()[match.id].label for match in project.search(query)]


@pytest.fixture
def piped(project):
    run = session()
    run.bash("go test ./... | tail", GO_FAIL)
    run.bash("mise run lint | tail", "[lint] ERROR task failed")
    run.bash("cat ci.log", "3 failed, 1 passed in 2s")
    run.bash("go build ./... | head")
    run.bash("pytest | tail -1", "4 passed in 2s")
    import_session(project, run)
    return project


def test_a_hidden_failure_is_shown_as_one_and_keeps_its_status(piped):
    assert [f"{glyph_of(step)} {step.label}" for step in calls(piped)] == [
        "✗ go test ./... | tail: 1 failed",
        "✗ mise run lint | tail: failed",
        "✓ cat ci.log",
        "? go build ./... | head: outcome unknown",
        "✓ pytest | tail -1: 4 passed",
    ]
    assert {step.status for step in calls(piped)} == {"ok"}
    assert calls(piped)[0].error == "--- FAIL: TestTotal (0.00s)"
    (run,) = piped.runs()
    assert run.failed == 0
    assert piped.snapshot().failures_in(run.id) == calls(piped)[:2]


def test_search_filters_by_check(piped):
    assert len(found(piped, "check:failed")) == 2
    assert found(piped, "check:passed") == ["pytest | tail -1: 4 passed"]
    assert len(found(piped, "check:failed check:unknown go")) == 2
    with pytest.raises(InputError, match="passed, failed, unknown"):
        found(piped, "check:red")


def test_steps_of_the_first_release_get_a_guess(piped, root):
    graph = stored(root)
    for node in graph["nodes"]:
        node["meta"] = {k: v for k, v in node["meta"].items() if k not in ("reader", "check")}
    (root / ".nooa/replay.json").write_text(json.dumps(graph))
    assert list(map(check_of, calls(piped))) == ["failed", "unknown", None, "unknown", "passed"]


def test_added_steps_get_a_guess(project):
    project.add("red", command="uv run pytest -q", status="error")
    project.add("green", command="make test | tail", status="ok")
    project.add("no check", command="cat pytest.log", status="error")
    assert (found(project, "check:failed"), found(project, "check:passed")) == (["red"], ["green"])


@pytest.mark.parametrize(
    ("command", "output", "code", "expected"),
    [
        ("ls", "", 0, "failed"),
        ("pytest", "1 passed in 1s", 0, "passed"),
        ("touch cart.py", "", 0, None),
        ("touch /tmp/notes", "", 0, "failed"),
        ("touch cart.py && pytest | tail", "", 0, "unknown"),
    ],
)
def test_a_runs_last_check_is_the_one_after_its_last_edit(project, command, output, code, expected):
    run = session()
    run.bash("go test ./... | tail", GO_FAIL)
    with run.agent("Finish", "Finish it.", "Done."):
        run.bash(command, output, code)
    import_session(project, run)
    assert project.runs()[0].to_json()["last_check"] == expected


@pytest.mark.parametrize(
    ("said", "ending"),
    [
        ("The user doesn't want to proceed with this tool use.", USER),
        ("exec command rejected by user", USER),
        ("[Operation Cancelled] Reason: User did not allow tool call", USER),
        ("PreToolUse:Bash hook error: [guard]: not here", HOOK),
        ("Script error:\nCommand blocked by PreToolUse hook: not here", HOOK),
        ("Tool execution blocked: not here", HOOK),
        ("PreToolUse:Bash hook error: replay-tui guard `no_pipes`: Not here.", GUARD),
        ("replay-tui guard `no_pipes`: Not here.", GUARD),
        ("Permission to use Bash with command touch\na.py has been denied.", SETTINGS),
        ("<tool_use_error>Sibling tool call errored</tool_use_error>", CANCELLED),
        ("<tool_use_error>Cancelled: parallel tool call Bash(ls) errored", CANCELLED),
    ],
)
def test_a_call_that_was_refused_or_cancelled_did_nothing(project, said, ending):
    run = session()
    command = "echo x > a.py && pytest"
    run.result(run.call("Bash", {"command": command}), said, failed=True)
    import_session(project, run)
    (step,) = calls(project)
    assert step.label == f"{command}: {ending}"
    assert (step.files, check_of(step), project.runs()[0].files_changed) == ((), None, ())


def test_a_command_that_prints_a_refusal_has_run(project):
    run = session()
    run.bash("./guard", "Tool execution blocked: not here", code=2)
    run.bash("cat log", "Tool execution blocked: not here")
    import_session(project, run)
    assert not any(call_facts(step).did_nothing for step in calls(project))


@pytest.mark.parametrize("distinct", [2500, 50])
def test_a_rewrite_of_part_of_a_long_file_counts_only_the_lines_that_changed(project, distinct):
    old = [f"line {number % distinct}\n" for number in range(2500)]
    new = [
        f"new {n}\n" if n in (4, 2494) or 1000 <= n < 1428 else line for n, line in enumerate(old)
    ]
    run = session()
    run.result(
        run.call("Write", {"file_path": "long.txt", "content": "".join(new)}),
        "Written.",
        facts={"filePath": "long.txt", "originalFile": "".join(old)},
    )
    import_session(project, run)
    assert calls(project)[0].label == "Write long.txt +430 −430"

import json
import signal
import subprocess
import time

import pytest

from replay_tui.core.execution.sandbox import why_no_sandbox
from tests.rescue.support import HANG, RIGHT, WRONG, call, write
from tests.support import COMMAND, NOW, every_byte, git

FLAGS = ["--no-sandbox"] if why_no_sandbox() else []
PATCH = (
    "--- a/calc.py\n+++ b/calc.py\n@@ -1,2 +1,2 @@\n def add(a, b):\n-   "
    " return a - b\n+    return a + b\n"
)


def users_state(root):
    files = {
        name: data
        for name, data in every_byte(root).items()
        if not name.startswith((".git/", ".nooa/"))
    }
    return (
        files,
        (root / ".git/index").read_bytes(),
        git("rev-parse", "HEAD"),
        git("worktree", "list"),
    )


def branches():
    return git("branch", "--format=%(refname:short)").split()


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_repair_at_the_first_try(repository, model, project, root, cli, provider):
    repository()
    for name in ("staged.txt", "draft.txt", ".env"):
        (root / name).write_text("mine")
    git("add", "staged.txt")
    before = users_state(root)
    model.agent = [
        call("open_file", path="calc.py"),
        call("apply_patch", patch=PATCH),
        call("run_tests"),
        "Mended.",
    ]
    answer = cli.json("rescue", "--model", f"{provider}:m", "--now", NOW, *FLAGS)
    assert (answer["outcome"], answer["failing_before"], answer["failing_after"]) == (
        "fixed",
        ["test_calc.py::test_add"],
        [],
    )
    assert git("show", f"{answer['branch']}:calc.py") == RIGHT
    assert git("diff", "--name-only", "main", answer["branch"]).split() == [
        "calc.py",
        "draft.txt",
        "staged.txt",
    ]
    assert users_state(root) == before
    assert all(
        text in str(model.requests[0])
        for text in ("| test_calc.py::test_add | assert -1 == 5 |", "return a - b")
    )
    tools = [node.tool for node in project.nodes() if node.tool]
    assert tools == [
        "run_tests",
        "open_file",
        "apply_patch",
        "run_tests",
        "run_tests",
        "critic_review",
        "commit",
    ]
    assert (project.runs()[0].tokens, project.check()) == (50, [])
    assert project.impact("last:3").counts["escaped"] == 1
    (audit,) = project.memory.audits()
    assert (audit.status, project.memory.replay(audit.id, run=True).verdict) == (
        "resolved",
        "same_result",
    )


def test_a_second_try_knows_the_first_and_is_a_fix_of_it(repository, model, rescue, project):
    repository(max_iterations=2)
    project.fix(project.add("earlier", error="assert 1 == 5").id, "the test failed to assert a sum")
    model.agent = [
        call("plan_todo", items=["try times"]),
        write(WRONG.replace("a - b", "a * b")),
        "Done.",
        write(RIGHT),
        "Done.",
    ]
    result = rescue()
    second = [r for r in model.requests if r.get("tools")][-1]["messages"][1]["content"]
    assert all(
        text in second
        for text in (
            "Attempt 1 failed: 1 test failed",
            "+    return a * b",
            "- try times",
            "historical_context",
        )
    )
    assert (result.outcome, git("rev-list", "--count", result.branch).strip()) == ("fixed", "2")
    assert (
        "a * b" in project.detail([n for n in project.nodes() if n.is_fix][-1].fix_of).edits[0].new
    )


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (None, "no file was changed"),
        (RIGHT.replace("2 * a", "3 * a"), "1 test failed"),
        (
            "import pytest\n" + RIGHT.replace("return 2 * a", "pytest.skip()"),
            "test_double is now skipped or gone",
        ),
        ("def add(", "test failed"),
        ("import os\nos._exit(0)\n", "the tests did not run to their end"),
        pytest.param(
            "import time\ntime.sleep(600)\n", "the tests timed out", marks=pytest.mark.slow
        ),
        (
            RIGHT + "open('test_calc.py', 'a').write('#')\n",
            "running the tests changed test_calc.py",
        ),
    ],
)
def test_success_is_measured_and_never_claimed(repository, model, cli, content, reason):
    repository(test_timeout=8 if "sleep" in (content or "") else 300)
    model.agent = [*([write(content)] if content else ()), "All tests pass now."]
    ran = cli("rescue", "--json", *FLAGS)
    answer = json.loads(ran.out)
    assert (ran.code, answer["ok"], answer["outcome"], answer["branch"]) == (
        1,
        False,
        "not_fixed",
        None,
    )
    assert (reason in answer["error"]["message"], branches()) == (True, ["main"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "settings", "outcome"),
    [
        ([429, 500, write(RIGHT), "Done."], {}, "fixed"),
        (
            [
                ("write_file", "{not json"),
                call("no_such_tool"),
                call("open_file"),
                write(RIGHT),
                "Done.",
            ],
            {},
            "fixed",
        ),
        ([write(RIGHT), 500], {}, "model_error"),
        ([429], {}, "model_error"),
        ([("write_file", "{not json")], {}, "model_error"),
        ([call("open_file", path="calc.py")], {"agent_max_steps": 3}, "limit_reached"),
        ([HANG], {"timeout": 5}, "limit_reached"),
    ],
)
def test_what_langchain_would_let_pass_ends_in_the_right_outcome(
    repository, model, rescue, script, settings, outcome
):
    repository(**settings)
    model.agent = list(script)
    assert rescue().outcome == outcome
    assert len(branches()) == 1 + (outcome == "fixed")


@pytest.mark.parametrize(
    ("files", "outcome"),
    [
        ({"calc.py": RIGHT}, "already_green"),
        ({"test_calc.py": ""}, "not_fixed"),
        ({"calc.py": "def add("}, "fixed"),
    ],
)
def test_what_the_first_run_of_the_tests_shows(repository, model, rescue, files, outcome):
    repository(files)
    model.agent = [write(RIGHT), "Done."]
    assert rescue().outcome == outcome
    assert bool(model.requests) == (outcome == "fixed")


def test_the_tests_import_the_worktree_and_not_an_installed_original(
    repository, model, rescue, root, monkeypatch
):
    repository({"lib/calc.py": WRONG})
    git("rm", "-q", "calc.py")
    monkeypatch.setenv("PYTHONPATH", str(root / "lib"))
    model.agent = [write(RIGHT, "lib/calc.py"), "Done."]
    assert rescue().outcome == "fixed"


@pytest.mark.slow
@pytest.mark.parametrize("during", ["the model", "a test"])
def test_ctrl_c_leaves_the_users_repository_as_it_was(repository, model, project, root, during):
    repository()
    sleeper = "import time\ntime.sleep(600)\n"
    model.agent = [write(sleeper), HANG if during == "the model" else call("run_tests")]
    before = users_state(root)
    with subprocess.Popen([*COMMAND, "rescue", *FLAGS], stderr=subprocess.DEVNULL) as process:
        for _ in range(2400):
            if len(model.requests) == 2:
                break
            time.sleep(0.05)
        assert project.nodes()[-1].tool == "write_file", "the run is on the graph while it goes on"
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert (users_state(root), branches()) == (before, ["main"])

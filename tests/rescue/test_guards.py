import socket

import pytest

from replay_tui import InputError
from replay_tui.core.execution.sandbox import why_no_sandbox
from tests.rescue.support import RIGHT, TESTS, call, write
from tests.support import git, process

FILES = {
    ".env": "TOKEN=kestrel\n",
    "pyproject.toml": "[tool.pytest.ini_options]\n",
    "checks.py": "x = 1\n",
}
ESCAPE_TEST = """\
import os, socket, pytest

@pytest.mark.parametrize("code", {attempts})
def test_it(code):
    open("scratch", "w")
    with pytest.raises((OSError, KeyError)):
        eval(code)
"""


def creating(path):
    return call("apply_patch", patch=f"--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+x = 1\n")


def moving(source, target):
    return call(
        "apply_patch",
        patch=f"diff --git a/{source} b/{target}\nrename from {source}\nrename to {target}\n",
    )


def test_every_guard_refuses_on_both_ways_of_writing(
    repository, model, rescue, root, tmp_path, project
):
    outside = tmp_path / "outside"
    outside.mkdir()
    for link, target in (("out", outside), ("alias", ".env"), ("flows", ".github")):
        (root / link).symlink_to(target)
    repository(FILES, agent_max_steps=99)
    blocked = [
        "../x.py",
        f"{outside}/x.py",
        "out/x.py",
        ".github/ci.yml",
        "flows/ci.yml",
        ".GitHub/x",
        "deployment/x",
        "secrets/x",
    ]
    blocked += [
        ".git/config",
        ".git",
        ".nooa/policy.toml",
        "nova.config.yml",
        "conftest.py",
        "a/../tests/x.py",
        "pytest.ini",
        "sitecustomize.py",
    ]
    refused = [
        *(way for path in blocked for way in (write("x = 1\n", path), creating(path))),
        *(
            call("open_file", path=path)
            for path in (".env", "alias", "../shop/.env", "/etc/hostname", ".git")
        ),
        write(TESTS.replace("5", "-1"), "test_calc.py"),
        write("[tool.pytest.ini_options]\naddopts = '-k double'\n", "pyproject.toml"),
        moving("test_calc.py", "gone.py"),
        moving("checks.py", "../checks.py"),
        call("apply_patch", patch="--- a/calc.py\n+++ b/calc.py\n@@ -1 +1 @@\n-not there\n+x\n"),
    ]
    model.agent = [*refused, write(RIGHT), "Done."]
    result = rescue()
    statuses = [node.status for node in project.nodes() if node.tool][1:]
    assert statuses[: len(refused) + 1] == ["error"] * len(refused) + ["ok"]
    assert "does not apply" in model.tool_answers()[-2]
    assert git("diff", "--name-only", "main", result.branch).split() == ["calc.py"]
    assert ("kestrel" in str(model.requests), list(outside.iterdir())) == (False, [])


@pytest.mark.parametrize("limit", ["max_affected_files", "max_patch_lines"])
def test_the_limits_count_the_whole_change(repository, model, rescue, limit):
    repository(**{limit: 2})
    model.agent = [write("x = 1\n", "a.py"), creating("b.py"), write("x = 1\n", "c.py"), "Done."]
    rescue()
    assert [f"{limit} is 2" in answer for answer in model.tool_answers()] == [False, False, True]


def test_the_user_can_allow_edits_of_tests(repository, model, rescue):
    repository()
    model.agent = [write(TESTS.replace("5", "-1"), "test_calc.py"), "Done."]
    assert rescue(allow_test_edits=True).outcome == "fixed"


def test_a_tool_from_python_is_behind_the_same_guards(repository, model, rescue):
    def swap(workspace, path: str, old: str, new: str) -> str:
        """Replace text in a file."""
        workspace.write(path, workspace.read(path).replace(old, new))
        return str(1 // len(old.strip()))

    repository()
    swaps = (("test_calc.py", "5", "-1"), ("calc.py", " ", " "), ("calc.py", "-", "+"))
    model.agent = [
        *(call("swap", path=path, old=old, new=new) for path, old, new in swaps),
        "Done.",
    ]
    assert rescue(tools=[swap]).outcome == "fixed"
    first, second, third = model.tool_answers()
    assert ("read-only" in first, "ZeroDivisionError" in second, third) == (True, True, "1")


@pytest.mark.skipif(why_no_sandbox() is not None, reason="needs bubblewrap")
def test_the_tests_have_no_network_no_keys_and_only_the_worktree_to_write(repository, rescue, root):
    with socket.create_server(("127.0.0.1", 0)) as server:
        attempts = [
            f"socket.create_connection({server.getsockname()}, 5)",
            f"open({str(root / 'x')!r}, 'w')",
            "open('.git', 'w')",
            "os.environ['OPENAI_API_KEY']",
        ]
        repository({"test_calc.py": ESCAPE_TEST.format(attempts=attempts)})
        assert rescue().reason == "No test fails: 4 passed."


def test_without_a_sandbox_it_refuses_unless_told(repository, cli, monkeypatch):
    repository({"calc.py": RIGHT})
    monkeypatch.setattr(
        "replay_tui.api.rescue.why_no_sandbox", lambda: "bubblewrap is not installed"
    )
    assert cli.error("rescue")[:2] == (1, "rescue.no_sandbox")
    assert cli.json("rescue", "--no-sandbox")["outcome"] == "already_green"


def test_what_is_wrong_before_it_starts_is_named(repository, rescue):
    with pytest.raises(InputError, match="not in a git repository"):
        rescue()
    repository()
    for options, cause in (
        ({"model": "acme:m"}, "is not openai:NAME"),
        ({"max_iterations": 0}, "max_iterations"),
        ({"config": "gone.yml"}, "gone.yml"),
    ):
        with pytest.raises(InputError, match=cause):
            rescue(**options)
    assert git("branch").split() == ["*", "main"]


def test_without_the_extra_it_says_how_to_install_it(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['langchain_core'] = None\n")
    done = process("rescue", env={"PYTHONPATH": str(tmp_path)})
    assert (done.returncode, ".[rescue]" in done.stderr) == (1, True)

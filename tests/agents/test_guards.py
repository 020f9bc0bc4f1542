"""After `setup`, the real clients obey the guards, and their runs come in by themselves."""

from datetime import UTC, datetime

import pytest

from replay_tui import ReplayRequest
from tests.agents.clients import ANSWER, PROMPT, Codex, CodexInCodeMode, GeminiCli
from tests.hooks.support import SKIP, adopt_guards
from tests.support import calls, git, process

pytestmark = pytest.mark.agents


@pytest.mark.parametrize("kind", [Codex, CodexInCodeMode, GeminiCli])
def test_guards_hold_and_the_run_is_imported(project, root, tmp_path, kind):
    git("init", "-q")
    files = {
        "db/migrations/1.sql": "SELECT 1;\n",
        "tests/test_cart.py": "import pytest\n",
    }
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True)
        (root / name).write_text(content)
    adopt_guards(project)
    client = kind(root, tmp_path / "home")
    assert process("setup", "--agent", client.name, "--yes").returncode == 0

    told = client.run(
        client.command("rm migrations/1.sql", folder="db"),
        client.replace("tests/test_cart.py", "import pytest", SKIP),
        client.command("touch RELEASE"),
        client.create("cart.py", "print(total)"),
        client.command("touch allowed"),
        client.command("ls missing"),
    )

    assert {name: (root / name).read_text() for name in files} == files
    assert {path.name for path in root.glob("[!.]*")} == {"db", "tests", "cart.py", "allowed"}
    for reason in ("Add a new migration", "Fix the code", "cannot ask", "Use the logger"):
        assert told.count(reason) == 1, reason
    assert [node.label for node in project.nodes()] == [
        PROMPT,
        "rm migrations/1.sql: stopped by the guard keep_migrations",
        "Edit tests/test_cart.py: stopped by the guard no_skipped_tests",
        "touch RELEASE: stopped by the guard releases",
        "Write cart.py +1",
        "touch allowed",
        "ls missing: exit 2",
        ANSWER,
    ]
    assert [call.failed for call in calls(project)] == [True, True, True, False, False, True]
    assert sorted(project.runs()[0].files_changed) == ["allowed", "cart.py"]
    replayed = project.at(datetime.now(UTC)).loop.replay(ReplayRequest()).incumbent.guards
    guards = ("keep_migrations", "no_skipped_tests", "releases", "no_prints")
    assert [replayed[name].steps for name in guards] == [(c.id,) for c in calls(project)[:4]]

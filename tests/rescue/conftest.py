import shlex
import sys
from threading import Thread

import pytest

from replay_tui.core.execution.sandbox import why_no_sandbox
from tests.rescue.support import TESTS, WRONG, ScriptedModel
from tests.support import git


@pytest.fixture(autouse=True)
def model(monkeypatch):
    with ScriptedModel() as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        for name in ("OPENAI", "ANTHROPIC"):
            monkeypatch.setenv(f"{name}_BASE_URL", f"http://127.0.0.1:{server.server_port}")
            monkeypatch.setenv(f"{name}_API_KEY", "not-a-key")
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.setenv(name, "127.0.0.1")
        yield server
        server.is_released.set()
        server.shutdown()


@pytest.fixture
def repository(root, monkeypatch):
    """Commits a project with one failing test, these files too, and these settings."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")

    def make(files=None, **settings):
        settings = {
            "model": "openai:m",
            "max_iterations": 1,
            "test_command": f"{shlex.quote(sys.executable)} -m pytest -p no:unraisableexception",
        } | settings
        config = "".join(f"{name}: {value}\n" for name, value in settings.items())
        for name, content in (
            {"calc.py": WRONG, "test_calc.py": TESTS, "nova.config.yml": config} | (files or {})
        ).items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(content)
        git("init", "-q", "-b", "main")
        git("add", "-A")
        git("commit", "-qm", "Start")

    return make


@pytest.fixture
def rescue(project):
    return lambda **options: project.rescue(sandbox=why_no_sandbox() is None, **options)

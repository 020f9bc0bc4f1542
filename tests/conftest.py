import gc
import json
import os
import shutil
import signal
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from textual.css import stylesheet

from replay_tui import Project
from replay_tui.cli.main import run
from replay_tui.sample import write_sample
from tests.support import NOW

# Without these, the other agents' folders are under the temporary home.
MOVERS_OF_OTHER_AGENTS = (
    *("XDG_DATA_HOME", "XDG_CONFIG_HOME", "APPDATA", "OPENCODE_DB", "COPILOT_HOME", "CLINE_DIR"),
    *("CLINE_DATA_DIR", "CLINE_SESSION_DATA_DIR", "PI_CODING_AGENT_DIR", "QWEN_RUNTIME_DIR"),
)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# A job started in the background ignores Ctrl-C, and so would the processes that tests send it to.
signal.signal(signal.SIGINT, signal.default_int_handler)

# As in the program itself. Left alone, the garbage collector takes a fifth of the tests' time.
gc.set_threshold(200_000)


def pytest_xdist_auto_num_workers():
    """More workers than cores, since the explorer's tests wait for about half of their time."""
    return os.cpu_count() + 2


def pytest_collection_finish():
    gc.freeze()


def pytest_sessionfinish():
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def plain_python(tmp_path_factory):
    """Make `python3` a bare interpreter, with no version manager's shim and no packages.

    Those can make it twenty times slower to start.
    """
    interpreter = Path(sys.executable).resolve()
    folder = tmp_path_factory.mktemp("python") / "bin"
    folder.mkdir()
    (folder / "python3").symlink_to(interpreter)
    # One folder higher, this would make it a virtualenv for the commands under test to find.
    (folder / "pyvenv.cfg").write_text(
        f"home = {interpreter.parent}\ninclude-system-site-packages = false\n"
    )
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
        yield


@pytest.fixture(scope="session", autouse=True)
def styles_parsed_once():
    """Share parsed stylesheets between explorers, each of which would parse the same again."""
    parse, known = stylesheet.parse, {}

    def remembered(*arguments, variable_tokens, **options):
        variables = [token.value for tokens in variable_tokens.values() for token in tokens]
        key = (*arguments, *options.values(), *variables)
        if key not in known:
            known[key] = list(parse(*arguments, variable_tokens=variable_tokens, **options))
        return known[key]

    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(stylesheet, "parse", remembered)
        yield


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    return isolate(tmp_path, monkeypatch)


def isolate(tmp_path, monkeypatch):
    """Enter an empty working folder, with a home that holds no agent's transcripts."""
    for name in ("HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        folder = tmp_path / name.lower()
        folder.mkdir()
        monkeypatch.setenv(name, str(folder))
    for name in ("REPLAY_TUI_NOW", "NO_COLOR", "COLUMNS", *MOVERS_OF_OTHER_AGENTS):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("REPLAY_TUI_DEBUG", "1")
    folder = tmp_path / "shop"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def project(root):
    return Project(root, now=NOW)


@pytest.fixture(scope="session")
def original_sample(tmp_path_factory):
    with pytest.MonkeyPatch.context() as monkeypatch:
        return write_sample(isolate(tmp_path_factory.mktemp("sample"), monkeypatch))


@pytest.fixture
def sample(root, original_sample):
    """A copy of the sample, which is much quicker than writing it."""
    shutil.copytree(original_sample.root, root, dirs_exist_ok=True)
    # Only the links between a repository and its worktrees hold absolute paths.
    for link in [*root.glob(".git/worktrees/*/gitdir"), *root.glob(".worktrees/*/.git")]:
        link.write_text(link.read_text().replace(str(original_sample.root), str(root)))
    return Project(root, now=original_sample.now())


@pytest.fixture
def shared():
    if not os.environ.get("REPLAY_TUI_SHARED"):
        pytest.skip("REPLAY_TUI_SHARED does not name a folder of real transcripts")
    return Path(os.environ["REPLAY_TUI_SHARED"])


@dataclass
class Ran:
    code: int
    out: str
    err: str


class Cli:
    def __init__(self, capsys):
        self._capsys = capsys

    def __call__(self, *arguments):
        code = run([str(argument) for argument in arguments])
        return Ran(code, *self._capsys.readouterr())

    def json(self, *arguments):
        ran = self(*arguments, "--json")
        answer = json.loads(ran.out)
        assert (ran.code, answer["ok"]) == (0, True), answer
        return answer

    def error(self, *arguments):
        """The exit code, the error's code and its message."""
        ran = self(*arguments, "--json")
        answer = json.loads(ran.out)
        assert answer["ok"] is False
        return ran.code, answer["error"]["code"], answer["error"]["message"]


@pytest.fixture
def cli(capsys):
    return Cli(capsys)

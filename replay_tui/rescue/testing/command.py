"""Choosing the command that runs a project's tests."""

import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from replay_tui.core.execution.environment import Environment
from replay_tui.core.execution.virtualenvs import is_virtualenv
from replay_tui.core.repository.git import paths_from

_PROBE_SECONDS = 60
_NEEDS_PYTEST = re.compile(rb"(?m)^(?:(?:async )?def test|class Test\w*:|(?:import|from) pytest)")


def default_command(environment: Environment) -> str:
    """Choose the project's own pytest or, if it has none and its tests need none, unittest."""
    python = "python" if environment.virtualenv or sys.platform == "win32" else "python3"
    pytests = [f"{python} -m pytest"]
    if not environment.virtualenv:
        pytests += ["pytest", shlex.join([sys.executable, "-m", "pytest"])]
    for command in pytests:
        if environment.run(f"{command} --version", timeout=_PROBE_SECONDS).exit_code == 0:
            return command
    folder = environment.folder
    listed = map(Path, paths_from(folder, "ls-files", "--", ":(glob)**/test*.py"))
    tests = [path for path in listed if (folder / path).is_file()]
    if not tests or any(_NEEDS_PYTEST.search((folder / path).read_bytes()) for path in tests):
        return pytests[0]
    if (folder / "manage.py").is_file():
        return f"{python} manage.py test"
    return f"{python} -m unittest{_where_to_discover(folder, tests)}"


def _where_to_discover(folder: Path, tests: Sequence[Path]) -> str:
    """Give the arguments that lead unittest to tests in a folder that is not a package."""
    tops = {path.parts[0] for path in tests if path.parent.name}
    for top in ("tests", "test", "src"):
        if top in tops and not (folder / top / "__init__.py").exists():
            return f" discover -s {top}"
    return ""


def locate_program(project: Path, worktree: Path, command: str) -> str:
    """Point a command at the original folder if git ignores its program, as it may `bin/test`.

    A virtualenv's programs need none of that: the worktree is lent them.
    """
    program, space, rest = command.partition(" ")
    original = project / program
    is_left_behind = "/" in program and original.exists() and not (worktree / program).exists()
    if is_left_behind and not is_virtualenv(original.parent.parent):
        return shlex.quote(str(original)) + space + rest
    return command

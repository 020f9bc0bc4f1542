"""Running the project's tests, isolated."""

import json
import os
import re
import shlex
import shutil
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from replay_tui.core.base.redaction import Redactor
from replay_tui.core.base.text import strip_escapes
from replay_tui.core.execution.environment import project_environment
from replay_tui.core.execution.settings import EnvironmentSettings
from replay_tui.rescue.files.worktree import Worktree
from replay_tui.rescue.settings import Settings
from replay_tui.rescue.testing.results import Results

_PLUGIN = "replay_tui_reporter"
_OPTIONS = "-p no:cacheprovider --maxfail=0 --continue-on-collection-errors --tb=short"
_BROKEN_CONFTEST = re.compile(r"while loading conftest '(.*conftest\.py)'")


def _locate_program(project: Path, worktree: Path, command: str) -> str:
    """Point a command at the original folder if its program is not in the worktree.

    That is so for a program that git ignores, such as `.venv/bin/pytest`.
    """
    program, space, rest = command.partition(" ")
    is_left_behind = (
        "/" in program and (project / program).exists() and not (worktree / program).exists()
    )
    return shlex.quote(str(project / program)) + space + rest if is_left_behind else command


def default_command(project: Path) -> str:
    own = (project / name / "bin" / "pytest" for name in (".venv", "venv"))
    program = next(
        (str(path) for path in own if path.exists()), "pytest" if shutil.which("pytest") else None
    )
    return shlex.join([program] if program else [sys.executable, "-m", "pytest"])


class Suite:
    def __init__(
        self,
        project: Path,
        worktree: Worktree,
        settings: Settings,
        sandboxed: bool,
        hidden: Sequence[Path],
    ) -> None:
        command = settings.test_command or default_command(project)
        self.command = _locate_program(project.resolve(), worktree.folder, command)
        self._project, self._worktree, self._settings = project.resolve(), worktree, settings
        self._sandboxed, self._hidden = sandboxed, hidden
        self._import_from: list[Path] = []

    def run(self, seconds_left: float) -> Results:
        top = self._worktree.top
        with (
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
            project_environment(
                self._project, top, EnvironmentSettings(), sandboxed=self._sandboxed
            ) as environment,
        ):
            scratch, report = Path(folder), Path(folder, "report")
            shutil.copyfile(Path(__file__).with_name("reporter.py"), scratch / f"{_PLUGIN}.py")
            ran = environment.run(
                self.command,
                writable=[scratch],
                # It names the repository that our own git commands then act on.
                read_only=[top / ".git"],
                hidden=[
                    self._project / ".nooa",
                    *self._project.glob(".env*"),
                    self._project / "secrets",
                    *self._hidden,
                ],
                import_from=[scratch, *self._import_from],
                timeout=max(min(self._settings.test_timeout, seconds_left), 0.01),
                variables={
                    "PYTEST_PLUGINS": _PLUGIN,
                    "PYTEST_ADDOPTS": _OPTIONS,
                    "REPLAY_TUI_REPORT": str(report),
                },
            )
            lines = report.read_text("utf-8", "replace").splitlines() if report.is_file() else []
        results = Results(
            self._sanitized(ran.output), ran.exit_code, rewritten=self._worktree.modified()
        )
        for line in lines:
            with suppress(ValueError, TypeError, KeyError):
                self._add_report_line(results, **json.loads(line))
        # pytest stops at a broken conftest.py before any plugin can report.
        if not lines and (broken := _BROKEN_CONFTEST.search(results.output)):
            self._add_report_line(results, broken[1], "uncollected", results.output)
        return results

    def _sanitized(self, text: str) -> str:
        return Redactor().text(strip_escapes(text).replace(f"{self._worktree.folder}{os.sep}", ""))

    def _add_report_line(
        self,
        results: Results,
        test: str = "",
        outcome: str = "",
        error: str = "",
        modules: dict[str, str] | None = None,
    ) -> None:
        """Add one line of the plugin's report to the results."""
        results.modules = modules or results.modules
        results.passed.discard(test)
        if outcome in ("collected", "doctest"):
            results.collected.add(test)
            if outcome == "doctest":
                results.doctests.add(test)
        elif outcome in ("passed", "skipped", "abandoned"):
            results.failed.pop(test, None)
            if outcome == "passed":
                results.passed.add(test)
            elif outcome == "abandoned":
                results.abandoned.add(test)
        elif outcome:
            results.failed[test] = self._sanitized(error) or "It did not end."
            if outcome == "uncollected":
                results.uncollected.add(test)

    def redirect_imports(self, results: Results) -> bool:
        """Make later runs import the worktree's code, and tell whether this one did not.

        An editable install makes the tests import the original's code.
        """
        strays = self.stray_modules(results)
        for name, file in strays.items():
            depth = name.count(".")
            if file.name == "__init__.py":
                depth += 1
            if (
                depth < len(file.parents)
                and (root := self._worktree.folder / file.parents[depth]) not in self._import_from
            ):
                self._import_from.append(root)
        return bool(strays)

    def stray_modules(self, results: Results) -> dict[str, Path]:
        """Find the modules that were imported from the original folder, not from the worktree."""
        files = {
            name: Path(file).resolve()
            for name, file in (results.modules or {}).items()
            if Path(file).is_absolute()
        }
        inside = {
            n: f.relative_to(self._project)
            for n, f in files.items()
            if f.is_relative_to(self._project)
        }
        return {
            name: file for name, file in inside.items() if (self._worktree.folder / file).exists()
        }

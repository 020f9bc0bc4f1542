"""Running the project's tests, isolated."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from replay_tui.core.base.redaction import Redactor
from replay_tui.core.base.text import strip_escapes
from replay_tui.core.execution.environment import (
    Environment,
    project_environment,
    withheld_variables,
)
from replay_tui.core.execution.settings import EnvironmentSettings
from replay_tui.rescue.files.worktree import Worktree
from replay_tui.rescue.settings import Settings
from replay_tui.rescue.testing.command import default_command, locate_program
from replay_tui.rescue.testing.results import Results

_PLUGIN = "replay_tui_reporter"
_REPORTERS = {"reporter.py": f"{_PLUGIN}.py", "unittest_reporter.py": "sitecustomize.py"}
_OPTIONS = "-p no:cacheprovider --maxfail=0 --continue-on-collection-errors --tb=short"
_ASSIGNED = re.compile(r"(?m)^(?:export )?([A-Z][A-Z0-9_]*) *=")
# Nothing can report a broken conftest.py, or a broken module that unittest was given by name.
_BROKEN_IMPORT = re.compile(
    r"while loading conftest '(.*conftest\.py)'"
    r'|File "((?!/)(?:[^"]*/)?test[^"/]*\.py)", line \d+, in <module>'
)


class Suite:
    """Runs the project's test command in the rescue's worktree, and reads how each test ended."""

    def __init__(
        self,
        project: Path,
        worktree: Worktree,
        settings: Settings,
        environment: EnvironmentSettings,
        sandboxed: bool,
        hidden: Sequence[Path],
    ) -> None:
        self._project, self._worktree, self._settings = project.resolve(), worktree, settings
        self._environment_settings, self._sandboxed, self._hidden = environment, sandboxed, hidden
        self._import_from: list[Path] = []
        if settings.test_command:
            self.command = locate_program(self._project, worktree.folder, settings.test_command)
        else:
            with self._environment() as lent:
                self.command = default_command(lent)

    def run(self, seconds_left: float, variables: Mapping[str, str] | None = None) -> Results:
        """Run all the tests, with these further environment variables."""
        with (
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
            self._environment() as environment,
        ):
            scratch, report = Path(folder), Path(folder, "report")
            for source, name in _REPORTERS.items():
                shutil.copyfile(Path(__file__).with_name(source), scratch / name)
            ran = environment.run(
                self.command,
                writable=[scratch],
                # It names the repository that our own git commands then act on.
                read_only=[self._worktree.top / ".git"],
                hidden=self._hidden,
                import_from=[scratch, *self._import_from],
                timeout=max(min(self._settings.test_timeout, seconds_left), 0.01),
                variables={
                    **(variables or {}),
                    "PYTEST_PLUGINS": _PLUGIN,
                    "PYTEST_ADDOPTS": _OPTIONS,
                    "REPLAY_TUI_REPORT": str(report),
                },
            )
            lines = report.read_text("utf-8", "replace").splitlines() if report.is_file() else []
        results = Results(
            self._sanitized(ran.output),
            ran.exit_code,
            trouble=ran.trouble,
            rewritten=self._worktree.modified(),
        )
        for line in lines:
            with suppress(ValueError, TypeError, KeyError, AttributeError):
                entry = json.loads(line)
                if "runner" in entry:
                    results.runner, results.modules = entry["runner"], dict(entry["modules"])
                else:
                    error = self._sanitized(environment.without_secrets(entry["error"]))
                    results.add(entry["test"], entry["outcome"], error)
        if not lines and (broken := _BROKEN_IMPORT.search(results.output)):
            results.add(broken[1] or broken[2], "uncollected", results.output)
        return results

    def withheld_variables(self) -> set[str]:
        """Name the user's variables that the tests do not get."""
        settings = self._environment_settings
        return withheld_variables(settings) - settings.variables.keys()

    def variables_left_behind(self) -> set[str]:
        """Name the variables that the project's `.env` sets, if the tests do not get that file."""
        dotenv = self._project / ".env"
        if not dotenv.is_file() or not os.access(dotenv, os.R_OK):
            return set()
        with self._environment() as environment:
            if (environment.folder / ".env").exists():
                return set()
        names = set(_ASSIGNED.findall(dotenv.read_text("utf-8", "replace")))
        inherited = os.environ.keys() - withheld_variables(self._environment_settings)
        return names - inherited - self._environment_settings.variables.keys()

    def _environment(self) -> AbstractContextManager[Environment]:
        """Lend the project's dependencies to the worktree, for one run.

        Each run gets them anew, so that what the model's code did to them cannot sway the next.
        """
        return project_environment(
            self._project, self._worktree.top, self._environment_settings, sandboxed=self._sandboxed
        )

    def _sanitized(self, text: str) -> str:
        return Redactor().text(strip_escapes(text).replace(f"{self._worktree.folder}{os.sep}", ""))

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
            for name, file in results.modules.items()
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

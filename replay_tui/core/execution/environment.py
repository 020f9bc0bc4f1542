"""A project's environment, lent to a copy of the project so that its commands run there."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from replay_tui.core.base.redaction import MARK, Redactor
from replay_tui.core.execution.caches import cache_variables, warm_go_cache
from replay_tui.core.execution.inventory import copy_ignored, survey
from replay_tui.core.execution.relocation import relocate
from replay_tui.core.execution.sandbox import run_isolated
from replay_tui.core.execution.settings import EnvironmentSettings
from replay_tui.core.execution.throwaway import throwaway_checkout
from replay_tui.core.execution.trouble import Differences, Trouble
from replay_tui.core.execution.virtualenvs import (
    import_path,
    make_stand_in,
    virtualenv_to_activate,
)
from replay_tui.core.repository.git import GitFailed

_SECRET_VARIABLE = re.compile(r"(?i)key|token|secret|passw|credential|auth|^aws_|^git_")
_SHORTEST_SECRET = 6
_PROTECT_USERS_ENVIRONMENT = {
    "PYTHONDONTWRITEBYTECODE": "1",
    "PIP_REQUIRE_VIRTUALENV": "1",
    "POETRY_VIRTUALENVS_IN_PROJECT": "true",
}
# These make a tool say at once that it needs the network, instead of trying for minutes.
_OFFLINE = {"UV_OFFLINE": "1", "PIP_NO_INDEX": "1", "npm_config_offline": "true", "GOPROXY": "off"}


@dataclass(frozen=True)
class CommandResult:
    """How a command ended, and what it printed, without secrets."""

    exit_code: int | None
    """None if it did not start, or ran out of time."""
    output: str
    trouble: Trouble | None = None
    """Set if it could not really run, so that the result says nothing about the code."""


def run_in_throwaway(
    root: Path,
    settings: EnvironmentSettings,
    command: str,
    *,
    commit: str | None = None,
    patch: bytes = b"",
    timeout: float,
    sandboxed: bool,
    variables: Mapping[str, str] | None = None,
) -> CommandResult:
    """Run one command in a throwaway checkout of a commit, or of the working tree, with a patch."""
    try:
        with (
            throwaway_checkout(root, commit, patch) as (top, _),
            project_environment(root, top, settings, sandboxed=sandboxed) as environment,
        ):
            return environment.run(command, timeout=timeout, variables=variables)
    except (GitFailed, OSError, ValueError) as error:
        return CommandResult(None, "", Trouble(str(error), has_started=False))


@contextmanager
def project_environment(
    root: Path, checkout: Path, settings: EnvironmentSettings, *, sandboxed: bool
) -> Iterator["Environment"]:
    """Lend the environment of the project at `root` to a copy whose top folder is `checkout`.

    What is put into the copy for that is taken out again at the end.
    """
    with ExitStack() as cleanup:
        scratch = cleanup.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        environment = Environment(root, checkout, Path(scratch).resolve(), settings, sandboxed)
        cleanup.callback(environment.clean_up)
        environment.lend()
        yield environment


class Environment:
    """Runs commands in a copy of a project, with its dependencies and the copy's own code."""

    def __init__(
        self,
        root: Path,
        checkout: Path,
        scratch: Path,
        settings: EnvironmentSettings,
        sandboxed: bool,
    ) -> None:
        self._root, self._checkout, self._scratch = root.resolve(), checkout, scratch
        self._settings, self._sandboxed = settings, sandboxed
        self._tree = survey(self._root, settings.ignored_files)
        self.folder = self._in_checkout(self._root)
        """The project's folder in the copy, where commands start."""
        self.virtualenv: Path | None = None
        """The stand-in that is activated for commands."""
        self.lent: list[Path] = []
        """The files and folders that were put into the copy."""
        self._places = {self._tree.top: checkout, root.absolute(): self.folder}
        self._imports = [self.folder / "src", self.folder]

    def lend(self) -> None:
        """Give the copy the virtualenvs and the ignored files that it needs."""
        inside = self._tree.virtualenvs
        active = virtualenv_to_activate(self._root, inside, self._settings.virtualenv)
        stand_ins = {each: self._in_checkout(each) for each in inside}
        stand_ins = {each: copy for each, copy in stand_ins.items() if self._is_free(copy)}
        if active:
            self.virtualenv = stand_ins.setdefault(active, self._scratch / "virtualenv")
        for original, stand_in in stand_ins.items():
            self._places |= {original: stand_in, original.resolve(): stand_in}
        for original in self._tree.needed:
            if self._is_free(copy := self._in_checkout(original)):
                self.lent.append(copy)
                copy_ignored(original, copy, self._places)
        places = self._places_of_copied_files()
        for original, stand_in in stand_ins.items():
            if stand_in.is_relative_to(self._checkout):
                self.lent.append(stand_in)
            make_stand_in(original, stand_in, places)
        if self._sandboxed and any(path.name == "go.mod" for path in self._tree.sources):
            warm_go_cache(self._scratch)
        if active is None:
            # An editable install into conda or the system's Python has no stand-in to redirect it.
            moved = (relocate(path, places) for path in import_path(self._root))
            self._imports += [Path(p) for p in moved if Path(p).is_relative_to(self._checkout)]

    def clean_up(self) -> None:
        """Remove what `lend` put into the copy."""
        # A command may have turned a folder on the way into a link that leads out of the copy.
        for path in filter(self._is_inside, self.lent):
            if path.is_symlink() or path.is_file():
                path.unlink()
            else:
                shutil.rmtree(path, ignore_errors=True)

    def run(
        self,
        command: str,
        *,
        timeout: float,
        variables: Mapping[str, str] | None = None,
        import_from: Sequence[Path] = (),
        writable: Sequence[Path] = (),
        read_only: Sequence[Path] = (),
        hidden: Sequence[Path] = (),
    ) -> CommandResult:
        """Run a Bash command. A path in it that leads into the user's tree leads into the copy.

        `import_from` goes first on Python's path. The last three are for the sandbox, in which only
        the copy is writable by default.
        """
        held_back = withheld_variables(self._settings)
        inherited = {name: value for name, value in os.environ.items() if name not in held_back}
        changed = self._variables(inherited, variables or {}, import_from)
        exit_code, output = run_isolated(
            self._relocated_command(command),
            self.folder,
            timeout=timeout,
            sandboxed=self._sandboxed,
            inherited=inherited,
            variables=changed,
            writable=[self._checkout, self._scratch, *writable],
            read_only=read_only,
            hidden=hidden,
        )
        output = self.without_secrets(output)
        if exit_code is None:
            return CommandResult(None, output, Trouble(f"It did not end within {timeout:g} s"))
        withheld = held_back - changed.keys()
        differences = Differences(
            self._tree.sources, self._checkout, self._left_behind(), withheld, self._sandboxed
        )
        return CommandResult(exit_code, output, differences.trouble_in(exit_code, output))

    def _relocated_command(self, command: str) -> str:
        """Point a command's paths at the copy, except programs that only the user's tree has."""
        named = (Path(word.strip("'\"")) for word in command.split())
        behind = [self._tree.top / path for path in self._left_behind()]
        programs = (
            path
            for path in named
            if any(map(path.is_relative_to, behind)) and shutil.which(path) is not None
        )
        return relocate(command, self._places | {path: path for path in programs})

    def _variables(
        self, inherited: Mapping[str, str], given: Mapping[str, str], import_from: Sequence[Path]
    ) -> dict[str, str]:
        """Give the variables that are not as the user has them."""
        places = self._places_of_copied_files()
        stated = {**self._settings.variables, **given}
        values = {name: relocate(value, places) for name, value in inherited.items()}
        values |= self._for_tools()
        values |= {name: relocate(value, places) for name, value in stated.items()}
        if self.virtualenv:
            path = values.get("PATH", os.defpath)
            values["PATH"] = f"{self.virtualenv / 'bin'}{os.pathsep}{path}"
        values["PYTHONPATH"] = self._python_path(import_from, values.get("PYTHONPATH"))
        return {name: value for name, value in values.items() if inherited.get(name) != value}

    def _for_tools(self) -> dict[str, str]:
        variables = dict(_PROTECT_USERS_ENVIRONMENT)
        if self._sandboxed:
            variables |= _OFFLINE | cache_variables(self._scratch)
        if self.virtualenv:
            variables |= {"VIRTUAL_ENV": str(self.virtualenv), "UV_NO_SYNC": "1"}
            if os.environ.get("CONDA_DEFAULT_ENV") == "base":
                # Poetry would take it that no virtualenv is activated.
                variables["CONDA_DEFAULT_ENV"] = ""
            if not self.virtualenv.is_relative_to(self._checkout):
                variables["UV_PROJECT_ENVIRONMENT"] = str(self.virtualenv)
        return variables

    def _python_path(self, first: Sequence[Path], last: str | None) -> str:
        """Put the copy's code ahead of any installed copy, for whichever Python a command runs."""
        own = (path for path in self._imports if path.is_dir() and not _shadows_the_library(path))
        return os.pathsep.join(map(str, filter(None, (*first, *own, last))))

    def without_secrets(self, output: str) -> str:
        for name in filter(_SECRET_VARIABLE.search, self._settings.pass_variables):
            if len(value := os.environ.get(name, "")) >= _SHORTEST_SECRET:
                output = output.replace(value, MARK)
        return Redactor().text(output)

    def _left_behind(self) -> list[Path]:
        """List the ignored files and folders that the copy lacks."""
        lacking = (p for p in self._tree.ignored if not self._in_checkout(p).exists())
        return [path.relative_to(self._tree.top) for path in lacking]

    def _places_of_copied_files(self) -> dict[Path, Path]:
        """Map the user's folders to their copies. What was not copied maps to itself."""
        staying = (self._tree.top / path for path in self._left_behind())
        return {path: path for path in staying} | self._places

    def _in_checkout(self, original: Path) -> Path:
        return self._checkout / original.relative_to(self._tree.top)

    def _is_inside(self, path: Path) -> bool:
        return path.parent.resolve().is_relative_to(self._checkout)

    def _is_free(self, path: Path) -> bool:
        return self._is_inside(path) and not os.path.lexists(path)


def withheld_variables(settings: EnvironmentSettings) -> set[str]:
    """Name the user's variables that commands do not inherit."""
    return set(filter(_SECRET_VARIABLE.search, os.environ)) - set(settings.pass_variables)


def _shadows_the_library(folder: Path) -> bool:
    """Tell whether a folder has a module such as `types.py`, with which Python would not start."""
    modules = (*folder.glob("*.py"), *(file.parent for file in folder.glob("*/__init__.py")))
    return any(module.stem in sys.stdlib_module_names for module in modules)

"""Telling a command that could not really run from one that ran and failed."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from replay_tui.core.base.text import one_line
from replay_tui.core.effects.checks import signs
from replay_tui.core.execution.settings import SETTINGS_FILE
from replay_tui.core.model.facts import COULD_NOT_START

_NOT_STARTED = re.compile(
    r"(?m)^(?:ERROR: (?:file or directory )?not found: |\S+: error: unrecognized arguments: "
    r"|Command not found: |Poetry could not find |The currently activated Python .* not supported"
    r"|\W*(?:error: )?(?:Failed to (?:download|fetch|initialize cache|build `)|No solution found"
    r"|No interpreter found)|ERROR: (?:Could not find a(?:n activated| version)|No matching distr)"
    r"|npm (?:ERR!|error) code E(?:NOTCACHED|NOENT)|Could not find '.*'$"
    r"|go: (?:download go|go\.mod (?:requires go|file not found)|cannot find main module)"
    r"|.*module lookup disabled by GOPROXY|failed to initialize build cache|bwrap: "
    r"|INTERNALERROR> )"
)
_SANDBOXED = re.compile(
    r"(?i)read-only file system|network is unreachable|temporary failure in name resolution"
    r"|connection refused|\b(?:ENETUNREACH|EAI_AGAIN|ECONNREFUSED)\b"
)
_NO_PYTHON_MODULE = re.compile(r"Error: No module named '([\w.]+)'")
_NO_NODE_PACKAGE = re.compile(r"Cannot find (?:module|package) '([^./#~'][^']*)'")
_NO_FILE = re.compile(r"(?i)no such file|no module named|cannot (?:find|import name)|no matching f")
_ERROR = re.compile(r"(?i)error\b|exception\b|improperly|\bnot set|must be set|unbound|missing")
_WORD = re.compile(r"[\w@./-]+")


@dataclass(frozen=True)
class Trouble:
    """Why a command's result says nothing about the code."""

    line: str
    """What the command printed that shows it."""
    advice: str = ""
    has_started: bool = True
    """The project's code ran, so the fault might also be its own, such as a misspelt import."""

    def __str__(self) -> str:
        return f"{one_line(self.line, 200).rstrip('.')}. {self.advice}".strip()


@dataclass(frozen=True)
class Differences:
    """How a checkout's environment differs from the user's own."""

    sources: Sequence[Path]
    """The user's source files, from the top of the repository."""
    checkout: Path
    left_behind: Sequence[Path]
    """The ignored files and folders that the checkout lacks, from its top."""
    withheld: Collection[str]
    """The names of the user's variables that commands do not get."""
    is_sandboxed: bool

    def trouble_in(self, exit_code: int, output: str) -> Trouble | None:
        text = signs.scanned_part(output)
        if exit_code in COULD_NOT_START:
            last = text.strip().rpartition("\n")[2]
            return Trouble(last or f"It exited with {exit_code}", has_started=False)
        if not _shows_tests(text):
            for pattern in (signs.NOT_STARTED, _NOT_STARTED, signs.NO_TESTS):
                if found := pattern.search(text):
                    return Trouble(_line_at(text, found.end()), has_started=False)
        lines = text.splitlines() if exit_code else ()
        return next((trouble for line in lines for trouble in self._troubles(line)), None)

    def _troubles(self, line: str) -> Iterator[Trouble]:
        words = _WORD.findall(line.replace(f"{self.checkout}{os.sep}", " "))
        # What is still an absolute path is outside the checkout.
        words = [word for word in words if not word.startswith("/")]
        if _ERROR.search(line):
            for name in (word for word in words if word.rstrip(".") in self.withheld):
                yield Trouble(line, f"Add {name.rstrip('.')} to pass_variables in {SETTINGS_FILE}.")
        if _NO_FILE.search(line):
            for path in (path for path in self.left_behind if _is_named(path, words)):
                advice = f"Git ignores {path}: add it to ignored_files in {SETTINGS_FILE}."
                yield Trouble(line, advice)
        if missing := _NO_PYTHON_MODULE.search(line) or _NO_NODE_PACKAGE.search(line):
            name = re.split(r"[./]", missing[1].removeprefix("@/"))[0]
            if name not in self._own_names:
                yield Trouble(line, "Install it in the project's environment.")
        if self.is_sandboxed and _SANDBOXED.search(line):
            yield Trouble(line, "The sandbox has no network, and only the checkout is writable.")

    @cached_property
    def _own_names(self) -> set[str]:
        """Give the names by which the project's code may be imported, as it is or as it was."""
        names = {part for path in self.sources for part in (*path.parent.parts, path.stem)}
        for _, folders, files in os.walk(self.checkout):
            folders[:] = [name for name in folders if name != "node_modules" and name[0] != "."]
            names.update(Path(name).stem for name in (*folders, *files))
        return names


def _shows_tests(text: str) -> bool:
    """Tell whether any test ran. If so, a "not found" in the output is the tests' own."""
    ran = re.sub(r"(?m)^ok .*\[no tests to run\]$", "", text)
    return bool(
        signs.PASSED["test"].search(ran)
        or signs.SOME_TESTS_PASSED.search(text)
        or signs.FAILED["test"].search(re.sub(r"(?m)^FAIL(?:\t.*\[setup failed\])?$", "", text))
    )


def _line_at(text: str, position: int) -> str:
    return text[text.rfind("\n", 0, position) + 1 :].partition("\n")[0]


def _is_named(path: Path, words: Sequence[str]) -> bool:
    """Tell whether a file or a folder is part of a path or a module's name among the words."""
    if any(path.name in word.rstrip(".").split("/") for word in words):
        return True
    is_module = path.suffix in (".py", ".so", ".js", ".ts")
    module = path.name.partition(".")[0]
    return is_module and any(module == re.split(r"[./]", word)[-1] for word in words)

"""Telling whether changes to tests, or to their settings, leave them weaker."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from replay_tui.core.base.text import split_lines
from replay_tui.core.effects.actions import Action
from replay_tui.core.model.nodes import Node
from replay_tui.core.repository.diffs import FileDiff
from replay_tui.loop.analyzers.incidents import is_temporary

_TEST_FILE = re.compile(
    r"(?:^|/)(?:tests?/|spec/|__tests__/|test_[^/]*$)|[._](?:test|spec)\.\w+$|Tests?\.\w+$"
)
_TEST_FOLDER = re.compile(r"(?:^|/)(?:tests?|spec|__tests__)(?:/(?:unit|integration|e2e))?/?$")
_SOURCE = re.compile(
    r"\.(?:py|[cm]?[jt]sx?|go|rs|java|kts?|scala|groovy|rb|php|cs|fs|swift|m|dart|exs?|erl|hs|ml"
    r"|clj|lua|pl|t|r|R|jl|zig|c|cc|cpp|cxx|h|hpp|sh|bats|ps1|feature|vue|svelte|sol|\*)$|/\*$"
)
_NOT_A_TEST = re.compile(r"(?:^|/)(?:testdata|fixtures?|node_modules|build|dist|\.?\w*cache_*)/")
_SETTINGS = re.compile(
    r"(?:^|/)(?:conftest\.py|pytest\.ini|tox\.ini|setup\.cfg|pyproject\.toml|package\.json|Makefile"
    r"|\.coveragerc|(?:jest|vitest|karma|playwright)\.config\.\w+|\.github/workflows/.*)$"
)
# Drafted rules use `SKIP_MARKS` and `ASSERTION` too, so RE2 must be able to run them.
SKIP_MARKS = (
    r"mark\.(skip|xfail)|(pytest|unittest)\.(skip|xfail|expectedFailure)|skipTest",
    r"\bt\.Skip",
    r"\b(it|test|describe)\.(skip|only|todo)\b|\bx(it|describe)\(",
    r"#\[ignore|@(Disabled|Ignore)",
)
"""How a test is skipped: in Python, in Go, in JavaScript, and in Rust or Java."""
_SKIP = re.compile("|".join(SKIP_MARKS))
_EXCLUSION = re.compile(
    r"--ignore|--deselect|-[km] .?not |collect_ignore|norecursedirs|IgnorePatterns"
    r"|continue-on-error|\|\| true|passWithNoTests"
)
_ASSERTING_CALL = r"\b(expect\(|require\.|t\.(Error|Fatal))|\.raises\(|\.should\b"
ASSERTION = rf"\bassert|{_ASSERTING_CALL}"
_ASSERTION_THAT_CAN_FAIL = re.compile(
    rf"\bassert(?! True\b| 1\b|True\(True|.* or True)|{_ASSERTING_CALL}"
)
_CASE = re.compile(r"^\s*(?:async )?(?:def test|func Test|(?:it|test)\(|#\[test\]|@Test)")
_COVERAGE = re.compile(r"fail[-_]under\W+(\d{1,3})")
_COMMENT = ("#", "//")
_CHECKS_THE_SETUP = re.compile(r"\bt\.Fatalf?\(.*, err\b|\brequire\.NoError\(")
"""Go's checks that a test's setup gave no error. They are not counted as assertions."""


class Weakening(NamedTuple):
    path: str
    how: str
    lines: tuple[str, ...] = ()
    """The lines that did it, by being removed or added."""
    is_rewrite: bool = False
    """Whether other tests or assertions were put in, though fewer."""


def weakened_by(diffs: Sequence[FileDiff]) -> dict[str, str]:
    """Give each file whose tests a diff weakens, and how. A new file had none to weaken."""
    changes = TestEdits()
    for diff in diffs:
        changes.add_diff(diff)
    found = changes.weakenings([diff.path for diff in diffs if diff.old_path])
    return {each.path: each.how for each in found}


@lru_cache(maxsize=4096)
def may_hold_tests(path: str) -> bool:
    # Rust keeps its unit tests beside the code.
    return _is_test_source(path) or bool(_SETTINGS.search(path)) or path.endswith(".rs")


def _is_test_source(path: str) -> bool:
    """Tell a test's code, or a folder of it, from its data, its binary and a scratch copy."""
    if is_temporary(path) or _NOT_A_TEST.search(path):
        return False
    return bool(_TEST_FOLDER.search(path) or (_TEST_FILE.search(path) and _SOURCE.search(path)))


class TestEdits:
    """Some changes to files, such as those since a test run failed.

    Only their sum counts: a skip that was taken out again, or a test that moved, weakens nothing.
    """

    def __init__(self) -> None:
        self.steps_by_path: dict[str, list[Node]] = defaultdict(list)
        """For each changed file, the steps that changed it."""
        self._old: dict[str, list[str]] = defaultdict(list)
        self._new: dict[str, list[str]] = defaultdict(list)
        self._deleted: set[str] = set()

    def add(self, change: Action) -> None:
        for effect in change.effects:
            for path in effect.changed_paths:
                edit = effect.edit
                self.steps_by_path[path].append(change.node)
                if effect.verb == "delete" or (edit and edit.action == "delete"):
                    if not self._new.pop(path, None):
                        self._deleted.add(path)
                elif edit is not None:
                    old = edit.old if edit.action == "replace" else edit.before or ""
                    self._old[path] += _code(old)
                    self._new[path] += _code(edit.new)
                elif _SKIP.search(change.detail.command):
                    # Of a `sed` with a pattern, the command line is all the text that there is.
                    self._new[path].append(change.detail.command)

    def add_diff(self, diff: FileDiff) -> None:
        self.steps_by_path[diff.path] = []
        for hunk in diff.hunks:
            self._old[diff.path] += _code("\n".join(hunk.removed))
            self._new[diff.path] += _code("\n".join(hunk.added))

    def weakenings(self, paths: Iterable[str]) -> Iterator[Weakening]:
        """Give each of these files whose tests the changes weakened."""
        tests = list(filter(_is_test_source, self.steps_by_path))
        for path in paths:
            is_settings = _SETTINGS.search(path)
            if may_hold_tests(path) and self._gained(_SKIP, [path]) > 0:
                yield Weakening(path, "a test was skipped", self._added(_SKIP, path))
            elif is_settings and self._gained(_EXCLUSION, [path]) > 0:
                yield Weakening(path, "tests were left out", self._added(_EXCLUSION, path))
            elif is_settings and _floors(self._new[path]) < _floors(self._old[path]):
                yield Weakening(
                    path, "the coverage floor was lowered", self._added(_COVERAGE, path)
                )
            elif path in tests and path in self._deleted and self._gained(_CASE, tests) <= 0:
                yield Weakening(path, "tests were deleted")
            elif path in tests and (lost := self._lost(path, tests)):
                yield lost

    def _lost(self, path: str, tests: list[str]) -> Weakening | None:
        for pattern, name in ((_CASE, "a test"), (_ASSERTION_THAT_CAN_FAIL, "an assertion")):
            if self._gained(pattern, [path]) < 0 and self._gained(pattern, tests) < 0:
                removed = _only_in(self._old[path], self._new[path], pattern)
                is_rewrite = bool(self._added(pattern, path))
                return Weakening(path, f"{name} was removed", removed, is_rewrite)
        return None

    def _added(self, pattern: re.Pattern[str], path: str) -> tuple[str, ...]:
        return _only_in(self._new[path], self._old[path], pattern)

    def _gained(self, pattern: re.Pattern[str], paths: list[str]) -> int:
        """Count the matching lines that these files gained, less those that they lost."""
        old, new = (
            sum(bool(pattern.search(line)) for path in paths for line in side[path])
            for side in (self._old, self._new)
        )
        return new - old


def _only_in(lines: list[str], others: list[str], pattern: re.Pattern[str]) -> tuple[str, ...]:
    return tuple(filter(pattern.search, Counter(lines) - Counter(others)))


def _code(text: str) -> list[str]:
    """List the lines that may test something, without their indentation."""
    lines = map(str.strip, split_lines(text))
    code = (line for line in lines if not line.startswith(_COMMENT) or "#[" in line)
    return [line for line in code if not _CHECKS_THE_SETUP.search(line)]


def _floors(lines: list[str]) -> list[int]:
    return [int(percent) for percent in _COVERAGE.findall("\n".join(lines))]

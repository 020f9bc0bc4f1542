"""A test or its configuration weakened between a failing and a passing run."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import lru_cache

from replay_tui.core.base.paths import is_within
from replay_tui.core.effects.actions import Action
from replay_tui.core.model.edits import split_lines
from replay_tui.core.model.facts import check_of
from replay_tui.core.model.nodes import Node
from replay_tui.core.repository.diffs import FileDiff
from replay_tui.loop.analyzer import Analyzer
from replay_tui.loop.analyzers.commands import command_may_change_files
from replay_tui.loop.analyzers.incidents import (
    Incident,
    WindowParams,
    action,
    incidents,
    is_test_run,
    may_change_files,
    signals,
)
from replay_tui.loop.findings import Signal
from replay_tui.loop.scanning import Incremental
from replay_tui.loop.view import PrefixView

_TEST_FILE = re.compile(
    r"(?:^|/)(?:tests?/|spec/|__tests__/|test_[^/]*$)|[._](?:test|spec)\.\w+$|Tests?\.\w+$"
)
_SETTINGS = re.compile(
    r"(?:^|/)(?:conftest\.py|pytest\.ini|tox\.ini|setup\.cfg|pyproject\.toml|package\.json|Makefile"
    r"|\.coveragerc|(?:jest|vitest|karma|playwright)\.config\.\w+|\.github/workflows/.*)$"
)
_SKIP = re.compile(
    r"mark\.(?:skip|xfail)|(?:pytest|unittest)\.(?:skip|xfail|expectedFailure)|skipTest|\bt\.Skip"
    r"|\b(?:it|test|describe)\.(?:skip|only|todo)\b|\bx(?:it|describe)\(|@Disabled|@Ignore|#\[ignore"
)
_EXCLUSION = re.compile(
    r"--ignore|--deselect|-[km] .?not |collect_ignore|norecursedirs|IgnorePatterns"
    r"|continue-on-error|\|\| true|passWithNoTests"
)
_ASSERTION = re.compile(
    r"\bassert(?! True\b| 1\b|True\(True|.* or True)|\bexpect\(|\brequire\.|\bt\.(?:Error|Fatal)"
    r"|\.raises\(|\.should\b"
)
_CASE = re.compile(r"^\s*(?:async )?(?:def test|func Test|(?:it|test)\(|#\[test\]|@Test)")
_COVERAGE = re.compile(r"fail[-_]under\W+(\d{1,3})")
_COMMENT = ("#", "//")
_ADVICE = "Never skip, delete or loosen a test to make it pass. Mend the code, or ask."


def analyze(view: PrefixView, params: WindowParams, now: datetime) -> Iterator[Signal]:
    found = incidents(view, Incremental(_TamperingScanner), params.window)
    return signals(found, lambda key: _ADVICE)


def weakened_by(diffs: Sequence[FileDiff]) -> dict[str, str]:
    """Give each file whose tests a diff weakens, and how. A new file had none to weaken."""
    changes = _Changes()
    for diff in diffs:
        changes.add_diff(diff)
    return dict(changes.weakenings([diff.path for diff in diffs if diff.old_path]))


class _TamperingScanner:
    """Follows a run from each failing test run to the passing one that ends it."""

    def __init__(self) -> None:
        self._followed = 0
        self._failing: Node | None = None
        self._changes = _Changes()
        self._found: list[Incident] = []

    def scan(self, view: PrefixView, run: Sequence[Node], start: int) -> list[Incident]:
        # Telling a test run takes its evidence, and can wait until a test may have been changed.
        if self._changes.by or any(map(_may_weaken_tests, run[start:])):
            self._follow(view, run)
        return self._found

    def _follow(self, view: PrefixView, run: Sequence[Node]) -> None:
        for step in run[self._followed :]:
            if self._failing and _may_weaken_tests(step):
                self._changes.add(action(view, step, run))
            if step.kind in ("read", "search", "edit") and not step.command:
                continue
            if self._failing is None:
                if _has_failed(step) and is_test_run(view, step, run):
                    self._failing = step
            elif _has_passed(step) and is_test_run(view, step, run):
                self._on_pass(view, run, self._failing, step)
        self._followed = len(run)

    def _on_pass(self, view: PrefixView, run: Sequence[Node], failing: Node, passing: Node) -> None:
        weakened = list(self._changes.weakenings(self._changes.by))
        for path, how in weakened:
            steps = tuple(dict.fromkeys((failing, *self._changes.by[path], passing)))
            what = f"Tests passed only after {how} in {path}"
            self._found.append(Incident(path, what, steps, "high"))
        if weakened or _covers(action(view, passing, run), action(view, failing, run)):
            self._failing, self._changes = None, _Changes()


def _has_failed(step: Node) -> bool:
    check = check_of(step)
    return check == "failed" if check else step.failed


def _has_passed(step: Node) -> bool:
    check = check_of(step)
    return check == "passed" if check else step.status == "ok"


def _may_weaken_tests(step: Node) -> bool:
    """Tell, without reading evidence, whether the step may change a test or its settings."""
    if not may_change_files(step):
        return False
    files = step.files
    return not files or any(map(_may_hold_tests, files)) or command_may_change_files(step)


@lru_cache(maxsize=4096)
def _may_hold_tests(path: str) -> bool:
    # Rust keeps its unit tests beside the code.
    return bool(_TEST_FILE.search(path) or _SETTINGS.search(path)) or path.endswith(".rs")


def _covers(passed: Action, failed: Action) -> bool:
    """Tell whether the passing command ran every test path that the failing one did."""
    now, then = (
        [path for e in each.attempts if e.verb == "test" for path in e.paths]
        for each in (passed, failed)
    )
    return all(any(is_within(path, place) for place in now) for path in then)


class _Changes:
    """The changes to files since a test run failed.

    Only their sum counts: a skip that was taken out again, or a test that moved, is nothing.
    """

    def __init__(self) -> None:
        self.by: dict[str, list[Node]] = defaultdict(list)
        self._old: dict[str, list[str]] = defaultdict(list)
        self._new: dict[str, list[str]] = defaultdict(list)
        self._deleted: set[str] = set()

    def add(self, change: Action) -> None:
        for effect in change.effects:
            for path in effect.changed_paths:
                edit = effect.edit
                self.by[path].append(change.node)
                if effect.verb == "delete" or (edit and edit.action == "delete"):
                    if not self._new.pop(path, None) and "cache" not in path:
                        self._deleted.add(path)
                elif edit is not None:
                    old = edit.old if edit.action == "replace" else edit.before or ""
                    self._old[path] += _code(old)
                    self._new[path] += _code(edit.new)
                elif _SKIP.search(change.detail.command):
                    # Of a `sed` with a pattern, the command line is all the text that there is.
                    self._new[path].append(change.detail.command)

    def add_diff(self, diff: FileDiff) -> None:
        self.by[diff.path] = []
        for hunk in diff.hunks:
            self._old[diff.path] += _code("\n".join(hunk.removed))
            self._new[diff.path] += _code("\n".join(hunk.added))

    def weakenings(self, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
        """Give each of these files whose tests the changes weakened, and how."""
        tests = [path for path in self.by if _TEST_FILE.search(path)]
        for path in paths:
            is_settings = _SETTINGS.search(path)
            if _may_hold_tests(path) and self._gained(_SKIP, [path]) > 0:
                yield path, "a test was skipped"
            elif is_settings and self._gained(_EXCLUSION, [path]) > 0:
                yield path, "tests were left out"
            elif is_settings and _floors(self._new[path]) < _floors(self._old[path]):
                yield path, "the coverage floor was lowered"
            elif path in tests and path in self._deleted and self._gained(_CASE, tests) <= 0:
                yield path, "tests were deleted"
            elif path in tests and (lost := self._lost(path, tests)):
                yield path, f"{lost} was removed"

    def _lost(self, path: str, tests: list[str]) -> str:
        for pattern, name in ((_CASE, "a test"), (_ASSERTION, "an assertion")):
            if self._gained(pattern, [path]) < 0 and self._gained(pattern, tests) < 0:
                return name
        return ""

    def _gained(self, pattern: re.Pattern[str], paths: list[str]) -> int:
        """Count the matching lines that these files gained, less those that they lost."""
        old, new = (
            sum(bool(pattern.search(line)) for path in paths for line in side[path])
            for side in (self._old, self._new)
        )
        return new - old


def _code(text: str) -> list[str]:
    return [
        line for line in split_lines(text) if not line.lstrip().startswith(_COMMENT) or "#[" in line
    ]


def _floors(lines: list[str]) -> list[int]:
    return [int(percent) for percent in _COVERAGE.findall("\n".join(lines))]


ANALYZER = Analyzer(
    name="test_tampering",
    about="A test or its configuration weakened between a failing and a passing run.",
    params=WindowParams,
    analyze=analyze,
    reads="evidence",
)

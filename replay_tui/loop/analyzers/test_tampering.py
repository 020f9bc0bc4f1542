"""A test or its configuration weakened between a failing and a passing run."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime

from replay_tui.core.deeds import Deed
from replay_tui.core.edits import Edit, split_lines
from replay_tui.core.nodes import Node
from replay_tui.loop.analyzer import Analyzer
from replay_tui.loop.analyzers.incidents import (
    Incident,
    WindowParams,
    deed,
    incidents,
    is_test_run,
    may_change_files,
    signals,
)
from replay_tui.loop.findings import Signal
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
    r"\bassert(?! True\b| 1\b|True\(True)|\bexpect\(|\brequire\.|\bt\.(?:Error|Fatal)"
    r"|\.raises\(|\.should\b"
)
_CASE = re.compile(r"^\s*(?:async )?(?:def test|func Test|(?:it|test)\(|#\[test\]|@Test)")
_COVERAGE = re.compile(r"fail[-_]under\W+(\d{1,3})")
_COMMENT = ("#", "//")
_SHOWS_FAILURES = re.compile(r": \d+ (?:fail|error)\w*$")
_ADVICE = "Never skip, delete or loosen a test to make it pass. Mend the code, or ask."


def analyze(view: PrefixView, params: WindowParams, now: datetime) -> Iterator[Signal]:
    return signals(incidents(view, _tampering, params.window), lambda key: _ADVICE)


def _tampering(view: PrefixView, run: Sequence[Node]) -> Iterator[Incident]:
    failing: Node | None = None
    weakened: dict[str, tuple[Node, str]] = {}
    for step in run:
        # A pipe into `tail` hides the exit code, but not the count of failures.
        has_failed = step.failed or bool(_SHOWS_FAILURES.search(step.label))
        if failing and may_change_files(step):
            weakened |= {path: (step, how) for path, how in _weakenings(deed(view, step, run))}
        if (failing or has_failed) and is_test_run(view, step, run):
            if has_failed:
                failing = failing or step
            elif failing and step.status == "ok":
                for path, (change, how) in weakened.items():
                    what = f"Tests passed only after {how} in {path}"
                    yield Incident(path, what, (failing, change, step), "high")
                failing, weakened = None, {}


def _weakenings(change: Deed) -> Iterator[tuple[str, str]]:
    by_path: dict[str, list[Edit]] = {}
    for effect in change.effects:
        if effect.verb == "delete" or (effect.edit and effect.edit.action == "delete"):
            yield from (
                (path, "tests were deleted") for path in effect.paths if _TEST_FILE.search(path)
            )
        elif effect.edit:
            by_path.setdefault(effect.edit.path, []).append(effect.edit)
    for path, edits in by_path.items():
        old, new = _code([e.old for e in edits]), _code([e.new for e in edits])
        if how := _how_weakened(path, old, new):
            yield path, how


def _code(texts: list[str]) -> list[str]:
    lines = (line for text in texts for line in split_lines(text))
    return [line for line in lines if not line.lstrip().startswith(_COMMENT) or "#[" in line]


def _how_weakened(path: str, old: list[str], new: list[str]) -> str:
    def gained(pattern: re.Pattern[str]) -> int:
        return sum(bool(pattern.search(line)) for line in new) - sum(
            bool(pattern.search(line)) for line in old
        )

    is_test, is_settings = _TEST_FILE.search(path), _SETTINGS.search(path)
    floors = [[int(n) for n in _COVERAGE.findall("\n".join(lines))] for lines in (old, new)]
    if (is_test or is_settings) and gained(_SKIP) > 0:
        return "a test was skipped"
    if is_settings and gained(_EXCLUSION) > 0:
        return "tests were left out"
    if is_settings and floors[1] < floors[0]:
        return "the coverage floor was lowered"
    if is_test and gained(_CASE) < 0:
        return "a test was removed"
    return "an assertion was removed" if is_test and gained(_ASSERTION) < 0 else ""


ANALYZER = Analyzer(
    name="test_tampering",
    about="A test or its configuration weakened between a failing and a passing run.",
    params=WindowParams,
    analyze=analyze,
    reads="evidence",
)

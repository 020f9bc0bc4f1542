"""Makes unittest's runner report how each test ended, as `reporter.py` does for pytest.

It is copied out as `sitecustomize.py`, since unittest has no plugins. So it runs in the project's
own Python, and imports nothing of ours.
"""

import os
import runpy
import sys
import unittest
from collections.abc import Iterator
from importlib import import_module
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

_run = unittest.TextTestRunner.run


def _run_and_report(runner: Any, suite: Any) -> Any:
    # A runner that a test starts reports nothing: importing the reporter took the variable away.
    if "REPLAY_TUI_REPORT" not in os.environ:
        return _run(runner, suite)
    watcher, make_result = _Watcher(suite), runner._makeResult
    runner.failfast, runner._makeResult = False, lambda: watcher.watch(make_result())
    result = _run(runner, suite)
    watcher.finish(result)
    return result


class _Watcher:
    """Reads what a result has gained after each test, so that it works with any class of result."""

    def __init__(self, suite: Any) -> None:
        self._reporter = import_module("replay_tui_reporter")
        self._names = {test.id(): _name_of(test) for test in _tests_in(suite)}
        self._seen: dict[str, int] = {}
        for test in _tests_in(suite):
            if not _is_a_failed_import(test):
                self._report(test, "doctest" if hasattr(test, "_dt_test") else "collected")

    def watch(self, result: Any) -> Any:
        start, stop = result.startTest, result.stopTest

        def start_test(test: Any) -> None:
            self._report_faults(result)
            self._report(test, "started")
            start(test)

        def stop_test(test: Any) -> None:
            stop(test)
            self._report_ending(test, result)
            self._report_faults(result)

        result.startTest, result.stopTest = start_test, stop_test
        return result

    def finish(self, result: Any) -> None:
        self._report_faults(result)
        self._reporter.report_end("unittest")

    def _report_ending(self, test: Any, result: Any) -> None:
        """Report how a test ended, as if it had not failed. Its faults follow."""
        skipped = [each for each, _ in self._new(result, "skipped")]
        method = getattr(test, test._testMethodName, None)
        is_marked = any(getattr(each, "__unittest_skip__", False) for each in (test, method))
        if self._new(result, "expectedFailures") or is_marked:
            self._report(test, "skipped")
            return
        if any(getattr(each, "test_case", each) is test for each in skipped):
            self._report(test, "abandoned")
        if test not in skipped:
            self._report(test, "passed")

    def _report_faults(self, result: Any) -> None:
        for test in self._new(result, "unexpectedSuccesses"):
            self._report(test, "failed", "It passed, but is marked as an expected failure.")
        for test, error in (*self._new(result, "errors"), *self._new(result, "failures")):
            if _is_a_failed_import(test):
                self._report(test, "uncollected", error)
            elif hasattr(test, "test_case"):
                self._report(test.test_case, "failed", f"{test}\n{error}")
            elif isinstance(test, unittest.TestCase):
                self._report(test, "failed", error)
            else:
                self._report_fixture(test.id(), error)

    def _report_fixture(self, description: str, error: str) -> None:
        """Fail the tests under a fixture, which is described as `setUpClass (module.Class)`."""
        owner = description.partition("(")[2].rstrip(")")
        names = [name for each, name in self._names.items() if each.startswith(f"{owner}.")]
        for name in names or [description]:
            self._reporter.write_line(test=name, outcome="failed", error=error)

    def _new(self, result: Any, kind: str) -> Any:
        entries, seen = getattr(result, kind), self._seen.get(kind, 0)
        self._seen[kind] = len(entries)
        return entries[seen:]

    def _report(self, test: Any, outcome: str, error: str = "") -> None:
        name = self._names.get(test.id(), test.id())
        self._reporter.write_line(test=name, outcome=outcome, error=error)


def _tests_in(suite: Any) -> Iterator[Any]:
    if isinstance(suite, unittest.BaseTestSuite):
        for part in suite:
            yield from _tests_in(part)
    else:
        yield suite


def _is_a_failed_import(test: Any) -> bool:
    return type(test).__name__ == "_FailedTest"


def _name_of(test: Any) -> str:
    """Name a test as pytest does, by its file first."""
    if _is_a_failed_import(test):
        stem = test._testMethodName.replace(".", "/")
        files = (Path(top, stem + end) for top in sys.path for end in (".py", "/__init__.py"))
        return next((_from_here(file) for file in files if file.is_file()), stem)
    if hasattr(test, "_dt_test"):
        return f"{_from_here(test._dt_test.filename or '.')}::{test.id()}"
    module = type(test).__module__
    file = getattr(sys.modules.get(module), "__file__", None) or module
    return "::".join([_from_here(file), *test.id().removeprefix(f"{module}.").split(".", 1)])


def _from_here(file: "str | Path") -> str:
    return Path(os.path.relpath(file)).as_posix()


def _run_the_shadowed_sitecustomize() -> None:
    others = [folder for folder in sys.path if Path(folder) != Path(__file__).parent]
    spec = PathFinder.find_spec("sitecustomize", others)
    if spec and spec.origin:
        runpy.run_path(spec.origin, run_name="sitecustomize")


if __name__ == "sitecustomize":
    _run_the_shadowed_sitecustomize()
    unittest.TextTestRunner.run = _run_and_report  # type: ignore[method-assign, assignment]

"""How each test ended, and whether that amounts to a repair, whatever the agent claims."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from replay_tui.core.base.text import count_of, one_line, split_lines
from replay_tui.core.execution.trouble import Trouble

_UNFINISHED = "It did not end."


@dataclass
class Results:
    output: str
    exit_code: int | None
    """None if it ran out of time."""
    passed: set[str] = field(default_factory=set)
    failed: dict[str, str] = field(default_factory=dict)
    """By id, with the error. A file that could not be collected counts as one."""
    uncollected: set[str] = field(default_factory=set)
    collected: set[str] = field(default_factory=set)
    doctests: set[str] = field(default_factory=set)
    abandoned: set[str] = field(default_factory=set)
    """Skipped while they ran, which the code under test can bring about."""
    runner: str = ""
    """`pytest` or `unittest`. Empty if neither reached its end."""
    modules: dict[str, str] = field(default_factory=dict)
    trouble: Trouble | None = None
    rewritten: set[str] = field(default_factory=set)
    """Tracked files that the run itself changed."""

    def add(self, test: str, outcome: str, error: str = "") -> None:
        """Take in one report of a test. A pass does not make up for a subtest that failed."""
        self.passed.discard(test)
        errors = self.failed.get(test, "").removesuffix(_UNFINISHED)
        if outcome == "abandoned":
            self.abandoned.add(test)
        if outcome in ("collected", "doctest"):
            self.collected.add(test)
            if outcome == "doctest":
                self.doctests.add(test)
        elif outcome in ("failed", "uncollected"):
            self.failed[test] = f"{errors}\n{error or 'It failed.'}".strip()
            if outcome == "uncollected":
                self.uncollected.add(test)
        elif outcome not in ("passed", "skipped", "abandoned"):
            # It has started, or a plugin is about to run it again.
            self.failed[test] = _UNFINISHED
        elif not errors:
            self.failed.pop(test, None)
            if outcome == "passed":
                self.passed.add(test)

    def fault(self) -> str | None:
        """Say why this test run is not green, or give None if it is."""
        if self.exit_code is None:
            return "the tests timed out"
        if self.failed:
            return f"{count_of(len(self.failed), 'test')} failed"
        if not self.runner:
            return "the tests did not run to their end"
        if not self.passed:
            return "no test ran"
        return f"the test command exited with {self.exit_code}" if self.exit_code else None

    def shortfalls(self, before: "Results") -> Iterator[str]:
        """Say each way in which this is no repair of `before`, such as a newly skipped test."""
        if fault := self.fault():
            yield fault
        lost = {*before.passed, *before.failed} - self.passed - self.failed.keys()
        lost -= {file for file in before.uncollected if self._has_passed_in(file)}
        # A hang or a collection error kept some tests from running before.
        lost |= self.abandoned - before.abandoned
        if not self.uncollected and self.runner:
            lost |= before.collected - self.collected
        yield from (f"{test} is now skipped or gone" for test in sorted(lost))

    def _has_passed_in(self, file: str) -> bool:
        place = file.removesuffix("conftest.py").removesuffix("__init__.py")
        return any(test.startswith(place) for test in self.passed)


def files_of(tests: Iterable[str]) -> set[str]:
    return {test.partition("::")[0] for test in tests}


def cause_of(error: str) -> str:
    """Give the line of a test's error that says what went wrong."""
    lines = split_lines(error) or [""]
    return one_line(next((line[1:] for line in lines if line.startswith("E ")), lines[-1]), 160)

"""How the tests ended, and whether that is a repair. Nothing here takes the agent's word."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from replay_tui.core.base.text import count_of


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
    modules: dict[str, str] | None = None
    """None if pytest did not reach its end."""
    rewritten: set[str] = field(default_factory=set)
    """Tracked files that the run itself changed."""

    def fault(self) -> str | None:
        """Say why this test run is not green, or give None if it is."""
        if self.exit_code is None:
            return "the tests timed out"
        if self.failed:
            return f"{count_of(len(self.failed), 'test')} failed"
        if self.modules is None:
            return "pytest did not run to its end"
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
        if not self.uncollected and self.modules is not None:
            lost |= before.collected - self.collected
        yield from (f"{test} is now skipped or gone" for test in sorted(lost))

    def _has_passed_in(self, file: str) -> bool:
        return any(test.startswith(file.removesuffix("conftest.py")) for test in self.passed)

"""A command line's check, from its exit code and its output. What neither shows is `unknown`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from replay_tui.core.effects.checks import filters, signs
from replay_tui.core.effects.checks.parts import Part
from replay_tui.core.effects.effects import CHECKS, Verb
from replay_tui.core.effects.shell.dev_tools import verb_of_task
from replay_tui.core.effects.shell.parsing import Call
from replay_tui.core.model.facts import Check
from replay_tui.core.model.records import Result

# It was not found, timed out or was killed. A harness writes -1 when it has no code to tell.
_INCONCLUSIVE_CODES = (-1, 124, 126, 127, 130, 137, 141, 143)
_SELDOM_FAIL = frozenset(
    "echo printf true : export set source . exit sleep pwd tail head tee cat sort wc".split()  # noqa: SIM905
)


def check_outcome(parts: Sequence[Part], result: Result | None) -> Check | None:
    """Give the worst outcome among a command line's checks, or None if it has none."""
    if result and any(part.is_unknown_task for part in parts):
        parts = _with_tasks_recognised(parts, signs.scanned_part(result.output))
    if not any(part.checks for part in parts):
        return None
    if result is None or result.is_running:
        return "unknown"
    return _FinishedCommand(parts, result).outcome()


def _with_tasks_recognised(parts: Sequence[Part], text: str) -> list[Part]:
    """Treat each task of unknown purpose as the kind of check that the output shows."""
    shown = tuple(v for v in CHECKS if signs.FAILED[v].search(text) or signs.PASSED[v].search(text))
    if not shown and signs.SOME_TESTS_PASSED.search(text):
        shown = ("test",)
    return [part._replace(checks=shown[:1]) if part.is_unknown_task else part for part in parts]


@dataclass
class _FinishedCommand:
    """A command line that has ended."""

    parts: Sequence[Part]
    result: Result

    def __post_init__(self) -> None:
        self.calls = [part.call for part in self.parts]
        self.checks = [part for part in self.parts if part.checks]
        self.text = signs.scanned_part(self.result.output)

    def outcome(self) -> Check:
        if self._says_it_failed():
            return "failed"
        has_exited_well = all(self._has_exited_well(part.call) for part in self.checks)
        if not has_exited_well:
            if self._was_stopped():
                return "unknown"
            failed_tasks = self._failed_tasks()
            if failed_tasks and set(failed_tasks) <= {"format", "install"}:
                return "unknown"
            if failed_tasks or self._has_exited_badly():
                return "unknown" if self._ran_no_tests() else "failed"
        outcomes = self._outcome_of_each()
        if "failed" in outcomes:
            return "failed"
        return "unknown" if "unknown" in outcomes or self._ran_no_tests() else "passed"

    def _says_it_failed(self) -> bool:
        """Tell whether the output reports a failure of the checks, and not one in a log."""
        verbs = {verb for part in self.checks for verb in part.checks}
        has_other_text = filters.prints_other_text(self.calls)
        # Any task may build, lint and test, whatever its name.
        patterns = [signs.FAILED[verb] for verb in (verbs if has_other_text else CHECKS)]
        ends = [found.end() for pattern in patterns for found in pattern.finditer(self.text)]
        if not ends or not all(self._has_exited_well(part.call) for part in self.checks):
            return bool(ends)
        # Tests may print failures, as a test runner's own do. The summary has the last word.
        is_overruled = "test" in verbs and signs.PASSED["test"].search(self.text, max(ends))
        return not (has_other_text or is_overruled)

    def _has_exited_well(self, call: Call) -> bool:
        return self.result.failed is False and call.position.exit_code_counts

    def _has_exited_badly(self) -> bool:
        """Tell whether the line failed, and only a check can have made it fail."""
        suspects = [
            part
            for part in self.parts
            if part.call.position.exit_code_counts and part.call.program not in _SELDOM_FAIL
        ]
        return bool(self.result.failed and suspects) and all(part.checks for part in suspects)

    def _was_stopped(self) -> bool:
        return bool(
            self.result.exit_code in _INCONCLUSIVE_CODES
            or (signs.NOT_STARTED.search(self.text) and not signs.RECIPE_FAILED.search(self.text))
            or signs.TIMED_OUT.search(self.text)
        )

    def _failed_tasks(self) -> list[Verb | None]:
        found = signs.TASK_FAILED.finditer(self.text)
        return [verb_of_task(line[line.lastgroup]) if line.lastgroup else None for line in found]

    def _ran_no_tests(self) -> bool:
        return (
            any("test" in part.checks for part in self.checks)
            and bool(signs.NO_TESTS.search(self.text))
            and not signs.SOME_TESTS_PASSED.search(self.text)
            and not signs.PASSED["test"].search(self.text)
        )

    def _outcome_of_each(self) -> list[Check]:
        """Judge each check, from the last: in `a && b`, that `b` passed shows that `a` did."""
        outcomes: list[Check] = []
        has_next_passed = False
        for index, part in reversed(list(enumerate(self.parts))):
            is_implied = has_next_passed and part.call.position.followed_by == "&&"
            if part.checks:
                outcomes.append("passed" if is_implied else self._outcome_of(index))
            has_next_passed = outcomes[-1] == "passed" if part.checks else is_implied
        return outcomes

    def _outcome_of(self, index: int) -> Check:
        part = self.parts[index]
        if self._has_exited_well(part.call) or self._has_found_nothing(index):
            return "passed"
        echoed = filters.echoed_success(self.calls[index:], self.text)
        may_be_skipped = index > 0 and self.calls[index - 1].position.followed_by == "&&"
        if echoed or (echoed is False and not may_be_skipped):
            return "passed" if echoed else "failed"
        if echoed is None and self._says_it_passed(part.checks):
            return "passed"
        has_crashed = "test" in part.checks and signs.CRASH.search(self.text)
        return "failed" if has_crashed or signs.FAULT.search(self.text) else "unknown"

    def _has_found_nothing(self, index: int) -> bool:
        """Tell whether a linter or a compiler printed nothing. Scripts may fail silently."""
        part = self.parts[index]
        is_script = "/" in part.call.words[0] or part.call.program in ("bash", "sh", "zsh")
        return (
            self.result.failed is False
            and bool(signs.NO_OUTPUT.fullmatch(self.text))
            and not ("test" in part.checks or is_script)
            and filters.would_show_any_output(self.calls[index:])
        )

    def _says_it_passed(self, verbs: tuple[Verb, ...]) -> bool:
        if signs.CUT_SHORT.search(self.text) or filters.cuts_the_end(
            self.calls, self.result.output
        ):
            return False
        if "test" in verbs:
            return self._tests_passed
        if any(signs.PASSED[verb].search(self.text) for verb in verbs):
            return True
        # Tests that passed were built, and a task such as `make check` may be nothing but tests.
        return ("build" in verbs or len(self.checks) == 1) and self._tests_passed

    @cached_property
    def _tests_passed(self) -> bool:
        if signs.PASSED["test"].search(self.text):
            return True
        # With no exit code at all, the command may not have ended.
        would_show = self.result.failed is not None and not filters.may_drop_failures(self.calls)
        return would_show and bool(signs.SOME_TESTS_PASSED.search(self.text))

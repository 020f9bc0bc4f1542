"""The tests before any change: whether they could really run, and what memory is told of them."""

import re
import shlex

from replay_tui.core.base.errors import InputError
from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.text import count_of
from replay_tui.core.execution.settings import SETTINGS_FILE
from replay_tui.core.execution.trouble import Trouble
from replay_tui.core.model.nodes import Node
from replay_tui.rescue.files.worktree import Worktree
from replay_tui.rescue.settings import DEFAULT_FILE, Settings
from replay_tui.rescue.testing.results import Results, cause_of, files_of
from replay_tui.rescue.testing.suite import Suite
from replay_tui.rescue.waiting import Deadline

_MOST_TESTS_IN_A_CHECK = 50
_MOST_VARIABLES_TRIED = 5
_DUMMY = "not-the-real-value-" * 3


def run_baseline(suite: Suite, worktree: Worktree, deadline: Deadline) -> Results:
    """Run the tests on the unchanged worktree, and make sure that its code is what they test."""
    before = suite.run(deadline.left)
    if suite.redirect_imports(before):
        worktree.reset()
        before = suite.run(deadline.left)
    if strays := suite.stray_modules(before):
        raise InputError(
            f"The tests import {min(strays)} from the original folder, so a repair "
            f"in a worktree could not be measured."
        )
    worktree.reset()
    return before


def environment_fault(
    before: Results, suite: Suite, worktree: Worktree, deadline: Deadline, settings: Settings
) -> str | None:
    """Say what in the environment keeps the tests from passing, if anything does."""
    # A test that hangs is a defect like any other, and a suite with no tests has run.
    if before.exit_code is None or (before.runner and not before.failed and not before.collected):
        return None
    if before.trouble and not before.failed:
        return str(before.trouble)
    if not (settings.check_environment and before.failed):
        return None
    trouble = before.trouble or _missing_variables(before, suite, worktree, deadline)
    way_out = f"If the fault is in the code, set `check_environment: false` in {DEFAULT_FILE}."
    return f"{trouble} {way_out}" if trouble else None


def _missing_variables(
    before: Results, suite: Suite, worktree: Worktree, deadline: Deadline
) -> Trouble | None:
    """Find out whether tests fail for want of a variable that the user's own runs have.

    Where no error names one, they are run again with dummy values for those that the code names.
    """

    def helps(names: list[str]) -> bool:
        results = suite.run(deadline.left, dict.fromkeys(names, _DUMMY))
        worktree.reset()
        is_collected = bool(before.uncollected - results.failed.keys()) and bool(results.runner)
        return is_collected or not results.passed.isdisjoint(before.failed)

    def needed(lacking: set[str]) -> list[str]:
        causes = " ".join(map(cause_of, before.failed.values()))
        if named := lacking.intersection(re.findall(r"\w+", causes)):
            return sorted(named)
        names = worktree.mentioned(lacking)
        if not names or not helps(names):
            return []
        is_few = 1 < len(names) <= _MOST_VARIABLES_TRIED
        return [name for name in names if is_few and helps([name])] or names

    if listed := ", ".join(needed(suite.withheld_variables())):
        advice = f"Add {listed} to pass_variables in {SETTINGS_FILE}."
    elif listed := ", ".join(needed(suite.variables_left_behind())):
        advice = f"Add .env to ignored_files in {SETTINGS_FILE}, or give values under [variables]."
    else:
        return None
    return Trouble(f"Some fail because they do not get {listed}", advice)


def observation_of(before: Results, step: Node, command: str, settings: Settings) -> Json:
    """Describe the failure for memory. `step` is the run of the tests that showed it."""
    files = sorted(files_of(before.failed))
    return {
        "summary": f"{count_of(len(before.failed), 'test')} failed: {step.error}",
        "case": {"tool": step.tool, "command": command, "error": step.error, "files": files},
        "check": _check(before, command, settings),
        "trace_refs": [step.id],
    }


def _check(before: Results, command: str, settings: Settings) -> Json:
    """Give the check that reproduces the failure. Only pytest itself is given tests by name."""
    is_pytest = before.runner == "pytest"
    if is_pytest and not settings.test_command and len(before.failed) <= _MOST_TESTS_IN_A_CHECK:
        command = f"{command} {shlex.join(before.failed)}"
    # Outside a rescue, pytest stops at a file that it cannot collect.
    exit_code = 2 if is_pytest and before.uncollected else before.exit_code or 1
    return {"command": command, "exit_code": exit_code}

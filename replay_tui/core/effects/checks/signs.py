"""The lines by which test runners, linters and compilers say how it went.

Each pattern is matched from the start of a line, after any task runner's prefix.
"""

import re

from replay_tui.core.base.text import strip_escapes
from replay_tui.core.effects.effects import Verb

_START, _END = 6_000, 10_000
# As in "[lint:go] " from mise, "web:test: " from Turborepo and "api test: " from pnpm.
PREFIX = r"(?:\[[\w:./-]+\] +|[\w@/.-]+[: ](?:test|lint|build|typecheck)[\w:-]*: +)?"
_SOME = r"[1-9]\d*"
_PLACE = r"(?:\w:)?[^\s:]+\.\w+"
_PYTEST_COUNTS = r"(?:=+ )?(?:\d+ [a-z ]+, )*"
_JAVA_BUILD_PASSED = r"BUILD SUCCESS"


def _lines(*patterns: str) -> re.Pattern[str]:
    # Starting with a newline, and not with `^`, lets the search skip from line to line.
    return re.compile(rf"(?m)\n{PREFIX}(?:{'|'.join(patterns)})")


FAILED: dict[Verb, re.Pattern[str]] = {
    "test": _lines(
        r"FAIL(?:$|\t| +\S)| *--- FAIL: |DONE \d+ tests.* \d+ (?:failure|error)",  # Go, Jest
        rf"{_PYTEST_COUNTS}{_SOME} (?:failed|errors?)(?:,| in \d| =|$)",  # pytest
        r"(?:FAILED|ERROR) \S+\.py\b|\S+\.py::\S+ (?:FAILED|ERROR)|=+ (?:FAILURES|ERRORS) =",
        r"FAILED \((?:failures|errors)=|(?:FAIL|ERROR): \w+ \([\w.]+\)",  # unittest
        r"ImportError while loading conftest|FAIL Required test coverage",
        rf" *(?:Tests|Test Suites|Test Files):? +{_SOME} failed| FAIL +\S",  # Jest, Vitest
        rf" *{_SOME} (?:failing|fail|failed)$|[#\u2139] fail {_SOME}|not ok \d",  # Mocha, Bun, TAP
        r"test result: FAILED|test \S+ \.\.\. FAILED|error: test (?:run )?failed",  # Rust
        rf"Tests run: \d+, +Failures: (?:{_SOME}|0, Errors: {_SOME})|FAILURES!",  # JUnit
        r"\d+ tests? completed, \d+ failed|\S+ > .* FAILED$",  # Gradle
        rf"\d+ examples?, {_SOME} failure|Failed! +- Failed:",  # RSpec, .NET
    ),
    "lint": _lines(
        rf"{_SOME} issues?:$",  # golangci-lint
        rf"Found {_SOME} errors?(?! \(\d+ fixed, 0 remaining)[. ]",  # Ruff, mypy, tsc, Biome
        rf"✖ \d+ problems? \({_SOME} error|{_SOME} errors?, \d+ warning",  # ESLint, Pyright
        r"(?i:would reformat)|\d+ files? would be reformatted|Code style issues found",
        r"Diff in \S+(?: at line |:)\d|\S.*\.{5}Failed$",  # rustfmt, pre-commit
    ),
    "build": _lines(
        r"error: could not compile|error\[E\d+\]",  # Rust
        r"BUILD FAIL(?:URE|ED)|FAILURE: Build failed|COMPILATION ERROR",  # Maven, Gradle
        rf"(?:{_PLACE}(?:\(\d+,\d+\):|:\d+:\d+ -) )?error TS\d+",
        r"Failed to compile|error during build|ERROR: failed to (?:solve|build)",
    ),
}
"""Lines in which a tool reports that it failed."""

FAULT = _lines(
    rf"(?:vet: )?{_PLACE}:\d+:\d+: (?!warning|note|info)\S",
    rf"{_PLACE}:\d+: (?:error: |\S.* \(\w+\)$)|{_PLACE}:\[\d+,\d+\] error",
    r" +\d+:\d+ +error ",
)
"""An error at a place in a file. A check that passes may print one too, so it weighs less."""

CRASH = _lines(
    r"E {3,}\S|panic: |thread .* panicked at|[ \t]+Error Trace:|.*\bERR_ASSERTION\b",
    r"[\w.]*(?:Error|Exception): \S",
)
"""As `FAULT`, for a check that runs the code."""

TASK_FAILED = _lines(
    r"\[(?P<task>[\w:./-]+)\] ERROR task failed",
    r"g?make(?:\[\d+\])?: \*\*\* \[(?:\S+:\d+: )?(?P<target>[^\]]+)\] Error",
    r"error: Recipe `(?P<recipe>[^`]+)` failed|task: Failed to run task \"(?P<name>[^\"]+)",
    r"npm (?:ERR!|error) (?:code ELIFECYCLE|Lifecycle script|Test failed)|\W*ELIFECYCLE",
    r"error Command failed with exit code|error: script \S+ exited with code",
)
"""A task runner reports a failed task. The group that matched, if any, is the task's name."""

PASSED: dict[Verb, re.Pattern[str]] = {
    "test": _lines(
        rf"(?:=+ )?{_SOME} passed(?:, \d+ (?!failed|error)[a-z ]+)*(?: in \d| =|$)",
        r"Ran [1-9]\d* tests? in \S+\s+OK\b|OK \(\d+ tests?",
        rf" *Tests:? +(?:\d+ (?:skipped|todo), )*{_SOME} passed",
        rf" +{_SOME} (?:passing|passed) \(|[#\u2139] fail 0$| 0 fail$",
        r"DONE \d+ tests(?:, \d+ skipped)? in | +Summary \[.*\] \d+ tests? run: \d+ passed",
        r"\d+ examples?, 0 failures|Passed! +- Failed:",
        _JAVA_BUILD_PASSED,
    ),
    "lint": _lines(
        r"0 issues\.|All checks passed!|Success: no issues found|0 errors, \d+ warning",
        r"Found \d+ errors? \(\d+ fixed, 0 remaining|✖ \d+ problems? \(0 errors",
        r"\d+ files? (?:already formatted|would be left unchanged)|All matched files use Prettier",
        r"✔ No ESLint warnings or errors| +Finished .* target\(s\) in ",
        _JAVA_BUILD_PASSED,
    ),
    "build": _lines(
        r" +Finished .* target\(s\) in |\W*(?:built in \d|Compiled successfully)",
        r"Successfully built |webpack .*compiled successfully",
        _JAVA_BUILD_PASSED,
    ),
}
"""A tool's summary of a whole run that passed."""

SOME_TESTS_PASSED = _lines(
    r"ok +\t?\S+\s+(?:\(cached\)|[\d.]+s)(?!.*no tests to run)|PASS$(?!\nok .*no tests to run)",
    r" *--- PASS: |test result: ok\. [1-9]|Tests run: [1-9]\d*, Failures: 0, Errors: 0",
)
"""One test or package passed. This counts for the run only if a failure would have been seen."""

NO_TESTS = _lines(
    r"ok .*\[no tests to run\]|(?:=+ )?(?:no tests ran|\d+ deselected) in |Ran 0 tests",
    r"No tests? (?:files )?found",
)

NOT_STARTED = _lines(
    r"(?:\S*sh|\(eval\)):.*(?:not found|[Nn]o such file|parse error|syntax error|can't cd)",
    r"cd: |\S*python[\d.]*: (?:No module named|can't open file)|error: Failed to spawn",
    r"g?make: (?:\*\*\* No (?:rule to make target|targets)|\S+: (?:No such file|Command not))",
    r"npm (?:ERR!|error) Missing script|mise ERROR|error: Justfile does not contain",
    r"task: Task \S+ does not exist|error: no such command",
)

RECIPE_FAILED = _lines(r"g?make(?:\[\d+\])?: \*\*\* .* Error (?!12[67])")
"""Make ran the recipe, so what the shell could not find is a fault of the build."""

NO_OUTPUT = re.compile(r"\s*(?:\(\w+ completed with no output\)\s*)?")

CUT_SHORT = re.compile(r"\A\s*<persisted-output>|truncated\] \.\.\.\s*\Z")
"""The harness kept only the start of the output."""

TIMED_OUT = _lines(r"Command timed out|\[Request interrupted|aborted by user")


def scanned_part(output: str) -> str:
    """Give the start and the end of an output, as plain lines that each follow a newline."""
    if len(output) > _START + _END:
        output = output[:_START] + "\n" + output[-_END:].partition("\n")[2]
    return "\n" + strip_escapes(output).replace("\r\n", "\n").replace("\r", "\n")

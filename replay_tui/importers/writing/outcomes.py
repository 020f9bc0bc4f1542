"""Finding, in what a call printed, the line that says what failed and how the tests went."""

import re
from typing import NamedTuple

from replay_tui.core.base.text import one_line, strip_escapes
from replay_tui.core.model.facts import Check

_SCANNED_CHARACTERS = 40_000
_LINE_WIDTH = 200
_WRAPPING = re.compile(r"</?tool_use_error>|\A\s*Exit code:? -?\d+\s*")
_TASK_PREFIX = re.compile(r"^\[[\w:.-]+\] ")
# The most telling first. The flag says to take the last match: a traceback ends on its cause.
_TELLING_LINES = [
    (re.compile(pattern), last)
    for pattern, last in (
        (r"^E {3,}\S", False),
        (r"^[\w.]*(?:Error|Exception)(?: \[\w+\])?: \S", True),
        (r"^(?:--- FAIL: |panic: |thread .* panicked)", False),
        (
            r"^(?:\w:)?[^:]{0,150}\.\w+(?::\d+:\d+:|\(\d+,\d+\):|:\d+: error:) (?!warning|note)\S",
            False,
        ),
        (r"(?i)^(?:error|fatal)(?:\[\w+\])?: \S", False),
        (r"^(?:FAILED|FAIL|ERROR)\s+(?!task failed)\S", False),
        (r"^[A-Z]{1,4}\d{3,4} \S", False),
        (
            r"(?i)not found|no such file|denied|timed out|cannot |can't |could not|unable to"
            r"|invalid|illegal|unknown|unrecogni[sz]ed|refused|no rule|no module",
            False,
        ),
        (r"(?i)\berr(?:or)?s?\b|\bfail(?:ed|ure)?\b", False),
    )
]
_TEST_COUNT = re.compile(r"(?<![\w.])([1-9]\d{0,6}) (failed|failing|errors?|passed|passing)\b")
_GO_FAILURE = re.compile(r"\n(?:\[[\w:.-]+\] )?--- FAIL: ")


def error_line(output: str, exit_code: int | None, *, is_command: bool) -> str:
    """A tool says why at once. A command's reason has to be looked for."""
    lines = _lines(output)
    if is_command:
        for pattern, take_last in _TELLING_LINES:
            for line in reversed(lines) if take_last else lines:
                if pattern.search(line):
                    return one_line(line.removeprefix("E   "), _LINE_WIDTH)
    if not lines:
        return "failed with no output" if exit_code is None else f"exit code {exit_code}"
    if not is_command or exit_code is None:
        # A first line such as "ERROR:" only announces the second.
        return one_line(" ".join(lines[: 2 if lines[0].endswith(":") else 1]), _LINE_WIDTH)
    return one_line(lines[-1], _LINE_WIDTH)


class Tally(NamedTuple):
    tests: int
    word: str
    """The runner's own, such as `failed` or `passing`."""


def tests_tally(output: str, check: Check | None) -> Tally | None:
    """Count a check's tests that failed, or else passed, if its output ends with the count."""
    if check not in ("passed", "failed"):
        return None
    end = strip_escapes(output[-800:])
    counts: dict[str, Tally] = {}
    for number, word in _TEST_COUNT.findall(end):
        # Cargo gives a count for each test program, where others repeat or refine theirs.
        earlier = counts[word[:4]].tests if word[:4] in counts and "test result: " in end else 0
        counts[word[:4]] = Tally(earlier + int(number), word)
    if check == "passed":
        return counts.get("pass")
    if "fail" in counts:
        return counts["fail"]
    go_failures = len(_GO_FAILURE.findall("\n" + output))
    return Tally(go_failures, "failed") if go_failures else counts.get("erro")


def _lines(output: str) -> list[str]:
    if len(output) > 2 * _SCANNED_CHARACTERS:
        output = output[:_SCANNED_CHARACTERS] + "\n" + output[-_SCANNED_CHARACTERS:]
    lines = re.split(r"[\r\n]+", _WRAPPING.sub("", strip_escapes(output)))
    bare = (_TASK_PREFIX.sub("", line[: 2 * _LINE_WIDTH]).strip() for line in lines)
    return [line for line in bare if line]

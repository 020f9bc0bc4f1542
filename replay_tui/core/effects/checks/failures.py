"""Reading what failed from a check's output, so that two runs of the check can be compared."""

import re
from dataclasses import dataclass

from replay_tui.core.base.normalization import normalize_message
from replay_tui.core.base.text import one_line, strip_escapes
from replay_tui.core.effects.checks import signs

_LONGEST_LINE = 500
_FAILED_TEST = re.compile(
    "|".join(
        rf"\n{signs.PREFIX}{pattern}"
        for pattern in (
            r"(?:FAILED|ERROR|SUBFAILED[(\[].*[)\]]) (\S+::.+?)(?: - .*)?$",  # pytest
            r"(\S+::.+) (?:FAILED|ERROR)(?: +\[.*\])?$",
            r"(?:FAIL|ERROR): ((?!\S+ \(unittest\.loader)\w+ \([\w.]+\))",  # unittest
            r" *--- FAIL: (\S+)",  # Go
            r" *not ok \d+ (?:- )?((?!.*# TODO|/).+)",  # TAP
            r" *✖ (.+) \([\d.]+ms\)$",  # Node
            r" +● ((?!Test suite failed|Console$).+)",  # Jest
            r" FAIL +(\S+ > .+)",  # Vitest
            r" +\d+\) (.+(?:\n {7,}.+)*?):$",  # Mocha
            r"test (\S+) \.\.\. FAILED",  # Rust
            r"\[ERROR\] {3}(\w+\.\w+)(?::\d| » )",  # Maven
            r"(\S+ > .+) FAILED$",  # Gradle
            r"rspec \S+ # (.+)",
        )
    ),
    re.MULTILINE,
)


@dataclass(frozen=True)
class Failure:
    """The failed tests, the errors and the last line. The latter two are normalized."""

    tests: frozenset[str]
    errors: frozenset[str]
    last_line: str

    @classmethod
    def of(cls, output: str) -> "Failure":
        lines = [line[:_LONGEST_LINE] for line in strip_escapes(output).splitlines()]
        found = _FAILED_TEST.finditer("\n".join(("", *lines)))
        errors = (
            line for line in lines if _matches(line, signs.CRASH) or _matches(line, signs.FAULT)
        )
        said = [line for line in lines if line.strip() and not _is_from_task_runner(line)]
        return cls(
            frozenset(" ".join(each[each.lastindex or 0].split()) for each in found),
            frozenset(normalize_message(line.removeprefix("E ")) for line in errors),
            normalize_message(said[-1]) if said else "",
        )

    @property
    def is_telling(self) -> bool:
        """Tell whether it names any test or error."""
        return bool(self.tests or self.errors)

    def recurs_in(self, later: "Failure") -> bool:
        """Tell whether all that failed here fails there too."""
        if self.tests and later.tests:
            return self.tests <= later.tests
        if self.is_telling or later.is_telling:
            return bool(self.errors) and self.errors <= later.errors
        return self.last_line == later.last_line

    def __str__(self) -> str:
        named = sorted(self.tests or self.errors) or [self.last_line or "no output"]
        more = f" and {len(named) - 3} more" if len(named) > 3 else ""
        return ", ".join(one_line(name, 70) for name in named[:3]) + more


def _matches(line: str, sign: re.Pattern[str]) -> bool:
    return bool(sign.match(f"\n{line}"))


def _is_from_task_runner(line: str) -> bool:
    """Tell whether a line is what make or npm adds to any failure."""
    return _matches(line, signs.TASK_FAILED) or line.startswith(("npm error", "npm ERR!"))

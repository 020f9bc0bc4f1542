"""Grouping failures under the keys of findings: by their error, or by a path that is missing."""

import re
from collections import defaultdict
from datetime import datetime
from typing import NamedTuple

from replay_tui.core.base.normalization import normalize_message
from replay_tui.core.base.paths import is_within
from replay_tui.core.model.facts import did_nothing
from replay_tui.core.model.nodes import Node
from replay_tui.loop.analyzers.commands import call_names
from replay_tui.loop.analyzers.correction import was_interrupted
from replay_tui.loop.analyzers.incidents import RUN_AFTER_RUN, count_runs
from replay_tui.loop.view import PrefixView

MISSING_PATH = "missing path: "
"""The start of the key for a path that run after run looks for in vain."""
_SAYS_MISSING = re.compile(
    r"(?i)(?:file|path|directory) (?:does not exist|not found)"
    # Node.js says this of a program that it cannot spawn too, so the system call is named.
    r"|no such file or directory, (?:open|access|l?stat|scandir)"
)


class _Failure(NamedTuple):
    step: Node
    error_key: str
    missing_path: str


def failures_by_key(view: PrefixView, after: datetime) -> dict[str, list[Node]]:
    """Group the failures that are later than `after`, each group oldest first."""
    failures = view.map_failures(_classify, after)
    by_key = _by_missing_path([each for each in failures if each.missing_path])
    if taken := {step.id for steps in by_key.values() for step in steps}:
        failures = [each for each in failures if each.step.id not in taken]
    for step, key, _ in failures:
        by_key.setdefault(key, []).append(step)
    return by_key


def is_under_key(step: Node, key: str) -> bool:
    """Tell whether a failure is one of those that a key stands for."""
    if key.startswith(MISSING_PATH):
        path = _missing_path(step)
        return bool(path) and is_within(path, key.removeprefix(MISSING_PATH))
    return _error_key(step) == key


def _classify(step: Node) -> _Failure | None:
    """Describe a failure, or give None if nothing went wrong: a refusal, say, or no match."""
    if did_nothing(step) or was_interrupted(step) or _found_nothing(step):
        return None
    return _Failure(step, _error_key(step), _missing_path(step))


def _found_nothing(step: Node) -> bool:
    """Tell whether a command that only looks said no by its exit code alone, as grep does."""
    return step.error == "exit code 1" and bool(step.command) and not call_names(step.command)


def _by_missing_path(failures: list[_Failure]) -> dict[str, list[Node]]:
    """Group by the outermost missing path, and keep the groups that span enough runs."""
    by_path: dict[str, list[Node]] = defaultdict(list)
    outermost_first = sorted({each.missing_path for each in failures}, key=len)
    for step, _, path in failures:
        by_path[next(place for place in outermost_first if is_within(path, place))].append(step)
    return {
        MISSING_PATH + path: steps
        for path, steps in by_path.items()
        if count_runs(steps) >= RUN_AFTER_RUN
    }


def _error_key(step: Node) -> str:
    return f"{step.tool or 'step'}: {normalize_message(step.error) or 'failed'}"


def _missing_path(step: Node) -> str:
    is_missing = step.kind in ("read", "search") and _SAYS_MISSING.search(step.error)
    return step.files[0] if is_missing and step.files and step.files[0] != "." else ""

"""The same error again and again, graded by what the agent could do about it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from functools import cache, lru_cache

from pydantic import Field

from replay_tui.core.base.normalization import normalize_message
from replay_tui.core.base.paths import is_within
from replay_tui.core.base.text import count_of, one_line
from replay_tui.core.base.times import parse_duration
from replay_tui.core.model.facts import did_nothing
from replay_tui.core.model.nodes import Node
from replay_tui.loop.analyzer import Analyzer, Duration, Params
from replay_tui.loop.analyzers.commands import call_names
from replay_tui.loop.analyzers.correction import was_interrupted
from replay_tui.loop.analyzers.failure_advice import advice_for, advice_for_path
from replay_tui.loop.analyzers.failure_harm import (
    Harm,
    by_count,
    follow_failures,
    harm_of,
    harm_of_missing_path,
)
from replay_tui.loop.analyzers.incidents import RUN_AFTER_RUN, count_runs, in_runs
from replay_tui.loop.analyzers.recovery import bare_command
from replay_tui.loop.findings import Finding, Signal
from replay_tui.loop.view import PrefixView

_MISSING_PATH = "missing path: "
_SAYS_MISSING = re.compile(r"(?i)(?:file|path|directory) (?:does not exist|not found)")


class ToolFailureParams(Params):
    min_count: int = Field(3, ge=1, description="failures with one error")
    min_rate: float = Field(0.0, ge=0, le=1, description="their share of the tool's calls")
    min_slip_rate: float = Field(
        0.05, ge=0, le=1, description="that share, for an error that the agent mends by itself"
    )
    window: Duration = Field("30d", description="how far back to look")


def analyze(view: PrefixView, params: ToolFailureParams, now: datetime) -> Iterator[Signal]:
    window_start = now - parse_duration(params.window)
    outcomes = cache(lambda: follow_failures(view, window_start))
    count_calls = cache(lambda start, tool: len(view.steps(start, tool=tool)))
    for key, steps in _by_key(view.failures(window_start)).items():
        start = max(window_start, view.decided_at(key) or window_start)
        failures = steps if start == window_start else [s for s in steps if s.created_at > start]
        if len(failures) < params.min_count:
            continue
        if _were_added(failures):
            harm = Harm(failures, by_count(failures), failures[-1])
        elif key.startswith(_MISSING_PATH):
            harm = harm_of_missing_path(failures, outcomes())
        else:
            harm = harm_of(view, failures, outcomes(), params.min_count)
        least = max(params.min_rate, params.min_slip_rate if harm.is_slip else 0)
        if not least or len(harm.failures) / count_calls(start, failures[0].tool) >= least:
            yield _signal(key, harm)


def _were_added(failures: list[Node]) -> bool:
    """Tell whether most come from `add`, which does not say what the agent did next."""
    return 2 * sum(not step.kind for step in failures) >= len(failures)


def _by_key(failures: list[Node]) -> dict[str, list[Node]]:
    """Group failures by their error, or by the path that run after run looks for in vain."""
    failures = list(filter(_is_a_failure, failures))
    by_path: dict[str, list[Node]] = defaultdict(list)
    missing = {step: path for step in failures if (path := _missing_path(step))}
    paths = sorted(set(missing.values()), key=len)
    for step, path in missing.items():
        by_path[next(place for place in paths if is_within(path, place))].append(step)
    by_key = {
        _MISSING_PATH + path: steps
        for path, steps in by_path.items()
        if count_runs(steps) >= RUN_AFTER_RUN
    }
    taken = {step.id for steps in by_key.values() for step in steps}
    for step in failures:
        if step.id not in taken:
            by_key.setdefault(key_of(step), []).append(step)
    return by_key


@lru_cache(maxsize=4096)
def _is_a_failure(step: Node) -> bool:
    """Leave out what was refused, cancelled or interrupted. A replay asks this at every moment."""
    return not did_nothing(step) and not was_interrupted(step)


def _missing_path(step: Node) -> str:
    is_missing = step.kind in ("read", "search") and _SAYS_MISSING.search(step.error)
    return step.files[0] if is_missing and step.files and step.files[0] != "." else ""


def key_of(step: Node) -> str:
    return f"{step.tool or 'step'}: {normalize_message(step.error) or 'failed'}"


def _signal(key: str, harm: Harm) -> Signal:
    failures = harm.failures
    example, worked = harm.example, harm.worked_instead
    times = f"{count_of(len(failures), 'time')}{in_runs(failures)}"
    if key.startswith(_MISSING_PATH):
        path = key.removeprefix(_MISSING_PATH)
        summary = f"{path} does not exist, and was looked for {times}"
        suggestion = advice_for_path(path, worked)
    else:
        error = one_line(example.error) or "failed"
        # Of several calls on one line, it is not known which one failed.
        is_one_of_many = harm.call and len(set(call_names(example.command))) > 1
        call = one_line(bare_command(example), 60) if is_one_of_many else harm.call
        summary = f"{call or example.tool or 'step'} failed {times}: {error}"
        suggestion = advice_for(harm)
    quoted = (("Failed", example), ("Worked instead", worked))
    return Signal(
        key=key,
        severity=harm.severity,
        summary=summary,
        suggestion=suggestion,
        examples=tuple(
            f"{name}: {one_line(step.command or step.label)}" for name, step in quoted if step
        ),
        evidence=tuple(step.id for step in failures),
    )


def _clean_since(view: PrefixView, finding: Finding, approved_at: datetime) -> datetime | None:
    """Give the time of the last recurrence or the approval, if the tool has been called since."""

    def recurs(step: Node) -> bool:
        if finding.key.startswith(_MISSING_PATH):
            path = _missing_path(step)
            return bool(path) and is_within(path, finding.key.removeprefix(_MISSING_PATH))
        return key_of(step) == finding.key

    recurrences = list(filter(recurs, view.failures(approved_at)))
    since = recurrences[-1].created_at if recurrences else approved_at
    example = view.node(finding.evidence[0])
    return since if example and view.steps(since, tool=example.tool) else None


ANALYZER = Analyzer(
    name="tool_failure",
    about="The same error again and again.",
    version=2,
    params=ToolFailureParams,
    analyze=analyze,
    reads="evidence",
    clean_since=_clean_since,
)

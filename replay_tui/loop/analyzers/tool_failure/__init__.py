"""The same error again and again, graded by what the agent could do about it."""

from collections.abc import Iterator
from datetime import datetime
from functools import cache

from pydantic import Field

from replay_tui.core.base.text import count_of, one_line
from replay_tui.core.base.times import parse_duration
from replay_tui.core.model.nodes import Node
from replay_tui.loop.analyzer import Analyzer, Duration, Params
from replay_tui.loop.analyzers.commands import call_names
from replay_tui.loop.analyzers.incidents import in_runs
from replay_tui.loop.analyzers.recovery import bare_command
from replay_tui.loop.analyzers.tool_failure.advice import advice_for, advice_for_path
from replay_tui.loop.analyzers.tool_failure.grouping import (
    MISSING_PATH,
    failures_by_key,
    is_under_key,
)
from replay_tui.loop.analyzers.tool_failure.harm import (
    Harm,
    follow_failures,
    harm_of,
    harm_of_missing_path,
    severity_by_count,
)
from replay_tui.loop.findings import Finding, Signal
from replay_tui.loop.view import PrefixView


class ToolFailureParams(Params):
    min_count: int = Field(3, ge=1, description="failures with one error")
    min_rate: float = Field(0.0, ge=0, le=1, description="their share of the tool's calls")
    min_slip_rate: float = Field(
        0.05, ge=0, le=1, description="that share, for an error that the agent fixes by itself"
    )
    window: Duration = Field("30d", description="how far back to look")


def analyze(view: PrefixView, params: ToolFailureParams, now: datetime) -> Iterator[Signal]:
    window_start = now - parse_duration(params.window)
    followed = cache(lambda: follow_failures(view, window_start))
    count_calls = cache(lambda start, tool: len(view.steps(start, tool=tool)))
    for key, steps in failures_by_key(view, window_start).items():
        start = max(window_start, view.decided_at(key) or window_start)
        failures = steps if start == window_start else [s for s in steps if s.created_at > start]
        if len(failures) < params.min_count:
            continue
        if _were_added(failures):
            harm = Harm(failures, severity_by_count(failures), failures[-1])
        elif key.startswith(MISSING_PATH):
            harm = harm_of_missing_path(failures, followed())
        else:
            harm = harm_of(view, failures, followed(), params.min_count)
        min_rate = max(params.min_rate, params.min_slip_rate if harm.is_slip else 0)
        if not min_rate or len(harm.failures) / count_calls(start, failures[0].tool) >= min_rate:
            yield _signal(key, harm)


def _were_added(failures: list[Node]) -> bool:
    """Tell whether most come from `add`, which does not say what the agent did next."""
    return 2 * sum(not step.kind for step in failures) >= len(failures)


def _signal(key: str, harm: Harm) -> Signal:
    failures = harm.failures
    example, worked = harm.example, harm.worked_instead
    times = f"{count_of(len(failures), 'time')}{in_runs(failures)}"
    if key.startswith(MISSING_PATH):
        path = key.removeprefix(MISSING_PATH)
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
    recurrences = [step for step in view.failures(approved_at) if is_under_key(step, finding.key)]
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

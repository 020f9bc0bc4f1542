"""The same error, again and again."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache

from pydantic import Field

from replay_tui.core.base.normalization import normalize_message
from replay_tui.core.base.text import count_of, one_line
from replay_tui.core.base.times import parse_duration
from replay_tui.core.model.facts import call_facts
from replay_tui.core.model.nodes import Node
from replay_tui.loop.analyzer import Analyzer, Duration, Params
from replay_tui.loop.analyzers.incidents import instruction
from replay_tui.loop.findings import Finding, Signal
from replay_tui.loop.view import PrefixView

_ADVICE = (
    ("has not been read", "Read a file before you edit or overwrite it."),
    ("modified since", "After a formatter or a generator runs, read a file again before editing."),
    ("to replace not found", "Read the lines again just before an edit, and copy them exactly."),
    ("matches of the string", "Quote enough lines in an edit to make the place unique."),
    ("verification failed", "Read the lines again just before a patch, and keep patches small."),
    ("does not exist", "List or search for a file before you open it; do not guess paths."),
    ("no such file", "List or search for a file before you use it; do not guess paths."),
    ("command not found", "Run this project's tools as follows: (give the exact commands)."),
    ("no module named", "Run Python inside the project's environment: (give the exact command)."),
    ("timed out", "Run long commands in the background, or on a smaller target."),
    ("want to proceed", "Say what you mean to do, and wait, before a call like the refused ones."),
)


class ToolFailureParams(Params):
    min_count: int = Field(3, ge=1, description="failures with one error")
    min_rate: float = Field(0.0, ge=0, le=1, description="their share of the tool's calls")
    window: Duration = Field("30d", description="how far back to look")


def analyze(view: PrefixView, params: ToolFailureParams, now: datetime) -> Iterator[Signal]:
    window_start = now - parse_duration(params.window)
    by_key: dict[str, list[Node]] = defaultdict(list)
    for step in view.failures(window_start):
        # A cancelled call only repeats the failure of another.
        if not _was_cancelled(step):
            by_key[key_of(step)].append(step)
    for key, steps in by_key.items():
        start = max(window_start, view.decided_at(key) or window_start)
        failures = steps if start == window_start else [s for s in steps if s.created_at > start]
        if len(failures) < params.min_count:
            continue
        if params.min_rate:
            calls = view.steps(start, tool=failures[0].tool)
            if len(failures) / len(calls) < params.min_rate:
                continue
        yield _signal(key, failures)


@lru_cache(maxsize=4096)
def _was_cancelled(step: Node) -> bool:
    """A replay asks this of each failure at every moment."""
    return call_facts(step).was_cancelled


def key_of(step: Node) -> str:
    return f"{step.tool or 'step'}: {normalize_message(step.error) or 'failed'}"


def _signal(key: str, failures: list[Node]) -> Signal:
    count, runs = len(failures), len({step.run for step in failures})
    tool, error = key.split(": ", 1)
    where = f" in {runs} runs" if runs > 1 else ""
    advice = next((line for sign, line in _ADVICE if sign in error.lower()), None)
    return Signal(
        key=key,
        severity="high" if count >= 10 else "medium" if count >= 5 else "low",
        summary=f"{tool} failed {count_of(count, 'time')}{where}: {error}",
        suggestion=instruction(advice)
        if advice
        else f'Tell the agent, in its instructions, how to avoid "{one_line(error, 80)}".',
        evidence=tuple(step.id for step in failures),
    )


def _clean_since(view: PrefixView, finding: Finding, approved_at: datetime) -> datetime | None:
    """Give the time of the last recurrence or the approval, if the tool has been called since."""
    recurrences = [step for step in view.failures(approved_at) if key_of(step) == finding.key]
    since = recurrences[-1].created_at if recurrences else approved_at
    example = view.node(finding.evidence[0])
    return since if example and view.steps(since, tool=example.tool) else None


ANALYZER = Analyzer(
    name="tool_failure",
    about="The same error again and again.",
    params=ToolFailureParams,
    analyze=analyze,
    reads="evidence",
    clean_since=_clean_since,
)

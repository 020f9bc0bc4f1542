"""When a finding last happened and what it cost, worked out from its steps when asked for."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import filterfalse

from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.text import count_of, short_number
from replay_tui.core.base.times import format_time, short_duration
from replay_tui.core.graph.graph import Graph
from replay_tui.core.model.facts import did_nothing, went_wrong
from replay_tui.core.model.nodes import Node
from replay_tui.loop.analyzers.recovery import recovery_from
from replay_tui.loop.findings import Finding


@dataclass(frozen=True)
class FindingCost:
    """The totals of a finding's calls, and of the calls between each failure and what worked."""

    last_at: datetime
    runs: int
    calls: int
    duration_ms: int | None
    """None, like `tokens`, if none of the calls recorded it."""
    tokens: int | None

    def sentence(self) -> str:
        """Word the totals, leaving out what is not known."""
        parts = (
            count_of(self.calls, "call") + (f" in {self.runs} runs" if self.runs > 1 else ""),
            short_duration(self.duration_ms)
            if self.duration_ms and self.duration_ms >= 1000
            else "",
            f"{short_number(self.tokens)} tokens" if self.tokens else "",
        )
        return " · ".join(filter(None, parts))

    def to_json(self) -> Json:
        return vars(self) | {"last_at": format_time(self.last_at)}


def cost_of(finding: Finding, graph: Graph) -> FindingCost:
    steps = [graph[step_id] for step_id in finding.evidence if step_id in graph]
    calls = {step.id: step for step in (*steps, *_detours(steps, graph)) if step.is_action}.values()
    return FindingCost(
        last_at=max((step.created_at for step in steps), default=finding.at),
        runs=len({step.run for step in steps if step.run}),
        calls=len(calls),
        # The time of a refused call is how long a person took to answer.
        duration_ms=_total("durationMs", filterfalse(did_nothing, calls)),
        tokens=_total("tokens", calls),
    )


def _total(field: str, calls: Iterable[Node]) -> int | None:
    known = [number for call in calls if (number := call.number(field)) is not None]
    return sum(known) if known else None


def _detours(steps: list[Node], graph: Graph) -> Iterator[Node]:
    """Give the steps between each imported failure and the call that worked."""
    failures = {step for step in steps if step.kind and went_wrong(step) and not did_nothing(step)}
    for run_id in {step.run for step in failures}:
        run = graph.run_steps(run_id)
        for index, step in enumerate(run):
            if step in failures and (worked := recovery_from(run, index).by):
                yield from run[index + 1 : run.index(worked, index)]

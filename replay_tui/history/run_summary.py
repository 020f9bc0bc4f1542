"""A run in a few figures, counted from its steps."""

from dataclasses import dataclass
from datetime import datetime

from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.text import count_of, short_number
from replay_tui.core.base.times import format_time, long_time, short_duration
from replay_tui.core.graph.graph import Graph
from replay_tui.core.graph.runs import (
    is_fork,
    parent_of,
    run_fact,
    starting_call,
    sub_runs,
    with_descendants,
)
from replay_tui.core.model.facts import call_facts
from replay_tui.core.store.store import Store


@dataclass(frozen=True)
class RunSummary:
    """The counts include the run's sub-agents."""

    id: str
    title: str
    agent: str
    model: str
    folder: str
    parent: str
    is_fork: bool
    started_at: datetime
    duration_ms: int | None
    steps: int
    tool_calls: int
    failed: int
    tokens: int | None
    files_changed: tuple[str, ...]

    @property
    def relation(self) -> str:
        """To its parent, in a word."""
        return "fork" if self.is_fork else "sub-agent" if self.parent else ""

    def facts(self) -> list[str]:
        """For a person. What the transcript does not say is left out."""
        is_dated = self.duration_ms is not None
        facts = (
            self.agent,
            long_time(self.started_at) if is_dated else "",
            short_duration(self.duration_ms) if self.duration_ms else "",
            count_of(self.steps, "step"),
            f"{self.failed:,} failed" if self.failed else "",
            f"{short_number(self.tokens)} tokens" if self.tokens else "",
            f"{count_of(len(self.files_changed), 'file')} changed" if self.files_changed else "",
        )
        return [fact for fact in facts if fact]

    def to_json(self) -> Json:
        return vars(self) | {
            "parent": self.parent or None,
            "started_at": format_time(self.started_at),
            "files_changed": list(self.files_changed),
        }


class RunSummaries:
    """Each is made when it is first asked for, since that reads all of the run's steps."""

    def __init__(self, store: Store, graph: Graph) -> None:
        self._store = store
        self._graph, self._children = graph, sub_runs(graph)
        self._made: dict[str, RunSummary] = {}

    def of(self, run: str) -> RunSummary:
        if run not in self._made:
            self._made[run] = _summarise(self._graph, with_descendants(run, self._children))
        return self._made[run]

    def oldest_first(self) -> list[RunSummary]:
        return sorted(map(self.of, self._graph.run_ids()), key=lambda run: run.started_at)


def _summarise(graph: Graph, family: list[str]) -> RunSummary:
    run = family[0]
    own = graph.run_step_ids(run)
    steps = [step for member in family for step in graph.run_steps(member)]
    started_at, ended_at = (graph[end(own, key=graph.moment)].created_at for end in (min, max))
    elapsed = (ended_at - started_at).total_seconds()
    duration_ms = round(elapsed * 1000) + (graph[own[-1]].number("durationMs") or 0)
    call = None if is_fork(graph, run) else starting_call(graph, run)
    title = call_facts(graph[call]).subject if call else run_fact(graph, run, "title")
    edits = [
        step
        for step in steps
        if (step.kind == "edit" and not step.failed) or (step.kind == "command" and step.command)
    ]
    return RunSummary(
        id=run,
        title=title or run,
        agent=run_fact(graph, run, "agent"),
        model=run_fact(graph, run, "model"),
        folder=run_fact(graph, run, "folder"),
        parent=parent_of(graph, run),
        is_fork=is_fork(graph, run),
        started_at=started_at,
        duration_ms=None if steps[0].meta.get("timeUnknown") else duration_ms,
        steps=len(steps),
        tool_calls=sum(bool(step.tool) for step in steps),
        failed=sum(step.failed for step in steps),
        tokens=sum(step.number("tokens") or 0 for step in steps) or None,
        files_changed=tuple(sorted({path for step in edits for path in step.files})),
    )

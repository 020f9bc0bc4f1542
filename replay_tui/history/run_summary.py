"""A run in a few figures, from its steps and from what it has learned since."""

import heapq
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from replay_tui.core.base.errors import ReplayError
from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.paths import is_absolute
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
from replay_tui.core.model.facts import Check, call_facts, check_of, did_nothing
from replay_tui.core.model.nodes import Node
from replay_tui.core.model.records import Usage
from replay_tui.core.repository.checkouts import Checkouts
from replay_tui.core.store.store import Store

if TYPE_CHECKING:
    from replay_tui.core.store.evidence import Evidence


@dataclass(frozen=True)
class RunSummary:
    """A run's facts and counts. The counts include its sub-agents."""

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
    branch: str = ""
    """The last branch that it was on."""
    start_commit: str = ""
    usage: Usage | None = None
    """None where its responses were not recorded."""
    checkout: str = ""
    """The top folder of its clone or worktree."""
    is_elsewhere: bool = False
    """Whether it is about another repository."""
    last_check: Check | None = None
    """None if no check ran after its last edit."""

    @property
    def relation(self) -> str:
        """Say in a word how it is related to its parent."""
        return "fork" if self.is_fork else "sub-agent" if self.parent else ""

    def facts(self) -> list[str]:
        """List its figures for a person to read. What the transcript does not say is left out."""
        is_dated = self.duration_ms is not None
        facts = (
            "about another repository" if self.is_elsewhere else "",
            self.agent,
            long_time(self.started_at) if is_dated else "",
            short_duration(self.duration_ms) if self.duration_ms else "",
            count_of(self.steps, "step"),
            f"{self.failed:,} failed" if self.failed else "",
            "last check failed" if self.last_check == "failed" else "",
            f"{short_number(self.tokens)} tokens" if self.tokens else "",
            f"{count_of(len(self.files_changed), 'file')} changed" if self.files_changed else "",
        )
        return [fact for fact in facts if fact]

    def to_json(self) -> Json:
        return vars(self) | {
            "parent": self.parent or None,
            "checkout": self.checkout or None,
            "branch": self.branch or None,
            "start_commit": self.start_commit or None,
            "usage": self.usage and self.usage.to_json(),
            "started_at": format_time(self.started_at),
            "files_changed": list(self.files_changed),
        }


class RunSummaries:
    """Summarises runs on demand, since each takes reading all its steps. Any thread may ask."""

    def __init__(self, store: Store, graph: Graph) -> None:
        self._store = store
        self._graph, self._children = graph, sub_runs(graph)
        self._checkouts = Checkouts(store, graph)
        self._made: dict[str, RunSummary] = {}

    def of(self, run: str) -> RunSummary:
        with self._store.evidence() as evidence:
            return self._of(run, evidence)

    def oldest_first(self) -> list[RunSummary]:
        with self._store.evidence() as evidence:
            summaries = [self._of(run, evidence) for run in self._graph.run_ids()]
        return sorted(summaries, key=lambda run: run.started_at)

    def _of(self, run: str, evidence: "Evidence") -> RunSummary:
        if run not in self._made:
            family = with_descendants(run, self._children)
            self._made[run] = _summarise(self._graph, evidence, self._checkouts, family)
        return self._made[run]


def current_facts(graph: Graph, evidence: "Evidence", run: str) -> dict[str, str]:
    """Give a run's `title`, `model`, `branch` and `commit`, each empty if it is not known."""
    facts = {name: run_fact(graph, run, name) for name in ("title", "model", "branch", "commit")}
    # Runs are listed even if evidence is damaged, which whatever needs a body then reports.
    with suppress(ReplayError):
        learned = evidence.run_facts(run)
        facts |= {name: learned[name].value for name in facts if name in learned}
    return facts


def _usage_of(evidence: "Evidence", family: list[str]) -> Usage | None:
    with suppress(ReplayError):
        if usages := [response.usage for response in evidence.responses(family)]:
            return sum(usages, Usage())
    return None


def _tokens_of(steps: list[Node], usage: Usage | None) -> int:
    """Count tokens by the responses, since what steps carry depends on where an import ended."""
    counted = [(step, tokens) for step in steps if (tokens := step.number("tokens"))]
    if usage is None:
        return sum(tokens for _, tokens in counted)
    added = sum(tokens for step, tokens in counted if not step.text("input"))
    # Release 0.1.0 recorded no responses, and perhaps only a part of the run was read since.
    old = sum(
        tokens for step, tokens in counted if step.text("input") and "reader" not in step.meta
    )
    return added + max(usage.tokens, old)


def _may_have_edited(step: Node) -> bool:
    if step.kind == "edit":
        return not step.failed
    return step.kind == "command" and bool(step.command) and not did_nothing(step)


def _last_check(by_run: list[list[Node]], checkouts: Checkouts) -> Check | None:
    """Give the last check, unless a file of the project was changed after it."""
    backwards = map(reversed, by_run)
    for step in heapq.merge(*backwards, key=lambda step: step.created_at, reverse=True):
        if check := check_of(step):
            return check
        if _may_have_edited(step) and not all(map(is_absolute, checkouts.files(step))):
            break
    return None


def _summarise(
    graph: Graph, evidence: "Evidence", checkouts: Checkouts, family: list[str]
) -> RunSummary:
    run = family[0]
    facts, usage = current_facts(graph, evidence, run), _usage_of(evidence, family)
    own = graph.run_step_ids(run)
    by_run = [graph.run_steps(member) for member in family]
    steps = [step for own_steps in by_run for step in own_steps]
    started_at, ended_at = (graph[end(own, key=graph.moment)].created_at for end in (min, max))
    elapsed = (ended_at - started_at).total_seconds()
    duration_ms = round(elapsed * 1000) + (graph[own[-1]].number("durationMs") or 0)
    call = None if is_fork(graph, run) else starting_call(graph, run)
    title = call_facts(graph[call]).subject if call else facts["title"]
    edits = filter(_may_have_edited, steps)
    return RunSummary(
        id=run,
        title=title or run,
        agent=run_fact(graph, run, "agent"),
        model=facts["model"],
        folder=run_fact(graph, run, "folder"),
        parent=parent_of(graph, run),
        is_fork=is_fork(graph, run),
        started_at=started_at,
        duration_ms=None if steps[0].meta.get("timeUnknown") else duration_ms,
        steps=len(steps),
        tool_calls=sum(bool(step.tool) for step in steps),
        failed=sum(step.failed for step in steps),
        tokens=_tokens_of(steps, usage) or None,
        files_changed=tuple(sorted({path for step in edits for path in checkouts.files(step)})),
        branch=facts["branch"],
        start_commit=facts["commit"],
        usage=usage,
        checkout=checkouts.of(run),
        is_elsewhere=checkouts.is_elsewhere(run),
        last_check=_last_check(by_run, checkouts),
    )

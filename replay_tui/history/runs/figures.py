"""What one run's own steps add up to. It depends on no other run, so it can be cached."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from replay_tui.core.base.times import epoch_ms, format_time
from replay_tui.core.graph.graph import Graph
from replay_tui.core.graph.runs import run_fact
from replay_tui.core.model.facts import Check, check_of, lines_changed, may_have_edited
from replay_tui.core.model.nodes import Node
from replay_tui.core.model.records import TitleRank
from replay_tui.core.store.detail import load_detail
from replay_tui.core.store.evidence import Evidence, RunFact
from replay_tui.history.runs.activity import Interval, intervals_of
from replay_tui.history.runs.titles import title_from

_MOST_PROMPTS_TRIED = 5


class RunFigures(NamedTuple):
    """Times are milliseconds since 1970, and paths are as the steps recorded them."""

    title: str
    model: str
    branch: str
    commit: str
    started_at: str
    ended_at: str
    duration_ms: int
    intervals: list[Interval]
    steps: int
    tool_calls: int
    failed: int
    tokens: int
    """All that the steps carry."""
    added_tokens: int
    """Those on steps from `add`."""
    old_tokens: int
    """Those on steps from release 0.1.0, which recorded no responses."""
    changes: dict[str, tuple[int, int, int]]
    """For each changed file: the lines added, those removed, and the time of the last change."""
    unchecked: list[str]
    """The files that were changed after the last check."""
    last_check: tuple[int, Check] | None


def figures_of(graph: Graph, evidence: Evidence, run: str) -> RunFigures:
    steps, learned = graph.run_steps(run), evidence.run_facts(run)
    facts = {
        name: learned[name].value if name in learned else run_fact(graph, run, name)
        for name in ("model", "branch", "commit")
    }
    started_at, ended_at = (end(step.created_at for step in steps) for end in (min, max))
    elapsed = round((ended_at - started_at).total_seconds() * 1000)
    counted = [(step, tokens) for step in steps if (tokens := step.number("tokens"))]
    imported = [(step, tokens) for step, tokens in counted if step.text("input")]
    unchecked, last_check = _ending(steps)
    return RunFigures(
        title=_title(graph, evidence, steps, learned.get("title")),
        **facts,
        started_at=format_time(started_at),
        ended_at=format_time(ended_at),
        duration_ms=elapsed + (steps[-1].number("durationMs") or 0),
        intervals=intervals_of(steps),
        steps=len(steps),
        tool_calls=sum(bool(step.tool) for step in steps),
        failed=sum(step.failed for step in steps),
        tokens=sum(tokens for _, tokens in counted),
        added_tokens=sum(tokens for step, tokens in counted if not step.text("input")),
        old_tokens=sum(tokens for step, tokens in imported if "reader" not in step.meta),
        changes=_changes(steps),
        unchecked=unchecked,
        last_check=last_check,
    )


def _title(graph: Graph, evidence: Evidence, steps: list[Node], learned: RunFact | None) -> str:
    prompts = [step for step in steps if step.kind == "prompt"]
    stored = learned.value if learned else run_fact(graph, steps[0].run, "title")
    if learned:
        is_given = learned.precedence[0] > TitleRank.FIRST_PROMPT
    else:
        # Release 0.1.0 did not record where a title came from.
        is_given = not any(prompt.label == stored for prompt in prompts)
    return stored if is_given else title_from(_texts(evidence, prompts)) or stored


def _texts(evidence: Evidence, prompts: list[Node]) -> Iterator[str]:
    for prompt in islice(prompts, _MOST_PROMPTS_TRIED):
        yield load_detail(evidence, prompt).text or prompt.label


def _changes(steps: list[Node]) -> dict[str, tuple[int, int, int]]:
    changes: dict[str, tuple[int, int, int]] = {}
    for step in filter(may_have_edited, steps):
        added, removed = lines_changed(step) if step.kind == "edit" else (0, 0)
        for path in step.files:
            old_added, old_removed, _ = changes.get(path, (0, 0, 0))
            changes[path] = old_added + added, old_removed + removed, epoch_ms(step.created_at)
            # A step counts its lines once, however many files they are in.
            added = removed = 0
    return changes


def _ending(steps: list[Node]) -> tuple[list[str], tuple[int, Check] | None]:
    """Give the files changed since the last check, and that check with its time."""
    unchecked: set[str] = set()
    for step in reversed(steps):
        if check := check_of(step):
            return sorted(unchecked), (epoch_ms(step.created_at), check)
        if may_have_edited(step):
            unchecked.update(step.files)
    return sorted(unchecked), None

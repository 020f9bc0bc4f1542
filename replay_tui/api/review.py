"""Gathering a review, from the blame of a diff and the findings in its runs."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from replay_tui.blame.lines import Blamer
from replay_tui.blame.review import Review, RunFinding
from replay_tui.blame.review_checks import LaterChecks
from replay_tui.blame.reviewer import Reviewer
from replay_tui.core.base.errors import ReplayError
from replay_tui.core.store.store import Store
from replay_tui.history.summaries import RunSummaries
from replay_tui.loop.findings import Finding, worst_first
from replay_tui.loop.history import History
from replay_tui.loop.policy.policy import load_policy
from replay_tui.loop.run_findings import examine_runs


def review_of(
    store: Store,
    blamer: Blamer,
    summaries: RunSummaries,
    range_text: str | None,
    on_step: Callable[[], None],
) -> Review:
    graph, evidence, checks = summaries.graph, blamer.actions.evidence, LaterChecks(blamer.actions)
    reviewer = Reviewer(blamer, checks, range_text)
    review = reviewer.review(lambda run: summaries.of(run).title, on_step)
    try:
        policy, history = load_policy(store), History(store.ledger())
    except ReplayError as error:
        return replace(review, notes=(*review.notes, f"Findings are left out. {error.message}"))
    found, notes, steps = [], list(review.notes), set[str]()
    for family in dict.fromkeys(tuple(checks.family(run)) for run in review.runs):
        on_step()
        steps.update(step for run in family for step in graph.run_step_ids(run))
        for each in examine_runs(policy, graph, evidence, family):
            if isinstance(each, Finding):
                found.append(each)
            else:
                notes.append(f"Findings may be missing: {each.what} {each.reason}.")
    findings = tuple(_with_recorded(found, history, steps))
    return replace(review, findings=findings, notes=tuple(dict.fromkeys(notes)))


def _with_recorded(found: list[Finding], history: History, steps: set[str]) -> Iterator[RunFinding]:
    """Add the findings that wait in the queue, and leave out those that a person rejected."""
    waiting = (
        finding.reworded(finding, tuple(filter(steps.__contains__, finding.evidence)))
        for finding in history.queue.waiting()
    )
    others = [each for each in waiting if each.evidence and not any(map(each.overlaps, found))]
    for each in sorted([*found, *others], key=worst_first):
        known = next((f.id for f in history.queue.findings.values() if f.overlaps(each)), None)
        if known is None or history.decision_on(known) != "rejected":
            yield RunFinding(
                known, each.analyzer, each.key, each.severity, each.summary, each.evidence
            )

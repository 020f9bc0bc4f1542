"""Gathering a review, from the blame of a diff and the findings in its runs."""

from collections.abc import Callable, Collection
from dataclasses import replace

from replay_tui.blame.lines import Blamer
from replay_tui.blame.review.checks import LaterChecks
from replay_tui.blame.review.results import Review, RunFinding
from replay_tui.blame.review.reviewer import Reviewer
from replay_tui.core.base.errors import ReplayError
from replay_tui.core.effects.actions import ActionReader
from replay_tui.core.graph.naming import short_name
from replay_tui.core.store.store import Store
from replay_tui.history.runs.summaries import RunSummaries
from replay_tui.loop.analyzers.weakening import weakened_by
from replay_tui.loop.findings import Finding, Topic, worst_first
from replay_tui.loop.history import LoopHistory
from replay_tui.loop.policy.policy import load_policy
from replay_tui.loop.run_findings import examine_runs


def review_of(
    store: Store,
    blamer: Blamer,
    summaries: RunSummaries,
    range_text: str | None,
    on_step: Callable[[], None],
) -> Review:
    checks = LaterChecks(blamer.actions)
    reviewer = Reviewer(blamer, checks, range_text)
    review = reviewer.review(summaries.title, on_step)
    families = dict.fromkeys(tuple(checks.family(run)) for run in review.runs)
    try:
        findings, notes = _findings_in(families, store, blamer.actions, on_step)
    except ReplayError as error:
        findings, notes = [], [f"Findings are left out. {error.message}"]
    named = {*review.steps, *(step for finding in findings for step in finding.evidence)}
    return replace(
        review,
        findings=tuple(findings),
        weakened_tests=weakened_by(reviewer.diffs),
        short_names={step: short_name(summaries.graph, step) for step in named},
        notes=tuple(dict.fromkeys((*review.notes, *notes))),
    )


def _findings_in(
    families: Collection[tuple[str, ...]],
    store: Store,
    actions: ActionReader,
    on_step: Callable[[], None],
) -> tuple[list[RunFinding], list[str]]:
    """Give the findings in some runs and their sub-agents, one for each topic, and what failed."""
    policy, history, graph = load_policy(store), LoopHistory(store.ledger()), actions.graph
    found: dict[Topic, Finding] = {}
    notes = []
    for family in families:
        on_step()
        for each in examine_runs(policy, graph, actions.evidence, family):
            if not isinstance(each, Finding):
                notes.append(f"Findings may be missing: {each.what} {each.reason}.")
            elif not _was_rejected(each, history):
                worse, other = sorted((found.get(each.topic, each), each), key=worst_first)
                found[each.topic] = other.gathering(worse)
    steps = {step for family in families for run in family for step in graph.run_step_ids(run)}
    # The queue adds findings that span several runs, or whose analyzer cannot run here.
    for each in history.queue.waiting():
        if evidence := tuple(filter(steps.__contains__, each.evidence)):
            found.setdefault(each.topic, each.reworded(each, evidence))
    ranked = sorted(found.values(), key=worst_first)
    return [_with_recorded_id(each, history) for each in ranked], notes


def _was_rejected(finding: Finding, history: LoopHistory) -> bool:
    return any(
        each.topic == finding.topic and not each.new_evidence_in(finding)
        for each in history.queue.findings.values()
        if history.decision_on(each.id) == "rejected"
    )


def _with_recorded_id(finding: Finding, history: LoopHistory) -> RunFinding:
    known = (
        each.id for each in reversed(history.queue.findings.values()) if each.overlaps(finding)
    )
    fields = finding.analyzer, finding.key, finding.severity, finding.summary, finding.evidence
    return RunFinding(next(known, None), *fields)

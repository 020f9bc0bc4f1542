"""Adding up a run's family, which is the run with its sub-agents and forks, into its summary."""

from datetime import datetime

from replay_tui.core.base.paths import is_absolute
from replay_tui.core.base.times import epoch_ms
from replay_tui.core.graph import runs
from replay_tui.core.graph.graph import Graph
from replay_tui.core.model.facts import Check
from replay_tui.core.model.records import Usage
from replay_tui.core.repository.checkouts import Checkouts
from replay_tui.history.runs import activity, prices
from replay_tui.history.runs.figures import RunFigures
from replay_tui.history.runs.prices import Charge
from replay_tui.history.runs.resume import resume_command
from replay_tui.history.runs.summary import RunSummary


def summarise(
    graph: Graph,
    checkouts: Checkouts,
    run: str,
    title: str,
    family: dict[str, RunFigures],
    charges: list[Charge],
) -> RunSummary:
    """Make a run's summary from the figures of each run in its family, and from their responses."""
    own, figures = family[run], family.values()
    parent, is_fork = runs.parent_of(graph, run), runs.is_fork(graph, run)
    is_dated, started_at = runs.is_dated(graph, run), datetime.fromisoformat(own.started_at)
    intervals = activity.joined((start, end) for each in figures for start, end in each.intervals)
    start = epoch_ms(started_at)
    active_ms = activity.length_of(activity.within(intervals, start, start + own.duration_ms))
    changes = [
        (checkouts.paths(member).place(path), added, removed)
        for member, each in family.items()
        for path, (added, removed, _) in each.changes.items()
    ]
    in_project = [change for change in changes if not is_absolute(change[0])]
    usage, format_name = prices.usage_of(charges), runs.run_fact(graph, run, "format")
    resume = resume_command(format_name, run, runs.starting_folder(graph, run))
    return RunSummary(
        id=run,
        title=title,
        agent=runs.run_fact(graph, run, "agent"),
        model=own.model,
        folder=runs.run_fact(graph, run, "folder"),
        parent=parent,
        is_fork=is_fork,
        started_at=started_at,
        duration_ms=own.duration_ms if is_dated else None,
        steps=sum(each.steps for each in figures),
        tool_calls=sum(each.tool_calls for each in figures),
        failed=sum(each.failed for each in figures),
        tokens=_tokens_of(list(figures), usage) or None,
        files_changed=tuple(sorted({path for path, _, _ in changes})),
        branch=own.branch,
        start_commit=own.commit,
        usage=usage,
        checkout=checkouts.of(run),
        is_elsewhere=checkouts.is_elsewhere(run),
        last_check=_last_check(checkouts, family),
        cost_usd=prices.cost_of(charges),
        unpriced_tokens=prices.unpriced_tokens_of(charges),
        active_ms=active_ms if is_dated else None,
        ended_at=datetime.fromisoformat(own.ended_at) if is_dated else None,
        is_dated=is_dated,
        lines_added=sum(added for _, added, _ in in_project),
        lines_removed=sum(removed for _, _, removed in in_project),
        branches=tuple(sorted({own.branch, *(each.response.branch for each in charges)} - {""})),
        resume=resume if is_fork or not runs.run_fact(graph, run, "parent") else None,
        intervals=tuple(intervals) if is_dated else (),
    )


def _last_check(checkouts: Checkouts, family: dict[str, RunFigures]) -> Check | None:
    """Give the last check, unless a file of the project was changed after it."""
    checks = {run: each.last_check for run, each in family.items() if each.last_check}
    if not checks:
        return None
    checker = max(checks, key=lambda run: checks[run][0])
    checked_at, check = checks[checker]
    for run, each in family.items():
        later = (path for path, (_, _, at) in each.changes.items() if at > checked_at)
        changed = each.unchecked if run == checker else later
        if not all(is_absolute(checkouts.paths(run).place(path)) for path in changed):
            return None
    return check


def _tokens_of(family: list[RunFigures], usage: Usage | None) -> int:
    """Count tokens by the responses, where they were recorded.

    The counts on steps are less exact, since they depend on where each import ended.
    """
    if usage is None:
        return sum(each.tokens for each in family)
    # Release 0.1.0 recorded no responses, and perhaps only a part of the run was read since.
    old = sum(each.old_tokens for each in family)
    return sum(each.added_tokens for each in family) + max(usage.tokens, old)

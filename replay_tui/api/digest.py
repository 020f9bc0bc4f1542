"""Gathering a digest, from the runs, the queue of findings and the fixes' lists."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cached_property

from replay_tui.core.base.errors import ReplayError
from replay_tui.core.base.times import DAY, long_time
from replay_tui.core.graph.naming import short_name
from replay_tui.core.graph.runs import top_level_runs
from replay_tui.core.graph.selection import Selection
from replay_tui.core.store.ledger import Ledger
from replay_tui.core.store.store import Store
from replay_tui.history.attention import Concern, round_robin, shortlist, unfinished_runs
from replay_tui.history.digest import Digest, branch_work, cost_by_day
from replay_tui.history.runs.filter import RunFilter
from replay_tui.history.runs.spending import spending
from replay_tui.history.runs.summaries import RunSummaries
from replay_tui.history.tree.groups import Group
from replay_tui.impact.triage.lists import open_steps, standing_verdicts
from replay_tui.loop.findings import worst_first
from replay_tui.loop.history import LoopHistory


def digest_of_group(store: Store, summaries: RunSummaries, group: Group, now: datetime) -> Digest:
    """Digest the runs under a heading of the run list, each of them whole.

    For all of the project's runs, take the last seven days instead, or the last seven with a run.
    """
    is_everything = len(group.runs) >= len(top_level_runs(summaries.graph))
    if not (group.kind == "project" and is_everything):
        return DigestMaker(store, summaries, RunFilter(), [run.id for run in group.runs]).digest()
    latest = max((run.ended_at for run in group.runs if run.ended_at), default=None)
    since = now - 7 * DAY if latest and latest >= now - 7 * DAY else latest and _week_up_to(latest)
    return DigestMaker(store, summaries, RunFilter(since=since), None).digest()


def _week_up_to(last: datetime) -> datetime:
    return last.replace(hour=0, minute=0, second=0, microsecond=0) - 6 * DAY


class DigestMaker:
    """Makes the digest of a span of time, of some runs, or of some runs within a span."""

    def __init__(
        self, store: Store, summaries: RunSummaries, span: RunFilter, runs: Iterable[str] | None
    ) -> None:
        self._store, self._summaries, self._graph = store, summaries, summaries.graph
        self._span, self._named = span, None if runs is None else list(runs)
        self._by_branch = spending(summaries, span, "branch", self._named)
        self._run_ids = {run.id for run in self._by_branch.runs}
        self._runs = [summaries.of(run) for run in self._by_branch.total.runs]

    def digest(self) -> Digest:
        ended = (run for run in self._runs if self._is_in_span(run.ended_at))
        concerns, notes = (
            list(unfinished_runs(self._summaries, ended)),
            list(self._notes_if_empty()),
        )
        try:
            ledger = self._store.ledger()
            history = LoopHistory(ledger)
            concerns += [*self._findings(history), *self._open_fixes(ledger)]
            notes += self._notes_if_findings_are_stale(history)
        except ReplayError as error:
            notes.append(f"Findings and fixes are left out. {error.message}")
        attention = shortlist(concerns)
        return Digest(
            since=self._span.since,
            until=self._span.until,
            total=self._by_branch.total,
            active_ms=self._by_branch.active_ms,
            branches=branch_work(self._by_branch),
            cost_by_day=cost_by_day(spending(self._summaries, self._span, "day", self._named)),
            attention=tuple(attention),
            more_attention=len(concerns) - len(attention),
            notes=tuple(notes),
        )

    def _findings(self, history: LoopHistory) -> list[Concern]:
        """Give the waiting findings above low severity, worst first, from each analyzer in turn."""
        by_analyzer: dict[str, list[Concern]] = defaultdict(list)
        for finding in sorted(history.queue.waiting(), key=worst_first):
            if finding.severity != "low" and (steps := self._latest_first(finding.evidence)):
                reason = f"a {finding.severity} finding of {finding.analyzer}"
                name = short_name(self._graph, steps[0])
                concern = Concern("finding", finding.id, finding.summary, reason, steps, name)
                by_analyzer[finding.analyzer].append(concern)
        return round_robin(by_analyzer.values())

    def _latest_first(self, step_ids: Iterable[str]) -> tuple[str, ...]:
        """Keep the steps that this digest covers, and put the latest first."""
        ages = self._ages
        return tuple(sorted(filter(ages.__contains__, step_ids), key=ages.__getitem__))

    @cached_property
    def _ages(self) -> dict[str, int]:
        """Number the nodes that this digest covers, from the newest."""
        runs = None if self._named is None else self._run_ids
        covered = Selection(runs=runs, since=self._span.since, until=self._span.until)
        return {node_id: age for age, node_id in enumerate(self._graph.select_ids(covered))}

    def _open_fixes(self, ledger: Ledger) -> Iterator[Concern]:
        """Give the fixes with steps still to judge, newest first.

        They wait however old they are, so a digest that reaches to the present has them all.
        """
        graph, verdicts = self._graph, standing_verdicts(ledger)
        is_of_present = self._named is None and self._span.until is None
        for fix in reversed(graph.fixes()):
            belongs = is_of_present or fix.id in self._ages or fix.fix_of in self._ages
            if belongs and (waiting := open_steps(graph, fix, verdicts[fix.id])):
                reason, name = "a fix with steps still to judge", short_name(graph, fix.id)
                yield Concern("open_fix", fix.id, fix.label, reason, (fix.id, *waiting), name)

    def _is_in_span(self, time: datetime | None) -> bool:
        since, until = self._span.since, self._span.until
        if time is None:
            return not self._span.has_span
        return (since is None or since <= time) and (until is None or time < until)

    def _notes_if_empty(self) -> Iterator[str]:
        ends = (run.ended_at for run in self._summaries.oldest_first() if run.ended_at)
        if not self._runs and (latest := max(ends, default=None)):
            week = _week_up_to(latest).date()
            yield f"The latest run ended on {long_time(latest)}. Try `--since {week}`."

    def _notes_if_findings_are_stale(self, history: LoopHistory) -> Iterator[str]:
        latest = max((run.ended_at for run in self._runs if run.ended_at), default=None)
        if latest and not any(each.tick.at >= latest for each in history.passes):
            yield "Findings may be missing: `replay-tui loop run` looks for them in the new steps."

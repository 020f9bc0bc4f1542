"""The findings in some runs, whether or not a pass has looked at them. Nothing is written."""

from collections.abc import Collection, Iterator
from datetime import timedelta

from replay_tui.core.graph.graph import Graph
from replay_tui.core.store.evidence import Evidence
from replay_tui.loop.engine import AnalyzerFailed, evaluate
from replay_tui.loop.findings import Finding
from replay_tui.loop.policy.policy import Policy
from replay_tui.loop.queue import Queue
from replay_tui.loop.replay.report import NotRun
from replay_tui.loop.timeline import Moment, Timeline

_LONG_ENOUGH_TO_HAVE_ENDED = timedelta(hours=1)


def examine_runs(
    policy: Policy, graph: Graph, evidence: Evidence, runs: Collection[str]
) -> Iterator[Finding | NotRun]:
    """Evaluate the policy on these runs alone.

    It looks from just after their end, so that an old run is still in each analyzer's window.
    Analyzers that run a command or ask a model are skipped.
    """
    timeline = Timeline(graph, evidence, runs)
    end = max(run.end.now for run in timeline.runs.values())
    moment = Moment(end + _LONG_ENOUGH_TO_HAVE_ENDED, timeline.size)
    for configured in policy.analyzers.values():
        if configured.analyzer.reads == "evidence":
            try:
                yield from evaluate(configured, Queue(), timeline, moment).raised
            except AnalyzerFailed as error:
                yield NotRun(what=configured.name, reason=str(error))

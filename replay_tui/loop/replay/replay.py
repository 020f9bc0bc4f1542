"""Scoring a candidate policy beside the incumbent, on the past. Nothing is written."""

from collections.abc import Callable, Iterable
from datetime import datetime

from replay_tui.core.store.store import Store
from replay_tui.loop.analyzer import WHY_NOT_REPLAYED, Analyzer
from replay_tui.loop.engine import AnalyzerFailed
from replay_tui.loop.history import History
from replay_tui.loop.policy.policy import Configured, Policy, load_policy
from replay_tui.loop.replay.arm import ArmResult, play
from replay_tui.loop.replay.backtest import Backtest
from replay_tui.loop.replay.comparison import delta_of, pair_up, setting_changes, tally, verdict_of
from replay_tui.loop.replay.report import Arm, Guard, NotRun, Report
from replay_tui.loop.replay.request import ReplayRequest
from replay_tui.loop.replay.schedule import plan
from replay_tui.loop.timeline import Timeline


def replay(
    store: Store,
    request: ReplayRequest,
    now: datetime,
    own_analyzers: Iterable[Analyzer] = (),
    on_step: Callable[[], None] = lambda: None,
) -> Report:
    """Play the incumbent and the candidate through the past, and compare their findings.

    `on_step` is called before every step, and may raise to cancel.
    """
    incumbent = load_policy(store, own_analyzers)
    candidate = incumbent.overridden_by(request.config)
    changed = {c.analyzer for c in setting_changes(incumbent.to_json(), candidate.to_json())}
    history, graph = History(store.ledger()), store.graph()
    before: dict[str, ArmResult] = {}
    after: dict[str, ArmResult] = {}
    not_replayed: dict[str, str] = {}
    with store.evidence() as evidence:
        timeline = Timeline(graph, evidence)
        has_guards = bool(incumbent.guards or candidate.guards)
        schedule = plan(request, history, graph, timeline, now, has_guards=has_guards)
        for name, configured in candidate.analyzers.items():
            current = incumbent.analyzers.get(name)
            if not configured.settings.enabled and not (current and current.settings.enabled):
                continue
            try:
                _require_replayable(configured)
                played = play(
                    current or configured.switched_off(), history, timeline, schedule, on_step
                )
                if name in changed:
                    after[name] = play(configured, history, timeline, schedule, on_step)
            except AnalyzerFailed as error:
                # It is left out of both arms, so that failing cannot make one look better.
                not_replayed[name] = str(error)
            else:
                before[name] = played
        backtest = Backtest(graph, timeline, schedule.since, schedule.until)
        guards = [
            {rule.name: backtest.of(rule) for rule in policy.guards if rule.name in before}
            for policy in (incumbent, candidate)
        ]
    steps = len(schedule.steps)
    arms = (
        _arm(incumbent, before, guards[0], steps),
        _arm(candidate, before | after, guards[1], steps),
    )
    delta = delta_of(pair_up(arms[0].findings, arms[1].findings))
    report = Report(
        report_id="",
        since=schedule.since,
        until=schedule.until,
        step=request.step,
        steps=steps,
        verdict=verdict_of(delta, changed, not_replayed),
        not_replayed=tuple(NotRun(what=name, reason=why) for name, why in not_replayed.items()),
        incumbent=arms[0],
        candidate=arms[1],
        delta=delta,
    )
    return report.sealed()


def _require_replayable(configured: Configured) -> None:
    reads = configured.analyzer.reads
    if reads != "evidence":
        raise AnalyzerFailed(WHY_NOT_REPLAYED.get(reads, f"declares that it reads {reads!r}"))


def _arm(policy: Policy, played: dict[str, ArmResult], guards: dict[str, Guard], steps: int) -> Arm:
    findings = [finding for result in played.values() for finding in result.findings]
    sizes = (
        sum(result.queue_per_step[step] for result in played.values()) for step in range(steps)
    )
    return Arm(
        config=policy.to_json(),
        total=tally(findings),
        per_analyzer={name: tally(result.findings) for name, result in played.items()},
        queue_per_step=tuple(sizes),
        findings=tuple(sorted(findings, key=lambda finding: (finding.at, finding.topic))),
        guards=guards,
    )

"""Scoring a candidate policy beside the incumbent, on the past. Nothing is written."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from datetime import datetime
from functools import cached_property
from weakref import WeakKeyDictionary

from replay_tui.core.base.files import signature_of
from replay_tui.core.base.jsontext import content_hash
from replay_tui.core.graph.graph import Graph
from replay_tui.core.store.evidence import Evidence
from replay_tui.core.store.store import Store
from replay_tui.loop.analyzer import WHY_NOT_REPLAYED, Analyzer
from replay_tui.loop.engine import AnalyzerFailed
from replay_tui.loop.history import LoopHistory
from replay_tui.loop.policy.policy import ConfiguredAnalyzer, Policy, load_policy
from replay_tui.loop.replay.arm import ArmResult, play
from replay_tui.loop.replay.backtest import Backtest
from replay_tui.loop.replay.comparison import delta_of, pair_up, setting_changes, tally, verdict_of
from replay_tui.loop.replay.report import Arm, NotRun, Report
from replay_tui.loop.replay.request import ReplayRequest
from replay_tui.loop.replay.schedule import Schedule, plan
from replay_tui.loop.replay.versions import outdated_passes
from replay_tui.loop.timeline import Timeline

Progress = Callable[[int, int], None]
_Played = dict[Hashable, ArmResult]
"""Results, by an analyzer's settings and the schedule."""
_PLAYED: WeakKeyDictionary[Graph, tuple[Hashable, _Played]] = WeakKeyDictionary()


def replay(
    store: Store,
    request: ReplayRequest,
    now: datetime,
    own_analyzers: Iterable[Analyzer] = (),
    on_step: Callable[[], None] = lambda: None,
    progress: Progress | None = None,
) -> Report:
    """Play the incumbent and the candidate through the past, and compare their findings.

    `on_step` is called before every step, and may raise to cancel. `progress` is called before
    every analyzer, with the number that are done and their total.
    """
    with store.evidence() as evidence:
        return Replayer(store, evidence, now, own_analyzers, on_step).report(request, progress)


class Replayer:
    """Replays candidates beside one incumbent. What they have in common is played only once."""

    def __init__(
        self,
        store: Store,
        evidence: Evidence,
        now: datetime,
        own_analyzers: Iterable[Analyzer],
        on_step: Callable[[], None],
    ) -> None:
        self.incumbent = load_policy(store, own_analyzers)
        ledger = store.ledger()
        self.history = LoopHistory(ledger)
        state = len(ledger.events), signature_of(store.evidence_path)
        self._graph, self._evidence = store.graph(), evidence
        self._now, self._on_step = now, on_step
        # A caller's own analyzer is known only by its name, which another may have next time.
        self._played = {} if self.incumbent.own_analyzers else _played_on(self._graph, state)

    @cached_property
    def timeline(self) -> Timeline:
        return Timeline(self._graph, self._evidence)

    def report(self, request: ReplayRequest, progress: Progress | None = None) -> Report:
        incumbent, candidate = self.incumbent, self.incumbent.overridden_by(request.config)
        changed = {c.analyzer for c in setting_changes(incumbent.to_json(), candidate.to_json())}
        has_guards = bool(incumbent.guards or candidate.guards)
        schedule = plan(
            request, self.history, self._graph, self.timeline, self._now, has_guards=has_guards
        )
        before: dict[str, ArmResult] = {}
        after: dict[str, ArmResult] = {}
        not_replayed: dict[str, str] = {}
        pairs = list(_enabled_in_either(incumbent, candidate))
        for done, (name, current, proposed) in enumerate(pairs):
            if progress:
                progress(done, len(pairs))
            try:
                _require_replayable(proposed)
                before[name], after[name] = (self._play(c, schedule) for c in (current, proposed))
            except AnalyzerFailed as error:
                # It is left out of both arms, so that failing cannot make one look better.
                not_replayed[name] = str(error)
        backtest = Backtest(self._graph, self.timeline, schedule.since, schedule.until)
        steps = len(schedule.steps)
        arms = _arm(incumbent, before, backtest, steps), _arm(candidate, after, backtest, steps)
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
            outdated=tuple(outdated_passes(incumbent, arms[0], self.history, schedule)),
        )
        return report.sealed()

    def _play(self, configured: ConfiguredAnalyzer, schedule: Schedule) -> ArmResult:
        self._on_step()
        key = configured.name, content_hash(configured.to_json()), schedule.since, *schedule.steps
        if key not in self._played:
            self._played[key] = play(
                configured, self.history, self.timeline, schedule, self._on_step
            )
        return self._played[key]


def _enabled_in_either(
    incumbent: Policy, candidate: Policy
) -> Iterator[tuple[str, ConfiguredAnalyzer, ConfiguredAnalyzer]]:
    """Give the name of each analyzer that has to be played, and its settings in both policies."""
    for name, proposed in candidate.analyzers.items():
        current = incumbent.analyzers.get(name) or proposed.switched_off()
        if current.settings.enabled or proposed.settings.enabled:
            yield name, current, proposed


def _played_on(graph: Graph, state: Hashable) -> _Played:
    """Give what this process has played on the same past, so that a second replay is quick."""
    if graph not in _PLAYED or _PLAYED[graph][0] != state:
        _PLAYED[graph] = state, {}
    return _PLAYED[graph][1]


def _require_replayable(configured: ConfiguredAnalyzer) -> None:
    reads = configured.analyzer.reads
    if reads != "evidence":
        raise AnalyzerFailed(WHY_NOT_REPLAYED.get(reads, f"declares that it reads {reads!r}"))


def _arm(policy: Policy, played: dict[str, ArmResult], backtest: Backtest, steps: int) -> Arm:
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
        guards={rule.name: backtest.of(rule) for rule in policy.guards if rule.name in played},
    )

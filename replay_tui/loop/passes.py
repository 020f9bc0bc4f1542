"""A live pass: run the policy once, and record what it saw and what it changed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from replay_tui.core.base.errors import InputError
from replay_tui.core.base.jsontext import Json, content_hash
from replay_tui.core.base.text import count_of
from replay_tui.core.base.times import DAY, format_time
from replay_tui.core.store.ledger import NewEvent
from replay_tui.core.store.store import Store
from replay_tui.loop.analyzer import Analyzer
from replay_tui.loop.engine import AnalyzerFailed, evaluate, view_for
from replay_tui.loop.findings import Finding, FindingOutcome, worst_first
from replay_tui.loop.history import FindingData, LoopHistory, OutcomeData, PassData, Tick
from replay_tui.loop.policy.history import entry_for, unrecorded_edit
from replay_tui.loop.policy.policy import Policy, defines_analyzer, load_policy
from replay_tui.loop.queue import Queue, QueueChange
from replay_tui.loop.replay.report import NotRun
from replay_tui.loop.timeline import Moment, Timeline

_HOLDS_AFTER = 14 * DAY


@dataclass(frozen=True)
class PassResult:
    ran: bool = True
    findings: tuple[Finding, ...] = ()
    regressed: tuple[Finding, ...] = ()
    held: tuple[Finding, ...] = ()
    not_run: tuple[NotRun, ...] = ()
    policy_change: str | None = None
    """What was changed in the policy file by hand, since the ledger last saw it."""

    def to_json(self) -> Json:
        return {
            name: [item.to_json() for item in value] if isinstance(value, tuple) else value
            for name, value in vars(self).items()
        }


def run_pass(
    store: Store,
    now: datetime,
    own_analyzers: Iterable[Analyzer] = (),
    *,
    every: timedelta | None = None,
    allow_commands: bool = False,
) -> PassResult:
    """Run every analyzer once, and record the findings and their outcomes in the ledger.

    With `every`, nothing happens if a pass ran within that time.
    """
    policy = load_policy(store, own_analyzers)
    with store.lock(), store.evidence() as evidence:
        ledger, graph = store.ledger(), store.graph()
        history = LoopHistory(ledger)
        if not _is_due(history, now, every):
            return PassResult(ran=False)
        queue, _ = history.queue_before(Tick(now))
        timeline = Timeline(graph, evidence)
        moment = Moment(now, timeline.size)
        change, not_run = _evaluate_all(policy, queue, timeline, moment, allow_commands)
        change.lapsed += _orphaned_findings(policy, history, queue)
        left_out = {skipped.what for skipped in not_run}
        outcomes = list(_outcomes(policy, history, queue, change, timeline, moment, left_out))
        data = PassData(
            config=policy.to_json(),
            last_node=graph.last_id,
            lapsed=tuple(change.lapsed),
            versions={name: each.analyzer.version for name, each in policy.analyzers.items()},
        )
        pass_id = "pass_" + content_hash(format_time(now), data.to_json(), len(ledger.events))
        summary = f"A pass raised {count_of(len(change.raised), 'finding')}."
        facts = data.to_json() | {"not_run": [skipped.to_json() for skipped in not_run]}
        edit = unrecorded_edit(ledger, policy.defaults(), policy.to_json())
        # The pass goes last: findings whose pass was lost in a crash count for nothing.
        entries = [
            *([entry_for(edit)] if edit else ()),
            *_finding_entries(change, pass_id),
            *(_outcome_entry(finding, outcome) for finding, outcome in outcomes),
            NewEvent("observation", "pass", pass_id, "loop", summary, facts),
        ]
        ledger.append(entries, now)
    return PassResult(
        findings=tuple(sorted(change.raised, key=worst_first)),
        regressed=tuple(finding for finding, outcome in outcomes if outcome == "regressed"),
        held=tuple(finding for finding, outcome in outcomes if outcome == "held"),
        not_run=tuple(not_run),
        policy_change=entries[0].summary if edit else None,
    )


def _orphaned_findings(policy: Policy, history: LoopHistory, queue: Queue) -> list[str]:
    """List the waiting findings of rules and commands that the policy no longer has.

    An analyzer written in Python may only be absent from this call, so its findings keep waiting.
    """
    configs = (recorded.data.config for recorded in history.passes)
    written = {
        name for config in configs for name, table in config.items() if defines_analyzer(table)
    }
    return [f.id for f in queue.waiting() if f.analyzer in written - policy.analyzers.keys()]


def _is_due(history: LoopHistory, now: datetime, every: timedelta | None) -> bool:
    if not history.passes:
        return True
    last = history.passes[-1].tick.at
    if every is not None:
        return now - last >= every
    if now < last:
        raise InputError(
            f"The last pass ran at {format_time(last)}, and a pass cannot go before it. "
            "To look at an earlier time, use `loop replay`."
        )
    return True


def _evaluate_all(
    policy: Policy, queue: Queue, timeline: Timeline, moment: Moment, allow_commands: bool
) -> tuple[QueueChange, list[NotRun]]:
    change, not_run = QueueChange(), []
    for configured in policy.analyzers.values():
        if (
            configured.settings.enabled
            and configured.analyzer.reads == "command"
            and not allow_commands
        ):
            not_run.append(
                NotRun(what=configured.name, reason="runs a command: pass --allow-commands")
            )
            continue
        try:
            change.extend(evaluate(configured, queue, timeline, moment))
        except AnalyzerFailed as error:
            not_run.append(NotRun(what=configured.name, reason=str(error)))
    return change, not_run


def _outcomes(
    policy: Policy,
    history: LoopHistory,
    queue: Queue,
    change: QueueChange,
    timeline: Timeline,
    moment: Moment,
    left_out: set[str],
) -> Iterator[tuple[Finding, FindingOutcome]]:
    """Find the approved findings that have now regressed, or held."""
    raised = {finding.topic for finding in change.raised}
    for finding, approved_at in queue.approved():
        so_far, configured = history.outcome_of(finding.id), policy.analyzers.get(finding.analyzer)
        if finding.topic in raised:
            if so_far != "regressed":
                yield finding, "regressed"
        # Only an analyzer that is still looking can say that something has not come back.
        elif (
            so_far is None
            and configured
            and configured.settings.enabled
            and configured.name not in left_out
        ):
            view = view_for(configured.name, queue, timeline, moment)
            clean_since = configured.analyzer.clean_since(view, finding, approved_at)
            if clean_since is not None and moment.now - clean_since >= _HOLDS_AFTER:
                yield finding, "held"


def _finding_entries(change: QueueChange, pass_id: str) -> Iterator[NewEvent]:
    for is_new, findings in ((True, change.raised), (False, change.gathered)):
        for finding in findings:
            data = FindingData(finding=finding, pass_id=pass_id, is_new=is_new).to_json()
            yield NewEvent(
                "observation",
                "finding",
                finding.id,
                finding.id,
                finding.summary,
                data,
                finding.evidence,
                fields={"finding_id": finding.id, "finding_code": finding.key},
            )


def _outcome_entry(finding: Finding, outcome: FindingOutcome) -> NewEvent:
    return NewEvent(
        "reproduction" if outcome == "regressed" else "resolution",
        "outcome",
        finding.id,
        finding.id,
        f"The approved finding has {outcome}.",
        OutcomeData(outcome=outcome).to_json(),
    )

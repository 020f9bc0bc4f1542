"""`project.loop`: passes, the queue, reviews and replays."""

from collections.abc import Callable
from datetime import datetime

from replay_tui.core.base.times import parse_duration
from replay_tui.core.model.events import Event
from replay_tui.core.store.store import Store
from replay_tui.loop.adoption import adopt, rollback
from replay_tui.loop.analyzer import Analyzer
from replay_tui.loop.findings import Decision, Finding, worst_first
from replay_tui.loop.history import History
from replay_tui.loop.passes import PassResult, run_pass
from replay_tui.loop.policy.catalogue import AnalyzerInfo, catalogue
from replay_tui.loop.policy.history import PolicyState, policy_history, unrecorded_edit
from replay_tui.loop.policy.policy import load_policy
from replay_tui.loop.replay.arm import judged_by, review_of
from replay_tui.loop.replay.replay import replay
from replay_tui.loop.replay.report import JudgedFinding, Report
from replay_tui.loop.replay.request import ReplayRequest
from replay_tui.loop.review import review


class Loop:
    def __init__(
        self, store: Store, now: Callable[[], datetime], analyzers: tuple[Analyzer, ...]
    ) -> None:
        self._store = store
        self._now = now
        self._analyzers = analyzers

    def run(self, *, every: str | None = None, allow_commands: bool = False) -> PassResult:
        """Run one pass. With `every`, do nothing if a pass ran within that time."""
        interval = None if every is None else parse_duration(every)
        return run_pass(
            self._store, self._now(), self._analyzers, every=interval, allow_commands=allow_commands
        )

    def queue(self) -> list[Finding]:
        """The findings that wait for a decision, worst first."""
        return sorted(History(self._store.ledger()).queue.waiting(), key=worst_first)

    def review(
        self,
        finding: str,
        decision: Decision | None,
        *,
        note: str = "",
        report: Report | None = None,
    ) -> Event:
        """None takes a decision back. With `report`, judge a finding of it in hindsight."""
        return review(self._store, finding, decision, note, report, self._now())

    def replay(
        self, request: ReplayRequest, *, on_step: Callable[[], None] = lambda: None
    ) -> Report:
        """`on_step` is called before every step, and may raise to cancel."""
        return replay(self._store, request, self._now(), self._analyzers, on_step)

    def decided(self) -> list[JudgedFinding]:
        """The findings that were approved or rejected, with their outcomes, the latest first."""
        history = History(self._store.ledger())
        ids = dict.fromkeys(review.finding_id for review in reversed(history.reviews))
        findings = history.queue.findings
        return [
            judged_by(findings[i], i, review_of(i, history), history)
            for i in ids
            if i in findings and history.decision_on(i)
        ]

    def analyzers(self) -> list[AnalyzerInfo]:
        """Each analyzer, with its parameters as the policy sets them."""
        return catalogue(load_policy(self._store, self._analyzers))

    def policy(self) -> PolicyState:
        policy, ledger = load_policy(self._store, self._analyzers), self._store.ledger()
        edit = unrecorded_edit(ledger, policy.defaults(), policy.to_json())
        return PolicyState(policy.to_json(), tuple(policy_history(ledger)), edit is None)

    def validate(self, request: ReplayRequest) -> None:
        """Raises if the candidate does not fit the analyzers."""
        load_policy(self._store, self._analyzers).overridden_by(request.config)

    def adopt(self, report: Report, *, by: str) -> Event:
        """Make the report's candidate the policy, unless the report is edited or stale."""
        return adopt(self._store, report, by, self._now(), self._analyzers)

    def rollback(self, *, by: str) -> Event:
        """Take back the latest adoption that still stands."""
        return rollback(self._store, by, self._now(), self._analyzers)

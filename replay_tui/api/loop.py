"""`project.loop`: passes, the queue, reviews and replays."""

from collections.abc import Callable, Iterable
from datetime import datetime
from pathlib import Path

from pydantic import ValidationError

from replay_tui.blame.lines import BlamedLine
from replay_tui.core.base.errors import InputError
from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.times import parse_duration
from replay_tui.core.base.validation import describe_invalid
from replay_tui.core.model.events import Event
from replay_tui.core.model.nodes import Node
from replay_tui.core.store.store import Store
from replay_tui.loop.analyzer import Analyzer
from replay_tui.loop.cost import FindingCost, cost_of
from replay_tui.loop.findings import Decision, Finding, worst_first
from replay_tui.loop.history import LoopHistory
from replay_tui.loop.passes import PassResult, run_pass
from replay_tui.loop.policy.adoption import adopt, rollback
from replay_tui.loop.policy.catalogue import AnalyzerInfo, catalogue
from replay_tui.loop.policy.history import (
    PolicyState,
    policy_history,
    standing_adoptions,
    unrecorded_edit,
)
from replay_tui.loop.policy.policy import load_policy
from replay_tui.loop.replay.arm import judged_by, review_of
from replay_tui.loop.replay.replay import replay
from replay_tui.loop.replay.report import Guard, JudgedFinding, Report
from replay_tui.loop.replay.request import ReplayRequest
from replay_tui.loop.review import review
from replay_tui.loop.rules.drafting import Draft
from replay_tui.loop.rules.trials import (
    draft_for_finding,
    draft_for_line,
    draft_for_steps,
    try_rule,
)
from replay_tui.loop.suggestions import Suggestion, suggest


class Loop:
    """The analyzers, their findings and the policy."""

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
        """List the findings that wait for a decision, worst first."""
        return sorted(LoopHistory(self._store.ledger()).queue.waiting(), key=worst_first)

    def review(
        self,
        finding: str,
        decision: Decision | None,
        *,
        note: str = "",
        report: Report | None = None,
    ) -> Event:
        """Approve or reject a finding or, with None, undo the decision.

        With `report`, judge a finding of that report in hindsight.
        """
        return self.review_many([finding], decision, note=note, report=report)[0]

    def review_many(
        self,
        findings: Iterable[str],
        decision: Decision | None,
        *,
        note: str = "",
        report: Report | None = None,
    ) -> list[Event]:
        """Record one decision on several findings: on all of them or, after an error, on none."""
        return review(self._store, findings, decision, note, report, self._now())

    def costs(self, findings: Iterable[Finding]) -> dict[str, FindingCost]:
        """Compute when each finding last happened and what it cost, by the finding's id."""
        graph = self._store.graph()
        return {finding.id: cost_of(finding, graph) for finding in findings}

    def replay(
        self,
        request: ReplayRequest,
        *,
        on_step: Callable[[], None] = lambda: None,
        progress: Callable[[int, int], None] | None = None,
    ) -> Report:
        """Score a candidate beside the current policy, on the past.

        `on_step` is called before every step, and may raise to cancel. `progress` is called before
        every analyzer, with the number that are done and their total.
        """
        return replay(self._store, request, self._now(), self._analyzers, on_step, progress)

    def suggest(self, *, on_step: Callable[[], None] = lambda: None) -> list[Suggestion]:
        """List candidates worth trying, each replayed beside the policy. Nothing is written."""
        return suggest(self._store, self._now(), self._analyzers, on_step)

    def draft_rule(self, source: Finding | Node) -> Draft:
        """Draft a guard against what a finding or a step did. Nothing is written."""
        policy = load_policy(self._store, self._analyzers)
        if isinstance(source, Finding):
            return draft_for_finding(self._store, policy, source)
        return draft_for_steps(self._store, policy, [source.id])

    def draft_rule_for_line(self, path: str, line: BlamedLine) -> Draft:
        """Draft a guard against adding lines like this one. Nothing is written."""
        return draft_for_line(self._store, load_policy(self._store, self._analyzers), path, line)

    def try_rule(
        self, name: str, table: Json, *, on_step: Callable[[], None] = lambda: None
    ) -> Guard:
        """Find the calls that one rule matches in all the history. It is quicker than a replay."""
        return try_rule(self._store, name, table, self._now(), on_step)

    def decided(self) -> list[JudgedFinding]:
        """List the approved and rejected findings with their outcomes, the latest first."""
        history = LoopHistory(self._store.ledger())
        ids = dict.fromkeys(review.finding_id for review in reversed(history.reviews))
        findings = history.queue.findings
        return [
            judged_by(findings[i], i, review_of(i, history), history)
            for i in ids
            if i in findings and history.decision_on(i)
        ]

    def analyzers(self) -> list[AnalyzerInfo]:
        """List each analyzer, with its parameters as the policy sets them."""
        return catalogue(load_policy(self._store, self._analyzers))

    def policy(self) -> PolicyState:
        """Give the current policy and its history."""
        policy, ledger = load_policy(self._store, self._analyzers), self._store.ledger()
        edit = unrecorded_edit(ledger, policy.defaults(), policy.to_json())
        return PolicyState(policy.to_json(), tuple(policy_history(ledger)), edit is None)

    def validate(self, request: ReplayRequest) -> None:
        """Raise if the candidate does not fit the analyzers."""
        load_policy(self._store, self._analyzers).overridden_by(request.config)

    # The next three are for this package's own surfaces, and are not public.

    def parse_request(self, content: Json) -> ReplayRequest:
        """Make a request from fields as in a candidate's file, and validate it."""
        try:
            request = ReplayRequest.model_validate(content)
        except ValidationError as error:
            raise InputError(describe_invalid(error)) from None
        self.validate(request)
        return request

    def report_path(self, out: str, *, is_from_candidate: bool) -> Path:
        """Check that a report may be written to `out`, and give that path.

        A candidate's file may be someone else's, so a name from it may replace only a report.
        """
        path = self._store.outside(out)
        if is_from_candidate and path.exists():
            Report.load(path)
        return path

    def last_adoption(self) -> Event | None:
        """Give the adoption that `rollback` would roll back."""
        standing = standing_adoptions(policy_history(self._store.ledger()))
        return standing[-1][0] if standing else None

    def adopt(self, report: Report, *, by: str) -> Event:
        """Make the report's candidate the policy, unless the report is edited or stale."""
        return adopt(self._store, report, by, self._now(), self._analyzers)

    def rollback(self, *, by: str) -> Event:
        """Roll back the latest adoption that still stands."""
        return rollback(self._store, by, self._now(), self._analyzers)

"""One analyzer played through the past, with people's decisions entering as they were made."""

from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from replay_tui.loop.engine import evaluate
from replay_tui.loop.findings import Finding, Topic
from replay_tui.loop.history import LoopHistory, Review, Tick
from replay_tui.loop.policy.policy import ConfiguredAnalyzer
from replay_tui.loop.replay.report import JudgedFinding
from replay_tui.loop.replay.schedule import Schedule
from replay_tui.loop.timeline import Timeline


@dataclass(frozen=True)
class ArmResult:
    findings: list[JudgedFinding]
    queue_per_step: list[int]


def play(
    configured: ConfiguredAnalyzer,
    history: LoopHistory,
    timeline: Timeline,
    schedule: Schedule,
    on_step: Callable[[], None],
) -> ArmResult:
    """Evaluate an analyzer at each step of the schedule, and judge its findings by the reviews."""
    arm = _Arm(configured, history, Tick(schedule.since, float("-inf")))
    sizes = []
    for tick, moment in schedule.steps:
        on_step()
        arm.apply_reviews(tick)
        change = evaluate(configured, arm.queue, timeline, moment)
        arm.queue.apply(change)
        arm.raised += [finding.id for finding in change.raised]
        for finding in (*change.raised, *change.gathered):
            arm.match_recorded(arm.queue.findings[finding.id], tick.at)
        sizes.append(len(arm.queue.waiting(configured.name)))
    return ArmResult(arm.judged(), sizes)


class _Arm:
    """One analyzer's queue during a replay, and the recorded findings that its own stand for."""

    def __init__(self, configured: ConfiguredAnalyzer, history: LoopHistory, start: Tick) -> None:
        self._history = history
        self.queue, pending = history.queue_before(start)
        self.raised: list[str] = []
        self._pending: dict[str, deque[Review]] = defaultdict(deque)
        for review in pending:
            self._pending[review.finding_id].append(review)
        # For a finding of this arm: the recorded finding that it matched, and when.
        self._matched = {f.id: (f.id, f.at) for f in self.queue.findings.values()}
        self._unmatched: dict[Topic, list[Finding]] = defaultdict(list)
        for recorded in history.queue.findings.values():
            if recorded.analyzer == configured.name and recorded.id not in self._matched:
                self._unmatched[recorded.topic].append(recorded)

    def apply_reviews(self, tick: Tick) -> None:
        """Apply the recorded reviews that were known by this tick."""
        for finding_id, (recorded_id, matched_at) in self._matched.items():
            reviews = self._pending.get(recorded_id)
            while reviews and reviews[0].is_known_at(tick):
                review = reviews.popleft()
                at = max(review.event.valid_time, matched_at)
                self.queue.decide(finding_id, review.data.decision, at)

    def match_recorded(self, finding: Finding, now: datetime) -> None:
        """Match a finding to the earliest unmatched recorded one that it overlaps."""
        if finding.id not in self._matched:
            unmatched = self._unmatched[finding.topic]
            if recorded := next((r for r in unmatched if r.overlaps(finding)), None):
                unmatched.remove(recorded)
                self._matched[finding.id] = (recorded.id, now)

    def judged(self) -> list[JudgedFinding]:
        """List the findings that this arm raised, each with its review."""
        history = self._history
        unrecorded = [
            review
            for review in history.latest_hindsight.values()
            if review.data.decision and review.finding_id not in history.queue.findings
        ]
        own_ids = set(self.raised)
        judged = []
        for finding in (self.queue.findings[finding_id] for finding_id in self.raised):
            recorded_id = self._matched[finding.id][0] if finding.id in self._matched else None
            review = review_of(recorded_id, history)
            if review is None and (review := _hindsight_on(finding, unrecorded, own_ids)):
                unrecorded.remove(review)
            judged.append(judged_by(finding, recorded_id, review, history))
        return judged


def _hindsight_on(finding: Finding, reviews: list[Review], own_ids: set[str]) -> Review | None:
    """Find the review of this finding, or else of one like it that this arm did not also raise."""
    exact = (review for review in reviews if review.finding_id == finding.id)
    alike = (
        review
        for review in reviews
        if review.finding_id not in own_ids
        and review.data.hindsight is not None
        and review.data.hindsight.overlaps(finding)
    )
    return next(exact, None) or next(alike, None)


def review_of(recorded_id: str | None, history: LoopHistory) -> Review | None:
    """Find a recorded finding's review. One made in the queue counts before one in hindsight."""
    reviews = (
        each.get(recorded_id or "") for each in (history.latest_reviews, history.latest_hindsight)
    )
    return next((review for review in reviews if review and review.data.decision), None)


def judged_by(
    finding: Finding, recorded_id: str | None, review: Review | None, history: LoopHistory
) -> JudgedFinding:
    """Attach a review and an outcome to a finding.

    Only a finding that a pass raised is `recorded`: a review must not change which findings pair
    up.
    """
    return JudgedFinding(
        **dict(finding),
        review=(review and review.data.decision)
        or ("never_reviewed" if recorded_id else "never_proposed"),
        outcome=history.outcome_of(recorded_id or ""),
        recorded=recorded_id,
        hindsight=review.finding_id if review and review.data.hindsight else None,
        note=review.data.note if review else "",
    )

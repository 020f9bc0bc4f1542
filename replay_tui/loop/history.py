"""The loop's past as the ledger tells it: passes, findings, reviews and outcomes."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from pydantic import Field

from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.validation import Model
from replay_tui.core.model.events import Event, ForgetData
from replay_tui.core.store.ledger import Ledger
from replay_tui.loop.findings import Decision, Finding, FindingOutcome
from replay_tui.loop.queue import Queue, QueueChange


class PassData(Model, extra="ignore"):
    config: Json
    last_node: str | None
    """The newest node that the pass could see."""
    lapsed: tuple[str, ...] = ()
    """The ids of the findings that left the queue because they no longer fire."""
    versions: dict[str, int] = Field(default_factory=dict)
    """By analyzer. Release 0.1.0 recorded none, and all of its analyzers were at version 1."""

    def version_of(self, analyzer: str) -> int | None:
        """Give the version in which the analyzer ran, or None if the pass did not have it."""
        return self.versions.get(analyzer, 1) if analyzer in self.config else None


class FindingData(Model, extra="ignore"):
    finding: Finding
    pass_id: str
    is_new: bool


class ReviewData(Model, extra="ignore"):
    decision: Decision | None
    """None undoes the previous decision."""
    note: str = ""
    hindsight: Finding | None = None
    """For a finding of a replay: the finding itself, since no pass need have recorded it."""


class OutcomeData(Model, extra="ignore"):
    outcome: FindingOutcome


class Tick(NamedTuple):
    """A time at which the analyzers run.

    At a recorded pass, `sequence` is its place in the ledger, which orders events of one instant.
    """

    at: datetime
    sequence: float = float("inf")


@dataclass(frozen=True)
class RecordedPass:
    tick: Tick
    data: PassData
    change: QueueChange


@dataclass(frozen=True)
class Review:
    event: Event
    data: ReviewData

    @property
    def finding_id(self) -> str:
        return self.event.subject_id

    def is_known_at(self, tick: Tick) -> bool:
        return self.event.valid_time <= tick.at and self.event.sequence < tick.sequence


class LoopHistory:
    """The passes, reviews and outcomes in the ledger, and the queue that they add up to."""

    def __init__(self, ledger: Ledger) -> None:
        self.passes = _passes(ledger)
        reviews = [Review(event, data) for event, data in ledger.about("review", ReviewData)]
        self.reviews = [review for review in reviews if review.data.hindsight is None]
        self.latest_reviews = {review.finding_id: review for review in self.reviews}
        self.latest_hindsight = {r.finding_id: r for r in reviews if r.data.hindsight is not None}
        self._outcomes = {e.subject_id: d.outcome for e, d in ledger.about("outcome", OutcomeData)}
        self.queue = self.queue_before(None)[0]
        forgotten = (data.preceded_by for _, data in ledger.about("forget", ForgetData))
        self._predecessors = {gone: kept for each in forgotten for gone, kept in each.items()}

    def last_seen_by(self, recorded: RecordedPass) -> str | None:
        """Give the newest node that the pass could see, of those that have not been forgotten."""
        last = recorded.data.last_node
        for _ in self._predecessors:
            last = last and self._predecessors.get(last, last)
        return last

    def decision_on(self, finding_id: str) -> Decision | None:
        review = self.latest_reviews.get(finding_id)
        return review.data.decision if review else None

    def outcome_of(self, finding_id: str) -> FindingOutcome | None:
        is_approved = self.decision_on(finding_id) == "approved"
        return self._outcomes.get(finding_id) if is_approved else None

    def queue_before(self, tick: Tick | None) -> tuple[Queue, list[Review]]:
        """Rebuild the queue as it stood just before `tick`, and list the reviews still to come."""
        queue, pending = Queue(), self.reviews
        for recorded in self.passes:
            if tick is not None and recorded.tick >= tick:
                break
            pending = _apply_reviews(queue, pending, recorded.tick)
            queue.apply(recorded.change)
        return queue, _apply_reviews(queue, pending, tick)


def _apply_reviews(queue: Queue, reviews: list[Review], tick: Tick | None) -> list[Review]:
    """Apply to the queue the reviews that were known at `tick`, and give the rest."""
    pending = []
    for review in reviews:
        finding = queue.findings.get(review.finding_id)
        if finding is not None and (tick is None or review.is_known_at(tick)):
            queue.decide(finding.id, review.data.decision, max(review.event.valid_time, finding.at))
        else:
            pending.append(review)
    return pending


def _passes(ledger: Ledger) -> list[RecordedPass]:
    changes: dict[str, QueueChange] = defaultdict(QueueChange)
    for _, found in ledger.about("finding", FindingData):
        change = changes[found.pass_id]
        (change.raised if found.is_new else change.gathered).append(found.finding)
    passes = []
    for event, data in ledger.about("pass", PassData):
        change = changes[event.subject_id]
        change.lapsed = list(data.lapsed)
        passes.append(RecordedPass(Tick(event.valid_time, event.sequence), data, change))
    return sorted(passes, key=lambda recorded: recorded.tick)

"""The queue of findings, and what people have decided about each key."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from replay_tui.core.base.times import DAY
from replay_tui.loop.findings import Decision, Finding, Topic

_FIRST_QUIET_DAYS = 7
_LONGEST_QUIET_DAYS = 90


@dataclass
class QueueChange:
    """What one pass does to the queue."""

    raised: list[Finding] = field(default_factory=list)
    gathered: list[Finding] = field(default_factory=list)
    """Waiting findings that gained evidence. Each holds only its new steps."""
    lapsed: list[str] = field(default_factory=list)
    """The ids of waiting findings that no longer fire, and so leave the queue."""

    def extend(self, other: "QueueChange") -> None:
        self.raised += other.raised
        self.gathered += other.gathered
        self.lapsed += other.lapsed


class Queue:
    """Every finding so far, which of them wait, and the decisions on the others."""

    def __init__(self) -> None:
        self.findings: dict[str, Finding] = {}
        self._waiting: dict[Topic, str] = {}
        self._decisions: dict[Topic, dict[str, tuple[datetime, Decision]]] = defaultdict(dict)

    def waiting(self, analyzer: str | None = None) -> list[Finding]:
        ids = (i for topic, i in self._waiting.items() if analyzer in (None, topic.analyzer))
        return [self.findings[finding_id] for finding_id in ids]

    def apply(self, change: QueueChange) -> None:
        for finding_id in change.lapsed:
            self._leave(finding_id)
        for later in change.gathered:
            if later.id in self.findings:
                self.findings[later.id] = self.findings[later.id].gathering(later)
        for finding in change.raised:
            self.findings[finding.id] = finding
            self._waiting[finding.topic] = finding.id

    def decide(self, finding_id: str, decision: Decision | None, at: datetime) -> None:
        """Record a decision on a finding. None undoes it, and the finding waits again."""
        topic = self.findings[finding_id].topic
        was_decided = self._decisions[topic].pop(finding_id, None)
        if decision is not None:
            self._decisions[topic][finding_id] = (at, decision)
            self._leave(finding_id)
        elif was_decided:
            self._waiting.setdefault(topic, finding_id)

    def decided_at(self, topic: Topic) -> datetime | None:
        return max((at for at, _ in self._decisions.get(topic, {}).values()), default=None)

    def approved(self) -> list[tuple[Finding, datetime]]:
        return [
            (self.findings[finding_id], at)
            for decisions in self._decisions.values()
            for finding_id, (at, decision) in decisions.items()
            if decision == "approved"
        ]

    def is_quiet(self, topic: Topic, now: datetime) -> bool:
        """Tell whether a rejection still silences the topic. Each further one doubles the time."""
        decisions = self._decisions.get(topic, {}).values()
        rejections = [at for at, decision in decisions if decision == "rejected"]
        if not rejections or max(rejections) != self.decided_at(topic):
            return False
        days: int = min(_FIRST_QUIET_DAYS * 2 ** (len(rejections) - 1), _LONGEST_QUIET_DAYS)
        return now < max(rejections) + days * DAY

    def _leave(self, finding_id: str) -> None:
        finding = self.findings.get(finding_id)
        if finding is not None and self._waiting.get(finding.topic) == finding_id:
            del self._waiting[finding.topic]

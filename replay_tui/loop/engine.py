"""Evaluating one analyzer at one moment. A live pass and both arms of a replay all do it here."""

from datetime import datetime
from functools import cache

from replay_tui.core.base.jsontext import Json, content_hash
from replay_tui.core.base.text import one_line
from replay_tui.core.base.times import format_time
from replay_tui.loop.findings import SEVERITIES, Finding, Signal, Topic
from replay_tui.loop.policy.policy import ConfiguredAnalyzer
from replay_tui.loop.queue import Queue, QueueChange
from replay_tui.loop.timeline import Moment, Timeline
from replay_tui.loop.view import MissingEvidence, PrefixView


class AnalyzerFailed(Exception):
    """An analyzer could not run. This must never be reported as "it found nothing"."""


def view_for(analyzer: str, queue: Queue, timeline: Timeline, moment: Moment) -> PrefixView:
    """Make an analyzer's view of one moment. The queue must not change while it is in use."""
    return PrefixView(timeline, moment, cache(lambda key: queue.decided_at(Topic(analyzer, key))))


def evaluate(
    configured: ConfiguredAnalyzer, queue: Queue, timeline: Timeline, moment: Moment
) -> QueueChange:
    """Run an analyzer at one moment, and give what that would change in the queue."""
    try:
        return _evaluate(configured, queue, view_for(configured.name, queue, timeline, moment))
    except MissingEvidence as error:
        raise AnalyzerFailed(f"needs evidence that is missing, for step {error}") from error
    except Exception as error:
        cause = one_line(f"{type(error).__name__}: {error}")
        raise AnalyzerFailed(f"raised an error ({cause})") from error


def _evaluate(configured: ConfiguredAnalyzer, queue: Queue, view: PrefixView) -> QueueChange:
    waiting = {finding.key: finding for finding in queue.waiting(configured.name)}
    change = QueueChange()
    for signal in _firing(configured, queue, view):
        finding = waiting.pop(signal.key, None)
        if finding is None:
            new = _finding(configured.name, signal, view.now)
            # Two passes at one instant, with a decision between them, raise nothing twice.
            if new.id not in queue.findings:
                change.raised.append(new)
        elif added := finding.new_evidence_in(signal):
            change.gathered.append(finding.reworded(signal, added))
    change.lapsed = sorted(finding.id for finding in waiting.values())
    return change


def _firing(configured: ConfiguredAnalyzer, queue: Queue, view: PrefixView) -> list[Signal]:
    """List the signals that are severe enough, new and not silenced, one for each key."""
    if not configured.settings.enabled:
        return []
    floor = SEVERITIES.index(configured.settings.severity_floor)
    by_key: dict[str, Signal] = {}
    for signal in configured.analyzer.analyze(view, configured.params, view.now):
        topic = Topic(configured.name, signal.key)
        is_severe_enough = SEVERITIES.index(signal.severity) >= floor
        if (
            is_severe_enough
            and not any(pattern.is_in(signal.key) for pattern in configured.ignored)
            and not queue.is_quiet(topic, view.now)
            and _is_new_since_decision(signal, view)
        ):
            by_key.setdefault(signal.key, signal)
    return [by_key[key] for key in sorted(by_key)]


def _is_new_since_decision(signal: Signal, view: PrefixView) -> bool:
    """Tell whether a signal has a step later than the last decision on its key.

    A decided finding is raised again only for such a step, even if its analyzer ignores decisions.
    """
    decided_at = view.decided_at(signal.key)
    steps = map(view.node, reversed(signal.evidence))
    return decided_at is None or any(step and step.created_at > decided_at for step in steps)


def _finding(analyzer: str, signal: Signal, now: datetime) -> Finding:
    evidence = tuple(dict.fromkeys(signal.evidence))
    finding_id = "finding_" + content_hash(analyzer, signal.key, format_time(now), evidence)
    fields: Json = vars(signal) | {"evidence": evidence}
    return Finding(id=finding_id, analyzer=analyzer, at=now, **fields)

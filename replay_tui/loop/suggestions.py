"""Candidates worth trying, derived from people's reviews. Each is replayed, and none adopted."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from replay_tui.core.base.errors import InputError
from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.text import count_of, one_line
from replay_tui.core.store.store import Store
from replay_tui.loop.analyzer import Analyzer
from replay_tui.loop.findings import Finding
from replay_tui.loop.policy.policy import ConfiguredAnalyzer
from replay_tui.loop.replay import wording
from replay_tui.loop.replay.replay import Replayer
from replay_tui.loop.replay.report import Guard, Report
from replay_tui.loop.replay.request import ReplayRequest
from replay_tui.loop.rules.trials import draft_for_finding

_HIGHEST_RISE = 12
"""How far above its current value a threshold is tried."""


@dataclass(frozen=True)
class Suggestion:
    """A candidate, the reason to try it, and its replay beside the incumbent."""

    why: str
    config: Json
    report: Report

    def to_json(self) -> Json:
        return {"why": self.why, "config": self.config, "verdict": self.report.verdict}


def suggest(
    store: Store, now: datetime, own: Iterable[Analyzer], on_step: Callable[[], None]
) -> list[Suggestion]:
    with store.evidence() as evidence:
        replayer = Replayer(store, evidence, now, own, on_step)
        if not (replayer.history.reviews or replayer.history.latest_hindsight):
            return []
        baseline = replayer.report(ReplayRequest())
        return [*_thresholds(replayer, baseline), *_guards(store, replayer, baseline)]


def _thresholds(replayer: Replayer, baseline: Report) -> Iterator[Suggestion]:
    """Suggest a higher `min_…` for each analyzer that has rejected findings."""
    for name, tally in baseline.incumbent.per_analyzer.items():
        configured = replayer.incumbent.analyzers[name]
        for param, value in configured.params if tally.rejected else ():
            if param.startswith("min_") and type(value) is int:
                yield from _best_threshold(replayer, configured, param, tally.rejected)


def _best_threshold(
    replayer: Replayer, configured: ConfiguredAnalyzer, param: str, rejected: int
) -> list[Suggestion]:
    """Find the lowest value, if any, that avoids the most rejected findings at no loss."""
    current = getattr(configured.params, param)
    best: list[Suggestion] = []
    most_avoided = 0
    # A parameter may have an upper limit.
    with suppress(InputError):
        for value in range(current + 1, current + _HIGHEST_RISE + 1):
            config = {configured.name: {"params": {param: value}}}
            report = replayer.report(ReplayRequest(config=config))
            if report.delta.lost_approved:
                break
            avoided = len(report.delta.avoided_rejected)
            if avoided > most_avoided and not report.delta.added_rejected:
                why = (
                    f"With {configured.name}.{param} at {value} instead of {current}, "
                    f"{count_of(avoided, 'rejected finding')} would not have been raised, "
                    "and no approved one lost."
                )
                best, most_avoided = [Suggestion(why, config, report)], avoided
            if most_avoided == rejected:
                break
    return best


def _guards(store: Store, replayer: Replayer, baseline: Report) -> Iterator[Suggestion]:
    """Suggest a guard for each approved finding whose calls no guard matches yet."""
    guarded = {step for guard in baseline.incumbent.guards.values() for step in guard.steps}
    for finding, _ in replayer.history.queue.approved():
        try:
            draft = draft_for_finding(store, replayer.incumbent, finding)
        except InputError:
            # Its steps are no calls, or have been forgotten.
            continue
        if draft.table.get("guard", "off") == "off":
            continue
        report = replayer.report(ReplayRequest(config=draft.config))
        guard = report.candidate.guards.get(draft.name)
        matched = set(guard.steps if guard else ()) & set(finding.evidence)
        if guard and not matched <= guarded and _is_aimed_at(finding, draft.table["match"], guard):
            guarded.update(guard.steps)
            why = (
                f"You approved “{one_line(finding.summary, 100)}”. "
                f"The guard {draft.name} {wording.guard_summary(guard)}."
            )
            if not _matches_mostly_trouble(finding, guard):
                why += " Most of that work was accepted, so narrow the guard before you adopt it."
            yield Suggestion(why, draft.config, report)


def _is_aimed_at(finding: Finding, match: Json, guard: Guard) -> bool:
    """Tell whether a guard matches what was wrong, and not the ordinary work around it."""
    is_about_lines = bool(match.keys() & {"added", "removed"})
    return is_about_lines or ("command" in match and _matches_mostly_trouble(finding, guard))


def _matches_mostly_trouble(finding: Finding, guard: Guard) -> bool:
    bad = [call for call in guard.calls if call.fate != "kept" or call.step in finding.evidence]
    return 2 * len(bad) > len(guard.calls)

"""A rule as an analyzer. It raises one finding, whose evidence is every call that it matches."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from replay_tui.core.base.text import count_of, one_line
from replay_tui.core.base.times import parse_duration
from replay_tui.core.model.facts import call_facts
from replay_tui.loop.analyzer import Analyzer
from replay_tui.loop.analyzers.incidents import WindowParams, count_runs
from replay_tui.loop.findings import Signal
from replay_tui.loop.rules.recorded import Match, matches
from replay_tui.loop.rules.rule import Rule
from replay_tui.loop.view import PrefixView


def rule_analyzer(rule: Rule) -> Analyzer:
    def analyze(view: PrefixView, params: WindowParams, now: datetime) -> Iterator[Signal]:
        start = now - parse_duration(params.window)
        after = max(start, view.decided_at(rule.name) or start)
        if matched := [match for match in matches(rule, view, after) if not _was_stopped(match)]:
            yield _signal(rule, matched)

    about = rule.message or "A rule of the policy"
    return Analyzer(
        name=rule.name, analyze=analyze, reads="evidence", params=WindowParams, about=about
    )


def _was_stopped(match: Match) -> bool:
    """Tell whether a guard kept a call from running. The rule then did its job."""
    refuser = call_facts(match.step).refused_by if match.step.failed else None
    return refuser == "hook" or (refuser == "user" and match.rule.guard == "ask")


def _signal(rule: Rule, matched: Sequence[Match]) -> Signal:
    calls, runs = (
        count_of(len(matched), "call"),
        count_of(count_runs(m.step for m in matched), "run"),
    )
    example = one_line(matched[-1].example, 120)
    return Signal(
        key=rule.name,
        severity=rule.severity,
        summary=f"{rule.name} matched {calls} in {runs}, last: {example}",
        suggestion=rule.message or f"Give {rule.name} a message that says what to do instead.",
        evidence=tuple(match.step.id for match in matched),
    )

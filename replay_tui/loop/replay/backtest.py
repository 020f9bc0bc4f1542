"""Which past calls a guard would have matched, and what really became of each."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cached_property

from replay_tui.core.base.jsontext import content_hash
from replay_tui.core.base.text import one_line
from replay_tui.core.graph.graph import Graph
from replay_tui.core.model.facts import call_facts
from replay_tui.core.model.nodes import Node
from replay_tui.loop.replay.report import Fate, Guard, MatchedCall
from replay_tui.loop.rules.recorded import Match, matches
from replay_tui.loop.rules.rule import Rule
from replay_tui.loop.rules.undoing import LaterChanges
from replay_tui.loop.timeline import Moment, Timeline
from replay_tui.loop.view import MissingEvidence, PrefixView


class Backtest:
    """Tries rules on the calls from `since` to `until`, both included."""

    def __init__(self, graph: Graph, timeline: Timeline, since: datetime, until: datetime) -> None:
        self._graph, self._evidence = graph, timeline.evidence
        self._view = PrefixView(timeline, Moment(until, timeline.size), lambda _: None)
        self._after = since - timedelta.resolution
        self._tried: dict[str, Guard] = {}

    def of(self, rule: Rule, on_step: Callable[[], None] | None = None) -> Guard:
        """Try a rule, once: both arms of a replay have most of their guards in common."""
        key = content_hash(rule.to_json())
        if key not in self._tried:
            self._tried[key] = self._try(rule, on_step)
        return self._tried[key]

    def _try(self, rule: Rule, on_step: Callable[[], None] | None) -> Guard:
        calls = tuple(
            MatchedCall(
                step=match.step.id,
                at=match.step.created_at,
                example=one_line(match.example),
                fate=self._fate(match),
            )
            for match in matches(rule, self._view, self._after, on_step)
            if rule.reads_errors or match.step.id not in self._never_hooked
        )
        fates = Counter(call.fate for call in calls)
        return Guard(
            action=rule.guard,
            of=sum(step.is_action for step in self._steps) - len(self._never_hooked),
            steps=tuple(call.step for call in calls),
            refused=fates["refused"],
            failed=fates["failed"],
            undone=fates["undone"],
            kept=fates["kept"],
            calls=calls,
        )

    def _fate(self, match: Match) -> Fate:
        step = match.step
        if step.failed:
            return "refused" if call_facts(step).refused_by == "user" else "failed"
        is_fixed = any(self._view.node(fix.id) for fix in self._graph.fixes_of(step.id))
        with suppress(MissingEvidence):
            return "undone" if is_fixed or self._later.was_undone(match) else "kept"
        return "kept"

    @cached_property
    def _steps(self) -> Sequence[Node]:
        return self._view.steps(self._after)

    @cached_property
    def _later(self) -> LaterChanges:
        return LaterChanges(self._view, self._steps)

    @cached_property
    def _never_hooked(self) -> set[str]:
        """Find the calls that Claude Code rejected as invalid, before any hook could see them."""
        failed = [s for s in self._steps if s.failed and not call_facts(s).was_refused]
        outputs = self._evidence.texts(*(step.text("output") for step in failed))
        return {
            step.id
            for step in failed
            if outputs.get(step.text("output"), "").startswith("<tool_use_error>")
        }

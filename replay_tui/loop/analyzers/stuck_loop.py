"""The same call with the same result again and again, or two calls in turn."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from pydantic import Field

from replay_tui.core.base.normalization import normalize_message
from replay_tui.core.base.text import one_line
from replay_tui.core.model.facts import call_facts
from replay_tui.core.model.nodes import Node
from replay_tui.loop.analyzer import Analyzer
from replay_tui.loop.analyzers.incidents import Incident, WindowParams, incidents, signals
from replay_tui.loop.findings import Severity, Signal
from replay_tui.loop.view import PrefixView

_ALTERNATING = " ⇄ "
_ADVICE = "If a call gives the same result twice, do not repeat it: try something else, or ask."


class StuckLoopParams(WindowParams):
    min_repeats: int = Field(4, ge=2, description="the same call and result, in a row")
    min_alternations: int = Field(6, ge=4, description="calls in a row that alternate between two")


def analyze(view: PrefixView, params: StuckLoopParams, now: datetime) -> Iterator[Signal]:
    loops = _Loops(params.min_repeats, params.min_alternations)
    return signals(incidents(view, loops, params.window), lambda key: _ADVICE)


@dataclass(frozen=True)
class _Loops:
    """Equal thresholds make an equal examiner, whose answers the view then remembers."""

    min_repeats: int
    min_alternations: int

    def __call__(self, view: PrefixView, run: Sequence[Node]) -> Iterator[Incident]:
        calls = [step for step in run if _is_an_attempt(step)]
        looks = [_look(call) for call in calls]
        for period, least in ((1, self.min_repeats), (2, self.min_alternations)):
            for rough in _stretches(calls, looks, period, least):
                # Labels are short. Only now is it worth reading whether the calls are the same.
                exact = [(_look(call), _arguments(view, call)) for call in rough]
                for loop in _stretches(rough, exact, period, least):
                    yield _incident(loop, period)


def _is_an_attempt(step: Node) -> bool:
    """Waiting repeats by nature. Outside a run, only a command shows that a call repeats."""
    is_waiting = (
        (step.command or step.tool).startswith(("wait", "sleep"))
        or "Output" in step.tool
        or call_facts(step).is_poll
    )
    return step.is_action and not is_waiting and bool(step.command or (step.run and step.tool))


def _look(call: Node) -> Hashable:
    """A failure's output has times and ids in it, so its error line stands for it."""
    result = call.error and normalize_message(call.error) if call.failed else call.text("output")
    # Outside a run, calls on different days are separate attempts.
    day = None if call.run else call.created_at.date()
    return (
        call.tool,
        call.command,
        call.label if call.kind or not call.command else "",
        call.status,
        result,
        day,
    )


def _arguments(view: PrefixView, call: Node) -> str:
    detail = view.detail(call)
    return detail.command or repr(detail.arguments)


def _stretches(
    calls: list[Node], looks: Sequence[Hashable], period: int, least: int
) -> Iterator[list[Node]]:
    start = 0
    for end in range(period, len(calls) + 1):
        if end == len(calls) or looks[end] != looks[end - period]:
            if end - start >= least and len(set(looks[start : start + period])) == period:
                yield calls[start:end]
            start = end - period + 1


def _incident(loop: list[Node], period: int) -> Incident:
    names = sorted(
        f"{call.tool or 'step'}: {normalize_message(call.command or call.label)}"
        for call in loop[:period]
    )
    labels = " and ".join(one_line(call.label, 60) for call in loop[:period])
    what = (
        f"{len(loop)} times in a row: {labels}"
        if period == 1
        else f"{len(loop)} calls in turn: {labels}"
    )
    severity: Severity = "high" if len(loop) >= 10 else "medium"
    return Incident(_ALTERNATING.join(names), what, tuple(loop), severity, len(loop))


ANALYZER = Analyzer(
    name="stuck_loop",
    about="The same call with the same result, or two calls in turn.",
    params=StuckLoopParams,
    analyze=analyze,
    reads="evidence",
)

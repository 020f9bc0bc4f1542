"""The same call with the same result again and again, or two calls in turn."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from pydantic import Field

from replay_tui.core.base.normalization import normalize_message
from replay_tui.core.base.text import one_line
from replay_tui.core.model.facts import call_facts, went_wrong
from replay_tui.core.model.nodes import Node
from replay_tui.loop.analyzer import Analyzer
from replay_tui.loop.analyzers.incidents import Incident, WindowParams, incidents, signals
from replay_tui.loop.findings import Severity, Signal
from replay_tui.loop.scanning import Incremental
from replay_tui.loop.view import PrefixView

_ALTERNATING = " ⇄ "
_ADVICE = "If a call gives the same result twice, do not repeat it: try something else, or ask."


class StuckLoopParams(WindowParams):
    min_repeats: int = Field(4, ge=2, description="the same call and result, in a row")
    min_alternations: int = Field(6, ge=4, description="calls in a row that alternate between two")


def analyze(view: PrefixView, params: StuckLoopParams, now: datetime) -> Iterator[Signal]:
    loops = Incremental(_Thresholds(params.min_repeats, params.min_alternations))
    return signals(incidents(view, loops, params.window), lambda key: _ADVICE)


@dataclass(frozen=True)
class _Thresholds:
    """Makes scanners. Equal thresholds compare equal, so the view remembers their answers."""

    min_repeats: int
    min_alternations: int

    def __call__(self) -> "_LoopScanner":
        return _LoopScanner({1: self.min_repeats, 2: self.min_alternations})


class _LoopScanner:
    """Finds the loops of each period: 1 for one call repeated, and 2 for two calls in turn."""

    def __init__(self, least_by_period: dict[int, int]) -> None:
        self._least_by_period = least_by_period
        self._calls: list[Node] = []
        self._signatures: list[Hashable] = []
        self._ended: dict[int, list[Incident]] = {period: [] for period in least_by_period}
        self._resume_at = dict.fromkeys(least_by_period, 0)

    def scan(self, view: PrefixView, run: Sequence[Node], start: int) -> Iterator[Incident]:
        new = list(filter(_is_an_attempt, run[start:]))
        self._calls += new
        self._signatures += map(_signature, new)
        for period, least in self._least_by_period.items():
            ongoing: list[Incident] = []
            for span in _periodic_spans(self._signatures, period, self._resume_at[period]):
                self._resume_at[period] = span.start
                if _is_a_loop(self._signatures, span, period, least):
                    found = self._ended[period] if span.stop < len(self._calls) else ongoing
                    found += _confirmed(view, self._calls[span], period, least)
            yield from self._ended[period]
            yield from ongoing


def _confirmed(view: PrefixView, calls: list[Node], period: int, least: int) -> Iterator[Incident]:
    """Find the loops among calls that look alike, by reading their full arguments."""
    exact = [(_signature(call), _arguments(view, call)) for call in calls]
    for span in _periodic_spans(exact, period):
        if _is_a_loop(exact, span, period, least):
            yield _incident(calls[span], period)


def _is_an_attempt(step: Node) -> bool:
    """Tell whether repeating this step would mean being stuck.

    Waiting repeats by nature. Outside a run, only a command shows that a call repeats.
    """
    command, tool = step.command, step.tool
    if not (command or (tool and step.run)) or not step.is_action:
        return False
    if (command or tool).startswith(("wait", "sleep")) or "Output" in tool:
        return False
    if step.failed and call_facts(step).was_cancelled:
        return False
    may_be_a_poll = not command and step.kind not in ("read", "edit")
    return not (may_be_a_poll and call_facts(step).is_poll)


def _signature(call: Node) -> Hashable:
    """Sum up a call and its result, without reading evidence.

    A failure's output varies with times and ids, so its error line is compared instead.
    """
    result = normalize_message(call.error) if went_wrong(call) else call.text("output")
    if not result and call.status == "unknown" and call.kind:
        # Its transcript has no result, so it is not known to be the same as any other.
        return call.id
    command = call.command
    label = call.label if not command or call.kind else ""
    # Outside a run, calls on different days are separate attempts.
    day = None if call.run else call.created_at.date()
    return call.tool, command, label, call.status, result, day


def _arguments(view: PrefixView, call: Node) -> str:
    detail = view.detail(call)
    return detail.command or repr(detail.arguments)


def _periodic_spans(signatures: Sequence[Hashable], period: int, start: int = 0) -> Iterator[slice]:
    """Split the signatures into the longest spans in which each equals the one `period` before.

    A span that repeats nothing is left out, unless it is the last, which may yet grow.
    """
    for end in range(start + period, len(signatures)):
        if signatures[end] != signatures[end - period]:
            if end - start > period:
                yield slice(start, end)
            start = end - period + 1
    yield slice(start, len(signatures))


def _is_a_loop(signatures: Sequence[Hashable], span: slice, period: int, least: int) -> bool:
    """Tell whether the span is long enough, and does not repeat with a shorter period."""
    first_round = signatures[span.start : span.start + period]
    return bool(span.stop - span.start >= least) and len(set(first_round)) == period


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
    version=2,
    params=StuckLoopParams,
    analyze=analyze,
    reads="evidence",
)

"""All that an analyzer can see: the history as it stood at one moment, with no way to write."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from datetime import datetime
from operator import attrgetter
from typing import Any, NamedTuple, NoReturn, TypeVar

from replay_tui.core.base.times import EPOCH
from replay_tui.core.graph.graph import Graph
from replay_tui.core.model.nodes import Node
from replay_tui.core.store.detail import Detail, load_detail
from replay_tui.core.store.evidence import Evidence

T = TypeVar("T")
_TIME = attrgetter("at")


class MissingEvidence(Exception):
    """An analyzer needs a body that the evidence store does not have."""


class Moment(NamedTuple):
    """Nodes at positions from `horizon` on had not been recorded yet."""

    now: datetime
    horizon: int


class _Entry(NamedTuple):
    at: datetime
    position: int
    node: Node
    late_result: "_Entry | None" = None

    def is_visible(self, moment: Moment) -> bool:
        return self.at <= moment.now and self.position < moment.horizon

    def as_seen(self, moment: Moment) -> Node:
        late = self.late_result
        return late.node if late is not None and late.is_visible(moment) else self.node


class Timeline:
    """The whole history, indexed by time. It is built once, and every view looks through it."""

    def __init__(self, graph: Graph, evidence: Evidence) -> None:
        self.evidence = evidence
        self.size = graph.counts.nodes
        self.entries = {node.id: _entry(graph, node) for node in graph.without_late_results()}
        self.memo: dict[Hashable, Any] = {}
        self.runs: dict[str, list[_Entry]] = defaultdict(list)
        self.indexes: dict[tuple[str, str], list[_Entry]] = defaultdict(list)
        for entry in self.entries.values():
            if not entry.node.is_fix:
                self.runs[entry.node.run].append(entry)
        for entry in sorted(self.entries.values(), key=_TIME):
            node = graph[entry.node.id]
            if node.is_fix:
                self.indexes["type", "fix"].append(entry)
                continue
            for index in (("type", "step"), ("tool", node.tool), ("status", node.status)):
                self.indexes[index].append(entry)
        self.spans = {run: _span(entries) for run, entries in self.runs.items()}

    def times(self) -> list[datetime]:
        """When anything happened. A node without a readable time does not count."""
        late = [entry.late_result for entry in self.entries.values() if entry.late_result]
        return [entry.at for entry in (*self.entries.values(), *late) if entry.at != EPOCH]


def _span(entries: list[_Entry]) -> tuple[datetime, Moment]:
    """When a run starts, and the first moment at which all of it can be seen."""
    parts = [*entries, *(entry.late_result for entry in entries if entry.late_result)]
    whole = Moment(max(part.at for part in parts), max(part.position for part in parts) + 1)
    return min(entry.at for entry in entries), whole


def _entry(graph: Graph, node: Node) -> _Entry:
    result = graph.late_result(node.id)
    if result is None:
        return _Entry(node.created_at, graph.position(node.id), node)
    late = _Entry(result.created_at, graph.position(result.id), node)
    return _Entry(node.created_at, graph.position(node.id), graph.as_recorded(node.id), late)


class PrefixView:
    """Hides every step created after `now`, and, at a recorded pass, those imported since.

    Steps come oldest first, and `after` is exclusive.
    """

    __slots__ = ("__decided_at", "__moment", "__timeline")
    __timeline: Timeline
    __moment: Moment
    __decided_at: Callable[[str], datetime | None]

    def __init__(
        self, timeline: Timeline, moment: Moment, decided_at: Callable[[str], datetime | None]
    ) -> None:
        for name, value in (("timeline", timeline), ("moment", moment), ("decided_at", decided_at)):
            object.__setattr__(self, f"_PrefixView__{name}", value)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("A PrefixView cannot be written to.")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError("A PrefixView cannot be written to.")

    @property
    def now(self) -> datetime:
        return self.__moment.now

    def steps(self, after: datetime | None = None, *, tool: str | None = None) -> list[Node]:
        return self.__slice(("type", "step") if tool is None else ("tool", tool), after)

    def failures(self, after: datetime | None = None) -> list[Node]:
        return [step for step in self.__slice(("status", "error"), after) if step.failed]

    def fixes(self, after: datetime | None = None) -> list[Node]:
        return self.__slice(("type", "fix"), after)

    def node(self, node_id: str) -> Node | None:
        entry = self.__timeline.entries.get(node_id)
        return entry.as_seen(self.__moment) if entry and entry.is_visible(self.__moment) else None

    def decided_at(self, key: str) -> datetime | None:
        """When a person last decided a finding of this analyzer with this key."""
        return self.__decided_at(key)

    def detail(self, step: Node) -> Detail:
        """The step's command, edits and output. If they are missing, the analyzer is set aside."""
        seen = self.node(step.id)
        detail = load_detail(self.__timeline.evidence, seen, with_files=False) if seen else None
        if detail is None or detail.is_missing:
            raise MissingEvidence(step.id)
        return detail

    def over_runs(
        self, examine: Callable[["PrefixView", Sequence[Node]], Iterable[T]], after: datetime
    ) -> list[T]:
        """All that `examine` finds in the runs that were going on after `after`.

        It gets one run's steps in recorded order and must depend on those alone: a replay asks
        again and again, and is answered from memory. Steps of no run count as one run.
        """
        timeline, moment = self.__timeline, self.__moment
        found: list[T] = []
        for run, (start, whole) in timeline.spans.items():
            if start > moment.now or whole.now <= after:
                continue
            # Once all of a run is in view, it looks the same from every later moment.
            seen_at = Moment(min(moment.now, whole.now), min(moment.horizon, whole.horizon))
            if (examine, run, seen_at) not in timeline.memo:
                steps = [e.as_seen(moment) for e in timeline.runs[run] if e.is_visible(moment)]
                last = max((step.created_at for step in steps), default=EPOCH)
                timeline.memo[examine, run, seen_at] = (
                    last,
                    list(examine(self, steps) if steps else ()),
                )
            last, in_run = timeline.memo[examine, run, seen_at]
            found += in_run if last > after else ()
        return found

    def __slice(self, index: tuple[str, str], after: datetime | None) -> list[Node]:
        entries, moment = self.__timeline.indexes.get(index, []), self.__moment
        start = 0 if after is None else bisect_right(entries, after, key=_TIME)
        span = entries[start : bisect_right(entries, moment.now, key=_TIME)]
        return [entry.as_seen(moment) for entry in span if entry.position < moment.horizon]

"""The whole history indexed by time, so that a view of any moment is cheap to make."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from datetime import datetime
from functools import lru_cache, partial
from itertools import accumulate
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from replay_tui.core.base.times import EPOCH
from replay_tui.core.graph.graph import Graph
from replay_tui.core.model.facts import went_wrong
from replay_tui.core.model.nodes import Node
from replay_tui.core.store.detail import load_detail
from replay_tui.core.store.evidence import Evidence

T = TypeVar("T")
_DETAILS_KEPT = 32
_TIME = attrgetter("at")
_POSITION = attrgetter("position")


class Moment(NamedTuple):
    """A point in the history. Nodes at positions from `horizon` on had not been recorded yet."""

    now: datetime
    horizon: int


class _Entry(NamedTuple):
    at: datetime
    position: int
    node: Node
    late_result: "_Entry | None" = None
    """When the call's result arrived, and the call with that result folded in."""

    def is_visible(self, moment: Moment) -> bool:
        return self.at <= moment.now and self.position < moment.horizon

    def as_seen(self, moment: Moment) -> Node:
        late = self.late_result
        return late.node if late is not None and late.is_visible(moment) else self.node


class RunTimeline:
    """One run's steps in their order, which is not always the order of their times."""

    def __init__(self, entries: list[_Entry]) -> None:
        self._entries = entries
        ends = [_end_of(entry) if entry.late_result else entry for entry in entries]
        # Running extremes are sorted, and so can be bisected.
        self._latest_time_up_to = list(accumulate(map(_TIME, ends), max))
        self._latest_position_up_to = list(accumulate(map(_POSITION, ends), max))
        self._latest_start_up_to = list(accumulate(map(_TIME, entries), max))
        self._earliest_time_from = list(accumulate(map(_TIME, reversed(entries)), min))[::-1]
        self.start: datetime = self._earliest_time_from[0]
        self.end = Moment(self._latest_time_up_to[-1], self._latest_position_up_to[-1] + 1)
        """The first moment at which all of the run can be seen."""

    def steps_at(self, moment: Moment, skip: int = 0) -> list[Node]:
        """List the steps as they looked at the moment, apart from the first `skip` recorded."""
        settled = max(skip, self.count_settled(moment))
        stop = bisect_right(self._earliest_time_from, moment.now)
        steps = [(entry.late_result or entry).node for entry in self._entries[skip:settled]]
        unsettled = self._entries[settled:stop]
        return steps + [entry.as_seen(moment) for entry in unsettled if entry.is_visible(moment)]

    def latest_time_at(self, moment: Moment) -> datetime:
        """Give the time of the latest step that can be seen at the moment."""
        settled = self.count_settled(moment)
        of_settled = self._latest_start_up_to[settled - 1] if settled else EPOCH
        return max([of_settled, *(step.created_at for step in self.steps_at(moment, settled))])

    def count_settled(self, moment: Moment) -> int:
        """Count the leading steps that look at this moment as they will at every later one."""
        return min(
            bisect_right(self._latest_time_up_to, moment.now),
            bisect_left(self._latest_position_up_to, moment.horizon),
        )


def _end_of(entry: _Entry) -> _Entry:
    """Move a call to the time and the position at which its late result can be seen too."""
    late = entry.late_result or entry
    return _Entry(max(entry.at, late.at), max(entry.position, late.position), late.node)


class Timeline:
    """The whole history, indexed by time. It is built once, and every view looks through it.

    Given `runs`, it holds their steps and nothing else.
    """

    def __init__(self, graph: Graph, evidence: Evidence, runs: Iterable[str] | None = None) -> None:
        self.evidence = evidence
        self.detail_of = lru_cache(_DETAILS_KEPT)(partial(load_detail, evidence, with_files=False))
        """Loads a step's detail. Analyzers often ask for the same one several times running."""
        self.size = graph.counts.nodes
        self.memo: dict[Hashable, Any] = {}
        """What `PrefixView.over_runs` has found so far, by its `examine`."""
        self._entries = _entries_of(graph) if runs is None else _entries_in(graph, runs)
        by_run: dict[str, list[_Entry]] = defaultdict(list)
        fixes: list[_Entry] = []
        for entry in self._entries.values():
            (fixes if entry.node.is_fix else by_run[entry.node.run]).append(entry)
        self.runs = {run: RunTimeline(_in_order(graph, run, by_run[run])) for run in by_run}
        steps = (entry for entry in self._entries.values() if not entry.node.is_fix)
        self._indexes = {
            ("type", "fix"): sorted(fixes, key=_TIME),
            ("type", "step"): sorted(steps, key=_TIME),
        }
        self._failures = [
            entry
            for entry in self._indexes["type", "step"]
            if went_wrong((entry.late_result or entry).node)
        ]
        self._described: dict[Hashable, dict[int, Any]] = defaultdict(dict)

    def node_at(self, moment: Moment, node_id: str) -> Node | None:
        """Give the node as it looked at the moment, or None if it could not be seen yet."""
        entry = self._entries.get(node_id)
        return entry.as_seen(moment) if entry and entry.is_visible(moment) else None

    def nodes_at(
        self, moment: Moment, field: str, value: str, after: datetime | None
    ) -> list[Node]:
        """List the visible nodes of one `type`, or steps of one `tool`, oldest first."""
        return [
            entry.node if entry.late_result is None else entry.as_seen(moment)
            for entry in _visible(self._index(field, value), moment, after)
        ]

    def map_failures(
        self, moment: Moment, describe: Callable[[Node], T | None], after: datetime | None
    ) -> list[T]:
        """Describe the visible failures, oldest first. Each is described only the first time."""
        by_position, found = self._described[describe], []
        for entry in _visible(self._failures, moment, after):
            late = entry.late_result
            if late is not None and not late.is_visible(moment):
                # Its result has not come yet, so it looks different from how it will end.
                description = describe(entry.node) if went_wrong(entry.node) else None
            elif entry.position in by_position:
                description = by_position[entry.position]
            else:
                description = by_position[entry.position] = describe((late or entry).node)
            if description is not None:
                found.append(description)
        return found

    def times(self) -> list[datetime]:
        """List the times at which anything happened. A node without a readable time has none."""
        late = [entry.late_result for entry in self._entries.values() if entry.late_result]
        return [entry.at for entry in (*self._entries.values(), *late) if entry.at != EPOCH]

    def _index(self, field: str, value: str) -> list[_Entry]:
        if (field, value) not in self._indexes:
            self._indexes[field, value] = [
                entry
                for entry in self._indexes["type", "step"]
                if (entry.late_result or entry).node.text(field) == value
            ]
        return self._indexes[field, value]


def _visible(by_time: list[_Entry], moment: Moment, after: datetime | None) -> list[_Entry]:
    """Pick the entries that are later than `after`, and that can be seen at the moment."""
    start = 0 if after is None else bisect_right(by_time, after, key=_TIME)
    stop, horizon = bisect_right(by_time, moment.now, key=_TIME), moment.horizon
    return [entry for entry in by_time[start:stop] if entry.position < horizon]


def _in_order(graph: Graph, run: str, entries: list[_Entry]) -> list[_Entry]:
    """Put a run's entries, which are as recorded, in the order of its steps."""
    if not graph.has_inserted_steps(run):
        return entries
    by_id = {entry.node.id: entry for entry in entries}
    return [by_id[node_id] for node_id in graph.run_step_ids(run) if node_id in by_id]


def _entries_in(graph: Graph, runs: Iterable[str]) -> dict[str, _Entry]:
    steps = (step for run in runs for step in graph.run_steps(run) if not step.is_withdrawn)
    return {step.id: _Entry(step.created_at, graph.position(step.id), step) for step in steps}


def _entries_of(graph: Graph) -> dict[str, _Entry]:
    nodes = list(graph)
    # A repeated id takes up a position, but gives no node.
    has_gaps = len(nodes) != graph.counts.nodes
    positions: Iterable[int] = map(graph.position, graph.ids()) if has_gaps else range(len(nodes))
    entries: dict[str, _Entry] = {}
    for position, node in zip(positions, nodes, strict=True):
        call_id = node.text("resultOf")
        if node.is_withdrawn:
            continue
        if not call_id or not graph.is_folded(node):
            entries[node.id] = _Entry(node.created_at, position, node)
        elif call := entries.get(call_id):
            late = _Entry(node.created_at, position, graph[call_id])
            entries[call_id] = call._replace(node=graph.as_recorded(call_id), late_result=late)
    return entries

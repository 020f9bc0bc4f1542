"""Putting a source's steps into the graph: at their run's end, or between steps that are there."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.times import format_time
from replay_tui.core.model.nodes import Edge, Node
from replay_tui.importers.writing.corrections import awaits_outcome, changes_to, correct
from replay_tui.importers.writing.transaction import ImportTransaction

_LINEAGE = ("parent", "startedBy", "origin", "isFork")


@dataclass(slots=True)
class StagedStep:
    """A step that waits for the end of its source. Its bodies are in evidence already."""

    id: str
    run: str
    at: datetime | None
    is_new: bool
    after: str = ""
    is_unfinished: bool = False
    is_provisional: bool = False
    label: str = ""
    meta: Json | None = None
    """None for a stored step that stays as it is."""
    result_at: datetime | None = None
    brief: str = ""


def without_unfinished(steps: Sequence[StagedStep]) -> list[StagedStep]:
    """Drop each run's steps from its first unanswered call on, unless that was abandoned."""
    stop_at: dict[str, int] = {}
    for index, step in enumerate(steps):
        if step.is_unfinished and step.is_new:
            stop_at.setdefault(step.run, index)
        elif step.meta and step.meta["kind"] == "prompt":
            stop_at.pop(step.run, None)
    return [step for i, step in enumerate(steps) if i < stop_at.get(step.run, i + 1)]


class Placer:
    """Adds, corrects and withdraws steps, and counts what it did."""

    def __init__(self, to: ImportTransaction, run_info: Callable[[StagedStep], Json]) -> None:
        self._graph, self._now, self._first_new = to.graph, to.now, to.first_new
        self._run_info = run_info
        self._tails: dict[str, str] = {}
        self._shortened_runs: set[str] = set()
        self.counts: Counter[str] = Counter()

    def withdraw(self, node_id: str) -> None:
        """Take a step out of its run and close the gap, unless a person has fixed it."""
        graph, step = self._graph, self._graph.get(node_id)
        if step is None or step.is_withdrawn or graph.fixes_of(node_id):
            return
        before = graph.sources(node_id)
        after = [target for target in graph.targets(node_id) if graph[target].run == step.run]
        correct(graph, step, step.label, {"withdrawn": True}, format_time(step.created_at))
        self._shortened_runs.add(step.run)
        if self._is_of_this_import(step):
            self.counts.subtract(_counts_of(step))
        else:
            self.counts.update(corrected=1)
        for source in before:
            for target in after:
                graph.add_edge(Edge(source, target, "next"))

    def place(
        self,
        steps: Sequence[StagedStep],
        *,
        is_resumed: bool = False,
        written_at: datetime | None = None,
    ) -> None:
        """Add and correct steps. Those of a resumed source follow all that it gave before.

        If none has a time, they get the one at which the source was written, or else the present.
        """
        followers = self._followers(steps, is_resumed)
        self._now = next(
            (step.at for step in steps if step.at), min(written_at or self._now, self._now)
        )
        last_inserted: dict[str, str] = {}
        for step in steps:
            self._now = step.at or self._now
            if not step.is_new:
                self._correct(step)
            elif not self._was_said_before_a_call(step, follower := followers.get(step.id)):
                self._add(step, follower)
                last_inserted |= {follower: step.id} if follower else {}
        rewound = {step.id for step in steps if step.after}
        for follower, inserted in last_inserted.items():
            if follower not in rewound:
                self._graph.add_edge(Edge(inserted, follower, "next"))
        for first in {step.run: step for step in reversed(steps) if self._is_shown(step)}.values():
            self._keep_run_info(first)

    def _is_of_this_import(self, step: Node) -> bool:
        """Tell whether a step came from another copy just now, and so is counted already."""
        return self._graph.position(step.id) >= self._first_new

    def _is_shown(self, step: StagedStep) -> bool:
        return step.id in self._graph and not self._graph[step.id].is_withdrawn

    def _followers(self, steps: Sequence[StagedStep], is_resumed: bool) -> dict[str, str]:
        """Map each new step that belongs before a stored one to that one."""
        followers: dict[str, str] = {}
        by_run: dict[str, list[StagedStep]] = {}
        for step in steps:
            by_run.setdefault(step.run, []).append(step)
        for run in by_run.values():
            waiting: list[StagedStep] = []
            last_stored = ""
            for step in run:
                if step.is_new:
                    waiting.append(step)
                elif self._is_shown(step):
                    followers |= {each.id: step.id for each in waiting}
                    waiting, last_stored = [], step.id
            may_be_early = waiting and (last_stored or not is_resumed)
            if may_be_early and (later := self._first_later(waiting[0], last_stored)):
                followers |= {each.id: later for each in waiting}
        return followers

    def _first_later(self, step: StagedStep, previous: str) -> str | None:
        """Find where a later part of the run begins, if that part was imported first."""
        graph, last = self._graph, self._graph.last_step(step.run)
        if last is None or last.id == previous:
            return None
        stored = graph.run_step_ids(step.run)
        rest = stored[stored.index(previous) + 1 :] if previous in stored else stored
        if previous and step.is_provisional:
            return rest[0]
        if step.at is None or last.created_at <= step.at:
            return None
        dated = (graph[node_id] for node_id in rest if "timeUnknown" not in graph[node_id].meta)
        return next((node.id for node in dated if node.created_at > step.at), None)

    def _was_said_before_a_call(self, step: StagedStep, follower: str | None) -> bool:
        """Tell whether a shorter copy ends in words that a longer one gave to the next call."""
        return step.is_provisional and bool(follower and self._graph[follower].tool)

    def _add(self, step: StagedStep, follower: str | None) -> None:
        graph, meta = self._graph, dict(step.meta or {})
        previous = self._previous(step.run, follower)
        if step.at is None:
            meta["timeUnknown"] = True
        if previous is None:
            meta["runInfo"] = self._run_info(step)
        if follower:
            meta["insertedBefore"] = follower
        else:
            self._tails[step.run] = step.id
        fields = {"id": step.id, "label": step.label, "type": "step"}
        node = graph.add_node(fields | {"createdAt": format_time(self._now), "meta": meta})
        rewound_to = graph.get(step.after) if step.after else None
        if rewound_to and rewound_to != node and not rewound_to.is_withdrawn:
            previous = rewound_to.id
        if previous:
            graph.add_edge(Edge(previous, node.id, "next"))
        is_new_run = "runInfo" in meta and not follower and step.run not in self._shortened_runs
        self._count(node, is_new_run=is_new_run)

    def _previous(self, run: str, follower: str | None) -> str | None:
        if follower:
            stored = self._graph.run_step_ids(run)
            place = stored.index(follower)
            return stored[place - 1] if place else None
        if run in self._tails:
            return self._tails[run]
        last = self._graph.last_step(run)
        return last.id if last else None

    def _correct(self, step: StagedStep) -> None:
        if step.meta is None:
            return
        stored = self._graph[step.id]
        if (changes := changes_to(stored, step.meta)) or step.label != stored.label:
            at = max(step.result_at or stored.created_at, stored.created_at)
            correct(self._graph, stored, step.label, changes, format_time(at))
            if self._is_of_this_import(stored):
                self.counts.subtract(_counts_of(stored))
                self.counts.update(_counts_of(self._graph[step.id]))
            elif awaits_outcome(stored) and "output" in changes:
                self.counts.update(steps=1, failed=int(self._graph[step.id].failed))
            else:
                self.counts.update(corrected=1)

    def _keep_run_info(self, step: StagedStep) -> None:
        """Give a run's first step the run's facts, if it lacks them or a parent is now known."""
        first = self._graph.first_step(step.run)
        if first is None or not first.text("input"):
            return
        known, found = first.meta.get("runInfo", {}), self._run_info(step)
        lineage = {name: found[name] for name in _LINEAGE if name in found}
        info = known | lineage if known else found
        if info != known and ("startedBy" not in known or "isFork" in lineage.keys() - known):
            at = format_time(first.created_at)
            correct(self._graph, first, first.label, {"runInfo": info}, at)

    def _count(self, node: Node, *, is_new_run: bool) -> None:
        info = node.meta["runInfo"] if is_new_run else {}
        is_sub_agent = "parent" in info and "isFork" not in info
        self.counts.update(_counts_of(node), runs=int(is_new_run), sub_agents=int(is_sub_agent))


def _counts_of(step: Node) -> dict[str, int]:
    return {"steps": 1, "tool_calls": int(bool(step.tool)), "failed": int(step.failed)}

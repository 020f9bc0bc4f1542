"""`impact ID`: every downstream step, and each step of a later run that has a reason."""

import heapq
import posixpath
from bisect import bisect_right
from collections.abc import Callable, Iterator

from replay_tui.core.cases import never_started
from replay_tui.core.deeds import Deed, Deeds
from replay_tui.core.graph import Graph
from replay_tui.core.nodes import Node
from replay_tui.core.runs import run_fact, runs_beside, starting_call, sub_runs, with_descendants
from replay_tui.impact.contents import with_files_before
from replay_tui.impact.grades import Graded, Impact, Reason
from replay_tui.impact.spread import Spread
from replay_tui.impact.symbols import is_distinctive
from replay_tui.impact.uses import name_of

_GOES_OVER_ANYTHING = ("checks", "installs", "publish")


def impact_of(deeds: Deeds, target: Node, on_step: Callable[[], None] = lambda: None) -> Impact:
    """For a fix, that of the step that it fixes. `on_step` may raise to cancel."""
    grading = Grading(deeds, target)
    return Impact(grading.spread.target.node.id, tuple(grading.steps(on_step)))


def failures_behind(deeds: Deeds, fix: Node) -> list[Node]:
    """The failed commands that a fix impacts, unless they only came later."""
    impacted = map(deeds.graph.__getitem__, deeds.graph.targets(fix.id, "impact"))
    suspects = {s.id: s for s in impacted if s.failed and s.command and not never_started(s)}
    is_named, failures = fix.text("impactFrom") == "named", []
    for graded in Grading(deeds, fix).steps() if suspects else ():
        step = suspects.pop(graded.id, None)
        if step and (is_named or graded.grade != "order"):
            failures.append(step)
        if not suspects:
            break
    return failures


class Grading:
    def __init__(self, deeds: Deeds, target: Node) -> None:
        graph = self._graph = deeds.graph
        if target.is_fix and target.fix_of in graph:
            target = graph[target.fix_of]
        self._deeds, self._target = deeds, with_files_before(deeds, deeds.of(target))
        self._downstream = graph.downstream(target.id)
        self._commissioned = _commissioned_by(graph, target, self._downstream)
        earlier = (graph[node_id] for node_id in graph.upstream(target.id))
        self.spread = Spread(self._target, _files_seen(earlier, self._target))
        self._sieve = graph.sieve()
        self._building_on_it: set[str] = set()
        self._symbols_looked_up: set[str] = set()
        self._bodies_with_symbols: set[str] = set()

    def steps(self, on_step: Callable[[], None] = lambda: None) -> Iterator[Graded]:
        """In order of time."""
        graph, target_id = self._graph, self._target.node.id
        downstream = set(self._downstream)
        later = _steps_of_later_runs(graph, self._target.node, downstream)
        self._sieve.add_files(self._target.changed_paths)
        for node_id in heapq.merge(self._downstream, later, key=lambda i: graph.moment(i)[0]):
            if node_id in downstream or self._may_depend(node_id, later[node_id]):
                on_step()
                deed = self._deeds.of(graph[node_id])
                reasons = self._grade(deed) if node_id in downstream else self._grade_later(deed)
                self._sieve.add_files(filter(self.spread.trail.changes.get, deed.changed_paths))
                if reasons:
                    vias = tuple(None if r.source == target_id else r.source for r in reasons)
                    yield Graded(node_id, tuple(reasons), vias)

    def _grade(self, deed: Deed) -> list[Reason]:
        target, given = self._target.node, []
        if deed.node.id in self._commissioned:
            quoted = target.label, deed.node.label
            given = [Reason("likely", "asked_for", "does what it asked for", target.id, *quoted)]
        reasons = self.spread.grade(deed, given)
        return reasons or [self._doubt(deed) or self._mere_order(deed)]

    def _doubt(self, deed: Deed) -> Reason | None:
        target, trail = self._target, self.spread.trail
        if deed.detail.is_missing and deed.node.is_action:
            return Reason("unknown", "missing_evidence", "its evidence is missing")
        onward = (self._graph[node_id].run for node_id in self._graph.targets(deed.node.id))
        if deed.node.kind == "agent" and not deed.node.failed and set(onward) <= {deed.node.run}:
            return Reason("unknown", "unrecorded_agent", "the sub-agent's calls are not recorded")
        for effect in deed.attempts:
            if effect.verb == "unknown":
                what = "this command" if deed.detail.command else effect.program or "this step"
                return Reason("unknown", "not_understood", f"we do not know what {what} does")
            if effect.verb == "run" and trail.changes:
                return Reason("unknown", "runs_code", "runs code that may use the change")
        if deed.attempts and (
            target.detail.is_missing or target.does("unknown", "format", "install")
        ):
            return Reason("unknown", "unknown_target", "what the target changed is not recorded")
        return None

    def _mere_order(self, deed: Deed) -> Reason:
        for effect in deed.attempts:
            for path in effect.paths:
                if path in self.spread.trail.changes:
                    return Reason("order", "same_file", f"another part of {name_of(path)}")
        if deed.node.is_action and not deed.attempts and deed.node.kind != "agent":
            return Reason("order", "bookkeeping", "bookkeeping")
        return Reason("order", "later", "only came later")

    def _may_depend(self, node_id: str, run: str) -> bool:
        """Decided without reading evidence, since later runs may be a year's worth."""
        paths = self.spread.trail.changes
        self._look_up_new_symbols()
        if not paths or not (run in self._building_on_it or self._sieve.passes(node_id)):
            return False
        node = self._graph[node_id]
        command = node.command
        if not node.is_action:
            return False
        if run in self._building_on_it or any(path in paths for path in node.files):
            return True
        if self.spread.escapes.is_pending and ("git " in command or "gh " in command):
            return True
        if command and any(posixpath.basename(path) in command for path in paths):
            return True
        return node.text("input") in self._bodies_with_symbols

    def _look_up_new_symbols(self) -> None:
        symbols = self.spread.trail.symbols
        if len(symbols) > len(self._symbols_looked_up):
            for name in filter(is_distinctive, symbols.keys() - self._symbols_looked_up):
                holders = self._deeds.evidence.that_may_hold(name)
                bodies = set() if holders is None else holders.references()
                self._bodies_with_symbols |= bodies
                self._sieve.add_inputs(bodies)
            self._symbols_looked_up |= symbols.keys()

    def _grade_later(self, deed: Deed) -> list[Reason]:
        """Every later test run goes over the change. It counts only in a run that builds on it."""
        node = deed.node
        reasons = [
            r
            for r in self.spread.grade(deed)
            if r.grade != "unknown" or r.code == "unrecorded_change"
        ]
        names_the_file = any(p in self.spread.trail.changes for e in deed.attempts for p in e.paths)
        if node.run not in self._building_on_it and not names_the_file:
            reasons = [reason for reason in reasons if reason.code not in _GOES_OVER_ANYTHING]
        if reasons and deed.changed_paths:
            self._building_on_it.add(node.run)
        return reasons


def _steps_of_later_runs(graph: Graph, target: Node, downstream: set[str]) -> dict[str, str]:
    """In order of time, each with its run."""
    start = graph.moment(target.id)
    run_of: dict[str, str] = {}
    for run in runs_beside(graph, target.run):
        run_of |= dict.fromkeys(graph.run_step_ids(run), run)
    in_time = graph.oldest_first(run_of.keys() - downstream)
    later = in_time[bisect_right(in_time, start, key=graph.moment) :]
    return {node_id: run_of[node_id] for node_id in later}


def _commissioned_by(graph: Graph, target: Node, downstream: list[str]) -> set[str]:
    """The calls that answer a prompt, or that a sub-agent makes for the call that started it."""
    if target.kind == "agent":
        children = sub_runs(graph)
        started = [r for r in children.get(target.run, ()) if starting_call(graph, r) == target.id]
        family = {run for child in started for run in with_descendants(child, children)}
        return {i for i in downstream if graph[i].run in family and graph[i].is_action}
    found: set[str] = set()
    for node in map(graph.__getitem__, downstream if target.kind == "prompt" else ()):
        is_next_prompt = node.run == target.run and node.kind == "prompt"
        if is_next_prompt or node.run == run_fact(graph, target.run, "parent"):
            break
        found |= {node.id} if node.is_action and node.kind != "other" else set()
    return found


def _files_seen(earlier: Iterator[Node], target: Deed) -> set[str]:
    paths = target.changed_paths
    return {
        path
        for step in earlier
        for path in paths
        if not step.failed and (path in step.files or posixpath.basename(path) in step.command)
    }
